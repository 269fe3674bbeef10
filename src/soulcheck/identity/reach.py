"""Holds the reading of an identity to each document's project, and to the files that the user listed."""

import os
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from soulcheck.errors import InputError
from soulcheck.files.warnings import warn
from soulcheck.identity.boundary import Boundary
from soulcheck.identity.folders import Disk, files_of
from soulcheck.paths import project_of


class Reach:
    """The files that an identity may bring in. A path is given as the disk located it, and judged as the user's own."""

    def __init__(self, listed: Sequence[Path], disk: Disk, *, confined: bool) -> None:
        self._paths = listed
        self._disk = disk
        self._confined = confined

    def named(self, path: Path) -> Path:
        """Where to read a listed path. Raises InputError if a link takes it out of its project."""
        located = self._disk.locate_with_contents(path)
        for link in self._links_in(located):
            self.require(located, Boundary(self._real(link.parent)))
        return located

    def of_document(self, file: Path) -> Boundary | None:
        """The boundary for a file's imports. None, with a warning, for a link in a folder that leads out of it."""
        beside = Boundary(self._real(file.parent))
        if not file.is_symlink():
            return beside
        return self.of_import(file, beside, f"The link {self._disk.original(file)} is left out")

    def of_import(self, file: Path, boundary: Boundary, outcome: str) -> Boundary | None:
        """The boundary for an imported file's own imports. None, with a warning, if the file may not be read."""
        real = self._real(file)
        if not (why := boundary.why_outside(real)):
            return boundary
        if self._is_listed(real):
            return Boundary(real.parent)
        warn(f"{outcome}, since {real} {why}. To send that file to models, list it under `identity`.")
        return None

    def require(self, file: Path, boundary: Boundary) -> None:
        """Raise InputError unless the file may be read."""
        real = self._real(file)
        if (why := boundary.why_outside(real)) and not self._is_listed(real):
            remedy = f"to send that to models, name {real} itself as the identity, or list it too"
            raise InputError(f"leads to {real}, which {why}; {remedy}", file=self._disk.original(file))

    def _is_listed(self, real: Path) -> bool:
        return not self._confined or real in self._listed

    @cached_property
    def _listed(self) -> set[Path]:
        """What the user named by its own path. To name a link is not to have seen where it leads."""
        located = (self._disk.locate_with_contents(path) for path in self._paths)
        direct = [path for path in located if not self._links_in(path)]
        files = (file for path in direct for file in (path, *files_of(path)[0]))
        return {self._real(file) for file in files if not file.is_symlink()}

    def _links_in(self, path: Path) -> list[Path]:
        """The links that a stranger could have put on the way to it: its own, and those inside a repository."""
        path = path.absolute()
        links = (each for each in (path, *path.parents) if os.path.islink(each))  # noqa: PTH114 (it never raises)
        return [link for link in links if link == path or project_of(self._real(link.parent))]

    def _real(self, path: Path) -> Path:
        return self._disk.original(Path(os.path.realpath(path)))
