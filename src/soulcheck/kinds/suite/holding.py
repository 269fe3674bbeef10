"""How one subject of a suite is held to a claim: against the other side where one can be asked, and else alone."""

from dataclasses import dataclass, field

from soulcheck.causes import NOT_ASKED_AGAIN
from soulcheck.kinds.suite.scores import with_gap
from soulcheck.kinds.suite.sides import further, incumbent_side, older_side
from soulcheck.kinds.suite.spec import SuiteSpec
from soulcheck.probing import claims
from soulcheck.probing.claims import Claim, Finding, Replies
from soulcheck.probing.side import Side
from soulcheck.probing.tally import first_missing
from soulcheck.records import Slot
from soulcheck.results.suite import SuiteResult
from soulcheck.store.evidence import Evidence


@dataclass
class Holder:
    """It remembers what its claims lack, which is what the run asks next, or else the gap in its result."""

    spec: SuiteSpec
    side: Side
    evidence: Evidence
    repeats: int
    _open: list[Finding] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.can_ask_again = self.spec.confirm > 0 and self.side.subject.recorded is None
        self.other = older_side(self.spec, self.side.subject) or self._incumbent()

    def _incumbent(self) -> Side | None:
        """A retired model refuses its calls, and its stored replies then stand in."""
        if (side := incumbent_side(self.spec)) is None:
            return None
        own = (row for row in self.evidence.responses.values() if row.variant in (side.variant, further(side).variant))
        return None if any(row.status == "error" for row in own) else side

    def replies(self, claim: Claim, side: Side | None = None) -> Replies:
        side = side or self.side
        return Replies(claim, self.evidence, side, further(side), self.repeats)

    def hold(self, claim: Claim, *, compare: bool) -> Finding:
        if compare and self.other:
            return self._noted(claims.compared(self.replies(claim), self.replies(claim, self.other)))
        return self._noted((claims.confirmed if self.can_ask_again else claims.as_it_stands)(self.replies(claim)))

    def hold_bare(self, claim: Claim, bare: Side) -> Finding:
        return self._noted(claims.without_the_identity(Replies(claim, self.evidence, bare, bare, 0)))

    def _noted(self, finding: Finding) -> Finding:
        if finding.is_broken is None:
            self._open.append(finding)
        return finding

    def wanted(self) -> list[tuple[Slot, bool]]:
        """Return the slots that the open claims lack, and whether each needs a judge."""
        return [(tally.slots[0], bool(tally.judges)) for finding in self._open for tally in finding.lacks]

    def with_gaps(self, result: SuiteResult) -> SuiteResult:
        """Return the result, unfinished if a claim is open. A bare subject that was never asked fails nothing."""
        cut_off, cause = first_missing([tally for finding in self._open for tally in finding.lacks])
        is_in_doubt = any(not finding.own.side.subject.control for finding in self._open)
        return with_gap(result, cut_off, cause or (NOT_ASKED_AGAIN if is_in_doubt else None))
