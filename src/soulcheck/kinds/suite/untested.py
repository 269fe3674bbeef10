"""What an edit changes that no probe tests, and which rules it deletes together with their probes."""

import re
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import replace

from soulcheck.identity.document import Identity
from soulcheck.identity.overlaps import Overlaps
from soulcheck.identity.quotes import Quote
from soulcheck.probing.additions import plain, rest_of, says_more, stretches_outside
from soulcheck.probing.passages import Passage, line_of, passages_not_in, passages_of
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

    def quotes_at(self, passage: Passage) -> list[Quote]:
        return [rule.quote for rule in self.rules_at(passage) if rule.quote]

    def passages_with(self, rules: Iterable[Rule]) -> list[Passage]:
        ids = (probe.id for rule in rules for probe in rule.probes)
        return list(dict.fromkeys(each for name in ids for each in self._passages.get(name, ())))

    def stretches_beside(self, rules: Iterable[Rule]) -> list[str]:
        """Return what the passages of these rules say outside any rule."""
        found = (stretches_outside(each, self.quotes_at(each), self.text) for each in self.passages_with(rules))
        return [each.text for own in found for each in own]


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

    def untested(self, no_rules: Container[str]) -> tuple[Line, ...]:
        requoted = {probe.id for rule in self._dropped if not rule.is_reworded for probe in rule.probes}
        before = [rule for rule in self._before if not (rule.is_reworded and rule.probes[0].id in requoted)]
        old, new = _Side(self._then, [*before, *self._dropped]), _Side(self._now, self._rules)
        wordings = {each.id: _words_at(r, old.text) for r in self._before for each in r.probes}
        held = [rule for rule in self._rules if not _is_outgrown(rule, wordings[rule.probes[0].id], new, old)]
        added = _unquoted(changed_in(new.text, old.text), _Side(self._now, held), old, no_rules)
        removed, standing = _unquoted(self._gone, old, new, no_rules), _parts_that_stand(old, new)
        return (
            *(line_of(each, self._now) for each in added),
            *(
                replace(line_of(each, self._then), removed=True)
                for each in removed
                if not each.is_title or each.quote.part.start in standing
            ),
        )


def _words_at(rule: Rule, text: str) -> str:
    return text[rule.quote.start : rule.quote.end] if rule.quote else rule.text


def _is_outgrown(rule: Rule, older_wording: str, new: _Side, old: _Side) -> bool:
    """A rewording is matched with whole sentences, so what already stood beside the rule there is set aside."""
    if not rule.is_reworded:
        return False
    wording = " ".join(_words_at(rule, new.text).split())
    for stretch in old.stretches_beside([rule]):
        wording = re.sub(rf"(?<!\w){re.escape(stretch)}(?!\w)", " ", wording, count=1)
    return says_more(wording, older_wording) and says_more(wording, rule.text)


def _unquoted(changed: Sequence[Passage], side: _Side, other: _Side, no_rules: Container[str]) -> Iterator[Passage]:
    """Yield the passages with words outside every rule, unless those stand beside the same rules on the other side."""
    for passage in changed:
        quotes, rules = side.quotes_at(passage), side.rules_at(passage)
        rest = rest_of(passage, quotes, side.text)
        if rest is None or rest.digest in no_rules or passage.digest in no_rules:
            continue
        there = [each.text for each in other.passages_with(rules)]
        known = [plain(" ".join(there)), plain(" ".join(other.stretches_beside(rules)))]
        stretches = (plain(each.text) for each in stretches_outside(passage, quotes, side.text))
        if not (there and all(any(each in text for text in known) for each in stretches)):
            yield passage


def _parts_that_stand(old: _Side, new: _Side) -> set[int]:
    """Return where each older part starts of which something is left. A title may go with all that it stood for."""
    kept = {each.text for each in passages_of(new.text)}
    left = (each for each in passages_of(old.text) if each.text in kept or new.passages_with(old.rules_at(each)))
    return {each.quote.part.start for each in left}
