"""A user's own SQL."""

import re
from collections import Counter
from typing import Any

from soulcheck.deferred import duckdb
from soulcheck.errors import InputError
from soulcheck.files import clean_text
from soulcheck.store import catalog
from soulcheck.store.checksums import require_undamaged, table_files
from soulcheck.store.history import open_history
from soulcheck.store.layout import Layout

_ABOUT_THE_CATALOG = re.compile(r"\b(show|pragma|duckdb_|information_schema|pg_|sqlite_|query)|^\W*describe\W*$", re.I)


def read_only(layout: Layout, query: str) -> tuple[list[str], list[tuple[Any, ...]]]:
    """The column names and rows of one query. Anything that could write is refused."""
    query = clean_text(query)
    open_history(layout).verify(catalog.tables_read(query))
    with catalog.connect(layout, views=bool(_ABOUT_THE_CATALOG.search(query))) as connection:
        try:
            if not _ABOUT_THE_CATALOG.search(query):
                catalog.define(connection, query, set())
            kinds = [statement.type for statement in connection.extract_statements(query)]
            if kinds == [duckdb.StatementType.MULTI]:
                # A PIVOT is several statements inside, and as a subquery it can only read.
                query = f"select * from ({query.rstrip().rstrip(';')}\n)"
            elif kinds != [duckdb.StatementType.SELECT]:
                raise InputError("sql runs one query that reads, such as SELECT; it cannot change the store")
            connection.execute("set lock_configuration = true")
            rows = catalog.fetch(connection, query)
        except (duckdb.Error, UnicodeDecodeError) as error:
            if not isinstance(error, duckdb.ProgrammingError) or isinstance(error, duckdb.InvalidInputException):
                require_undamaged(table_files(layout))
            raise InputError(f"{error}\n`show tables` lists the views, and `describe VIEW` its columns.") from None
        return _distinct([column[0] for column in connection.description]), rows


def _distinct(names: list[str]) -> list[str]:
    """Make the names distinct, since two columns of one name would be one key in JSON."""
    seen: Counter[str] = Counter()
    distinct = []
    for name in names:
        distinct.append(f"{name}_{seen[name]}" if seen[name] else name)
        seen[name] += 1
    return distinct
