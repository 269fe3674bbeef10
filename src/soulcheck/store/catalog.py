"""The DuckDB views. soulcheck builds them in memory for itself, and in a file for other clients.

A view is one file, in views/ or in its kind's folder. Its leading comment describes it, then lists
`column: meaning` for the columns that views/columns.txt does not already describe.
"""

import atexit
import dataclasses
import glob
import hashlib
import re
import shutil
import tempfile
import time
import typing
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from graphlib import TopologicalSorter
from pathlib import Path
from typing import Any

from soulcheck.deferred import duckdb
from soulcheck.paths import CATALOG
from soulcheck.registry import installed_kinds
from soulcheck.store.hiding import hide_from_git
from soulcheck.store.layout import Layout, StoreError, writing
from soulcheck.store.parquet import replacing, write_table
from soulcheck.store.tables import FORMAT, all_tables

_VIEWS = Path(__file__).parent / "views"
_TRIES = 5
_OFFLINE: dict[str, Any] = {"autoinstall_known_extensions": False}


def prepare(layout: Layout) -> None:
    """Create the store, or bring its empty seed files and its DuckDB file up to date."""
    _refuse_newer_format(layout)
    marker = layout.root / ".views"
    views = f"{hashlib.sha256(repr((_views(), _seed())).encode()).hexdigest()} {layout.root!a}"
    with writing(layout):
        unseeded = [table for table in all_tables() if not (layout.table(table) / _seed()).exists()]
        if not unseeded and layout.catalog.exists() and marker.exists() and marker.read_text() == views:
            return
        if not layout.exists:
            hide_from_git(layout.root)
        # A glob that matches nothing is an error, and a seed gives older files the columns that they lack.
        for table in unseeded:
            write_table(layout.table(table) / _seed(), table, [])
        try:
            with replacing(layout.catalog) as scratch, duckdb.connect(scratch, config=_OFFLINE) as connection:
                _start(connection, layout)
                define(connection, None, set(), described=True)
                # An open database reveals its own path here, which keeps a moved or copied store on its own files.
                own = "current_setting('temp_directory')"
                connection.execute(
                    f"create or replace macro stored.root() as case when parse_filename({own}) = '{CATALOG}.tmp' "
                    f"then regexp_replace(left({own}, -{len(CATALOG) + 4}), '([*?[])', '[\\1]', 'g') "
                    f"else {_root(layout)} end"
                )
        except (duckdb.IOException, duckdb.TransactionException, duckdb.FatalException) as error:
            raise OSError(str(error)) from None
        marker.write_text(views)


def connect(layout: Layout, *, views: bool = True) -> "duckdb.DuckDBPyConnection":
    """A connection of its own, in memory, so that no lock on the DuckDB file is taken or waited for.

    Creating every view takes longer than most queries, so a caller may `define` only those that it reads.
    """
    if not layout.exists:
        raise StoreError("no run is stored here yet; run a spec, or name the store with --data", file=layout.root)
    try:
        prepare(layout)
    except StoreError:
        _refuse_newer_format(layout)
        if not all((layout.table(table) / _seed()).exists() for table in all_tables()):
            layout = _seeded_elsewhere(layout)
    connection = duckdb.connect(config=_OFFLINE)
    connection.execute("set TimeZone = 'UTC'; set enable_progress_bar = false")
    _start(connection, layout)
    if views:
        define(connection, None, set(), described=True)
    return connection


def fetch(
    connection: "duckdb.DuckDBPyConnection", sql: str, parameters: Sequence[object] = ()
) -> list[tuple[Any, ...]]:
    """A query's rows. A compaction may take a file away between its being listed and opened, so it is tried again."""
    for _ in range(_TRIES - 1):
        with suppress(duckdb.IOException):
            return connection.execute(sql, parameters).fetchall()
        time.sleep(0.1)
    return connection.execute(sql, parameters).fetchall()


def descriptions() -> dict[str, tuple[str, dict[str, str]]]:
    """Return for each view what it holds and the meaning of each column that it may have."""
    shared = _meanings((_VIEWS / "columns.txt").read_text(encoding="utf-8").splitlines())
    found = {}
    for name, sql in _views().items():
        about, *columns = (line[3:] for line in sql.partition("\n\n")[0].splitlines())
        found[name] = about, shared | _meanings(columns)
    return found


def define(
    connection: "duckdb.DuckDBPyConnection", sql: str | None, defined: set[str], *, described: bool = False
) -> None:
    """Create the views that a query reads, or all of them, but for those already `defined`."""
    wanted = [*(f"stored.{table}" for table in all_tables()), *_views()] if sql is None else _needed(sql)
    if new := [name for name in wanted if name not in defined]:
        # Creating a view opens its files, so they are created over the seeds and then pointed at everything.
        connection.execute(";".join(["begin", _files_macro(_seed()), *map(_create_view, new)]))
        if described:
            _describe(connection)
        connection.execute(f"{_files_macro('*.parquet')}; commit")
        defined.update(new)


def tables_read(sql: str) -> list[str]:
    """The tables that a query may read, through its views."""
    return [name.removeprefix("stored.") for name in _needed(sql) if name not in _views()]


def _refuse_newer_format(layout: Layout) -> None:
    for seed in layout.table("runs").glob("seed-v*.parquet"):
        if int(seed.name.split("-")[1][1:]) > FORMAT:
            raise StoreError("a newer soulcheck wrote this store; upgrade to open it", file=layout.root)


def _seeded_elsewhere(layout: Layout) -> Layout:
    """An older store that cannot be written is read through links to its files, which lie beside today's seeds."""
    linked = Layout(Path(tempfile.mkdtemp(prefix="soulcheck-")))
    atexit.register(shutil.rmtree, linked.root, ignore_errors=True)
    with writing(layout):
        for table in all_tables():
            write_table(linked.table(table) / _seed(), table, [])
            for file in layout.table(table).glob("*.parquet"):
                if file.name != _seed():
                    (linked.table(table) / file.name).symlink_to(file)
    return linked


def _needed(sql: str) -> list[str]:
    """The views that the text may mean, each after those that it reads."""
    words = set(re.findall(r"(?:stored\.)?\w+", sql.lower().replace('"', "")))
    for name in reversed(_views()):
        if name in words:
            words.update(_reads(_views()[name]))
    return [f"stored.{table}" for table in all_tables() if f"stored.{table}" in words] + [
        name for name in _views() if name in words
    ]


def _reads(view: str) -> list[str]:
    return re.findall(r"\b(?:from|join) ((?:stored\.)?\w+)", view.partition("\n\n")[2])


def _files_macro(pattern: str) -> str:
    return f"create or replace macro stored.files(name) as stored.root() || 'tables/' || name || '/{pattern}'"


def _create_view(name: str) -> str:
    if name in _views():
        return f"create view {name} as\n{_views()[name]}\n"
    return (
        f"create view {name} as select * from read_parquet(stored.files('{name.removeprefix('stored.')}'), "
        "union_by_name = true, hive_partitioning = false) "
        "qualify row_number() over (partition by run_id, segment, seq) = 1"
    )


def _start(connection: "duckdb.DuckDBPyConnection", layout: Layout) -> None:
    connection.execute(f"create schema stored; create macro stored.root() as {_root(layout)}")


def _describe(connection: "duckdb.DuckDBPyConnection") -> None:
    meanings = descriptions()
    statements = [f"comment on view {view} is {_literal(about)}" for view, (about, _) in meanings.items()]
    columns = "select table_name, column_name from duckdb_columns() where schema_name = 'main' and not internal"
    for view, column in connection.execute(columns).fetchall():
        with suppress(KeyError):
            statements.append(f'comment on column {view}."{column}" is {_literal(meanings[view][1][column])}')
    connection.execute(";".join(statements))


@cache
def _views() -> dict[str, str]:
    """Each view's SQL, after the views that it reads."""
    folders = [_VIEWS, *filter(None, (kind.views for kind in installed_kinds().values()))]
    sql = {file.stem: file.read_text(encoding="utf-8") for folder in folders for file in sorted(folder.glob("*.sql"))}
    reads = {name: sorted(sql.keys() & _reads(text)) for name, text in sql.items()}
    return {name: sql[name] for name in TopologicalSorter(reads).static_order()}


@cache
def _seed() -> str:
    """The name of the zero-row file in each table. It changes whenever a record gains a field."""

    def shape(annotation: object) -> object:
        if dataclasses.is_dataclass(annotation):
            return [(field.name, shape(field.type)) for field in dataclasses.fields(annotation)]
        return [shape(inner) for inner in typing.get_args(annotation) if not isinstance(inner, str)]

    digest = hashlib.sha256(repr([shape(record) for record in all_tables().values()]).encode()).hexdigest()
    return f"seed-v{FORMAT}-{digest[:8]}.parquet"


def _meanings(lines: list[str]) -> dict[str, str]:
    return {column: meaning for column, _, meaning in (line.partition(": ") for line in lines)}


def _root(layout: Layout) -> str:
    return _literal(glob.escape(layout.root.as_posix()) + "/")


def _literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"
