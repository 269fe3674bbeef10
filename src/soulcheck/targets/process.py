"""Running a program, here or over ssh: no shell reads the prompt, input is closed, and a timeout ends the group."""

import asyncio
import errno
import math
import os
import shlex
import shutil
import signal
import tempfile
import time
import uuid
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO

from soulcheck import limits
from soulcheck.targets.janitor import looking_after
from soulcheck.targets.surroundings import Surroundings, program_environment

NOT_FOUND = 127
_NOT_STARTED = 126
_SSH_FAILED = 255
_POLL_S = 0.25


@dataclass(frozen=True, kw_only=True)
class Ended:
    """How a program ended. `trouble` is set if not by itself: timeout, unreachable, oversize or not_started."""

    exit: int
    stdout: str = ""
    stderr: str = ""
    out_file: str = ""
    trouble: str | None = None


@dataclass(frozen=True, kw_only=True)
class Place:
    """Where a program runs."""

    cwd: str | None
    env: Mapping[str, str]
    host: str | None = None
    ssh_options: Sequence[str] = ()
    workspace: Surroundings | None = None
    """A workspace takes the place of `cwd`."""


def out_path(place: Place) -> str:
    """A fresh path for a program to write its answer to. Its folder lasts for one `run_program`."""
    here = place.workspace.folder.parent if place.workspace else tempfile.gettempdir()
    return f"{'/tmp' if place.host else here}/soulcheck-{uuid.uuid4().hex}/answer.txt"


def policy_path(out: str) -> str:
    """Where `run_program` puts its `policy`."""
    return f"{out.rpartition('/')[0]}/policy.toml"


async def run_program(arguments: Sequence[str], place: Place, out: str, timeout_s: float, policy: str = "") -> Ended:
    if place.host:
        return await _over_ssh(arguments, place, out, timeout_s, policy)
    answer = Path(out)
    answer.parent.mkdir(mode=0o700)
    try:
        if policy:
            Path(policy_path(out)).write_text(policy, encoding="utf-8")
        ended = await run_here(arguments, place, timeout_s)
        with suppress(OSError), answer.open("rb") as written:
            ended = replace(ended, out_file=_read(written))
        return ended
    finally:
        shutil.rmtree(answer.parent, ignore_errors=True)


async def run_here(arguments: Sequence[str], place: Place, timeout_s: float) -> Ended:
    """The one place that starts a program, and so decides what it inherits."""
    cwd, inherited = place.cwd, program_environment()
    if workspace := place.workspace:
        cwd, inherited = str(workspace.folder), workspace.environment()
        arguments = arguments if "PATH" in place.env else workspace.command(arguments)
    # Files rather than pipes: a child that the program leaves running would hold a pipe open.
    with tempfile.TemporaryFile() as stdout, tempfile.TemporaryFile() as stderr:
        try:
            process = await asyncio.create_subprocess_exec(
                *arguments,
                stdin=asyncio.subprocess.DEVNULL,
                stdout=stdout,
                stderr=stderr,
                cwd=cwd,
                env={**inherited, **({"PWD": cwd} if cwd else {}), **place.env},
                start_new_session=True,
            )
        except OSError as error:
            if error.errno == errno.ENOENT and error.filename == arguments[0]:
                return Ended(exit=NOT_FOUND, stderr=f"{arguments[0]}: command not found")
            why = f"{error.filename or arguments[0]}: {error.strerror}"
            return Ended(exit=_NOT_STARTED, stderr=why, trouble="not_started")
        with looking_after(process.pid):
            try:
                trouble = await _watch(process, (stdout, stderr), timeout_s)
            finally:
                with suppress(ProcessLookupError, PermissionError):
                    os.killpg(process.pid, signal.SIGKILL)
        return Ended(exit=await process.wait(), stdout=_read(stdout), stderr=_read(stderr), trouble=trouble)


async def _watch(process: asyncio.subprocess.Process, outputs: Sequence[IO[bytes]], timeout_s: float) -> str | None:
    deadline = time.monotonic() + timeout_s
    while True:
        with suppress(TimeoutError):
            await asyncio.wait_for(process.wait(), _POLL_S)
        if sum(os.fstat(output.fileno()).st_size for output in outputs) > limits.PROGRAM_OUTPUT_BYTES:
            return "oversize"
        if process.returncode is not None:
            return None
        if time.monotonic() > deadline:
            return "timeout"


def _read(file: IO[bytes]) -> str:
    file.seek(0)
    return file.read(limits.PROGRAM_OUTPUT_BYTES).decode("utf-8-sig", errors="replace")


async def _over_ssh(arguments: Sequence[str], place: Place, out: str, timeout_s: float, policy: str) -> Ended:
    """ssh can only hand a line to the remote shell, so every argument is quoted, and the script takes them as "$@"."""
    mark = uuid.uuid4().hex
    folder = shlex.quote(out.rpartition("/")[0])
    cwd = place.cwd or "~"
    # Quoted, a tilde would be taken as a name.
    cwd = f'"$HOME"{shlex.quote(cwd[1:])}' if cwd == "~" or cwd.startswith("~/") else shlex.quote(cwd)
    script = [
        # Marks set the program's output apart from a login banner before it, and from the answer file after it.
        f"echo {mark}",
        f"cd {cwd} && mkdir -m 700 {folder} || exit {_NOT_STARTED}",
        f"printf %s {shlex.quote(policy)} >{shlex.quote(policy_path(out))}",
        # A shell that is not interactive lacks the folders that installers add.
        'PATH="$PATH:$HOME/.local/bin:$HOME/bin:/opt/homebrew/bin:/usr/local/bin"',
        # Ending ssh here does not end the program there, so the remote side ends its own process group.
        f"(trap 'kill $s; exit' TERM; sleep {math.ceil(timeout_s) + 1} & s=$!; wait $s; rm -rf {folder}; kill -KILL 0) "
        ">/dev/null 2>&1 & w=$!",
        f'env "$@" </dev/null >{folder}/stdout 2>{folder}/stderr; code=$?',
        f"kill $w; cat {folder}/stdout; cat {folder}/stderr >&2; echo {mark}; cat {shlex.quote(out)} 2>/dev/null",
        f"rm -rf {folder}; exit $code",
    ]
    assignments = [f"{name}={value}" for name, value in place.env.items()]
    line = shlex.join(["sh", "-c", "; ".join(script), "sh", *assignments, *arguments])
    options = [*place.ssh_options, "-T", "-o", "BatchMode=yes", "-o", "ConnectTimeout=15"]
    ended = await run_here(["ssh", *options, place.host or "", line], Place(cwd=None, env={}), timeout_s)
    _, reached, printed = ended.stdout.partition(f"{mark}\n")
    stdout, finished, answer = printed.partition(f"{mark}\n")
    lost = not reached or (not finished and ended.exit == _SSH_FAILED)
    if not finished and ended.exit == _NOT_STARTED:
        ended = replace(ended, trouble="not_started")
    return replace(ended, stdout=stdout, out_file=answer, trouble="unreachable" if lost else ended.trouble)
