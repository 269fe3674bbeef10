"""Merging small Parquet files, since a query pays for each file that it opens.

The merged file appears before the small ones go. The views read a row once however many files hold it, so a
compaction may be killed at any point.
"""

import glob
import uuid
from contextlib import suppress
from pathlib import Path

from soulcheck.deferred import duckdb
from soulcheck.store.checksums import require_undamaged
from soulcheck.store.layout import Layout, writing
from soulcheck.store.locks import Busy, holding
from soulcheck.store.parquet import write_batches
from soulcheck.store.tables import all_tables

CROWDED = 64
_SMALL_BYTES = 16 * 1024 * 1024
_FILES_AT_ONCE = 1000
_ROWS_A_GROUP = 20_000


def compact(layout: Layout, *, at_least: int = CROWDED) -> int:
    """Merge each table that has so many small files. Returns how many files fewer the store has."""
    fewer = 0
    with suppress(Busy), holding(layout, "compaction"), writing(layout):
        for table in all_tables():
            for scratch in layout.table(table).glob(".merged-*.tmp"):
                scratch.unlink()
            small = [f for f in sorted(layout.table(table).glob("*.parquet")) if _is_small(f)]
            for start in range(0, len(small) if len(small) >= at_least else 0, _FILES_AT_ONCE):
                fewer += _merge(layout, table, small[start : start + _FILES_AT_ONCE]) - 1
    return fewer


def _is_small(file: Path) -> bool:
    return not file.name.startswith("seed-") and file.stat().st_size < _SMALL_BYTES


def _merge(layout: Layout, table: str, files: list[Path]) -> int:
    # In order of run, so that reading one run skips most of the file.
    sql = """
        from read_parquet(?, union_by_name = true, hive_partitioning = false)
        qualify row_number() over (partition by run_id, segment, seq) = 1
        order by run_id
    """
    require_undamaged(files)  # The merged file would give a wrong row a right checksum.
    with duckdb.connect(config={"temp_directory": ""}) as connection:
        connection.execute("set TimeZone = 'UTC'")
        merged = connection.sql(sql, params=[[glob.escape(str(file)) for file in files]])
        rows = merged.to_arrow_reader(_ROWS_A_GROUP)
        write_batches(layout.table(table) / f"merged-{uuid.uuid4().hex[:12]}.parquet", rows.schema, rows)
    for file in files:
        file.unlink()
    return len(files)
