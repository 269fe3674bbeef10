"""Offer the embedded models to litellm, so that they are called like any hosted one."""

import asyncio
import functools
import re
import threading
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import litellm
from litellm.exceptions import BadRequestError, NotFoundError, Timeout
from litellm.llms.custom_llm import CustomLLM
from litellm.types.utils import ModelResponse, Usage
from litellm.utils import custom_llm_setup

from soulcheck.errors import InputError
from soulcheck.targets.embedded.batching import Batcher
from soulcheck.targets.embedded.cache import converted
from soulcheck.targets.embedded.chat import ChatModel
from soulcheck.targets.embedded.checkpoint import is_t5
from soulcheck.targets.embedded.claims import ClaimJudge
from soulcheck.targets.embedded.engine import ChatMessage, EngineReply, EngineRequest, Unanswerable

PROVIDER = "embedded"
DEFAULT_MAX_TOKENS = 256
DEFAULT_TEMPERATURE = 0.7

_SURROGATE = re.compile("[\ud800-\udfff]")
_loading = threading.Lock()


def register() -> None:
    """Make `embedded/NAME` a model that `litellm.acompletion` accepts. Calling it again changes nothing."""
    if all(entry["provider"] != PROVIDER for entry in litellm.custom_provider_map):
        litellm.custom_provider_map.append({"provider": PROVIDER, "custom_handler": _EmbeddedProvider()})
        custom_llm_setup()  # type: ignore[no-untyped-call]


class _EmbeddedProvider(CustomLLM):
    async def acompletion(self, model: str, messages: Sequence[Any], *_: Any, **call: Any) -> ModelResponse:
        timeout = call.get("timeout")
        seconds = getattr(timeout, "read", timeout)
        # litellm passes its own exception classes on, and turns any other into a connection error.
        try:
            batcher, request = await asyncio.to_thread(_admit, model, messages, call["optional_params"])
            answer = await asyncio.wait_for(batcher.answer(request), seconds)
        except InputError as error:
            raise NotFoundError(str(error), model=model, llm_provider=PROVIDER) from error
        except Unanswerable as error:
            raise BadRequestError(str(error), model=model, llm_provider=PROVIDER) from error
        except TimeoutError as error:
            raise Timeout(f"No reply within {seconds} seconds.", model=model, llm_provider=PROVIDER) from error
        return _response(model, answer)


def _admit(name: str, messages: Sequence[Any], parameters: Mapping[str, Any]) -> tuple[Batcher, EngineRequest]:
    max_tokens, temperature = parameters.get("max_tokens"), parameters.get("temperature")
    max_tokens = DEFAULT_MAX_TOKENS if max_tokens is None else max_tokens
    temperature = DEFAULT_TEMPERATURE if temperature is None else temperature
    if not messages or max_tokens < 1 or temperature < 0:
        raise Unanswerable("A call needs a message, max_tokens of 1 or more, and a temperature of 0 or more.")
    with _loading:
        batcher = _load(converted(name, judge=True))
    request = batcher.engine.request([_as_text(message) for message in messages], max_tokens, temperature)
    stop = parameters.get("stop") or ()
    return batcher, replace(request, stop=(stop,) if isinstance(stop, str) else tuple(stop))


@functools.cache
def _load(folder: Path) -> Batcher:
    return Batcher(ClaimJudge(folder) if is_t5(folder) else ChatModel(folder))


def _as_text(message: Mapping[str, Any]) -> ChatMessage:
    content = message.get("content") or ""
    if not isinstance(content, str):
        raise Unanswerable("An embedded model reads only messages whose content is plain text.")
    # A tokenizer accepts only valid Unicode.
    return {"role": message["role"], "content": _SURROGATE.sub("\ufffd", content)}


def _response(name: str, answer: EngineReply) -> ModelResponse:
    choice = {"message": {"role": "assistant", "content": answer.text}, "finish_reason": answer.finish_reason}
    sent, received = answer.prompt_tokens, answer.completion_tokens
    usage = Usage(prompt_tokens=sent, completion_tokens=received, total_tokens=sent + received)
    return ModelResponse(model=f"{PROVIDER}/{name}", choices=[choice], usage=usage)
