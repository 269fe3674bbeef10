"""`kind: identity`: did the identity load?"""

from pathlib import Path

from soulcheck.registry import Kind
from soulcheck.results.identity import SurfaceResult

KIND = Kind(
    name="identity",
    spec=f"{__name__}.spec:IdentitySpec",
    plan=f"{__name__}.plan:IdentityPlan",
    result=SurfaceResult,
    table="identity_results",
    views=Path(__file__).parent,
    presentation=f"{__name__}.presentation:IdentityPresentation",
    events={"turned-red": lambda result: result.change == "red"},
    fit_for_baseline=lambda result: result.status not in ("cutoff", "unmeasured"),
    public_fields=("harness", "expect", "status", "change", "code", "failed_checks"),
    receipts=f"{__name__}.receipts:IdentityReceipts",
)
