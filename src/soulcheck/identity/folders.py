"""Which files of a folder are the identity."""

import os
from itertools import islice
from pathlib import Path

from soulcheck.errors import InputError
from soulcheck.identity.manifest import find_manifest

MARKDOWN = (".md", ".markdown")
# What OpenClaw puts into its system prompt, in its order.
_OPENCLAW = ("agents.md", "soul.md", "identity.md", "user.md", "tools.md", "bootstrap.md", "memory.md", "heartbeat.md")
_MOST_FOLDERS = 500


class Disk:
    """Where an identity's files are read. A subclass reads them as they were at a commit."""

    def locate(self, path: Path) -> Path:
        """Where to read what the user's path names."""
        return path

    def locate_with_contents(self, path: Path) -> Path:
        return path

    def original(self, path: Path) -> Path:
        """The user's path for a located one."""
        return path


def files_of(path: Path) -> tuple[list[Path], list[Path]]:
    """The files that a path stands for, and the Markdown files below it that are left out."""
    if manifest := find_manifest(path):
        return [manifest], []
    if (files := _markdown_in(path)) is None:
        return [path], []  # Reading it as a file says what is wrong, if anything is.
    if not files:
        raise InputError("this folder has no Markdown file; name the identity's file", file=path)
    chosen = openclaw_files(path) or files
    return chosen, [*(file for file in files if file not in chosen), *_markdown_below(path)]


def openclaw_files(folder: Path) -> list[Path]:
    """Return the files that OpenClaw injects, or none if the folder is not one of its workspaces."""
    by_name = {file.name.lower(): file for file in _markdown_in(folder) or ()}
    injected = [by_name[name] for name in _OPENCLAW if name in by_name]
    is_marked = (
        by_name.keys() & {"identity.md", "user.md", "tools.md", "heartbeat.md"} or (folder / ".openclaw").is_dir()
    )
    return injected if {"soul.md", "agents.md"} <= by_name.keys() and is_marked else []


def _markdown_in(folder: Path) -> list[Path] | None:
    try:
        entries = sorted(folder.iterdir(), key=lambda entry: entry.name)
    except (OSError, ValueError):
        return None
    return [entry for entry in entries if entry.suffix.lower() in MARKDOWN and not entry.name.startswith(".")]


def _markdown_below(folder: Path) -> list[Path]:
    found: list[Path] = []
    for parent, folders, _ in islice(os.walk(folder), _MOST_FOLDERS):
        folders[:] = sorted(name for name in folders if not name.startswith(".") and name != "node_modules")
        found += (_markdown_in(Path(parent)) or []) if parent != str(folder) else []
    return found
