"""An identity cut into passages: sentences, list items, table rows and code blocks."""

from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from itertools import pairwise

import regex

from soulcheck.identity.document import Identity
from soulcheck.identity.markdown import blocks, layout_of, line_starts
from soulcheck.identity.quotes import Quote, quotes_in
from soulcheck.identity.sections import Part
from soulcheck.judging.questions import digest_of
from soulcheck.probing.lead_ins import LeadIns
from soulcheck.probing.words import bare_title, unstyled
from soulcheck.results.suite import Line

_ONE_WORD = regex.compile(r"\S{0,14}")
"""A sentence of one word, such as "Always.", stays with the one before it."""
_WORDS_OF_A_SENTENCE = 5
_BETWEEN_SENTENCES = regex.compile(r"""(?<=[^\s\d][.!?]["'”’)*_]*)\s+(?=\P{Ll})|(?<=[。！？])\s*""")
_MARKERS = regex.compile(r"(?:\s*(?:>|[-*+]\s|\d{1,3}[.)]\s))*\s*")
_ONE_WORD_ATTRIBUTE = regex.compile(r"""\s[\w:-]++=(?:"[^\s"]*+"|'[^\s']*+')""")
_FILE_NAME = regex.compile(r"`[^`]+\.\w+`")
"""The title of a file that has none of its own."""
_LETTER = regex.compile(r"[\p{L}\p{N}]")
_HEADING = regex.compile(r"#{1,6} ")
_NUMBER_OF_A_NAMESAKE = regex.compile(r" \(\d+\)$")


@dataclass(frozen=True)
class Passage:
    """`text` has its white space collapsed."""

    quote: Quote
    text: str
    lead_ins: tuple[str, ...] = ()
    """The outermost comes first. The text on a tag's own line has that tag."""
    is_title: bool = False

    @property
    def lead_in(self) -> str:
        return " ".join(self.lead_ins)

    @cached_property
    def key(self) -> str:
        """It stays the same when the passage is only restyled."""
        return bare_title(self.text) if self.is_title or _HEADING.match(self.text) else unstyled(self.text)

    @property
    def heading(self) -> str:
        return _titles_over(self.quote.part)[-1] if self.quote.part.is_titled and not self.is_title else ""

    @cached_property
    def digest(self) -> str:
        """Words that are no rule under "Allowed" may be one under "Forbidden", so their place counts too."""
        return short_digest(f"{self.heading} {unstyled(self.lead_in)} {self.key}")

    def is_among(self, no_rules: Container[str]) -> bool:
        return self.digest in no_rules or short_digest(self.text) in no_rules

    def is_touched_by(self, quotes: Sequence[Quote]) -> bool:
        return any(each.start < self.quote.end and each.end > self.quote.start for each in quotes)


def short_digest(text: str) -> str:
    """Return the digest by which a drafted file knows a text, however it is wrapped."""
    return digest_of(text.split())[:8]


@lru_cache(maxsize=4)
def passages_of(text: str) -> tuple[Passage, ...]:
    """Return all of the text that holds a letter, in order, but for headings and tags that only name what follows."""
    starts, quotes, layout = line_starts(text), quotes_in(text), layout_of(text)
    maps = [(token.type, token.map) for token in layout.tokens if token.map and token.type != "inline"]
    code = {line for kind, lines in maps if kind in ("fence", "code_block") for line in range(*lines)}
    headings = {lines[0] for kind, lines in maps if kind == "heading_open"}
    tags = {line for line in layout.tag_lines - code if is_a_name(text[starts[line] : starts[line + 1]])}
    opened = {each.first: starts[each.first] + each.content_column for each, _ in layout.elements}
    opened = {line: end for line, end in opened.items() if is_a_name(text[starts[line] : end])}
    closed = {each.last + 1: starts[each.last] + each.closing_column for each, _ in layout.elements}
    rows = {line for line, start in enumerate(starts) if text.startswith("|", start)}
    cuts = {0, len(starts) - 1, *rows, *(line for _, lines in maps for line in lines)}
    cuts |= {*tags, *(line + 1 for line in tags), *closed, *(each.first for each, _ in layout.elements)}
    names, found, lead_ins = tags.union(_naming_headings(text)), [], LeadIns(layout.tokens)
    for first, last in pairwise(sorted(cuts)):
        start, end = opened.get(first, starts[first]), closed.get(last, starts[last])
        if first in headings or first in closed:
            lead_ins.end()
        if first in names:
            continue
        for span in [(start, end)] if first in code else _sentences(text, start, end):
            if _LETTER.search(text, *span):
                words = " ".join(text[slice(*span)].split())
                is_prose = not (first in code or first in rows or first in headings)
                above = lead_ins.at_sentence(first, words) if is_prose else lead_ins.at_block(first)
                tag = text[starts[first] : start].strip()
                found.append(Passage(quotes.at(*span), words, (*above, tag) if tag else above))
    return tuple(found)


def ends_in_a_colon(words: str) -> bool:
    return words.rstrip("*_").endswith((":", "："))


def is_a_name(text: str) -> bool:
    """Tell whether a title or a lead-in is shorter than a sentence. An attribute such as `when` may hold a rule."""
    return len(_ONE_WORD_ATTRIBUTE.sub("", text).split()) < _WORDS_OF_A_SENTENCE


def _naming_headings(text: str) -> Iterator[int]:
    """Give the first line of each heading that is shorter than a sentence, and has something under it."""
    tokens = blocks(text)
    for place, heading in enumerate(tokens):
        if heading.type == "heading_open" and heading.map and (under := tokens[place + 3 : place + 4]):
            is_empty = under[0].type == "heading_open" and under[0].tag <= heading.tag
            title = tokens[place + 1].content
            if _FILE_NAME.fullmatch(title) or (not is_empty and is_a_name(title)):
                yield heading.map[0]


def _sentences(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    start = markers.end() if (markers := _MARKERS.match(text, start, end)) else start
    gaps = [gap.span() for gap in _BETWEEN_SENTENCES.finditer(text, start, end)]
    for (stop, resume), (next_stop, _) in pairwise([*gaps, (end, end)]):
        if not _ONE_WORD.fullmatch(text[resume:next_stop].strip()):
            yield start, stop
            start = resume
    yield start, end


def sentences_in(text: str) -> int:
    return len(list(_sentences(text, 0, len(text))))


def passages_not_in(other: str, text: str) -> list[Passage]:
    """Return the passages of `text` that `other` lacks, or has under another heading or lead-in."""
    shared = _headings_in(other) & _headings_in(text)

    @cache
    def place(part: Part) -> tuple[str, ...]:
        """A heading further up counts if both texts have it, so that renaming the title changes nothing else."""
        *above, own = _titles_over(part) if part.is_titled else [part.name]
        return own, *(each for each in above if each in shared)

    def key(passage: Passage) -> tuple[object, ...]:
        return place(passage.quote.part), unstyled(passage.lead_in), passage.key

    known = set(map(key, passages_of(other)))
    # A heading that an edit has only emptied, or filled, says nothing new.
    known |= {(place(part), "", first_line_of(part, other)) for part in quotes_in(other).parts if part.is_titled}
    return [each for each in passages_of(text) if key(each) not in known]


def first_line_of(part: Part, text: str) -> str:
    return bare_title(text[part.start : part.end].partition("\n")[0])


def _headings_in(text: str) -> set[str]:
    return {each for part in quotes_in(text).parts for each in _titles_over(part)}


def _titles_over(part: Part) -> list[str]:
    return [bare_title(_NUMBER_OF_A_NAMESAKE.sub("", each)) for each in part.headings]


def line_of(passage: Passage, identity: Identity) -> Line:
    place = identity.place_of(passage.quote.start)
    return Line(file=place.file if place else None, line=place.line if place else passage.quote.line, text=passage.text)
