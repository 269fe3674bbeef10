"""What a deployed run refuses, because it would begin an empty history and pass with nobody watching."""

import shlex
from pathlib import Path

from prefect import get_client
from prefect.client.schemas.responses import DeploymentResponse

from soulcheck.engine.request import RunRequest
from soulcheck.errors import InputError
from soulcheck.spec.loading import error_at
from soulcheck.store.history import History
from soulcheck.store.layout import Layout
from soulcheck.tasks.prefect_objects import deployed_flow_run


class NoSuchStore(InputError):
    """The form's Store names a folder that is not a store."""


def store_at(data: str | None) -> Layout:
    """The flow run's store. A deployed run may begin only the default store, or the one that prefect.yaml names."""
    layout = Layout.at(data)
    if layout.exists or not data or not (deployment := _deployment()) or layout == Layout.at():
        return layout
    if deployment.work_pool_name and data == deployment.parameters.get("data"):
        return layout
    raise NoSuchStore(f"there is no store at {layout.root}; the default is {Layout.at().root}", field="Store")


def require_same_history(history: History, request: RunRequest) -> None:
    """Refuse a spec whose `name` was edited, until the user has begun the new history and given it a baseline."""
    if not (deployment := _deployment()):
        return
    spec, path = request.spec, request.path
    sql = "select spec, spec_path from stored.runs where kind = ? and not partial group by all order by max(started_at)"
    # The deployment still has the old name where the project has moved, so that no run has this path.
    deployed_as = deployment.name if deployment.parameters.get("spec") == str(path) else None
    names = [
        row["spec"]
        for row in history.query(sql, [spec.kind])
        if Path(row["spec_path"]).resolve() == path.resolve() or row["spec"] == deployed_as
    ]
    if not (former := [name for name in names if name != spec.name]):
        return
    pinned = {row["spec"] for row in history.query("select distinct spec from stored.pins where kind = ?", [spec.kind])}
    with_baseline = [name for name in former if name in pinned]
    if spec.name in names and (spec.name in pinned or not with_baseline):
        return
    old, store = (with_baseline or former)[-1], ["--data", str(history.layout.root)]
    steps = [["run", str(path)], ["baseline", "latest"]] if with_baseline else [["run", str(path)]]
    commands = " and then ".join(f"`{shlex.join(['soulcheck', *step, *store])}`" for step in steps)
    lost = "the earlier runs and their baseline" if with_baseline else "the earlier runs"
    problem = f'the history has changed: this spec ran as "{old}", and as "{spec.name}" it would lose {lost}'
    raise error_at(path, ["name"], f"{problem}; restore `name: {old}`, or begin the new history with {commands}")


def _deployment() -> DeploymentResponse | None:
    if not ((flow_run := deployed_flow_run()) and flow_run.deployment_id):
        return None
    with get_client(sync_client=True) as client:
        return client.read_deployment(flow_run.deployment_id)
