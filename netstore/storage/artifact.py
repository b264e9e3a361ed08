"""A stored result, as its reader sees it."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from netstore.errors import NotFoundError, StoreError
from netstore.storage.layout import Layout, Location
from netstore.storage.schema import Kind, kind_named, manifest_table

# What reading a damaged Parquet file can raise.
UNREADABLE = (OSError, pa.ArrowException, UnicodeError, OverflowError)


@dataclass(frozen=True, repr=False)
class Artifact:
    """One revision of a stored result. It never changes."""

    location: Location

    def __repr__(self) -> str:
        return f"<Artifact {self} revision {self.revision}>"

    def __str__(self) -> str:
        return f"{self.kind} {self.name!r}"

    @property
    def kind(self) -> str:
        return self.location.kind.name

    @property
    def name(self) -> str:
        return self.location.name

    @property
    def revision(self) -> str:
        return self.location.revision

    @cached_property
    def manifest(self) -> dict[str, Any]:
        """The row that `schema/manifest.sql` describes."""
        with self._opened("manifest") as file:
            return manifest_in(file)

    @property
    def created(self) -> datetime:
        """When it was made, in UTC."""
        return self.manifest["created"]

    @property
    def parameters(self) -> dict[str, Any]:
        """Every parameter, with the value that it was resolved to."""
        return json.loads(self.manifest["parameters"])

    @property
    def summary(self) -> dict[str, Any]:
        """The few figures that describe the result."""
        return json.loads(self.manifest["summary"])

    def table(
        self, name: str, columns: Sequence[str] | None = None, *, coded: Sequence[str] = ()
    ) -> pa.Table:
        """One of its tables, in stored order; the `coded` columns come dictionary-encoded."""
        with self._opened(name, coded) as file:
            return file.read(columns)

    def batches(
        self, name: str, columns: Sequence[str] | None = None, *, coded: Sequence[str] = ()
    ) -> Iterator[pa.Table]:
        """The same, a row group at a time."""
        with self._opened(name, coded) as file:
            for group in range(file.num_row_groups):
                yield file.read_row_group(group, columns)

    def rows(self, name: str) -> int:
        """The length of a table."""
        return next(one["n_rows"] for one in self.manifest["tables"] if one["name"] == name)

    @contextmanager
    def _opened(self, table: str, coded: Sequence[str] = ()) -> Iterator[pq.ParquetFile]:
        tables = self.location.kind.tables
        if table != "manifest" and table not in tables:
            raise NotFoundError(f"The {self} has no table {table!r}. It has: {', '.join(tables)}.")
        path = self.location.file(table)
        try:
            with pq.ParquetFile(
                pa.OSFile(str(path)), read_dictionary=coded or None, page_checksum_verification=True
            ) as file:
                yield file
        except FileNotFoundError:
            raise StoreError(
                f"{path} is gone: the {self} was replaced, removed or damaged. If another "
                "command has just changed it, run this one again."
            ) from None
        except UNREADABLE as error:
            raise damaged(self.location, error) from error


def find(layout: Layout, kind: str, name: str) -> Artifact | None:
    """The artifact of this kind and name, if there is one."""
    location = layout.locate(kind_named(kind), name)
    return None if location is None else Artifact(location)


def find_unchanged(layout: Layout, record: dict[str, str]) -> Artifact | None:
    """The input that a manifest records, unless it has since been replaced or removed."""
    found = find(layout, record["kind"], record["name"])
    return found if found and found.revision == record["revision"] else None


def manifest_in(file: pq.ParquetFile) -> dict[str, Any]:
    """The one row of a manifest. Any other file raises one of `UNREADABLE`."""
    table = file.read(use_threads=False)
    if len(table) != 1 or table.schema != manifest_table().arrow:
        raise pa.ArrowInvalid("The file is not a manifest.")
    (row,) = table.to_pylist()
    if None in (value for column, value in row.items() if column != "seed"):
        raise pa.ArrowInvalid("The manifest lacks a value.")
    return row


def without_manifest(kind: Kind, name: str) -> StoreError:
    return StoreError(
        f"The {kind.name} {name!r} has no manifest that you can read. See `netstore check`."
    )


def damaged(location: Location, cause: object) -> StoreError:
    return StoreError(
        f"The {location.kind.name} {location.name!r} is damaged. `netstore check` tells how, and "
        f"`netstore check --repair` sets it aside.\n{cause}"
    )
