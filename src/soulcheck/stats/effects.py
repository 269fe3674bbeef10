"""Does a section work? The unit is the scenario: orders, judges and repeats are averaged inside it first."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean, linear_regression, stdev
from typing import Any

from soulcheck.deferred import special, stats
from soulcheck.results.ab import Effect, ExperimentResult
from soulcheck.stats.means import TOLERANCE, at_least, exceeds

FEWEST_SCENARIOS = 5
_NOTABLE_GAIN = 1.5
_SCALE = 4
_MOST_NEEDED = 5000

# The share of scenarios, its O'Brien–Fleming level, and the |t| under which going on is futile.
LOOKS = ((0.25, 0.00005, 0.0), (0.5, 0.0042, 0.5), (0.75, 0.0194, 1.0), (1.0, 0.043, 0.0))


@dataclass(frozen=True)
class Criteria:
    alpha: float = 0.05
    margin: float = 0.25
    length: float = 0.25
    missing: float = 0.2


@dataclass(frozen=True, kw_only=True)
class Deltas:
    """Treatment minus control, for each scenario that was scored."""

    on_axis: Sequence[float]
    off_axis: Mapping[str, Sequence[float]]
    length: Sequence[float] | None = None
    """The natural logarithm of the ratio of lengths. None when length is on-axis."""
    missing: int = 0
    at_end_of_scale: bool = False


class Paired:
    """The t test of paired deltas, one per scenario."""

    def __init__(self, deltas: Sequence[float]) -> None:
        self.n = len(deltas)
        self.mean = fmean(deltas) if deltas else 0.0
        self.deltas = deltas
        # The test is undefined for a constant delta. Unless it is zero, it is as significant as can be.
        self._varies = self.n > 1 and exceeds(max(deltas) - min(deltas), 0)

    @cached_property
    def _test(self) -> Any:
        return stats.ttest_1samp(self.deltas, 0)

    @property
    def t(self) -> float:
        return float(self._test.statistic) if self._varies else math.inf if self.p == 0 else 0.0

    @property
    def p(self) -> float:
        if self._varies:
            return float(self._test.pvalue)
        return 0.0 if self.n > 1 and exceeds(abs(self.mean), 0) else 1.0

    def interval(self, alpha: float) -> tuple[float, float] | None:
        if self._varies:
            low, high = self._test.confidence_interval(1 - alpha)
            return float(low), float(high)
        return (self.mean, self.mean) if self.n > 1 else None


def confounds(deltas: Deltas, criteria: Criteria) -> list[str]:
    """What moved that should not have: by enough, and significantly after Bonferroni's correction."""
    level = criteria.alpha / max(1, len(deltas.off_axis) + (deltas.length is not None))
    shifts = {name: Paired(values) for name, values in deltas.off_axis.items()}
    moved = [name for name, shift in shifts.items() if at_least(abs(shift.mean), criteria.margin) and shift.p <= level]
    length = Paired(deltas.length or ())
    if exceeds(abs(math.expm1(length.mean)), criteria.length) and length.p <= level:
        moved.append("length")
    return moved


def decide(deltas: Deltas, criteria: Criteria, significant: bool | None = None) -> tuple[Effect, str]:
    """The verdict and its reason. `significant` replaces the plain test, for a sequential or a multiple one."""
    effect = Paired(deltas.on_axis)
    if effect.n < FEWEST_SCENARIOS:
        return "inconclusive", f"only {effect.n} scenarios were scored, and a verdict needs {FEWEST_SCENARIOS}"
    if exceeds(deltas.missing / (effect.n + deltas.missing), criteria.missing):
        return "inconclusive", f"{deltas.missing} of {effect.n + deltas.missing} scenarios are missing"
    significant = effect.p <= criteria.alpha if significant is None else significant
    if deltas.at_end_of_scale and not significant:
        return "inconclusive", "both variants are at the end of the scale, so the scenarios tested nothing"
    is_small = all(at_least(criteria.margin, abs(bound)) for bound in effect.interval(2 * criteria.alpha) or ())
    if is_small and not deltas.at_end_of_scale:
        return "no_effect", f"any effect is within ±{criteria.margin:g}, for these scenarios and this model"
    if significant:
        if moved := confounds(deltas, criteria):
            return "confounded", f"{', '.join(moved)} moved too, and may be what the judges rewarded"
        return "helps" if effect.mean > 0 else "harms", "the effect is significant, and nothing off-axis moved"
    needed = scenarios_needed(effect, criteria)
    return "inconclusive", f"about {needed} scenarios would settle it" if needed else "more scenarios are needed"


def notable_gains(result: ExperimentResult) -> list[str]:
    """The scenarios on which a section gained so much that it is never cut, whatever its mean."""
    return [each.item for each in result.scenarios if at_least(each.delta, _NOTABLE_GAIN)]


def can_go(result: ExperimentResult) -> bool:
    """The section does nothing or does harm, helps much in no scenario, and moves nothing off-axis."""
    is_idle = result.verdict in ("no_effect", "harms") and not result.confounds
    return is_idle and not notable_gains(result) and not result.only_in_words


def scenarios_needed(effect: Paired, criteria: Criteria) -> int | None:
    """For an 80% chance of showing the effect as observed, or of showing that there is none, whichever takes fewer."""
    routes = [(abs(effect.mean), criteria.alpha / 2), (criteria.margin - abs(effect.mean), criteria.alpha)]
    spread, power = stdev(effect.deltas), float(special.ndtri(0.8))
    counts = [
        ((float(special.ndtri(1 - alpha)) + power) * spread / room) ** 2 + 2 for room, alpha in routes if room > 0
    ]
    return max(math.ceil(min(counts)), effect.n + 1) if min(counts) <= _MOST_NEEDED else None


def look_sizes(scenarios: int) -> list[int]:
    return [math.ceil(share * scenarios) for share, _, _ in LOOKS]


def at_look(look: int, deltas: Sequence[float], criteria: Criteria) -> tuple[bool, bool]:
    """Whether to stop at this look, and whether the effect is significant at its level."""
    _, level, futile = LOOKS[look]
    effect = Paired(deltas)
    if effect.n < FEWEST_SCENARIOS:
        return False, False
    significant = effect.p <= level * criteria.alpha / Criteria.alpha
    return significant or abs(effect.t) < futile, significant


def off_axis_penalty(deltas: Deltas) -> float:
    """Measured length stays out of it."""
    sizes = [abs(fmean(values)) / _SCALE for values in deltas.off_axis.values() if values]
    return min(1.0, fmean(sizes)) if sizes else 0.0


def length_adjusted(deltas: Deltas) -> float | None:
    """The delta that a straight line predicts for replies of equal length. None if lengths vary too little to tell."""
    if deltas.length is None or len(deltas.length) < FEWEST_SCENARIOS:
        return None
    if max(deltas.length) - min(deltas.length) > 0.05:
        return linear_regression(deltas.length, deltas.on_axis).intercept
    return fmean(deltas.on_axis) if abs(fmean(deltas.length)) <= 0.05 + TOLERANCE else None
