"""A wording probe's results. Adherence stands beside every accuracy."""

from collections.abc import Iterator, Sequence

from soulcheck.report.blocks import Block, Columns, Fold, Paragraph, Table
from soulcheck.report.cells import Cell, Span, badge, case_link, small
from soulcheck.report.presentation import Figure, Presentation, Remark
from soulcheck.report.words import estimate, number
from soulcheck.results.labels import Rate, WordingResult
from soulcheck.store.runs import StoredRun, StoredScoring


class LabelsPresentation(Presentation[WordingResult]):
    def blocks(self) -> Iterator[Block]:
        for subject in dict.fromkeys(result.subject for result in self.results):
            own = [result for result in self.results if result.subject == subject]
            title = [subject, small(f"recall of {own[0].target}, with 95% intervals")]
            yield Table(["Variant", "Verdict", "Adherence", "Recall", "Delta", "p"], list(map(_recall, own)), title)
            readings = ["Offered", "Reverted", "Off-menu", "Omitted"]
            headers = ["Variant", "Accuracy", *readings, "Unscorable", "Answered", "Missing"]
            yield Table(headers, list(map(_readings, own)), "How the answers were read")
            guards = [(result.variant, guard) for result in own for guard in result.guards]
            if any(guard.rate for _, guard in guards):
                rows = [
                    [name, g.name, badge(g.verdict), estimate(g.rate, g.rate_interval), *_change(g)]
                    for name, g in guards
                ]
                yield Table(["Variant", "Guard", "Verdict", "Rate", "Delta", "p"], rows, "Guards")
            if any(cell.predicted != cell.gold for result in own for cell in result.confusions):
                yield Columns([[_confusions(result)] for result in own])

    def part_name(self, result: WordingResult) -> str | None:
        return result.variant

    def figures(self, result: WordingResult) -> Iterator[Figure]:
        yield Figure("verdict", result.verdict, is_verdict=True)
        yield Figure("adherence", estimate(result.adherence), result.adherence)
        yield Figure("recall", estimate(result.recall, result.recall_interval), result.recall)

    def remarks(self, stored: StoredRun, scoring: StoredScoring) -> Iterator[Remark]:
        for result in self.results:
            for each in result.fixtures:
                readings = ", ".join(token.reading.replace("_", "-") for token in each.tokens)
                note = f"Under {result.variant}: {each.predicted or each.outcome} ({readings}). Gold: {each.gold}."
                yield Remark(result.subject, each.item, note)
                if each.predicted != each.gold and each.outcome != "missing":
                    yield Remark(result.subject, each.item, f"missed under {result.variant}", is_fault=True)


def _recall(result: WordingResult) -> Sequence[Cell]:
    changed = result.adherence_changed
    on_changed = changed is not None and small(f"({number(changed, 2)} on changed words)")
    recall = Span(estimate(result.recall, result.recall_interval), link="#evidence")
    verdict = [badge(result.verdict), small(result.reason)]
    return [result.variant, verdict, [number(result.adherence, 2), on_changed], recall, *_change(result)]


def _readings(result: WordingResult) -> Sequence[Cell]:
    rates = [number(rate, 2) for rate in (result.offered, result.reverted, result.off_menu, result.omitted)]
    accuracy = estimate(result.accuracy, result.accuracy_interval)
    return [result.variant, accuracy, *rates, result.unscorable, result.n, result.missing]


def _confusions(result: WordingResult) -> Table:
    """Return the table of confusions. On a page, a count opens its fixtures."""
    cells: dict[tuple[str, str], list[Block]] = {}
    for each in result.fixtures:
        link = Paragraph(Span(each.item, link=case_link(result.subject, each.item)))
        cells.setdefault((each.gold, each.predicted or f"({each.outcome})"), []).append(link)
    golds = list(dict.fromkeys(gold for gold, _ in cells))
    columns = list(dict.fromkeys([*golds, *(given for _, given in cells)]))
    folds = {cell: Fold(len(links), links) for cell, links in cells.items()}
    rows = [[gold, *(folds.get((gold, given), "·") for given in columns)] for gold in golds]
    title = [result.variant, small(f"adherence {number(result.adherence, 2)}")]
    return Table(["Gold ↓ given →", *columns], rows, title)


def _change(rate: Rate | WordingResult) -> tuple[str, str]:
    p = "<0.001" if rate.p is not None and rate.p < 0.001 else number(rate.p, 3)
    return estimate(rate.delta, rate.interval, signed=True), p
