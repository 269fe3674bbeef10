"""Warnings about a file that could be read, but perhaps not as its writer meant."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_COLLECTED: ContextVar[list[str]] = ContextVar("warnings")


@contextmanager
def collecting_warnings() -> Iterator[list[str]]:
    collected: list[str] = []
    token = _COLLECTED.set(collected)
    try:
        yield collected
    finally:
        _COLLECTED.reset(token)


def warn(warning: str) -> None:
    """Add a warning to those being collected, or print it to standard error if nobody is collecting."""
    if (collected := _COLLECTED.get(None)) is None:
        print(f"Warning: {warning}", file=sys.stderr)
    elif warning not in collected:
        collected.append(warning)
