"""What has become of the rules that a drafted file quotes: each is in force, reworded or gone."""

from dataclasses import replace
from difflib import get_close_matches

from soulcheck.identity.document import Identity
from soulcheck.identity.overlaps import Overlaps
from soulcheck.identity.quotes import Quote, quotes_in
from soulcheck.kinds.draft.probes_file import Earlier
from soulcheck.probing.additions import has_other_words
from soulcheck.probing.english import is_turned_about
from soulcheck.probing.passages import passages_of, short_digest
from soulcheck.probing.probe import Probe
from soulcheck.probing.rewordings import ALIKE
from soulcheck.probing.rule import Rule, rules_in


class Standing:
    """`rules` maps each quotation in the file to its rule, and `in_force` those that need no drafter."""

    def __init__(self, identity: Identity, earlier: Earlier) -> None:
        self._text, self._families = identity.text, earlier.families
        self._drafted, self._no_rules = set(earlier.digests), set(earlier.no_rules)
        self._passages = Overlaps((each.quote, each) for each in passages_of(self._text))
        quotes = quotes_in(self._text)
        self._sections = {part.name for part in quotes.parts}
        self._placed = {(at.part.name, family) for rule, family in self._families.items() if (at := quotes.find(rule))}
        quoting = [Probe.model_construct(id=f"rule{n}", rule=text) for n, text in enumerate(earlier.rules)]
        rules = map(self._unless_mistaken, rules_in(identity, quoting))
        self.rules = {probe.rule or "": rule for rule in rules for probe in rule.probes}
        self.in_force = {old: rule for old, rule in self.rules.items() if self._is_in_force(rule)}
        self._gone = [rule.text for rule in self.rules.values() if rule.is_reworded or not rule.quote]

    def former_wordings(self, quote: Quote) -> list[str]:
        """Return the quotations that the text has lost, and whose probes may pass to the words here."""
        alike = get_close_matches(" ".join(self._text[quote.start : quote.end].split()), self._gone, cutoff=ALIKE)
        return [old for old in alike if self._may_pass(old, quote)]

    def _may_pass(self, old: str, quote: Quote) -> bool:
        """Probes never pass to their rule's opposite, to an older neighbour, or to other words in another section."""
        words = self._text[quote.start : quote.end]
        if is_turned_about(words, old):
            return False
        if short_digest(words) in self._drafted:
            # A quotation that was never drafted replaced another, and returns to it only by regaining its words.
            return short_digest(old) not in self._drafted and not has_other_words(old, words)
        if any(each.is_among(self._no_rules) for each in self._passages.at(quote)):
            return False
        return self._is_home(quote.part.name, self._families.get(old)) or not has_other_words(words, old)

    def _is_home(self, section: str, family: str | None) -> bool:
        """A section that was renamed is known by the family's other rules, or by having no family of its own."""
        if family in self._sections:
            return section == family
        return (section, family) in self._placed or section not in self._families.values()

    def _unless_mistaken(self, rule: Rule) -> Rule:
        is_mistaken = rule.is_reworded and rule.quote and not self._may_pass(rule.text, rule.quote)
        return replace(rule, quote=None, place=None, is_reworded=False) if is_mistaken else rule

    def _is_in_force(self, rule: Rule) -> bool:
        """A rewording that adds words, or is a fragment, is left to the drafter."""
        if not (rule.quote and rule.is_reworded):
            return bool(rule.quote) and not rule.is_outgrown(self._text)
        if short_digest(rule.wording_in(self._text)) in self._drafted:
            return True
        edges = {edge for each in self._passages.at(rule.quote) for edge in (each.quote.start, each.quote.end)}
        return {rule.quote.start, rule.quote.end} <= edges and not rule.is_outgrown(self._text)
