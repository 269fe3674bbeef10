"""Running git, with no shell."""

import os
import re
import subprocess
from collections.abc import Mapping
from pathlib import Path

UNDER_TEST = "SOULCHECK_UNDER_TEST"
"""The variable that is set for every program that soulcheck starts."""

# Git gives a hook the repository, index, settings and author of the command that is under way, and each release may
# add more. So all of git's variables are dropped, but for these, which describe the machine.
_OF_THE_MACHINE = re.compile(
    r"GIT_(CONFIG_(GLOBAL|SYSTEM|NOSYSTEM)|EXEC_PATH|ASKPASS|TERMINAL_PROMPT|ALLOW_PROTOCOL|CEILING_DIRECTORIES"
    r"|(SSH|SSL|HTTP|PROXY|LFS)(_\w+)?)"
)


def environment_without_repository() -> dict[str, str]:
    """This process's variables, without any that would send a git command to the repository that started it."""
    return {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(("GIT_", "GITHEAD_")) or _OF_THE_MACHINE.fullmatch(name)
    }


def is_under_hook() -> bool:
    """Whether git started this process. Git gives every hook GIT_PREFIX."""
    return "GIT_PREFIX" in os.environ


def is_hook_of_agent_under_test() -> bool:
    """Whether git started this process for a program that soulcheck is testing."""
    return UNDER_TEST in os.environ and is_under_hook()


class GitFailed(Exception):
    """The message is git's own."""


def git(folder: Path, *arguments: str | Path, env: Mapping[str, str] | None = None, stdin: bytes = b"") -> bytes:
    """Run git and return what it prints. Raises GitFailed."""
    own = environment_without_repository()
    # Without optional locks, `status` does not refresh the user's index.
    own |= {"GIT_OPTIONAL_LOCKS": "0", "GIT_TERMINAL_PROMPT": "0", "LC_ALL": "C", **(env or {})}
    try:
        ended = subprocess.run(["git", *arguments], cwd=folder, env=own, input=stdin, capture_output=True, timeout=300)
    except (OSError, ValueError, subprocess.TimeoutExpired) as error:
        raise GitFailed(f"git could not be run ({error}); is it installed?") from None
    if ended.returncode:
        raise GitFailed(" ".join(ended.stderr.decode(errors="replace").split()))
    return ended.stdout


def git_text(folder: Path, *arguments: str | Path) -> str | None:
    """Run git and return what it prints as text, or None if it fails."""
    try:
        return os.fsdecode(git(folder, *arguments)).rstrip("\n")
    except GitFailed:
        return None
