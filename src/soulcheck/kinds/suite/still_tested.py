"""Whether a rule's probes still speak for its passage, on either side of an edit."""

from bisect import bisect_right
from collections.abc import Container, Iterable
from operator import attrgetter

from soulcheck.identity.quotes import Quote
from soulcheck.probing.english import is_negative
from soulcheck.probing.passages import passages_of
from soulcheck.probing.probe import Probe
from soulcheck.probing.rewordings import quote_of
from soulcheck.probing.rule import Rule


def unchanged_probes(probes: Iterable[Probe], older: Iterable[Probe]) -> tuple[str, ...]:
    """Return the ids of those that the older version had too, with the same rule, prompts and rubric."""
    key = attrgetter("id", "rule", "script", "rubric")
    had = set(map(key, older))
    return tuple(probe.id for probe in probes if key(probe) in had)


def covers_old_passage(rule: Rule, then: str, unchanged: Container[str]) -> bool:
    """New probes cover an old passage only if they quote all that it says, however alike the two are."""
    is_new = not any(probe.id in unchanged for probe in rule.probes)
    return not (rule.is_reworded and is_new and rule.has_unquoted_words(then))


def covers_new_passage(rule: Rule, now: str, was: Rule, then: str, unchanged: Container[str]) -> bool:
    """Probes do not cover what their rule has grown or turned into, nor what only resembles a rule deleted earlier."""
    if rule.is_reworded and not was.quote and rule.has_unquoted_words(now):
        return False
    return not (rule.is_outgrown(now, was.wording_in(then)) or is_turned_by_its_place(rule, now, then, unchanged))


def is_turned_by_its_place(rule: Rule, text: str, other: str, unchanged: Container[str]) -> bool:
    """Tell whether a rule with no new probe may have come under a "Never", or out from under one."""
    if not rule.quote or is_negative(rule.text) or any(probe.id not in unchanged for probe in rule.probes):
        return False
    if there := quote_of(rule.text, other):
        return _negations_over(rule.quote, text) != _negations_over(there, other)
    # It was cut earlier, from a place that is no longer known. A drafted probe's family names that section.
    section = (each.quote for each in passages_of(text) if each.quote.part == rule.quote.part)
    return is_negative(rule.probes[0].family) or any(_negations_over(each, text) for each in section)


def _negations_over(quote: Quote, text: str) -> int:
    """They are counted, since "Do" and "Don't" may both stand under "Do's and don'ts"."""
    passages = passages_of(text)
    own = bisect_right(passages, quote.start, key=lambda each: each.quote.end)
    lead_ins = (words for each in passages[own : own + 1] for words in each.lead_ins)
    return sum(map(is_negative, (*(quote.part.headings if quote.part.is_titled else ()), *lead_ins)))
