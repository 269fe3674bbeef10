"""`run --watch`: one run, and then a partial one for whatever each save affects. The process stays warm."""

import sys
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from soulcheck.checks.function_process import PROCESS
from soulcheck.cli.output import print_note
from soulcheck.cli.reruns import Reruns, Save
from soulcheck.cli.watching import sigterm_as_ctrl_c
from soulcheck.engine.budget import Allowance, left_of
from soulcheck.engine.estimate import estimate
from soulcheck.engine.progress import CURRENT_PROGRESS, Progress
from soulcheck.engine.request import as_suite, read_request
from soulcheck.errors import InputError
from soulcheck.files.text import noting_reads
from soulcheck.kinds.suite.spec import SuiteSpec
from soulcheck.results import Summary
from soulcheck.server.launch import server_for
from soulcheck.store.layout import Layout

_POLL_S = 0.05
_RUNS_BY_DEFAULT = 10


class _Saves:
    """Reads a spec, and tells when a file that went into it has been saved since."""

    def __init__(self, read: Callable[[], SuiteSpec]) -> None:
        self._read = read
        self._seen: dict[Path, object] = {}
        self._code: list[Path] = []

    def read(self) -> Save:
        before = self._states()
        if any(before[file] != self._seen[file] for file in self._code):
            PROCESS.end()  # It keeps the modules that it has imported.
        with noting_reads() as files:
            try:
                spec = self._read()
            finally:
                self._seen = {file: _state(file) for file in files} | before
        folders = [path for path in map(Path, spec.document.named if spec.document else ()) if path.is_dir()]
        save = Save.of(spec)
        self._code = [file for code in save.code.values() for file in code]
        self._seen = {path: _state(path) for path in (*folders, *self._code)} | self._seen
        return save

    def wait(self) -> None:
        """An editor may write in several steps, so the files must also have come to rest."""
        last = self._seen
        while (now := self._states()) == self._seen or now != last:
            last = now
            time.sleep(_POLL_S)

    def _states(self) -> dict[Path, object]:
        return {path: _state(path) for path in self._seen}


def rerun_on_save(
    path: Path,
    subjects: Sequence[str],
    probes: Sequence[str],
    repeats: int | None,
    budget: Allowance,
    layout: Layout,
    run_once: Callable[..., Summary | None],
    against: str | None,
) -> int:
    """Ends with 0 on Ctrl-C, or with 3 once the budget is spent."""
    saves = _Saves(lambda: as_suite(read_request(path, subjects, probes, repeats).spec, "--watch"))
    latest = saves.read()
    default_calls = _RUNS_BY_DEFAULT * max(estimate(latest.spec).calls, 1)

    def allowance() -> Allowance:
        """The caps that the options give, or else the latest save, less all that the watch has spent."""
        calls, cost = budget[0] or latest.spec.max_calls, budget[1] or latest.spec.max_cost_usd
        return left_of((calls or (None if cost else default_calls), cost), CURRENT_PROGRESS.get().spent)

    CURRENT_PROGRESS.set(Progress())
    with sigterm_as_ctrl_c(), suppress(KeyboardInterrupt), server_for(layout) as server:
        first = run_once(probes, *allowance(), server=server)
        server = replace(server, process=None)  # It is not about to stop, so no run need wait for its records.

        def rerun(only: Sequence[str], **how: Any) -> Summary | None:
            left = allowance()
            return None if 0 in left else run_once(only or probes, *left, server=server, partial=True, **how)

        reruns = Reruns(latest, first, rerun, has_revision=against is not None)
        while True:
            calls, cost = allowance()
            if 0 in (calls, cost):
                print_note("The budget of this watch is spent.")
                return 3
            left = [*([f"{calls:,} calls"] if calls else []), *([f"${cost:.2f}"] if cost else [])]
            sys.stdout.flush()
            print_note(f"Watching for a save, with {' and '.join(left)} left. Ctrl-C ends it.")
            saves.wait()
            try:
                latest = saves.read()
                if 0 not in allowance():
                    reruns.after(latest)
            except InputError as error:
                print_note(f"error: {error}")
    return 0


def _state(path: Path) -> object:
    try:
        found = path.stat()
    except (OSError, ValueError):
        return None
    return found.st_ino, found.st_mtime_ns, found.st_size
