"""Choosing a new project's models by the keys and agent CLIs that the user has."""

import os
import shutil
from dataclasses import dataclass

from soulcheck.spec.harnesses import HARNESSES
from soulcheck.spec.loading import from_options
from soulcheck.spec.targets import Target
from soulcheck.targets.providers import KEY_VARIABLES, maker_of, provider_of

# In order of preference. A key comes before an agent CLI, which is slower and spends a subscription's allowance.
DEFAULTS = [
    {"model": "anthropic/claude-sonnet-5-5"},
    {"model": "openai/gpt-6.2-sol"},
    {"model": "gemini/gemini-4-hydrogen"},
    {"model": "mistral/mistral-large-4"},
    {"model": "xai/grok-4.7"},
    {"model": "deepseek/deepseek-v4-pro"},
    {"model": "openrouter/openai/gpt-6.2-sol"},
    {"model": "openrouter/google/gemini-4-hydrogen"},
    {"harness": "claude-code"},
    {"harness": "codex"},
    {"harness": "gemini"},
]
_MATRIX_SIZE = 3


@dataclass(frozen=True)
class Option:
    """A row of DEFAULTS. `access` says how this user can call it, and is None if they cannot."""

    keys: dict[str, str]
    name: str
    maker: str | None
    needs: str
    access: str | None

    @property
    def route(self) -> str:
        return self.name.partition("/")[0]

    def __str__(self) -> str:
        return f"{self.name} ({self.access or f'needs {self.needs}'})"


@dataclass(frozen=True)
class Choice:
    subject: Option
    judge: Option
    matrix: list[Option]
    programs: list[Option]
    """The agent CLIs that are installed."""

    def in_words(self) -> list[str]:
        lines = [f"Subject: {self.subject}", f"Judge: {self.judge.name if self.judge is self.subject else self.judge}"]
        if not self.subject.access:
            lines.append("No key or agent CLI was found. Set those keys, or name other models in suite.yaml.")
        elif self.judge.maker == self.subject.maker:
            lines.append("Only one maker was found, so it judges itself. Judges favour their own family; add another.")
        return [*lines, f"In matrix.yaml: {', '.join(map(str, self.matrix))}"]


def keys_for(name: str, api_base: str | None = None, api_key_env: str | None = None) -> dict[str, str]:
    """A target's keys, from the command line. The name is an agent CLI's, or else a model's."""
    keys = {"harness" if name in HARNESSES else "model": name, "api_base": api_base, "api_key_env": api_key_env}
    return {key: value for key, value in keys.items() if value}


def choose_models(subject_keys: dict[str, str] | None = None, judge_keys: dict[str, str] | None = None) -> Choice:
    """Return the given models, or else the first that the user can call, with another maker's judge if possible."""
    options = sorted(map(_option, DEFAULTS), key=lambda option: option.access is None)
    options = [_given(subject_keys), *options] if subject_keys else options
    subject = options[0]
    usable = [option for option in options if option.access] or options
    # A key for the subject's own provider may be for a private server, which has no other model.
    others = (
        each
        for each in usable
        if each.maker != subject.maker and not (subject_keys and each.route == subject.route != "openrouter")
    )
    judge = _given(judge_keys) if judge_keys else next(others, subject)
    one_per_maker = {subject.maker: subject}
    for option in options:
        if option.maker != judge.maker:
            one_per_maker.setdefault(option.maker, option)
    programs = [option for option in options if "harness" in option.keys and option.access]
    return Choice(subject, judge, list(one_per_maker.values())[:_MATRIX_SIZE], programs)


def _option(keys: dict[str, str]) -> Option:
    target = Target.model_validate(keys)
    if target.is_program:
        needs = target.program.ask[0]
        access = f"{needs} is installed" if shutil.which(needs) else None
    else:
        variables = KEY_VARIABLES[provider_of(target.source)]
        needs = variables[0]
        access = next((f"{name} is set" for name in variables if os.environ.get(name, "").strip()), None)
    return Option(keys, target.source, maker_of(target.source), needs, access)


def _given(keys: dict[str, str]) -> Option:
    source = from_options(Target, keys).source
    return Option(keys, source, maker_of(source) or source, "", "as you asked")
