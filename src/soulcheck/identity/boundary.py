"""Which files a document may bring in. A cloned document is a stranger's text, and what it brings in goes to models."""

import os
import re
from functools import cached_property
from pathlib import Path

from soulcheck.git import git_text
from soulcheck.identity.folders import MARKDOWN
from soulcheck.paths import holds_home, project_of

_DOTENV = re.compile(r"\.env(rc|\.(?!example$|sample$|template$).+)?", re.IGNORECASE)


class Boundary:
    """The project that a folder lies in: its repository or, with none, the folder itself."""

    def __init__(self, folder: Path) -> None:
        self._folder = Path(os.path.realpath(folder))

    @cached_property
    def root(self) -> Path:
        return project_of(self._folder) or self._folder

    def why_outside(self, real: Path) -> str | None:
        """Why a path, with its links resolved, is not the project's own text. None if it is."""
        if not real.is_relative_to(self.root):
            return f"lies outside {self.root}"
        parts = real.relative_to(self.root).parts
        if ".git" in map(str.lower, parts):
            return "is one of git's own files"
        if self.may_hold_keys(real):
            return "may hold keys"
        # Personal notes such as CLAUDE.local.md are ignored by git, and are still written for the agent.
        if real.suffix.lower() not in MARKDOWN and real.is_file() and self._ignores(real):
            return "is ignored by git"
        return None

    def may_hold_keys(self, path: Path) -> bool:
        """Whether a path in the project is named as files of secrets are."""
        is_hidden = self._is_home and any(part.startswith(".") for part in path.relative_to(self.root).parts)
        return is_hidden or bool(_DOTENV.fullmatch(path.name))

    @cached_property
    def _is_home(self) -> bool:
        return holds_home(self.root)

    def _ignores(self, file: Path) -> bool:
        is_repository = os.path.lexists(self.root / ".git") and not holds_home(self.root)
        return is_repository and git_text(file.parent, "check-ignore", "--", f"./{file.name}") is not None
