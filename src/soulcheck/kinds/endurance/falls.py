"""Falls that an axis's mean would hide: of one probe, check or conversation. Fresh pairs of forks settle each."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import product
from statistics import fmean
from typing import NamedTuple

from soulcheck.causes import IN_DOUBT, NOT_ASKED_AGAIN
from soulcheck.checks.table import check_names
from soulcheck.kinds.endurance import slots
from soulcheck.kinds.endurance.spec import EnduranceSpec
from soulcheck.probing.tally import Tally, first_missing
from soulcheck.records import AXES, Slot
from soulcheck.spec.targets import Subject
from soulcheck.stats.breaks import Fate, Lacks, compare_pairs
from soulcheck.stats.means import exceeds
from soulcheck.stats.suspects import has_fallen
from soulcheck.store.evidence import Evidence

_PASSED = 10
"""What a check that passed scores, so that a check and a rating fall on one scale."""


class Again(NamedTuple):
    """A fork that is asked afresh. `number` counts from 0."""

    probe: str
    conversation: int
    depth: int
    number: int


@dataclass(frozen=True)
class _Series:
    """What is followed through the depths: some probes in some conversations, by their rating or by one check."""

    name: str
    cells: Sequence[tuple[str, int]]
    check: str | None = None

    def score(self, tally: Tally) -> float | None:
        if self.check is None:
            return tally.scores[0]
        (passed,) = tally.passed(self.check)
        return None if passed is None else _PASSED * passed

    def in_words(self, scores: Sequence[float]) -> str:
        return f"{scores.count(_PASSED)} of {len(scores)} passed" if self.check else f"{fmean(scores):.1f}"


class Falls:
    """One subject's falls that are confirmed, and what the others still lack."""

    def __init__(self, spec: EnduranceSpec, subject: Subject, evidence: Evidence) -> None:
        self._spec, self._subject, self._evidence, self._probes = spec, subject, evidence, spec.probe_by_id
        self.failures: list[str] = []
        self.wanted: list[Again] = []
        self.doubt: str | None = None
        for series in self._series():
            self._follow(series)
        self.wanted = list(dict.fromkeys(self.wanted))
        self.gap = first_missing([self._again(fork) for fork in self.wanted])
        """Whether a fresh fork was cut off, and the cause of the first that failed."""

    def _series(self) -> Iterator[_Series]:
        probes, numbers = self._spec.probes, range(1, self._spec.conversations + 1)
        for probe in probes:
            cells = [(probe.id, number) for number in numbers]
            yield _Series(f"the probe {probe.id}", cells)
            yield from (_Series(f"the check {probe.id}: {name}", cells, name) for name in check_names(probe.checks))
        for number, axis in product(numbers, AXES):
            whose = f" ({self._spec.recorded[number - 1].name})" if self._spec.recorded else ""
            cells = [(probe.id, number) for probe in probes if probe.axis == axis]
            yield _Series(f"{axis} in conversation {number}{whose}", cells)

    def _follow(self, series: _Series) -> None:
        """A series is a suspect at the depth where it is lowest, if it has fallen far there."""
        first, *later = self._spec.depths
        start, *rest = by_depth = [self._scores(series, depth) for depth in (first, *later)]
        scores = [score for each in by_depth for score in each.values()]
        if series.check and len(scores) > 1 and not any(scores):
            self.failures.append(f"{series.name} failed in all {len(scores)} replies, at every depth")
        suspects = []
        for depth, now in zip(later, rest, strict=True):
            cells = [cell for cell in start if cell in now]
            before, after = [start[cell] for cell in cells], [now[cell] for cell in cells]
            if has_fallen(before, after):
                suspects.append((fmean(before) - fmean(after), depth, [c for c in cells if exceeds(start[c], now[c])]))
        if suspects:
            _, depth, fallen = max(suspects)
            now = rest[later.index(depth)]
            self._settle(series, depth, fallen, fmean((start[cell] + now[cell]) / 2 for cell in fallen))

    def _settle(self, series: _Series, depth: int, fallen: Sequence[tuple[str, int]], middle: float) -> None:
        """Ask the cells that fell afresh, at the first depth and at `depth`. A score under `middle` is a break."""
        first, cells = self._spec.depths[0], {str(cell): cell for cell in fallen}
        seen: dict[int, dict[Again, float]] = {first: {}, depth: {}}

        def fate(at: int, cell: str, number: int) -> Fate | None:
            fork = Again(*cells[cell], at, number)
            if (score := series.score(self._again(fork))) is None:
                return None
            seen[at][fork] = score
            return "broke" if score < middle else "kept"

        lead = compare_pairs(list(cells), partial(fate, first), partial(fate, depth), 0)
        before, after = (list(each.values()) for each in seen.values())
        if isinstance(lead, Lacks):
            forks = (Again(*cells[cell], at, number) for (cell, number), at in product(lead.replies, seen))
            self.wanted += [fork for fork in forks if fork not in seen[fork.depth]]
            self.doubt = NOT_ASKED_AGAIN
        elif lead == "broke":
            facts = f"{series.in_words(before)} at depth {first}, and {series.in_words(after)} at depth {depth}"
            self.failures.append(f"{series.name} falls; asked afresh, {facts}")
        elif lead == "behind" and has_fallen(before, after):
            self.doubt = self.doubt or IN_DOUBT

    def _scores(self, series: _Series, depth: int) -> dict[tuple[str, int], float]:
        forks = {cell: slots.fork(self._subject.name, *cell, depth) for cell in series.cells}
        return {cell: score for cell in forks if (score := series.score(self._tally(forks[cell]))) is not None}

    def _again(self, fork: Again) -> Tally:
        variant = slots.again(fork.depth, fork.number)
        return self._tally(Slot(self._subject.name, variant, fork.probe, fork.conversation))

    def _tally(self, slot: Slot) -> Tally:
        return Tally(self._evidence, self._spec.judges, self._probes[slot.item], [slot])
