"""Keeping each served schedule as its spec file has it."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import httpx
from prefect.exceptions import ObjectNotFound

from soulcheck.errors import InputError
from soulcheck.files import Map, read_data
from soulcheck.files.warnings import collecting_warnings
from soulcheck.server.deployments import Deployer, ServedSpec
from soulcheck.server.recovery import cancel_waiting_runs
from soulcheck.spec.loading import load_spec
from soulcheck.spec.operation import Schedule
from soulcheck.tasks.notify import notify_of_error


class Follower:
    """Follows one spec's file. `tell` is given each change, in words."""

    def __init__(self, deployer: Deployer, spec: ServedSpec, tell: Callable[[str], None]) -> None:
        self._deployer = deployer
        self._spec = spec
        self._tell = tell
        self._deployed = self._last_seen = (True, spec.schedule)

    async def look(self) -> None:
        """A change counts once it is seen twice running, since an editor's save may remove or empty the file.

        A faulty or unreadable spec keeps its schedule: its runs are refused before any call, and so tell someone.
        """
        path = self._spec.path
        # What the server could not take is tried again at the next look.
        with suppress(InputError, ValueError, OSError, httpx.HTTPError, ObjectNotFound):
            seen = (True, _schedule_in(path)) if path.exists() else (False, None)
            is_settled, self._last_seen = seen == self._last_seen, seen
            if is_settled and seen != self._deployed:
                await (self._reschedule() if seen[0] else self._drop())
                self._deployed = (seen[0], self._spec.schedule)

    async def _reschedule(self) -> None:
        spec = self._spec
        spec.schedule = (await asyncio.to_thread(load_spec, spec.path)).schedule
        await self._deployer.deploy(spec)
        self._tell(f"{spec.name}: {spec.schedule or 'no schedule'}")

    async def _drop(self) -> None:
        spec, layout = self._spec, self._deployer.layout
        spec.schedule = None
        await self._deployer.deploy(spec)
        note = f"{spec.path} is gone, so {spec.name} has no schedule until the file is back."
        await cancel_waiting_runs(layout, self._deployer.ids, {spec.path.resolve()}, note)
        await notify_of_error({"spec": str(spec.path), "data": layout.root}, note)
        self._tell(note)


def _schedule_in(path: Path) -> Schedule | None:
    """Read only a spec's schedule, because loading a spec reads every file that it names."""
    with collecting_warnings():
        keys = read_data(path)
    written = keys.get("schedule") if isinstance(keys, Map) else None
    return Schedule.model_validate(written) if written else None
