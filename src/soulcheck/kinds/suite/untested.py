"""What an edit changes that no probe tests, and which rules it deletes together with their probes."""

from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import replace

from soulcheck.identity.document import Identity
from soulcheck.identity.overlaps import Overlaps
from soulcheck.identity.quotes import quotes_in
from soulcheck.kinds.suite.still_tested import covers_new_passage, covers_old_passage
from soulcheck.probing.additions import plain_words, rest_digest, stretches_outside
from soulcheck.probing.passages import Passage, ends_in_a_colon, is_a_name, line_of, passages_not_in, passages_of
from soulcheck.probing.probe import Probe
from soulcheck.probing.rule import Rule, rules_in
from soulcheck.probing.titles import in_order, titles_not_in
from soulcheck.results.suite import Line


def changed_in(text: str, other: str) -> list[Passage]:
    """Return the passages and titles that the other version lacks."""
    return in_order(passages_not_in(other, text), titles_not_in(other, text))


class _Side:
    """One version of the identity with its rules. A rule is known on the other side by its probes' ids."""

    def __init__(self, identity: Identity, rules: Iterable[Rule]) -> None:
        self.text, self._rules = identity.text, Overlaps((rule.quote, rule) for rule in rules)
        self._passages: dict[str, list[Passage]] = defaultdict(list)
        for passage in passages_of(self.text):
            for probe in (probe for rule in self.rules_at(passage) for probe in rule.probes):
                self._passages[probe.id].append(passage)

    def rules_at(self, passage: Passage) -> list[Rule]:
        return self._rules.at(passage.quote)

    def passages_with(self, rules: Iterable[Rule]) -> list[Passage]:
        ids = (probe.id for rule in rules for probe in rule.probes)
        return in_order({each for name in ids for each in self._passages.get(name, ())})

    def unquoted(self, passage: Passage) -> list[Passage]:
        return stretches_outside(passage, [rule.quote for rule in self.rules_at(passage) if rule.quote], self.text)

    def repeats_a_rule(self, passage: Passage) -> bool:
        """A quotation means its first occurrence, but its probes test a later one as well."""
        if not (first := quotes_in(self.text).find(passage.text)) or passage.is_touched_by([first]):
            return False
        there = replace(passage, quote=first)
        quotes = (rule.quote for rule in self.rules_at(there) if rule.quote)
        return not self.unquoted(there) and all(first.start <= q.start and q.end <= first.end for q in quotes)

    def outline(self, passage: Passage, probes: Container[str]) -> list[str]:
        """Return its lead-in and its unquoted words, with a mark where the rule of one of these probes stands."""
        pieces = [(each.quote.start, plain_words(each.text)) for each in self.unquoted(passage)]
        for rule in self.rules_at(passage):
            if rule.quote and (own := sorted(probe.id for probe in rule.probes if probe.id in probes)):
                pieces.append((rule.quote.start, [f"rule {own[0]}"]))
        return [*plain_words(passage.lead_in), *(word for _, words in sorted(pieces) for word in words)]


class Edit:
    """`rules` and `before` are the rules of today's probes, as they stand in today's text and in the older."""

    def __init__(
        self, now: Identity, rules: Sequence[Rule], then: Identity, before: Sequence[Rule], older: Sequence[Probe]
    ) -> None:
        self._now, self._rules, self._then, self._before = now, rules, then, before
        quoted = {probe.rule for rule in rules for probe in rule.probes}
        dropped = rules_in(then, [probe for probe in older if probe.rule not in quoted])
        self._gone = changed_in(then.text, now.text)
        gone = Overlaps((each.quote, each) for each in self._gone)
        self._dropped = [rule for rule in dropped if rule.quote and gone.at(rule.quote)]

    @property
    def deleted(self) -> tuple[str, ...]:
        """A rule whose probes now quote its new words has only been reworded."""
        in_force = {probe.id for rule in self._rules if rule.quote for probe in rule.probes}
        return tuple(rule.text for rule in self._dropped if in_force.isdisjoint(probe.id for probe in rule.probes))

    def untested(self, no_rules: Container[str], unchanged: Container[str]) -> tuple[Line, ...]:
        """`unchanged` holds the ids of the probes that the older version had too."""
        old, new = _Side(self._then, self._covering_then(unchanged)), _Side(self._now, self._rules)
        tested = _Side(self._now, self._covering_now(unchanged))
        added = _untested(changed_in(new.text, old.text), tested, old, no_rules)
        removed = _without_openers(_untested(self._gone, old, new, no_rules), old, new)
        return (
            *(line_of(each, self._now) for each in added),
            *(replace(line_of(each, self._then), removed=True) for each in removed),
        )

    def _covering_then(self, unchanged: Container[str]) -> Iterator[Rule]:
        requoted = {probe.id for rule in self._dropped if not rule.is_reworded for probe in rule.probes}
        before = (rule for rule in self._before if not (rule.is_reworded and rule.probes[0].id in requoted))
        yield from (rule for rule in before if covers_old_passage(rule, self._then.text, unchanged))
        yield from self._dropped

    def _covering_now(self, unchanged: Container[str]) -> Iterator[Rule]:
        before = {probe.id: rule for rule in self._before for probe in rule.probes}
        for rule in self._rules:
            if covers_new_passage(rule, self._now.text, before[rule.probes[0].id], self._then.text, unchanged):
                yield rule


def _untested(changed: Sequence[Passage], side: _Side, other: _Side, no_rules: Container[str]) -> Iterator[Passage]:
    for passage in changed:
        if not (rest := side.unquoted(passage)) or passage.is_among(no_rules) or rest_digest(passage, rest) in no_rules:
            continue
        counterparts = other.passages_with(side.rules_at(passage))
        if not (side.repeats_a_rule(passage) or any(_has_same_rest(passage, side, p, other) for p in counterparts)):
            yield passage


def _has_same_rest(passage: Passage, side: _Side, counterpart: Passage, other: _Side) -> bool:
    """Tell whether only the rules in two passages differ. A move may have written the heading into the sentence."""
    pairs = ((passage, side), (counterpart, other))
    shared = set.intersection(*({probe.id for rule in s.rules_at(p) for probe in rule.probes} for p, s in pairs))
    ours, theirs = (s.outline(p, shared) for p, s in pairs)
    our_title, their_title = (plain_words(p.heading) for p, _ in pairs)
    is_written_in = (our_title and our_title + ours == theirs) or (their_title and their_title + theirs == ours)
    return bool(is_written_in) or (our_title, ours) == (their_title, theirs)


def _without_openers(removed: Iterable[Passage], old: _Side, new: _Side) -> Iterator[Passage]:
    """Leave out each title and short lead-in that was deleted together with all that stood under it."""
    kept = {each.key for each in passages_of(new.text)}
    left = [each for each in passages_of(old.text) if each.key in kept or new.passages_with(old.rules_at(each))]
    paths = [each.quote.part.headings for each in left]
    standing = {tuple(path[:depth]) for path in paths for depth in range(1, len(path) + 1)}
    emptied = {words for each in passages_of(old.text) for words in each.lead_ins}
    emptied -= {words for each in left for words in each.lead_ins}
    for each in removed:
        if each.is_title:
            is_excused = tuple(quotes_in(old.text).at(each.quote.start, each.quote.end).part.headings) not in standing
        else:
            is_excused = each.text in emptied and is_a_name(each.text) and ends_in_a_colon(each.text)
        if not is_excused:
            yield each
