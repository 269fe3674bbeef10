"""Calling Ollama so that the whole prompt reaches the model.

By default Ollama cuts a prompt to its context, often 4,096 tokens, and answers as if all were well. Only its own chat
API can size the context or refuse, so every route to an Ollama server is sent there.
"""

import re
from typing import Any

import httpx

from soulcheck.identity.tokens import count_tokens
from soulcheck.spec.targets import Target
from soulcheck.targets.exchange import Request
from soulcheck.targets.prompt_size import shortfall
from soulcheck.targets.providers import OLLAMA_ROUTES, bare_name, provider_of, server_named_by

CONCURRENCY = 1
"""Ollama answers one request at a time unless OLLAMA_NUM_PARALLEL is set, and the rest would time out in its queue."""

_API_PATH = re.compile(r"(/v1|/api(/chat|/generate)?)?/*$")
_REPLY_TOKENS = 4096
# A model's tokenizer may need more tokens than the one that counts them here.
_HEADROOM = 1.5

# Ollama loads a model again whenever its context changes, so each model's only ever grows.
_contexts: dict[tuple[str, str], int] = {}


def find_server(target: Target) -> str | None:
    """The address of the Ollama server that a model is on, if it is on one."""
    root = _API_PATH.sub("", server_named_by(target) or "", count=1)
    if provider_of(target.source) in OLLAMA_ROUTES:
        return root or "http://localhost:11434"
    if not root.startswith("http://"):
        return None
    try:
        # Plain HTTP has no certificate to verify, and loading the roots would take longer than the request.
        with httpx.stream("GET", root, timeout=3, verify=False) as greeting:
            return root if next(greeting.iter_bytes(), b"").startswith(b"Ollama is running") else None
    except httpx.HTTPError:
        return None


def parameters(server: str, target: Target, request: Request, given: dict[str, Any]) -> dict[str, Any]:
    """The given parameters, with a context that holds the prompt and its reply, and with cutting turned off."""
    needed = _HEADROOM * _tokens(request) + (target.max_tokens or _REPLY_TOKENS)
    key = (server, bare_name(target.source))
    _contexts[key] = max(_contexts.get(key, 0), 1 << int(needed).bit_length())
    # Ollama's OpenAI route samples with these unless told otherwise, and its own API with the model's.
    sampling = {"temperature": 1.0, "top_p": 1.0} if provider_of(target.source) == "openai" else {}
    extra_body = {"truncate": False, "shift": False, **given.get("extra_body", {})}
    return {"num_ctx": _contexts[key], **sampling, **given, "extra_body": extra_body}


def cut_prompt(request: Request, reported: int | None) -> str | None:
    """What shows that Ollama cut the prompt all the same, as an old version does, or one behind a proxy."""
    if not reported:
        return None
    fills_a_context = reported >= 1024 and reported.bit_count() == 1 and _tokens(request) > reported
    if not fills_a_context and not shortfall(request, reported):
        return None
    remedy = "use ollama_chat/ with a current Ollama, and a model whose context is long enough"
    return f"Ollama read {reported:,} of about {_tokens(request):,} tokens; {remedy}"


def _tokens(request: Request) -> int:
    return sum(count_tokens(message["content"]) for message in request.messages)
