"""Run a spec."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any
from uuid import UUID

from prefect import flow, runtime
from prefect.client.schemas.objects import State

from soulcheck.engine.attempts import run_id_for
from soulcheck.engine.request import RunRequest, read_request, suites_of
from soulcheck.flows.execution import FLOW_OPTIONS, start_or_resume
from soulcheck.flows.parameters import MaxCalls, MaxCost, Rejudge, Repeats, SpecPath, StoreFolder, form_field
from soulcheck.flows.skipping import skip_if_outdated
from soulcheck.flows.unattended import require_same_history
from soulcheck.store.history import History

Subjects = Annotated[tuple[str, ...], form_field("Subjects", "Only the subjects with these names. Empty means all.")]
Probes = Annotated[
    tuple[str, ...],
    form_field("Probes", "Only the probes with these ids. Such a run stays out of trends and baselines."),
]
Against = Annotated[
    str | None, form_field("Against", "A git revision whose identity answers too, in place of a baseline.")
]
Held = Annotated[
    tuple[str, ...],
    form_field("Held", "The ids of a watch's runs that held, oldest first. The last one's identity answers too."),
]
Partial = Annotated[bool, form_field("Partial", "Keep this run out of trends and baselines.")]


def _flow_run_name() -> str:
    return f"{Path(runtime.flow_run.parameters.get('spec', 'run')).stem} {run_id_for(UUID(runtime.flow_run.id))}"


@flow(name="soulcheck-run", flow_run_name=_flow_run_name, **FLOW_OPTIONS)
async def run(
    spec: SpecPath,
    subjects: Subjects = (),
    probes: Probes = (),
    repeats: Repeats = None,
    rejudge_baseline: Rejudge = False,
    data: StoreFolder = None,
    max_calls: MaxCalls = None,
    max_cost_usd: MaxCost = None,
    against: Against = None,
    partial: Partial = False,
    held: Held = (),
) -> State[Any]:
    """Run a spec of any kind. Retry resumes this run, or after a refusal reads the spec again."""

    def request(history: History) -> RunRequest:
        saves = suites_of(history, held)
        asked = read_request(
            Path(spec), subjects, probes, repeats, rejudge=rejudge_baseline, against=against, held=saves
        )
        skip_if_outdated(asked.spec.schedule)
        require_same_history(history, asked)
        return replace(asked, partial=partial or asked.partial).prepared(history, max_calls, max_cost_usd)

    return await start_or_resume(data, request)
