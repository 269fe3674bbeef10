"""The marks and numbers of every spec in a store."""

import os
from collections import defaultdict
from contextlib import suppress
from pathlib import Path

from soulcheck.errors import InputError
from soulcheck.publish.marks import SPEC, Inventory, Marks, Numbers, Thing
from soulcheck.publish.receipts import receipts_of
from soulcheck.spec.base import Spec
from soulcheck.spec.loading import load_spec, stored_spec
from soulcheck.store.history import History


class NumberRegister:
    """Numbers follow the order in which the store first saw each thing.

    A store only grows, so neither a later run or rescore, nor a mark, nor the choice of specs changes a number.
    """

    def __init__(self, history: History) -> None:
        self._of_store = Numbers()
        self._of_spec: dict[str, Numbers] = defaultdict(Numbers)
        self._paths: dict[tuple[str, str], Path] = {}
        self._stored: dict[tuple[str, str], list[Inventory]] = defaultdict(list)
        self._marks: dict[tuple[str, str], Marks] = {}
        self.unreadable: list[Path] = []
        """The spec files that did not load, so that their marks are not known."""
        self.missing: list[Path] = []
        """Those that are not where their latest run read them."""
        sql = "select spec, kind, spec_path, identity_digest from stored.runs order by started_at, run_id, attempt"
        for run in history.query(sql):
            self._of_store.of(Thing(SPEC, run["spec"]))
            self._paths[run["spec"], run["kind"]] = Path(run["spec_path"])
            if run["identity_digest"]:
                self._of_spec[run["spec"]].of(Thing("identity", run["identity_digest"]))
        sql = "select spec from stored.scorings group by spec order by min(recorded_at), spec"
        for scoring in history.query(sql):
            with suppress(InputError):  # Its plugin is gone, so it cannot be published either.
                self._add(stored_spec(scoring["spec"]))

    def number(self, spec: str, thing: Thing) -> int:
        return (self._of_store if thing.what == SPEC else self._of_spec[spec]).of(thing)

    def marks(self, spec: Spec) -> Marks:
        if (key := (spec.name, spec.kind)) not in self._marks:
            self._marks[key] = Marks(self._now(key), self._stored[key])
        return self._marks[key]

    def _add(self, spec: Spec) -> None:
        self._stored[spec.name, spec.kind].append(inventory := _inventory(spec))
        for thing, _ in inventory:
            self.number(spec.name, thing)

    def _now(self, key: tuple[str, str]) -> Inventory:
        """Read the file of the spec's latest run. A stored mark does not count, since it may have been taken away."""
        if not os.path.lexists(path := self._paths[key]):
            self.missing.append(path)
            return ()
        try:
            spec = load_spec(path)
        except InputError:
            self.unreadable.append(path)
            return ()
        return _inventory(spec) if spec.name == key[0] else ()


def _inventory(spec: Spec) -> Inventory:
    return list(receipts_of(spec.kind).inventory(spec))
