"""Paths as users write them."""

import os
from pathlib import Path

CATALOG = "soulcheck.duckdb"
"""The file that marks a folder as a store."""


def from_home(path: str | Path) -> Path:
    """Return the path with `~` expanded. A name such as `~draft.md` that is nobody's home stays as it is."""
    return Path(os.path.expanduser(path))  # noqa: PTH111


def holds_home(folder: Path) -> bool:
    """Say whether a folder is the user's home folder, or lies above that."""
    return Path(os.path.realpath(from_home("~"))).is_relative_to(folder)


def project_of(folder: Path) -> Path | None:
    """The top of the git repository that a real path lies in. A home folder kept in git is no project."""
    tops = (each for each in (folder, *folder.parents) if os.path.lexists(each / ".git"))
    return next((top for top in tops if not holds_home(top)), None)


def user_folder(variable: str, default: str) -> Path:
    """soulcheck's own folder under an XDG base, which counts only if it is absolute."""
    base = Path(os.environ.get(variable, ""))
    return (base if base.is_absolute() else Path.home() / default) / "soulcheck"


def cache_folder() -> Path:
    return user_folder("XDG_CACHE_HOME", ".cache")
