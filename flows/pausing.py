"""Pause in the Prefect UI: the calls stop, and the run goes on at Resume or when the pause's time is up.

Prefect itself stops a flow only between tasks, and fails one whose time is up, although its dialog says otherwise.
"""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from datetime import UTC, datetime
from typing import Any
from uuid import UUID

import httpx
from prefect import get_client, runtime
from prefect.client.schemas.objects import State
from prefect.exceptions import ObjectNotFound, Pause
from prefect.states import Suspended

from soulcheck.engine.context import RunContext
from soulcheck.engine.dispatcher import Dispatcher
from soulcheck.errors import InputError
from soulcheck.records import Charge
from soulcheck.report.words import moment
from soulcheck.targets.failures import Failure, Handling
from soulcheck.tasks.prefect_objects import deployed_flow_run

PAUSED = Failure(Handling.STOP, "paused", "the run was paused in the Prefect UI; `soulcheck resume` finishes it")
_POLL_S = 1.0


@asynccontextmanager
async def pausable(context: RunContext) -> AsyncIterator[None]:
    """Raise Pause if the flow run is paused, once the calls in flight are stored. One budget spans the pause."""
    if not (flow_run := deployed_flow_run()):
        yield
        return
    dispatcher = context.dispatcher
    # Retry raises the count and so has the budget afresh. Resume leaves the count as it is.
    calls, cost = (f"soulcheck.{context.run.run_id}.{flow_run.run_count}.{what}" for what in ("calls", "cost"))
    budget, labels = dispatcher.budget, flow_run.labels
    budget.spent += Charge(requests=int(labels.get(calls, 0)), cost_usd=float(labels.get(cost, 0)))
    try:
        async with stopping_when_paused(dispatcher, flow_run.id):
            yield
    except (Pause, InputError) as stopped:
        if isinstance(stopped, InputError) and dispatcher.stop_reason != PAUSED:
            raise
        async with get_client() as client:
            await client.update_flow_run_labels(
                flow_run.id, {calls: budget.spent.requests, cost: budget.spent.cost_usd}
            )
        raise Pause from None


@asynccontextmanager
async def stopping_when_paused(dispatcher: Dispatcher, flow_run_id: UUID) -> AsyncIterator[None]:
    """Meanwhile, the dispatcher starts no call once that flow run has been paused."""

    async def watch() -> None:
        while not dispatcher.stop_reason:
            with suppress(httpx.HTTPError, ObjectNotFound):  # A server that is restarting is asked again.
                state = await _state_without_expiry(flow_run_id)
                if state.is_paused() or state.name == "Resuming":
                    dispatcher.stop_reason = dispatcher.stop_reason or PAUSED
            await asyncio.sleep(_POLL_S)

    watching = asyncio.create_task(watch())
    try:
        yield
    finally:
        watching.cancel()


async def wait_out_pause() -> State[Any]:
    """Resume this flow run when its pause is over, unless someone does so first. Gives the state that it was in."""
    flow_run_id = UUID(runtime.flow_run.id)
    paused = state = await _state_without_expiry(flow_run_id)
    if state.is_running():
        paused = Suspended(message="One of its shares was paused, and so is the whole run. It goes on at Resume.")
        async with get_client() as client:
            await client.set_flow_run_state(flow_run_id, paused, force=True)
    while state.is_paused() and (until := state.state_details.scheduled_time):
        if until <= datetime.now(UTC):
            async with get_client() as client:
                await client.resume_flow_run(flow_run_id)
            break
        await asyncio.sleep(_POLL_S)
        with suppress(httpx.HTTPError):
            state = await _state_without_expiry(flow_run_id)
    return paused


async def _state_without_expiry(flow_run_id: UUID) -> State[Any]:
    """The flow run's state. A pause's timeout becomes its `scheduled_time`, on which Prefect does not act."""
    async with get_client() as client:
        state = (await client.read_flow_run(flow_run_id)).state
        assert state, "a flow run that has begun has a state"
        if state.is_paused() and (until := state.state_details.pause_timeout):
            state = Suspended(message=f"What was answered is stored. It goes on at {moment(until)}, or at Resume.")
            state.state_details.scheduled_time = until
            await client.set_flow_run_state(flow_run_id, state, force=True)
    return state
