"""What every flow does around the pipeline: open a run, tell people how it went, and end in a state that says so."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Any
from uuid import UUID

from prefect import get_client, runtime, tags
from prefect.client.schemas.objects import State
from prefect.exceptions import Pause
from prefect.states import Cancelled, Completed, Failed

from soulcheck.engine.attempts import AlreadyComplete, Attempt, resume_run, retry_refused_run, start_run
from soulcheck.engine.context import RunContext
from soulcheck.engine.lifeline import end_with_serve
from soulcheck.engine.request import RunRequest
from soulcheck.errors import InputError, Unchanged
from soulcheck.flows.advice import step_after
from soulcheck.flows.pausing import pausable, wait_out_pause
from soulcheck.flows.pipeline import evaluate
from soulcheck.flows.skipping import Skipped, one_at_a_time
from soulcheck.flows.unattended import store_at
from soulcheck.records import Run
from soulcheck.report.presentation import headline
from soulcheck.report.words import Deployed
from soulcheck.results import Summary
from soulcheck.spec.loading import stored_spec
from soulcheck.store.evidence import Evidence
from soulcheck.store.history import History, open_history
from soulcheck.tasks.notify import check_notification_block, notify, notify_of_crash, notify_of_error
from soulcheck.tasks.publish import NotPublished, publish
from soulcheck.tasks.schedule_resume import schedule_resume

BAD_INPUT, UNCHANGED = "BadInput", "Unchanged"
FLOW_OPTIONS: dict[str, Any] = {"persist_result": False, "on_crashed": [notify_of_crash]}
_STATE_NAMES = {"passed": "Passed", "failed": "Failed", "cutoff": "CutOff"}


async def execute_run(
    data: str | None, open_run: Callable[[History], Attempt], *, resumes_so_far: int = 0, announce: bool = True
) -> State[Any]:
    """Open a run, evaluate it, and end in the Prefect state that says how it went."""
    end_with_serve()
    try:
        return await _execute(data, open_run, resumes_so_far, announce=announce)
    except Pause:
        raise Pause(state=await wait_out_pause()) from None


async def _execute(
    data: str | None, open_run: Callable[[History], Attempt], resumes_so_far: int, *, announce: bool
) -> State[Any]:
    deployed, context = Deployed() if runtime.deployment.id else None, None
    try:
        history = open_history(store_at(data))
        with open_run(history) as (context, evidence), tags(*await _label_flow_run(context.run)):
            await check_notification_block(context, unattended=bool(deployed))
            async with pausable(context):
                summary = await evaluate(context, evidence)
            if deployed and context.dispatcher.cutoffs:
                deployed = Deployed(resume_at=await schedule_resume(context, resumes_so_far))
            if announce or context.dispatcher.cutoffs:
                await notify(context.spec, summary, deployed)
    except AlreadyComplete as complete:
        await _label_flow_run(complete.run)
        summary = history.summary(complete.run)
        if announce and complete.run.flow_run_id == runtime.flow_run.id and runtime.flow_run.run_count == 1:
            # This is no Retry, so the flow run was paused between its verdict and the telling.
            await notify(stored_spec(history.scoring(complete.run).spec), summary, deployed)
    except Skipped as why:
        return Cancelled(name="Skipped", message=f"{why} No call was made. Retry starts it all the same.")
    except Unchanged as unchanged:
        return Completed(name=UNCHANGED, message=str(unchanged))
    except InputError as error:
        return await refuse(error, context)
    except Exception as error:
        message = (
            f"soulcheck itself failed ({type(error).__name__}), so there is no verdict. The flow run's log has more."
        )
        await notify_of_error(runtime.flow_run.parameters, message, context)
        raise
    return await _final_state(history, summary, deployed)


async def start_or_resume(data: str | None, read_request: Callable[[History], RunRequest]) -> State[Any]:
    """Start a new run, unless this flow run already has one: then it is being retried, and goes on with that."""
    flow_run_id = UUID(runtime.flow_run.id)

    @contextmanager
    def open_run(history: History) -> Iterator[tuple[RunContext, Evidence]]:
        attempt: AbstractContextManager[tuple[RunContext, Evidence]]
        if (run := history.run_of(str(flow_run_id))) is None:
            attempt = start_run(history, read_request(history), flow_run_id)
        elif run.refused:
            attempt = retry_refused_run(history, run, read_request(history), flow_run_id)
        else:
            attempt = resume_run(history, run.run_id, flow_run_id)
        with one_at_a_time(history.layout, is_new=run is None), attempt as opened:
            yield opened

    return await execute_run(data, open_run)


async def resolve_once(data: str | None, name: str) -> str:
    """The id of the run that `name` means. It replaces the flow run's parameter, so that a Retry takes the same run."""
    run_id = open_history(store_at(data)).find(name).run_id
    if run_id != runtime.flow_run.parameters.get("run_id"):
        async with get_client() as client:
            parameters = {**runtime.flow_run.parameters, "run_id": run_id}
            await client.update_flow_run(UUID(runtime.flow_run.id), parameters=parameters)
    return run_id


async def refuse(error: InputError, context: RunContext | None = None) -> State[Any]:
    """End on a fault in the spec or the set-up."""
    message = str(error)
    if runtime.deployment.id:
        step = step_after(error, runtime.flow_run.parameters, has_begun=context is not None)
        message = f"{message} {step}" if message.endswith((".", "?")) else f"{message}. {step}"
    if runtime.deployment.id or context:
        # What stopped a run may quote a program's answer.
        told = headline(context.history.summary(context.run)) if context and context.run.missing else message
        await notify_of_error(runtime.flow_run.parameters, f"There is no verdict: {told}", context)
    return Failed(name=BAD_INPUT, message=message)


async def _final_state(history: History, summary: Summary, deployed: Deployed | None) -> State[Any]:
    """The verdict is stored by now, so a failure to publish changes only the state of the flow run."""
    message = headline(summary, deployed)
    if deployed and (settings := stored_spec(history.scoring(history.find(summary.run_id)).spec).publish):
        try:
            await publish(history.layout, summary.spec, settings.out)
        except NotPublished as stopped:
            message += f" Not published: {stopped}"
            await notify_of_error({"run_id": summary.run_id, "data": history.layout.root}, message)
            return Failed(name="NotPublished", message=message)
    state = Completed if summary.status == "passed" else Failed
    return state(name=_STATE_NAMES.get(summary.status, "Incomplete"), message=message)


async def _label_flow_run(run: Run) -> list[str]:
    """Tag the flow run, and put the run's id in place of the last word of its name."""
    run_tags = ["soulcheck", run.kind, run.spec]
    name = f"{(runtime.flow_run.name or '').rpartition(' ')[0] or run.spec} {run.run_id}"
    async with get_client() as client:
        all_tags = sorted({*runtime.flow_run.tags, *run_tags})
        await client.update_flow_run(UUID(runtime.flow_run.id), name=name, tags=all_tags)
    return run_tags
