"""A new store often lies in a repository, where `git add` would take every reply. The user's files stay in view."""

import os
import re
from pathlib import Path

from soulcheck.git import git_text
from soulcheck.paths import CATALOG

_HEX = "[0-9a-f]"
_RUN = f"[g-z]{_HEX * 11}"
_MADE_SPEC = f"specs/*-{_HEX * 8}.json"
# Narrow, since the user may have a `tables` or a `files` of their own in the same folder.
_OWN = (
    *(
        f"{CATALOG}*",
        f".{CATALOG}.*",
        ".views",
        "terms.txt",
        "prefect/",
        "locks/",
        f"journal/{_RUN}/",
        f"files/{_RUN}-*/",
        _MADE_SPEC,
    ),
    *(f"tables/*/{name}" for name in (f"{_RUN}.*.parquet", "merged-*.parquet", "seed-v*.parquet", ".*.tmp")),
)


def hide_from_git(root: Path) -> None:
    """Beside a .gitignore that the user wrote, the patterns go into the repository's own list, .git/info/exclude."""
    root.mkdir(parents=True, exist_ok=True)
    others = [entry for entry in root.iterdir() if entry.name not in ("prefect", "locks", "specs")]
    others += set(root.glob("specs/*")).difference(root.glob(_MADE_SPEC))
    own = [pattern for pattern in _OWN if pattern != "terms.txt" or not (root / pattern).exists()]
    if not os.path.lexists(file := root / ".gitignore"):
        file.write_text(_lines("", [*own, file.name]) if others else "*\n")
    elif found := git_text(root, "rev-parse", "--show-prefix", "--git-path", "info/exclude"):
        prefix, _, exclude = found.partition("\n")
        (root / exclude).parent.mkdir(exist_ok=True)
        with (root / exclude).open("ab") as listed:
            listed.write(os.fsencode("\n" + _lines(re.sub(r"[\\*?[]", r"\\\g<0>", prefix), own)))


def _lines(prefix: str, patterns: list[str]) -> str:
    return "# soulcheck's store, which holds every reply.\n" + "".join(f"/{prefix}{each}\n" for each in patterns)
