"""A deployed run that the user pauses, retries, mistypes or renames."""

import re
import shlex
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from uuid import uuid4

import pytest

from soulcheck.flows import pausing
from soulcheck.flows.resume import resume
from soulcheck.flows.run import run
from tests.flows.pool import Deployments, pause
from tests.prefect_api import eventually, flow_run, post, webhook_block
from tests.project import copy_store
from tests.provider import rating


@pytest.fixture
def deployed(project, prefect_server, empty_store):
    copy_store(empty_store, project.data)
    deployments = Deployments(prefect_server.url, {"run": run, "resume": resume})
    yield deployments
    deployments.delete()


def rate(provider, score):
    provider.answer = lambda call: rating(score) if call.model == "judge" else None


def test_edited_name_is_refused_and_told_until_the_advice_is_followed(deployed, project, provider):
    block = webhook_block(deployed.url, f"b{uuid4().hex}", f"{provider.url}/hook")
    assert project.run().code == project.cli("baseline", "latest").code == 0
    provider.calls.clear()
    renamed = deployed.submit("run", spec=str(project.suite(name="gull", notify=block)))
    refused = deployed.carry_out("run", renamed)
    assert refused.name == "BadInput" and "restore `name: tern`" in refused.message
    (told,) = provider.calls
    assert "the history has changed" in told.body["body"]

    for command, ending in zip(re.findall("`soulcheck (.*?)`", refused.message), ["BadInput", "Passed"], strict=True):
        assert project.cli(*shlex.split(command)).code == 0
        assert deployed.carry_out("run", renamed).name == ending


def test_restored_name_goes_on_with_its_history(deployed, project):
    assert project.run().code == 0
    renamed = deployed.submit("run", spec=str(project.suite(name="gull")))
    assert deployed.carry_out("run", renamed).name == "BadInput"
    project.suite()
    assert deployed.carry_out("run", renamed).name == "Passed"


@pytest.mark.parametrize(
    ("name", "typo"),
    [
        ("run", {"spec": "suite.yaml", "probes": ["woh"]}),
        ("run", {"spec": "suite.yaml", "subjects": ["sujbect"]}),
        ("run", {"spec": "suit.yaml"}),
        ("run", {"spec": "suite.yaml", "data": "dtaa"}),
        ("resume", {"run_id": "nope"}),
        ("resume", {"data": "dtaa"}),
    ],
    ids=["probe", "subject", "spec", "store", "run-id", "store-of-resume"],
)
def test_typo_in_the_form_creates_nothing_and_retry_is_not_advised(deployed, project, provider, name, typo):
    project.suite()
    refused = deployed.carry_out(name, deployed.submit(name, **typo))
    assert refused.name == "BadInput" and "Copy to new run" in refused.message and "Retry" not in refused.message
    assert not provider.calls and not (project.folder / "dtaa").exists()


@pytest.mark.parametrize("parameters", [{}, {"data": "elsewhere"}], ids=["default", "from-prefect-yaml"])
def test_first_run_on_a_work_pool_begins_its_store(project, prefect_server, parameters):
    pool = post(prefect_server.url, "/work_pools/", {"name": uuid4().hex, "type": "process"})["name"]
    deployed = Deployments(prefect_server.url, {"first": run}, work_pool_name=pool, parameters=parameters)
    state = deployed.carry_out("first", deployed.submit("first", spec=str(project.suite())))
    deployed.delete()
    assert state.name == "Passed" and (project.folder / parameters.get("data", "data") / "tables").exists()


def test_while_a_run_is_going_its_like_is_skipped_and_a_retry_keeps_its_verdict(deployed, project, provider):
    failed, going, skipped = (deployed.submit("run", spec=str(project.suite())) for _ in range(3))
    rate(provider, 1)
    assert deployed.carry_out("run", failed).name == "Failed"
    provider.calls.clear()
    released = threading.Event()
    provider.answer = lambda call: released.wait(60) and None
    with ThreadPoolExecutor(1) as thread:
        thread.submit(deployed.carry_out, "run", going)
        eventually(lambda: provider.calls)
        names = [deployed.carry_out("run", each).name for each in (skipped, failed)]
        released.set()
    assert names == ["Skipped", "Failed"]


@pytest.mark.parametrize(("max_calls", "ending", "calls"), [(None, "Passed", 8), (5, "CutOff", 5)])
def test_paused_run_stops_and_goes_on_with_the_same_budget(
    deployed, project, provider, monkeypatch, max_calls, ending, calls
):
    def pause_at_the_second(call):
        if len(provider.calls) == 2:
            pause(deployed.url, paused["id"], 0)
            eventually(lambda: flow_run(deployed.url, paused["id"])["state"]["message"])
        time.sleep(0.05)

    monkeypatch.setattr(pausing, "_POLL_S", 0.05)
    provider.answer = pause_at_the_second
    paused = deployed.submit("run", spec=str(project.suite(concurrency=1, max_calls=max_calls)))
    assert deployed.carry_out("run", paused).name == "Suspended"
    assert len(provider.calls) < 5 and flow_run(deployed.url, paused["id"])["state_name"] == "Resuming"
    assert (deployed.carry_out("run", paused).name, len(provider.calls)) == (ending, calls)
