"""Where a text has a rule in other words than its probes quote."""

import re
from collections import defaultdict
from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import replace
from difflib import get_close_matches
from functools import lru_cache

from soulcheck.identity.overlaps import Overlaps
from soulcheck.identity.quotes import Quote, quotes_in
from soulcheck.probing.additions import has_other_words, stretches_outside
from soulcheck.probing.passages import Passage, passages_not_in, passages_of, sentences_in

# How like a rule a passage must be to count as its rewording: any passage, and one that the edit wrote.
ALIKE, _ALIKE_IF_EDITED = 0.75, 0.5


@lru_cache(maxsize=4096)
def quote_of(rule: str, identity: str) -> Quote | None:
    """Return where the identity has the rule, word for word or nearly so."""
    return quotes_in(identity).find(rule) or _likest(rule, passages_of(identity), identity, ALIKE)


def are_alike(rule: str, other: str) -> bool:
    """Tell whether an edit could have made one rule of the other."""
    return bool(get_close_matches(rule.casefold(), [other.casefold()], 1, _ALIKE_IF_EDITED))


def rewordings(identity: str, found: Mapping[str, Quote | None], other_version: str | None) -> dict[str, Quote]:
    """Match each quotation that is gone with the likest passage, or stretch of one, that no other rule has.

    A passage that an edit wrote where the rule stood need not be as like it. One that stood beside it is no rewording.
    One that the edit wrote in another section may add only words of stress.
    """
    taken = Overlaps((quote, quote) for quote in found.values() if quote)
    free: dict[str, list[Passage]] = defaultdict(list)
    changed = set(passages_not_in(other_version, identity)) if other_version is not None else set()
    edited: set[Passage] = set()
    for each in passages_of(identity):
        stretches = stretches_outside(each, taken.at(each.quote), identity)
        free[each.quote.part.name] += stretches
        edited.update(stretches if each in changed else ())
    with_edits = dict.fromkeys(name for name, own in free.items() if not edited.isdisjoint(own))
    names, before, matched = {part.name for part in quotes_in(identity).parts}, quotes_in(other_version or ""), {}

    old_names = {part.name for part in before.parts}
    renamed = [name for name in with_edits if name not in old_names]

    def free_in(sections: Iterable[str]) -> list[Passage]:
        return [each for name in sections for each in free[name]]

    older = Overlaps((each.quote, each.quote) for each in passages_of(other_version or ""))

    def ends_around(quote: Quote) -> tuple[str, str]:
        own, text = older.at(quote) or [quote], other_version or ""
        return text[own[0].start : quote.start], text[quote.end : own[-1].end]

    for text in (text for text, quote in found.items() if not quote):
        if then := before.find(text):
            near, ends = free_in([then.part.name] if then.part.name in names else renamed), ends_around(then)
            cut = {_without_ends(each, *ends, identity): each in edited for each in near}
            quote = _likest(text, list(cut), identity, _ALIKE_IF_EDITED, {each for each in cut if cut[each]})
            quote = quote or _moved(text, free_in(with_edits), identity, edited)
        else:
            quote = _likest(text, free_in(free), identity, ALIKE)
        if quote:
            matched[text] = quote
            free[quote.part.name] = [each for each in free[quote.part.name] if not each.is_touched_by([quote])]
    return matched


def _moved(rule: str, passages: Sequence[Passage], identity: str, edited: Container[Passage]) -> Quote | None:
    quote = _likest(rule, passages, identity, ALIKE, edited)
    return quote if quote and not has_other_words(identity[quote.start : quote.end], rule) else None


def _without_ends(passage: Passage, opening: str, ending: str, identity: str) -> Passage:
    """What stood around a rule in its sentence, and still does, is no part of its rewording."""
    ends = (each.split() if re.search(r"\w", each) else [] for each in (opening, ending))
    first, last = (r"\s+".join(map(re.escape, words)) for words in ends)
    pattern = re.compile(rf"(?:{first}\s*)?(\S.*?)(?:\s*+{last})?\s*", re.DOTALL)
    if not ((first or last) and (found := pattern.fullmatch(identity, passage.quote.start, passage.quote.end))):
        return passage
    return replace(passage, quote=replace(passage.quote, start=found.start(1), end=found.end(1)))


def _likest(
    rule: str, passages: Sequence[Passage], identity: str, cutoff: float, edited: Container[Passage] | None = None
) -> Quote | None:
    """A rule is held against as many passages in a row as it has sentences, or one more. One must be `edited`."""
    sizes = {1, sentences_in(rule), sentences_in(rule) + bool(edited)}
    runs = (passages[at : at + size] for size in sizes for at in range(len(passages) - size + 1))
    spans = {
        " ".join(identity[run[0].quote.start : run[-1].quote.end].split()).casefold(): (run[0].quote, run[-1].quote)
        for run in runs
        if run[0].quote.part == run[-1].quote.part and (edited is None or any(each in edited for each in run))
    }
    for match in get_close_matches(" ".join(rule.split()).casefold(), spans, 1, cutoff):
        return replace(spans[match][0], end=spans[match][1].end)
    return None
