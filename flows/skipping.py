"""When a deployment's new run is skipped. It is skipped before any call, and Retry starts it after all."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime, timedelta

from prefect import get_client, runtime
from prefect.client.schemas.filters import FlowRunFilter
from prefect.client.schemas.objects import FlowRun

from soulcheck.judging.questions import digest_of
from soulcheck.spec.operation import Schedule
from soulcheck.store.layout import Layout
from soulcheck.store.locks import Busy, holding
from soulcheck.tasks.prefect_objects import deployed_flow_run

FROM_SPEC = "spec-"


class Skipped(Exception):
    """The message says why the run is not made."""


def schedule_slug(schedule: Schedule | None) -> str | None:
    """The name in Prefect of a spec's schedule. Each flow run carries the name of the schedule that made it."""
    return FROM_SPEC + digest_of(schedule.model_dump())[:8] if schedule else None


def skip_if_outdated(schedule: Schedule | None) -> None:
    """Raise Skipped for a run from a schedule that its spec no longer has, or one that a later run has overtaken."""
    flow_run = deployed_flow_run()
    if not (flow_run and flow_run.auto_scheduled) or flow_run.run_count > 1:
        return
    made_by = (flow_run.created_by and flow_run.created_by.display_value) or ""
    if made_by.startswith(FROM_SPEC) and made_by != schedule_slug(schedule):
        raise Skipped("The spec's schedule has changed since this run was scheduled.")
    if _is_overtaken(flow_run):
        raise Skipped("It is late, and a later run of this deployment is due already.")


@contextmanager
def one_at_a_time(layout: Layout, *, is_new: bool) -> Iterator[None]:
    """Raise Skipped for a new run while one with the same parameters is going, so that none pile up.

    A deployment's concurrency limit would cancel a Retry too, and so replace the verdict that its flow run had.
    """
    with ExitStack() as stack:
        if flow_run := deployed_flow_run():
            given = {name: value for name, value in runtime.flow_run.parameters.items() if value}
            try:
                stack.enter_context(holding(layout, f"going-{digest_of(given)}"))
            except Busy:
                if is_new and flow_run.run_count == 1:
                    raise Skipped("A run with the same parameters is still going.") from None
        yield


def _is_overtaken(flow_run: FlowRun) -> bool:
    assert flow_run.expected_start_time, "a schedule gives each run its time"
    since = {"after_": flow_run.expected_start_time + timedelta(seconds=1), "before_": datetime.now(UTC)}
    later = {"deployment_id": {"any_": [flow_run.deployment_id]}, "expected_start_time": since}
    with get_client(sync_client=True) as client:
        found = client.read_flow_runs(flow_run_filter=FlowRunFilter.model_validate(later))
    return any(each.auto_scheduled and each.parameters == flow_run.parameters for each in found)
