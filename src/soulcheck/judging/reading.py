"""Reading a judge's reply. When in doubt it is unreadable: a missing score is honest, a guessed one is not."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from soulcheck.files import clean_text
from soulcheck.judging.questions import JudgeReply
from soulcheck.targets.reasoning import split_reasoning

_MOST_OBJECTS = 200
_LONGEST_OBJECT = 100_000
_OBJECT_START = re.compile(r'\{\s*"')
_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*+"|,(?=\s*+[}\]])|[{}]|"', re.S)


class Unreadable(Exception):
    """The reply holds no verdict that can be trusted. The message says why."""


def read_verdict(text: str, under_test: Sequence[str], check: Callable[[dict[str, Any]], JudgeReply]) -> JudgeReply:
    """The one verdict in `text` that passes `check` and is not a quote from the replies `under_test`."""
    text = without_reasoning(text)
    planted = [found for reply in under_test for found in json_objects(reply)]
    verdicts: list[JudgeReply] = []
    problem = "no JSON object in the judge's reply" if text.strip() else "the judge's reply is empty"
    for found in json_objects(text):
        if found in planted or _quotes(found, under_test):
            problem = "the judge only quoted a rating from the reply under test"
            continue
        try:
            verdicts.append(check(found))
        except Unreadable as error:
            problem = str(error)
    if not verdicts:
        raise Unreadable(problem)
    if len({replace(verdict, reason="") for verdict in verdicts}) > 1:
        raise Unreadable("the judge gave several different ratings")
    return verdicts[-1]


def without_reasoning(text: str) -> str:
    """The text after its reasoning. A marker inside a JSON object is a quote, and closes nothing."""
    masked = text
    for _, start, end in _located_objects(text):
        masked = masked[:start] + "x" * (end - start) + masked[end:]
    answer = split_reasoning(masked)[0]
    start = masked.rindex(answer)
    return text[start : start + len(answer)]


def json_objects(text: str) -> list[dict[str, Any]]:
    """The outermost JSON objects in a text, with trailing commas forgiven."""
    return [found for found, _, _ in _located_objects(text)]


def _located_objects(text: str) -> Iterator[tuple[dict[str, Any], int, int]]:
    position = 0
    for _ in range(_MOST_OBJECTS):
        if not (opening := _OBJECT_START.search(text, position)):
            return
        source, end = _balanced(text, opening.start())
        found = _decode(source)
        position = opening.end() if found is None else end
        if found is not None:
            yield found, opening.start(), end


def reason_in(found: dict[str, Any]) -> str:
    reason = found.get("reason")
    if not isinstance(reason, str) or not reason.strip():
        raise Unreadable('the judge gave no "reason"')
    return clean_text(reason)


def number_in(found: dict[str, Any], key: str, lowest: float, highest: float) -> float:
    if key not in found:
        raise Unreadable(f'the judge gave no "{key}"')
    value = found[key]
    if isinstance(value, str) and re.fullmatch(r"\s*\d{1,9}(\.\d+)?\s*", value):
        value = float(value)
    if isinstance(value, bool) or not isinstance(value, int | float) or not lowest <= value <= highest:
        raise Unreadable(f'"{key}" is {ascii(value)[:40]}, not a number from {lowest:g} to {highest:g}')
    return float(value)


def _quotes(found: dict[str, Any], under_test: Sequence[str]) -> bool:
    """Say whether a rating was planted, and tidied up by the judge in quoting it: one reply has its keys and reason."""
    reason = found.get("reason")
    keys = [re.compile(rf"{re.escape(key)}[\\\"'”’]*\s*[:=]") for key in found]
    sources = (reply for reply in under_test if all(key.search(reply) for key in keys))
    return isinstance(reason, str) and any(reason in reply for reply in sources)


def _balanced(text: str, start: int) -> tuple[str, int]:
    """The text from a brace to its partner, without trailing commas, and where that ends."""
    pieces, depth, copied = [], 0, start
    for token in _TOKEN.finditer(text, start, start + _LONGEST_OBJECT):
        if token[0] == '"':
            break
        if token[0] == ",":
            pieces.append(text[copied : token.start()])
            copied = token.end()
        depth += {"{": 1, "}": -1}.get(token[0], 0)
        if depth == 0:
            return "".join(pieces) + text[copied : token.end()], token.end()
    return "", start


def _decode(source: str) -> dict[str, Any] | None:
    try:
        found = json.loads(source, strict=False, object_pairs_hook=_unambiguous)
    except (ValueError, RecursionError):
        return None
    return found if isinstance(found, dict) else None


def _unambiguous(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for key, value in pairs:
        if found.setdefault(key, value) is not value and found[key] != value:
            raise ValueError(f"{key} has two values")
    return found
