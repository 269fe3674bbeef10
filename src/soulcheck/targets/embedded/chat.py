"""Generate replies with a converted chat model."""

import atexit
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import ctranslate2

from soulcheck.targets.embedded.cache import ENGINE_FOLDER
from soulcheck.targets.embedded.checkpoint import read_settings
from soulcheck.targets.embedded.engine import ChatMessage, ContextExceeded, EngineReply, EngineRequest, runtime_options
from soulcheck.targets.embedded.template import ChatTemplate


class ChatModel:
    def __init__(self, folder: Path) -> None:
        config = read_settings(folder)
        self._context: int = config["max_position_embeddings"]
        self._template = ChatTemplate(folder)
        self._generator = ctranslate2.Generator(str(folder / ENGINE_FOLDER), **runtime_options())
        # Its thread lets go of our callback just after a batch, and aborts the process if Python is gone by then.
        # Deleting the generator waits for that thread.
        atexit.register(delattr, self, "_generator")
        # Publishers name the end of a turn in any of three files.
        ends = (
            config.get("eos_token_id"),
            read_settings(folder, "generation_config.json").get("eos_token_id"),
            self._template.tokenizer.token_to_id(self._template.named_tokens.get("eos_token", "")),
        )
        listed = [end if isinstance(end, list) else [end] for end in ends if end is not None]
        self._end_ids = [index for several in listed for index in several]

    def request(self, messages: Sequence[ChatMessage], max_tokens: int, temperature: float) -> EngineRequest:
        tokens = self._template.tokens(messages)
        if len(tokens) >= self._context:
            raise ContextExceeded(self._context, len(tokens) + 1)
        return EngineRequest(tuple(tokens), min(max_tokens, self._context - len(tokens)), temperature)

    def answer(self, batch: Sequence[EngineRequest]) -> list[EngineReply]:
        # The identity opens every prompt and is most of it, so it is read once for the whole batch.
        shared = _shared_length(batch) if len(batch) > 1 else 0
        temperature = batch[0].temperature
        written: list[list[int]] = [[] for _ in batch]

        def should_end(step: Any) -> bool:
            request, ids = batch[step.batch_id], written[step.batch_id]
            ids.append(step.token_id)
            return request.abandoned.is_set() or self._before_stop(request, ids) is not None

        results = self._generator.generate_batch(
            [list(request.tokens[shared:]) for request in batch],
            static_prompt=list(batch[0].tokens[:shared]) or None,
            cache_static_prompt=False,
            include_prompt_in_result=False,
            max_length=batch[0].max_tokens,
            end_token=self._end_ids,
            return_end_token=True,
            sampling_topk=0 if temperature > 0 else 1,
            sampling_temperature=temperature or 1,
            callback=should_end,
        )
        return [self._read(request, result) for request, result in zip(batch, results, strict=True)]

    def _read(self, request: EngineRequest, result: Any) -> EngineReply:
        ids = result.sequences_ids[0]
        if (text := self._before_stop(request, ids)) is not None:
            return EngineReply(text, len(request.tokens), len(ids), "stop")
        finished = bool(ids) and ids[-1] in self._end_ids
        text = self._template.tokenizer.decode(ids[:-1] if finished else ids)
        return EngineReply(text, len(request.tokens), len(ids), "stop" if finished else "length")

    def _before_stop(self, request: EngineRequest, ids: list[int]) -> str | None:
        text: str = self._template.tokenizer.decode(ids) if request.stop else ""
        places = [text.index(stop) for stop in request.stop if stop in text]
        return text[: min(places)] if places else None


def _shared_length(batch: Sequence[EngineRequest]) -> int:
    """How many tokens open every prompt, leaving each at least one of its own to start from."""
    columns = list(zip(*(request.tokens[:-1] for request in batch), strict=False))
    return next((index for index, column in enumerate(columns) if len(set(column)) > 1), len(columns))
