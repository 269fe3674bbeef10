"""Which of many quotations overlap a given one, without trying each."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from itertools import accumulate
from typing import Generic, TypeVar

from soulcheck.identity.quotes import Quote
from soulcheck.identity.sections import Part

T = TypeVar("T")


class Overlaps(Generic[T]):
    """Things that each stand at a quotation, such as rules. One that stands nowhere overlaps nothing."""

    def __init__(self, placed: Iterable[tuple[Quote | None, T]]) -> None:
        self._placed = sorted(((quote, thing) for quote, thing in placed if quote), key=lambda each: each[0].start)
        self._starts = [quote.start for quote, _ in self._placed]
        self._furthest = list(accumulate((quote.end for quote, _ in self._placed), max))

    def at(self, span: Quote | Part) -> list[T]:
        """Return the things that share a character with the span, in the text's order."""
        near = self._placed[bisect_right(self._furthest, span.start) : bisect_left(self._starts, span.end)]
        return [thing for quote, thing in near if quote.end > span.start]


def gaps_between(quotes: Iterable[Quote], start: int, end: int) -> Iterator[tuple[int, int]]:
    """Yield the span before each of these quotations, which are in order, and the one after the last."""
    for quote in quotes:
        yield start, quote.start
        start = max(start, quote.end)
    yield start, end
