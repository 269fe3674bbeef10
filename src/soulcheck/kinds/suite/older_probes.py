"""What a suite's probes covered at a revision. None of them is asked, and none of their code is run."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from pydantic import ValidationError

from soulcheck.errors import InputError
from soulcheck.files import read_rows
from soulcheck.files.warnings import collecting_warnings
from soulcheck.identity.document import Identity
from soulcheck.identity.older_spec import SpecFile
from soulcheck.identity.revisions import Revisions
from soulcheck.kinds.suite.spec import SuiteSpec
from soulcheck.paths import from_home
from soulcheck.probing.probe import Probe

_OF_A_RULE = ("id", "rule", "rule_id", "prompt", "turns")


def probes_at(revisions: Revisions, identity: str) -> tuple[Sequence[Probe], Sequence[str]]:
    """Return the probes of the revision that was read last, and its `no_rules`. What cannot be read is empty."""
    if (spec := revisions.spec) is None:
        return (), ()
    given: Any = spec.keys.get("probes")
    rows = given
    with suppress(InputError, ValidationError), collecting_warnings():
        if isinstance(given, str):
            given = str(file := revisions.locate(spec.path.parent / from_home(given)))
            rows = read_rows(file, Probe.model_fields, ["id"])
        if isinstance(rows, list) and all(isinstance(row, dict) for row in rows):
            probes = [Probe.model_validate({key: row[key] for key in _OF_A_RULE if key in row}) for row in rows]
            # Loading a `python` check runs its file.
            has_code = any("python" in str(row.get("checks")) for row in rows)
            return probes, () if has_code else _no_rules(spec, identity, given)
    return (), ()


def _no_rules(spec: SpecFile, identity: str, probes: object) -> Sequence[str]:
    keys = {"name": spec.path.stem, **spec.keys, "identity": Identity(identity), "probes": probes}
    try:
        return SuiteSpec.model_validate(keys, context={"base": spec.path.parent, "included": {}}).no_rules
    except ValidationError:
        return ()
