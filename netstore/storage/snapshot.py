"""One revision of each artifact, as the tables of a connection.

Only the views that the SQL mentions are made, which keeps a query quick in a store of any size.
"""

import logging
import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

import duckdb
import pyarrow as pa

from netstore.errors import NotFoundError, StoreError
from netstore.storage import views
from netstore.storage.artifact import Artifact, damaged, find, without_manifest
from netstore.storage.layout import Location, StoreLayout
from netstore.storage.manifests import Manifest, Manifests, table_record
from netstore.storage.queries import needed_by, queries
from netstore.storage.schema import Kind, kinds, manifest_table

log = logging.getLogger(__name__)

# The view that the folders' names can answer, without reading a manifest.
_STORED_NAMES = "_stored_names"


class TableFile(NamedTuple):
    path: str
    location: Location
    table: str


class Snapshot:
    """Lists each kind's folder once, so that all its tables show the same revisions.

    `names` are the query's words that may name artifacts. The `bystanders` are damaged artifacts
    that it is not about. They are left out of the twin views, which open every artifact's file to
    find the few that a macro needs.
    """

    def __init__(
        self,
        layout: StoreLayout,
        manifests: Manifests,
        pinned: Sequence[Location],
        names: set[str],
        bystanders: set[Location],
    ) -> None:
        self._layout, self._manifests = layout, manifests
        self._pinned, self._names, self._bystanders = pinned, names, bystanders
        self._twinned: set[str] = set()
        self._own_words: set[str] = set()
        self._seen: dict[str, list[Location]] = {}
        for location in {place.folder: place for place in pinned}.values():
            self._seen.setdefault(location.kind.name, []).append(location)
        self._pinned_kinds = set(self._seen)
        self.files: list[TableFile] = []  # all that the views show

    def prepare(self, connection: duckdb.DuckDBPyConnection, words: set[str]) -> None:
        """Make the tables, views and macros of these names, and all that they need."""
        self._own_words = words
        needed = needed_by(words, given=[_STORED_NAMES])
        words = words.union(*(query.words for query in needed))
        if views.MANIFESTS in words:  # first, as it may find newer revisions than were listed
            self._load_manifests(connection, with_sources="_amended_datasets" in words)
        for kind in kinds().values():
            for table in kind.tables.values():
                if table.name in words and table.name not in queries():
                    present, lost = self._holders(kind, table.name)
                    files = self._files(present, table.name)
                    connection.execute(views.table_view(table, files, lost))
                if views.twin_name(table) in words:
                    shown = self._worth_searching(kind, table.name)
                    connection.execute(views.twin_view(table, self._files(shown, table.name)))
                    self._twinned.add(table.name)
        if _STORED_NAMES in words:
            self._list_names(connection)
        for query in needed:
            connection.execute(query.statement)

    def has_changed(self) -> bool:
        """Whether an artifact that was listed has since been replaced or removed."""
        return not all(location.file("manifest").exists() for location in self._locations())

    def checksums(self, files: Sequence[TableFile]) -> list[str | None]:
        """The SHA-256 that the manifest records of each, unless that cannot be read."""
        found = self._manifests.at({file.location for file in files})
        return [
            table_record(manifest, file.table).get("sha256")
            if (manifest := found.get(file.location))
            else None
            for file in files
        ]

    def named_in(self, message: str) -> Location | None:
        return next(
            (
                location
                for location in self._locations()
                if f"{location.revision}.parquet" in message
            ),
            None,
        )

    def is_bystander(self, location: Location) -> bool:
        """Whether the query names other artifacts, which were not made from this one.

        A query that names no artifact is about all of them.
        """
        return bool(self._subjects) and (location.kind.name, location.name) not in self._subjects

    def can_do_without(self, file: TableFile) -> bool:
        """Whether a twin view would leave this file out if it were damaged."""
        return file.table in self._twinned and self.is_bystander(file.location)

    def is_looked_up(self, file: TableFile) -> bool:
        """Whether it is only among those that a macro searches, as for a gene's symbol."""
        return self.can_do_without(file) and file.table not in self._own_words

    def empty_file(self) -> str:
        """A Parquet file of this store that belongs to no artifact."""
        return self._layout.placeholder(kinds()["network"]).file_text("manifest")

    @cached_property
    def _subjects(self) -> set[tuple[str, str]]:
        """The kind and name of what the query names, and of all that those were made from."""
        # Results of many kinds share a name, so only the kinds that the query reads count.
        named = (file.location for file in self.files if file.location.name in self._names)
        waiting, seen = [*named, *self._pinned], set()
        while waiting:
            location = waiting.pop()
            if (key := (location.kind.name, location.name)) not in seen:
                seen.add(key)
                with suppress(StoreError, NotFoundError):
                    for record in Artifact(location).manifest["inputs"]:
                        if source := find(self._layout, record["kind"], record["name"]):
                            waiting.append(source.location)
        return seen

    def _locations(self) -> list[Location]:
        return [location for locations in self._seen.values() for location in locations]

    def _of(self, kind: Kind) -> list[Location]:
        if kind.name not in self._seen:
            located = self._layout.locate_all(kind)
            self._seen[kind.name] = [location for location in located.values() if location]
            for name in (name for name, location in located.items() if location is None):
                log.warning("Left out: %s", without_manifest(kind, name))
        return self._seen[kind.name]

    def _load_manifests(self, connection: duckdb.DuckDBPyConnection, with_sources: bool) -> None:
        everything = [location for kind in kinds().values() for location in self._of(kind)]
        if with_sources and "expression" in self._pinned_kinds:
            # A pinned data set has the traits of its matrix, to which only the others lead.
            pinned = {location.name for location in self._seen["expression"]}
            others = self._layout.locate_all(kinds()["expression"]).items()
            everything += [place for name, place in others if place and name not in pinned]
        found = self._manifests.at(everything)
        for kind in kinds().keys() - self._pinned_kinds:
            self._seen[kind] = [location for location in found if location.kind.name == kind]
        # One bad manifest must not hide every other artifact from `list` and the macros.
        for location in (location for location, manifest in found.items() if not manifest):
            log.warning(
                "Left out of `artifacts`: %s", damaged(location, "Its manifest cannot be read.")
            )
        create_manifests(connection, found)

    def _list_names(self, connection: duckdb.DuckDBPyConnection) -> None:
        """Last, so that a kind whose rows are shown has the names of just those."""
        rows = [
            {"kind": kind.name, "name": name}
            for kind in kinds().values()
            for name in (
                [location.name for location in self._seen[kind.name]]
                if kind.name in self._seen
                else self._layout.names(kind)
            )
        ]
        schema = pa.schema({"kind": pa.string(), "name": pa.string()})
        _create_table(connection, _STORED_NAMES, pa.Table.from_pylist(rows, schema))

    def _holders(self, kind: Kind, table: str) -> tuple[list[Location], list[Location]]:
        """The artifacts that have this table's file, and those that have lost it.

        One that is older than the table is neither: its manifest does not list it.
        """
        present, absent = list[Location](), list[Location]()
        for location in self._of(kind):
            (present if os.path.exists(location.file_text(table)) else absent).append(location)
        found = self._manifests.at(absent)
        return present, [
            location
            for location in absent
            if not (manifest := found.get(location)) or table_record(manifest, table)
        ]

    def _worth_searching(self, kind: Kind, table: str) -> list[Location]:
        """The artifacts whose files a twin view opens: not the empty ones of those not named."""
        found = self._manifests.at(self._of(kind))

        def may_count(location: Location) -> bool:
            if not (manifest := found.get(location)):
                return True
            record = table_record(manifest, table)
            return bool(record) and (record["n_rows"] > 0 or location.name in self._names)

        return [
            place for place in self._of(kind) if place not in self._bystanders and may_count(place)
        ]

    def _files(self, locations: list[Location], table: str) -> str | None:
        shown = [TableFile(location.file_text(table), location, table) for location in locations]
        self.files += shown
        return views.path_list(file.path for file in shown) if shown else None


def create_manifests(
    connection: duckdb.DuckDBPyConnection, manifests: Mapping[Location, Manifest | None]
) -> None:
    """An artifact goes by its folder, whatever its manifest says."""
    rows = [
        manifest | {"kind": location.kind.name, "name": location.name}
        for location, manifest in manifests.items()
        if manifest
    ]
    rows.sort(key=lambda row: (row["kind"], row["name"]))
    _create_table(connection, views.MANIFESTS, pa.Table.from_pylist(rows, manifest_table().arrow))


def _create_table(connection: duckdb.DuckDBPyConnection, name: str, rows: pa.Table) -> None:
    connection.register("_rows", rows)
    connection.execute(f"CREATE OR REPLACE TABLE {name} AS FROM _rows").unregister("_rows")
