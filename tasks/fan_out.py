"""fan out: have the workers of a work pool generate and judge."""

import asyncio
from dataclasses import asdict
from typing import Any
from uuid import UUID

from prefect import get_client, get_run_logger
from prefect.client.schemas.objects import State
from prefect.deployments import arun_deployment
from prefect.states import Crashed

from soulcheck.engine import workers
from soulcheck.engine.context import RunContext
from soulcheck.engine.workers import Share
from soulcheck.store.evidence import Evidence
from soulcheck.store.locks import shares_at_work
from soulcheck.tasks.prefect_objects import find_deployment
from soulcheck.tasks.retries import uncached_task

_POLL_S = 1
# A share frees its lock a moment before it tells Prefect that it has ended.
_POLLS_UNTIL_DEAD = 10
# Counted only while no share of the run is at work, so a share may wait for a busy worker as long as it takes.
_POLLS_UNTIL_UNCLAIMED = 1800


@uncached_task()
async def fan_out(context: RunContext, stage: int, batch_count: int) -> Evidence | None:
    """Run a stage as one flow run per share, and give the evidence. None if no deployment can run them."""
    if (deployment := await find_deployment("soulcheck-share")) is None:
        context.warn(
            "workers is set, but this Prefect server has no soulcheck-share deployment; one process did it all."
        )
        return None
    context.journal.seal()
    shares = workers.split_into_shares(context, stage, batch_count)
    await asyncio.gather(*(_run_share(context, deployment, share) for share in shares))
    return workers.collect_stage(context, shares[0])


async def _run_share(context: RunContext, deployment: UUID, share: Share) -> None:
    name = f"{context.spec.name} {share.run_id} share {share.index + 1} of {share.count}"
    parameters = {"part": asdict(share), "data": str(context.history.layout.root)}
    flow_run = await arun_deployment(deployment, parameters=parameters, flow_run_name=name, timeout=0)
    state = await _wait_for_final_state(context, share, flow_run.id)
    # Prefect may call a share ended while its process still writes, and sealing that journal would lose calls.
    while workers.is_running(context, share):
        await asyncio.sleep(_POLL_S)
    if not state.is_completed():
        context.lost_a_share = True
        warning = f"Share {share.index + 1} ended as {state.name}"
        get_run_logger().warning("%s: %s", warning, state.message)
        context.warn(f"{warning}; its flow run in Prefect says why.")


async def _wait_for_final_state(context: RunContext, share: Share, flow_run_id: UUID) -> State[Any]:
    """Wait for a share's final state, and mark it as crashed if its process died or no worker took it."""
    polls_dead = polls_unclaimed = 0
    async with get_client() as client:
        while not ((state := (await client.read_flow_run(flow_run_id)).state) and state.is_final()):
            await asyncio.sleep(_POLL_S)
            if workers.has_begun(context, share):
                polls_dead = 0 if workers.is_running(context, share) else polls_dead + 1
            else:
                polls_unclaimed = 0 if shares_at_work(context.history.layout, share.run_id) else polls_unclaimed + 1
            if polls_dead >= _POLLS_UNTIL_DEAD or polls_unclaimed >= _POLLS_UNTIL_UNCLAIMED:
                cause = "Its process died." if polls_dead else "No worker began it; is one running, with a free slot?"
                await client.set_flow_run_state(flow_run_id, Crashed(message=cause), force=True)
    return state
