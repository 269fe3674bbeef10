"""A rule: a passage of the identity that asks for a behaviour, with the probes that test it."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from functools import lru_cache
from typing import TYPE_CHECKING

from soulcheck.identity.document import Identity
from soulcheck.identity.places import Place
from soulcheck.identity.quotes import Quote, Quotes
from soulcheck.probing.passages import passages_not_in, passages_of

if TYPE_CHECKING:
    from soulcheck.probing.probe import Probe

# How like a rule a passage must be to count as its rewording: any passage, and one that the edit wrote.
_ALIKE, _ALIKE_IF_EDITED = 0.75, 0.5


@dataclass(frozen=True)
class Rule:
    """`text` is the probes' quotation. `quote` is where it or its rewording stands, and None once it is removed."""

    id: str
    text: str
    quote: Quote | None
    place: Place | None
    probes: tuple["Probe", ...]
    is_reworded: bool = False


def rules_in(identity: Identity | None, probes: Sequence["Probe"], other_version: str | None = None) -> list[Rule]:
    """Return the rules that the probes quote, in the document's order, and then those that are no longer in it.

    Probes that quote one passage share a rule, however each lays it out.
    """
    whole = identity.text if identity else ""
    found = {text: _found(whole, text) for text in dict.fromkeys(probe.rule for probe in probes) if text}
    sharing: dict[Quote | str, list[Probe]] = {}
    for probe in probes:
        if probe.rule:
            sharing.setdefault(found[probe.rule] or probe.rule, []).append(probe)
    reworded = _rewordings(whole, found, other_version) if None in found.values() else {}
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
    return identity[quote.part.start : quote.part.end] if (quote := _found(identity, rule)) else None


def _rewordings(identity: str, found: dict[str, Quote | None], other_version: str | None) -> dict[str, Quote]:
    """Match each quotation that is gone with the likest passage that no other rule has."""
    edited = other_version is not None
    passages = passages_not_in(other_version, identity) if other_version is not None else passages_of(identity)
    taken = list(filter(None, found.values()))
    free = {each.text.casefold(): each.quote for each in passages if not each.is_touched_by(taken)}
    matched = {}
    for text in (text for text, quote in found.items() if not quote):
        for match in get_close_matches(text.casefold(), free, 1, _ALIKE_IF_EDITED if edited else _ALIKE):
            matched[text] = free.pop(match)
    return matched


_quotes_in = lru_cache(maxsize=4)(Quotes)


@lru_cache(maxsize=4096)
def _found(identity: str, quotation: str) -> Quote | None:
    return _quotes_in(identity).find(quotation)
