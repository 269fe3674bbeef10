"""The result of a calibration: one judge against the labels."""

from dataclasses import dataclass
from typing import Literal

from soulcheck.results import Result

Method = Literal["side_by_side", "alone", "scores"]
LABELLED = "labelled"
"""The subject that the labelled outputs are stored under."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Rate:
    """A count of the scored rows, with its share of them and the share's 95% Wilson interval."""

    count: float
    share: float
    interval: tuple[float, float]


@dataclass(frozen=True, slots=True, kw_only=True)
class PairAgreement:
    """Order 1 shows `output_1` first. `ties` counts verdicts, of which a pair has two."""

    order_1: Rate
    order_2: Rate
    average: Rate
    both_orders: Rate
    consistency: Rate
    ties: int


@dataclass(frozen=True, slots=True, kw_only=True)
class AloneAgreement:
    """Pairs whose outputs were each scored alone. `accuracy` counts a tie as half."""

    right: int
    tied: int
    wrong: int
    accuracy: Rate


@dataclass(frozen=True, slots=True, kw_only=True)
class ScoreAgreement:
    """An error is the judge's score minus the label, so a lenient judge's is positive."""

    kappa: float | None
    mean_error: float
    mean_absolute_error: float


@dataclass(frozen=True, slots=True, kw_only=True)
class CalibrationResult(Result):
    """Here `subject` is the judge. The field that `method` names holds the details, unless nothing was scored."""

    method: Method
    n: int
    missing: int
    recorded: bool = False
    demo_grade: bool = False
    accuracy: float | None = None
    both_orders: float | None = None
    consistency: float | None = None
    kappa: float | None = None
    side_by_side: PairAgreement | None = None
    alone: AloneAgreement | None = None
    scores: ScoreAgreement | None = None
    disagreements: tuple[str, ...] = ()
    """The worst first."""
