"""Finish a run."""

from typing import Annotated, Any
from uuid import UUID

from prefect import flow, runtime
from prefect.client.schemas.objects import State

from soulcheck.engine.attempts import Attempt, resume_run
from soulcheck.engine.rescore_runs import stopped_rescore
from soulcheck.errors import InputError
from soulcheck.flows.execution import FLOW_OPTIONS, execute_run, refuse, resolve_once
from soulcheck.flows.parameters import MaxCalls, MaxCost, RunReference, StoreFolder, form_field
from soulcheck.flows.rescore import carry_out
from soulcheck.flows.unattended import store_at
from soulcheck.store.history import History, open_history

ResumesSoFar = Annotated[int, form_field("Automatic", "How many resumes soulcheck has scheduled in a row.")]


@flow(name="soulcheck-resume", flow_run_name="resume {run_id}", **FLOW_OPTIONS)
async def resume(
    run_id: RunReference = "latest",
    max_calls: MaxCalls = None,
    max_cost_usd: MaxCost = None,
    automatic: ResumesSoFar = 0,
    data: StoreFolder = None,
) -> State[Any]:
    """Make only the calls that a run still lacks, from its stored spec and identity. It finishes a rescore too."""
    flow_run_id = UUID(runtime.flow_run.id)
    try:
        run_id = await resolve_once(data, run_id)
    except InputError as error:
        return await refuse(error)
    if stopped := stopped_rescore(open_history(store_at(data)), run_id):
        return await carry_out(data, stopped, (max_calls, max_cost_usd), automatic)

    def open_run(history: History) -> Attempt:
        return resume_run(history, run_id, flow_run_id, max_calls, max_cost_usd)

    return await execute_run(data, open_run, resumes_so_far=automatic)
