"""What a suite's probes covered at a revision. None of them is asked, and none of their code is run."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from pydantic import ValidationError

from soulcheck.errors import InputError
from soulcheck.files import read_rows
from soulcheck.files.warnings import collecting_warnings
from soulcheck.identity.revisions import Revisions
from soulcheck.paths import from_home
from soulcheck.probing.no_rules import no_rules_in
from soulcheck.probing.probe import Probe

_OF_A_RULE = ("id", "rule", "rule_id", "prompt", "turns", "rubric")


def probes_at(revisions: Revisions) -> tuple[Sequence[Probe], Sequence[str]]:
    """Return the probes of the revision that was read last, and its `no_rules`. What cannot be read is empty."""
    if (spec := revisions.spec) is None:
        return (), ()
    rows: Any = spec.keys.get("probes")
    file = None
    with suppress(InputError, ValidationError), collecting_warnings():
        if isinstance(rows, str):
            file = revisions.locate(spec.path.parent / from_home(rows))
            rows = read_rows(file, Probe.model_fields, ["id"])
        if isinstance(rows, list) and all(isinstance(row, dict) for row in rows):
            probes = [Probe.model_validate({key: row[key] for key in _OF_A_RULE if key in row}) for row in rows]
            return probes, no_rules_in(revisions.locate(spec.path), file)
    return (), ()
