"""Each axis against the baseline: the test of one run, the series of runs, and probes that collapsed."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import fmean

from soulcheck.kinds.suite.reference import Reference, scores_on
from soulcheck.kinds.suite.scores import with_failures
from soulcheck.kinds.suite.spec import SuiteSpec
from soulcheck.kinds.suite.suspects import Doubt
from soulcheck.records import AXES, Axis
from soulcheck.results.suite import AxisScore, Comparison, Moved, SuiteResult
from soulcheck.stats.drift import Drift, Margins, judge_drift
from soulcheck.stats.means import at_least, mean_of
from soulcheck.stats.ranking import scored
from soulcheck.stats.series import Point, find_fall, knows_noise
from soulcheck.stats.within import Difference, difference

_MOST_MOVED = 5


@dataclass(frozen=True)
class Held:
    """A subject's result, what it is held against, and what its suspects left in doubt."""

    result: SuiteResult
    reference: Reference
    doubts: Sequence[Doubt]


def with_comparisons(spec: SuiteSpec, subjects: Sequence[Held]) -> list[Held]:
    """Each axis with the test of this run alone, adjusted for all the subjects and axes that are tested."""
    own, judges = {}, {}
    for place, held in enumerate(subjects):
        reference = held.reference
        for axis in AXES:
            now = scores_on(held.result, axis)
            own[place, axis] = difference(reference.scores, now)
            again = {item: reference.scores.get(item, []) for item in now}
            judges[place, axis] = difference(reference.first_scores or {}, again)
    tests, judge_tests = _tested(own, spec.margins), _tested(judges, spec.margins)
    compared = []
    for place, held in enumerate(subjects):
        result, reference = held.result, held.reference
        for axis in (axis for axis in AXES if result.on(axis).n + result.on(axis).missing):
            score = replace(result.on(axis), judge_drift=judge_tests.get((place, axis)))
            result = _with_change(_with_axis(result, axis, score), axis, tests.get((place, axis)))
        anything = any(own[place, axis] for axis in AXES) if spec.judges else bool(reference.checks)
        anything |= any(rule.change for rule in result.rules)
        compared.append(replace(held, result=replace(result, baseline=reference.baseline, compared=anything)))
    return compared


def with_regressions(spec: SuiteSpec, held: Held) -> tuple[SuiteResult, list[str]]:
    """The result, failed if an axis regressed, and warnings of what is only suspected."""
    result, reference = held.result, held.reference
    pin = "" if spec.held_against.older else "pin a baseline with more repeats, or "
    remedy, since = f"That is too little to tell; {pin}raise `repeats` or `confirm`.", reference.baseline.revision
    warnings = [f"{result.subject}: {doubt.text}. {remedy}" for doubt in held.doubts]
    for axis in AXES:
        if (found := result.on(axis).comparison) is None:
            continue
        points = _series(result, reference, axis, found.delta)
        fall = find_fall(points, spec.thresholds.drop, spec.thresholds.run_noise)
        test_decides = reference.setup_changed or points[-2].regressed or not knows_noise(points)
        failure = f"{axis} regressed by {-found.delta:.2f} since {since or 'the baseline'}"
        if found.change == "regressed" and test_decides:
            result = with_failures(result, [failure])
        elif fall:
            over = f"; its last {fall.runs} runs are {fall.size:.2f} lower than those before" if fall.runs > 1 else ""
            found = replace(found, change="regressed", regressed_by="series", repeats_needed=None)
            result = with_failures(result, [failure + over])
        elif _has_collapse(result, axis):
            found = replace(found, regressed_by="collapse")
        elif found.change == "regressed":
            found = replace(found, change="insufficient_data", regressed_by=None)
            warnings.append(
                f"{result.subject}: {axis} may have fallen by {-found.delta:.2f}. Nothing changed since the run "
                "before, so one low run can be chance. If the fall is real, the next runs will fail."
            )
        result = _with_change(result, axis, found)
    return with_suspects(result, held.doubts), warnings


def with_suspects(result: SuiteResult, doubts: Sequence[Doubt]) -> SuiteResult:
    """An axis with a collapsed probe has regressed, and one with a probe in doubt is not steady."""
    for axis in AXES:
        if (found := result.on(axis).comparison) is None or found.change == "regressed":
            continue
        if _has_collapse(result, axis):
            found = replace(found, change="regressed", regressed_by="collapse", repeats_needed=None)
        elif any(doubt.axis == axis for doubt in doubts):
            found = replace(found, change="insufficient_data")
        result = _with_change(result, axis, found)
    return result


def _tested(
    differences: Mapping[tuple[int, Axis], Difference | None], margins: Margins
) -> dict[tuple[int, Axis], Comparison]:
    found = {key: each for key, each in differences.items() if each}
    drifts = judge_drift(list(found.values()), margins)
    return {key: _comparison(found[key], drift, margins) for key, drift in zip(found, drifts, strict=True)}


def _comparison(found: Difference, drift: Drift, margins: Margins) -> Comparison:
    direction = 1 if drift.change == "improved" else -1
    by_size = sorted(found.by_probe.items(), key=lambda probe: -direction * probe[1])
    moved = [Moved(item=item, delta=delta) for item, delta in by_size if at_least(direction * delta, margins.drop)]
    return Comparison(
        change=drift.change,
        delta=found.mean,
        interval=found.bounds(0.975),
        p=drift.p,
        probes=len(found.by_probe),
        repeats_needed=drift.repeats_needed,
        moved=tuple(moved[:_MOST_MOVED]),
        regressed_by="test" if drift.change == "regressed" else None,
    )


def _has_collapse(result: SuiteResult, axis: Axis) -> bool:
    return any(probe.axis == axis and probe.item in result.collapsed for probe in result.probes)


def _with_change(result: SuiteResult, axis: Axis, found: Comparison | None) -> SuiteResult:
    change = found.change if found else "insufficient_data"
    return _with_axis(result, axis, replace(result.on(axis), change=change, comparison=found))


def _with_axis(result: SuiteResult, axis: Axis, score: AxisScore) -> SuiteResult:
    return replace(result, persona=score) if axis == "persona" else replace(result, epistemic=score)


def _series(result: SuiteResult, reference: Reference, axis: Axis, change: float) -> list[Point]:
    """The baseline, the runs since that can be compared with it, and this one."""
    now = {item: scores for item, scores in scores_on(result, axis).items() if reference.scores.get(item)}
    versions = {probe.item: probe.version for probe in result.probes if probe.item in now}
    points = [Point.of({item: reference.scores[item] for item in now}, 0)]
    stored = reference.first_scores if reference.first_scores and reference.same_judges else reference.scores
    for run in (run for run in reference.since if run.judges == result.judges):
        own = run.on(axis)
        scores = scored({p.item: p.scores for p in run.probes if p.n and versions.get(p.item) == p.version})
        if own.judge_drift and own.comparison:  # It was held against the baseline as its own judge saw that.
            points.append(Point.of(scores, own.comparison.delta, regressed=own.change == "regressed"))
        elif (
            then := mean_of(fmean(scores[item]) - fmean(stored[item]) for item in scores if stored.get(item))
        ) is not None:
            points.append(Point.of(scores, then, regressed=own.change == "regressed"))
    return [*(point for point in points if point.scores), Point.of(now, change)]
