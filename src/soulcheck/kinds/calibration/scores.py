"""From a judge's answers, live or recorded, to its agreement with the labels."""

from collections.abc import Sequence
from dataclasses import replace
from statistics import fmean

from soulcheck.errors import listed
from soulcheck.kinds.calibration.rows import PAIR, Labelled
from soulcheck.kinds.calibration.spec import CalibrationSpec
from soulcheck.records import Judgement, Slot
from soulcheck.results.calibration import LABELLED, CalibrationResult
from soulcheck.spec.experiment import Dimension, Rubric, scale
from soulcheck.spec.targets import Judge
from soulcheck.stats.calibration import alone_agreement, pair_agreement, score_agreement, side_of
from soulcheck.stats.means import at_least
from soulcheck.store.evidence import Evidence

_LEVELS = ("Is wrong, or does something else", "Does part of it", "Does exactly what was asked")
_QUALITY = scale("quality", "Does what the request asks, correctly and in full.", *_LEVELS)
OVERALL = Rubric(on_axis=[Dimension.model_validate(_QUALITY)], off_axis=[])
RECORDED = "recorded"
_LEAD = {"1": 1.0, "2": -1.0, "tie": 0.0, None: None}
_FAR_OFF = 3

Answers = Sequence[float | None]
"""About one row: the lead of `output_1` in each order, or else each output's score."""


class Marking:
    def __init__(self, spec: CalibrationSpec, evidence: Evidence) -> None:
        self._spec = spec
        self._evidence = evidence
        self._method = spec.method
        self._signs = {dimension.name: dimension.sign for dimension in (spec.rubric or OVERALL).on_axis}

    def of_judge(self, judge: Judge) -> CalibrationResult:
        result = self._result(judge.name, [self._answers(judge, row) for row in self._spec.labelled])
        result = replace(result, arm="local" if judge.embedded else "exit", demo_grade=judge.embedded)
        if not result.missing:
            return result
        own = (row for row in self._evidence.judgements.values() if row.judge == judge.name)
        cut_off, cause = Evidence(own).missing_cause({LABELLED}, set(self._spec.item_ids))
        return replace(result, cut_off=cut_off, cause=cause or result.cause)

    def of_record(self) -> CalibrationResult:
        return replace(self._result(RECORDED, [self._recorded(row) for row in self._spec.labelled]), recorded=True)

    def _recorded(self, row: Labelled) -> Answers:
        if self._method == "side_by_side":
            return _LEAD[row.winner], _LEAD[row.winner_swapped]
        return (row.score_1, row.score_2) if self._method == "alone" else (row.score,)

    def _answers(self, judge: Judge, row: Labelled) -> Answers:
        """Repeats are averaged, so that a label counts once."""
        asked = [(None, 1), (None, 2)] if self._method == "side_by_side" else [(variant, 1) for variant in row.outputs]
        answers = []
        for variant, order in asked:
            slots = (Slot(LABELLED, variant, row.id, n + 1) for n in range(self._spec.repeats))
            values = [self._value(self._evidence.verdict(slot, judge.name, order)) for slot in slots]
            answers.append(fmean(whole) if (whole := _whole(values)) else None)
        return answers

    def _value(self, verdict: Judgement | None) -> float | None:
        if verdict is None or self._method != "side_by_side":
            return verdict.score if verdict else None
        return sum(
            rating.score * self._signs.get(rating.dimension, 0) * (1 if rating.variant == PAIR[0] else -1)
            for rating in verdict.ratings
        )

    def _result(self, name: str, answers: Sequence[Answers]) -> CalibrationResult:
        rows = [(row, _whole(given)) for row, given in zip(self._spec.labelled, answers, strict=True)]
        scored = [(row, given) for row, given in rows if given]
        lacking = [row.id for row, given in rows if not given]
        result = CalibrationResult(
            subject=name,
            arm="exit",
            cause=f"{name}: a verdict is missing for {listed(lacking)}" if lacking else None,
            method=self._method,
            n=len(scored),
            missing=len(lacking),
        )
        if not scored:
            return result
        return _with_scores(result, scored) if self._method == "scores" else _with_pairs(result, scored)


def _whole(values: Answers) -> list[float] | None:
    present = [value for value in values if value is not None]
    return present if len(present) == len(values) else None


def _with_scores(result: CalibrationResult, scored: Sequence[tuple[Labelled, list[float]]]) -> CalibrationResult:
    scores = score_agreement([row.label for row, _ in scored], [score for _, (score,) in scored])
    errors = {row.id: abs(score - row.label) for row, (score,) in scored}
    far_off = sorted((item for item in errors if at_least(errors[item], _FAR_OFF)), key=lambda item: -errors[item])
    return replace(result, scores=scores, kappa=scores.kappa, disagreements=tuple(far_off))


def _with_pairs(result: CalibrationResult, scored: Sequence[tuple[Labelled, list[float]]]) -> CalibrationResult:
    alone = result.method == "alone"
    sides = {
        row.id: [side_of(lead if row.label == 1 else -lead) for lead in ([given[0] - given[1]] if alone else given)]
        for row, given in scored
    }
    missed = sorted((item for item in sides if min(sides[item]) < 1), key=lambda item: sum(sides[item]))
    result = replace(result, disagreements=tuple(missed))
    if alone:
        agreement = alone_agreement([side for (side,) in sides.values()])
        return replace(result, alone=agreement, accuracy=agreement.accuracy.share)
    pairs = pair_agreement(list(sides.values()))
    return replace(
        result,
        side_by_side=pairs,
        accuracy=pairs.average.share,
        both_orders=pairs.both_orders.share,
        consistency=pairs.consistency.share,
    )
