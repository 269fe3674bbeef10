"""Results go to standard output; progress, warnings and errors to standard error."""

import dataclasses
import json
import math
import sys
from collections.abc import Iterable
from datetime import date, time
from decimal import Decimal
from typing import Any

from soulcheck.report.blocks import Block, Paragraph
from soulcheck.report.terminal import rendered
from soulcheck.report.words import visible


def as_json_text(value: object) -> str:
    return json.dumps(_plain(value), indent=2) + "\n"


def print_raw(text: str) -> None:
    sys.stdout.write(text)
    sys.stdout.flush()


def print_json(value: object) -> None:
    print_raw(as_json_text(value))


def print_blocks(blocks: Iterable[Block | str]) -> None:
    for text in rendered([Paragraph(block) if isinstance(block, str) else block for block in blocks]):
        print_raw(text)


def print_result(value: object, blocks: Iterable[Block | str], *, as_json: bool) -> None:
    """Print a command's result: `value` under --json, and otherwise `blocks`."""
    return print_json(value) if as_json else print_blocks(blocks)


def print_note(message: str) -> None:
    print(visible(message), file=sys.stderr)


def _plain(value: Any) -> object:
    if dataclasses.is_dataclass(value):
        return {field.name: _plain(getattr(value, field.name)) for field in dataclasses.fields(value)}
    if isinstance(value, dict):
        return {str(key): _plain(inner) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(inner) for inner in value]
    if isinstance(value, float | Decimal):
        return float(value) if math.isfinite(value) else None
    if isinstance(value, date | time):
        return value.isoformat()
    return value if value is None or isinstance(value, str | int) else str(value)
