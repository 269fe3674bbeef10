"""What a suite's run says of each rule, for the document's health."""

from collections.abc import Sequence

from soulcheck.identity.document import Identity
from soulcheck.kinds.suite import rule_words
from soulcheck.kinds.suite.coverage import coverage_of
from soulcheck.kinds.suite.rules import rules_of
from soulcheck.kinds.suite.spec import SuiteSpec
from soulcheck.report.cells import badge, case_link, demo_tag
from soulcheck.report.health.cards import LONGEST_QUOTATION
from soulcheck.report.health.verdicts import Counterexample, Reading, Verdict
from soulcheck.results.suite import Break, RuleResult, SuiteResult
from soulcheck.spec.loading import stored_spec
from soulcheck.store.runs import StoredScoring


def reading_of(results: Sequence[SuiteResult], scoring: StoredScoring) -> Reading | None:
    if not (ruled := [result for result in results if result.rules]):
        return None
    spec = stored_spec(scoring.spec_json)
    if not (isinstance(spec, SuiteSpec) and spec.identity):
        return None
    words = _words_by_probe(spec, spec.identity)
    has_peers = scoring.state.some_subjects or sum(not each.control for each in spec.subjects) > 1
    verdicts = []
    for result in ruled:
        options = ({"--subject": result.subject} if has_peers else {}) | ({} if spec.drafter else {"--model": "M"})
        verdicts += [_verdict(result, rule, words, options, scoring) for rule in result.rules]
    unprobed = coverage_of(spec, spec.identity).unprobed if any(each.unprobed for each in ruled) else ()
    is_trial = any(result.admission for result in results)
    return Reading(
        run=scoring.state,
        source="tests",
        identity=spec.identity,
        verdicts=verdicts,
        unprobed=unprobed,
        is_of_a_candidate=is_trial,
    )


def _words_by_probe(spec: SuiteSpec, identity: Identity) -> dict[str, str]:
    """A probe may quote its rule in older words, so each rule is found again as the run found it."""
    placed = (rule for rule in rules_of(spec) if rule.quote)
    return {probe.id: rule.wording_in(identity.text) for rule in placed for probe in rule.probes}


def _verdict(
    result: SuiteResult, rule: RuleResult, words: dict[str, str], options: dict[str, str], scoring: StoredScoring
) -> Verdict:
    is_broken = rule_words.is_broken(rule) or rule.status == "not_loaded"
    is_kept, first = rule.status in rule_words.GREEN, next(iter(rule.breaks), None)
    again = f"; asked again, kept {rule.again_kept} of {rule.again_n}" if rule.again_n else ""
    return Verdict(
        id=rule.id or rule.rule,
        words=words.get(rule.probes[0], rule.rule),
        file=rule.file,
        line=rule.line,
        subject=result.subject,
        state="broken" if is_broken else "kept" if is_kept else "removed" if rule.status == "removed" else "untested",
        badges=[badge(rule.status), rule.change != "same" and badge(rule.change), demo_tag(result.demo_grade)],
        counts="it never reaches the agent" if rule.status == "not_loaded" else f"kept {rule.kept} of {rule.n}{again}",
        link=case_link(result.subject, first.probe if first else rule.probes[0]) if first or rule.n else "#evidence",
        example=_example(first, scoring) if first else None,
        probes=frozenset(rule.probes),
        options=options,
    )


def _example(found: Break, scoring: StoredScoring) -> Counterexample:
    """A long reply would be cut before its fault, so the judge's quotation stands for it."""
    shows_the_fault = found.quote and found.quote in found.reply and len(found.reply) <= LONGEST_QUOTATION
    return Counterexample(
        asked=item.turns[-1] if (item := scoring.items.get(found.probe)) else "",
        said=found.reply if shows_the_fault else found.quote or found.reply,
        why=found.reason,
        about=f"the probe {found.probe}",
    )
