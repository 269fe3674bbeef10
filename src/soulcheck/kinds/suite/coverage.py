"""Which parts of the identity have no probe, and which probes have lost their rule."""

from collections.abc import Sequence
from dataclasses import dataclass

from soulcheck.identity.document import Identity
from soulcheck.identity.overlaps import Overlaps
from soulcheck.identity.sections import parts
from soulcheck.kinds.suite.spec import SuiteSpec
from soulcheck.probing.arrival import place_in_lost_file
from soulcheck.probing.passages import line_of, passages_of
from soulcheck.probing.rule import rules_in
from soulcheck.results.suite import Line


@dataclass(frozen=True, slots=True)
class Coverage:
    sections: Sequence[str]
    untested: Sequence[str]
    """The sections that no rule quotes."""
    stale: Sequence[str]
    """The probes whose rule is not in the identity word for word."""
    unprobed: Sequence[Line]
    """The passages that no rule touches, but for those that are marked as no rule."""


def coverage_of(spec: SuiteSpec, identity: Identity) -> Coverage:
    rules, sections = rules_in(identity, spec.probes), [part for part in parts(identity.text) if part.has_body]
    placed = Overlaps((rule.quote, rule) for rule in rules)
    untested = [part for part in sections if not placed.at(part)]
    gone = {rule.id for rule in rules if not (rule.quote or place_in_lost_file(rule.text, identity))}
    stale = [probe.id for rule in rules if rule.is_reworded or rule.id in gone for probe in rule.probes]
    no_rules = set(spec.no_rules)
    passages = (each for each in passages_of(identity.text) if not placed.at(each.quote))
    unprobed = [line_of(each, identity) for each in passages if not each.is_among(no_rules)]
    return Coverage([part.name for part in sections], [part.name for part in untested], stale, unprobed)
