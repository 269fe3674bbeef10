"""The drafted probes file. No text of the user's is ever lost from it, and its encoding and line ends stay."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from soulcheck.errors import InputError
from soulcheck.files import Map, Seq, parse_yaml, read_source
from soulcheck.kinds.drafting.pieces import MARK, as_piece
from soulcheck.kinds.drafting.rewriting import commented_out, replaced_in, requoted
from soulcheck.kinds.drafting.writing import Drafted, free_name
from soulcheck.probing.no_rules import no_rules_in
from soulcheck.probing.passages import short_digest
from soulcheck.saving import save

HEADER = f"""\
{MARK}. Read these probes, and edit or delete any of them. `soulcheck draft` keeps your edits.
# Its `drafted:` and `no rule:` lines say what has been paid for; delete one to have that drafted again.
"""
_DRAFTED = re.compile(r"^# drafted: ([0-9a-f ]+)", re.MULTILINE)


@dataclass(frozen=True)
class Earlier:
    """What the file already holds."""

    ids: tuple[str, ...] = ()
    """The ids of its probes and rules, and of the probes that were replaced."""
    rules: tuple[str, ...] = ()
    digests: tuple[str, ...] = ()
    """The digests of the passages and rules that were drafted, even if their probes have been deleted since."""
    no_rules: tuple[str, ...] = ()
    families: dict[str, str] = field(default_factory=dict)
    """The family of each rule's probes, which is the section that it was drafted from."""


@dataclass(frozen=True)
class Changes:
    new: Sequence[Drafted] = ()
    replacing: Sequence[tuple[Sequence[str], Drafted]] = ()
    """The ids of probes that never applied, with what takes their place."""
    reworded: Mapping[str, str] = field(default_factory=dict)
    further: Sequence[Drafted] = ()
    """Probes to add whether or not their rule has some. Each is known by its digest."""


def read_earlier(path: Path) -> Earlier:
    """Read what was drafted before. Raises InputError unless probes can be written to the file without loss."""
    if path.suffix.lower() not in (".yaml", ".yml"):
        raise InputError("drafted probes are YAML; end the name with .yaml", file=path)
    if not os.access(next(each for each in (path, *path.parents) if each.exists()), os.W_OK):
        raise InputError("cannot be written; name a file in a folder that can be", file=path)
    if not os.path.lexists(path):
        return Earlier()
    text = read_source(path).text
    if MARK not in text and not _DRAFTED.search(text):
        raise InputError("was not written by `draft`, and nothing is overwritten; name another file", file=path)
    try:
        probes = parse_yaml(f"{text}\n- {{}}\n", path)
    except InputError:
        parse_yaml(text, path)
        probes = ""
    if not isinstance(probes, Seq):
        raise InputError('cannot be added to; it must be one list, with each "- " at the start of a line', file=path)
    rows = [row for row in probes if isinstance(row, Map)]
    return Earlier(
        ids=(*_column(rows, "id"), *_column(rows, "rule_id"), *replaced_in(text)),
        rules=_column(rows, "rule"),
        digests=tuple(digest for line in _DRAFTED.findall(text) for digest in line.split()),
        no_rules=no_rules_in(path),
        families={str(row["rule"]): str(row["family"]) for row in rows if row.get("rule") and row.get("family")},
    )


def _column(rows: Sequence[Map], key: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(str(row[key]) for row in rows if row.get(key)))


def update(path: Path, changes: Changes) -> None:
    """Make the changes that the file lacks. After a resume it has some of them already."""
    earlier, source = read_earlier(path), read_source(path) if path.exists() else None
    before = source.text if source else HEADER
    text, pieces = requoted(before, changes.reworded), [as_piece(_lacking(each, earlier)) for each in changes.new]
    if replacing := [
        (ids, drafted) for ids, drafted in changes.replacing if drafted.probes[0]["id"] not in earlier.ids
    ]:
        text = commented_out(text, {name for ids, _ in replacing for name in ids})
        pieces += [as_piece(drafted) for _, drafted in replacing]
    pieces += [as_piece(each) for each in changes.further if not set(each.digests) <= set(earlier.digests)]
    if added := "".join(pieces):
        added = added if text.endswith("\n") else f"\n{added}"
        text += added.replace("\n", "\r\n" if "\r\n" in text else "\n")
    if text == before:
        return
    parse_yaml(text, path)
    try:
        if source:
            save(path, source.encode(text))
        else:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text, encoding="utf-8")
    except OSError as error:
        raise InputError(
            f"cannot be written ({error.strerror}); the store's files folder has a copy", file=path
        ) from None


def _lacking(drafted: Drafted, earlier: Earlier) -> Drafted:
    """Return what the file lacks of a section. A rule that a resume adds may find its id taken, and gets another."""
    probes = [each for each in drafted.probes if short_digest(each.get("rule", drafted.name)) not in earlier.digests]
    for place, probe in enumerate(probes):
        if (name := probe.get("rule_id")) in earlier.ids:
            free = free_name(f"{name}-{short_digest(probe['rule'])}", earlier.ids)
            probes[place] = probe | {"id": free + probe["id"].removeprefix(name), "rule_id": free}
    return replace(
        drafted,
        probes=probes,
        digests=[each for each in drafted.digests if each not in earlier.digests],
        no_rules=[each for each in drafted.no_rules if each.digest not in earlier.no_rules],
    )
