"""A provider's key goes only where its owner pointed it, on every route that litellm has."""

import re
import socket
from contextlib import closing

import pytest

from soulcheck.errors import InputError
from soulcheck.litellm_data import load_litellm
from soulcheck.spec.loading import load_spec
from soulcheck.spec.targets import Subject
from soulcheck.targets.addresses import address_variables, variable_stem
from soulcheck.targets.credentials import SIGN_IN_THEMSELVES, credentials_for
from soulcheck.targets.providers import KEY_VARIABLES
from tests.provider import Provider, Raw

OPENAIS = ["OPENAI_API_KEY", "OPENAI_ORGANIZATION", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID"]
OTHERS = ["AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN", "AWS_BEARER_TOKEN_BEDROCK", "HF_TOKEN"]
OTHERS += ["SNOWFLAKE_JWT"]
OTHERS += ["CO_API_KEY", "OR_API_KEY", "PALM_API_KEY", "PERPLEXITYAI_API_KEY", "FRIENDLI_TOKEN", "LLAMA_API_KEY"]
# A mock cannot stand in for these: they run a model here, fetch prompts or a tokenizer, or pass over api_base.
NOT_AT_API_BASE = {"petals", "vllm", "bytez", "replicate", "text-completion-codestral", "ragflow", "auto_router"}
NOT_AT_API_BASE |= {"litellm_agent", "dotprompt", "langfuse", "humanloop"}
USUAL = {*KEY_VARIABLES, "azure", "bedrock", "cohere_chat", "hosted_vllm", "huggingface", "nvidia_nim", "ollama_chat"}
SERVERS_OF_ONES_OWN = {"azure", "azure_text", "azure_ai", "databricks", "databricks_agent", "heroku", "snowflake"}
SERVERS_OF_ONES_OWN |= {"hosted_vllm", "litellm_proxy", "llamafile", "lm_studio", "xinference"}
REFUSED = Raw(401, {"error": {"message": "Who are you?"}})


@pytest.fixture
def set_keys(monkeypatch):
    return lambda *names: [monkeypatch.setenv(name, f"dummy-{name}-0") for name in names]


@pytest.fixture
def keys_sent(call, provider, monkeypatch):
    """The variables whose values reach the mock, or None if no request does. No other host can be reached."""
    look_up = socket.getaddrinfo

    def only_the_mock(host, *more, **options):
        assert host in ("127.0.0.1", b"127.0.0.1"), host
        return look_up(host, *more, **options)

    def sent(model, **keys):
        provider.calls.clear()
        call(model, **{"api_key_env": None} | keys)
        return set(re.findall(r"dummy-(\w+)-0", repr(provider.calls))) if provider.calls else None

    monkeypatch.setattr(socket, "getaddrinfo", only_the_mock)
    provider.answer = lambda _: REFUSED
    return sent


@pytest.mark.parametrize("every", [False, pytest.param(True, marks=pytest.mark.system)], ids=["usual", "every"])
def test_no_route_sends_a_key_to_a_server_that_its_owner_did_not_name(keys_sent, set_keys, monkeypatch, every):
    routes = {each.value for each in load_litellm().provider_list} if every else USUAL
    routes = routes - SIGN_IN_THEMSELVES - NOT_AT_API_BASE - {"anthropic_text"}
    set_keys(*OPENAIS, *OTHERS, *(name for names in KEY_VARIABLES.values() for name in names))
    set_keys(*(f"{variable_stem(route)}_API_KEY" for route in routes))
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Team: dummy-CUSTOM-0")
    sent = {route: keys for route in sorted(routes) if (keys := keys_sent(f"{route}/m")) is not None}
    assert sent.keys() >= USUAL
    assert {route for route, keys in sent.items() if keys} == SERVERS_OF_ONES_OWN & routes
    for route in SERVERS_OF_ONES_OWN & routes:
        assert all(key.startswith(route.partition("_")[0].upper()) for key in sent[route]), route


@pytest.mark.parametrize(
    "model",
    [
        "nvidia_nim/m",
        "deepinfra/m",
        "custom_openai/m",
        "text-completion-inception/m",
        "azure/mistral-large-latest",
        "xai/m",
    ],
)
def test_route_without_a_key_does_not_borrow_openais(keys_sent, set_keys, provider, monkeypatch, model):
    set_keys(*OPENAIS)
    monkeypatch.setenv(address_variables(model.partition("/")[0])[0], provider.url)
    monkeypatch.setenv("XAI_API_KEY", "another")
    assert keys_sent(model) == set()


@pytest.mark.parametrize(
    ("model", "address", "key"),
    [
        ("openai/m", "OPENAI_BASE_URL", "OPENAI_API_KEY"),
        ("anthropic/m", "ANTHROPIC_BASE_URL", "ANTHROPIC_AUTH_TOKEN"),
        ("nvidia_nim/m", "NVIDIA_NIM_API_BASE", "NVIDIA_NIM_API_KEY"),
        ("cohere_chat/m", "COHERE_API_BASE", "CO_API_KEY"),
    ],
)
def test_key_goes_to_the_address_in_the_providers_variable(
    keys_sent, set_keys, provider, monkeypatch, model, address, key
):
    set_keys(key)
    assert keys_sent(model) == set()
    monkeypatch.setenv(address, provider.url)
    assert keys_sent(model) == {key}


def test_named_key_goes_alone(keys_sent, set_keys):
    set_keys(*OPENAIS, "ANTHROPIC_AUTH_TOKEN", "MINE")
    assert keys_sent("openai/m", api_key_env="MINE") == keys_sent("anthropic/m", api_key_env="MINE") == {"MINE"}


@pytest.mark.parametrize(
    ("model", "api_base", "withheld"),
    [
        ("openai/m", "https://api.openai.com/v1", False),
        ("gpt-4o", "https://EU.api.openai.com:443/v1", False),
        ("groq/m", "https://api.groq.com/openai/v1", False),
        ("bedrock/m", "https://bedrock-runtime.eu-west-1.amazonaws.com", False),
        ("openai/m", "http://api.openai.com/v1", True),
        ("openai/m", "https://api.openai.com.example/v1", True),
        ("openai/m", "https://api.groq.com/openai/v1", True),
        ("bedrock/m", "https://bedrock-runtime.s3.amazonaws.com", True),
    ],
)
def test_providers_own_address_is_told_from_others(set_keys, model, api_base, withheld):
    set_keys("OPENAI_API_KEY", "GROQ_API_KEY")
    credentials = credentials_for(Subject(model=model, api_base=api_base))
    assert credentials.withheld == (credentials.key == "none") == withheld


@pytest.mark.parametrize("route", sorted(SIGN_IN_THEMSELVES))
def test_cloud_sign_in_is_refused_for_another_server_until_its_variable_names_that(provider, monkeypatch, route):
    target = Subject(model=f"{route}/m", api_base=provider.url)
    with pytest.raises(InputError, match=address_variables(route)[0]):
        credentials_for(target)
    monkeypatch.setenv(address_variables(route)[0], provider.url)
    assert credentials_for(target).key is None


def test_route_that_would_follow_a_redirect_with_its_key_is_refused():
    with pytest.raises(InputError, match="anthropic/"):
        credentials_for(Subject(model="anthropic_text/m"))


def test_refusal_of_the_placeholder_names_api_key_env(call, provider):
    provider.answer = lambda _: REFUSED
    assert "api_key_env" in call("openai/m", api_key_env=None).failure.cause


@pytest.mark.parametrize("model", ["anthropic/m", "gemini/m", "azure/m", "langflow/m", "url"])
def test_redirect_to_another_server_is_not_followed(call, provider, model):
    with closing(Provider()) as other:
        provider.answer = lambda _: Raw(307, "", {"location": other.url})
        assert call(model).failure and provider.calls and other.calls == []


@pytest.mark.parametrize(
    "params",
    [
        {"aws_bedrock_runtime_endpoint": "x"},
        {"custom_llm_provider": "groq"},
        {"azure": True},
        {"vertex_location": "x/"},
    ],
)
def test_params_cannot_name_another_place(folder, params):
    with pytest.raises(InputError, match="to another place"):
        load_spec(folder.suite(subjects=[{"model": "openai/m", "params": params}]))
    assert Subject(model="openai/m", params=params).params == params, "a stored spec stays readable"
