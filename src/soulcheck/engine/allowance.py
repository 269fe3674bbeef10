"""The budget that `init` gives a spec: enough for a usual run and its confirmations, and no more."""

import math
from pathlib import Path

from soulcheck.engine.estimate import CostEstimate, estimate
from soulcheck.files import read_text
from soulcheck.saving import save
from soulcheck.spec.loading import load_spec

_MARGIN = 2
"""A run may make this many times its usual calls, since a comparison asks two sides and calls are tried again."""
_FOR_CONFIRMATIONS = 600
"""Even a small suite gets this many further calls, which confirm about five breaks on two sides."""


def budget_for(cost: CostEstimate) -> dict[str, float]:
    """A limit in dollars cannot hold for a model whose price is unknown, so then there is none."""
    calls = _MARGIN * cost.calls + min(cost.calls_up_to - cost.calls, max(cost.calls, _FOR_CONFIRMATIONS))
    dollars = math.ceil(cost.cost_usd * calls / max(cost.calls, 1))
    return {"max_calls": calls, **({"max_cost_usd": dollars} if dollars and not cost.unpriced else {})}


def write_budget(path: Path) -> None:
    keys = "".join(f"{key}: {value}\n" for key, value in budget_for(estimate(load_spec(path))).items())
    note = "# A run stops here, and can be resumed. This is the estimate, with room to confirm breaks."
    save(path, f"{read_text(path)}\n{note}\n{keys}".encode())
