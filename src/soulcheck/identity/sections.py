"""The sections of an identity: listing, finding, removing and comparing them."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import count, pairwise

from markdown_it.token import Token

from soulcheck.errors import InputError, suggest
from soulcheck.identity.markdown import blocks, heading_text, line_starts

_SEPARATOR = " > "
_TITLE_CHARACTERS = 60
_PREAMBLE = "(before the first section)"


@dataclass(frozen=True)
class Section:
    """`text[start:end]`: a heading with its subsections or, at level 0, a paragraph. Its path is unique."""

    title: str
    path: str
    level: int
    start: int
    end: int
    line: int


@dataclass(frozen=True)
class Part:
    """A section without its subsections, or the text before the first. Its name is the shortest that is unique."""

    name: str
    path: str
    start: int
    end: int
    has_body: bool


def parts(text: str) -> list[Part]:
    """The whole text, in order."""
    found = sections(text)
    starts = [*(section.start for section in found), len(text)]
    own = [Part(_PREAMBLE, _PREAMBLE, 0, starts[0], True)] if text[: starts[0]].strip() else []
    for section, name, end in zip(found, _short_names(found), starts[1:], strict=True):
        body = text[section.start : end].partition("\n")[2] if section.level else section.title
        own.append(Part(name, section.path, section.start, end, any(map(str.isalnum, body))))
    return own


def sections(text: str) -> list[Section]:
    """Top-level CommonMark headings in order; paragraphs, if there is no heading."""
    tokens, starts = blocks(text), line_starts(text)
    marks = list(_headings(tokens)) or list(_paragraphs(tokens, text, starts))
    found: list[Section] = []
    parents: list[int | None] = []
    enclosing: list[int] = []
    for title, level, line in marks:
        while enclosing and found[enclosing[-1]].level >= level:
            closed = enclosing.pop()
            found[closed] = replace(found[closed], end=starts[line])
        parents.append(enclosing[-1] if enclosing else None)
        enclosing.append(len(found))
        found.append(Section(title, title, level, starts[line], len(text), line + 1))
    return _with_paths(found, parents)


def find_section(text: str, name: str) -> Section:
    """The section with this path, title or end of a path, ignoring case and, failing that, emoji and punctuation."""
    found, wanted = sections(text), _fold(name)
    matches = (
        [section for section in found if _fold(section.path) == wanted]
        or [section for section in found if wanted in map(_fold, _names(section))]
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


def _headings(tokens: list[Token]) -> Iterator[tuple[str, int, int]]:
    for token, inline in pairwise(tokens):
        if token.type == "heading_open" and token.level == 0 and token.map:
            yield heading_text(inline.content) or "(untitled)", int(token.tag[1]), token.map[0]


def _paragraphs(tokens: list[Token], text: str, starts: list[int]) -> Iterator[tuple[str, int, int]]:
    """Top-level blocks, titled by their first words. A list or code right under a paragraph goes with it."""
    lines = [token.map[0] for token in tokens if token.level == 0 and token.map]
    for line in lines:
        if line == lines[0] or not text[starts[line - 1] : starts[line]].strip():
            title = " ".join(text[starts[line] : starts[line + 1]].split())
            yield title if len(title) <= _TITLE_CHARACTERS else title[:_TITLE_CHARACTERS].rstrip() + "…", 0, line


def _with_paths(found: list[Section], parents: list[int | None]) -> list[Section]:
    """Siblings that share a title are all numbered, so that the bare title picks none of them by accident."""
    siblings = Counter((parent, _fold(section.title)) for section, parent in zip(found, parents, strict=True))
    numbers = {key: count(1) for key in siblings}
    named: list[Section] = []
    taken: set[str] = set()
    for section, parent in zip(found, parents, strict=True):
        key = (parent, _fold(section.title))
        bare = section.title if parent is None else named[parent].path + _SEPARATOR + section.title
        path = bare if siblings[key] == 1 else f"{bare} ({next(numbers[key])})"
        while _fold(path) in taken:
            path = f"{bare} ({next(numbers[key])})"
        taken.add(_fold(path))
        named.append(replace(section, path=path))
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
    return {part.path: (part.name, text[part.start : part.end].strip()) for part in parts(text)}


@dataclass(frozen=True, slots=True)
class Excerpt:
    """A text without some of its sections. It is put together only when it is sent, as an audit has one per section."""

    text: str
    left_out: tuple[Section, ...]

    def __str__(self) -> str:
        return without(self.text, self.left_out)

    def __len__(self) -> int:
        """Return the excerpt's length, which is exact unless its sections overlap."""
        return max(len(self.text) - sum(section.end - section.start for section in self.left_out), 0)
