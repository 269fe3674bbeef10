"""From each subject's own scores to its verdict: ranks, suspects, the baseline and admission."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from soulcheck.causes import NOT_COMPARED, UNDECIDED_GATE
from soulcheck.kinds.plan import Conclusion, Past
from soulcheck.kinds.suite.admission import with_admission
from soulcheck.kinds.suite.drift import Held, with_comparisons, with_regressions
from soulcheck.kinds.suite.edits import beside_older_side
from soulcheck.kinds.suite.ranks import with_standings
from soulcheck.kinds.suite.reference import Reference, reference_for
from soulcheck.kinds.suite.rules import RuleBook
from soulcheck.kinds.suite.scores import Scorer, with_gap
from soulcheck.kinds.suite.spec import INCUMBENT, SuiteSpec
from soulcheck.kinds.suite.suspects import Suspects
from soulcheck.records import Gate, Slot, worst
from soulcheck.results.suite import SuiteResult
from soulcheck.spec.targets import Subject
from soulcheck.store.evidence import Evidence, first_gap


def repeats_asked(spec: SuiteSpec, evidence: Evidence) -> int:
    """The spec's repeats, or those of the last look that an admission began."""
    repeats = spec.repeats
    for look in spec.looks:
        slots = (Slot(spec.subjects[0].name, None, item, n + 1) for item in spec.item_ids for n in range(repeats, look))
        if any((slot, 1) in evidence.responses for slot in slots):
            repeats = look
    return repeats


def with_references(
    spec: SuiteSpec, evidence: Evidence, past: Past, repeats: int, gates: Mapping[str, Gate] | None = None
) -> Iterator[tuple[Subject, SuiteResult, Reference | None]]:
    for subject in spec.subjects:
        result = Scorer(spec, subject, evidence, repeats).result(gates[subject.name] if gates else None)
        if spec.older:
            yield subject, *beside_older_side(spec, spec.older, subject, result, evidence, past.run.run_id)
        else:
            yield subject, result, reference_for(spec, result, evidence, past)


def conclude(spec: SuiteSpec, evidence: Evidence, gates: Mapping[str, Gate], past: Past) -> Conclusion:
    repeats, rules = repeats_asked(spec, evidence), RuleBook(spec, spec.identity.text if spec.identity else None)
    scored = list(with_references(spec, evidence, past, repeats, gates))
    results = {result.subject: result for result in with_standings([each for _, each, _ in scored], spec.rules)}
    held, warnings = [], list[str]()
    for subject, own, reference in scored:
        if not (subject.control or own.cut_off):
            results[subject.name] = replace(results[subject.name], rules=rules.results(subject, evidence, repeats))
        if reference:
            suspects = Suspects(spec, subject, results[subject.name], reference, evidence)
            result, doubts = suspects.settled()
            warnings += suspects.uncompared_failures()
            held.append(Held(result, reference, doubts))
    for each in with_comparisons(spec, held):
        if spec.admit_against:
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
    return with_admission(held, spec.rules), [unasked] if cause and not cut_off else []


def _with_required_comparison(spec: SuiteSpec, result: SuiteResult) -> SuiteResult:
    is_required = spec.require.compared or spec.admit_against
    return with_gap(result, False, NOT_COMPARED) if is_required and result.compared is False else result
