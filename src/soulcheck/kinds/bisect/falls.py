"""Falls that keeping a probe does not show, as from 6 to 1, or in one check while another always failed."""

from statistics import fmean
from typing import NamedTuple

from soulcheck.checks.table import check_names
from soulcheck.probing.tally import Tally
from soulcheck.stats.suspects import exact_p_lower, fisher_p_lower

# Lenient, because a search on new replies follows. A false lead costs calls, and names no commit.
_LEVEL, _LEAST_FALL = 0.05, 0.5


class Fall(NamedTuple):
    """What tells a reply before the fall from one after it: a check, or else a score between the two."""

    check: str | None = None
    middle: float = 0

    def are_good(self, tally: Tally) -> list[bool | None]:
        if self.check:
            return tally.passed(self.check)
        return [None if score is None else score > self.middle for score in tally.scores]


def fall_between(good: Tally, bad: Tally) -> Fall | None:
    before, after = good.scored, bad.scored
    if before and after and fmean(before) - fmean(after) >= _LEAST_FALL and exact_p_lower(before, after) <= _LEVEL:
        return Fall(middle=(fmean(before) + fmean(after)) / 2)
    names = check_names(good.probe.checks)
    return next(
        (Fall(name) for name in names if fisher_p_lower(good.outcomes(name), bad.outcomes(name)) <= _LEVEL), None
    )
