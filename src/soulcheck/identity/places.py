"""Where each part of an identity's text came from, traced while its files are joined."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple


@dataclass(frozen=True)
class Place:
    """A line, counted from 1, in one of the user's own files."""

    file: str
    line: int


class Stretch(NamedTuple):
    """A range of the joined text that one file gave, and the line of that file on which it starts."""

    start: int
    end: int
    line: int
    verbatim: bool
    """Whether the file breaks its lines where the text does. A JSON string, for one, is all on one line."""


@dataclass(frozen=True)
class Piece:
    """Text that is yet to be joined. A piece of no file is one that soulcheck puts between files."""

    text: str
    file: str | None = None
    line: int = 1
    verbatim: bool = True


BLANK_LINE = Piece("\n\n")


def joined(pieces: Iterable[Piece]) -> str:
    return "".join(piece.text for piece in pieces)


def without_final_newlines(pieces: list[Piece]) -> list[Piece]:
    return list(_sliced(pieces, 0, len(joined(pieces).rstrip("\n"))))


def without_outer_newlines(pieces: list[Piece]) -> list[Piece]:
    text = joined(pieces)
    return list(_sliced(pieces, len(text) - len(text.lstrip("\n")), len(text.rstrip("\n"))))


def stretches_of(pieces: Iterable[Piece]) -> Iterator[tuple[str, Stretch]]:
    """Yield the file of each piece that has one, and where the piece lies in the joined text."""
    start = 0
    for piece in pieces:
        if piece.file and piece.text:
            yield piece.file, Stretch(start, start + len(piece.text), piece.line, piece.verbatim)
        start += len(piece.text)


def _sliced(pieces: Iterable[Piece], start: int, end: int) -> Iterator[Piece]:
    for piece in pieces:
        lines_lost = piece.text.count("\n", 0, start) if piece.verbatim else 0
        yield replace(piece, text=piece.text[start:end], line=piece.line + lines_lost)
        start, end = max(start - len(piece.text), 0), max(end - len(piece.text), 0)
