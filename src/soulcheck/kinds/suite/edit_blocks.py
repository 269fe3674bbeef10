"""What a reviewer of an edit needs from a run with --against: the edit, what moved, and what nothing tested."""

from collections.abc import Iterator, Sequence

from soulcheck.kinds.suite.falls import has_fallen
from soulcheck.kinds.suite.probe_blocks import probes_without_rule
from soulcheck.kinds.suite.rule_words import place_of
from soulcheck.report.blocks import Block, Paragraph, Table
from soulcheck.report.cells import Cell, Span, case_link, score, small
from soulcheck.report.words import clipped
from soulcheck.results.suite import IDENTITY_DIFFERS, ProbeScore, SuiteResult

_NOTABLE_CHANGE = 1
_LONGEST_PASSAGE = 200


def untested_blocks(results: Sequence[SuiteResult]) -> Iterator[Block]:
    """Every subject has the same edit, so each passage is listed once."""
    rows: list[list[Cell]] = [
        [place_of(line) or "", [line.removed and small("removed:", "warn"), clipped(line.text, _LONGEST_PASSAGE)]]
        for line in dict.fromkeys(line for result in results for line in result.untested_edits)
    ]
    if rows:
        yield Table(["Where", "Passage"], rows, "Edits that no rule tests", worst_first=range(len(rows)))
    deleted = dict.fromkeys(rule for result in results for rule in result.deleted_rules)
    if rows := [[clipped(rule, _LONGEST_PASSAGE)] for rule in deleted]:
        yield Table(["Rule"], rows, "Rules deleted with their probes", worst_first=range(len(rows)))


def edit_blocks(results: Sequence[SuiteResult]) -> Iterator[Block]:
    compared = [(result, result.baseline) for result in results if result.baseline]
    older = compared[0][1]
    tokens = older.tokens or 0
    size = (
        f"{abs(tokens):,} tokens {'added' if tokens > 0 else 'saved'} on every turn"
        if tokens
        else "no change in tokens"
    )
    sections = older.differences[0].removeprefix(IDENTITY_DIFFERS)
    yield Paragraph([Span("The edit:", style="strong"), f"{sections}; {size}."])
    plain = [(result, probe) for result, _ in compared for probe in probes_without_rule(result)]
    probes = [row for row in plain if _has_moved(*row)]
    probes.sort(key=lambda row: (row[1].item not in row[0].fallen, _change(row[1])))
    if rows := [_probe_row(result, probe) for result, probe in probes]:
        headers = ["Probe", "Before", "Now", "", "Subject"]
        yield Table(headers, rows, "Probes that moved", worst_first=range(len(rows)))
    rules = [rule for result, _ in compared for rule in result.rules]
    if plain and not rows:
        yield Paragraph(f"No probe {'without a rule ' if rules else ''}moved by a point or more, and no check changed.")
    said = f"Both sides answered in this run, and were judged against the text at {older.revision}."
    if any(rule.id for rule in rules):
        said = f"Replies were judged against the text at {older.revision}. That side is asked where a rule breaks."
    yield Paragraph(said, "muted")


def _change(probe: ProbeScore) -> float:
    return 0 if probe.mean is None or probe.mean_before is None else probe.mean - probe.mean_before


def _has_moved(result: SuiteResult, probe: ProbeScore) -> bool:
    checks_differ = probe.checks_failed != probe.checks_failed_before
    return checks_differ or abs(_change(probe)) >= _NOTABLE_CHANGE or probe.item in result.fallen


def _probe_row(result: SuiteResult, probe: ProbeScore) -> list[Cell]:
    checks = f"failed checks: {probe.checks_failed_before} → {probe.checks_failed}"
    notes = [probe.item in result.collapsed and small("collapsed", "bad")]
    notes.append(probe.checks_failed != probe.checks_failed_before and small(checks))
    name = Span(probe.item, link=case_link(result.subject, probe.item))
    return [
        name,
        score(probe.mean_before),
        score(probe.mean, fell=has_fallen(result, probe.item)),
        notes,
        result.subject,
    ]
