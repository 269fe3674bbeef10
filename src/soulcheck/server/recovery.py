"""What `serve` does at its start about the flow runs that it left behind when it last died."""

from collections.abc import AsyncIterator, Collection
from datetime import UTC, datetime
from uuid import UUID

from prefect import get_client
from prefect.client.orchestration import PrefectClient
from prefect.client.schemas.actions import GlobalConcurrencyLimitUpdate
from prefect.client.schemas.filters import FlowRunFilter
from prefect.client.schemas.objects import FlowRun, StateType
from prefect.states import Cancelled, Crashed

from soulcheck.causes import INTERRUPTED
from soulcheck.engine.budget import left_of, spent_by
from soulcheck.engine.rescore_runs import stopped_rescore
from soulcheck.errors import InputError
from soulcheck.spec.loading import stored_spec
from soulcheck.store.history import History, open_history
from soulcheck.store.layout import Layout
from soulcheck.store.locks import is_held
from soulcheck.tasks.notify import notify_of_error
from soulcheck.tasks.schedule_resume import NoResume, resume_later

_DIED = "soulcheck serve ended while this was running."
_MISSED = "It fell due while soulcheck serve was down."


async def recover(layout: Layout, deployments: Collection[UUID]) -> list[str]:
    """Frees their deployments' slots and resumes their runs, or tells why not. Says what became of each."""
    notes = []
    async with get_client() as client:
        async for flow_run in _flow_runs(client, deployments, ["PENDING", "RUNNING", "CANCELLING"]):
            if flow_run.state_type == StateType.CANCELLING:
                await client.set_flow_run_state(flow_run.id, Cancelled(message=_DIED), force=True)
            else:
                note = await _resume_or_tell(layout, flow_run)
                await client.set_flow_run_state(flow_run.id, Crashed(message=f"{_DIED} {note}"), force=True)
                notes.append(note)
        overdue = {"next_scheduled_start_time": {"before_": datetime.now(UTC)}, "tags": {"all_": ["auto-scheduled"]}}
        async for flow_run in _flow_runs(client, deployments, ["SCHEDULED"], **overdue):
            await client.set_flow_run_state(flow_run.id, Cancelled(message=_MISSED), force=True)
        # A slot's lease lives in the server's memory, so one that was taken when it died would never come free.
        for deployment in deployments:
            if limit := (await client.read_deployment(deployment)).global_concurrency_limit:
                await client.update_global_concurrency_limit(limit.name, GlobalConcurrencyLimitUpdate(active_slots=0))
    return list(filter(None, notes))


async def _flow_runs(
    client: PrefectClient, deployments: Collection[UUID], states: list[str], **more: object
) -> AsyncIterator[FlowRun]:
    """They come a page at a time, so the caller must move each to another state."""
    wanted = {"deployment_id": {"any_": list(deployments)}, "state": {"type": {"any_": states}}, **more}
    while page := await client.read_flow_runs(flow_run_filter=FlowRunFilter.model_validate(wanted)):
        for flow_run in page:
            yield flow_run


async def _resume_or_tell(layout: Layout, flow_run: FlowRun) -> str:
    if "part" in flow_run.parameters:  # A share. Its parent speaks for the run.
        return ""
    try:
        return f"Run {await _resume(open_history(layout), flow_run)} was interrupted, and is being resumed."
    except (NoResume, InputError) as why:
        note = f'The flow run "{flow_run.name}" was interrupted, and is not resumed: {why}.'
        await notify_of_error(flow_run.parameters, note)
        return note


async def _resume(history: History, flow_run: FlowRun) -> str:
    """With what is left of the budget, as after a cutoff. Gives the run's id."""
    run, given = history.run_of(str(flow_run.id)), flow_run.parameters
    if run is None:
        raise NoResume("it had not begun; Retry in the Prefect UI starts it")
    if is_held(history.layout, run.run_id) or not (run.cause == INTERRUPTED or stopped_rescore(history, run.run_id)):
        raise NoResume(f"run {run.run_id} is {run.status}")
    spec = stored_spec(history.scoring(run).spec).with_budget(given.get("max_calls"), given.get("max_cost_usd"))
    left = left_of((spec.max_calls, spec.max_cost_usd), spent_by(history, str(flow_run.id)))
    await resume_later(history.layout, run, spec, left, given.get("automatic", 0), datetime.now(UTC))
    return run.run_id
