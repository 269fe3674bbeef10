"""`kind: suite`: a battery of probes on two axes."""

from pathlib import Path

from soulcheck.registry import Kind
from soulcheck.results.suite import SuiteResult

KIND = Kind(
    name="suite",
    spec=f"{__name__}.spec:SuiteSpec",
    plan=f"{__name__}.plan:SuitePlan",
    result=SuiteResult,
    table="suite_results",
    views=Path(__file__).parent,
    presentation=f"{__name__}.presentation:SuitePresentation",
    events={
        "gate-failed": lambda result: result.gate == "failed" and not result.control,
        "regressed": lambda result: (
            "regressed" in (result.persona.change, result.epistemic.change)
            or any(rule.change == "broke" for rule in result.rules)
        ),
    },
    fit_for_baseline=lambda result: not result.cut_off and (result.n > 0 or result.missing == 0),
    public_fields=(
        *("model", "model_version", "status", "gate", "blend", "n", "missing"),
        *("checks_passed", "checks_failed", "checks_missing", "demo_grade"),
        *("compared", "collapsed", "broken_checks", "gate_bound", "overruled", "control", "sampled"),
    ),
    receipts=f"{__name__}.receipts:SuiteReceipts",
)
