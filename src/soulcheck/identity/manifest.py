"""A vault's manifest. It is checked without pydantic, whose import alone would use up start-up's time."""

import os
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from soulcheck.errors import InputError, suggest
from soulcheck.files import Map, Node, Plain, Seq, read_data

MANIFESTS = ("vault.yaml", "vault.yml")
NOTE = "SOUL.md"
_KEYS = ("name", "identity", "generation", "documents", "presets")
_BOOLEANS = {"true": True, "yes": True, "false": False, "no": False}


@dataclass(frozen=True)
class Entry:
    path: str
    optional: bool = False


@dataclass(frozen=True)
class VaultManifest:
    """The defaults describe a folder that holds only a SOUL.md."""

    name: str | None = None
    identity: str = NOTE
    generation: int = 0
    documents: tuple[Entry, ...] = ()
    presets: Mapping[str, tuple[Entry, ...]] = field(default_factory=dict)


def find_manifest(folder: Path) -> Path | None:
    """A broken link counts, or the vault would load without its documents."""
    return next((folder / name for name in MANIFESTS if os.path.lexists(folder / name)), None)


def read_manifest(path: Path) -> VaultManifest:
    fields = checked_mapping(read_data(path), _KEYS, path)
    name = text_at(fields, "name")
    if name is None:
        raise InputError('has no "name"; add the name of the agent', file=path, line=fields.line)
    generation = text_at(fields, "generation") or "0"
    if not re.fullmatch("[0-9]{1,18}", generation):
        raise _wrong(fields, "generation", f'"{generation}" is not a whole number; write one, such as 1')
    documents, presets = _entries(fields, "documents"), _presets(fields)
    return VaultManifest(name, text_at(fields, "identity") or NOTE, int(generation), documents, presets)


def checked_mapping(node: Node, keys: Collection[str], file: Path, line: int = 1) -> Map:
    if _is_absent(node):
        return Map(file, line)
    if not isinstance(node, Map):
        raise InputError(f'must be "key: value" pairs, with keys from: {", ".join(keys)}', file=file, line=line)
    for key in node:
        if key not in keys:
            raise _wrong(node, key, f"is not a known key; {suggest(key, keys)}")
    return node


def text_at(fields: Map, key: str) -> str | None:
    value = fields.get(key)
    if _is_absent(value):
        return None
    if not isinstance(value, str) or len(value.strip().splitlines()) != 1:
        raise _wrong(fields, key, "must be one line of text")
    return value.strip()


def _presets(fields: Map) -> dict[str, tuple[Entry, ...]]:
    presets = fields.get("presets")
    if _is_absent(presets):
        return {}
    if not isinstance(presets, Map):
        raise _wrong(fields, "presets", 'must give each name a list of documents, as in "brief: [crew.md]"')
    return {name: _entries(presets, name) for name in presets}


def _entries(fields: Map, key: str) -> tuple[Entry, ...]:
    rows = fields.get(key)
    if _is_absent(rows):
        return ()
    if not isinstance(rows, Seq):
        raise _wrong(fields, key, 'must be a list of documents, as in "[crew.md, {path: log.md, optional: true}]"')
    return tuple(_entry(row, rows.file, line) for row, line in zip(rows, rows.lines, strict=True))


def _entry(row: Node, file: Path, line: int) -> Entry:
    if isinstance(row, str) and row.strip():
        return Entry(row.strip())
    fields = checked_mapping(row, ("path", "optional"), file, line)
    path, optional = text_at(fields, "path"), text_at(fields, "optional") or "false"
    if path is None:
        raise InputError('this document has no "path"; add it', file=file, line=line)
    if optional.lower() not in _BOOLEANS:
        raise _wrong(fields, "optional", f'"{optional}" is neither true nor false; write one of them')
    return Entry(path, _BOOLEANS[optional.lower()])


def _is_absent(node: Node | None) -> bool:
    return node is None or (isinstance(node, Plain) and node.is_null)


def _wrong(fields: Map, key: str, problem: str) -> InputError:
    return InputError(problem, file=fields.file, line=fields.lines[key], field=key)
