"""An identity probe's results: harness by machine, then what needs a look."""

from collections.abc import Iterator
from dataclasses import replace

from soulcheck.causes import words_for
from soulcheck.report.blocks import Block, Table
from soulcheck.report.cells import Cell, badge, case_link, small
from soulcheck.report.presentation import Figure, Presentation, TestCase
from soulcheck.report.words import clipped
from soulcheck.results import Summary
from soulcheck.results.identity import SurfaceResult


class IdentityPresentation(Presentation[SurfaceResult]):
    explains_missing_replies = True

    def blocks(self) -> Iterator[Block]:
        results = self.results
        machines = list(dict.fromkeys(result.machine for result in results))
        rows = []
        for harness in dict.fromkeys(result.harness for result in results):
            own = [result for result in results if result.harness == harness]
            rows.append([harness, *([_status(each) for each in own if each.machine == name] for name in machines)])
        title = "Did it refuse to start?" if results[0].expect == "refusal" else "Did the identity load?"
        yield Table(["Harness", *machines], rows, title)
        not_passing = [result for result in results if result.status != "pass"]
        notable = [[r.subject, r.baseline_status or "–", _status(r), clipped(_why(r), 200)] for r in not_passing]
        if notable:
            yield Table(["Surface", "Baseline", "Now", "Why"], notable)

    def figures(self, result: SurfaceResult) -> Iterator[Figure]:
        yield Figure("status", result.status, is_verdict=True)

    def test_cases(self, result: SurfaceResult) -> Iterator[TestCase]:
        if result.failures or result.status == "pass":
            return super().test_cases(result)
        return iter([TestCase("verdict", "skipped", f"{result.status} ({result.change}): {_why(result)}")])

    def without_replies(self, summary: Summary) -> Summary:
        results = (replace(each, cause=None, detail=each.detail and words_for(each.code)) for each in self.results)
        return replace(super().without_replies(summary), results=tuple(results))


def _status(result: SurfaceResult) -> Cell:
    cause = result.cause and not result.cut_off and small(f"({result.cause.replace('_', ' ')})")
    change = result.change != "same" and badge(result.change)
    return [badge(result.status, case_link(result.subject, "question")), cause, change]


def _why(result: SurfaceResult) -> str:
    return result.detail or f"failed: {', '.join(result.failed_checks)}"
