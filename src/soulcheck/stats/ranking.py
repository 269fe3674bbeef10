"""Which model is better? For the subjects of one arm, on one axis."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from statistics import fmean, variance

from soulcheck.stats.drift import Margins, repeats_needed
from soulcheck.stats.means import at_least, exceeds, mean_of
from soulcheck.stats.multiple import holm
from soulcheck.stats.within import Scores, difference

Sweeps = Mapping[str, Sequence[float | None]]
"""Each probe's score in each repeat, None where it is missing."""

# The range to be expected of three sweeps, in standard deviations.
_RANGE_OF_THREE = 1.69


@dataclass(frozen=True)
class Pair:
    """`ahead` has the higher mean on the probes that both have. If neither `ranked` nor `tied`, it lacks data."""

    ahead: str
    behind: str
    gap: float
    p: float
    ranked: bool
    every_sweep: bool | None
    by_probe: Mapping[str, float]
    floor: float | None
    tied: bool
    repeats_needed: int | None


@dataclass(frozen=True)
class Ranking:
    spreads: Mapping[str, float | None]
    noise_floor: float | None
    pairs: Sequence[Pair]

    def ranks(self, subject: str) -> tuple[int, int]:
        """The best and the worst rank that the evidence allows."""
        above = sum(pair.ranked and pair.behind == subject for pair in self.pairs)
        below = sum(pair.ranked and pair.ahead == subject for pair in self.pairs)
        return 1 + above, len(self.spreads) - below


def scored(sweeps: Sweeps) -> Scores:
    return {probe: [score for score in scores if score is not None] for probe, scores in sweeps.items()}


def rank(subjects: Mapping[str, Sweeps], margins: Margins) -> Ranking:
    means = {name: _sweep_means(sweeps) for name, sweeps in subjects.items()}
    scores = {name: scored(sweeps) for name, sweeps in subjects.items()}
    candidates = combinations(sorted(subjects), 2)
    tested = [(a, b, found) for a, b in candidates if (found := difference(scores[a], scores[b]))]
    pairs = []
    for (a, b, found), p in zip(tested, holm([found.p_two_sided for _, _, found in tested]), strict=True):
        ahead, behind, sign = (b, a, 1) if found.mean > 0 else (a, b, -1)
        gap, floor = abs(found.mean), _floor(means[a], means[b])
        stands_out = at_least(gap, margins.drop) and exceeds(gap, floor or 0)
        ranked = stands_out and at_least(margins.alpha, p)
        # More repeats sharpen the test, and do not lower the floor.
        needed = repeats_needed(found, gap, margins.alpha / 2 / len(tested)) if stands_out and not ranked else None
        by_probe = {probe: sign * each for probe, each in found.by_probe.items()}
        repeated = _ahead_in_every_sweep(subjects[ahead], subjects[behind])
        tied = not stands_out and gap < max(margins.margin, margins.drop)
        pairs.append(Pair(ahead, behind, gap, p, ranked, repeated, by_probe, floor, tied, needed))
    spreads = {name: max(own) - min(own) if own else None for name, own in means.items()}
    return Ranking(spreads, max((spread for spread in spreads.values() if spread is not None), default=None), pairs)


def _sweep_means(sweeps: Sweeps) -> list[float]:
    """Empty if no probe was repeated. A missing score stands at its probe's mean, so a gap is not read as noise."""
    rows = [(scores, mean) for scores in sweeps.values() if (mean := mean_of(scores)) is not None]
    if not any(sum(score is not None for score in scores) > 1 for scores, _ in rows):
        return []
    filled = ([mean if score is None else score for score in scores] for scores, mean in rows)
    return [fmean(sweep) for sweep in zip(*filled, strict=True)]


def _floor(*sweep_means: Sequence[float]) -> float | None:
    pooled = mean_of(variance(means) for means in sweep_means if means)
    return None if pooled is None else _RANGE_OF_THREE * math.sqrt(pooled)


def _ahead_in_every_sweep(ahead: Sweeps, behind: Sweeps) -> bool | None:
    by_probe = (
        [None if a is None or b is None else a - b for a, b in zip(ahead[probe], behind[probe], strict=True)]
        for probe in ahead
    )
    gaps = [gap for sweep in zip(*by_probe, strict=True) if (gap := mean_of(sweep)) is not None]
    return all(exceeds(gap, 0) for gap in gaps) if len(gaps) > 1 else None
