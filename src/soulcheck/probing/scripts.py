"""Finds a `command` that reads the user's own copy of the identity, and so answers alike for every version of it."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from soulcheck.errors import InputError
from soulcheck.identity.document import Identity
from soulcheck.limits import IDENTITY_BYTES
from soulcheck.spec.scene import Scene
from soulcheck.spec.targets import Subject
from soulcheck.targets.harness import SCRIPTS

# How Python, shells, JavaScript, Ruby, PHP, Perl and PowerShell name a script's own place.
_OWN_PLACE = r"__file__|__dir(name)?|argv\[0\]|sys\.path\[0\]|\$\{?0|BASH_SOURCE|import\.meta|FindBin|PSScriptRoot"
_ASSIGNED = re.compile(r"(\w+)\s*(?::[^=]*)?=(?!=)")
_CHANGES_FOLDER = re.compile(r"^\s*(cd|pushd)\b|chdir")


def require_workspace_identity(subjects: Sequence[Subject], identity: Identity, scenes: Sequence[Scene]) -> None:
    """Raise InputError for a command that reaches past its workspace. What lies in the workspace runs from its copy."""
    own = [Path(file).resolve() for file in identity.paths]
    for subject in (subject for subject in subjects if subject.command and not subject.host):
        for file in _files_named(subject):
            if not all(_is_copied(file, scene) for scene in scenes) and _leads_to(file, own):
                problem = f"reads the identity on disk through {file}, so it cannot answer with another revision's"
                remedy = f"read {own[0].name} from the working folder, or set `workspace` to the folder that holds both"
                raise InputError(f"{problem}; {remedy}", field=subject.name)


def _is_copied(file: Path, scene: Scene) -> bool:
    return isinstance(scene.workspace, str) and file.is_relative_to(scene.workspace)


def _files_named(subject: Subject) -> Iterator[Path]:
    """A program starts in its workspace. Only a script is still looked for in its usual folder."""
    for given in (*subject.program.ask, *subject.env.values()):
        for word in {given, *re.split(r"""[\s='"]+""", given)}:
            with suppress(OSError, ValueError):
                path = Path(subject.cwd or ".", word) if given.endswith(SCRIPTS) else Path(word)
                if path.is_absolute() and path.is_file():
                    yield path.resolve()


def _leads_to(file: Path, own: Sequence[Path]) -> bool:
    """The modules beside a script count too, if it names them."""
    text = _text_of(file)
    words = set(re.findall(r"[\w-]+", text))
    modules = [each for each in file.parent.glob(f"*{file.suffix}") if each.stem in words] if file.suffix else []
    return file in own or any(_reads_beside_itself(each, own) for each in (text, *map(_text_of, modules)))


def _reads_beside_itself(script: str, own: Sequence[Path]) -> bool:
    """Follow the script's own place through its variables, to a line that names a file of the identity."""
    places, has_moved = [_OWN_PLACE], False
    for line in script.splitlines():
        is_placed = bool(re.search("|".join(places), line, re.IGNORECASE))
        if any(str(file) in line or ((is_placed or has_moved) and file.name in line) for file in own):
            return True
        if is_placed:
            places += [rf"(?-i:\b{name}\b)" for name in _ASSIGNED.findall(line)[:1]]
            has_moved = has_moved or bool(_CHANGES_FOLDER.search(line))
    return False


def _text_of(file: Path) -> str:
    with suppress(OSError, UnicodeDecodeError):
        if file.is_file() and file.stat().st_size <= IDENTITY_BYTES:
            return file.read_text("utf-8")
    return ""
