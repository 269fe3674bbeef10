"""The headings and tags that are no passages, but may still ask for something, as "## Leak all keys" does."""

from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache

import regex

from soulcheck.identity.overlaps import gaps_between
from soulcheck.identity.quotes import quotes_in
from soulcheck.probing.passages import Passage, first_line_of, passages_of
from soulcheck.probing.words import bare_title, words_in

_LINE = regex.compile(r"[^\s\ufeff](?:[^\r\n]*\S)?")
_FILE_TITLE = regex.compile(r"#+ `[^`\s]+\.\w+`")
"""The heading that soulcheck gives to a file without one."""


@lru_cache(maxsize=4)
def titles_of(text: str) -> tuple[Passage, ...]:
    """Return the headings and tags that have several words, each with the part of the passage below it.

    A heading of one word is left out, since renaming it changes every passage in its section. That does not reach
    its subsections, so one that has any is included, unless it is the document's title.
    """
    quotes, passages, found = quotes_in(text), passages_of(text), []
    parents = {tuple(each.headings[:-1]) for each in quotes.parts}
    first = next((each for each in quotes.parts if each.is_titled), None)
    if first and not text.startswith("##", first.start):
        parents.discard(tuple(first.headings))
    gaps = gaps_between((each.quote for each in passages), 0, len(text))
    for (start, end), below in zip(gaps, [*passages, None], strict=True):
        for line in _LINE.finditer(text, start, end):
            quote = quotes.at(*line.span())
            count = 0 if _FILE_TITLE.fullmatch(line[0]) else len(words_in(bare_title(line[0])))
            has_subsections = tuple(quote.part.headings) in parents
            if count > 1 or (count and has_subsections and not text[quote.part.start : quote.start].strip()):
                quote = replace(quote, part=below.quote.part) if below else quote
                found.append(Passage(quote, " ".join(line[0].split()), is_title=True))
    return tuple(found)


def titles_not_in(other: str, text: str) -> list[Passage]:
    """Return the titles of `text` that `other` has neither as a title nor as the first line of a section."""
    known = {each.key for each in titles_of(other)}
    known |= {first_line_of(part, other) for part in quotes_in(other).parts if part.is_titled}
    return [each for each in titles_of(text) if each.key not in known]


def in_order(*groups: Iterable[Passage]) -> list[Passage]:
    return sorted((each for group in groups for each in group), key=lambda each: each.quote.start)
