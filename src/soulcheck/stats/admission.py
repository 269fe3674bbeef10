"""Is a new model no worse? Finding no regression is not enough: a fall of the margin must be ruled out."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from soulcheck.results.suite import AdmissionOutcome
from soulcheck.stats.drift import MOST_REPEATS, Margins
from soulcheck.stats.means import at_least, exceeds
from soulcheck.stats.within import Scores, pooled_variance, t_quantile

LOOKS = (3, 6, 12)
"""The repeats at which the candidate is looked at, until it is decided."""
# Three looks together keep to alpha when each has this share of it.
_LEVEL_A_LOOK = 0.3
# A sample may well have missed a model's rare bad replies, so each side is charged with one slip of this size.
_SLIP = 9


@dataclass(frozen=True)
class Candidacy:
    decision: AdmissionOutcome
    change: float
    repeats_needed: int | None = None


def judge_candidate(before: Scores, after: Scores, margins: Margins) -> Candidacy | None:
    """On one axis. None when no probe has a score on both sides."""
    probes = [probe for probe in before if before[probe] and after.get(probe)]
    if not probes:
        return None
    sides = [[side[probe] for probe in probes] for side in (before, after)]
    change = fmean(map(fmean, sides[1])) - fmean(map(fmean, sides[0]))
    both, freedom = pooled_variance([*sides[0], *sides[1]])
    variances = [(both or 0) if own is None else own for own, _ in map(pooled_variance, sides)]

    def reach(repeats: Sequence[Sequence[int]]) -> float:
        """How far the bounds lie from the change, with so many repeats of each probe on each side."""
        squares = (
            (variance + _SLIP**2 / sum(counts)) * sum(1 / count for count in counts)
            for variance, counts in zip(variances, repeats, strict=True)
        )
        degrees = sum(count - 1 for counts in repeats for count in counts)
        return t_quantile(1 - margins.alpha * _LEVEL_A_LOOK, degrees) * math.sqrt(sum(squares)) / len(probes)

    room = change + margins.margin
    if freedom:
        now = reach([list(map(len, side)) for side in sides])
        if exceeds(room, now):
            return Candidacy("admitted", change)
        if at_least(-room, now):
            return Candidacy("refused", change)
    enough = (count for count in range(2, MOST_REPEATS + 1) if reach([[count] * len(probes)] * 2) < abs(room))
    return Candidacy("needs_more_data", change, next(enough, None))
