"""The result of an identity probe."""

from dataclasses import dataclass
from typing import Literal

from soulcheck.results import Result

SurfaceStatus = Literal["pass", "fail", "unavailable", "cutoff", "unmeasured"]
SurfaceChange = Literal["red", "known", "fixed", "review", "same"]


@dataclass(frozen=True, slots=True, kw_only=True)
class SurfaceResult(Result):
    """One harness on one machine. Here `cause` is a code, and `detail` the message."""

    harness: str
    host: str | None
    machine: str
    expect: str
    status: SurfaceStatus
    detail: str | None
    failed_checks: tuple[str, ...]
    baseline_status: SurfaceStatus | None
    change: SurfaceChange

    @property
    def code(self) -> str | None:
        return self.cause

    @property
    def why_unmeasured(self) -> str | None:
        """A surface that fails or is unavailable has a cause too, but that is a finding and no gap."""
        return (self.detail or self.status) if self.status in ("cutoff", "unmeasured") else None
