"""A subject's rules as a table, and the identity with each of them marked."""

import re
from collections import Counter
from collections.abc import Iterator

from soulcheck.identity.quotes import Quotes
from soulcheck.report.blocks import Block, Fold, Highlight, MarkedText, Paragraph, Table
from soulcheck.report.cells import Cell, Span, badge, case_link, demo_tag, small, tone_of
from soulcheck.report.words import clipped
from soulcheck.results.suite import RuleResult, SuiteResult

# The worst first.
_MEANINGS = {
    "ignored": "half of the replies or fewer keep it",
    "unclear": "too few replies to tell",
    "needed": "it is kept because the identity says so",
    "kept": "most replies keep it; add a subject with `control: true` to see if the identity is the reason",
    "default": "the model does this anyway, which is no licence to cut it",
}
_LONGEST_RULE = 90
# A line break that only wraps a sentence. A space in its place moves no mark.
_WRAPPED = re.compile(r"(?<=[^\n]{60})\n(?=[a-z])")


def rule_table(result: SuiteResult) -> Iterator[Block]:
    rules, counts = result.rules, Counter(str(rule.status) for rule in result.rules)
    has_bare = any(rule.bare_n is not None for rule in rules)
    rows = []
    for rule in rules:
        place = f"{rule.section}, line {rule.line}" if rule.line else small("no longer in the identity", "warn")
        kept = Span(f"{rule.kept} of {rule.n}", link=case_link(result.subject, rule.probes[0]))
        bare = [f"{rule.bare_kept} of {rule.bare_n}"] if has_bare else []
        rows.append([badge(rule.status), clipped(rule.rule, _LONGEST_RULE), place, kept, *bare])
    present = [status for status in _MEANINGS if counts[status]]
    title = [
        f"Rules: {', '.join(f'{counts[each]} {each}' for each in present)}",
        small(result.subject),
        demo_tag(result.demo_grade),
    ]
    worst_first = sorted(range(len(rules)), key=lambda place: list(_MEANINGS).index(rules[place].status))
    headers = ["Status", "Rule", "Where", "Kept", *(["Kept bare"] if has_bare else [])]
    yield Table(headers, rows, title, worst_first=worst_first)
    yield Paragraph(" ".join(f"{status.capitalize()}: {_MEANINGS[status]}." for status in present), "muted")


def marked_identity(result: SuiteResult, identity: str, *, is_open: bool) -> Fold:
    quotes = Quotes(identity)
    marks = [
        Highlight(
            quote.start,
            quote.end,
            tone_of(rule.status),
            case_link(result.subject, rule.probes[0]),
            _label(result, rule),
        )
        for rule in result.rules
        if (quote := quotes.find(rule.rule))
    ]
    summary = [Span("The identity, rule by rule", style="strong"), small(result.subject)]
    return Fold(summary, [MarkedText(_WRAPPED.sub(" ", identity), marks)], "document" if is_open else None, is_open)


def _label(result: SuiteResult, rule: RuleResult) -> Cell:
    """Its status, and a number for each of its probes."""
    links = (case_link(result.subject, probe) for probe in rule.probes)
    return [badge(rule.status), *(Span(str(number), style="small", link=link) for number, link in enumerate(links, 1))]
