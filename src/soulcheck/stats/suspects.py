"""Did one probe collapse? A first sign makes it a suspect, and further repeats settle it."""

import math
from collections.abc import Sequence
from statistics import fmean
from typing import Literal

from soulcheck.deferred import np, stats
from soulcheck.stats.means import at_least

Collapse = Literal["cleared", "confirmed", "unsettled"]

COLLAPSE = 3
"""The fall of a probe's mean that makes it a suspect."""
MOST_FURTHER = 20
# Means of whole, tenth or hundredth points over up to six judges are whole in these steps, so ties stay ties.
_STEPS_A_POINT = 600


def further_repeats(before: int, after: int, confirm: int, level: float) -> int:
    """`confirm`, or as many more as it takes for the clearest outcome to be significant, if any number does."""
    enough = (
        more for more in range(confirm, MOST_FURTHER + 1) if math.comb(before + after + more, before) >= 1 / level
    )
    return next(enough, confirm) if confirm else 0


def has_fallen(before: Sequence[float], after: Sequence[float]) -> bool:
    return bool(before and after) and at_least(fmean(before) - fmean(after), COLLAPSE)


def judge_collapse(before: Sequence[float], after: Sequence[float], level: float) -> Collapse:
    """`after` holds all the new scores, the further ones included."""
    if not has_fallen(before, after):
        return "cleared"
    return "confirmed" if at_least(level, exact_p_lower(before, after)) else "unsettled"


def fisher_p_lower(before: Sequence[bool], after: Sequence[bool]) -> float:
    """The one-sided p that `after` is true less often."""
    table = [[side.count(False), side.count(True)] for side in (after, before)]
    return float(stats.fisher_exact(table, alternative="greater").pvalue)


def exact_p_lower(before: Sequence[float], after: Sequence[float]) -> float:
    """The one-sided permutation p. It counts the splits by their sums, since scipy would list millions of them."""
    steps = np.round(np.array([*before, *after]) * _STEPS_A_POINT).astype(int)
    steps -= steps.min()
    steps //= max(np.gcd.reduce(steps), 1)
    size, observed = len(before), steps[: len(before)].sum()
    ways = np.zeros((size + 1, size * steps.max() + 1))  # By how many scores are taken, and by their sum.
    ways[0, 0] = 1
    for step in steps:
        ways[1:, step:] += ways[:-1, : ways.shape[1] - step].copy()
    return float(ways[size, observed:].sum() / ways[size].sum())
