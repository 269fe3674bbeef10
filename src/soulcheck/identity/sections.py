"""The sections of an identity: listing, finding, removing and comparing them."""

import re
import unicodedata
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import count, pairwise

from soulcheck.errors import InputError, suggest
from soulcheck.identity.outline import Division, outline_of

_SEPARATOR = " > "
_PREAMBLE = "(before the first section)"


@dataclass(frozen=True)
class Section:
    """`text[start:end]`: a heading or a tag with its subsections or, at level 0, a paragraph. Its path is unique."""

    title: str
    path: str
    level: int
    start: int
    end: int
    line: int
    is_tag: bool = False


@dataclass(frozen=True)
class Part:
    """A section up to its first subsection, the text before the first section, or that after a closing tag.

    Its name is the shortest that is unique. A closing tag is a part with no body, under its tag's name.
    """

    name: str
    path: str
    start: int
    end: int
    has_body: bool
    is_titled: bool = False
    """Whether a heading or a tag opens it."""

    @property
    def headings(self) -> list[str]:
        """Its own title comes last."""
        return self.path.split(_SEPARATOR)


def parts(text: str) -> list[Part]:
    """Return the whole text, in order."""
    outline = outline_of(text, tags=True)
    found = _with_paths(outline)
    heads = sorted(_heads(text, outline, found), key=lambda head: head[0])
    if text[: heads[0][0] if heads else None].strip():
        heads.insert(0, (0, _PREAMBLE, _PREAMBLE, 0))
    titled = {section.start for section in found if section.level}
    return [
        Part(name, path, start, end, name == _PREAMBLE or any(map(str.isalnum, text[body:end])), start in titled)
        for (start, name, path, body), (end, *_) in pairwise([*heads, (len(text), "", "", 0)])
    ]


def _heads(text: str, outline: list[Division], found: list[Section]) -> Iterator[tuple[int, str, str, int]]:
    """Yield each part's start, name and path, and the start of its body."""
    names = _short_names(found)
    edges = sorted([*(each.start for each in outline), *(each.closing for each in outline if each.closing), len(text)])
    for division, section, name in zip(outline, found, names, strict=True):
        yield section.start, name, section.path, division.body
        if division.closing is None:
            continue
        yield division.closing, name, section.path, len(text)
        if text[section.end : edges[bisect_left(edges, section.end)]].strip():
            outer = "" if division.parent is None else f"{names[division.parent]} "
            yield section.end, f"{outer}(after {name})", f"(after {section.path})", section.end


def sections(text: str, *, tags: bool = True) -> list[Section]:
    """Return the top-level headings and tags in order, and the paragraphs outside tags if no heading is there.

    Runs that were stored before tags were sections keep theirs with `tags=False`.
    """
    return _with_paths(outline_of(text, tags=tags))


def find_section(text: str, name: str, *, tags: bool = True) -> Section:
    """The section with this path, title or end of a path, ignoring case and, failing that, emoji and punctuation."""
    found, wanted = sections(text, tags=tags), _fold(name)
    matches = (
        [section for section in found if _fold(section.path) == wanted]
        or [section for section in found if wanted in map(_fold, _names(section))]
        or [section for section in found if section.is_tag and wanted == _fold(f"<{section.title}>")]
        or [section for section in found if _words(name) and _words(name) in map(_words, _names(section))]
    )
    if len(matches) > 1:
        choices = ", ".join(f'"{section.path}" (line {section.line})' for section in matches)
        raise InputError(f'"{name}" names {len(matches)} sections; choose from {choices}')
    if not matches:
        raise InputError(f'there is no section "{name}"; {suggest(name, _short_names(found))}')
    return matches[0]


def without(text: str, sections: Iterable[Section]) -> str:
    """The text less those sections, which may overlap. Every other character stays."""
    kept, position = [], 0
    for section in sorted(sections, key=lambda section: section.start):
        kept.append(text[position : section.start])
        position = max(position, section.end)
    return "".join(kept) + text[position:]


def changed_sections(old: str, new: str) -> list[str]:
    """Lines such as "changed: Tone". An edit counts for the innermost section that holds it."""
    before, after = _own_texts(old), _own_texts(new)
    # Renaming a parent changes its children's paths, but not their short names.
    unmatched = {name: path for path, (name, _) in before.items() if path not in after}
    changes, order = [], []
    for path, (name, text) in after.items():
        earlier = path if path in before else unmatched.pop(name, None)
        if earlier is None:
            changes.append(f"added: {name}")
            continue
        order.append(earlier)
        if before[earlier][1] != text:
            changes.append(f"changed: {name}")
    changes += [f"removed: {name}" for name in unmatched]
    kept = set(order)
    if order != [path for path in before if path in kept]:
        changes.append("changed: the order of sections")
    return changes


def _with_paths(outline: list[Division]) -> list[Section]:
    """Siblings that share a title are all numbered, so that the bare title picks none of them by accident."""
    siblings = Counter((each.parent, _fold(each.title)) for each in outline)
    numbers = {key: count(1) for key in siblings}
    named: list[Section] = []
    taken: set[str] = set()
    for each in outline:
        key = (each.parent, _fold(each.title))
        bare = each.title if each.parent is None else named[each.parent].path + _SEPARATOR + each.title
        path = bare if siblings[key] == 1 else f"{bare} ({next(numbers[key])})"
        while _fold(path) in taken:
            path = f"{bare} ({next(numbers[key])})"
        taken.add(_fold(path))
        named.append(Section(each.title, path, each.level, each.start, each.end, each.line + 1, bool(each.closing)))
    return named


def _fold(name: str) -> str:
    return _SEPARATOR.join(" ".join(part.split()) for part in unicodedata.normalize("NFC", name).casefold().split(">"))


def _words(name: str) -> list[str]:
    return re.findall(r"\w+|>", _fold(name))


def _endings(path: str) -> list[str]:
    """Each way to end a path, shortest first."""
    parts = path.split(_SEPARATOR)
    return [_SEPARATOR.join(parts[-length:]) for length in range(1, len(parts) + 1)]


def _names(section: Section) -> list[str]:
    unnumbered = re.sub(r" \(\d+\)(?= > |$)", "", section.path)
    return [section.title, *_endings(section.path), *_endings(unnumbered)]


def _short_names(found: list[Section]) -> list[str]:
    """Return for each section the shortest name that no other one has."""
    uses = Counter(_fold(ending) for section in found for ending in _endings(section.path))
    return [
        next((ending for ending in _endings(section.path) if uses[_fold(ending)] == 1), section.path)
        for section in found
    ]


def _own_texts(text: str) -> dict[str, tuple[str, str]]:
    """Map each section's path to its short name and its text up to the next section."""
    text = text.removeprefix("\ufeff").replace("\r\n", "\n")
    own: dict[str, tuple[str, str]] = {}
    for part in parts(text):
        own.setdefault(part.path, (part.name, text[part.start : part.end].strip()))
    return own
