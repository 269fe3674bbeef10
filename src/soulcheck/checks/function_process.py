"""The process that users' check functions run in, so that none of them can end or hang a run."""

import atexit
import os
import signal
import subprocess
import sys
import threading
from collections import Counter
from contextlib import suppress
from multiprocessing.connection import Connection, Pipe
from pathlib import Path

import cloudpickle

from soulcheck import limits
from soulcheck.git import environment_without_repository

_WORKER = Path(__file__).with_name("function_worker.py")
_GIVE_UP_AFTER = 3
"""Timeouts in a row, after which a function is not called again."""

FunctionReply = tuple[bool | None, str]


class FunctionProcess:
    """One process, started when it is first needed and again after it has died. Any thread may ask it."""

    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._running: tuple[subprocess.Popen[bytes], Connection] | None = None
        self._timeouts: Counter[tuple[str, str]] = Counter()

    def load(self, source: str, name: str) -> str | None:
        """Why the function cannot be used, if it cannot."""
        try:
            loaded, problem = self._ask(source, name, None, limits.CHECK_IMPORT_SECONDS)
        except (TimeoutError, ChildProcessError) as error:
            return f"{source} could not be imported ({error}); correct it"
        return None if loaded else problem

    def call(self, source: str, name: str, reply: str, timeout: float) -> FunctionReply:
        with self._lock:
            if self._timeouts[source, name] >= _GIVE_UP_AFTER:
                return None, f"{name} was not called again, after {_GIVE_UP_AFTER} timeouts in a row"
            # Loading is apart, so that a slow import does not count against the function's own time.
            if problem := self.load(source, name):
                self._timeouts[source, name] += self._running is None
                return None, f"{name} could not run: {problem}"
            try:
                answer = self._ask(source, name, reply, timeout)
            except (TimeoutError, ChildProcessError) as error:
                self._timeouts[source, name] += isinstance(error, TimeoutError)
                return None, f"{name} could not run: {error}"
            self.forgive(source, name)
            return answer

    def forgive(self, source: str, name: str) -> None:
        self._timeouts.pop((source, name), None)

    def end(self) -> int | None:
        """End the process, with whatever it started, and give its exit code."""
        if (running := self._running) is None:
            return None
        self._running, (process, connection) = None, running
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
        connection.close()
        return process.wait()

    def _ask(self, source: str, name: str, reply: str | None, timeout: float) -> FunctionReply:
        # A notebook's or a script's own function cannot be imported elsewhere, so it is sent.
        sent = cloudpickle.dumps(getattr(sys.modules[source], name, None)) if source == "__main__" else None
        environment = environment_without_repository()
        with self._lock:
            _, connection = self._running = self._running or _start(environment)
            try:
                connection.send((sys.path, Path.cwd(), environment, source, name, sent, reply, timeout))
                if connection.poll(timeout):
                    answer: FunctionReply = connection.recv()
                    return answer
            except (EOFError, OSError):
                raise ChildProcessError(f"it ended its process, with code {self.end()}") from None
            except BaseException:  # Ctrl-C. Its answer must not be taken for the next one's.
                self.end()
                raise
            self.end()
            raise TimeoutError(f"it did not finish in {timeout:g} s")


def _start(environment: dict[str, str]) -> tuple["subprocess.Popen[bytes]", Connection]:
    ours, theirs = Pipe()
    with theirs:
        command = [sys.executable, "-P", "-u", str(_WORKER), str(theirs.fileno())]
        # Standard output belongs to --json, so what a function prints goes to standard error.
        process = subprocess.Popen(
            command,
            env=environment,
            pass_fds=[theirs.fileno()],
            stdin=subprocess.DEVNULL,
            stdout=2,
            start_new_session=True,
        )
    return process, ours


PROCESS = FunctionProcess()
atexit.register(PROCESS.end)
