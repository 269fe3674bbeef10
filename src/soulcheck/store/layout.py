"""Where things lie in a store."""

import errno
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from soulcheck.errors import InputError
from soulcheck.paths import CATALOG, from_home
from soulcheck.records import Run

# A failed write gives back what it took, so a disk that has just refused one is seldom at zero.
_NEARLY_FULL_BYTES = 4 * 1024 * 1024
_FULL = "the disk is full; free some space, and `soulcheck resume` finishes a run that had begun"


class StoreError(InputError):
    """The store cannot be written or read."""


@dataclass(frozen=True)
class Layout:
    root: Path

    @classmethod
    def at(cls, data: str | Path | None = None) -> "Layout":
        """The store is `data`, else $SOULCHECK_DATA, else ./data."""
        root = from_home(data or os.environ.get("SOULCHECK_DATA") or "data").resolve()
        if root.is_file():
            raise StoreError("is a file, and a store is a folder; name one with --data", file=root)
        return cls(root)

    @property
    def catalog(self) -> Path:
        return self.root / CATALOG

    @property
    def exists(self) -> bool:
        return self.table("runs").is_dir()

    def table(self, name: str) -> Path:
        return self.root / "tables" / name

    def journal(self, run_id: str) -> Path:
        return self.root / "journal" / run_id

    def heartbeat(self, run_id: str) -> Path:
        return self.journal(run_id) / "heartbeat"

    def files(self, run: Run) -> Path:
        """Return the folder of an attempt's files.

        Each has its own, so no resume or rescore overwrites a user's edits.
        """
        return self.root / "files" / f"{run.run_id}-{run.attempt}"

    def lock(self, name: str) -> Path:
        return self.root / "locks" / name


def require_room(folder: Path) -> None:
    """Refuse a full disk, before a run or after a failure that hides its cause, as one of Prefect's does."""
    disk = shutil.disk_usage(folder)
    if disk.total and disk.free < _NEARLY_FULL_BYTES:  # Some network file systems report no size.
        raise StoreError(f"{_FULL}. Earlier runs are whole.", file=folder) from None


@contextmanager
def writing(layout: Layout) -> Iterator[None]:
    """Turn a failed write into a message with the remedy."""
    try:
        yield
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG) or os.strerror(errno.ENOSPC) in str(error):
            problem = _FULL
        elif error.errno in (errno.EROFS, errno.EACCES, errno.EPERM):
            problem = "the store is read-only; make it writable, or choose another with --data"
        else:
            problem = f"cannot write to the store ({error.strerror or error}); choose another with --data"
        raise StoreError(f"{problem}. Earlier runs are whole.", file=layout.root) from None
