"""What a suite's probes covered at a revision. None of them is asked, and none of their code is run."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from pydantic import ValidationError

from soulcheck.errors import InputError
from soulcheck.files import read_rows, read_text
from soulcheck.files.warnings import collecting_warnings
from soulcheck.identity.revisions import Revisions
from soulcheck.paths import from_home
from soulcheck.probing.probe import Probe
from soulcheck.spec.drafted import no_rules_in

_OF_A_RULE = ("id", "rule", "rule_id", "prompt", "turns")


def probes_at(revisions: Revisions) -> tuple[Sequence[Probe], Sequence[str]]:
    """Return the probes of the revision that was read last, and its `no_rules`. What cannot be read is empty."""
    if (spec := revisions.spec) is None:
        return (), ()
    rows: Any = spec.keys.get("probes")
    no_rules: Sequence[str] = ()
    with suppress(InputError, ValidationError), collecting_warnings():
        if isinstance(rows, str):
            file = revisions.locate(spec.path.parent / from_home(rows))
            rows, no_rules = read_rows(file, Probe.model_fields, ["id"]), no_rules_in(read_text(file))
        if isinstance(rows, list) and all(isinstance(row, dict) for row in rows):
            return [Probe.model_validate({key: row[key] for key in _OF_A_RULE if key in row}) for row in rows], no_rules
    return (), ()
