"""What `serve` does about the flow runs that it left behind when it died, and those of a spec that it has lost."""

from collections.abc import Collection
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from uuid import UUID

from prefect import get_client
from prefect.client.orchestration import PrefectClient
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
_DROPPED = "Its spec is no longer served."


async def recover(layout: Layout, deployments: Collection[UUID], dropped: Collection[Path]) -> list[str]:
    """Resume the interrupted runs, but for those of the `dropped` specs, or tell why not. Says what became of each."""
    notes, history = [], open_history(layout)
    async with get_client() as client:
        for flow_run in await _flow_runs(client, deployments, ["PENDING", "RUNNING", "CANCELLING"]):
            if flow_run.state_type == StateType.CANCELLING:
                await client.set_flow_run_state(flow_run.id, Cancelled(message=_DIED), force=True)
            else:
                note = await _resume_or_tell(history, flow_run, dropped)
                await client.set_flow_run_state(flow_run.id, Crashed(message=f"{_DIED} {note}"), force=True)
                notes.append(note)
    await cancel_waiting_runs(layout, deployments, dropped, _DROPPED)
    return list(filter(None, notes))


async def cancel_waiting_runs(layout: Layout, deployments: Collection[UUID], specs: Collection[Path], why: str) -> None:
    """Cancel the flow runs that wait to work on these spec files, such as automatic resumes."""
    history = History(layout)
    async with get_client() as client:
        for flow_run in await _flow_runs(client, deployments, ["SCHEDULED"]):
            if _spec_of(history, flow_run) in specs:
                await client.set_flow_run_state(flow_run.id, Cancelled(message=why), force=True)


async def _flow_runs(client: PrefectClient, deployments: Collection[UUID], states: list[str]) -> list[FlowRun]:
    keys = {"deployment_id": {"any_": list(deployments)}, "state": {"type": {"any_": states}}}
    wanted, found = FlowRunFilter.model_validate(keys), list[FlowRun]()
    while page := await client.read_flow_runs(flow_run_filter=wanted, offset=len(found)):
        found += page
    return found


def _spec_of(history: History, flow_run: FlowRun) -> Path | None:
    given = flow_run.parameters
    with suppress(InputError, KeyError, ValueError):
        return Path(given.get("spec") or history.find(given["run_id"]).spec_path).resolve()
    return None


async def _resume_or_tell(history: History, flow_run: FlowRun, dropped: Collection[Path]) -> str:
    if "part" in flow_run.parameters:  # A share. Its parent speaks for the run.
        return ""
    try:
        if _spec_of(history, flow_run) in dropped:
            raise NoResume("its spec is no longer served")
        return f"Run {await _resume(history, flow_run)} was interrupted, and is being resumed."
    except (NoResume, InputError) as why:
        note = f'The flow run "{flow_run.name}" was interrupted, and is not resumed: {why}.'
        await notify_of_error(flow_run.parameters, note)
        return note


async def _resume(history: History, flow_run: FlowRun) -> str:
    """Resume a run with what is left of its budget, as after a cutoff, and return its id."""
    run, given = history.run_of(str(flow_run.id)), flow_run.parameters
    if run is None:
        raise NoResume("it had not begun; Retry in the Prefect UI starts it")
    if is_held(history.layout, run.run_id) or not (run.cause == INTERRUPTED or stopped_rescore(history, run.run_id)):
        raise NoResume(f"run {run.run_id} is {run.status}")
    spec = stored_spec(history.scoring(run).spec).with_budget(given.get("max_calls"), given.get("max_cost_usd"))
    left = left_of((spec.max_calls, spec.max_cost_usd), spent_by(history, str(flow_run.id)))
    await resume_later(history.layout, run, spec, left, given.get("automatic", 0), datetime.now(UTC))
    return run.run_id
