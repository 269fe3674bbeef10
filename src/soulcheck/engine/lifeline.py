"""A flow run that `soulcheck serve` started ends when `serve` does, even after a `kill -9`, and makes no more calls."""

import os
import threading
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

from filelock import FileLock

from soulcheck.store.layout import Layout
from soulcheck.store.locks import holding

_VARIABLE = "SOULCHECK_LIFELINE"


@contextmanager
def holding_lifeline(layout: Layout) -> Iterator[dict[str, str]]:
    """Hold `serve`'s lock, and give its children's environment. The lock's name is new, so a restart hides no death."""
    for earlier in layout.lock("lifeline").parent.glob("lifeline-*"):
        earlier.unlink()
    with holding(layout, name := f"lifeline-{uuid.uuid4().hex[:12]}"):
        yield {_VARIABLE: str(layout.lock(name))}


@cache
def end_with_serve() -> None:
    """The journal has every answer so far, and the janitor ends any program, so this process need not clean up."""

    def end_once_it_is_free(path: str) -> None:
        with FileLock(path):
            os._exit(3)

    if path := os.environ.get(_VARIABLE):
        threading.Thread(target=end_once_it_is_free, args=(path,), daemon=True).start()
