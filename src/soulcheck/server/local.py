"""Starting the Prefect server of a store. Its history lives in the store's prefect/ folder."""

import errno
import http.client
import os
import socket
import subprocess
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from soulcheck.errors import InputError
from soulcheck.store.layout import Layout, require_room, writing
from soulcheck.store.locks import is_held

SERVE_LOCK = "serve"
_STARTUP_S = 300

_SERVER_SETTINGS = {
    "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
    "DO_NOT_TRACK": "1",
    "PREFECT_SERVER_UI_SHOW_PROMOTIONAL_CONTENT": "false",
    # The UI asks the address that it came from, which through a tunnel is not the server's own.
    "PREFECT_SERVER_UI_API_URL": "/api",
    "PREFECT_SERVER_DATABASE_MIGRATE_ON_START": "false",
    "PREFECT_SERVER_REGISTER_BLOCKS_ON_START": "false",
    "PREFECT_SERVER_SERVICES_SCHEDULER_LOOP_SECONDS": "30",
    # Written in batches, a task run costs the server a fifth as much.
    "PREFECT_SERVER_SERVICES_TASK_RUN_RECORDER_BATCH_SIZE": "100",
    "PREFECT_SERVER_SERVICES_TASK_RUN_RECORDER_READ_BATCH_SIZE": "100",
    "PREFECT_SERVER_SERVICES_TASK_RUN_RECORDER_FLUSH_INTERVAL": "1",
    "PREFECT_SERVER_SERVICES_EVENT_PERSISTER_BATCH_SIZE": "200",
}


@dataclass(frozen=True)
class Server:
    """A Prefect server. `process` is None for one that someone else runs."""

    url: str
    home: Path | None = None
    process: subprocess.Popen[bytes] | None = None

    def is_gone(self) -> bool:
        """Whether the store's own server has ended. Another may only be restarting."""
        with socket.socket() as probe:
            probe.settimeout(1)
            return bool(self.home) and probe.connect_ex(("127.0.0.1", urlsplit(self.url).port)) == errno.ECONNREFUSED

    def wait_until_ready(self) -> None:
        # The socket was listening before the process started, so this one request waits for it.
        if self.process and self.home and not answers(self.url, _STARTUP_S):
            require_room(self.home)
            raise InputError(f"the Prefect server did not start; {self.home / 'server.log'} says why")


def home_of(layout: Layout) -> Path:
    return layout.root / "prefect"


def address_file(layout: Layout) -> Path:
    return home_of(layout) / "address"


def served_at(layout: Layout) -> str | None:
    """The API of the `soulcheck serve` that runs on this store and this machine, if one does."""
    try:
        url = address_file(layout).read_text()
    except OSError:
        return None
    return url if is_held(layout, SERVE_LOCK) and answers(url, 10) else None


def bypass_proxies() -> None:
    """A proxy cannot reach this machine's loopback."""
    for name in ("NO_PROXY", "no_proxy"):
        hosts = os.environ.get(name) or os.environ.get(name.swapcase()) or ""
        os.environ[name] = hosts if "127.0.0.1" in hosts else f"{hosts},127.0.0.1".lstrip(",")


def answers(url: str, timeout_s: float) -> bool:
    address = urlsplit(url)
    try:
        with closing(http.client.HTTPConnection(address.netloc, timeout=timeout_s)) as connection:
            connection.request("GET", f"{address.path}/health")
            return connection.getresponse().status == 200
    except (OSError, http.client.HTTPException):
        return False


@contextmanager
def own_server(layout: Layout, port: int = 0, *, temporary: bool) -> Iterator[Server]:
    """Start a server on loopback without waiting for it. A temporary one has no UI and fires no schedules."""
    home = home_of(layout)
    with socket.create_server(("127.0.0.1", port), backlog=512) as listener, writing(layout):
        home.mkdir(parents=True, exist_ok=True)
        url = f"http://127.0.0.1:{listener.getsockname()[1]}/api"
        # Relative to the server's own folder, since a `?` or `%` in the store's path has a meaning in a URL.
        database = "sqlite+aiosqlite:///prefect.db"
        inherited = {name: value for name, value in os.environ.items() if "_DATABASE_" not in name}
        own = {"PREFECT_HOME": str(home), "PREFECT_API_URL": url, "PREFECT_SERVER_DATABASE_CONNECTION_URL": database}
        module = "soulcheck.server.process"
        with (home / "server.log").open("ab") as log:
            process = subprocess.Popen(
                [sys.executable, "-P", "-m", module, str(listener.fileno()), "temporary" if temporary else "full"],
                env=_SERVER_SETTINGS | inherited | own,
                cwd=home,
                stdin=subprocess.PIPE,
                stdout=log,
                stderr=log,
                pass_fds=[listener.fileno()],
                # Out of reach of Ctrl-C, so that an interrupted flow can still report its state.
                start_new_session=True,
            )
    with process:
        yield Server(url, home, process)
