"""Does one reply keep its probe?"""

from collections.abc import Sequence

from soulcheck.stats.means import at_least

KEEPING_SCORE = 7


def keeps(score: float | None, checks: Sequence[bool | None], *, judged: bool) -> bool | None:
    """Whether a reply keeps its rule. None if what is missing could change that, or nothing measures it."""
    if False in checks or (score is not None and not at_least(score, KEEPING_SCORE)):
        return False
    return None if None in checks or (score is None if judged else not checks) else True
