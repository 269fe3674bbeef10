"""A blob as git wrote it to disk at its own commit, whose attributes may differ from today's."""

import os
import tempfile
from collections.abc import Mapping
from pathlib import Path

from soulcheck.git import GitFailed, git, git_text

ATTRIBUTES = ".gitattributes"


def checked_out(repository: Path, name: Path, blob: str, attributes: Mapping[Path, str], scratch: Path) -> bytes:
    """Return the content of the file `name`. `attributes` has the blob of each attributes file that was above it."""
    then = {path: git(repository, "cat-file", "blob", each) for path, each in attributes.items()}
    above = [folder / ATTRIBUTES for folder in name.parents]
    if then == {path: (repository / path).read_bytes() for path in above if (repository / path).is_file()}:
        return _filtered(repository, name, blob, {})
    tree = Path(tempfile.mkdtemp(dir=scratch))
    for path, content in then.items():
        (tree / path).parent.mkdir(parents=True, exist_ok=True)
        (tree / path).write_bytes(content)
    store = os.fsdecode(git(repository, "rev-parse", "--absolute-git-dir")).rstrip("\n")
    # The index is one that does not exist, or git would take today's attributes from it.
    return _filtered(tree, name, blob, {"GIT_DIR": store, "GIT_WORK_TREE": str(tree), "GIT_INDEX_FILE": f"{tree}.none"})


def _filtered(tree: Path, name: Path, blob: str, env: Mapping[str, str]) -> bytes:
    """Unless a filter is `required`, git prints the stored bytes when that filter is missing or fails."""
    read = ["cat-file", "--filters", f"--path={name.as_posix()}", blob]
    driver = os.fsdecode(git(tree, "check-attr", "-z", "filter", "--", name, env=env)).split("\0")[2]
    if driver in ("unspecified", "unset", "set"):
        return git(tree, *read, env=env)
    own = ["--git-dir", env["GIT_DIR"]] if env else []
    steps = {
        step for step in ("clean", "smudge", "process") if git_text(tree, *own, "config", f"filter.{driver}.{step}")
    }
    try:
        return git(tree, *([] if steps == {"clean"} else ["-c", f"filter.{driver}.required=true"]), *read, env=env)
    except GitFailed:
        problem = (
            f'{name} was stored through the filter "{driver}", which {"failed" if steps else "is not set up here"}'
        )
        raise GitFailed(f"{problem}; set filter.{driver}.smudge, or name a revision without it") from None
