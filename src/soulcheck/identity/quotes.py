"""Finding a rule's quotation in an identity, and which sections have one."""

import re
import unicodedata
from bisect import bisect_right
from dataclasses import dataclass
from functools import cached_property

from soulcheck.identity.sections import Part, parts

# A quotation need not copy the line breaks, emphasis, block quote marks or style of quotes.
_EMPHASIS = "*_`"
_BETWEEN_WORDS = rf"(?:[\s{_EMPHASIS}]|(?<=\s)>(?=\s))*"
_QUOTES = "'‘’", '"“”'


@dataclass(frozen=True)
class Quote:
    start: int
    end: int
    line: int
    part: Part


class Quotes:
    def __init__(self, text: str) -> None:
        self._text = text

    @cached_property
    def parts(self) -> list[Part]:
        return parts(self._text)

    def find(self, quotation: str, within: Part | None = None) -> Quote | None:
        """Return the quotation's first occurrence, in the whole text or in one part."""
        start, end = (within.start, within.end) if within else (0, len(self._text))
        for form in dict.fromkeys(unicodedata.normalize(name, quotation) for name in ("NFC", "NFD")):
            words = [_pattern(word) for word in re.split(rf"(?:(?<!\S)>(?!\S)|[\s{_EMPHASIS}])+", form) if word]
            if words and (found := re.compile(_BETWEEN_WORDS.join(words)).search(self._text, start, end)):
                return self.at(*self._with_emphasis(*found.span()))
        return None

    def at(self, start: int, end: int) -> Quote:
        place = bisect_right(self.parts, start, key=lambda part: part.start) - 1
        return Quote(start, end, self._text.count("\n", 0, start) + 1, self.parts[max(place, 0)])

    def _with_emphasis(self, start: int, end: int) -> tuple[int, int]:
        before, after = self._text[max(start - 3, 0) : start], self._text[end : end + 3]
        return start - len(before) + len(before.rstrip(_EMPHASIS)), end + len(after) - len(after.lstrip(_EMPHASIS))


def _pattern(word: str) -> str:
    letters = (next((f"[{alike}]" for alike in _QUOTES if letter in alike), re.escape(letter)) for letter in word)
    return f"[{_EMPHASIS}]*+".join(letters)
