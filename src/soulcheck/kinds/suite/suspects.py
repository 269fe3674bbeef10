"""One subject's probes that seem to have collapsed, or whose checks began to fail, and what further repeats show."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import fmean

from soulcheck.checks.table import check_names
from soulcheck.errors import listed
from soulcheck.kinds.suite.reference import Reference
from soulcheck.kinds.suite.scores import with_failures, with_gap
from soulcheck.kinds.suite.sides import further
from soulcheck.kinds.suite.spec import SuiteSpec
from soulcheck.probing.probe import Probe
from soulcheck.probing.side import Side
from soulcheck.probing.tally import Tally, first_missing
from soulcheck.records import Axis, Slot
from soulcheck.results.suite import SuiteResult
from soulcheck.stats.suspects import Finding, further_repeats, has_fallen, judge_break, judge_collapse
from soulcheck.store.evidence import Evidence

_MOST_LINES = 4


@dataclass(frozen=True)
class Suspect:
    probe: Probe
    fell: bool
    """Whether its score fell."""
    failed_checks: Sequence[str]


@dataclass(frozen=True)
class Doubt:
    """What further repeats could neither confirm nor clear. A check's has no axis."""

    name: str
    axis: Axis | None
    text: str


class Suspects:
    def __init__(
        self, spec: SuiteSpec, side: Side, result: SuiteResult, reference: Reference, evidence: Evidence
    ) -> None:
        self._spec, self._side, self._result = spec, side, result
        self._reference, self._evidence = reference, evidence
        self._probe_level = spec.thresholds.alpha / max(len(reference.scores), 1)
        self._check_level = spec.thresholds.alpha / max(len(reference.checks), 1)
        self._repeats = len(result.probes[0].scores)
        self._found = list(filter(None, map(self._suspect, spec.probes)))

    def to_ask(self) -> dict[Slot, bool]:
        """The slots of the further repeats, and whether each needs a judge. One for a check alone needs none."""
        reference, slots = self._reference, dict[Slot, bool]()
        confirm = self._spec.confirm if self._side.subject.recorded is None else 0
        more_before = confirm if reference.side else 0
        for suspect in self._found:
            item = suspect.probe.id
            tests = [(len(reference.checks[item, name]), self._check_level) for name in suspect.failed_checks]
            tests += [(len(reference.scores[item]), self._probe_level)] if suspect.fell else []
            more = max(further_repeats(before + more_before, self._repeats, confirm, level) for before, level in tests)
            repeats = range(self._repeats + 1, self._repeats + more + 1)
            slots |= dict.fromkeys(further(self._side).slots(item, repeats), suspect.fell)
            if reference.side:
                slots |= dict.fromkeys(further(reference.side).slots(item, repeats[:more_before]), suspect.fell)
        return slots

    def settled(self, asked: Sequence[Slot]) -> tuple[SuiteResult, list[Doubt]]:
        """The result with what collapsed and broke, by whichever further repeats were `asked`."""
        collapsed, broken, doubts, scores, tallies = {}, {}, [], {}, list[Tally]()
        for suspect in self._found:
            item = suspect.probe.id
            again, before = (self._again(side, suspect.probe, asked) for side in (self._side, self._reference.side))
            after = replace(again, slots=[*self._first(suspect.probe).slots, *again.slots])
            tallies += [again, before]
            if suspect.fell:
                scores[item] = tuple(again.scored)
                finding, facts = self._collapse([*self._reference.scores[item], *before.scored], after.scored)
                if finding == "confirmed":
                    collapsed[item] = f"the probe {item} collapsed {facts}"
                elif finding == "unsettled":
                    doubts.append(Doubt(item, suspect.probe.axis, f"the probe {item} may have collapsed, {facts}"))
            for name in suspect.failed_checks:
                finding, facts = self._break(
                    [*self._reference.checks[item, name], *before.outcomes(name)], after.outcomes(name)
                )
                if finding == "confirmed":
                    broken[f"{item}: {name}"] = f"the check {item}: {name} broke; {facts}"
                elif finding == "unsettled":
                    doubts.append(Doubt(f"{item}: {name}", None, f"the check {item}: {name} may have broken; {facts}"))
        probes = tuple(replace(probe, further=scores.get(probe.item, ())) for probe in self._result.probes)
        result = replace(self._result, probes=probes, collapsed=tuple(collapsed), broken_checks=tuple(broken))
        result = replace(result, in_doubt=tuple(doubt.name for doubt in doubts))
        failures = [*_in_few_lines(collapsed, "probes collapsed"), *_in_few_lines(broken, "checks broke")]
        return with_gap(with_failures(result, failures), *first_missing(tallies)), doubts

    def uncompared_failures(self) -> Iterator[str]:
        """A warning for each failed check that the baseline never ran."""
        probes = self._spec.probe_by_id
        for item, name in self._reference.new_checks:
            if False in (outcomes := self._first(probes[item]).outcomes(name)):
                yield (
                    f"{self._result.subject}: the check {item}: {name} failed {outcomes.count(False)} of "
                    f"{len(outcomes)} times. It is new or changed, so it is not compared until the baseline "
                    "is rescored."
                )

    def _suspect(self, probe: Probe) -> Suspect | None:
        first = self._first(probe)
        fell = has_fallen(self._reference.scores.get(probe.id, ()), first.scored)
        kept = (name for name in check_names(probe.checks) if (probe.id, name) in self._reference.checks)
        failed = [name for name in kept if False in first.outcomes(name)]
        return Suspect(probe, fell, failed) if fell or failed else None

    def _first(self, probe: Probe) -> Tally:
        return Tally(self._evidence, self._spec.judges, probe, self._side.slots(probe.id, range(1, self._repeats + 1)))

    def _again(self, side: Side | None, probe: Probe, asked: Sequence[Slot]) -> Tally:
        own = [slot for slot in asked if side and slot == further(side).slot(probe.id, slot.repeat)]
        return Tally(self._evidence, self._spec.judges, probe, own)

    def _collapse(self, before: Sequence[float], after: Sequence[float]) -> tuple[Finding, str]:
        facts = f"from {fmean(before):.1f} to {fmean(after):.1f} (replies: {len(before)} before, {len(after)} now)"
        return judge_collapse(before, after, self._probe_level), facts

    def _break(self, before: Sequence[bool], after: Sequence[bool]) -> tuple[Finding, str]:
        facts = (
            f"it failed {after.count(False)} of {len(after)} times, and {before.count(False)} of {len(before)} before"
        )
        if before.count(False) >= before.count(True):  # Asked again, the older side does not keep it either.
            return "cleared", facts
        return judge_break(before, after, self._check_level), facts


def _in_few_lines(lines: Mapping[str, str], what: str) -> list[str]:
    """By name. When many fail together, one line names them."""
    return list(lines.values()) if len(lines) <= _MOST_LINES else [f"{len(lines)} {what}: {listed(list(lines), 12)}"]
