"""Merges a hook, a rule and a pointer into the user's files. All are read before any is written."""

import json
import os
import re
from pathlib import Path
from typing import Any

from soulcheck.errors import InputError
from soulcheck.files import EncodedText, parse_yaml, read_source
from soulcheck.files.json_format import parse_json
from soulcheck.identity.hooks import CARD_VARIABLE, RULE_END, RULE_START, Setup, hook_group
from soulcheck.identity.pointer import Pointer, config_file, read_config
from soulcheck.saving import save


def install(setup: Setup, pointer: Pointer | None = None) -> list[Path]:
    """The files that changed."""
    if setup.rule_file is None:
        raise InputError(f"soulcheck does not know which file of rules {setup.harness} reads; name it with --rule-file")
    contents = {Path(setup.rule_file): _with_rule(Path(setup.rule_file), setup.rule)}
    if setup.hook_file and setup.command:
        contents[Path(setup.hook_file)] = _with_hook(Path(setup.hook_file), setup.command)
    if pointer:
        contents[config_file()] = _with_pointer(config_file(), pointer)
    return [file for file, content in contents.items() if _write(file, content)]


def _write(file: Path, content: bytes) -> bool:
    try:
        return save(file, content)
    except OSError as error:
        raise InputError(f"cannot be written: {error.strerror}", file=file) from None


def _source(file: Path) -> EncodedText:
    return read_source(file) if os.path.lexists(file) else EncodedText("", "utf-8")


def _newlines_like(model: str, text: str) -> str:
    return text.replace("\n", "\r\n") if "\r\n" in model else text


def _with_rule(file: Path, rule: str) -> bytes:
    source = _source(file)
    text = source.text
    marks = re.findall(f"{RULE_START}|{RULE_END}", text)
    if not marks:
        gap = "" if not text else "\n" if text.endswith("\n") else "\n\n"
        return source.encode(text + _newlines_like(text, f"{gap}{rule}\n"))
    if marks != [RULE_START, RULE_END]:
        raise InputError(f"must hold one {RULE_START} and then one {RULE_END}; remove the stray marks", file=file)
    return source.encode(text.partition(RULE_START)[0] + _newlines_like(text, rule) + text.partition(RULE_END)[2])


def _with_hook(file: Path, command: str) -> bytes:
    source = _source(file)
    settings = _settings(source.text, file)
    hooks = settings.setdefault("hooks", {}) if isinstance(settings, dict) else None
    groups = hooks.setdefault("SessionStart", []) if isinstance(hooks, dict) else None
    if not isinstance(groups, list) or not all(_is_group(group) for group in groups):
        raise InputError('must have the shape {"hooks": {"SessionStart": [{"hooks": [{…}]}]}}; correct it', file=file)
    ours = [hook for group in groups for hook in group["hooks"] if f"{CARD_VARIABLE}=" in str(hook.get("command"))]
    if ours and all(hook["command"] == command for hook in ours):
        return source.encode(source.text)
    for hook in ours:
        hook["command"] = command
    if not ours:
        groups.append(hook_group(command))
    indent = re.search(r"^[ \t]+", source.text, re.MULTILINE)
    text = json.dumps(settings, indent=indent[0] if indent else 2, ensure_ascii=False)
    return source.encode(_newlines_like(source.text, text + "\n"))


def _settings(text: str, file: Path) -> Any:
    try:
        settings = json.loads(text if text.strip() else "{}")
    except (ValueError, RecursionError) as error:
        problem = f"is not plain JSON ({error}), so nothing was changed; correct it, or add the hook yourself"
        raise InputError(problem, file=file) from None
    parse_json(text, file)  # It refuses a duplicate key, one of whose values json.loads has dropped.
    return settings


def _is_group(group: object) -> bool:
    hooks = group.get("hooks") if isinstance(group, dict) else None
    return isinstance(hooks, list) and all(isinstance(hook, dict) for hook in hooks)


def _with_pointer(file: Path, pointer: Pointer) -> bytes:
    """Edits lines, to keep the comments, and reads the result back."""
    source, wanted = _source(file), dict(read_config(file))
    text = source.text
    for key, path in (("vault", pointer.vault), ("replica", pointer.replica)):
        value = os.fsencode(path or "").decode("utf-8", "replace")
        if not value or wanted.get(key) == value:
            continue
        wanted[key] = value
        line = f"{key}: {json.dumps(value, ensure_ascii=False)}"
        if old := re.search(rf"""^{key}:(?: *(?:"(?:\\.|[^"\\])*"|'[^']*')|.*?(?= +#|\r?$))""", text, re.MULTILINE):
            text = text[: old.start()] + line + text[old.end() :]
        else:
            text += _newlines_like(text, "\n" * (text[-1:] not in ("", "\n")) + line + "\n")
    try:
        if parse_yaml(text, file) == wanted:
            return source.encode(text)
    except InputError:
        pass
    raise InputError('cannot be edited safely; put "vault:" and "replica:" each on a line of its own', file=file)
