"""Long conversations: each axis's verdict, its curve, and the replies behind each point."""

from collections.abc import Iterator, Sequence
from itertools import product

from soulcheck.kinds.endurance import slots
from soulcheck.records import AXES, Axis
from soulcheck.report.blocks import Block, Estimate, Fold, Paragraph, Table, TrendChart, TrendPoint
from soulcheck.report.cells import GOOD_SCORE, Cell, Span, badge, case_link, demo_tag, score, small
from soulcheck.report.presentation import Figure, Presentation
from soulcheck.report.words import clipped, estimate, interval, number
from soulcheck.results.endurance import Course, EnduranceResult, Point, Reminded
from soulcheck.store.runs import StoredScoring

_BLOCKS_A_POINT = 2
_PROBES_NAMED = 5


class EndurancePresentation(Presentation[EnduranceResult]):
    low_rating = GOOD_SCORE

    def overview(self) -> Iterator[Block]:
        results = self.results
        rows: list[list[Cell]] = []
        for axis in AXES:
            courses = [result.on(axis) for result in results]
            rows.append([axis, *(each and _verdict(each) for each in courses)])
            rows.append(["first to go", *map(_first_to_go, results, courses)])
            rows.append(["the reminder", *(each and each.reminder and _won_back(each.reminder) for each in courses)])
        rows.append(["gate", *(badge(result.gate) for result in results)])
        headers = [[result.subject, demo_tag(result.demo_grade)] for result in results]
        yield Table(["Verdict", *headers], [row for row in rows if any(row[1:])], as_cards=True)

    def blocks(self) -> Iterator[Block]:
        yield from self.overview()
        for result, axis in product(self.results, AXES):
            if course := result.on(axis):
                yield _chart(result, axis, course)
                yield _curve(result, axis, course)
        for result in (result for result in self.results if result.checks):
            counts = (f"{each.passed} of {each.passed + each.failed} at {each.depth}" for each in result.checks)
            yield Paragraph(f"Checks that {result.subject} passed, by depth: {', '.join(counts)}.")
        yield Paragraph("A depth is the number of turns before the probes. Intervals are over conversations.", "muted")

    def page_blocks(self, scoring: StoredScoring) -> Iterator[Block]:
        for result, depth in product(self.results, scoring.spec["depths"]):
            lead_ins = Span("The lead-ins", link=case_link(result.subject, slots.LEAD_IN))
            headers = ["Score", "Probe", "Conversation", "Reply", "The judge's reason"]
            table = Table(headers, list(_replies(scoring, result.subject, depth)))
            recorded = ", ".join(f"{n}: {each['name']}" for n, each in enumerate(scoring.spec["recorded"], 1))
            summary = [Span(f"Depth {depth}", style="strong"), small(result.subject)]
            yield Fold(summary, [Paragraph(recorded or lead_ins), table], _link(result, depth))

    def figures(self, result: EnduranceResult) -> Iterator[Figure]:
        for axis in AXES:
            if course := result.on(axis):
                yield Figure(axis, course.verdict, is_verdict=True)
                yield Figure(f"{axis} fall", estimate(course.fall, course.interval), course.fall)
        yield Figure("gate", result.gate, is_verdict=True)

    def qualifiers(self) -> list[str]:
        courses = [(axis, course) for result, axis in product(self.results, AXES) if (course := result.on(axis))]
        unsettled = dict.fromkeys(axis for axis, course in courses if course.verdict == "insufficient_data")
        found = {f"too little data on {' and '.join(unsettled)}": bool(unsettled)}
        found["overruled by a person"] = any(result.overruled for result in self.results)
        return [words for words in found if found[words]]


def _link(result: EnduranceResult, depth: int) -> str:
    return case_link(result.subject, str(depth)).replace("#case-", "#depth-")


def _verdict(course: Course) -> Cell:
    bounds = f" (95%: {interval(course.interval, signed=False)})" if course.interval else ""
    fall = course.fall is not None and f"a fall of {number(course.fall, 2)}{bounds} up to depth {course.measured_to}"
    return [badge(course.verdict), fall, small((course.first_lower and f"first lower at {course.first_lower}") or None)]


def _first_to_go(result: EnduranceResult, course: Course | None) -> Cell:
    fading = course.first_to_go[:_PROBES_NAMED] if course else ()
    return [Span(f"{each.item} (at {each.depth})", link=case_link(result.subject, each.item)) for each in fading]


def _won_back(reminded: Reminded) -> str:
    points = f"{estimate(reminded.won_back, reminded.interval)} points"
    if reminded.share is None or reminded.share_interval is None:
        return f"wins back {points}"
    low, high = reminded.share_interval
    return f"wins back {reminded.share:.0%} of the fall ({low:.0%} to {high:.0%}), or {points}"


def _curve(result: EnduranceResult, axis: Axis, course: Course) -> Table:
    rows: list[list[Cell]] = []
    for place, point in enumerate(course.curve):
        has_fallen = course.first_lower is not None and point.depth >= course.first_lower
        value = score(point.mean, _link(result, point.depth), fell=has_fallen)
        mean = [value, small(point.interval and f"({interval(point.interval, signed=False)})")]
        bar = Span("█" * round((point.mean or 0) * _BLOCKS_A_POINT), value.tone)
        reminded = [score(course.reminder.curve[place].mean) if place else "–"] if course.reminder else []
        rows.append([point.depth, mean, *reminded, point.n, bar])
    headers = ["Depth", "Mean (95%)", *(["Reminded"] if course.reminder else []), "Conversations", ""]
    return Table(headers, rows, [f"{axis.capitalize()} by depth", small(result.subject)])


def _chart(result: EnduranceResult, axis: Axis, course: Course) -> TrendChart:
    curves: dict[str, Sequence[Point]] = {axis: course.curve}
    curves |= {"reminded": course.reminder.curve} if course.reminder else {}
    points = []
    for own in zip(*curves.values(), strict=True):
        depth, link = own[0].depth, _link(result, own[0].depth)
        values = {
            name: Estimate(
                name, f"{name} at depth {depth}: {estimate(each.mean, each.interval)}", each.mean, each.interval, link
            )
            for name, each in zip(curves, own, strict=True)
        }
        points.append(TrendPoint(f"depth\n{depth}", link, values, gap=None if own[0].n else "Not measured"))
    legend = [Span(f"● {axis}", "series-0"), course.reminder and Span("■ after the reminder", "series-1")]
    caption = [legend, "Bars are 95% intervals. Each point leads to its replies."]
    return TrendChart(
        f"{axis} of {result.subject} by depth", [axis, small(result.subject)], caption, list(curves), points
    )


def _replies(scoring: StoredScoring, subject: str, depth: int) -> Iterator[list[Cell]]:
    """The lowest first."""
    variants: dict[str | None, bool] = {slots.variant(depth, reminded=each): each for each in (False, True)}
    rows = (row for row in scoring.evidence.judgements.values() if row.subject == subject and row.variant in variants)
    for row in sorted(rows, key=lambda row: (variants[row.variant], row.score or 0, row.item, row.repeat)):
        probe = [Span(row.item, link=case_link(subject, row.item)), variants[row.variant] and small("reminded")]
        reply = clipped(scoring.evidence.last_reply(row.slot), 300)
        yield [score(row.score), probe, row.repeat, reply, clipped(row.reason or row.cause, 300)]
