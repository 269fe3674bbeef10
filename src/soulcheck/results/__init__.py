"""What a run concludes. The same records are the Python result, the `--json` summary and the stored rows.

As in `records`, a field may be added, with a default, but never renamed or removed.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from soulcheck.records import Arm, Missing, Status


@dataclass(frozen=True, slots=True, kw_only=True)
class Result:
    """What every kind says about a subject. A failed subject can be cut off too, so that is a flag of its own."""

    subject: str
    arm: Arm
    cut_off: bool = False
    cause: str | None = None
    """Why the subject was not measured in full."""
    failures: tuple[str, ...] = ()
    """Why the subject fails the run."""

    @property
    def why_unmeasured(self) -> str | None:
        """What keeps the result from passing although nothing failed."""
        return self.cause


def status_of(results: Sequence[Result], unfinished: str | None = None, *, cut_off: bool = False) -> Status:
    """Return `passed` only if nothing failed, was cut off or is lacking, in a result or in the run as a whole."""
    if any(result.failures for result in results):
        return "failed"
    if cut_off or any(result.cut_off for result in results):
        return "cutoff"
    return "incomplete" if unfinished or any(result.why_unmeasured for result in results) else "passed"


@dataclass(frozen=True, slots=True, kw_only=True)
class Spend:
    """What the subjects, or the judges, of a run used. `unpriced` counts calls with no known price."""

    role: str
    calls: int
    input_tokens: int
    cached_tokens: int
    output_tokens: int
    cost_usd: float
    unpriced: int


@dataclass(frozen=True, slots=True, kw_only=True)
class Summary:
    """A run's latest state, with one result per subject (and section or variant)."""

    run_id: str
    spec: str
    kind: str
    status: Status
    cause: str | None
    started_at: datetime
    reset_at: datetime | None
    scoring: int
    partial: bool
    resumed: bool
    warnings: tuple[str, ...]
    files: tuple[str, ...]
    spend: tuple[Spend, ...]
    results: tuple[Result, ...]
    resume_helps: bool = True
    """False when asking again cannot supply what the run lacks."""
    spec_path: str = ""
    identity_commit: str | None = None
    identity_uncommitted: bool | None = None
    against: str | None = None
    missing: tuple[Missing, ...] = ()
    """What lies behind `cause`, as codes."""

    @property
    def exit_code(self) -> int:
        return {"passed": 0, "failed": 1}.get(self.status, 3)
