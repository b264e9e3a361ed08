"""A DuckDB that outlives its queries, for a reader who asks many small ones.

A query of `session.py` pays for a new database and its views. Here those are made when first
needed, and made again only when their files change. Many threads can ask at once.
"""

import logging
import os
import tempfile
import threading
import time
from collections.abc import Callable, Collection, Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import NamedTuple, Self, TypeAlias

import duckdb
import pyarrow as pa

from netstore.errors import LimitError, StoreError
from netstore.storage import views
from netstore.storage.artifact import Artifact, damaged, whole_manifest
from netstore.storage.fetching import Arguments, awaited
from netstore.storage.layout import Location, StoreLayout
from netstore.storage.manifests import table_record
from netstore.storage.queries import Query, needed_by, queries, words_of
from netstore.storage.reads import Verified
from netstore.storage.recipe import sha256_of
from netstore.storage.schema import TableDefinition, kinds
from netstore.storage.session import FAILURES, connect, explained
from netstore.storage.snapshot import create_manifests
from netstore.system.files import last_change
from netstore.workers.pool import Workers

log = logging.getLogger(__name__)

Sources: TypeAlias = frozenset[Artifact]

# Two changes to a folder within one tick of the file system's clock would look like one.
_RELIST_SECONDS = 5


class _Table(NamedTuple):
    kind: str
    definition: TableDefinition


class StandingSession:
    """The store as it was at the last `refresh`. It reads no file outside the store.

    A table in `held` is kept in memory, which spares a query over all artifacts the opening of each
    one's file. A view in `held` is worked out once.
    """

    def __init__(self, layout: StoreLayout, workers: Workers, held: Collection[str]) -> None:
        self._layout, self._held = layout, held
        self._spill = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        # DuckDB checks a file's pattern too, in which a `[` of the store's path is escaped.
        inside = f"{views.literal(layout.root.as_posix())}, {views.path_literal(layout.root)}"
        self._database = connect(
            workers,
            self._spill.name,
            "CREATE VIEW _begun AS SELECT 1; "
            f"SET allowed_directories = [{inside}]; "
            # Or what one query has freed is still held while NumPy works on the next.
            "SET allocator_bulk_deallocation_flush_threshold = '32MB'; "
            "SET enable_external_access = false; SET enable_external_file_cache = false",
        )
        self._lock = threading.RLock()
        self._stamp: object = None
        self._stored: dict[Location, Artifact] = {}
        self._unreadable: set[Location] = set()
        self._shown: Sources = frozenset()
        self._holders: dict[str, Sources] = {}
        self._made_from: dict[str, Sources] = {}  # of each table, view and macro in the database
        self._verified: Verified = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *failure: object) -> None:
        self._database.close()
        self._spill.cleanup()

    def refresh(self) -> list[Artifact]:
        """See the store as it is now. An artifact that has not changed stays the same object."""
        with self._lock:
            folders = (self._layout.live(kind) for kind in kinds().values())
            stamp = [folder.exists() and folder.stat().st_mtime_ns for folder in folders]
            if self._stamp != (stamp := [*stamp, int(time.monotonic() / _RELIST_SECONDS)]):
                self._stamp = stamp
                located = (self._layout.locate_all(kind).values() for kind in kinds().values())
                found = (self._opened(place) for places in located for place in places if place)
                self._stored = {artifact.location: artifact for artifact in found if artifact}
            return [*self._stored.values()]

    def _opened(self, place: Location) -> Artifact | None:
        """The artifact there, or what has replaced it meanwhile, with its manifest read."""
        artifact = self._stored.get(place) or Artifact(place)
        try:
            return artifact if artifact.manifest else None
        except StoreError as error:
            now = self._layout.locate(place.kind, place.name)
            if now == place and place not in self._unreadable:
                self._unreadable.add(place)
                log.warning("Left out: %s", error)
            return self._opened(now) if now and now != place else None

    def show(self, artifacts: Collection[Artifact]) -> None:
        """Let the tables have the rows of these artifacts, and of no others."""
        with self._lock:
            self._shown, self._holders = frozenset(artifacts), {}

    def sources_of(self, sql: str) -> Sources:
        """The artifacts on which the rows of a query can depend."""
        with self._lock:
            return frozenset().union(*map(self._holders_of, _needs(sql)[0]))

    def sql(
        self,
        sql: str,
        arguments: Arguments,
        about: Collection[Artifact] = (),
        seconds: float | None = None,
    ) -> pa.Table:
        """The rows of a query. Of a kind that has an artifact in `about`, it reads no other."""
        with self._database.cursor() as cursor, ThreadPoolExecutor(1) as thread:
            try:
                self._verify(self._prepare(cursor, sql, about))
                work = thread.submit(lambda: cursor.sql(sql, params=arguments).to_arrow_table())
                return awaited(cursor, work, seconds)
            except TimeoutError:
                raise LimitError(
                    f"The query was stopped after {seconds:g} s. `netstore sql` has no such limit."
                ) from None
            except FAILURES as error:
                self._stamp = None  # a file may have been replaced
                raise explained(error, sql) from None

    def _prepare(
        self, cursor: duckdb.DuckDBPyConnection, sql: str, about: Collection[Artifact]
    ) -> dict[str, Sources]:
        """Make or renew what a query needs. Returns the tables that it will read from files."""
        tables, needed = _needs(sql)
        with self._lock:
            for name in tables:
                self._renew(name, self._holders_of(name), self._make_table)
            for query in needed:
                sources = self.sources_of(query.name) if query.name in self._held else frozenset()
                self._renew(query.name, sources, self._make_query)
            # The transaction keeps these revisions, whatever other threads renew meanwhile.
            cursor.execute("BEGIN; FROM _begun").fetchall()
            read = {name: self._made_from[name] for name in _needs(sql, frozenset(self._held))[0]}
        read.pop(views.MANIFESTS, None)
        for name, holders in read.items():
            if (meant := holders.intersection(about)) and meant != holders:
                cursor.execute(f"SET VARIABLE {name}_files = {_files(name, meant)}")
                read[name] = meant
        return read

    def _renew(self, name: str, sources: Sources, make: Callable[[str, Sources], None]) -> None:
        if self._made_from.get(name) != sources:
            make(name, sources)
        self._made_from[name] = sources

    def _holders_of(self, name: str) -> Sources:
        if name == views.MANIFESTS:
            return self._shown
        if name not in self._holders:
            kind, table = _tables()[name]
            self._holders[name] = frozenset(
                artifact
                for artifact in self._shown
                if artifact.kind == kind and table_record(artifact.manifest, table.name)
            )
        return self._holders[name]

    def _make_table(self, name: str, holders: Sources) -> None:
        if name == views.MANIFESTS:
            manifests = {artifact.location: whole_manifest(artifact) for artifact in holders}
            return create_manifests(self._database, manifests)
        table = _tables()[name].definition
        if name not in self._held:
            self._database.execute(f"CREATE OR REPLACE VIEW {name} AS {_rows(name, holders)}")
            return
        had = self._made_from.get(name, frozenset())
        self._verify({name: holders - had})
        with self._database.cursor() as cursor:
            cursor.execute(f"BEGIN; CREATE TABLE IF NOT EXISTS {name} AS {_rows(name, ())}")
            gone = [artifact.name for artifact in had - holders]
            cursor.execute(f'DELETE FROM {name} WHERE "{table.columns[0].name}" IN ?', [gone])
            cursor.execute(f"INSERT INTO {name} {_rows(name, holders - had)}; COMMIT")

    def index(self, table: str, column: str) -> None:
        """Make it quick to pick the rows of a held table by a column."""
        with self._lock:
            self._renew(table, self._holders_of(table), self._make_table)
            self._database.execute(f'CREATE INDEX {table}_by_{column} ON {table} ("{column}")')

    def _make_query(self, name: str, sources: Sources) -> None:
        statement = queries()[name].statement
        if name in self._held:
            self._verify({table: self._holders_of(table) for table in _needs(name)[0]})
            statement = statement.replace("CREATE VIEW", "CREATE OR REPLACE TABLE", 1)
        self._database.execute(statement)

    def _verify(self, tables: Mapping[str, Sources]) -> None:
        for name in tables.keys() - {views.MANIFESTS}:
            table = _tables()[name].definition
            for artifact in tables[name]:
                file = artifact.location.file_text(table.name)
                try:
                    changed = last_change(os.stat(file))
                    if changed != self._verified.get(file):
                        if sha256_of(file) != table_record(artifact.manifest, table.name)["sha256"]:
                            name = file.rpartition("/")[2]
                            raise OSError(f"{name} does not have its manifest's checksum.")
                        self._verified[file] = changed
                except OSError as error:
                    self._stamp = None
                    raise damaged(artifact.location, error.strerror or error) from None


def _rows(name: str, holders: Collection[Artifact]) -> str:
    table = _tables()[name].definition
    if not holders:
        nulls = (f'NULL::{column.type} AS "{column.name}"' for column in table.columns)
        return f"SELECT {', '.join(nulls)} WHERE false"
    view = views.table_view if name == table.name else views.twin_view
    # A query can narrow the files. Just to list those of a hundred artifacts takes 7 ms.
    files = f"coalesce(getvariable('{name}_files'), {_files(name, holders)})"
    return view(table, files).partition(" AS ")[2]


def _files(name: str, holders: Collection[Artifact]) -> str:
    table = _tables()[name].definition.name
    return views.path_list(sorted(artifact.location.file_text(table) for artifact in holders))


@cache
def _tables() -> dict[str, _Table]:
    """By their names and those of their twins, unless a view of `queries/` has taken the name."""
    return {
        name: _Table(kind.name, table)
        for kind in kinds().values()
        for table in kind.tables.values()
        for name in {table.name, views.twin_name(table)} - queries().keys()
    }


@cache
def _needs(sql: str, given: frozenset[str] = frozenset()) -> tuple[list[str], list[Query]]:
    """The tables behind a query, and its views and macros; but for what only the `given` need."""
    words = words_of(sql)
    needed = needed_by(words, given)
    words = words.union(*(query.words for query in needed)) - given
    return sorted(words & {views.MANIFESTS, *_tables()}), needed
