"""One subject's probes that name no rule and seem to have collapsed, and what further replies show."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import fmean

from soulcheck.kinds.suite.holding import Holder
from soulcheck.kinds.suite.reference import Reference
from soulcheck.kinds.suite.scores import in_few_lines, with_failures, with_gap
from soulcheck.kinds.suite.sides import further
from soulcheck.probing.claims import Claim
from soulcheck.probing.probe import Probe
from soulcheck.probing.tally import Tally, first_missing
from soulcheck.records import Axis, Slot
from soulcheck.results.suite import SuiteResult
from soulcheck.stats.breaks import Fate
from soulcheck.stats.suspects import Collapse, further_repeats, has_fallen, judge_collapse


@dataclass(frozen=True)
class Doubt:
    """A probe that further replies could neither confirm nor clear."""

    name: str
    axis: Axis
    text: str


@dataclass(frozen=True)
class _Suspect:
    probe: Probe
    collapse: Collapse
    before: Sequence[float]
    first: Sequence[float]
    again: Sequence[float]
    further: Tally | None = None
    """Its further repeats, unless both sides were asked afresh."""

    @property
    def facts(self) -> str:
        before, after = self.before, [*self.first, *self.again]
        return f"from {fmean(before):.1f} to {fmean(after):.1f} (replies: {len(before)} before, {len(after)} now)"


class Suspects:
    def __init__(self, holder: Holder, result: SuiteResult, reference: Reference) -> None:
        self._holder, spec = holder, holder.spec
        self._level = spec.thresholds.alpha / max(len(reference.scores), 1)
        settle = self._by_pairs if holder.other and holder.can_ask_again else self._by_repeats
        scores = {each.item: [score for score in each.scores if score is not None] for each in result.probes}
        sides = ((probe, reference.scores.get(probe.id, ()), scores[probe.id]) for probe in spec.probes)
        self._found = [settle(probe, *both) for probe, *both in sides if not probe.rule and has_fallen(*both)]

    def wanted(self) -> list[tuple[Slot, bool]]:
        return [(slot, True) for each in self._found if each.further for slot in each.further.slots]

    def settled(self, result: SuiteResult) -> tuple[SuiteResult, list[Doubt]]:
        """Return the result with the probes that collapsed, and those that are in doubt."""
        found, scores = self._found, {each.probe.id: tuple(each.again) for each in self._found}
        collapsed = {
            s.probe.id: f"the probe {s.probe.id} collapsed {s.facts}" for s in found if s.collapse == "confirmed"
        }
        doubts = [
            Doubt(each.probe.id, each.probe.axis, f"the probe {each.probe.id} may have collapsed, {each.facts}")
            for each in found
            if each.collapse == "unsettled"
        ]
        probes = tuple(replace(probe, further=scores.get(probe.item, ())) for probe in result.probes)
        result = replace(
            result, probes=probes, collapsed=tuple(collapsed), in_doubt=tuple(each.name for each in doubts)
        )
        result = with_failures(result, in_few_lines(collapsed, "probes collapsed"))
        return with_gap(result, *first_missing([each.further for each in found if each.further])), doubts

    def _by_repeats(self, probe: Probe, before: Sequence[float], first: Sequence[float]) -> _Suspect:
        holder, done = self._holder, self._holder.repeats
        more = further_repeats(len(before), done, holder.spec.confirm if holder.can_ask_again else 0, self._level)
        slots = further(holder.side).slots(probe.id, range(done + 1, done + more + 1))
        again = Tally(holder.evidence, holder.spec.judges, probe, slots)
        collapse = judge_collapse(before, [*first, *again.scored], self._level)
        return _Suspect(probe, collapse, before, first, again.scored, again)

    def _by_pairs(self, probe: Probe, before: Sequence[float], first: Sequence[float]) -> _Suspect:
        """A reply breaks the probe if it scores nearer to the fallen mean than to the one before."""
        middle = (fmean(before) + fmean(first)) / 2

        def fate_of(tally: Tally) -> Fate | None:
            return None if not tally.scored else "broke" if tally.scored[0] < middle else "kept"

        finding = self._holder.hold(Claim([probe], fate_of, self._holder.spec.judges), compare=True)
        again, older = (side.scores_again() if side else [] for side in (finding.own, finding.older))
        is_open = finding.lead is None or (finding.lead == "behind" and has_fallen(older, again))
        collapse: Collapse = "confirmed" if finding.lead == "broke" else "unsettled" if is_open else "cleared"
        return _Suspect(probe, collapse, [*before, *older], first, again)
