"""Counters that a run keeps up to date, for whoever started it to display."""

import itertools
from collections.abc import Iterator
from contextvars import ContextVar
from dataclasses import dataclass, field

from soulcheck.records import Charge, Judgement, Response


@dataclass
class Progress:
    run_id: str | None = None
    planned: int = 0
    done: int = 0
    retries: int = 0
    missing: int = 0
    cost_usd: float = 0.0
    spent: Charge = field(default_factory=Charge)
    """What this command's attempts have charged to their budgets, however they ended."""
    found: list[str] = field(default_factory=list)
    """The failures that are certain so far."""
    batch_numbers: Iterator[int] = field(default_factory=lambda: itertools.count(1))

    def count(self, row: Response | Judgement) -> None:
        self.done += 1
        self.missing += row.status != "ok"
        self.cost_usd += (row.usage.cost_usd or 0.0) if row.usage else 0.0


CURRENT_PROGRESS: ContextVar[Progress] = ContextVar("progress")
