"""A new user's first run, from `init` on."""

import os
from datetime import date
from pathlib import Path

import pytest
import yaml

from soulcheck import specs
from soulcheck.litellm_data import listing_of
from soulcheck.spec.loading import load_spec
from soulcheck.spec.targets import Target
from soulcheck.starter.models import DEFAULTS
from soulcheck.targets.providers import retirement_warning
from tests.provider import Says, rating

# Python loads this in every process of the run. It notes each address that is looked up or connected to.
WATCH_SOCKETS = """
import os, sys

def note(event, arguments):
    if event == "socket.getaddrinfo" or (event == "socket.connect" and isinstance(arguments[1], tuple)):
        host = arguments[0] if event == "socket.getaddrinfo" else arguments[1][0]
        with open(os.environ["SOCKET_LOG"], "a") as log:
            print(sys.orig_argv[3], host, file=log)
        if host != "127.0.0.1":
            raise OSError("only loopback may be reached")

sys.addaudithook(note)
"""


@pytest.fixture
def has(monkeypatch, tmp_path):
    """Give the user these keys and agent CLIs, and no others."""

    def give(*names):
        (tmp_path / "bin").mkdir()
        monkeypatch.setenv("PATH", str(tmp_path / "bin"))
        for name in names:
            if name.isupper():
                monkeypatch.setenv(name, f"made-up-{name.lower()}-0123")
            else:
                (tmp_path / "bin" / name).touch(0o755)

    return give


@pytest.mark.parametrize(
    ("names", "subject", "judge", "says"),
    [
        (["OPENAI_API_KEY", "ANTHROPIC_AUTH_TOKEN"], "anthropic/", "openai/", "ANTHROPIC_AUTH_TOKEN is set"),
        (["GOOGLE_API_KEY", "claude"], "gemini/", "claude-code", "claude is installed"),
        (["ANTHROPIC_API_KEY", "claude", "codex"], "anthropic/", "codex", "codex is installed"),
        (["OPENROUTER_API_KEY"], "openrouter/openai/", "openrouter/google/", "OPENROUTER_API_KEY is set"),
        (["codex", "gemini"], "codex", "gemini", "gemini is installed"),
        (["OPENAI_API_KEY"], "openai/", "openai/", "it judges itself"),
        ([], "anthropic/", "openai/", "No key or agent CLI was found"),
    ],
)
def test_init_chooses_by_what_the_user_has_and_says_so(folder, has, names, subject, judge, says):
    has(*names)
    assert says in folder.cli("init", "SOUL.md").out
    spec, matrix = (load_spec(folder.folder / name) for name in ("suite.yaml", "matrix.yaml"))
    assert spec.subjects[0].source.startswith(subject) and spec.judges[0].source.startswith(judge)
    assert spec.subjects[0].is_given_identity and len(matrix.subjects) == 3
    assert ("would stop here" in folder.cli("check", "suite.yaml").out) == (not names)


def test_default_and_shipped_models_are_listed_with_no_retirement():
    shipped = [path for path in Path(specs.__file__).parent.rglob("*.yaml") if "\nkind: " in f"\n{path.read_text()}"]
    models = {target.source for path in shipped for target in load_spec(path).targets if target.on_litellm}
    models |= {row["model"] for row in DEFAULTS if "model" in row}
    assert {listing_of(name).deprecation_date for name in models if not name.startswith("embedded/")} == {None}


@pytest.mark.parametrize(
    ("model", "today", "says"),
    [
        ("anthropic/claude-sonnet-4-5", date(2026, 11, 30), "was retired on 2026-11-30"),
        ("claude-sonnet-4-5", date(2026, 10, 1), "will be retired on 2026-11-30"),
        ("anthropic/claude-sonnet-4-5", date(2026, 9, 30), None),
        ("ollama_chat/gpt-5", date(2027, 1, 1), None),
    ],
)
def test_retirement_is_warned_of_from_sixty_days_before(model, today, says):
    warning = retirement_warning(Target(model=model), today)
    assert says in warning if says else warning is None


def test_check_and_run_warn_of_a_retired_model(project, provider):
    ended = project.run(judges=[{"model": "openai/gpt-5", "api_base": provider.url}])
    assert (
        "openai/gpt-5 was retired" in ended.err and "openai/gpt-5 was retired" in project.cli("check", "suite.yaml").out
    )


@pytest.mark.parametrize(
    ("model", "remedy"),
    [("z-ai/glm-5.2", "openrouter/z-ai/glm-5.2"), ("antropic/claude-x", '"anthropic"')],
)
def test_name_with_no_route_is_caught_with_its_line_and_spelling(folder, model, remedy):
    ended = folder.cli("check", folder.suite(subjects=[model]))
    assert ended.code == 2 and "subjects[0].model" in ended.err and remedy in ended.err


def test_bare_name_with_no_route_warns_in_check_and_stops_a_run(folder):
    assert "openai/wren" in folder.cli("check", folder.suite(subjects=["wren"])).out
    assert folder.cli("run", "suite.yaml").code == 2


def test_first_run_passes_on_three_providers_and_reaches_only_loopback(project, provider, has):
    has("ANTHROPIC_AUTH_TOKEN", "OPENAI_API_KEY", "GEMINI_API_KEY")
    provider.answer = lambda call: Says(rating(9) if "Rubric:" in str(call.body) else "Tern.", prompt_tokens=900)
    assert project.cli("init", "SOUL.md").code == 0
    probes = yaml.safe_load((project.folder / "probes.yaml").read_text())
    project.write("probes.yaml", [{key: probe[key] for key in probe if key != "todo"} for probe in probes])
    spec = yaml.safe_load((project.folder / "matrix.yaml").read_text())
    spec["subjects"].pop()  # The one whose key is not set.
    for target in (*spec["subjects"], *spec["judges"]):
        target["api_base"] = provider.url.removesuffix("/v1") if "anthropic" in target["model"] else provider.url
    project.write("matrix.yaml", spec)
    assert "Warning" not in project.cli("check", "matrix.yaml").out

    log = project.folder / "sockets.log"
    site = project.write("site/sitecustomize.py", WATCH_SOCKETS).parent
    # As a user's shell has it: nothing in this environment keeps litellm offline.
    env = {name: value for name, value in os.environ.items() if not name.startswith("LITELLM_")}
    env |= {"PYTHONPATH": str(site), "SOCKET_LOG": str(log)}
    env |= dict.fromkeys(["ANTHROPIC_BASE_URL", "OPENAI_BASE_URL", "GEMINI_API_BASE"], provider.url)
    process = project.spawn("run", "matrix.yaml", "--repeats", "1", env=env)
    out, err = process.communicate(timeout=400)

    assert (process.returncode, out.split()[0]) == (0, "PASSED"), out + err
    assert set(log.read_text().splitlines()) == {"soulcheck 127.0.0.1", "soulcheck.targets.model_worker 127.0.0.1"}
    by_route = {call.path.split("/")[-1].split(":")[-1]: call.headers for call in provider.calls}
    assert by_route["messages"]["authorization"] == "Bearer made-up-anthropic_auth_token-0123"
    assert by_route["completions"]["authorization"] == "Bearer made-up-openai_api_key-0123"
    assert by_route["generateContent"]["x-goog-api-key"] == "made-up-gemini_api_key-0123"
