"""Splitting work into batches. A task for each call would cost more than the call."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence

from soulcheck.engine.context import RunContext
from soulcheck.engine.replies import ended_by
from soulcheck.kinds.plan import Unit
from soulcheck.records import Judgement, Response
from soulcheck.spec.targets import Target
from soulcheck.store.evidence import Evidence
from soulcheck.targets.failures import CallFailed, Failure, Handling

CALLS_PER_BATCH = 25


class Batch:
    """What one task works on, and how its calls have gone. Not a dataclass, which Prefect would copy."""

    def __init__(self, context: RunContext, units: list[Unit]) -> None:
        self.number = next(context.progress.batch_numbers)
        self.units = units
        self.done: set[Hashable] = set()
        """The keys of the calls and checks that this attempt at the run will not repeat."""
        self.to_retry: list[Failure] = []
        self.failed_rows: list[Response | Judgement] = []
        self._context = context
        self._failure_counts: Counter[Hashable] = Counter()

    def record_final(self, call_key: Hashable, row: Response | Judgement, evidence: Evidence) -> None:
        """Store how a call ended, with or without an answer."""
        self._context.record([row], evidence)
        self._context.progress.count(row)
        self.done.add(call_key)
        if row.status != "ok":
            self.failed_rows.append(row)

    def retry_or_record_failure(
        self, call_key: Hashable, target: Target, failed: CallFailed, row: Response | Judgement, evidence: Evidence
    ) -> None:
        """Store a failure, unless the call stays open for a retry or a resume. Then only a billed one is stored."""
        context, failure, row = self._context, failed.failure, ended_by(failed, row)
        self._failure_counts[call_key] += 1
        if failure.handling is Handling.RETRY and self._failure_counts[call_key] <= context.spec.retries:
            self.to_retry.append(failure)
            context.progress.retries += 1
        elif failure.handling is not Handling.STOP:
            if failure.handling is Handling.RETRY:
                context.dispatcher.note_retries_used_up(target, failure)
            return self.record_final(call_key, row, evidence)
        if row.usage:
            context.record([row], evidence)
            context.progress.cost_usd += row.usage.cost_usd or 0.0
        return None


def in_batches(context: RunContext, units: Iterable[Unit]) -> Sequence[Batch]:
    batches: list[Batch] = []
    calls = CALLS_PER_BATCH
    for unit in units:
        if calls >= CALLS_PER_BATCH:
            batches.append(Batch(context, []))
            calls = 0
        batches[-1].units.append(unit)
        calls += max(unit.turns, unit.questions, 1)
    return batches
