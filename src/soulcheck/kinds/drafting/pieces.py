"""Drafted probes as YAML, with the comments that say what was drafted and what was taken for no rule."""

import re
import sys
from collections.abc import Sequence

import yaml

from soulcheck.kinds.drafting.writing import Drafted
from soulcheck.probing.no_rules import NO_RULE
from soulcheck.report.words import clipped

MARK = "# Model-drafted"


class _Dumper(yaml.SafeDumper):
    """Writes a text of several lines as a block, a short list on one line, and no aliases."""

    def ignore_aliases(self, data: object) -> bool:
        return True


_Dumper.add_representer(
    str, lambda dumper, text: dumper.represent_scalar("tag:yaml.org,2002:str", text, style=_style(text))
)


_Dumper.add_representer(
    list, lambda dumper, items: dumper.represent_sequence("tag:yaml.org,2002:seq", items, flow_style=_is_short(items))
)


def _is_short(items: Sequence[object]) -> bool:
    return all(isinstance(item, str) and "\n" not in item for item in items) and len(repr(items)) < 90


def _style(text: str) -> str | None:
    """Quotes keep a text from looking like a slip to the reader of users' files, as a comma or a curly quote can."""
    return "|" if "\n" in text else None if re.fullmatch(r"[\w-]+", text) else '"'


def as_piece(drafted: Drafted) -> str:
    """Return one section's comments and probes, or nothing if it has neither.

    Each says that it is not public, so that no spec's mark covers it, wherever it is moved and however it is edited.
    """
    probes = [probe if probe.get("private") else {**probe, "public": False} for probe in drafted.probes]
    notes = [f"# drafted: {' '.join(drafted.digests)}"] if drafted.digests else []
    notes += [f"{NO_RULE}{each.digest} {_printable(clipped(each.text, 100))}" for each in drafted.no_rules]
    dumped = [
        yaml.dump([probe], Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=sys.maxsize) for probe in probes
    ]
    lines = [f"\n# {_printable(drafted.name)}", *notes, *dumped]
    return "\n".join(lines).rstrip("\n") + "\n" if notes or dumped else ""


def _printable(text: str) -> str:
    return "".join(filter(str.isprintable, " ".join(text.split())))
