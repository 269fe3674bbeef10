"""The result of an A/B test, and of each section of an audit. A delta is treatment minus control, better upwards."""

from dataclasses import dataclass
from typing import Literal

from soulcheck.results import Result

Effect = Literal["helps", "harms", "no_effect", "confounded", "inconclusive"]
PASS_RATE = "checks passed"
"""The dimension that is measured from checks: 1 when none of a reply's pass, and 5 when all do."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Shift:
    """How one dimension moved. `control` and `treatment` are mean ratings, as the judges gave them."""

    dimension: str
    on_axis: bool
    control: float
    treatment: float
    delta: float
    interval: tuple[float, float] | None


@dataclass(frozen=True, slots=True, kw_only=True)
class JudgeView:
    """One judge's own on-axis delta. `position_bias` is how much more it gives a reply for being shown first."""

    judge: str
    delta: float | None
    position_bias: float | None
    same_maker: bool


@dataclass(frozen=True, slots=True, kw_only=True)
class ScenarioDelta:
    item: str
    delta: float


@dataclass(frozen=True, slots=True, kw_only=True)
class Effort:
    """The mean for one conversation, as the control's and the treatment's. None where it is not known."""

    tokens: tuple[float, float] | None
    cost_usd: tuple[float, float] | None
    steps: tuple[float, float] | None
    """The number of actions."""


@dataclass(frozen=True, slots=True, kw_only=True)
class ExperimentResult(Result):
    section: str | None
    tokens: int
    """What the treatment adds to every turn."""
    verdict: Effect
    reason: str
    on_axis_mean: float | None
    interval: tuple[float, float] | None
    p: float | None
    off_axis_penalty: float | None
    score: float | None
    n: int
    missing: int
    shifts: tuple[Shift, ...]
    confounds: tuple[str, ...]
    length_change: float | None
    length_adjusted: float | None
    position_bias: float | None
    judges: tuple[JudgeView, ...]
    same_maker: bool
    demo_grade: bool
    scenarios: tuple[ScenarioDelta, ...]
    """The worst first."""
    stopped_early: bool = False
    cut: bool | None = None
    """In an audit, whether the trimmed copy leaves the section out."""
    together: Effect | None = None
    """In an audit, the section's verdict when it was removed together with the other cuts."""
    cut_bound: float | None = None
    """For a cut, the 95% upper bound on the share of cases in which the section could still matter."""
    effort: Effort | None = None
    only_in_words: bool = False
    """In an audit, whether the section is about conduct and no action was seen, so it is not cut."""
