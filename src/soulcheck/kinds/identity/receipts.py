"""What an identity probe publishes: each surface's status, and neither its machine nor what it said."""

from collections.abc import Iterator

from soulcheck.checks.table import check_names
from soulcheck.kinds.identity.spec import IdentitySpec
from soulcheck.publish import formats
from soulcheck.publish.marks import Mark, Thing
from soulcheck.publish.receipts import Receipts, Source, mark_of_spec
from soulcheck.publish.text import failure_code, own_word


class IdentityReceipts(Receipts):
    def inventory(self, spec: IdentitySpec) -> Iterator[tuple[Thing, Mark]]:
        yield from super().inventory(spec)
        yield from ((Thing("check", name), mark_of_spec(spec)) for name in check_names(spec.checks))

    def results(self, source: Source) -> Iterator[formats.Result]:
        for result in source.scoring.results:
            yield self.public(
                source,
                result,
                harness=source.privacy.name("subject", result.harness),
                expect=own_word(result.expect, ("identity", "refusal")),
                code=failure_code(result.code),
                failed_checks=[source.privacy.name("check", name) for name in result.failed_checks],
            )
