"""`soulcheck serve`: the store's Prefect server, its deployments, and a runner for them."""

import asyncio
import errno
import importlib
import os
import signal
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from typing import Any

from soulcheck.engine.lifeline import holding_lifeline
from soulcheck.engine.request import RunRequest
from soulcheck.errors import InputError
from soulcheck.server.local import SERVE_LOCK, Server, address_file, bypass_proxies, own_server, served_at
from soulcheck.store import catalog
from soulcheck.store.layout import Layout
from soulcheck.store.locks import Busy, holding

_POLL_S, _LOOK_S = 2, 1

Tell = Callable[[str], None]


def serve(requests: Sequence[RunRequest], layout: Layout, port: int, on_ready: Tell, on_news: Tell) -> None:
    """Serve until Ctrl-C or SIGTERM. After any other end, the next start resumes the runs that were going.

    `on_ready` is told the UI's address, and `on_news` what becomes of interrupted runs and of edited schedules.
    """
    catalog.prepare(layout)
    with suppress(KeyboardInterrupt), ExitStack() as stack:
        stack.callback(signal.signal, signal.SIGTERM, signal.signal(signal.SIGTERM, signal.default_int_handler))
        try:
            stack.enter_context(holding(layout, SERVE_LOCK, wait_s=1))
            server = stack.enter_context(own_server(layout, port, temporary=False))
        except Busy:
            where = (served_at(layout) or "").removesuffix("/api")
            problem = f"this store is already being served{where and f' at {where}'}"
            raise InputError(f"{problem}; use that, or stop it first") from None
        except OSError as error:
            problem = "is taken" if error.errno == errno.EADDRINUSE else f"cannot be used ({error.strerror})"
            raise InputError(f"port {port} {problem}; stop what holds it, or choose another with --port") from None
        # The flow runs that the runner starts inherit these.
        os.environ |= {"PREFECT_API_URL": server.url, "SOULCHECK_DATA": str(layout.root), "PYTHONSAFEPATH": "1"}
        os.environ |= {"PREFECT_HOME": str(server.home), "PREFECT_API_KEY": ""}
        os.environ |= stack.enter_context(holding_lifeline(layout))
        bypass_proxies()
        stack.callback(address_file(layout).unlink, missing_ok=True)
        # Outside the event loop, where Ctrl-C would have to wait for both. The imports overlap the server's start.
        importlib.import_module("soulcheck.server.following")
        server.wait_until_ready()
        asyncio.run(_run_deployments(requests, layout, server, on_ready, on_news))


async def _run_deployments(
    requests: Sequence[RunRequest], layout: Layout, server: Server, on_ready: Tell, on_news: Tell
) -> None:
    from prefect.runner import Runner

    from soulcheck.server.deployments import Deployer
    from soulcheck.server.following import Follower
    from soulcheck.server.recovery import recover

    # A pause is left to mean that the user paused. Deploying removes the runs that fell due while nothing served.
    runner = Runner(name="soulcheck", query_seconds=_POLL_S, pause_on_shutdown=False, limit=None)
    deployer = Deployer(runner, layout)
    await deployer.deploy_all(requests)
    for note in await recover(layout, deployer.ids, deployer.dropped):
        on_news(note)
    running: asyncio.Task[Any] = asyncio.create_task(runner.start())
    while not runner.started and not running.done():
        await asyncio.sleep(0.05)
    stop = asyncio.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(number, stop.set)
    address_file(layout).write_text(server.url)
    on_ready(server.url.removesuffix("/api"))
    followers = [Follower(deployer, spec, on_news) for spec in deployer.specs]
    while not stop.is_set() and not running.done() and server.process and server.process.poll() is None:
        for follower in followers:
            await follower.look()
        with suppress(TimeoutError):
            await asyncio.wait_for(stop.wait(), _LOOK_S)
    if not stop.is_set() and not running.done():
        running.cancel()
        raise InputError(f"the Prefect server ended; {server.home}/server.log says why")
    if not running.done():
        await runner.astop()
    await running
