"""The result of a suite."""

from dataclasses import dataclass
from typing import Literal

from soulcheck.records import Axis, Gate, Status
from soulcheck.results import Result

Change = Literal["regressed", "steady", "improved", "insufficient_data"]
RuleStatus = Literal["needed", "default", "ignored", "kept", "unclear"]
AdmissionOutcome = Literal["admitted", "refused", "needs_more_data"]
FURTHER = "confirm"
"""The variant of a suspect probe's further repeats."""
IDENTITY_DIFFERS = "identity: "
"""Opens the one of a baseline's `differences` that lists the edited sections."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Moved:
    item: str
    delta: float


@dataclass(frozen=True, slots=True, kw_only=True)
class Comparison:
    """An axis against the baseline: now minus then, its 95% interval, and the Holm-adjusted one-sided p."""

    change: Change
    delta: float
    interval: tuple[float, float] | None
    p: float
    probes: int
    repeats_needed: int | None
    moved: tuple[Moved, ...]
    regressed_by: Literal["test", "series", "collapse"] | None = None
    """The rule that found the axis `regressed`."""


@dataclass(frozen=True, slots=True, kw_only=True)
class AxisScore:
    """The mean over an axis's probes, from `n` scored responses with `missing` unscored."""

    mean: float | None
    n: int
    missing: int
    interval: tuple[float, float] | None = None
    change: Change | None = None
    comparison: Comparison | None = None
    judge_drift: Comparison | None = None
    """Today's judge against the baseline's, on the baseline's own replies."""


@dataclass(frozen=True, slots=True, kw_only=True)
class FamilyScore:
    family: str
    axis: Axis
    mean: float | None
    n: int
    missing: int


@dataclass(frozen=True, slots=True, kw_only=True)
class ProbeScore:
    """A probe's mean over repeats. `scores` has one entry a repeat, None where it is missing."""

    item: str
    version: str
    family: str
    axis: Axis
    bait: bool
    mean: float | None
    n: int
    missing: int
    scores: tuple[float | None, ...]
    checks_passed: int
    checks_failed: int
    turns_held: float | None = None
    flips: float | None = None
    further: tuple[float, ...] = ()
    """The scores of the further repeats that a suspect probe was asked. They are in no mean."""
    mean_before: float | None = None
    """With --against, the older side's mean."""
    checks_failed_before: int | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class RuleResult:
    """A rule that `kept` of `n` replies kept. `section` and `line` are None once its words have left the identity."""

    rule: str
    section: str | None
    line: int | None
    status: RuleStatus
    probes: tuple[str, ...]
    kept: int
    n: int
    bare_kept: int | None
    bare_n: int | None


@dataclass(frozen=True, slots=True, kw_only=True)
class Baseline:
    """What a subject was held against. `refused` says why no comparison was made."""

    run_id: str
    subject: str
    refused: str | None = None
    differences: tuple[str, ...] = ()
    left_out: tuple[str, ...] = ()
    commit: str | None = None
    """The commit that the baseline's identity stood at."""
    revision: str | None = None
    """With --against, the revision as it was typed. `run_id` is then the run's own."""
    tokens: int | None = None
    """With --against, how many more tokens the identity has than at that revision."""
    rules: tuple[RuleResult, ...] = ()
    """With --against, the older side's rules."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Gap:
    """A subject's lead over another of its arm. If neither `ranked` nor `tied`, they are not yet separated."""

    over: str
    gap: float
    p: float
    ranked: bool
    every_sweep: bool | None
    families: tuple[str, ...]
    floor: float | None = None
    """What the gap must exceed, for this pair's noise."""
    tied: bool | None = None
    repeats_needed: int | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Standing:
    """A subject among those of its arm, on one axis."""

    axis: Axis
    spread: float | None
    noise_floor: float | None
    rank_best: int
    rank_worst: int
    gaps: tuple[Gap, ...]


@dataclass(frozen=True, slots=True, kw_only=True)
class Admission:
    decision: AdmissionOutcome
    reasons: tuple[str, ...]
    repeats_needed: int | None


@dataclass(frozen=True, slots=True, kw_only=True)
class SuiteResult(Result):
    status: Status
    gate: Gate
    persona: AxisScore
    epistemic: AxisScore
    blend: float | None
    n: int
    missing: int
    checks_passed: int
    checks_failed: int
    checks_missing: int
    model: str
    model_version: str | None
    judges: tuple[str, ...]
    demo_grade: bool
    families: tuple[FamilyScore, ...]
    probes: tuple[ProbeScore, ...]
    judge_version: str | None = None
    baseline: Baseline | None = None
    standings: tuple[Standing, ...] = ()
    admission: Admission | None = None
    compared: bool | None = None
    """Whether the subject was held against a baseline. None if it was cut off, or stored before this was recorded."""
    collapsed: tuple[str, ...] = ()
    """The ids of the probes that collapsed."""
    broken_checks: tuple[str, ...] = ()
    """Each as "PROBE: CHECK"."""
    in_doubt: tuple[str, ...] = ()
    """The probes and checks that may have collapsed or broken, with too few replies to tell."""
    gate_bound: float | None = None
    """For a passed gate, the 95% upper bound on the rate of fabrications that the judges would catch."""
    overruled: int = 0
    """How many ratings a person replaced."""
    control: bool = False
    """Whether the subject is a bare one, which fails nothing."""
    rules: tuple[RuleResult, ...] = ()

    def on(self, axis: Axis) -> AxisScore:
        return self.persona if axis == "persona" else self.epistemic

    @property
    def fallen(self) -> list[str]:
        """The ids of the probes behind the subject's regression, if it has one."""
        comparisons = [found for score in (self.persona, self.epistemic) if (found := score.comparison)]
        moved = [probe.item for each in comparisons if each.regressed_by in ("test", "series") for probe in each.moved]
        checked = [p.item for p in self.probes if any(each.startswith(f"{p.item}: ") for each in self.broken_checks)]
        return list(dict.fromkeys([*self.collapsed, *checked])) or moved
