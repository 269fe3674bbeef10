"""`kind: labels`: does the wording of the labels change what a model extracts?"""

from pathlib import Path

from soulcheck.registry import Kind
from soulcheck.results.labels import WordingResult

KIND = Kind(
    name="labels",
    spec=f"{__name__}.spec:LabelsSpec",
    plan=f"{__name__}.plan:LabelsPlan",
    result=WordingResult,
    table="labels_results",
    views=Path(__file__).parent,
    presentation=f"{__name__}.presentation:LabelsPresentation",
    public_fields=(
        *("variant", "verdict", "adherence", "recall", "delta", "interval", "p"),
        *("accuracy", "unscorable", "n", "missing"),
    ),
    receipts=f"{__name__}.receipts:LabelsReceipts",
)
