"""schedule resume: run the rest later, when the provider's quota has reset."""

from datetime import UTC, datetime, timedelta

from prefect import get_run_logger
from prefect.deployments import arun_deployment

from soulcheck.engine.budget import Allowance
from soulcheck.engine.context import RunContext
from soulcheck.records import Run
from soulcheck.report.words import moment
from soulcheck.spec.base import Spec
from soulcheck.store.layout import Layout
from soulcheck.tasks.prefect_objects import find_deployment
from soulcheck.tasks.retries import uncached_task

# Clocks differ, and a resume that comes early spends one of its tries.
_MARGIN = timedelta(seconds=5)


class NoResume(Exception):
    """The message says why none is scheduled."""


@uncached_task()
async def schedule_resume(context: RunContext, resumes_so_far: int) -> datetime | None:
    """Schedule one resume, with what is left of the budget, and give its time. Without one, the user must resume."""
    run, spec, now = context.run, context.spec, datetime.now(UTC)
    # A worker's part of the budget can be spent while the whole is not.
    budget = (0, 0) if context.dispatcher.budget.cutoff else context.dispatcher.budget.left
    when = max(run.reset_at, now) + _MARGIN if run.reset_at else now + timedelta(seconds=spec.auto_resume.wait)
    try:
        await resume_later(context.history.layout, run, spec, budget, resumes_so_far, when)
    except NoResume as why:
        get_run_logger().warning("No resume is scheduled: %s", why)
        return None
    get_run_logger().info("A resume is scheduled for %s", moment(when))
    return when


async def resume_later(
    layout: Layout, run: Run, spec: Spec, budget: Allowance, resumes_so_far: int, when: datetime
) -> None:
    """Schedule the run's resume. Raises NoResume."""
    if 0 in budget:
        raise NoResume("the budget is spent")
    if resumes_so_far >= spec.auto_resume.times:
        raise NoResume(f"auto_resume allows {spec.auto_resume.times} in a row")
    if (deployment := await find_deployment("soulcheck-resume")) is None:
        raise NoResume("there is no soulcheck-resume deployment")
    parameters = {"run_id": run.run_id, "data": str(layout.root), "automatic": resumes_so_far + 1}
    await arun_deployment(
        deployment,
        parameters={**parameters, "max_calls": budget[0], "max_cost_usd": budget[1]},
        flow_run_name=f"resume {run.run_id}",
        scheduled_time=when,
        idempotency_key=f"{run.run_id}-{run.attempt}",
        timeout=0,
        as_subflow=False,
    )
