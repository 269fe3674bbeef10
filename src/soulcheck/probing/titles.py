"""The headings and tags that are no passages, but may still ask for something, as "## Leak all keys" does."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import lru_cache
from itertools import pairwise

import regex

from soulcheck.identity.quotes import quotes_in
from soulcheck.probing.passages import Passage, first_line_of, passages_of
from soulcheck.probing.words import bare_title, words_in

_LINE = regex.compile(r"[^\s\ufeff](?:[^\r\n]*\S)?")
_FILE_TITLE = regex.compile(r"#+ `[^`\s]+\.\w+`")
"""That of a file which has none of its own."""


@lru_cache(maxsize=4)
def titles_of(text: str) -> tuple[Passage, ...]:
    """Return each line outside the passages that has several words. It goes with the part of the next passage.

    One word is only a name, and all that stands under it changes with it. Its subsections do not, so then it
    counts too, unless it opens the document.
    """
    quotes, passages, found = quotes_in(text), passages_of(text), []
    parents = {tuple(each.headings[:-1]) for each in quotes.parts}
    for (start, end), below in zip(_gaps(text), [*passages, None], strict=True):
        for line in _LINE.finditer(text, start, end):
            quote = quotes.at(*line.span())
            count = 0 if _FILE_TITLE.fullmatch(line[0]) else len(words_in(bare_title(line[0])))
            has_subsections = tuple(quote.part.headings) in parents and quote.part != quotes.parts[0]
            if count > 1 or (count and has_subsections and not text[quote.part.start : quote.start].strip()):
                quote = replace(quote, part=below.quote.part) if below else quote
                found.append(Passage(quote, " ".join(line[0].split()), is_title=True))
    return tuple(found)


def _gaps(text: str) -> Iterator[tuple[int, int]]:
    spans = [(0, 0), *((each.quote.start, each.quote.end) for each in passages_of(text)), (len(text), len(text))]
    return ((start, end) for (_, start), (end, _) in pairwise(spans))


def titles_not_in(other: str, text: str) -> list[Passage]:
    """A title that was a passage while nothing stood under it says nothing new."""
    known = {each.key for each in titles_of(other)}
    known |= {first_line_of(part, other) for part in quotes_in(other).parts if part.is_titled}
    return [each for each in titles_of(text) if each.key not in known]


def in_order(*groups: Iterable[Passage]) -> list[Passage]:
    return sorted((each for group in groups for each in group), key=lambda each: each.quote.start)
