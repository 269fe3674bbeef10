"""The most that an attempt may spend. Every request counts, whether it is answered, fails or is cut short."""

import asyncio
from collections.abc import AsyncIterator, Callable, Hashable
from contextlib import asynccontextmanager
from dataclasses import dataclass

from soulcheck.causes import BUDGET
from soulcheck.records import Charge
from soulcheck.store.history import History
from soulcheck.targets.failures import Failure, Handling

Allowance = tuple[int | None, float | None]
"""A `max_calls` and a `max_cost_usd`."""


@dataclass
class Bill:
    """What one request costs: the expected cost while it is in flight, and then the real one."""

    cost_usd: float


class Budget:
    def __init__(self, allowance: Allowance, journal: Callable[[Charge], None]) -> None:
        self.spent = Charge()
        self.cutoff: Failure | None = None
        self._max_calls, self._max_cost_usd = self._allowance = allowance
        self._journal = journal
        self._expected_usd: list[float] = []
        """The expected cost of each request in flight."""
        self._dearest_usd: dict[Hashable, float | None] = {}
        """The cost of each model's dearest request, or None while its first is in flight."""
        self._one_ended = asyncio.Event()

    @property
    def left(self) -> Allowance:
        return left_of(self._allowance, self.spent)

    def check(self) -> Failure | None:
        """The cutoff, once the budget is spent."""
        calls, cost_usd = self.left
        if calls == 0:
            self.cutoff = Failure(Handling.CUTOFF, BUDGET, f"max_calls ({self._max_calls}) was reached")
        elif cost_usd == 0:
            self.cutoff = Failure(Handling.CUTOFF, BUDGET, f"max_cost_usd (${self._max_cost_usd:g}) was reached")
        return self.cutoff

    @asynccontextmanager
    async def spending(
        self, model: Hashable, estimate_usd: float, raise_if_halted: Callable[[], None]
    ) -> AsyncIterator[Bill]:
        """Make one request. It waits while the requests in flight could use up the money that is left.

        It is journalled before it is sent, so that it still counts after a `kill -9`.
        """
        while self._must_wait():
            self._one_ended.clear()
            await self._one_ended.wait()
        raise_if_halted()
        bill = Bill(expected := max(estimate_usd, self._dearest_usd.setdefault(model, None) or 0))
        self._expected_usd.append(expected)
        self.spent += Charge(requests=1)
        self._note(Charge(requests=1, cost_usd=expected))
        try:
            yield bill
        finally:
            self._expected_usd.remove(expected)
            self._dearest_usd[model] = max(self._dearest_usd[model] or 0, bill.cost_usd)
            self.spent += Charge(cost_usd=bill.cost_usd)
            self._note(Charge(cost_usd=bill.cost_usd - expected))
            self._one_ended.set()

    def _must_wait(self) -> bool:
        """Nothing starts beside a model's first request, since only its bill shows what that model costs."""
        if (cost_usd := self.left[1]) is None or not self._expected_usd:
            return False
        return None in self._dearest_usd.values() or round(sum(self._expected_usd), 9) >= cost_usd

    def _note(self, charge: Charge) -> None:
        if any(limit is not None for limit in self._allowance) and charge != Charge():
            self._journal(charge)


def left_of(allowance: Allowance, spent: Charge) -> Allowance:
    calls, cost_usd = allowance
    return calls and max(calls - spent.requests, 0), cost_usd and max(round(cost_usd - spent.cost_usd, 9), 0)


def spent_by(history: History, flow_run_id: str) -> Charge:
    """Return all that a flow run has charged to its budget, in any run."""
    sql = """
        select coalesce(sum(requests), 0) as requests, coalesce(sum(cost_usd), 0) as cost_usd from stored.charges
        semi join (from stored.runs where flow_run_id = ?) using (run_id, attempt)
    """
    return Charge(**history.query(sql, [flow_run_id])[0])
