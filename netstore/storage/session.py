"""Running SQL in a private, in-memory DuckDB that sees one revision of each artifact.

It reads exact lists of files and never opens the catalog, so no client can block it. Only the
views that the SQL mentions are made, which keeps a query quick in a store of any size.
"""

import logging
import re
import tempfile
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import Any, TypeAlias, TypeVar

import duckdb
import pyarrow as pa

from netstore.errors import InputError, NetstoreError, QueryError
from netstore.storage import views
from netstore.storage.artifact import damaged
from netstore.storage.guard import refuse_writes
from netstore.storage.layout import Layout, Location
from netstore.storage.manifests import read_manifests
from netstore.storage.queries import needed_by, queries, words_of
from netstore.storage.schema import Kind, Table, kinds
from netstore.workers import Workers

log = logging.getLogger(__name__)

Arguments: TypeAlias = Sequence[Any] | Mapping[str, Any] | None
Result = TypeVar("Result")

# A replace can take files away between listing and reading them.
_ATTEMPTS = 8
_BATCH_ROWS = 100_000
_LISTS_THE_CATALOG = re.compile(r"(?i)\b(show|pragma|information_schema|duckdb_|sqlite_|pg_)")


def run(
    layout: Layout,
    sql: str,
    arguments: Arguments,
    consume: Callable[[pa.RecordBatchReader], Result],
    *,
    workers: Workers,
    pinned: Sequence[Location] = (),
    tables: Mapping[str, pa.Table] | None = None,
) -> Result:
    """Run `sql` and hand its rows to `consume`, again from the start if a file went away.

    A kind that has an artifact in `pinned` shows those alone. `tables` are visible by name.
    """
    attempt = 0
    while True:
        attempt += 1
        snapshot = _Snapshot(layout, pinned)
        try:
            with tempfile.TemporaryDirectory() as spill, _connect(workers, spill) as connection:
                refuse_writes(connection, sql)
                snapshot.prepare(connection, sql)
                for name, table in (tables or {}).items():
                    connection.register(name, table)
                rows = connection.sql(sql, params=arguments)
                if rows is None:
                    raise QueryError("The last statement gives no rows. End with a SELECT.")
                return consume(rows.to_arrow_reader(_BATCH_ROWS))
        except (duckdb.Error, OSError, pa.ArrowException) as error:
            if attempt < _ATTEMPTS and snapshot.has_changed():
                continue
            culprit = snapshot.named_in(str(error))
            raise (damaged(culprit, error) if culprit else _explained(error)) from None


class _Snapshot:
    """Lists each kind's folder once, so that all its tables show the same revisions."""

    def __init__(self, layout: Layout, pinned: Sequence[Location]) -> None:
        self._layout = layout
        self._seen: dict[str, list[Location]] = {}
        for location in {one.folder: one for one in pinned}.values():
            self._seen.setdefault(location.kind.name, []).append(location)
        self._pinned_kinds = set(self._seen)

    def prepare(self, connection: duckdb.DuckDBPyConnection, sql: str) -> None:
        """Make the tables, views and macros that `sql` needs."""
        words = _all_names() if _LISTS_THE_CATALOG.search(sql) else words_of(sql)
        needed = needed_by(words)
        words = words.union(*(query.words for query in needed))
        if views.MANIFESTS in words:  # first, as it may find newer revisions than were listed
            self._load_manifests(connection)
        for kind in kinds().values():
            for table in kind.tables.values():
                if table.name in words:
                    connection.execute(self._view(kind, table))
        for query in needed:
            connection.execute(query.statement)

    def has_changed(self) -> bool:
        """Whether an artifact that was listed has since been replaced or removed."""
        return not all(one.file("manifest").exists() for one in self._locations())

    def named_in(self, message: str) -> Location | None:
        return next(
            (one for one in self._locations() if f"{one.revision}.parquet" in message), None
        )

    def _locations(self) -> list[Location]:
        return [one for locations in self._seen.values() for one in locations]

    def _of(self, kind: Kind) -> list[Location]:
        if kind.name not in self._seen:
            self._seen[kind.name] = self._layout.locate_all(kind)
        return self._seen[kind.name]

    def _load_manifests(self, connection: duckdb.DuckDBPyConnection) -> None:
        everything = [one for kind in kinds().values() for one in self._of(kind)]
        hashes, decoded, _ = read_manifests(self._layout, everything)
        for kind in kinds().keys() - self._pinned_kinds:
            self._seen[kind] = [one for one in hashes if one.kind.name == kind]
        # One bad manifest must not hide every other artifact from `list` and the macros.
        for one in (one for one, hash in hashes.items() if hash is None):
            log.warning("Left out of `artifacts`: %s", damaged(one, "Its manifest cannot be read."))
        places = {
            "name": [one.name for one in hashes],
            "kind": [one.kind.name for one in hashes],
            "hash": [*hashes.values()],
        }
        connection.register("_places", pa.table(places, pa.schema(dict.fromkeys(places, "string"))))
        connection.register("_decoded", decoded)
        connection.execute(
            f"CREATE TABLE {views.MANIFESTS} AS "
            "SELECT _places.name, _places.kind, _decoded.* EXCLUDE (name, kind, hash) "
            "FROM _places JOIN _decoded USING (hash) ORDER BY _places.kind, _places.name"
        )
        connection.unregister("_places").unregister("_decoded")

    def _view(self, kind: Kind, table: Table) -> str:
        lost = [one for one in self._of(kind) if not one.file(table.name).exists()]
        return views.table_view(table, self._files(kind, table.name, {*lost}), lost)

    def _files(self, kind: Kind, table: str, left_out: set[Location]) -> str | None:
        shown = [one for one in self._of(kind) if one not in left_out]
        # DuckDB takes the columns from the first file, which must not be one that can be damaged.
        placeholder = self._layout.placeholder(kind)
        if self._of(kind) and placeholder.file(table).exists():
            shown.insert(0, placeholder)
        paths = [views.path_literal(one.file(table)) for one in shown]
        return f"[{', '.join(paths)}]" if paths else None


def _connect(workers: Workers, spill: str) -> duckdb.DuckDBPyConnection:
    config: dict[str, Any] = {
        "threads": workers.threads,
        "temp_directory": spill,
        "autoinstall_known_extensions": False,
        "autoload_known_extensions": False,
        "extension_directories": [spill],
        "allow_extension_repositories": "forbidden",
        "allow_persistent_secrets": False,
        "python_enable_replacements": False,
    }
    if workers.memory is not None:
        config["memory_limit"] = f"{workers.memory}B"
    connection = duckdb.connect(config=config)
    return connection.execute("SET enable_progress_bar = false; SET lock_configuration = true")


@cache
def _all_names() -> set[str]:
    return {views.MANIFESTS, *queries(), *(name for one in kinds().values() for name in one.tables)}


def _explained(error: Exception) -> NetstoreError:
    from difflib import get_close_matches

    message = str(error)
    # What a macro raises with error() is already written for the user.
    if raised := re.match(r"(?s)Invalid Input Error: netstore: (.*?)(?:\n\nLINE.*)?$", message):
        return InputError(raised[1])
    # DuckDB can only suggest among the views that were made.
    if unknown := re.search(r'Table (?:Function )?with name "?(\w+)"? does not exist', message):
        close = get_close_matches(unknown[1].lower(), sorted(_all_names()), n=1)
        return QueryError(
            f"There is no table, view or macro {unknown[1]!r} that can be used this way. "
            + (f"Did you mean {close[0]!r}? " if close else "")
            + "`netstore schema` lists the tables, and `netstore query` the views and macros."
        )
    return QueryError(message)
