"""The SQL that shows a store's files as tables, for the catalog and for netstore's own queries."""

import glob
from collections.abc import Sequence
from pathlib import Path

from netstore.storage.layout import Location
from netstore.storage.schema import Table, manifest_table

# Every artifact's manifest, whatever its kind.
MANIFESTS = "manifests"


def literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def path_literal(path: Path) -> str:
    """A path for `read_parquet`, which would take `*`, `?` and `[` in it as a pattern."""
    return literal(glob.escape(path.as_posix()))


def table_view(table: Table, source: str | None, lost: Sequence[Location] = ()) -> str:
    """The view of a table over `source`, an SQL expression for its files; empty if None.

    The `lost` artifacts lack their file, which is an error only for a query that needs their rows.
    """
    if source is None:
        return table.statement
    errors = (
        f"SELECT {literal(one.name)}{', NULL' * (len(table.columns) - 1)} "
        f"WHERE error({literal(f'{one.file(table.name).name} is missing')})"
        for one in lost
    )
    return f"CREATE VIEW {table.name} AS " + " UNION ALL ".join([_select(table, source), *errors])


def manifests_view(sources: dict[str, str]) -> str:
    """The catalog's view of all manifests, given the SQL expression for the files of each kind."""
    table = manifest_table()
    if not sources:
        return table.statement.replace(table.name, MANIFESTS, 1)
    # With the kind as a constant, a filter on it leaves the other folders unread.
    selects = (
        f"SELECT * REPLACE ({literal(kind)} AS kind) FROM ({_select(table, source)})"
        for kind, source in sources.items()
    )
    return f"CREATE VIEW {MANIFESTS} AS " + " UNION ALL ".join(selects)


def _select(table: Table, source: str) -> str:
    # The name comes from the folder, so that a filter on it opens that artifact's file alone.
    first, *others = (f'"{column.name}"' for column in table.columns)
    return (
        f"SELECT parse_path(filename)[-2] AS {first}, {', '.join(others)} "
        f"FROM read_parquet({source}, filename = true, hive_partitioning = false)"
    )
