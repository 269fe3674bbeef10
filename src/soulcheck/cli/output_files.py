"""The files that a command is told to write its result to. None may replace a file of the user's."""

import json
import os
from collections.abc import Collection, Mapping
from contextlib import suppress
from pathlib import Path

from soulcheck.errors import InputError

SIGNATURE = b"\n<!-- Written by soulcheck. -->\n"
"""Ends a verdict in Markdown or XML, so that the next run knows it from a file of the user's."""
_RESULT_KEYS = frozenset({"run_id", "results", "responses", "judgements"})


def require_writable(outputs: Mapping[str, Path | None], read: Collection[Path]) -> None:
    """Checked before a run, so that no paid result has nowhere to go. `read` are the files that went into the spec."""
    inputs = list(read)
    for option, path in ((option, path) for option, path in outputs.items() if path):
        nearest = next(each for each in (path, *path.absolute().parents) if each.exists())
        if nearest.is_dir() == (nearest == path) or not os.access(nearest, os.W_OK):
            raise InputError("cannot be written; name a file in a folder that can be", file=path, field=option)
        if any(_is_same(path, each) for each in inputs):
            raise InputError("is one of the inputs, or another output; name another file", file=path, field=option)
        if path.is_file() and not (_is_log(path) or _is_replaceable(path)):
            problem = "holds text that soulcheck did not write; name another file, or delete this one"
            raise InputError(problem, file=path, field=option)
        inputs.append(path)


def write_file(path: Path, content: bytes) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("ab" if _is_log(path) else "wb") as file:
            file.write(content)
    except OSError as error:
        raise InputError(f"cannot be written ({error.strerror}); the run itself is stored", file=path) from None


def _is_log(path: Path) -> bool:
    """Whether it is there to be added to: the command's own output, or the summary of a step in GitHub Actions."""
    logs = ("/dev/stdout", "/dev/stderr", os.environ.get("GITHUB_STEP_SUMMARY"))
    return any(_is_same(path, Path(log)) for log in logs if log)


def _is_replaceable(file: Path) -> bool:
    """Whether it is empty, or an earlier result. JSON can hold no signature, so it is known by its keys."""
    with suppress(OSError, ValueError, TypeError):
        content = file.read_bytes()
        return not content or content.endswith(SIGNATURE) or _RESULT_KEYS.issubset(json.loads(content))
    return False


def _is_same(one: Path, other: Path) -> bool:
    """Also through links, and on a disk that ignores case."""
    with suppress(OSError):
        return one.samefile(other)
    return one.resolve() == other.resolve()
