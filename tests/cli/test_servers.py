"""Whoever names only a server of their own sends nothing to its provider's usual address."""

import json

import pytest
import yaml

from tests.kinds.test_ab import RUBRIC, SCENARIOS


@pytest.fixture
def local(provider, monkeypatch):
    """The options for a local model. OpenAI's address is the local provider's too, under another path."""
    monkeypatch.setenv("OPENAI_API_KEY", "made-up-0123456789")
    monkeypatch.setenv("OPENAI_BASE_URL", f"{provider.url}/hosted")
    monkeypatch.setenv("MINE", "made-up-9876543210")
    return ["--model", "openai/local", "--api-base", provider.url, "--api-key-env", "MINE"]


def servers(*targets):
    return [(each.get("api_base"), each.get("api_key_env")) for each in targets]


def made_spec(folder):
    (path,) = folder.data.glob("specs/*.json")
    return json.loads(path.read_text())


def test_audits_drafter_and_judges_follow_the_model_of_their_provider(folder, provider, local):
    others = ["--drafter", "openai/local2", "--judges", "openai/judge,anthropic/judge"]
    assert folder.cli("audit", "SOUL.md", *local, *others, "--dry-run").code == 0
    spec = made_spec(folder)
    assert servers(spec["drafter"], *spec["judges"]) == [(provider.url, "MINE")] * 2 + [(None, None)]


def test_drafter_follows_the_judges_if_only_they_have_its_provider(folder, provider):
    models = ["--model", "anthropic/m", "--drafter", "openai/d", "--judges", "openai/j"]
    assert folder.cli("audit", "SOUL.md", *models, "--judge-api-base", provider.url, "--dry-run").code == 0
    assert servers(made_spec(folder)["drafter"]) == [(provider.url, None)]


def test_abs_judge_follows_the_model(project, provider, local):
    files = {"control.txt": "Be Tern.", "treatment.txt": "Be frank.", "rubric.yaml": RUBRIC}
    files["scenarios.yaml"] = SCENARIOS[:6]
    options = [part for name in files for part in (f"--{name.split('.')[0]}", project.write(name, files[name]))]
    project.cli("ab", *options, *local, "--judges", "openai/judge", "--max-calls", 14)
    assert {call.path for call in provider.calls_to("judge")} == {"/v1/chat/completions"}


def test_inits_judge_follows_the_model(project, provider, local):
    project.cli("init", "SOUL.md", *local, "--judge", "openai/judge", "--max-calls", 1)
    judges = yaml.safe_load((project.folder / "suite.yaml").read_text())["judges"]
    assert servers(*judges) == [(provider.url, "MINE")]


def test_judges_key_without_their_server_is_refused(folder, local):
    judges = ["--judges", "openai/judge", "--judge-api-key-env", "OPENAI_API_KEY"]
    ended = folder.cli("audit", "SOUL.md", *local, *judges, "--dry-run")
    assert ended.code == 2 and "--judge-api-base" in ended.err
