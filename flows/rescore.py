"""Judge a run again, or every run of its spec."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Annotated, Any
from uuid import UUID

from prefect import flow, get_run_logger, runtime
from prefect.client.schemas.objects import State

from soulcheck.engine.attempts import rescore_run, resume_run
from soulcheck.engine.budget import Allowance
from soulcheck.engine.context import RunContext
from soulcheck.engine.rescore_runs import new_rescore, rescore_begun_by, runs_left, runs_to_rescore, runs_unreached
from soulcheck.engine.rescoring import LAPSED
from soulcheck.errors import InputError
from soulcheck.flows.execution import BAD_INPUT, FLOW_OPTIONS, execute_run, refuse, resolve_once
from soulcheck.flows.parameters import MaxCalls, MaxCost, RunReference, StoreFolder, form_field
from soulcheck.flows.unattended import store_at
from soulcheck.records import Rescore
from soulcheck.store.evidence import Evidence
from soulcheck.store.history import History, open_history

CorrectedSpecPath = Annotated[str | None, form_field("Spec", "The corrected spec. None means the run's own file.")]
Note = Annotated[str | None, form_field("Note", "Why it is rescored. Stored with the scoring.")]
Fresh = Annotated[bool, form_field("Fresh", "Ask the judges again even where nothing changed.")]
AllRuns = Annotated[bool, form_field("All runs", "Rescore every run of that run's spec, the oldest first.")]


@flow(name="soulcheck-rescore", flow_run_name="rescore {run_id}", **FLOW_OPTIONS)
async def rescore(
    run_id: RunReference = "latest",
    spec: CorrectedSpecPath = None,
    note: Note = None,
    fresh: Fresh = False,
    data: StoreFolder = None,
    all_runs: AllRuns = False,
    max_calls: MaxCalls = None,
    max_cost_usd: MaxCost = None,
) -> State[Any]:
    """Add a scoring to a run's stored responses. No subject is called, and the original scoring stays."""
    try:
        history = open_history(store_at(data))
        if (asked := rescore_begun_by(history, runtime.flow_run.id)) is None:
            path, run_ids, skipped = runs_to_rescore(history, run_id, Path(spec) if spec else None, all_runs=all_runs)
            for name, why in skipped.items():
                get_run_logger().warning("Run %s is left as it is: %s", name, why)
            asked = new_rescore(history, runtime.flow_run.id, run_ids, path, note, fresh=fresh)
        await resolve_once(data, asked.run_ids[-1])
    except InputError as error:
        return await refuse(error)
    return await carry_out(data, asked, (max_calls, max_cost_usd))


async def carry_out(data: str | None, asked: Rescore, allowance: Allowance, resumes_so_far: int = 0) -> State[Any]:
    """Do what is left of a rescore, run by run and within one budget. Its latest run gives the final state."""
    flow_run_id, history = UUID(runtime.flow_run.id), open_history(store_at(data))
    unreached, run_ids = runs_unreached(history, asked), runs_left(history, asked) or [asked.run_ids[-1]]
    was_cut_off, notes = False, list[str]()

    @contextmanager
    def open_run(run_id: str, history: History) -> Iterator[tuple[RunContext, Evidence]]:
        nonlocal allowance, was_cut_off
        if run_id in unreached or history.find(run_id).refused:
            attempt = rescore_run(history, run_id, flow_run_id, asked, allowance)
        else:
            attempt = resume_run(history, run_id, flow_run_id, *allowance, asks_subjects=False)
        with attempt as (context, evidence):
            yield context, evidence
        allowance, was_cut_off = context.dispatcher.budget.left, bool(context.dispatcher.cutoffs)
        notes.extend(f"Run {run_id}: {each}" for each in context.run.warnings if each.startswith(LAPSED))

    for done, run_id in enumerate(run_ids, 1):
        is_news = run_id == asked.run_ids[-1]  # Old verdicts are no news.
        state = await execute_run(data, partial(open_run, run_id), resumes_so_far=resumes_so_far, announce=is_news)
        if (was_cut_off or state.name == BAD_INPUT) and done < len(run_ids):
            notes.append(f"A resume goes on to the {len(run_ids) - done} later runs.")
            break
    state.message = " ".join([state.message or "", *notes])
    return state
