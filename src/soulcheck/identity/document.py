"""Reads an identity from its files, with their imports expanded."""

import hashlib
import os
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

from soulcheck.errors import InputError, listed
from soulcheck.files import Map, Plain, read_data, read_text
from soulcheck.files.warnings import collecting_warnings, warn
from soulcheck.identity.boundary import Boundary
from soulcheck.identity.characters import card_in, card_in_png, card_text
from soulcheck.identity.folders import Disk, files_of
from soulcheck.identity.imports import Import, find_imports
from soulcheck.identity.manifest import MANIFESTS
from soulcheck.identity.markdown import blocks, unclosed_fences
from soulcheck.identity.reach import Reach
from soulcheck.identity.vault import load_vault
from soulcheck.limits import IDENTITY_BYTES, IMPORT_DEPTH

_DATA = (".yaml", ".yml", ".json")


@dataclass(frozen=True)
class Identity:
    """The text that a subject is given, and every file that went into it."""

    text: str
    files: tuple[str, ...]
    warnings: tuple[str, ...] = ()
    skipped: tuple[str, ...] = ()
    """Markdown files in its folders that are no part of it."""
    named: tuple[str, ...] = ()
    """The files and folders that it was read from, as absolute paths."""
    named_in: tuple[str, str] | None = None
    """The spec file that names those, and its key for them."""

    @property
    def digest(self) -> str:
        return hashlib.sha256(self.text.encode()).hexdigest()


def read_identity(
    paths: Sequence[Path], disk: Disk | None = None, *, also_listed: Collection[Path] = (), confined: bool = True
) -> Identity:
    """Joins files in order, with a blank line between. A folder stands for its vault, or its Markdown files.

    A file from outside its document's project is read only if it is among `paths` or `also_listed`. Text that is never
    sent anywhere need not be `confined`.
    """
    disk = disk or Disk()
    reach = Reach([*paths, *also_listed], disk, confined=confined)
    reader = _Reader(disk, reach)
    with collecting_warnings() as warnings:
        chosen = [files_of(reach.named(path)) for path in paths]
        texts = [
            reader.read(file, boundary)
            for files, _ in chosen
            for file in files
            if (boundary := reach.of_document(file))
        ]
        skipped = [str(file) for _, left_out in chosen for file in left_out if not reader.has_read(file)]
        if skipped:
            warn(
                f"The identity leaves out {listed(skipped)}. If the agent reads such a file, list it under `identity`."
            )
    texts = [text for text in texts if text.strip()]
    if not texts:
        raise InputError("the identity is empty; write who the agent is", file=", ".join(map(str, paths)))
    text = "".join(text.rstrip("\n") + "\n\n" for text in texts[:-1]) + texts[-1]
    named = tuple(str(path.absolute()) for path in paths)
    return Identity(text, tuple(reader.files.values()), tuple(warnings), tuple(skipped), named)


class _Reader:
    """Reads each file once, which is what ends a cycle."""

    def __init__(self, disk: Disk, reach: Reach) -> None:
        self._disk = disk
        self._reach = reach
        self.files: dict[str, str] = {}
        self._bytes = 0

    def read(self, path: Path, boundary: Boundary, depth: int = 0) -> str:
        if self.has_read(path):
            return ""
        if depth == 0 and path.name in MANIFESTS:
            return self._vault(path, boundary)
        if depth == 0 and path.suffix.lower() in _DATA:
            return self._record(path, _prompt_in(path))
        if depth == 0 and path.suffix.lower() == ".png":
            return self._record(path, card_text(card_in_png(path)))
        text = self._record(path, read_text(path, limit=4 * IDENTITY_BYTES))  # UTF-32 takes four bytes for one.
        if "\n" not in (name := text.strip()) and name != path.name and os.path.isfile(path.parent / name):  # noqa: PTH113
            warn(f"{path} only names the file {name}. It may be a link that git checked out as text; name that file.")
        tokens = blocks(text)
        for line in unclosed_fences(tokens):
            warn(f"{path}:{line}: this code fence is never closed, so what follows it counts as code")
        parts, position = [], 0
        for found in find_imports(text, tokens, path, self._disk):
            mention = f'{self._disk.original(path)}:{found.line}: "{text[found.start : found.end]}" stays as typed'
            if within := self._reach.of_import(found.path, boundary, mention):
                parts += [text[position : found.start], self._expand(found, within, text, path, depth)]
                position = found.end
        return "".join(parts) + text[position:]

    def _vault(self, manifest: Path, boundary: Boundary) -> str:
        """The very text that `bootstrap` has the agent read."""
        bundle = load_vault(manifest.parent, replica_of=self._disk.original(manifest.parent.absolute()))
        for document in bundle.documents:
            self._reach.require(document.path, boundary)
        text = self._record(manifest, bundle.text)
        self.files |= {os.path.realpath(document.path): str(document.path) for document in bundle.documents}
        return text

    def has_read(self, path: Path) -> bool:
        return "\0" not in str(path) and os.path.realpath(path) in self.files

    def _record(self, path: Path, text: str) -> str:
        self.files[os.path.realpath(path)] = str(path)
        self._bytes += len(text.encode())
        if self._bytes > IDENTITY_BYTES:
            raise InputError(f"takes the identity past the limit of {IDENTITY_BYTES:,} bytes; shorten it", file=path)
        return text

    def _expand(self, found: Import, boundary: Boundary, text: str, file: Path, depth: int) -> str:
        before = text[text.rfind("\n", 0, found.start) + 1 : found.start]
        is_alone = not before.strip() and not text[found.end : found.end + 80].partition("\n")[0].strip()
        if self.has_read(found.path):
            return "" if is_alone else text[found.start : found.end]
        if depth == IMPORT_DEPTH:
            problem = f"imports go deeper than the limit of {IMPORT_DEPTH} files; import this one from higher up"
            raise InputError(problem, file=file, line=found.line)
        imported = self.read(found.path, boundary, depth + 1).strip("\n")
        # In the middle of a line, the imported headings and fences would stop being such.
        if (before or not is_alone) and ("\n" in imported or imported.startswith("#")):
            return f"\n\n{imported}\n\n"
        return imported


def _prompt_in(path: Path) -> str:
    data = read_data(path)
    if card := card_in(data):
        return card_text(card)
    if not isinstance(data, Map) or "system_prompt" not in data:
        raise InputError('has no "system_prompt"; put the identity under that key, or name a Markdown file', file=path)
    prompt = data["system_prompt"]
    if not isinstance(prompt, str):
        raise InputError("must be text", file=path, line=data.lines["system_prompt"], field="system_prompt")
    return "" if isinstance(prompt, Plain) and prompt.is_null else str(prompt)
