"""Whether a provider's key belongs at the address that a spec gives."""

import os
import re

import httpx

from soulcheck.targets.providers import OLLAMA_ROUTES, SERVER_VARIABLES

Origin = tuple[str, str, int | None]

# For the other routes, litellm can tell the address.
_OWN_HOSTS = {
    route: hosts
    for routes, hosts in {
        ("openai", "text-completion-openai", "aiohttp_openai"): r"(\w+\.)?api\.openai\.com",
        ("anthropic",): r"api\.anthropic\.com",
        ("gemini",): r"generativelanguage\.googleapis\.com",
        ("openrouter",): r"(\w+\.)?openrouter\.ai",
        ("cohere", "cohere_chat"): r"api\.cohere\.(ai|com)",
        ("huggingface",): r"(router|api-inference)\.huggingface\.co",
        ("replicate",): r"api\.replicate\.com",
        ("cloudflare",): r"api\.cloudflare\.com",
        ("minimax",): r"api\.minimax(\.io|i\.com)",
        ("moonshot",): r"api\.moonshot\.(ai|cn)",
        ("dashscope",): r"dashscope(-intl|-us)?\.aliyuncs\.com",
        ("together_ai",): r"api\.together\.(ai|xyz)",
        ("watsonx", "watsonx_text"): r"[\w-]+\.ml\.cloud\.ibm\.com",
        ("vertex_ai", "vertex_ai_beta"): r"([\w-]+-)?aiplatform\.googleapis\.com",
        # Anyone can have some name under amazonaws.com, so the region is matched too.
        ("bedrock",): r"(vpce-[\w-]+\.)?bedrock-runtime(-fips)?\.[a-z]{2}(-[a-z]+)+-\d\.(vpce\.)?amazonaws\.com",
        OLLAMA_ROUTES: r"ollama\.com",
    }.items()
    for route in routes
}
# Each customer has a server of their own, so `api_base` is the only way to say where the key belongs.
_WITHOUT_ADDRESS = frozenset(
    {"azure", "azure_ai", "azure_text", "databricks", "databricks_agent", "heroku", "snowflake"}
    | {"hosted_vllm", "litellm_proxy", "llamafile", "lm_studio", "openai_like", "xinference"}
)


def origin_of(address: str | httpx.URL) -> Origin | None:
    """The scheme, host and port, as the client that sends the request reads them."""
    try:
        url = httpx.URL(address)
    except httpx.InvalidURL:
        return None
    return url.scheme, url.host, url.port


def is_providers_address(route: str, address: str, usual: str | None = None) -> bool:
    """Say whether an address is the provider's own, or the one in its variable. `usual` is where litellm would call."""
    if route in _WITHOUT_ADDRESS:
        return True
    if (origin := origin_of(address)) is None:
        return False
    named = (usual, *map(os.environ.get, address_variables(route)))
    scheme, host, port = origin
    is_own = scheme == "https" and port is None and re.fullmatch(_OWN_HOSTS.get(route, "(?!)"), host)
    return bool(is_own) or origin in (origin_of(each) for each in named if each)


def address_variables(route: str) -> tuple[str, ...]:
    """The variables in which a user gives another address for this provider."""
    return SERVER_VARIABLES.get(route, (f"{variable_stem(route)}_API_BASE", f"{variable_stem(route)}_BASE_URL"))


def variable_stem(route: str) -> str:
    """How the names of a provider's variables start, by litellm's convention."""
    return route.upper().replace("-", "_")
