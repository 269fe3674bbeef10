"""The files that a command is told to write its result to. None may be a file that it reads."""

import os
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from soulcheck.errors import InputError
from soulcheck.spec.base import Spec
from soulcheck.store.layout import Layout

SIGNATURE = b"\n<!-- Written by soulcheck. -->\n"
"""Ends a verdict in Markdown or XML, so that the next run knows it from a file of the user's."""


def require_writable(outputs: Mapping[str, Path | None], spec: Spec, read: Collection[Path], layout: Layout) -> None:
    """Checked before a run, so that no paid result has nowhere to go. `read` are the files that went into the spec."""
    inputs, workspaces = [*read, *_programs_files(spec)], list(map(Path, _values(spec.model_dump(), "workspace")))
    inputs += [Path(function.rpartition(":")[0]) for function in _values(spec.model_dump(), "python")]
    for option, path in ((option, path) for option, path in outputs.items() if path):
        nearest = next(each for each in (path, *path.absolute().parents) if each.exists())
        if nearest.is_dir() == (nearest == path) or not os.access(nearest, os.W_OK):
            raise InputError("cannot be written; name a file in a folder that can be", file=path, field=option)
        is_kept = path.is_file() and any(path.resolve().is_relative_to(each) for each in (*workspaces, layout.root))
        if any(_is_same(path, each) for each in inputs) or (is_kept and not path.read_bytes().endswith(SIGNATURE)):
            raise InputError("is one of the inputs, or another output; name another file", file=path, field=option)
        inputs.append(path)


def write_file(path: Path, content: bytes) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    except OSError as error:
        raise InputError(f"cannot be written ({error.strerror}); the run itself is stored", file=path) from None


def _programs_files(spec: Spec) -> Iterator[Path]:
    """Any argument of a program may name a file that it reads, such as its own script."""
    for target in (target for target in spec.targets if target.is_program and target.cwd):
        yield from (file for part in target.program.ask if os.path.isfile(file := Path(target.cwd or "", part)))  # noqa: PTH113


def _values(keys: Any, wanted: str) -> Iterator[str]:
    """Each text that stands under this key, at any depth of a spec."""
    if isinstance(keys, dict):
        if isinstance(keys.get(wanted), str):
            yield keys[wanted]
        keys = list(keys.values())
    for inner in keys if isinstance(keys, list) else ():
        yield from _values(inner, wanted)


def _is_same(one: Path, other: Path) -> bool:
    """Also through links, and on a disk that ignores case."""
    with suppress(OSError):
        return one.samefile(other)
    return one.resolve() == other.resolve()
