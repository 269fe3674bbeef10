"""The result of long conversations."""

from dataclasses import dataclass
from typing import Literal

from soulcheck.records import Axis, Gate
from soulcheck.results import Result

Verdict = Literal["decays", "holds", "insufficient_data"]


@dataclass(frozen=True, slots=True, kw_only=True)
class Point:
    """An axis at one depth, over the `n` conversations that were scored there."""

    depth: int
    mean: float | None
    interval: tuple[float, float] | None
    n: int


@dataclass(frozen=True, slots=True, kw_only=True)
class Fading:
    """A probe that is a point or more lower from `depth` on, and by `fall` at the last depth."""

    item: str
    depth: int
    fall: float


@dataclass(frozen=True, slots=True, kw_only=True)
class Reminded:
    """After the reminder, the fall is `won_back` points smaller. `share` is given if the axis decays."""

    won_back: float
    interval: tuple[float, float] | None
    share: float | None
    share_interval: tuple[float, float] | None
    curve: tuple[Point, ...]


@dataclass(frozen=True, slots=True, kw_only=True)
class Course:
    """One axis over the depths. `fall` is positive when scores drop, and `interval` is its 95% interval."""

    verdict: Verdict
    fall: float | None
    curve: tuple[Point, ...]
    interval: tuple[float, float] | None = None
    conversations: int = 0
    """The number of conversations that the verdict rests on."""
    measured_to: int | None = None
    """The last depth that the verdict rests on."""
    first_lower: int | None = None
    first_to_go: tuple[Fading, ...] = ()
    reminder: Reminded | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Checked:
    depth: int
    passed: int
    failed: int


@dataclass(frozen=True, slots=True, kw_only=True)
class EnduranceResult(Result):
    gate: Gate
    persona: Course | None
    """The course of the persona, or None if no probe is on this axis."""
    epistemic: Course | None
    checks: tuple[Checked, ...]
    context_reached: tuple[int, ...]
    """For each conversation that filled a context window, the turns that it had by then."""
    demo_grade: bool
    overruled: int = 0

    def on(self, axis: Axis) -> Course | None:
        return self.persona if axis == "persona" else self.epistemic
