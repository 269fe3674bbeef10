"""How each agent CLI takes text at start-up, as rows of data."""

import json
import os
from dataclasses import dataclass
from pathlib import Path

from soulcheck.errors import suggest
from soulcheck.identity.refusal import Code, Refusal


@dataclass(frozen=True)
class Startup:
    """The defaults describe a harness with no verified hook and no known file of rules."""

    folder: str = ""
    """The folder of the harness's settings, below the home folder."""
    variable: str = ""
    """The environment variable that moves the folder, and `below` it, where the folder then is."""
    below: str = ""
    hooks: str | None = None
    rules: str | None = None
    envelope: bool = False
    """Whether the harness's hook must print JSON."""
    cap: int | None = None
    """How much hook output the harness takes whole: UTF-16 code units, or bytes if `counts_bytes`."""
    counts_bytes: bool = False
    advice: str | None = None
    """What is left to the user, such as widening what the agent may read. {bundles} stands for that folder."""

    def file(self, name: str) -> Path:
        moved = os.environ.get(self.variable)
        return (Path(moved) / self.below if moved else Path.home() / self.folder) / name

    def fits(self, text: str) -> bool:
        encoding, unit = ("utf-8", 1) if self.counts_bytes else ("utf-16-le", 2)
        size = len(text.encode(encoding, "replace")) // unit
        return self.cap is None or size < self.cap


STARTUPS = {
    "claude-code": Startup(
        ".claude",
        "CLAUDE_CONFIG_DIR",
        hooks="settings.json",
        rules="CLAUDE.md",
        cap=10_000,
        advice='So that it reads the bundle without asking, add "Read(/{bundles}/**)" to permissions.allow.',
    ),
    "codex": Startup(
        ".codex",
        "CODEX_HOME",
        hooks="hooks.json",
        rules="AGENTS.md",
        envelope=True,
        cap=9_000,  # Its limit is 2,500 tokens, at about four bytes each.
        counts_bytes=True,
        advice="Codex runs a hook only once you have trusted it: start codex and review it under /hooks.",
    ),
    "gemini": Startup(
        ".gemini",
        "GEMINI_CLI_HOME",
        ".gemini",
        hooks="settings.json",
        rules="GEMINI.md",
        envelope=True,
        advice='So that it can read the bundle, add "{bundles}" to context.includeDirectories.',
    ),
    "kimi-code": Startup(),
    "grok-build": Startup(),
    "zcode": Startup(),
    "cursor": Startup(),
    "firebrand-cli": Startup(),
}


def startup_of(harness: str) -> Startup:
    if harness not in STARTUPS:
        raise Refusal(Code.BAD_ARGUMENTS, f'"{harness}" is not a harness; {suggest(harness, STARTUPS)}')
    return STARTUPS[harness]


def enveloped(text: str) -> str:
    """The JSON in which a SessionStart hook hands text to the model."""
    output = {"hookEventName": "SessionStart", "additionalContext": text}
    return json.dumps({"hookSpecificOutput": output}, ensure_ascii=False)
