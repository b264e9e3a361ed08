"""The SQL that shows a store's files as tables, for the catalog and for netstore's own queries."""

import glob
from collections.abc import Iterable, Sequence
from pathlib import Path

from netstore.storage.layout import Location
from netstore.storage.schema import TableDefinition, manifest_table

# Every artifact's manifest, whatever its kind.
MANIFESTS = "manifests"

# Not parse_path(filename)[-2], which DuckDB 1.4 works out again for each row.
_FOLDER = "parse_filename(parse_dirpath(filename))"
_LONG_AXES = ("gene", "gene_a", "gene_b", "sample", "term")
_IN_NO_PATH = "|/../|"


def literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def path_literal(path: Path) -> str:
    """A path for `read_parquet`, which would take `*`, `?` and `[` in it as a pattern."""
    return literal(glob.escape(path.as_posix()))


def path_list(paths: Iterable[str]) -> str:
    """The same for many paths with `/`. DuckDB binds one text far faster than a hundred."""
    return f"string_split({literal(_IN_NO_PATH.join(map(glob.escape, paths)))}, '{_IN_NO_PATH}')"


def table_view(
    table: TableDefinition, source: str | None, lost: Sequence[Location] = (), check: str = "true"
) -> str:
    """The view of a table over `source`, an SQL expression for its files; empty if None.

    The `lost` artifacts lack their file, which is an error only for a query that needs their rows.
    `check` is a condition that every query of the view runs first.
    """
    if source is None and not lost:
        return table.statement
    nulls = [f'NULL::{column.type} AS "{column.name}"' for column in table.columns[1:]]
    selects = [f"{_select(table, source)} WHERE {check}"] if source is not None else []
    selects += (
        f'SELECT {literal(location.name)} AS "{table.columns[0].name}", {", ".join(nulls)} '
        f"WHERE error({literal(f'{location.file(table.name).name} is missing')})"
        for location in lost
    )
    return f"CREATE VIEW {table.name} AS " + " UNION ALL ".join(selects)


def twin_name(table: TableDefinition) -> str:
    return f"_{table.name}"


def twin_view(table: TableDefinition, source: str | None, check: str = "true") -> str:
    """The same rows as `table_view`, for a query that finds the artifact's name by a join.

    DuckDB skips other artifacts' rows for a join only on a column that is in the file. Reading
    that column slows a scan of all artifacts, so the table's own view does without it.
    """
    if source is None:
        return table.statement.replace(table.name, twin_name(table), 1)
    columns = [f'"{column.name}"' for column in table.columns]
    return (
        f"CREATE VIEW {twin_name(table)} AS "
        f"SELECT {', '.join(columns)} FROM {_scan(table, source)} "
        f"WHERE {columns[0]} = {_FOLDER} AND {check}"
    )


def manifests_view(sources: dict[str, str], check: str = "true") -> str:
    """The catalog's view of all manifests, given the SQL expression for the files of each kind."""
    table = manifest_table()
    if not sources:
        return table.statement.replace(table.name, MANIFESTS, 1)
    # With the kind as a constant, a filter on it leaves the other folders unread.
    selects = (
        f"SELECT * REPLACE ({literal(kind)} AS kind) FROM ({_select(table, source)})"
        for kind, source in sources.items()
    )
    return f"CREATE VIEW {MANIFESTS} AS FROM ({' UNION ALL '.join(selects)}) WHERE {check}"


def _select(table: TableDefinition, source: str) -> str:
    # The name comes from the folder, so that a filter on it opens that artifact's file alone.
    first, *others = (f'"{column.name}"' for column in table.columns)
    return f"SELECT {_FOLDER} AS {first}, {', '.join(others)} FROM {_scan(table, source)}"


def _scan(table: TableDefinition, source: str) -> str:
    # Given the columns, DuckDB opens no file to learn them, and gives null where one lacks any.
    columns = ", ".join(
        f"'{column.name}': {{name: '{column.name}', type: '{column.type}', default_value: NULL}}"
        for column in table.columns
    )
    # It would hash all edges to join them to one gene, unless it is told a size. Any rough one
    # serves, if the larger tables have the larger ones.
    axes = sum(column.name in _LONG_AXES for column in table.columns)
    return (
        f"read_parquet({source}, schema = MAP {{{columns}}}, filename = true, "
        "hive_partitioning = false, "
        f"explicit_cardinality = {(100, 1_000_000, 100_000_000)[min(axes, 2)]})"
    )
