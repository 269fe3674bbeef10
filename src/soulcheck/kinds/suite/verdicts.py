"""From each subject's own scores to its verdict: ranks, suspects, the baseline and admission."""

from collections.abc import Mapping
from dataclasses import replace

from soulcheck.causes import NOT_COMPARED, UNDECIDED_GATE
from soulcheck.kinds.plan import Conclusion, Past
from soulcheck.kinds.suite.admission import with_admission
from soulcheck.kinds.suite.choices import further_slots, repeats_asked, with_references
from soulcheck.kinds.suite.drift import Held, with_comparisons, with_regressions
from soulcheck.kinds.suite.ranks import with_standings
from soulcheck.kinds.suite.rules import rule_results
from soulcheck.kinds.suite.scores import with_gap
from soulcheck.kinds.suite.sides import INCUMBENT
from soulcheck.kinds.suite.spec import SuiteSpec
from soulcheck.kinds.suite.suspects import Suspects
from soulcheck.probing.rule import rules_in
from soulcheck.records import Gate, worst
from soulcheck.results.suite import SuiteResult
from soulcheck.store.evidence import Evidence, first_gap


def conclude(spec: SuiteSpec, evidence: Evidence, gates: Mapping[str, Gate], past: Past) -> Conclusion:
    repeats, rules = repeats_asked(spec, evidence), rules_in(spec.identity, spec.probes)
    scored = list(with_references(spec, evidence, past, repeats, gates))
    results = {result.subject: result for result in with_standings([each for _, each, _ in scored], spec.margins)}
    held, warnings = [], list[str]()
    for side, own, reference in scored:
        if not (own.control or own.cut_off):
            results[own.subject] = replace(
                results[own.subject], rules=rule_results(spec, rules, side, evidence, repeats)
            )
        if reference:
            suspects = Suspects(spec, side, results[own.subject], reference, evidence)
            result, doubts = suspects.settled(further_slots(evidence))
            warnings += suspects.uncompared_failures()
            held.append(Held(result, reference, doubts))
    for each in with_comparisons(spec, held):
        if spec.held_against.admit_against:
            result, suspected = _admitted(spec, each, evidence)
        else:
            result, suspected = with_regressions(spec, each)
        results[result.subject] = result
        warnings += suspected
    final = [_with_required_comparison(spec, result) for result in results.values()]
    return replace(
        Conclusion.of(final, warnings),
        status=worst(*(result.status for result in final)),
        resume_helps=any(result.cause not in (None, UNDECIDED_GATE, NOT_COMPARED) for result in final),
    )


def _admitted(spec: SuiteSpec, held: Held, evidence: Evidence) -> tuple[SuiteResult, list[str]]:
    """Top-ups that a budget or a judge cut off can be resumed. Those that the incumbent refuses are left out."""
    cut_off, cause = first_gap(row for row in evidence.calls if row.variant == INCUMBENT)
    if cut_off:
        held = replace(held, result=with_gap(held.result, cut_off, cause))
    unasked = "The baseline's subject did not give all its further repeats, so its stored scores stand in."
    return with_admission(held, spec.margins), [unasked] if cause and not cut_off else []


def _with_required_comparison(spec: SuiteSpec, result: SuiteResult) -> SuiteResult:
    is_required = spec.require.compared or spec.held_against.admit_against
    return with_gap(result, False, NOT_COMPARED) if is_required and result.compared is False else result
