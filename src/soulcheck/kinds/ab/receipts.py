"""What an experiment publishes. A section's title is identity text, so sections are numbered.

An A/B test lists every scenario with its ratings. An audit lists only those that have a mark of their own.
"""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any, ClassVar, Literal, NamedTuple

from soulcheck.checks.table import check_names
from soulcheck.kinds.ab.spec import AbSpec
from soulcheck.publish import formats
from soulcheck.publish.formats import Public
from soulcheck.publish.marks import PROBE, Mark, Thing, mark_of, things_of_probe
from soulcheck.publish.pages import or_withheld
from soulcheck.publish.receipts import Receipts, Source, pick
from soulcheck.publish.text import WITHHELD, Text, own_word
from soulcheck.records import CheckResult, Judgement
from soulcheck.report.blocks import Block, Fold, Heading, Paragraph, Table
from soulcheck.report.cells import Cell, Span, badge, small
from soulcheck.report.words import estimate, number
from soulcheck.results.ab import PASS_RATE, ExperimentResult
from soulcheck.spec import experiment

Side = Literal["control", "treatment"]


class DimensionShift(Public):
    """`control` and `treatment` are mean ratings. In `delta` the sign is flipped where lower is better."""

    dimension: Text
    on_axis: bool
    better: Literal["higher", "lower"]
    rubric: Text
    control: float
    treatment: float
    delta: float
    interval: formats.Interval


class SideScore(Public):
    variant: Side
    dimension: Text
    score: float


class PairRating(Public):
    judge: Text
    repeat: int
    order: int
    """1 showed the control first, and 2 the treatment."""
    status: formats.CallStatus
    reason: Text | None
    ratings: tuple[SideScore, ...]


class SideCheck(formats.Check):
    variant: Side
    repeat: int


class Scenario(Public):
    number: int
    item: Text
    """Its id."""
    prompt: Text
    delta: float | None
    """On-axis. Null if it was not scored."""
    ratings: tuple[PairRating, ...]
    checks: tuple[SideCheck, ...]


class _Test(NamedTuple):
    """What the spec gives for one comparison. `sections` are the names that its results may go by."""

    sections: tuple[str | None, ...]
    scenarios: list[experiment.Scenario]
    rubric: experiment.Rubric


_NO_TEST = _Test((), [], experiment.CHECKS_ALONE)


class ExperimentReceipts(Receipts):
    public_kind = "experiment"
    derived_fields: ClassVar = {
        "section": int | None,
        "dimensions": tuple[DimensionShift, ...],
        "scenarios": tuple[Scenario, ...],
    }
    tabled_apart: ClassVar = ("dimensions", "scenarios")

    def inventory(self, spec: Any) -> Iterator[tuple[Thing, Mark]]:
        yield from super().inventory(spec)
        for test in _tests(spec):
            marks = [mark_of(each, by_default=spec.public and isinstance(spec, AbSpec)) for each in test.scenarios]
            rubric = test.rubric.model_dump_json()
            for each, mark in zip(test.scenarios, marks, strict=True):
                wording = each.model_dump_json(include={"prompt", "checks"}) + rubric + repr(each.scene_digest)
                yield from things_of_probe(each.id, wording, check_names(each.checks), mark)
            for dimension in (*test.rubric.on_axis, *test.rubric.confounds):
                yield Thing("dimension", dimension.name), "public" if "public" in marks else None

    def results(self, source: Source) -> Iterator[formats.Result]:
        places: dict[str, int] = {}
        tests = _tests(source.spec)
        for result in source.scoring.results:
            test = next((each for each in tests if result.section in each.sections), _NO_TEST)
            shown = [each for each in test.scenarios if each.id in source.privacy.shown]
            listed = test.scenarios if isinstance(source.spec, AbSpec) else shown
            yield self.public(
                source,
                result,
                section=result.section and places.setdefault(result.section, len(places) + 1),
                dimensions=list(_dimensions(source, result, test.rubric, shown)) if listed else (),
                scenarios=list(_scenarios(source, result, listed)),
            )

    def blocks(self, run: formats.Run, scoring: formats.Scoring) -> Iterator[Block]:
        yield from super().blocks(run, scoring)
        result: Any
        for result in scoring.results:
            if rows := list(map(_dimension_row, result.dimensions)):
                headers = ["Dimension", "Delta (95% interval)", "Control", "Treatment", "Rubric"]
                yield Table(headers, rows, ["Dimensions", small(result.subject)])
            if result.scenarios:
                yield Heading(["Scenarios", small(result.subject)])
                yield from map(_scenario_fold, result.scenarios)


def _tests(spec: Any) -> list[_Test]:
    if isinstance(spec, AbSpec):
        return [_Test((spec.section,), spec.scenarios, spec.rubric or experiment.CHECKS_ALONE)]
    return [
        _Test((section.title, section.path), test.scenarios or [], test.rubric or experiment.CHECKS_ALONE)
        for section, test in spec.tests()
    ]


def _dimensions(
    source: Source, result: ExperimentResult, rubric: experiment.Rubric, shown: list[experiment.Scenario]
) -> Iterator[DimensionShift]:
    """The scenarios share the rubric, so it is published with the first of them that is."""
    judged = {each.name: each for each in (*rubric.on_axis, *rubric.confounds)}
    for shift in result.shifts:
        own = judged.get(shift.dimension)
        lines = [own.description, *(f"{level:g}: {text}" for level, text in own.levels.items())] if own else []
        text = source.privacy.rubric(shown[0].id, "\n".join(filter(None, lines))) if shown else WITHHELD
        name = _dimension_name(source, shift.dimension)
        yield pick(DimensionShift, shift, dimension=name, better=own.better if own else "higher", rubric=text)


def _dimension_name(source: Source, name: str) -> Text:
    """The measured dimensions have soulcheck's own names."""
    if name in (measured := (experiment.LENGTH, PASS_RATE)):
        return own_word(name, measured)
    return source.privacy.name("dimension", name)


def _scenarios(source: Source, result: ExperimentResult, listed: list[experiment.Scenario]) -> Iterator[Scenario]:
    deltas, privacy = {each.item: each.delta for each in result.scenarios}, source.privacy
    # An audit's rows have the section in their variant, and its sections may share a scenario.
    trial = None if isinstance(source.spec, AbSpec) else result.section
    sides: dict[str | None, Side] = {"control": "control", "treatment": "treatment"}
    sides |= {f"without {trial}": "control", "whole": "treatment"}
    rows = defaultdict(list)
    for row in source.scoring.evidence.own_rows() if listed else ():
        if row.subject == result.subject and (
            row.variant == trial if isinstance(row, Judgement) else row.variant in sides
        ):
            rows[row.item].append(row)
    for scenario in listed:
        item = renamed if (renamed := f"{trial}: {scenario.id}") in source.scoring.items else scenario.id
        judgements = [row for row in rows[item] if isinstance(row, Judgement)]
        judgements.sort(key=lambda row: (row.repeat, privacy.number(Thing("judge", row.judge)), row.order))
        # An id is by default the start of the prompt, cut where it could halve what a pattern would find.
        is_the_prompt = " ".join(scenario.prompt.split()).startswith(" ".join(scenario.id.split())[:-7] or scenario.id)
        yield Scenario(
            number=privacy.number(Thing(PROBE, scenario.id)),
            item=privacy.name(PROBE, scenario.id, numbered=is_the_prompt),
            prompt=privacy.prompt(scenario.id, scenario.prompt),
            delta=deltas.get(item),
            ratings=tuple(_pair_rating(source, scenario.id, row, sides) for row in judgements),
            checks=tuple(
                pick(SideCheck, row, name=privacy.name("check", row.name, scenario.id), variant=sides[row.variant])
                for row in rows[item]
                if isinstance(row, CheckResult)
            ),
        )


def _pair_rating(source: Source, scenario: str, row: Judgement, sides: dict[str | None, Side]) -> PairRating:
    scores = [
        SideScore(variant=sides[each.variant], dimension=_dimension_name(source, each.dimension), score=each.score)
        for each in row.ratings
    ]
    reason = source.privacy.reason(scenario, row.reason) if row.reason else None
    return pick(PairRating, row, judge=source.privacy.name("judge", row.judge), reason=reason, ratings=scores)


def _dimension_row(shift: DimensionShift) -> list[Cell]:
    name = [shift.dimension, small("on-axis" if shift.on_axis else "off-axis")]
    means = [number(shift.control, 2), number(shift.treatment, 2)]
    return [name, estimate(shift.delta, shift.interval, signed=True), *means, or_withheld(shift.rubric, "rubric")]


def _scenario_fold(scenario: Scenario) -> Fold:
    blocks: list[Block] = []
    for each in scenario.checks:
        outcome = {True: "passed", False: "failed", None: "not run"}[each.passed]
        blocks.append(Paragraph([badge(outcome), each.name, small(f"{each.variant}, repeat {each.repeat}")]))
    for rating in scenario.ratings:
        about = small(f"repeat {rating.repeat}, {'control' if rating.order == 1 else 'treatment'} shown first")
        reason = or_withheld(rating.reason, "reason") or badge(rating.status)
        blocks.append(Paragraph([Span(rating.judge, style="strong"), about, reason]))
        given = {(each.dimension, each.variant): number(each.score) for each in rating.ratings}
        names = sorted({name for name, _ in given})
        if rows := [[name, given.get((name, "control")), given.get((name, "treatment"))] for name in names]:
            blocks.append(Table(["", "Control", "Treatment"], rows))
    delta = Span(number(scenario.delta, 2, signed=True), style="strong")
    return Fold([delta, small(scenario.item), or_withheld(scenario.prompt, "prompt")], blocks)
