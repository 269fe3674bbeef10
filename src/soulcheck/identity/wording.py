"""A text's words without their layout, indexed so that finding a quotation takes no longer in a longer text."""

import html
import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import accumulate, pairwise

# A quotation need not copy the line breaks, emphasis, escapes, block quote marks or style of quotes.
_TOKEN = re.compile(
    r"(?P<space>\s+|(?<!\S)>++(?!\S))|(?P<silent>[*_`]+|~~|\\(?![^\W_]))"
    r"|(?P<entity>&#?\w{1,32};)|[^\W_]+|."
)
STRAIGHT_QUOTES = str.maketrans("‘’“”", "''\"\"")

Span = tuple[int, int]


class Wording:
    """`letters` is the text's tokens, its words and marks, with nothing between them. Offsets count those letters."""

    def __init__(self, text: str) -> None:
        self._tokens: list[str] = []
        self._spans: list[Span] = []
        self._spaces: set[int] = set()
        self._silences: set[int] = set()
        length = 0
        for found in _TOKEN.finditer(text.translate(STRAIGHT_QUOTES)):
            kind, token = found.lastgroup, found[0]
            if kind == "entity":
                token = html.unescape(token).translate(STRAIGHT_QUOTES)
            if kind == "space" or token.isspace():
                self._spaces.add(length)
            elif kind == "silent" or token in "*_`":
                self._silences.add(length)
            else:
                self._tokens.append(token)
                self._spans.append(found.span())
                length += len(token)
        self.letters = "".join(self._tokens)
        self._offsets = list(accumulate(map(len, self._tokens), initial=0))

    def look_up(self, quotation: "Wording") -> Span | None:
        """Return where the quotation first stands as whole words. Only the places of its rarest two are tried."""
        pairs = [(self._places.get(pair, ()), offset) for pair, offset in quotation._pairs()]
        places, offset = min(pairs, key=lambda each: len(each[0]), default=((), 0))
        return self._first(quotation, (place - offset for place in places if place >= offset))

    def search(self, quotation: "Wording", start: int, end: int) -> Span | None:
        """Return where the quotation first stands in this range of the text, even if that is within a word."""
        first, last = (self._offsets[bisect_left(self._spans, (edge, 0))] for edge in (start, end))
        return self._first(quotation, self._occurrences(quotation.letters, first, last))

    @cached_property
    def _places(self) -> dict[tuple[str, str], list[int]]:
        places = defaultdict(list)
        for pair, offset in self._pairs():
            places[pair].append(offset)
        return places

    def _pairs(self) -> Iterator[tuple[tuple[str, str], int]]:
        return zip(pairwise(self._tokens), self._offsets, strict=False)

    def _occurrences(self, letters: str, start: int, end: int) -> Iterator[int]:
        while letters and (start := self.letters.find(letters, start, end)) >= 0:
            yield start
            start += 1

    def _first(self, quotation: "Wording", offsets: Iterable[int]) -> Span | None:
        """The text may not have a space where the quotation has none: "nowhere" is not in "now here"."""
        gaps, length = quotation._spaces | quotation._silences, len(quotation.letters)
        for offset in offsets:
            if self.letters.startswith(quotation.letters, offset) and all(
                place in gaps for place in range(1, length) if offset + place in self._spaces
            ):
                return self._in_text(offset)[0], self._in_text(offset + length - 1)[1]
        return None

    def _in_text(self, offset: int) -> Span:
        """Return the character or the entity that gave a letter."""
        token = bisect_right(self._offsets, offset) - 1
        (start, end), within = self._spans[token], offset - self._offsets[token]
        return (start + within, start + within + 1) if end - start == len(self._tokens[token]) else (start, end)
