"""Writes a file so that a reader sees all of the old one or all of the new."""

import os
import shutil
import tempfile
from pathlib import Path


def save(path: Path, content: bytes) -> bool:
    """Write a file, and say whether it changed. A new one is private; an old one keeps its mode and the links to it."""
    target = Path(os.path.realpath(path))
    if target.is_file() and target.read_bytes() == content:
        return False
    target.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    descriptor, name = tempfile.mkstemp(dir=target.parent, prefix=f".{target.name}.")
    draft = Path(name)
    try:
        with os.fdopen(descriptor, "wb") as stream:
            stream.write(content)
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
    return True
