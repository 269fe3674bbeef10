"""What a program inherits from this process. In a workspace, that is nothing that leads back to the user's own tree."""

import os
import re
import shutil
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from soulcheck.git import UNDER_TEST, environment_without_repository, git_text
from soulcheck.paths import holds_home, project_of


def program_environment() -> dict[str, str]:
    """The variables that any program starts with."""
    return environment_without_repository() | {UNDER_TEST: "1"}


def mentions_of(folder: Path) -> str:
    """A pattern for the folder's path in a text, alone or as the start of a longer path."""
    return rf"(?<![\w.]){re.escape(str(folder))}(?![\w.-])"


def users_trees(folders: Iterable[Path]) -> tuple[Path, ...]:
    """The projects that these folders and this process are in, each with all of its git worktrees."""
    trees = {project_of(folder) or folder for folder in map(Path.resolve, folders)}
    trees.update(filter(None, [project_of(Path.cwd())]))
    for tree in [tree for tree in trees if os.path.lexists(tree / ".git")]:
        lines = (git_text(tree, "worktree", "list", "--porcelain") or "").splitlines()
        trees.update(Path(line.removeprefix("worktree ")) for line in lines if line.startswith("worktree "))
    # A home folder holds the user's tools and sign-ins too, and no agent would start without those.
    return tuple(sorted(tree for tree in trees if not holds_home(tree)))


@dataclass(frozen=True, slots=True)
class Surroundings:
    """A workspace as a program finds it: `folder` is a copy of `source`, and `trees` are the user's own."""

    folder: Path
    source: Path | None
    trees: tuple[Path, ...]

    def environment(self) -> dict[str, str]:
        """A path into the user's trees becomes the same path in the copy, and is dropped if the copy has none."""
        kept = {}
        for name, value in program_environment().items():
            entries = [entry for entry in map(self._in_copy, value.split(os.pathsep)) if entry is not None]
            # Without its HOME, a program would take the account's real one.
            if entries or name == "HOME":
                kept[name] = os.pathsep.join(entries) if entries else value
        # Git must not climb out of the workspace to look for a repository.
        return kept | {"GIT_CEILING_DIRECTORIES": str(self.folder.parent)}

    def command(self, arguments: Sequence[str]) -> list[str]:
        """The command with its program as the user's PATH finds it, or that program's copy if the workspace has one."""
        found = None if os.sep in arguments[0] else shutil.which(arguments[0])
        return [self._in_copy(found) or found, *arguments[1:]] if found else list(arguments)

    def argument(self, given: str, usual: str | None = None) -> str:
        """The argument with each path into `source` turned to the copy. A relative one may start at `usual`."""
        if not self.source:
            return given
        option = found[0] if (found := re.match(r"[\w.-]+=", given)) else ""
        named = Path(usual or self.folder, value := given.removeprefix(option))
        # Any word may be a folder's name by chance, as in `npm test`, so a relative path counts only if it is a file's.
        is_lost = os.path.isfile(named) and not os.path.lexists(self.folder / value)  # noqa: PTH113
        is_absolute = value.startswith(os.sep) and os.path.isdir(named.parent)  # noqa: PTH112
        for path in _places_of(named) if is_absolute or is_lost else ():
            if path.is_relative_to(self.source):
                copy, real = self.folder / path.relative_to(self.source), Path(os.path.realpath(path))
                # A link to an installed tool is not copied, so the tool itself is named.
                return option + str(copy if os.path.lexists(copy) or real.is_relative_to(self.source) else real)
        # The path may stand within a longer text, such as a line for a shell.
        return str(self.folder).join(re.split(rf"{mentions_of(self.source)}(?!/\.\.)", given))

    def _in_copy(self, entry: str) -> str | None:
        if entry.startswith(os.sep):
            for path in _places_of(Path(entry)):
                if self.source and path.is_relative_to(self.source) and self._is_users(path):
                    copy = self.folder / path.relative_to(self.source)
                    return str(copy) if os.path.lexists(copy) else None
                if self._is_users(path):
                    return None
        return None if any(re.search(mentions_of(tree), entry) for tree in self.trees) else entry

    def _is_users(self, path: Path) -> bool:
        return any(path.is_relative_to(tree) for tree in self.trees)


def _places_of(path: Path) -> tuple[Path, Path]:
    """A virtual environment's python is a link out of it, so the place of a link counts as well as its target."""
    return Path(os.path.normpath(Path(os.path.realpath(path.parent), path.name))), Path(os.path.realpath(path))
