"""A served schedule follows its file."""

import asyncio
from datetime import UTC, datetime, timedelta
from uuid import uuid4

import pytest
from prefect import get_client
from prefect.runner import Runner

from soulcheck.engine.request import read_request
from soulcheck.flows.run import run
from soulcheck.server import deployments
from soulcheck.server.deployments import Deployer
from soulcheck.server.following import Follower
from soulcheck.server.recovery import recover
from soulcheck.store.layout import Layout
from tests.flows.pool import carry_out, flow_runs
from tests.flows.test_serve import deployment
from tests.prefect_api import post, webhook_block
from tests.project import copy_store
from tests.provider import QUOTA

MONDAYS, FRIDAYS = "0 6 * * 1", "0 6 * * 5"


class Serve:
    """What `serve` does about its specs, with no runner at work and no scheduler."""

    def __init__(self, project, api):
        self.api = api
        self.layout = Layout(project.data)
        self.ids = set()

    def start(self, *paths):
        deployer = Deployer(Runner(), self.layout)
        asyncio.run(deployer.deploy_all([read_request(path) for path in paths]))
        self.ids |= deployer.ids
        asyncio.run(recover(self.layout, deployer.ids, deployer.dropped))
        self.followers = [Follower(deployer, spec, lambda note: None) for spec in deployer.specs]

    def look(self, times=2):
        for follower in self.followers * times:
            asyncio.run(follower.look())

    def schedule(self, since=timedelta(0)):
        """Make the runs that the scheduler would have made."""
        start = datetime.now(UTC) - since
        post(self.api, f"/deployments/{deployment(self.api)['id']}/schedule", {"start_time": start.isoformat()})
        return sorted(self.waiting(), key=lambda each: each["expected_start_time"])

    def waiting(self, name="tern"):
        return [each for each in flow_runs(self.api, name) if each["state_type"] == "SCHEDULED"]

    def crons(self):
        return [(each["schedule"]["cron"], each["active"]) for each in deployment(self.api)["schedules"]]


@pytest.fixture
def serve(project, prefect_server, empty_store, monkeypatch):
    copy_store(empty_store, project.data)
    monkeypatch.setattr(deployments, "_UNSCHEDULED", [deployments.resume])  # Each takes a moment to deploy.
    yield (serve := Serve(project, prefect_server.url))
    with get_client(sync_client=True) as client:
        for each in serve.ids:
            client.delete_deployment(each)


def test_schedule_that_is_added_edited_or_deleted_takes_its_runs_with_it(serve, project):
    serve.start(project.suite())
    for cron in (MONDAYS, FRIDAYS, None):
        project.suite(schedule=cron)
        serve.look()
        assert (serve.crons(), serve.waiting()) == ([(cron, True)] if cron else [], [])
        assert bool(serve.schedule(since=timedelta(days=8))) == bool(cron)


def test_run_that_starts_just_after_the_edit_pays_nothing(serve, project, provider):
    serve.start(project.suite(schedule=MONDAYS))
    first, second, *_ = serve.schedule()
    for due, cron in ((first, FRIDAYS), (second, None)):
        project.suite(schedule=cron)
        assert carry_out(serve.api, run, due).name == "Skipped"
    assert not provider.calls


def test_of_the_runs_that_are_late_only_the_last_is_made(serve, project):
    serve.start(project.suite(schedule=MONDAYS))
    late = serve.schedule(since=timedelta(days=14))[:2]
    assert [carry_out(serve.api, run, each).name for each in late] == ["Skipped", "Passed"]


def test_file_that_is_faulty_or_away_for_a_moment_keeps_its_schedule(serve, project):
    serve.start(path := project.suite(schedule=MONDAYS))
    due = serve.schedule()
    for text in ("", "kind: [suite", "{kind: suite, schedul: x}", "{kind: suite, schedule: never}"):
        project.write("suite.yaml", text)
        serve.look()
    path.unlink()
    serve.look(times=1)
    project.suite(schedule=MONDAYS)
    serve.look()
    assert {each["id"] for each in serve.waiting()} == {each["id"] for each in due}


def test_schedule_that_the_user_paused_stays_paused(serve, project):
    serve.start(project.suite(schedule=MONDAYS))
    found = deployment(serve.api)
    with get_client(sync_client=True) as client:
        client.update_deployment_schedule(found["id"], found["schedules"][0]["id"], active=False)
        client.pause_deployment(found["id"])
    path = project.suite(schedule=FRIDAYS)
    serve.look()
    serve.start(path)
    assert (serve.crons(), deployment(serve.api)["paused"]) == ([(FRIDAYS, False)], True)


def test_deployment_loses_the_pause_and_the_limit_that_were_not_the_users(serve, project):
    flow_id = post(serve.api, "/flows/", {"name": run.name})["id"]
    keys = {"parameters": {"spec": str(path := project.suite(schedule=MONDAYS))}, "concurrency_limit": 1}
    keys |= {"paused": True, "schedules": [{"schedule": {"cron": FRIDAYS}}]}
    post(serve.api, "/deployments/", {"name": "tern", "flow_id": flow_id, **keys})
    serve.start(path)
    found = deployment(serve.api)
    assert (serve.crons(), found["paused"], found["global_concurrency_limit"]) == ([(MONDAYS, True)], False, None)


@pytest.mark.parametrize("how", ["deleted", "dropped"])
def test_spec_that_is_gone_leaves_no_run_waiting(serve, project, provider, how):
    block = webhook_block(serve.api, f"b{uuid4().hex}", f"{provider.url}/hook")
    serve.start(path := project.suite(schedule=MONDAYS, notify={"block": block, "events": ["error"]}))
    provider.answer = lambda call: None if call.path.endswith("/hook") else QUOTA
    assert carry_out(serve.api, run, serve.schedule()[0]).name == "CutOff"
    assert serve.waiting("resume")
    if how == "deleted":
        path.unlink()
        serve.look(times=3)
    else:
        serve.start()
    assert (serve.crons(), serve.waiting(), serve.waiting("resume")) == ([], [], [])
    assert len(provider.calls_to("/v1/hook")) == (how == "deleted")
