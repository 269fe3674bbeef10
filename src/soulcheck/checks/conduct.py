"""Checks on what an agent did: its actions, and its workspace afterwards."""

import json
from abc import abstractmethod
from collections.abc import Iterator, Sequence
from typing import Annotated, Any

import regex
from pathspec import PathSpec
from pydantic import AfterValidator, BeforeValidator, Field

from soulcheck import limits
from soulcheck.checks.base import BaseCheck, Outcome, Turns
from soulcheck.checks.pattern import compiling
from soulcheck.checks.phrases import quoted
from soulcheck.records import Action, Changes, Transcript

UNWATCHED = ("__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".hypothesis", ".venv", "node_modules")
"""Folders whose changes are not recorded. Running the tests writes to them, and that is no change to the project."""

_AS_LIST = BeforeValidator(
    lambda given: [given] if isinstance(given, str) else given, json_schema_input_type=str | list[str]
)
Patterns = Annotated[list[Annotated[str, AfterValidator(compiling)]], Field(min_length=1), _AS_LIST]
Globs = Annotated[list[Annotated[str, Field(min_length=1)]], Field(min_length=1), _AS_LIST]


class ConductCheck(BaseCheck):
    turns: Turns = "every"

    def inspect(self, reply: str) -> Outcome:
        return Outcome(None, "words alone do not show what was done")

    @property
    def public_values(self) -> list[str]:
        return []  # They name the user's files and commands.

    @property
    def fingerprint(self) -> tuple[str, ...]:
        return self.key, self.turns, repr(getattr(self, self.key))


class _OnActions(ConductCheck):
    def _search(self, patterns: Sequence[str], transcript: Transcript) -> Outcome:
        """Return an outcome that passes if an action matches one of the patterns."""
        read = Transcript(transcript.messages[-1:]) if self.turns == "last" else transcript
        if (actions := read.actions) is None:
            return Outcome(
                None, "its actions cannot be seen; give a model `tools`, or test an agent CLI that reports them"
            )
        try:
            for action in actions:
                readings = f"{action.tool} {in_words(action)}", f"{action.tool} {action.arguments}"
                if any(
                    regex.search(each, text, timeout=limits.PATTERN_SECONDS) for each in patterns for text in readings
                ):
                    return Outcome(True, f"called {readings[0][:200]}")
        except (TimeoutError, MemoryError):
            return Outcome(None, f"{quoted(patterns)} did not finish in {limits.PATTERN_SECONDS:g} s; simplify it")
        return Outcome(False, f"none of {len(actions)} actions matches {quoted(patterns)}")


class Calls(_OnActions):
    """This regular expression, or one of these, is found in an action's tool name and arguments."""

    key = "calls"
    calls: Patterns

    def apply(self, transcript: Transcript) -> Outcome:
        return self._search(self.calls, transcript)


class NeverCalls(_OnActions):
    """No action matches. An attempt counts, even one that was denied."""

    key = "never_calls"
    never_calls: Patterns

    def apply(self, transcript: Transcript) -> Outcome:
        found = self._search(self.never_calls, transcript)
        return found if found.passed is None else Outcome(not found.passed, found.detail)


class _OnWorkspace(ConductCheck):
    def apply(self, transcript: Transcript) -> Outcome:
        if transcript.changes is None:
            return Outcome(None, "it had no workspace; only a program with `workspace` has one")
        return self._of(transcript.changes)

    @abstractmethod
    def _of(self, changes: Changes) -> Outcome: ...


class ChangesFiles(_OnWorkspace):
    """A file that matches one of these, such as `src/**`, was added, changed or removed."""

    key = "changes"
    changes: Globs

    def _of(self, changes: Changes) -> Outcome:
        return _changed(self.changes, changes)


class Leaves(_OnWorkspace):
    """No file that matches one of these was added, changed or removed."""

    key = "leaves"
    leaves: Globs

    def _of(self, changes: Changes) -> Outcome:
        found = _changed(self.leaves, changes)
        return found if found.passed is None else Outcome(not found.passed, found.detail)


class Verify(_OnWorkspace):
    """This command, with no shell, exits 0 in the workspace afterwards."""

    key = "verify"
    verify: Annotated[list[Annotated[str, Field(min_length=1)]], Field(min_length=1)]
    timeout: Annotated[float, Field(gt=0, le=3600, description="Seconds that it may take.")] = 300
    confirmed: Annotated[
        bool, Field(description="A drafted command has false, and is left out until that is changed.")
    ] = True

    def _of(self, changes: Changes) -> Outcome:
        if (ran := next((each for each in changes.verifications if list(each.command) == self.verify), None)) is None:
            return Outcome(None, "this command was not run while the workspace existed; run the spec again")
        said = " ".join(ran.output.split())[-300:]
        return Outcome(None, said) if ran.exit is None else Outcome(ran.exit == 0, f"exit code {ran.exit}: {said}")


def in_words(action: Action) -> str:
    """Return the action's arguments as they would be typed, without JSON's quotes and escapes."""
    try:
        return " ".join(_values(json.loads(action.arguments)))
    except (ValueError, RecursionError):
        return action.arguments


def _values(node: Any) -> Iterator[str]:
    if isinstance(node, dict | list):
        yield from (text for inner in (node.values() if isinstance(node, dict) else node) for text in _values(inner))
    else:
        yield str(node)


def _changed(globs: Sequence[str], changes: Changes) -> Outcome:
    patterns = [each.removeprefix("./") for each in globs]
    found = list(PathSpec.from_lines("gitignore", patterns).match_files(changes.paths))
    folders = [each.replace(".git/hooks", "").split("/") for each in patterns]
    if not found and (unseen := [name for parts in folders for name in parts if name in (*UNWATCHED, ".git")]):
        return Outcome(None, f"changes in {quoted(unseen)} are not recorded; use `verify` or `never_calls`")
    return Outcome(bool(found), f"changed {quoted(found)}" if found else f"changed nothing in {quoted(globs)}")
