"""A suite's probes and families, with a column for each subject."""

from collections.abc import Iterator, Sequence

from soulcheck.kinds.suite.falls import has_fallen
from soulcheck.report.blocks import Block, Fold, Table
from soulcheck.report.cells import Cell, Span, badge, case_link, demo_tag, score, small
from soulcheck.results.suite import FamilyScore, ProbeScore, SuiteResult


def probes_without_rule(result: SuiteResult) -> list[ProbeScore]:
    ruled = {probe for rule in result.rules for probe in rule.probes}
    return [probe for probe in result.probes if probe.item not in ruled]


def probe_blocks(results: Sequence[SuiteResult]) -> Iterator[Block]:
    """A rule speaks for its probes, so those are folded away."""
    probes = list(zip(*(result.probes for result in results), strict=True))
    whole = [_table(results, probes, "Probes", "probes"), *_families(results)]
    if (ruled := next((result for result in results if result.rules), None)) is None:
        yield from whole
        return
    if plain := {probe.item for probe in probes_without_rule(ruled)}:
        yield _table(results, [row for row in probes if row[0].item in plain], "Probes with no rule", None)
    yield Fold("Scores by probe", whole)


def _table(
    results: Sequence[SuiteResult], probes: Sequence[Sequence[ProbeScore]], title: str, anchor: str | None
) -> Table:
    names = [[[row[0].item, row[0].bait and Span("bait", "muted", "tag")], small(row[0].axis)] for row in probes]
    rows = [[*name, *map(_probe, results, row)] for name, row in zip(names, probes, strict=True)]
    worst_first = sorted(range(len(probes)), key=lambda place: _lowest(results, probes[place]))
    headers = ["Probe", "Axis", *(result.subject for result in results)]
    return Table(
        headers, rows, [title, demo_tag(any(each.demo_grade for each in results))], anchor, worst_first=worst_first
    )


def _families(results: Sequence[SuiteResult]) -> Iterator[Table]:
    """With one family to an axis, or one probe to a family, this table would repeat another."""
    first = results[0]
    if first.judges and len({probe.axis for probe in first.probes}) < len(first.families) < len(first.probes):
        families = zip(*(result.families for result in results), strict=True)
        rows = [[row[0].family, small(row[0].axis), *map(_family, results, row)] for row in families]
        yield Table(["Family", "Axis", *(result.subject for result in results)], rows, "Families")


def _lowest(results: Sequence[SuiteResult], scores: Sequence[ProbeScore]) -> tuple[float, int]:
    row = [probe for result, probe in zip(results, scores, strict=True) if not result.control]
    return min((p.mean for p in row if p.mean is not None), default=10), -sum(p.checks_failed for p in row)


def _probe(result: SuiteResult, probe: ProbeScore) -> Cell:
    link = case_link(result.subject, probe.item)
    cell: list[Cell] = (
        [score(probe.mean, link, fell=has_fallen(result, probe.item))] if probe.n or probe.missing else []
    )
    if any(failure.startswith(f"the bait {probe.item} was") for failure in result.failures):
        cell.append(small("✗ gate", "bad"))
    if probe.item in result.collapsed:
        cell.append(small("✗ collapsed", "bad"))
    if any(probe.item in rule.idle for rule in result.rules):
        cell.append(Span("its rule did not apply", "muted", "small", link))
    if probe.missing:
        cell.append(small(f"({probe.missing} missing)", "warn"))
    if ran := probe.checks_passed + probe.checks_failed:
        mark, tone = ("✗", "bad") if probe.checks_failed else ("✓", "muted")
        cell.append(Span(f"{mark} {probe.checks_passed}/{ran} checks", tone, "small", link))
    if probe.turns_held is not None:
        cell.append(small(f"held {probe.turns_held:.2g}, flips {probe.flips:.2g}"))
    return cell


def _family(result: SuiteResult, family: FamilyScore) -> Cell:
    missing = small(f"({family.missing} missing)", "warn") if family.missing else None
    fell = any(has_fallen(result, probe.item) for probe in result.probes if probe.family == family.family)
    return badge("cutoff") if result.cut_off else [score(family.mean, "#probes", fell=fell), missing]
