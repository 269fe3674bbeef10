"""What a `url` subject is sent, and where its answer lies in the reply."""

import json
import re
from collections.abc import Iterator, Mapping
from typing import Any

import jmespath
from jmespath.exceptions import JMESPathError
from jmespath.parser import ParsedResult

from soulcheck.errors import suggest
from soulcheck.spec.fields import Invalid

PLACEHOLDERS = ("prompt", "messages", "system", "session", "item", "text", "labels", "vocabulary")
_PLACEHOLDER = re.compile(r"\{(\w+)\}")
_DOTTED = re.compile(r"(?:[\w-]+|\*)(?:\.(?:[\w-]+|\*))*")


def fill_text(template: str, values: Mapping[str, object]) -> str:
    """Fill the placeholders in one pass, so that a value which holds one arrives as typed. Other braces stay."""

    def spelt(found: re.Match[str]) -> str:
        value = values.get(found[1], found[0])
        if isinstance(value, list) and all(isinstance(word, str) for word in value):
            return ", ".join(value)
        return value if isinstance(value, str) else "" if value is None else json.dumps(value, ensure_ascii=False)

    return _PLACEHOLDER.sub(spelt, template)


def fill_body(template: Any, values: Mapping[str, object]) -> Any:
    """A string that is only a placeholder becomes its value, of any type. With no value, its key is left out."""
    absent = [f"{{{name}}}" for name, value in values.items() if value is None]
    if isinstance(template, dict):
        return {key: fill_body(inner, values) for key, inner in template.items() if inner not in absent}
    if isinstance(template, list):
        return [fill_body(inner, values) for inner in template if inner not in absent]
    if not isinstance(template, str):
        return template
    whole = _PLACEHOLDER.fullmatch(template)
    return values.get(whole[1], template) if whole else fill_text(template, values)


def placeholders_in(template: Any, *path: str | int) -> Iterator[str]:
    """The placeholders of a body. Raises Invalid for one that is misspelt or unquoted."""
    if isinstance(template, dict):
        for name in PLACEHOLDERS:
            if template == {name: None}:
                raise Invalid(f'YAML reads {{{name}}} as a mapping; put it in quotes: "{{{name}}}"', *path)
        for key, inner in template.items():
            yield from placeholders_in(inner, *path, key)
    elif isinstance(template, list):
        for index, inner in enumerate(template):
            yield from placeholders_in(inner, *path, index)
    elif isinstance(template, str):
        if (whole := _PLACEHOLDER.fullmatch(template)) and whole[1] not in PLACEHOLDERS:
            raise Invalid(f'"{template}" is not a placeholder; {suggest(whole[1], PLACEHOLDERS)}', *path)
        yield from (name for name in _PLACEHOLDER.findall(template) if name in PLACEHOLDERS)


def compile_path(path: str) -> ParsedResult:
    """JMESPath, with or without a leading `$.`, or a dotted path such as `choices.0.text` or `facts.*.about`."""
    expression = path.removeprefix("$").removeprefix(".") or "@"
    if _DOTTED.fullmatch(expression):
        steps = (f"[{step}]" if step.isdecimal() or step == "*" else f'."{step}"' for step in expression.split("."))
        expression = "".join(steps).removeprefix(".")
    try:
        return jmespath.compile(expression)
    except (JMESPathError, RecursionError):
        raise ValueError(f'"{path}" is not a path; write it as result.label, or facts[*].about for a list') from None
