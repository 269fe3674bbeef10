"""One process at a time works on a run. The system frees the lock when its holder dies, however it dies."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from filelock import FileLock, Timeout

from soulcheck.store.layout import Layout, writing

HEARTBEAT_S = 15


class Busy(Exception):
    """Another process holds the lock."""


@contextmanager
def holding(layout: Layout, name: str, *, wait_s: float = 0, if_busy: Exception | None = None) -> Iterator[None]:
    lock = FileLock(layout.lock(name), thread_local=False)
    with writing(layout):
        layout.lock(name).parent.mkdir(parents=True, exist_ok=True)
        try:
            lock.acquire(timeout=wait_s)
        except Timeout:
            raise if_busy or Busy(name) from None
    try:
        yield
    finally:
        lock.release()


def is_held(layout: Layout, name: str) -> bool:
    try:
        with holding(layout, name):
            return False
    except Busy:
        return True


def share_lock(run_id: str, share: str) -> str:
    return f"{run_id}.{share}"


def shares_at_work(layout: Layout, run_id: str) -> bool:
    """Whether another worker is still writing to this run's journal."""
    return any(is_held(layout, lock.name) for lock in layout.lock(run_id).parent.glob(share_lock(run_id, "*")))


@contextmanager
def heartbeat(layout: Layout, run_id: str) -> Iterator[None]:
    """Keep a file fresh while a run lives. SQL cannot test a lock, so the `runs` view reads this file's age."""
    heartbeat = layout.heartbeat(run_id)
    with writing(layout):
        heartbeat.parent.mkdir(parents=True, exist_ok=True)
        heartbeat.write_text(run_id)
    done = threading.Event()

    def beat() -> None:
        while not done.wait(HEARTBEAT_S):
            with suppress(OSError):
                os.utime(heartbeat)

    threading.Thread(target=beat, daemon=True).start()
    try:
        yield
    finally:
        done.set()
        with suppress(OSError):
            heartbeat.unlink()
