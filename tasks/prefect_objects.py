"""Naming things in Prefect, and finding the deployments that a run hands work to."""

import re
from uuid import UUID

from prefect import get_client
from prefect.client.schemas.filters import FlowFilter, FlowFilterName
from prefect.client.schemas.objects import FlowRun
from prefect.context import FlowRunContext


def slug(name: str) -> str:
    """A name in the letters that Prefect allows in keys."""
    return re.sub(r"[^a-z0-9]+", "-", name.lower()).strip("-") or "spec"


def deployed_flow_run() -> FlowRun | None:
    """This flow run, if a deployment started it."""
    flow_run = context.flow_run if (context := FlowRunContext.get()) else None
    return flow_run if flow_run and flow_run.deployment_id else None


async def find_deployment(flow_name: str) -> UUID | None:
    """A deployment of that flow, on this run's own work pool if there is one."""
    pool = flow_run.work_pool_name if (flow_run := deployed_flow_run()) else None
    async with get_client() as client:
        found = await client.read_deployments(flow_filter=FlowFilter(name=FlowFilterName(any_=[flow_name])))
    nearest = min(found, key=lambda each: (each.work_pool_name != pool, each.status != "READY"), default=None)
    return nearest.id if nearest else None
