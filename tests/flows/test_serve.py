import asyncio
import json
import os
import signal
import socket
import time
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from urllib.parse import urlsplit

import httpx
import psutil
import pytest
from starlette.applications import Starlette
from starlette.responses import Response
from starlette.routing import Route
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from soulcheck.server.retry_busy import retry_on_busy
from tests.flows.pool import flow_runs
from tests.prefect_api import eventually, flow_run, post, webhook_block
from tests.provider import HANG


@contextmanager
def serving(project, spec="suite.yaml"):
    """`soulcheck serve` on a spec, in a process group of its own as under a shell."""
    with (project.folder / "serve.log").open("w") as log:
        process = project.spawn("serve", spec, "--port", 0, "--json", stderr=log, start_new_session=True)
    with process:
        try:
            printed = "".join(iter(lambda: process.stdout.readline().removeprefix("}\n"), ""))
            assert printed, (project.folder / "serve.log").read_text()
            yield process, json.loads(printed + "}")["api"]
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


def deployment(api, name="tern"):
    (found,) = post(api, "/deployments/filter", {"deployments": {"name": {"any_": [name]}}})
    return found


def start(api, **parameters):
    body = {"state": {"type": "SCHEDULED"}, "parameters": parameters}
    return post(api, f"/deployments/{deployment(api)['id']}/create_flow_run", body)["id"]


def ended(api, flow_run_id):
    eventually(lambda: flow_run(api, flow_run_id)["state_type"] in ("COMPLETED", "FAILED", "CANCELLED", "CRASHED"))
    return flow_run(api, flow_run_id)["state"]


def in_half_a_day():
    return f"0 {(datetime.now(UTC).hour + 12) % 24} * * *"


def engines(process):
    """The processes of its flow runs."""
    return [each for each in psutil.Process(process.pid).children() if "prefect.engine" in arguments_of(each)]


def arguments_of(process):
    with suppress(psutil.NoSuchProcess):
        return process.cmdline()
    return []


def assert_stopped_cleanly(project, process, api):
    assert process.wait(60) == 0
    log = (project.folder / "serve.log").read_text()
    assert "Traceback" not in log and "Stopped." in log, log
    with pytest.raises(ProcessLookupError):
        os.killpg(process.pid, 0)
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection(("127.0.0.1", urlsplit(api).port))


def test_request_that_meets_a_busy_database_is_repeated():
    heard = []

    async def write(request):
        heard.append(await request.body())
        if len(heard) < 3:
            raise TimeoutError
        return Response("written")

    app = Starlette(
        routes=[Route("/", write, methods=["POST"])], exception_handlers={Exception: lambda *_: Response("", 503)}
    )
    client = httpx.AsyncClient(transport=httpx.ASGITransport(retry_on_busy(app)))
    assert asyncio.run(client.post("http://127.0.0.1/", content=b"run")).text == "written"
    assert heard == [b"run"] * 3


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({}, 200),
        ({"Host": "localhost:9000", "Origin": "http://localhost:9000", "Sec-Fetch-Site": "same-origin"}, 200),
        ({"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}, 200),
        ({"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "iframe"}, 403),
        ({"Origin": "https://site.example"}, 403),
        ({"Origin": "http://127.0.0.1:1"}, 403),
        ({"Origin": "null"}, 403),
        ({"Host": "localhost.site.example", "Origin": "http://localhost.site.example"}, 403),
    ],
    ids=["program", "tunnel", "link", "frame", "site", "local-site", "local-file", "rebound-name"],
)
def test_server_answers_no_other_site(prefect_server, headers, status):
    answer = httpx.get(f"{prefect_server.url}/health", headers=headers, trust_env=False, verify=False)
    assert answer.status_code == status


def test_server_opens_no_websocket_for_another_site(prefect_server):
    address = prefect_server.url.replace("http", "ws") + "/events/out"
    with connect(address, subprotocols=["prefect"], proxy=None), pytest.raises(InvalidStatus, match="403"):
        connect(address, subprotocols=["prefect"], proxy=None, origin="https://site.example")


def test_taken_port_is_refused_with_the_remedy(folder):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        refused = folder.cli("serve", "--port", taken.getsockname()[1])
    assert refused.code == 2 and "is taken" in refused.err and "--port" in refused.err


def test_two_specs_of_one_name_are_refused(folder):
    refused = folder.cli("serve", folder.suite("a.yaml"), folder.suite("b.yaml"), "--port", 0)
    assert refused.code == 2 and "rename one" in refused.err


@pytest.mark.system
def test_serve_deploys_runs_stops_and_comes_back(folder, provider):
    """One story, because each start takes seconds."""
    folder.suite(schedule={"cron": "0 6 29 2 *", "timezone": "Europe/Lisbon"})
    with serving(folder) as (process, api):
        (schedule,) = deployment(api)["schedules"]
        assert (schedule["schedule"]["cron"], schedule["schedule"]["timezone"]) == ("0 6 29 2 *", "Europe/Lisbon")

        second = folder.cli("serve", "--port", 0)
        assert second.code == 2 and f"already being served at {api.removesuffix('/api')};" in " ".join(
            second.err.split()
        )

        assert folder.cli("run", "suite.yaml").code == 0
        by_hand = folder.sql("select flow_run_id from runs")[0]["flow_run_id"]
        assert flow_run(api, by_hand)["state_name"] == "Passed"

        provider.calls.clear()
        provider.answer = lambda call: HANG
        in_flight = start(api)
        eventually(lambda: provider.calls)
        assert ended(api, start(api))["name"] == "Skipped"
        eventually(lambda: len(engines(process)) == 1)

        os.killpg(process.pid, signal.SIGINT)  # As a terminal does on Ctrl-C.
        assert_stopped_cleanly(folder, process, api)
    assert [run["status"] for run in folder.sql("select status from runs order by started_at")] == [
        "passed",
        "incomplete",
    ]

    with serving(folder) as (process, api):
        assert flow_run(api, by_hand)["state_name"] == "Passed"
        assert flow_run(api, in_flight)["state_name"] in ("Cancelled", "Crashed")
        again = deployment(api)
        assert not again["paused"] and [schedule["active"] for schedule in again["schedules"]] == [True]

        provider.calls.clear()
        folder.suite(notify="slack-webhook/nobody")
        refused = ended(api, start(api))
        assert refused["name"] == "BadInput" and 'no block "slack-webhook/nobody"' in refused["message"]
        assert not provider.calls

        eventually(lambda: not engines(process))
        process.terminate()
        assert_stopped_cleanly(folder, process, api)


@pytest.mark.system
@pytest.mark.parametrize("number", [signal.SIGHUP, signal.SIGKILL], ids=["sighup", "kill-9"])
def test_after_serve_dies_no_call_is_made_and_the_schedule_goes_on(folder, provider, number):
    def statuses():
        return [run["status"] for run in folder.sql("select status from runs order by started_at")]

    provider.answer = lambda call: time.sleep(0.3)
    folder.suite(schedule="* * * * *", concurrency=1, repeats=8, max_calls=70)
    with serving(folder) as (process, api):
        eventually(lambda: len(provider.calls) > 3, 150)
        children = psutil.Process(process.pid).children(recursive=True)
        process.send_signal(number)  # To `serve` alone, so that its children must notice by themselves.
        process.wait()
        made = len(provider.calls)
        eventually(lambda: not any(map(is_alive, children)), 20)
        assert len(provider.calls) <= made + 1
    (interrupted,) = folder.sql("select flow_run_id, status, calls from runs")
    assert interrupted["status"] == "incomplete"

    provider.answer = lambda call: None
    with serving(folder) as (process, api):
        assert "is being resumed" in flow_run(api, interrupted["flow_run_id"])["state"]["message"]
        eventually(lambda: statuses()[:2] == ["passed", "passed"], 180)
        (resumed,) = flow_runs(api, "resume")
        in_flight = 70 - interrupted["calls"] - resumed["parameters"]["max_calls"]
        assert in_flight in (0, 1)  # A request that the kill cut short is charged too.
    assert folder.sql("select resumed, calls from runs order by started_at")[0] == {"resumed": True, "calls": 64}


@pytest.mark.system
def test_edited_and_then_deleted_schedule_take_effect_with_no_restart(folder, provider):
    def waiting():
        return [each for each in flow_runs(api, "tern") if each["state_type"] == "SCHEDULED"]

    folder.suite(schedule=in_half_a_day())
    with serving(folder) as (_, api):
        daily = eventually(waiting)
        folder.suite(schedule="* * * * *")
        eventually(lambda: folder.sql("select 1 from runs where status = 'passed'"), 180)
        assert not {each["id"] for each in daily} & {each["id"] for each in waiting()}

        next_due = min(datetime.fromisoformat(each["expected_start_time"]) for each in waiting())
        folder.suite()
        eventually(lambda: not deployment(api)["schedules"] and not waiting())
        eventually(lambda: all(each["end_time"] for each in flow_runs(api, "tern")))
        made = len(provider.calls)
        eventually(lambda: (datetime.now(UTC) - next_due).total_seconds() > 15, 150)
        assert (len(provider.calls), waiting()) == (made, [])


@pytest.mark.system
def test_spec_that_is_dropped_after_a_hang_up_makes_no_more_calls(folder, provider):
    provider.answer = lambda call: HANG
    folder.suite(schedule=in_half_a_day(), concurrency=1)
    with serving(folder) as (process, api):
        interrupted = start(api)
        eventually(lambda: provider.calls and len(flow_runs(api, "tern")) > 1)
        children = psutil.Process(process.pid).children(recursive=True)
        process.send_signal(signal.SIGHUP)
        eventually(lambda: not any(map(is_alive, children)), 20)
    with serving(folder, folder.suite("other.yaml", name="other")) as (_, api):
        (left,) = flow_runs(api, "tern")
        assert left["id"] == interrupted and "no longer served" in left["state"]["message"]
        assert (deployment(api)["schedules"], flow_runs(api, "resume"), len(provider.calls)) == ([], [], 1)


@pytest.mark.system
def test_flow_run_whose_process_is_killed_tells_someone(folder, provider):
    provider.answer = lambda call: None if call.path.endswith("/hook") else HANG
    folder.suite(notify="custom-webhook/alerts")
    with serving(folder) as (process, api):
        webhook_block(api, "alerts", f"{provider.url}/hook")
        start(api)
        eventually(lambda: provider.calls)
        (engine,) = engines(process)
        engine.kill()
        (sent,) = eventually(lambda: provider.calls_to("/v1/hook"))
    assert sent.body["subject"] == "soulcheck: tern: error" and "crashed" in sent.body["body"]


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False
