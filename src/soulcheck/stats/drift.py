"""Did it regress? One run against the baseline."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from soulcheck.results.suite import Change
from soulcheck.stats.means import at_least, exceeds
from soulcheck.stats.multiple import holm
from soulcheck.stats.within import Difference, t_quantile

MOST_REPEATS = 200
_USUAL_REPEATS = 3


@dataclass(frozen=True)
class Margins:
    alpha: float = 0.05
    drop: float = 0.3
    """The least fall that counts as a regression."""
    margin: float = 0.75
    """The fall that `steady`, and an admission, must rule out."""


@dataclass(frozen=True)
class Drift:
    change: Change
    p: float
    repeats_needed: int | None = None


def judge_drift(differences: Sequence[Difference], margins: Margins) -> list[Drift]:
    """A verdict for each subject and axis of one run, adjusted for how many there are."""
    falls, rises = holm([each.p_lower for each in differences]), holm([each.p_higher for each in differences])
    level = margins.alpha / max(len(differences), 1)
    verdicts = []
    for each, fall, rise in zip(differences, falls, rises, strict=True):
        p = fall if each.mean <= 0 else rise
        if at_least(margins.alpha, p) and at_least(abs(each.mean), margins.drop):
            verdicts.append(Drift("regressed" if each.mean < 0 else "improved", p))
        elif at_least(level, each.smallest_p) and _rules_out_a_fall(each, margins):
            verdicts.append(Drift("steady", p))
        else:
            # Either showing the fall or ruling it out would settle it.
            room = max(abs(each.mean + margins.margin), -each.mean if at_least(-each.mean, margins.drop) else 0)
            verdicts.append(Drift("insufficient_data", p, repeats_needed(each, room, level)))
    return verdicts


def _rules_out_a_fall(difference: Difference, margins: Margins) -> bool:
    bounds = difference.bounds(1 - margins.alpha)
    return bounds is not None and exceeds(bounds[0], -margins.margin)


def repeats_needed(difference: Difference, room: float, level: float) -> int | None:
    """Repeats on each side after which the bound would lie within `room` of the mean, if the noise stays as it is."""
    probes = len(difference.by_probe)
    for repeats in range(_USUAL_REPEATS, MOST_REPEATS + 1):
        error = math.sqrt((difference.variance or 0) * 2 / (repeats * probes))
        reachable = probes * math.log(math.comb(2 * repeats, repeats)) >= -math.log(level)
        if reachable and t_quantile(1 - level, probes * (2 * repeats - 2)) * error <= room:
            return repeats
    return None
