"""A calibration's results: each judge against the labels."""

from collections.abc import Iterator

from soulcheck.report.blocks import Block, Table
from soulcheck.report.cells import Cell, Span, case_link, demo_tag
from soulcheck.report.presentation import Figure, Presentation, Remark
from soulcheck.report.words import estimate, number
from soulcheck.results.calibration import LABELLED, CalibrationResult, Rate
from soulcheck.store.runs import StoredRun, StoredScoring

_DISAGREEMENTS_SHOWN = 12


class CalibrationPresentation(Presentation[CalibrationResult]):
    def blocks(self) -> Iterator[Block]:
        facts = [dict(_facts(result)) for result in self.results]
        names = dict.fromkeys(name for own in facts for name in own)
        rows = [[name, *(own.get(name) for own in facts)] for name in names]
        judges = [[result.subject, demo_tag(result.demo_grade)] for result in self.results]
        yield Table(["", *judges], rows, "Judges against the labels", as_cards=True)

    def figures(self, result: CalibrationResult) -> Iterator[Figure]:
        for name in ("accuracy", "both_orders", "consistency", "kappa"):
            if (value := getattr(result, name)) is not None:
                yield Figure(name.replace("_", " "), estimate(value), value)
        yield Figure("labels scored", f"{result.n} of {result.n + result.missing}")

    def remarks(self, stored: StoredRun, scoring: StoredScoring) -> Iterator[Remark]:
        for result in self.results:
            fault = f"{result.subject} disagrees"
            yield from (Remark(LABELLED, item, fault, is_fault=True) for item in result.disagreements)
        for row in scoring.spec["labelled"]:
            label = f"{row['label']:g} of 10" if row.get("output") else f"output_{row['label']:g} is the better"
            yield Remark(LABELLED, row["id"], f"Label: {label}.")


def _facts(result: CalibrationResult) -> Iterator[tuple[str, Cell]]:
    def rate(found: Rate) -> str:
        low, high = found.interval
        return f"{found.share:.1%} ({found.count:g} of {result.n}; 95% interval {low:.1%} to {high:.1%})"

    if pairs := result.side_by_side:
        yield "Accuracy, on average", rate(pairs.average)
        yield "Correct, output 1 first", rate(pairs.order_1)
        yield "Correct, output 2 first", rate(pairs.order_2)
        yield "Correct in both orders", rate(pairs.both_orders)
        yield "Same in both orders", rate(pairs.consistency)
        yield "Ties", f"{pairs.ties} of {2 * result.n} verdicts"
    if alone := result.alone:
        yield "Accuracy, ties as half", rate(alone.accuracy)
        yield "Scored alone", f"{alone.right} right, {alone.tied} tied, {alone.wrong} wrong"
    if scores := result.scores:
        yield "Quadratic-weighted kappa", "undefined" if scores.kappa is None else number(scores.kappa, 2)
        yield "Mean error, judge − label", number(scores.mean_error, 2, signed=True)
        yield "Mean absolute error", number(scores.mean_absolute_error, 2)
    yield "Labels", f"{result.n} scored, {result.missing} missing"
    if links := [Span(item, link=case_link(LABELLED, item)) for item in result.disagreements]:
        more = len(links) - _DISAGREEMENTS_SHOWN
        yield "Disagrees on", [*links[:_DISAGREEMENTS_SHOWN], more > 0 and f"and {more} more"]
