"""A rule: a passage of the identity that asks for a behaviour, with the probes that test it."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from soulcheck.identity.document import Identity
from soulcheck.identity.places import Place
from soulcheck.identity.quotes import Quote, quotes_in
from soulcheck.probing.additions import has_other_words, says_more
from soulcheck.probing.rewordings import rewordings

if TYPE_CHECKING:
    from soulcheck.probing.probe import Probe


@dataclass(frozen=True)
class Rule:
    """`text` is the probes' quotation. `quote` is where it or its rewording stands, and None once it is removed."""

    id: str
    text: str
    quote: Quote | None
    place: Place | None
    probes: tuple["Probe", ...]
    is_reworded: bool = False

    def wording_in(self, identity: str) -> str:
        """Return the rule as the identity has it, which its probes may quote in older words."""
        return identity[self.quote.start : self.quote.end] if self.quote else self.text

    def has_unquoted_words(self, identity: str) -> bool:
        """Tell whether its wording has a word that its probes do not quote, beyond those that only stress it."""
        return has_other_words(self.wording_in(identity), self.text)

    def is_outgrown(self, identity: str, older_wording: str = "") -> bool:
        """Tell whether it now says what its probes do not test. A comment or a link within it may do that too."""
        is_more = says_more if self.is_reworded else has_other_words
        wording, known = self.wording_in(identity), {older_wording, *(probe.rule for probe in self.probes)}
        return wording not in known and all(is_more(wording, each) for each in known if each)


def rules_in(identity: Identity | None, probes: Sequence["Probe"], other_version: str | None = None) -> list[Rule]:
    """Return the rules that the probes quote, in the document's order, and then those that are no longer in it.

    Probes that quote one passage share a rule, however each lays it out.
    """
    whole = identity.text if identity else ""
    find = quotes_in(whole).find
    found = {text: find(text) for text in dict.fromkeys(probe.rule for probe in probes) if text}
    sharing: dict[Quote | str, list[Probe]] = {}
    for probe in probes:
        if probe.rule:
            sharing.setdefault(found[probe.rule] or probe.rule, []).append(probe)
    reworded = rewordings(whole, found, other_version) if None in found.values() else {}
    rules: dict[str, Rule] = {}
    for own in sharing.values():
        text = own[0].rule or ""
        quote, name = found[text] or reworded.get(text), own[0].rule_id or re.sub(r"(?<=.)-\d+$", "", own[0].id)
        name = own[0].id if name in rules else name
        while name in rules:
            name += "+"
        place = identity.place_of(quote.start) if identity and quote else None
        rules[name] = Rule(name, text, quote, place, tuple(own), text in reworded)
    return sorted(rules.values(), key=lambda rule: rule.quote.start if rule.quote else math.inf)


def section_with(rule: str, identity: str) -> str | None:
    """Return the section that holds the rule word for word, without its subsections."""
    return identity[quote.part.start : quote.part.end] if (quote := quotes_in(identity).find(rule)) else None
