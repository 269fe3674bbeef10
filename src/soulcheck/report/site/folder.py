"""Writing the report into a folder without touching a file that soulcheck did not write."""

import re
from collections.abc import Collection, Iterable
from pathlib import Path

from soulcheck.errors import InputError

MANIFEST = ".soulcheck-report"
_OURS = re.compile(r"[a-z0-9-]+\.(html|css|js)")


def written_before(out: Path) -> set[str]:
    """The names of the files that an earlier report left there."""
    try:
        return set(filter(_OURS.fullmatch, (out / MANIFEST).read_text(encoding="utf-8", errors="replace").split()))
    except OSError:
        return set()


def write_folder(out: Path, names: Collection[str], files: Iterable[tuple[str, str]], *, keep_others: bool) -> None:
    """Write each of `names` with its text from `files`. An earlier report's other files go, unless `keep_others`."""
    manifest, earlier = out / MANIFEST, written_before(out)
    try:
        for name in (MANIFEST, *names):
            path = out / name
            if path.is_symlink() or (path.exists() and name != MANIFEST and name not in earlier):
                problem = "soulcheck did not write this file, and will not replace it; name another folder"
                raise InputError(problem, file=path, field="--out")
        out.mkdir(parents=True, exist_ok=True)
        # Listed first, so that the next report recognises what an interrupted one left.
        manifest.write_text("\n".join(sorted({*earlier, *names})), encoding="utf-8")
        for name, text in files:
            (out / name).write_text(text, encoding="utf-8")
        if not keep_others:
            for name in earlier.difference(names):
                (out / name).unlink(missing_ok=True)
            manifest.write_text("\n".join(sorted(names)), encoding="utf-8")
    except OSError as error:
        problem = f"cannot be written ({error.strerror}); name a folder that can be"
        raise InputError(problem, file=out, field="--out") from None
