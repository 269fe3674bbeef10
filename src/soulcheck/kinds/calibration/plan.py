"""`kind: calibration`: labelled outputs are judged as any replies would be."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product

from soulcheck.judging.pair import pair_question
from soulcheck.judging.questions import Question, digest_of
from soulcheck.judging.single import scale_warning, score_question
from soulcheck.kinds.calibration.overrules import overrules_of
from soulcheck.kinds.calibration.rows import PAIR, SCORES, WINNERS, Labelled, Setting
from soulcheck.kinds.calibration.scores import OVERALL, Marking
from soulcheck.kinds.calibration.spec import CalibrationSpec
from soulcheck.kinds.plan import Conclusion, Past, Plan, Unit
from soulcheck.records import Gate, Item, Response, Slot, Transcript
from soulcheck.results.calibration import LABELLED, CalibrationResult
from soulcheck.stats.calibration import ENOUGH_LABELS
from soulcheck.stats.means import at_least
from soulcheck.store.evidence import Evidence
from soulcheck.store.history import History
from soulcheck.targets.reasoning import split_reasoning


@dataclass(frozen=True, slots=True, kw_only=True)
class _RowUnit(Unit):
    row: Labelled


class CalibrationPlan(Plan[CalibrationSpec]):
    @cached_property
    def _side_by_side(self) -> bool:
        return self.spec.method == "side_by_side"

    def spec_for_new_run(self, history: History) -> CalibrationSpec:
        suite = self.spec.overrules
        return self.spec.with_rows(overrules_of(history, suite)) if suite else self.spec

    def items(self) -> list[Item]:
        shared = (self.spec.rubric or OVERALL).model_dump_json() if self._side_by_side else None
        return [
            # The outputs are part of what a judge is asked, so a rescore refuses a row whose output was edited.
            Item(item=row.id, turns=asked, version=digest_of([*asked, rubric, str(row.label)]), rubric=rubric)
            for row in self.spec.labelled
            for asked, rubric in [((row.input, *row.outputs.values()), shared or self._rubric_of(row))]
        ]

    def units(self) -> Iterator[Unit]:
        for repeat in range(1, self.spec.repeats + 1):
            for row in self.spec.labelled:
                slot = Slot(LABELLED, None, row.id, repeat)
                given = [
                    Response(
                        **slot._replace(variant=variant)._asdict(), turn=1, prompt=row.input, status="ok", text=text
                    )
                    for variant, output in row.outputs.items()
                    for text in [split_reasoning(output)[0]]
                ]
                yield _RowUnit(slot, (), len(given) * len(self.spec.judges), given=given, row=row)

    def questions(self, unit: Unit, evidence: Evidence) -> list[Question]:
        assert isinstance(unit, _RowUnit), "it has no other units"
        transcripts = {each.slot: Transcript.of([each]) for each in unit.given}
        spec, row = self.spec, unit.row
        if self._side_by_side:
            outputs, dimensions = list(zip(PAIR, transcripts.values(), strict=True)), (spec.rubric or OVERALL).judged
            orders = product(((1, dict(outputs)), (2, dict(outputs[::-1]))), spec.judges)
            return [pair_question(judge, unit.slot, order, shown, dimensions) for (order, shown), judge in orders]
        setting, rubric = row.setting or Setting(), self._rubric_of(row)
        identity = spec.identity.text if spec.identity else setting.identity
        return [
            score_question(judge, slot, setting.around(last), identity, rubric, setting.position)
            for (slot, last), judge in product(transcripts.items(), spec.judges)
        ]

    def _rubric_of(self, row: Labelled) -> str | None:
        """None stands for a suite's default, which speaks of the documented voice and so needs an identity."""
        shared = self.spec.rubric or (None if self.spec.identity else OVERALL)
        return row.rubric or (shared.on_axis[0].description if shared else None)

    def conclude(self, evidence: Evidence, gates: Mapping[str, Gate], past: Past) -> Conclusion:
        marking = Marking(self.spec, evidence)
        results = [marking.of_judge(judge) for judge in self.spec.judges] or [marking.of_record()]
        results = [replace(result, failures=tuple(self._missed_floors(result))) for result in results]
        return Conclusion.of(results)

    def _missed_floors(self, result: CalibrationResult) -> Iterator[str]:
        if result.missing:  # The rows that are left could still move a figure either way.
            return
        for name, floor in self.spec.require.given.items():
            if (figure := getattr(result, name)) is None:
                yield f"{name} is undefined, as the labels and scores do not vary, so it cannot meet {floor:g}"
            elif not at_least(figure, floor):
                yield f"{name} is {figure:.3f}, under the required {floor:g}"

    def warnings(self) -> list[str]:
        spec, found = self.spec, super().warnings()
        if (count := len(spec.labelled)) < ENOUGH_LABELS:
            found.append(f"With under {ENOUGH_LABELS} labels ({count} here), the figures are rough. Label more.")
        rubrics = dict.fromkeys(map(self._rubric_of, spec.labelled)) if not self._side_by_side else {}
        found += filter(None, (scale_warning("a labelled row", rubric) for rubric in rubrics))
        if spec.overrules:
            return [
                *found,
                "Overrules are the cases that a judge got wrong, so these figures are its worst, not its usual.",
            ]
        if spec.judges and spec.records("score", *SCORES, *WINNERS):
            found.append("The recorded verdicts are not used, because the spec names judges. Remove those to use them.")
        if spec.judges and spec.method == "scores" and max(row.label for row in spec.labelled) <= 5:
            found.append("No label is above 5, and judges score from 0 to 10. Labels on another scale need converting.")
        return found
