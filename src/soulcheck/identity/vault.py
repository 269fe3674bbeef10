"""Loads a vault into a bundle: the identity note, then its documents in order."""

import hashlib
import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from soulcheck.errors import InputError, suggest
from soulcheck.files import read_text
from soulcheck.files.text import near_name
from soulcheck.identity.ids import id_of, locate, with_ids
from soulcheck.identity.manifest import MANIFESTS, NOTE, Entry, VaultManifest, find_manifest, read_manifest
from soulcheck.identity.places import Piece, joined
from soulcheck.identity.refusal import Code, Refusal, one_line
from soulcheck.limits import IDENTITY_BYTES

_SOULS = "souls"
_NAME_CHARACTERS = 100
_NAMINGS = (r"^[-* ]*name[*]*:[*]* +(.+)", r"^# +(?!soul\b)(.+)")


@dataclass(frozen=True)
class VaultDocument:
    id: str
    path: Path
    text: str
    line: int
    """The line of the file on which the text starts, after any empty ones."""


@dataclass(frozen=True)
class Bundle:
    """The note is the first document. `absent` holds the ids of optional ones that are not there."""

    name: str
    generation: int
    root: Path
    documents: tuple[VaultDocument, ...]
    absent: tuple[str, ...]

    @cached_property
    def pieces(self) -> list[Piece]:
        pieces: list[Piece] = []
        for document in self.documents:
            gap = "\n" if pieces else ""
            pieces.append(Piece(f"{gap}<!-- {document.id} -->\n\n"))
            pieces.append(Piece(f"{document.text}\n", os.path.realpath(document.path), document.line))
        return pieces

    @property
    def text(self) -> str:
        return joined(self.pieces)

    @property
    def size(self) -> int:
        return len(self.text.encode())

    @property
    def digest(self) -> str:
        return hashlib.sha256(self.text.encode()).hexdigest()


def load_vault(
    vault: Path, soul: str | None = None, preset: str | None = None, *, replica_of: Path | None = None
) -> Bundle:
    """The bundle, with every document read and checked. Raises Refusal."""
    root = vault_root(vault)
    folder = _soul_folder(root, soul) if soul else root
    manifest = _manifest(root, folder)
    spellings = [root, vault.absolute(), *([replica_of] if replica_of else [])]
    documents: dict[Path, VaultDocument] = {}
    absent, size = [], 0
    for entry in (Entry(manifest.identity), *_entries(manifest, preset)):
        path = locate(root, entry.path, folder)
        text = _read(path, entry)
        if text is None:
            absent.append(id_of(root, path))
        elif path not in documents:
            line, text = 1 + len(text) - len(text.lstrip("\n")), text.strip("\n")
            size += len(text.encode())
            if size > IDENTITY_BYTES:
                problem = f"{path} takes the bundle past the limit of {IDENTITY_BYTES:,} bytes; shorten it"
                raise Refusal(Code.BAD_DOCUMENT, problem)
            text = with_ids(text, root, [path.parent, folder, root], spellings)
            documents[path] = VaultDocument(id_of(root, path), path, text, line)
    note = next(iter(documents.values()))
    name = one_line(manifest.name or _name_in(note.text) or folder.name, _NAME_CHARACTERS)
    return Bundle(name, manifest.generation, root, tuple(documents.values()), tuple(absent))


def vault_root(vault: Path) -> Path:
    root = Path(os.path.realpath(vault))
    try:
        next(root.iterdir(), None)
    except FileNotFoundError:
        raise Refusal(Code.NO_VAULT, f"there is no folder {vault}; mount it, or correct the path") from None
    except NotADirectoryError:
        raise Refusal(Code.NO_VAULT, f"{vault} is not a folder; name the folder that holds {NOTE}") from None
    except OSError as error:
        raise Refusal(Code.NO_VAULT, f"{vault} cannot be read: {error.strerror}") from None
    return root


def _soul_folder(root: Path, soul: str) -> Path:
    others = {path.name: path for path in sorted((root / _SOULS).glob("[!.]*")) if path.is_dir()}
    for name in others:
        if name.casefold() == soul.casefold():
            return locate(root, f"{_SOULS}/{name}")
    own = []
    if _holds_a_soul(root) or not others:
        manifest = _manifest(root, root)
        own = [manifest.name or load_vault(root).name]
        if own[0].casefold() == soul.casefold():
            return root
    raise Refusal(Code.UNKNOWN_SOUL, f'{root} has no soul "{soul}"; {suggest(soul, [*own, *others])}')


def _holds_a_soul(folder: Path) -> bool:
    return find_manifest(folder) is not None or os.path.lexists(folder / NOTE)


def _manifest(root: Path, folder: Path) -> VaultManifest:
    if not _holds_a_soul(folder):
        remedy = "choose one of its souls with --soul" if (folder / _SOULS).is_dir() else "add one, or correct the path"
        raise Refusal(Code.NO_VAULT, f"{folder} holds neither {MANIFESTS[0]} nor {NOTE}; {remedy}")
    found = find_manifest(folder)
    if found is None:
        return VaultManifest()
    path = locate(root, found.name, folder)
    try:
        return read_manifest(path)
    except InputError as error:
        raise Refusal(Code.BAD_MANIFEST, error) from None


def _entries(manifest: VaultManifest, preset: str | None) -> Sequence[Entry]:
    if preset is None:
        return manifest.documents
    if preset not in manifest.presets:
        raise Refusal(Code.UNKNOWN_PRESET, f'there is no preset "{preset}"; {suggest(preset, manifest.presets)}')
    return manifest.presets[preset]


def _read(path: Path, entry: Entry) -> str | None:
    """Return a document's text, or None for an optional one that is missing or empty. A damaged one is refused."""
    try:
        path.lstat()
    except FileNotFoundError:
        if entry.optional:
            return None
        raise Refusal(Code.MISSING_DOCUMENT, f"{path} is required but missing; {near_name(path)}") from None
    except OSError as error:
        raise Refusal(Code.BAD_DOCUMENT, f"{path} cannot be read: {error.strerror}") from None
    try:
        text = read_text(path, limit=4 * IDENTITY_BYTES)  # UTF-32 takes four bytes for one.
    except InputError as error:
        raise Refusal(Code.BAD_DOCUMENT, error) from None
    if text.strip():
        return text
    if entry.optional:
        return None
    raise Refusal(Code.BAD_DOCUMENT, f"{path} is required but empty; restore its text")


def _name_in(note: str) -> str | None:
    opening = "\n".join(note.split("\n")[:20])
    for pattern in _NAMINGS:
        if found := re.search(pattern, opening, re.IGNORECASE | re.MULTILINE):
            return found[1].strip(" *#\"'")
    return None
