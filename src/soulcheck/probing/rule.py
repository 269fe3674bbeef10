"""A rule: a passage of the identity that asks for a behaviour, with the probes that test it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from soulcheck.identity.document import Identity
from soulcheck.identity.places import Place
from soulcheck.identity.quotes import Quote, Quotes
from soulcheck.probing.probe import Probe


@dataclass(frozen=True)
class Rule:
    """`quote` and `place` are None once the rule's words have left the identity."""

    text: str
    quote: Quote | None
    place: Place | None
    probes: tuple[Probe, ...]


def rules_in(identity: Identity | None, probes: Sequence[Probe]) -> list[Rule]:
    """The rules that the probes quote, in the document's order, and then those that are no longer in it.

    Probes that quote one passage share a rule, however each lays it out.
    """
    quotes = Quotes(identity.text if identity else "")
    found = {text: quotes.find(text) for text in dict.fromkeys(probe.rule for probe in probes) if text}
    sharing: dict[Quote | str, list[Probe]] = {}
    for probe in probes:
        if probe.rule:
            sharing.setdefault(found[probe.rule] or probe.rule, []).append(probe)
    rules = []
    for own in sharing.values():
        quote = found[text := own[0].rule or ""]
        rules.append(Rule(text, quote, identity.place_of(quote.start) if identity and quote else None, tuple(own)))
    return sorted(rules, key=lambda rule: rule.quote.start if rule.quote else math.inf)
