"""Reading stored runs back as records."""

import shutil
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import fields, replace
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

from soulcheck.causes import INTERRUPTED
from soulcheck.deferred import duckdb
from soulcheck.errors import InputError
from soulcheck.records import CheckResult, Decision, Judgement, Response, Run, Scoring
from soulcheck.registry import kind_named
from soulcheck.results import Result, Spend, Summary
from soulcheck.store import catalog
from soulcheck.store.checksums import require_undamaged, table_files
from soulcheck.store.decoding import decode
from soulcheck.store.evidence import Evidence
from soulcheck.store.journal import Journal, seal_leftovers
from soulcheck.store.layout import Layout, StoreError, writing
from soulcheck.store.locks import Busy, holding, shares_at_work
from soulcheck.store.tables import TABLE_OF

R = TypeVar("R")


class History:
    """A store, opened for reading."""

    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self._defined: set[str] = set()
        self._verified: set[Path] = set()

    @cached_property
    def _connection(self) -> Any:
        return catalog.connect(self.layout, views=False)

    def verify(self, tables: Iterable[str] = ("*",)) -> None:
        """Raise StoreError for a damaged file of these tables. Each file is checked once."""
        files = [path for path in table_files(self.layout, tables) if path not in self._verified]
        require_undamaged(files)
        self._verified.update(files)

    def query(self, sql: str, parameters: Sequence[object] = ()) -> list[dict[str, Any]]:
        if not self.layout.exists:
            return []
        try:
            catalog.define(self._connection, sql, self._defined)
            self.verify(catalog.tables_read(sql))
            rows = catalog.fetch(self._connection, sql, parameters)
        except (duckdb.Error, UnicodeDecodeError) as error:
            require_undamaged(table_files(self.layout))
            if isinstance(error, duckdb.IOException | duckdb.InvalidInputException):
                raise StoreError(f"cannot read the store: {error}", file=self.layout.root) from None
            raise
        names = [column[0] for column in self._connection.description]
        return [dict(zip(names, row, strict=True)) for row in rows]

    def records(self, record: type[R], run_id: str, **equal: object) -> list[R]:
        """A run's rows of one type, oldest first, so a later row for the same thing replaces an earlier one."""
        where = "".join(f" and {column} = ?" for column in equal)
        sql = f"select * from stored.{TABLE_OF[record]} where run_id = ?{where} order by attempt, seq"
        return [decode(record, row) for row in self.query(sql, [run_id, *equal.values()])]

    def evidence(self, run: Run) -> Evidence:
        """Return all that a run's latest scoring has so far, which an attempt goes on from."""
        evidence = Evidence(self.records(Response, run.run_id), self.decisions(run.run_id))
        evidence.add(self.records(CheckResult, run.run_id, scoring=run.scoring))
        evidence.add(self.records(Judgement, run.run_id, scoring=run.scoring))
        return evidence

    def decisions(self, run_id: str) -> list[Decision]:
        """A run's decisions, without the provisional ones that a later attempt has made again."""
        sql = "from stored.decisions where run_id = ? qualify not provisional or attempt = max(attempt) over ()"
        return [decode(Decision, row) for row in self.query(f"{sql} order by attempt, seq", [run_id])]

    def run(self, run_id: str) -> Run | None:
        states = self.records(Run, run_id)
        # Whoever settles a dead run numbers its rows afresh, so an ended state outranks the running one.
        return max(states, key=lambda run: (run.attempt, run.status != "running"), default=None)

    def run_of(self, flow_run_id: str) -> Run | None:
        """The latest run that this flow run has worked on."""
        sql = "select run_id from stored.runs where flow_run_id = ? order by recorded_at desc limit 1"
        return next((self.run(row["run_id"]) for row in self.query(sql, [flow_run_id])), None)

    def find(self, name: str) -> Run:
        """The run that `name` means: its id, a prefix of that, or `latest`."""
        prefix = "" if name == "latest" else name
        sql = "select run_id from stored.runs where starts_with(run_id, ?) group by 1 order by max(started_at) desc"
        ids = [row["run_id"] for row in self.query(f"{sql} limit 6", [prefix])] if name else []
        if len(ids) > 1 and prefix:
            raise InputError(f'"{name}" could be {", ".join(ids)}; type more of the id')
        run = self.run(ids[0]) if ids else None
        if run is None:
            raise InputError(f'there is no run "{name}"; `soulcheck runs` lists them', file=self.layout.root)
        return run

    def scoring(self, run: Run) -> Scoring:
        if not (scorings := self.records(Scoring, run.run_id, scoring=run.scoring)):
            raise lost_rows(self.layout, run.run_id)
        return scorings[-1]

    def results(self, run: Run) -> list[Result]:
        kind = kind_named(run.kind)
        sql = f"select * from stored.{kind.table} where run_id = ? and attempt = ? order by seq"
        return [decode(kind.result, row) for row in self.query(sql, [run.run_id, run.attempt])]

    def summary(self, run: Run) -> Summary:
        sql = """
            select role, count(*) as calls, coalesce(sum(input_tokens), 0) as input_tokens,
                coalesce(sum(cached_tokens), 0) as cached_tokens, coalesce(sum(output_tokens), 0) as output_tokens,
                coalesce(sum(cost_usd), 0) as cost_usd, count(*) - count(cost_usd) as unpriced
            from calls where run_id = ? group by role order by role desc
        """
        spend = tuple(decode(Spend, row) for row in self.query(sql, [run.run_id]))
        shared = {field.name: getattr(run, field.name) for field in fields(Summary) if hasattr(run, field.name)}
        shared["files"] = tuple(str(self.layout.files(run) / name) for name in run.files)
        return Summary(**shared, spend=spend, results=tuple(self.results(run)))

    def settle(self, run_id: str) -> None:
        """The caller holds the run's lock."""
        # First, since it needs no room: on a full disk the run must still stop showing as running.
        with writing(self.layout):
            self.layout.heartbeat(run_id).unlink(missing_ok=True)
        if shares_at_work(self.layout, run_id):  # They stop once they miss the heartbeat.
            raise Busy(run_id)
        seal_leftovers(self.layout, run_id)
        run = self.run(run_id)
        if run and run.status == "running":
            journal = Journal(self.layout, run_id, run.attempt, run.scoring)
            journal.add([replace(run, status="incomplete", cause=INTERRUPTED)])
            journal.seal()
        shutil.rmtree(self.layout.journal(run_id), ignore_errors=True)


def lost_rows(layout: Layout, run_id: str) -> StoreError:
    return StoreError(f"a file with rows of run {run_id} is gone; restore it, or run the spec again", file=layout.root)


def open_history(layout: Layout) -> History:
    """Open a store. A journal that outlives its lock is a killed process's: keep its calls, and end its run."""
    history = History(layout)
    for folder in (layout.root / "journal").glob("*"):
        with suppress(Busy, StoreError), holding(layout, folder.name):
            history.settle(folder.name)
    return history
