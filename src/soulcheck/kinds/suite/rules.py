"""What became of each of the identity's rules, and which sections have none."""

from collections.abc import Sequence
from dataclasses import dataclass

from soulcheck.identity.document import Identity
from soulcheck.identity.sections import parts
from soulcheck.kinds.suite.sides import today
from soulcheck.kinds.suite.spec import SuiteSpec
from soulcheck.probing.rule import Rule, rules_in
from soulcheck.probing.side import Side
from soulcheck.probing.tally import Tally
from soulcheck.results.suite import RuleResult
from soulcheck.spec.targets import Subject
from soulcheck.stats.keeping import rule_status
from soulcheck.store.evidence import Evidence


@dataclass(frozen=True, slots=True)
class Coverage:
    """The identity's sections, those that no probe's rule quotes, and the probes whose rule is no longer in it."""

    sections: Sequence[str]
    untested: Sequence[str]
    stale: Sequence[str]


def coverage_of(spec: SuiteSpec, identity: Identity) -> Coverage:
    rules, sections = rules_in(identity, spec.probes), [part for part in parts(identity.text) if part.has_body]
    quotes = [rule.quote for rule in rules if rule.quote]
    untested = [part for part in sections if not any(q.start < part.end and q.end > part.start for q in quotes)]
    stale = [probe.id for rule in rules if not rule.quote for probe in rule.probes]
    return Coverage([part.name for part in sections], [part.name for part in untested], stale)


def rule_results(
    spec: SuiteSpec, rules: Sequence[Rule], side: Side, evidence: Evidence, repeats: int
) -> tuple[RuleResult, ...]:
    def kept(side: Side, rule: Rule) -> list[bool]:
        tallies = (Tally(evidence, spec.judges, p, side.slots(p.id, range(1, repeats + 1))) for p in rule.probes)
        return [each for tally in tallies for each in tally.kept if each is not None]

    bare, found = _control_for(spec, side.subject), []
    for rule in rules:
        own, without = kept(side, rule), kept(today(spec, bare), rule) if bare else None
        result = RuleResult(
            rule=rule.text,
            section=rule.quote.part.name if rule.quote else None,
            line=rule.quote.line if rule.quote else None,
            status=rule_status(own, without, spec.thresholds.alpha),
            probes=tuple(probe.id for probe in rule.probes),
            kept=sum(own),
            n=len(own),
            bare_kept=None if without is None else sum(without),
            bare_n=None if without is None else len(without),
        )
        found.append(result)
    return tuple(found)


def _control_for(spec: SuiteSpec, subject: Subject) -> Subject | None:
    """The control on the same model. A lone subject takes any."""
    controls = [each for each in spec.subjects if each.control]
    is_alone = len(spec.subjects) - len(controls) == 1
    same_model = (each for each in controls if each.source == subject.source)
    return next(same_model, controls[0] if controls and is_alone else None)
