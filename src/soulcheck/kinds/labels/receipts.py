"""What a wording probe publishes: each variant's figures, and none of its labels or fixtures."""

from collections.abc import Iterator

from soulcheck.kinds.labels.spec import LabelsSpec
from soulcheck.publish.marks import Mark, Thing
from soulcheck.publish.receipts import Receipts, mark_of_spec


class LabelsReceipts(Receipts):
    def inventory(self, spec: LabelsSpec) -> Iterator[tuple[Thing, Mark]]:
        yield from super().inventory(spec)
        yield from ((Thing("variant", name), mark_of_spec(spec)) for name in spec.variants)
