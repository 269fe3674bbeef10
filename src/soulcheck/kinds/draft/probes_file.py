"""The drafted probes file. It is only ever added to, so the user's edits, comments and ids stay as they are."""

import os
import re
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import yaml

from soulcheck.errors import InputError
from soulcheck.files import Map, Seq, parse_yaml, read_source
from soulcheck.saving import save

_MARK = "# Model-drafted"
HEADER = f"""\
{_MARK}. Read these probes, and edit or delete any of them.
# `soulcheck draft` only adds to this file. Its `drafted:` lines say what has been paid for; delete one to draft again.
"""
_DRAFTED = re.compile(r"^# drafted: ([0-9a-f ]+)", re.MULTILINE)


@dataclass(frozen=True)
class Earlier:
    """What the file already holds."""

    ids: tuple[str, ...] = ()
    rules: tuple[str, ...] = ()
    digests: tuple[str, ...] = ()
    """The digests of the sections and rules that were drafted, even if their probes have been deleted since."""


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


def read_earlier(path: Path) -> Earlier:
    """Read what was drafted before. Raises InputError unless probes can be written to the file without loss."""
    if path.suffix.lower() not in (".yaml", ".yml"):
        raise InputError("drafted probes are YAML; end the name with .yaml", file=path)
    if not os.access(next(each for each in (path, *path.parents) if each.exists()), os.W_OK):
        raise InputError("cannot be written; name a file in a folder that can be", file=path)
    if not os.path.lexists(path):
        return Earlier()
    text = read_source(path).text
    if _MARK not in text and not _DRAFTED.search(text):
        raise InputError("was not written by `draft`, and nothing is overwritten; name another file", file=path)
    try:
        probes = parse_yaml(f"{text}\n- {{}}\n", path)
    except InputError:
        parse_yaml(text, path)
        probes = ""
    if not isinstance(probes, Seq):
        raise InputError('cannot be added to; it must be one list, with each "- " at the start of a line', file=path)
    rows = [row for row in probes if isinstance(row, Map)]
    ids, rules = (tuple(str(row[key]) for row in rows if key in row) for key in ("id", "rule"))
    return Earlier(ids, rules, tuple(digest for line in _DRAFTED.findall(text) for digest in line.split()))


def as_piece(section: str, digests: Sequence[str], probes: Sequence[Mapping[str, object]]) -> str:
    """One section's probes. Its first digest is the section's own.

    Each says that it is not public, so that no spec's mark covers it, wherever it is moved and however it is edited.
    """
    probes = [probe if probe.get("private") else {**probe, "public": False} for probe in probes]
    dumped = (
        yaml.dump([probe], Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=sys.maxsize) for probe in probes
    )
    return "\n".join([f"\n# {' '.join(section.split())}\n# drafted: {' '.join(digests)}", *dumped]).rstrip("\n") + "\n"


def add_pieces(path: Path, pieces: Sequence[str]) -> None:
    """A piece that is there already, as after a resume, is left out."""
    earlier = read_earlier(path)
    if not (new := [piece for piece in pieces if _DRAFTED.findall(piece)[0].split()[0] not in earlier.digests]):
        return
    try:
        if path.exists():
            source = read_source(path)
            added = "".join(new) if source.text.endswith("\n") else "".join(["\n", *new])
            save(path, source.encode(source.text + added.replace("\n", "\r\n" if "\r\n" in source.text else "\n")))
        else:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text("".join([HEADER, *new]), encoding="utf-8")
    except OSError as error:
        raise InputError(
            f"cannot be written ({error.strerror}); the store's files folder has a copy", file=path
        ) from None
