"""Telling a damaged Parquet file from a whole one. DuckDB reads either without complaint.

Parquet's own checksums leave out the footer, whose statistics decide which rows are read, and to check them means to
decode every page. So each file also carries a CRC-32 of all its other bytes, in its footer's metadata.
"""

import mmap
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path

from soulcheck.deferred import pa, pq
from soulcheck.store.layout import Layout, StoreError

_KEY, _DIGITS = "soulcheck_crc32", 8
BLANK = {_KEY: "0" * _DIGITS}
"""The metadata that a file must be written with, for `stamp` to fill in."""
# Between a key and its value, Thrift puts the value's type and length.
_BEFORE_THE_DIGITS = _KEY.encode() + bytes([0x18, _DIGITS])
REMEDY = "restore it from a backup, or move it out of the store to read the other runs"


def stamp(path: Path) -> None:
    with path.open("r+b") as file, mmap.mmap(file.fileno(), 0) as content:
        place = _place_of_the_digits(content)
        assert place, "it was written with BLANK"
        content[place : place + _DIGITS] = _checksum(content, place)


def is_damaged(path: Path) -> bool:
    """A file from an older store, or from another program, has only its pages' checksums."""
    try:
        with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
            if place := _place_of_the_digits(content):
                return content[place : place + _DIGITS] != _checksum(content, place)
        with pq.ParquetFile(path, page_checksum_verification=True) as parquet:
            return bool(sum(map(len, parquet.iter_batches())) != parquet.metadata.num_rows)
    except FileNotFoundError:
        return False  # A compaction has just merged it.
    except (OSError, ValueError, pa.ArrowException):
        return True


def table_files(layout: Layout, tables: Iterable[str] = ("*",)) -> Iterator[Path]:
    return (path for table in tables for path in sorted((layout.root / "tables").glob(f"{table}/*.parquet")))


def require_undamaged(files: Iterable[Path]) -> None:
    for path in filter(is_damaged, files):
        raise StoreError(f"this file is damaged; {REMEDY}. `soulcheck verify` checks them all", file=path) from None


def _place_of_the_digits(content: mmap.mmap) -> int | None:
    footer = max(len(content) - 8 - int.from_bytes(content[-8:-4], "little"), 0)
    found = content.rfind(_BEFORE_THE_DIGITS, footer)
    return found + len(_BEFORE_THE_DIGITS) if found >= 0 else None


def _checksum(content: mmap.mmap, place: int) -> bytes:
    with memoryview(content) as view:
        return b"%08x" % zlib.crc32(view[place + _DIGITS :], zlib.crc32(view[:place]))
