"""Running a flow against a Prefect server, so that it ends in good order even when it is interrupted."""

import asyncio
import contextvars
import threading
import time
from collections.abc import Awaitable, Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import nullcontext, suppress
from typing import Any, TypeVar
from uuid import UUID

from prefect import get_client
from prefect.client.schemas.filters import FlowRunFilter, FlowRunFilterId
from prefect.client.schemas.sorting import TaskRunSort
from prefect.events.worker import EventsWorker
from prefect.exceptions import ObjectNotFound
from prefect.logging.handlers import APILogWorker
from prefect.settings import get_current_settings, temporary_settings
from prefect.states import Crashed

from soulcheck.causes import INTERRUPTED
from soulcheck.errors import InputError, ServerLost, Unchanged
from soulcheck.flows.execution import BAD_INPUT, UNCHANGED
from soulcheck.server.local import Server
from soulcheck.store.history import History
from soulcheck.store.layout import Layout

R = TypeVar("R")
_FLUSH_S, _SEALING_S = 10, 2


def run_flow(function: Any, server: Server, layout: Layout, parameters: dict[str, Any]) -> UUID:
    """The id of the flow run. Raises InputError if the flow refuses its input."""
    wanted: dict[Any, Any] = {"api.url": server.url, **({"api.key": None} if server.home else {})}
    # To change one setting Prefect reads them all again, which takes a third of a second.
    with temporary_settings(wanted) if server.home or get_current_settings().api.url != server.url else nullcontext():
        _require_server(server)
        if run_id := parameters.get("run_id"):
            _end_killed_flow_run(layout, run_id)
        try:
            state = _run_interruptibly(lambda: function(**parameters, data=str(layout.root), return_state=True), server)
        finally:
            if not server.is_gone():
                # Where an event loop is running, as in a notebook, Prefect's drains would only return coroutines.
                with ThreadPoolExecutor(1) as elsewhere:
                    elsewhere.submit(_drain).result()
        flow_run_id: UUID = state.state_details.flow_run_id
        if server.process:
            _wait_for_task_runs(flow_run_id, server)
    if state.name in (BAD_INPUT, UNCHANGED):
        raise (InputError if state.name == BAD_INPUT else Unchanged)(state.message)
    if isinstance(error := getattr(state.data, "result", state.data), BaseException):
        raise error
    return flow_run_id


def _require_server(server: Server) -> None:
    if not server.home:
        with get_client(sync_client=True) as client:
            if error := client.api_healthcheck():
                remedy = "start it, or unset PREFECT_API_URL to use a temporary one"
                raise InputError(f"no Prefect server answers at PREFECT_API_URL ({type(error).__name__}); {remedy}")


def _end_killed_flow_run(layout: Layout, run_id: str) -> None:
    """A killed process could not tell Prefect that it had ended."""
    run = History(layout).find(run_id)
    if run.cause == INTERRUPTED and run.flow_run_id:
        with get_client(sync_client=True) as client, suppress(ObjectNotFound):
            killed = client.read_flow_run(UUID(run.flow_run_id))
            if killed.state and killed.state.is_running():
                client.set_flow_run_state(killed.id, Crashed(message=INTERRUPTED), force=True)


def _drain() -> None:
    """Send the last logs and events while the server is still there."""
    APILogWorker.drain_all(timeout=_FLUSH_S)
    EventsWorker.drain_all(timeout=_FLUSH_S)


def _wait_for_task_runs(flow_run_id: UUID, server: Server) -> None:
    """A server records task runs a moment after it hears of them, and a temporary one is about to be stopped."""
    this_run = FlowRunFilter(id=FlowRunFilterId(any_=[flow_run_id]))
    deadline = time.monotonic() + 3
    with get_client(sync_client=True) as client:
        while time.monotonic() < deadline and not server.is_gone():
            latest = client.read_task_runs(flow_run_filter=this_run, sort=TaskRunSort.EXPECTED_START_TIME_DESC, limit=3)
            ended = [run for run in latest if run.state and run.state.is_final()]
            if ended == latest and any(run.name == "notify" for run in ended):
                return
            time.sleep(0.1)


def _run_interruptibly(start: Callable[[], Awaitable[R]], server: Server) -> R:
    """Like asyncio.run. A KeyboardInterrupt cancels the work and waits for it to end; a second one does not wait.

    Should the server end, the work is cancelled too, since Prefect would go on trying to reach it for minutes.
    The loop has a thread of its own, because on the main one Prefect takes over SIGTERM and raises at any line.
    """
    interrupted: Future[None] = Future()
    outcome: Future[R] = Future()

    async def work() -> R:
        task = asyncio.ensure_future(start())
        asyncio.wrap_future(interrupted).add_done_callback(lambda _: task.cancel())
        return await task

    def run_loop() -> None:
        try:
            outcome.set_result(asyncio.run(work()))
        except BaseException as error:
            outcome.set_exception(error)

    threading.Thread(target=contextvars.copy_context().run, args=(run_loop,), daemon=True).start()
    try:
        _wait_for(outcome, server)
    except (KeyboardInterrupt, ServerLost):
        interrupted.set_result(None)
        if server.is_gone():
            wait([outcome], timeout=_SEALING_S)
        else:
            _wait_for(outcome, server)
        raise
    return outcome.result()


def _wait_for(outcome: Future[R], server: Server) -> None:
    # A signal that lands on another thread is handled only once this one wakes.
    while not wait([outcome], timeout=0.25).done:
        if server.is_gone():
            raise ServerLost(f"the Prefect server ended; {server.home}/server.log may say why")
