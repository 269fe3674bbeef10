"""Gather concurrent calls into batches, on a thread that outlives any one event loop."""

import asyncio
import threading
import time
from concurrent.futures import Future, ThreadPoolExecutor

from soulcheck.targets.embedded.engine import Engine, EngineReply, EngineRequest

_BATCH_SIZE = 8
_GATHER_SECONDS = 0.05
# Whatever a prompt has beyond the shortest in its batch is read one slow token at a time.
_LENGTH_SPREAD = 32

# One thread serves every model, since a single batch already keeps all cores busy.
_worker = ThreadPoolExecutor(max_workers=1, thread_name_prefix="soulcheck-embedded")


class Batcher:
    def __init__(self, engine: Engine) -> None:
        self.engine = engine
        self._waiting: dict[Future[EngineReply], EngineRequest] = {}
        self._lock = threading.Lock()

    async def answer(self, request: EngineRequest) -> EngineReply:
        future: Future[EngineReply] = Future()
        with self._lock:
            self._waiting[future] = request
        _worker.submit(self._run_batch)
        try:
            return await asyncio.wrap_future(future)
        finally:
            # After a timeout or Ctrl-C, this stops the model at its next token.
            request.abandoned.set()

    def _run_batch(self) -> None:
        if 0 < len(self._waiting) < _BATCH_SIZE:
            time.sleep(_GATHER_SECONDS)
        if not (batch := self._take_batch()):
            return
        try:
            answers = self.engine.answer(list(batch.values()))
        except Exception as error:
            for future in batch:
                future.set_exception(error)
        else:
            for future, answer in zip(batch, answers, strict=True):
                future.set_result(answer)

    def _take_batch(self) -> dict[Future[EngineReply], EngineRequest]:
        """The oldest waiting call, and those that can run beside it."""
        batch: dict[Future[EngineReply], EngineRequest] = {}
        with self._lock:
            for future, request in list(self._waiting.items()):
                if len(batch) < _BATCH_SIZE and all(_alike(request, other) for other in batch.values()):
                    del self._waiting[future]
                    if future.set_running_or_notify_cancel():
                        batch[future] = request
        return batch


def _alike(one: EngineRequest, other: EngineRequest) -> bool:
    same_settings = (one.max_tokens, one.temperature) == (other.max_tokens, other.temperature)
    return same_settings and abs(len(one.tokens) - len(other.tokens)) <= _LENGTH_SPREAD
