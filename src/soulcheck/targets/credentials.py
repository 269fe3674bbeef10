"""What a model's calls are signed with. A key goes only where its owner pointed it.

Given no key, litellm looks for one by itself, sends it to any address, and on many routes takes OpenAI's. So it is
left to look only when the key that it will find belongs where the call goes.
"""

import os
import re
from dataclasses import dataclass, field

from soulcheck.errors import InputError
from soulcheck.litellm_data import load_litellm
from soulcheck.spec.targets import Target
from soulcheck.targets.addresses import address_variables, is_providers_address, variable_stem
from soulcheck.targets.keys import PLACEHOLDER, key_for, key_in
from soulcheck.targets.providers import KEY_VARIABLES, provider_of

# These sign in with a cloud account or a stored session, whatever key they are given.
SIGN_IN_THEMSELVES = frozenset(
    {"chatgpt", "gdc", "gigachat", "github_copilot", "microsoft_365_copilot", "oci", "sap"}
    | {"sagemaker", "sagemaker_chat", "sagemaker_nova", "vertex_ai", "vertex_ai_beta", "watsonx", "watsonx_text"}
)
# Beside those that litellm lists as compatible, these take OPENAI_API_KEY when they have no key of their own.
_OPENAI_ROUTES = ("openai", "text-completion-openai", "aiohttp_openai")
_BORROWING_ROUTES = ("custom_openai", "openai_like", "text-completion-inception")
# litellm picks another provider's code, and key, for a model whose name holds one of these.
_BORROWING_NAMES = re.compile(r"ft:|(?<!^)replicate|(?<!^)clarifai")


@dataclass(frozen=True, slots=True)
class Credentials:
    """A `key` of None leaves signing in to litellm. `withheld` says that a provider's key was kept from this server."""

    key: str | None = field(repr=False)
    withheld: bool = False
    for_openai: bool = False
    """Whether the call may carry the user's OpenAI organisation and project."""

    @property
    def unwanted_headers(self) -> tuple[str, ...]:
        """The headers that OpenAI's SDK adds from the environment, whichever server it is calling."""
        lines = os.environ.get("OPENAI_CUSTOM_HEADERS", "").splitlines()
        custom = (line.partition(":")[0].strip() for line in lines if ":" in line)
        return () if self.for_openai else ("openai-organization", "openai-project", *custom)


def credentials_for(target: Target) -> Credentials:
    """Return a target's credentials. Raises InputError for a route that could not keep them from another server."""
    route, own_key, usual = _resolve(target)
    if route == "anthropic_text":  # It takes no client of ours, and litellm's own takes the key along on a redirect.
        raise InputError(f'"{target.source}" uses the old text API of Anthropic; choose a model on anthropic/')
    is_home = not target.api_base or is_providers_address(route, target.api_base, usual)
    for_openai = is_home and route in _OPENAI_ROUTES
    if route in SIGN_IN_THEMSELVES and not is_home:
        problem = f'"{target.name}" would send your {route} sign-in to {target.api_base}'
        raise InputError(f"{problem}; if that server is yours, set {address_variables(route)[0]} to its address too")
    if route == "anthropic" and _is_bearer_token(target) and (is_home or target.api_key_env):
        return Credentials(None)
    if target.api_key_env:
        return Credentials(key_for(target), for_openai=for_openai)
    if not is_home:
        return Credentials(PLACEHOLDER, withheld=True)
    if route in KEY_VARIABLES:
        return Credentials(key_in(KEY_VARIABLES[route]), for_openai=for_openai)
    if for_openai or route in SIGN_IN_THEMSELVES or not _may_borrow(route, target.source):
        return Credentials(None, for_openai=for_openai)
    return Credentials(own_key or os.environ.get(f"{variable_stem(route)}_API_KEY") or PLACEHOLDER)


def _is_bearer_token(target: Target) -> bool:
    """Whether the key is ANTHROPIC_AUTH_TOKEN, which litellm sends as a bearer token only if it reads it itself."""
    token, key = (os.environ.get(name) for name in ("ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_API_KEY"))
    return bool(token) and not key and target.api_key_env in (None, "ANTHROPIC_AUTH_TOKEN")


def _resolve(target: Target) -> tuple[str, str | None, str | None]:
    """The route that the call will take, with the key and the address that litellm has for that route."""
    litellm, named = load_litellm(), provider_of(target.source)
    if named in SIGN_IN_THEMSELVES:  # To ask about some of them starts their sign-in.
        return named, None, None
    model, route, _, _ = litellm.get_llm_provider(target.source, api_base=target.api_base)
    _, _, key, usual = litellm.get_llm_provider(model, custom_llm_provider=route)
    # Some of Azure's models go through the code for OpenAI, and their key is still Azure's.
    return (named if "/" in target.source and route == "openai" else route), key, usual


def _may_borrow(route: str, model: str) -> bool:
    """Whether litellm, finding no key for this route, might take another provider's."""
    litellm = load_litellm()
    if route.startswith("azure"):
        return bool(litellm.get_llm_provider(model)[1] == "openai")
    return route in (*litellm.openai_compatible_providers, *_BORROWING_ROUTES) or bool(_BORROWING_NAMES.search(model))
