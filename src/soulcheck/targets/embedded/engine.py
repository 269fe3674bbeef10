"""What the chat models and the claim judge have in common: a request goes in, an answer comes out."""

import os
import threading
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol

ChatMessage = Mapping[str, str]


class Unanswerable(Exception):
    """This request cannot be answered as it stands. Others can."""


class ContextExceeded(Unanswerable):
    def __init__(self, limit: int, needed: int) -> None:
        super().__init__(f"This model's maximum context length is {limit} tokens, but the request needs {needed}.")


@dataclass(frozen=True)
class EngineRequest:
    tokens: tuple[str, ...]
    max_tokens: int
    temperature: float
    caveat: str = ""
    dimensions: tuple[str, ...] = ()
    """What the claim judge rates a pair on. Empty for any other request."""
    stop: tuple[str, ...] = ()
    """A chat model's reply ends before the first of these."""
    abandoned: threading.Event = field(default_factory=threading.Event)


@dataclass(frozen=True)
class EngineReply:
    text: str
    prompt_tokens: int
    completion_tokens: int
    finish_reason: Literal["stop", "length"]


class Engine(Protocol):
    def request(self, messages: Sequence[ChatMessage], max_tokens: int, temperature: float) -> EngineRequest:
        """Tokenise one call, or raise Unanswerable."""

    def answer(self, batch: Sequence[EngineRequest]) -> list[EngineReply]:
        """Answer, in order, requests that have the same `max_tokens` and `temperature`."""


def runtime_options() -> dict[str, Any]:
    # More threads than the process may use would only spin against each other.
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return {"device": "cpu", "compute_type": "float32", "intra_threads": min(cores, 8)}
