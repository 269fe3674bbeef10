"""plan: what is still to be asked."""

from collections.abc import Sequence

from prefect import get_run_logger

from soulcheck.engine.batches import Batch, in_batches
from soulcheck.engine.context import RunContext
from soulcheck.kinds.plan import Unit
from soulcheck.store.evidence import Evidence
from soulcheck.tasks.retries import uncached_task


@uncached_task()
async def plan(
    context: RunContext, units: Sequence[Unit], evidence: Evidence
) -> tuple[Sequence[Batch], Sequence[Batch]]:
    """The batches whose replies are all stored, and the batches that still need their subjects."""
    answered: list[Unit] = []
    unanswered: list[Unit] = []
    calls = 0
    context.record(
        [row for unit in units for row in unit.given if (row.slot, row.turn) not in evidence.responses], evidence
    )
    for unit in units:
        going = (each for each in unit.conversations if unit.takes_turns or not each.transcript(evidence))
        turns_left = sum(max(len(each.driver.prompts) - len(evidence.answered(each.slot)), 0) for each in going)
        if turns_left and context.asks_subjects:
            unanswered.append(unit)
            calls += turns_left + unit.questions
        else:
            answered.append(unit)
            calls += len(context.plan.open_questions(unit, evidence))
    context.progress.planned += calls
    get_run_logger().info("Calls to make: %d.", calls)
    return in_batches(context, answered), in_batches(context, unanswered)
