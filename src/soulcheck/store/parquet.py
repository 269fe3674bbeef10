"""The one place that writes Parquet. A file is written, then renamed, and never edited."""

import dataclasses
import glob
import os
import shutil
import tempfile
import types
import typing
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from functools import cache
from pathlib import Path
from typing import Any

from soulcheck.deferred import pa, pq
from soulcheck.store import checksums
from soulcheck.store.tables import FORMAT, all_tables

_SCALARS = {str: "string", int: "int64", float: "float64", bool: "bool"}
# Every row carries these. `segment` and `seq` identify it, so a row that is in two files is read once.
_STAMP = {"run_id": str, "attempt": int, "scoring": int, "segment": str, "seq": int}
_STAMP |= {"recorded_at": datetime, "format": int}


def _arrow_type(annotation: Any) -> Any:
    origin, arguments = typing.get_origin(annotation), typing.get_args(annotation)
    if origin in (typing.Union, types.UnionType):
        return _arrow_type(arguments[0])
    if origin is typing.Literal:
        return pa.string()
    if origin is tuple:
        return pa.list_(_arrow_type(arguments[0]))
    if dataclasses.is_dataclass(annotation):
        return pa.struct({name: _arrow_type(hint) for name, hint in typing.get_type_hints(annotation).items()})
    return pa.timestamp("us", tz="UTC") if annotation is datetime else pa.type_for_alias(_SCALARS[annotation])


@cache
def schema_of(table: str) -> Any:
    hints = _STAMP | typing.get_type_hints(all_tables()[table])
    return pa.schema({name: _arrow_type(hint) for name, hint in hints.items()})


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path that takes the place of `path` only once it is whole and on the disk."""
    scratch = path.with_name(f".{path.name}.{uuid.uuid4().hex[:12]}.tmp")
    try:
        if "?" in str(scratch):
            # DuckDB reads the `?` as the start of a URL's query, and then cannot write its log.
            with tempfile.TemporaryDirectory() as elsewhere:
                yield Path(elsewhere, "scratch")
                shutil.copyfile(Path(elsewhere, "scratch"), scratch)
        else:
            yield scratch
        _flush(scratch)
        scratch.replace(path)
        # The new name must be on the disk before the journal is deleted. Some file systems cannot flush a folder.
        with suppress(OSError):
            _flush(path.parent)
    finally:
        scratch.unlink(missing_ok=True)


def discard_scratch(path: Path) -> None:
    """Remove what a killed writer of `path` left behind."""
    for scratch in path.parent.glob(f".{glob.escape(path.name)}.*.tmp"):
        scratch.unlink()


def write_table(path: Path, table: str, chunks: Iterable[list[dict[str, Any]]]) -> None:
    schema = schema_of(table)
    write_batches(path, schema, (_as_arrow(rows, schema) for rows in chunks))


def write_batches(path: Path, schema: Any, batches: Iterable[Any]) -> None:
    """Write Arrow tables or record batches, with whatever columns `schema` has."""
    schema = schema.with_metadata({"soulcheck_format": str(FORMAT)})
    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as scratch:
        with pq.ParquetWriter(scratch, schema, compression="zstd", write_page_checksum=True) as writer:
            for batch in batches:
                writer.write(batch)
            writer.add_key_value_metadata(checksums.BLANK)
        checksums.stamp(scratch)


def _as_arrow(rows: list[dict[str, Any]], schema: Any) -> Any:
    try:
        return pa.Table.from_pylist(rows, schema)
    except UnicodeEncodeError:
        return pa.Table.from_pylist(_encodable(rows), schema)


def _encodable(value: Any) -> Any:
    """JSON can carry half of a surrogate pair, as when a model stops inside an emoji. UTF-8 cannot."""
    if isinstance(value, str):
        return value.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    if isinstance(value, dict):
        return {key: _encodable(inner) for key, inner in value.items()}
    return [_encodable(inner) for inner in value] if isinstance(value, list) else value


def _flush(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
