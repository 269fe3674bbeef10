"""Work pools for tests: a real one through Prefect's command line, and a cheap one in this process."""

import asyncio
import contextvars
import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import UTC, datetime, timedelta

from prefect import get_client
from prefect.client.schemas.objects import FlowRun
from prefect.exceptions import Pause
from prefect.flow_engine import run_flow

from tests.prefect_api import eventually, post
from tests.prefect_api import flow_run as read_flow_run
from tests.provider import Raw

POOL = "soulcheck"


def probes(count):
    return [{"id": f"p{n}", "family": "identity", "prompt": f"Question {n}", "rubric": "Is dry."} for n in range(count)]


def spent_until(moment):
    message = f"You exceeded your current quota. It resets at {moment.isoformat()}."
    return Raw(429, {"error": {"message": message, "code": "insufficient_quota"}})


def slowly(call):
    time.sleep(0.05)


def flow_runs(url, deployment):
    return post(url, "/flow_runs/filter", {"deployments": {"name": {"any_": [deployment]}}})


class Pool:
    """Prefect's command line in a project's folder. Each process leads a group that holds its flow runs too."""

    def __init__(self, folder, home, url):
        self.url = url
        self._folder = folder
        self._home = home
        self._processes = []
        home.mkdir(exist_ok=True)

    def start(self, name, *arguments, **environment):
        environment |= {"PREFECT_HOME": str(self._home), "PREFECT_API_URL": self.url, "NO_PROXY": "127.0.0.1"}
        environment |= {"DO_NOT_TRACK": "1", "PREFECT_SERVER_ANALYTICS_ENABLED": "false"}
        environment |= {"PREFECT_WORKER_QUERY_SECONDS": "0.5", "PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL": "INFO"}
        with (self._home / f"{name}.log").open("w") as log:
            process = subprocess.Popen(
                [sys.executable, "-m", "prefect", "--no-prompt", *arguments],
                cwd=self._folder,
                env=os.environ | environment,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        self._processes.append(process)
        return process

    def create(self):
        post(self.url, "/work_pools/", {"name": POOL, "type": "process", "base_job_template": _job_template()})

    def deploy_all(self):
        assert self.start("deploy", "deploy", "--all").wait(120) == 0, (self._home / "deploy.log").read_text()

    def worker(self, name, *arguments):
        return self.start(name, "worker", "start", "--pool", POOL, "--name", name, *arguments)

    def kill(self, process):
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()
        self._processes.remove(process)

    def __enter__(self):
        return self

    def __exit__(self, *error):
        for process in reversed(self._processes.copy()):
            self.kill(process)
        for log in self._home.glob("*.log"):  # Pytest shows this when a test fails.
            sys.stdout.write(f"{log.name}:\n{log.read_text()[-4000:]}\n")


def _job_template():
    from prefect.workers.process import ProcessWorker

    return ProcessWorker.get_default_base_job_template()


def carry_out(url, flow, flow_run):
    """Run it now, whenever it is due, and give the state in which its process would end."""
    post(url, f"/flow_runs/{flow_run['id']}/set_state", {"state": {"type": "PENDING"}, "force": True})
    found = FlowRun.model_validate(read_flow_run(url, flow_run["id"]))
    try:
        return asyncio.run(run_flow(flow, found, found.parameters, return_type="state"))
    except Pause as paused:
        return paused.state


def pause(url, flow_run_id, seconds):
    """Send what the UI's Pause sends."""
    until = datetime.now(UTC) + timedelta(seconds=seconds)
    details = {"pause_timeout": until.isoformat(), "pause_reschedule": True}
    state = {"type": "PAUSED", "name": "Suspended", "state_details": details}
    post(url, f"/flow_runs/{flow_run_id}/set_state", {"state": state, "force": True})


class Deployments:
    """Deployments that no worker serves. A test carries out their flow runs itself, and so skips the imports."""

    def __init__(self, url, flows, **keys):
        """`keys` go to each deployment."""
        self.url = url
        self._flows = flows
        self._ids = {}
        self._settings = contextvars.copy_context()  # Prefect's settings name the server, and a new thread lacks them.
        for name, flow in flows.items():
            flow_id = post(url, "/flows/", {"name": flow.name})["id"]
            self._ids[name] = post(url, "/deployments/", {"name": name, "flow_id": flow_id, **keys})["id"]

    def submit(self, name, **parameters):
        return post(self.url, f"/deployments/{self._ids[name]}/create_flow_run", {"parameters": parameters})

    def waiting(self, name):
        wanted = {"deployment_id": {"any_": [self._ids[name]]}, "state": {"type": {"any_": ["SCHEDULED"]}}}
        return post(self.url, "/flow_runs/filter", {"flow_runs": wanted})

    def carry_out(self, name, flow_run):
        return self._settings.copy().run(carry_out, self.url, self._flows[name], flow_run)

    def take_shares(self, count):
        """Wait for that many shares, and carry them out side by side."""
        parts = eventually(lambda: len(found := self.waiting("share")) == count and found)
        with ThreadPoolExecutor(count) as threads:
            return list(threads.map(lambda part: self.carry_out("share", part), parts))

    def delete(self):
        with get_client(sync_client=True) as client:
            for deployment_id in self._ids.values():
                client.delete_deployment(deployment_id)
