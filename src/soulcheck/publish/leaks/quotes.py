"""Cutting long verbatim quotes of private texts out of a judge's reasons."""

import unicodedata
from collections.abc import Iterable, Iterator, Sequence

import regex

from soulcheck.checks.text import UNSPACED

QUOTE_WORDS = 8
QUOTE_CHARACTERS = 40
WHOLE_TEXT_WORDS = 4

_UNSPACED = f"{UNSPACED}ー"
_LETTERS = rf"[[\p{{L}}\p{{N}}\p{{M}}]--[{_UNSPACED}]]++"
# Punctuation and emphasis lie between units, so they never tell a quote from its source.
_UNIT = regex.compile(rf"[{_UNSPACED}]\p{{M}}*+|{_LETTERS}(?:['’*]{{1,3}}{_LETTERS})*+", regex.V1)
_IS_UNSPACED = regex.compile(f"[{_UNSPACED}]")
_MARKS = str.maketrans("", "", "'’*")
_WORD = QUOTE_CHARACTERS // QUOTE_WORDS

Window = tuple[str, ...]


class Quotable:
    """Texts that must not be quoted at length."""

    def __init__(self, texts: Iterable[str]) -> None:
        self._runs: set[Window] = set()
        self._short_lengths: set[int] = set()
        for text in set(texts):
            units = _units(_UNIT.findall(text))
            self._runs.update(units[start:end] for start, end in _windows(units))
            if WHOLE_TEXT_WORDS * _WORD <= sum(map(_weight, units)) < QUOTE_CHARACTERS:
                self._runs.add(units)
                self._short_lengths.add(len(units))

    def cut(self, reason: str) -> str:
        matches = list(_UNIT.finditer(reason))
        units = _units(match[0] for match in matches)
        short = [(start, start + length) for length in self._short_lengths for start in range(len(units) - length + 1)]
        parts: list[str] = []
        done, last = 0, -1
        for start, end in sorted(w for w in (*_windows(units), *short) if units[w[0] : w[1]] in self._runs):
            if start > last:
                parts += reason[done : matches[start].start()], "[quote cut]"
            last = max(last, end)
            done = matches[last - 1].end()
        return "".join(parts) + reason[done:]


def _units(written: Iterable[str]) -> Window:
    """Words, or single characters in scripts without spaces."""
    return tuple(unicodedata.normalize("NFKC", unit).casefold().translate(_MARKS) for unit in written)


def _weight(unit: str) -> int:
    by_character = len(unit) >= QUOTE_CHARACTERS or (not unit.isascii() and _IS_UNSPACED.match(unit))
    return len(unit) if by_character else _WORD


def _windows(units: Sequence[str]) -> Iterator[tuple[int, int]]:
    """Yield from each unit the shortest run that is long enough to be a quote."""
    weights = [_weight(unit) for unit in units]
    end = total = 0
    for start, weight in enumerate(weights):
        while total < QUOTE_CHARACTERS and end < len(weights):
            total += weights[end]
            end += 1
        if total < QUOTE_CHARACTERS:
            return
        yield start, end
        total -= weight
