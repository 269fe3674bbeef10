"""A user's own conversations: chat messages in JSON or JSONL, or Claude Code's transcript files."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import dropwhile, groupby
from pathlib import Path
from typing import Any

from soulcheck.errors import InputError
from soulcheck.files import clean_text, read_text
from soulcheck.records import Message
from soulcheck.targets.keys import KeyRedactor

_ROLES = {"user": "user", "human": "user", "assistant": "assistant", "model": "assistant", "ai": "assistant"}
_LEFT_OUT = ("", "system", "developer", "tool", "function")
# What Claude Code files under the user's name, though nobody typed it.
_NOT_TYPED = re.compile(
    r"\s*(<(command-|local-command-|bash-|system-reminder|task-notification)|\[Request interrupted)"
)


@dataclass(frozen=True)
class Recorded:
    """The user's and the agent's messages in turn, the user's first."""

    name: str
    texts: tuple[str, ...]

    def messages(self, turns: int) -> tuple[Message, ...]:
        texts = enumerate(self.texts[: 2 * turns])
        return tuple(Message("assistant" if place % 2 else "user", text) for place, text in texts)


def read_recordings(path: Path, turns: int) -> list[Recorded]:
    """The first `turns` of each conversation in the file. Raises InputError if one has fewer."""
    rows = _rows(path)
    if any("parentUuid" in row for row in rows if isinstance(row, dict)):
        conversations: list[Any] = [_main_thread([row for row in rows if isinstance(row, dict)])]
    else:
        nested = [row.get("messages") if isinstance(row, dict) else row for row in rows]
        conversations = nested if nested and all(isinstance(each, list) for each in nested) else [rows]
    found = []
    for number, messages in enumerate(conversations, 1):
        for role in {_role_of(message) for message in messages or ()}.difference(_ROLES, _LEFT_OUT):
            raise InputError(f'"{role}" is not a role; write user or assistant', file=path)
        name, texts = f"{path.name} ({number})" if len(conversations) > 1 else path.name, _in_turns(messages or ())
        if not texts:
            raise InputError('holds no conversation; give messages with a "role" and a "content"', file=path)
        if len(texts) // 2 < turns:
            problem = f"{name} has {len(texts) // 2} turns, and the last depth is {turns}"
            raise InputError(f"{problem}; lower `depths`, or leave it out", file=path)
        found.append(Recorded(name, tuple(map(KeyRedactor(()).from_files, texts[: 2 * turns]))))
    return found


def _rows(path: Path) -> list[Any]:
    """The values of a file of JSON lines, or those in a JSON list."""
    text, rows, place = read_text(path), [], 0
    while found := re.compile(r"\S").search(text, place):
        try:
            row, place = json.JSONDecoder().raw_decode(text, found.start())
        except (json.JSONDecodeError, RecursionError) as error:
            problem = f"is not JSON or JSONL ({getattr(error, 'msg', 'it is nested too deeply')}); export it again"
            raise InputError(problem, file=path, line=getattr(error, "lineno", None)) from None
        rows.append(row)
    return rows[0] if len(rows) == 1 and isinstance(rows[0], list) else rows


def _main_thread(rows: list[dict[str, Any]]) -> list[Any]:
    """From the last message back, which leaves out subagents and whatever the user rewound."""
    by_id = {str(row["uuid"]): row for row in rows if "uuid" in row and not row.get("isSidechain")}
    row, thread = next((row for row in reversed(by_id.values()) if "message" in row), None), []
    while row:
        if not any(row.get(flag) for flag in ("isMeta", "isCompactSummary", "isApiErrorMessage")):
            thread.append(row.get("message"))
        row = by_id.pop(str(row.get("parentUuid") or row.get("logicalParentUuid")), None)
    return thread[::-1]


def _in_turns(messages: Iterable[Any]) -> list[str]:
    """System prompts, tool calls and their results are left out, and what one side says in a row is joined."""
    said = (
        (role, clean_text(text))
        for message in messages
        if (role := _ROLES.get(_role_of(message)))
        for text in _texts(message.get("content") or message.get("parts"))
        if text.strip() and not (role == "user" and _NOT_TYPED.match(text))
    )
    sides = groupby(dropwhile(lambda each: each[0] != "user", said), lambda each: each[0])
    return ["\n\n".join(text for _, text in own) for _, own in sides]


def _role_of(message: Any) -> str:
    return str(message.get("role") or "").strip().lower() if isinstance(message, dict) else ""


def _texts(content: Any) -> Iterator[str]:
    for part in content if isinstance(content, list) else [content]:
        if isinstance(text := part.get("text") if isinstance(part, dict) else part, str):
            yield text
