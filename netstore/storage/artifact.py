"""A stored result, as its reader sees it."""

import json
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Any, TypeAlias

import pyarrow as pa
import pyarrow.parquet as pq

from netstore.display import html_table, html_view
from netstore.errors import NotFoundError, ParameterError, StoreError
from netstore.public import public
from netstore.storage.amended import amended_traits
from netstore.storage.layout import Location, StoreLayout
from netstore.storage.schema import Kind, kind_named, manifest_table
from netstore.wording import some

# What reading a damaged Parquet file can raise.
UNREADABLE = (OSError, pa.ArrowException, UnicodeError, OverflowError)
_SHOWN_FILES = 8

# One of a manifest's inputs: its kind, name and revision.
Record: TypeAlias = dict[str, str]
# The kinds of record that are no artifacts. `used_traits.py` explains them.
TRAIT, OUTDATED = "trait", "outdated"


@public
@dataclass(frozen=True, repr=False)
class Artifact:
    """One revision of a stored result. It never changes, but a data set shows today's traits."""

    location: Location

    def __repr__(self) -> str:
        return f"<Artifact {self} revision {self.revision}: {self.in_brief()}>"

    def in_brief(self) -> str:
        """The first few figures of its summary."""
        try:
            figures = [f"{key}={value!r}" for key, value in self.summary.items()]
        except StoreError:  # a repr must work on a result that is gone, too
            return "cannot be read"
        return some(figures, 4) or "no summary"

    def _repr_html_(self) -> str:
        title = f"{self}, revision {self.revision}"
        try:
            manifest = self.manifest
        except StoreError as error:
            return html_view(title, html_table([[error]]))
        tables = [
            (name, self.rows(name), ", ".join(table.arrow.names))
            for name, table in self.location.kind.tables.items()
        ]
        chosen = [item for item in self.parameters.items() if item[1] not in (None, [])]
        origins = [(record["kind"], record["name"]) for record in manifest["inputs"]]
        origins += [("file", record["file"]) for record in manifest["sources"][:_SHOWN_FILES]]
        return html_view(
            title,
            html_table(self.summary.items(), ("summary", "")),
            html_table(tables, ("table", "rows", "columns")),
            html_table(origins, ("made from", "")),
            html_table(chosen, ("parameter", "")),
        )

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
        """The row that `schema/manifest.sql` describes, with only artifacts as its inputs."""
        inputs = self._whole_manifest["inputs"]
        made_from = [record for record in inputs if record["kind"] not in (TRAIT, OUTDATED)]
        return self._whole_manifest | {"inputs": made_from}

    @cached_property
    def _whole_manifest(self) -> dict[str, Any]:
        with self._opened("manifest") as file:
            return manifest_in(file)

    @property
    def created(self) -> datetime:
        """When it was made, in UTC."""
        return self.manifest["created"]

    @property
    def made_by(self) -> str:
        """The version of netstore that made it."""
        return json.loads(self.manifest["versions"])["netstore"]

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
        """One of its tables, in stored order; the `coded` columns come dictionary-encoded.

        A column that is newer than the artifact is null, and such a table is empty.
        """
        wanted = self._schema(name, columns, coded)
        if (amended := self._amended(name)) is not None:
            return amended.select(wanted.names).cast(wanted)
        return self._stored(name, wanted, coded)

    def _stored(self, name: str, wanted: pa.Schema, coded: Sequence[str] = ()) -> pa.Table:
        if self._predates(name):
            return wanted.empty_table()
        with self._opened(name, coded) as file:
            return _completed(file.read(wanted.names), wanted)

    def batches(
        self, name: str, columns: Sequence[str] | None = None, *, coded: Sequence[str] = ()
    ) -> Iterator[pa.Table]:
        """The same, a row group at a time."""
        # Not a generator itself, so that a wrong name is refused at the call.
        return self._batches(name, self._schema(name, columns, coded), coded)

    def _batches(self, name: str, wanted: pa.Schema, coded: Sequence[str]) -> Iterator[pa.Table]:
        if self._predates(name) or self._is_traits(name):
            yield self.table(name, wanted.names, coded=coded)
            return
        with self._opened(name, coded) as file:
            for group in range(file.num_row_groups):
                yield _completed(file.read_row_group(group, wanted.names), wanted)

    def rows(self, name: str) -> int:
        """The length of a table."""
        self._definition(name)
        if name == "manifest":
            return 1
        if (amended := self._amended(name)) is not None:
            return len(amended)
        return sum(table["n_rows"] for table in self.manifest["tables"] if table["name"] == name)

    def has_every_column(self, name: str) -> bool:
        """Whether a table's file is as this release would write it, and so can be copied."""
        names = self._definition(name).names
        if self._predates(name) or self._amended(name) is not None:
            return False
        with self._opened(name) as file:
            return file.schema_arrow.names == names

    def _is_traits(self, table: str) -> bool:
        return (self.kind, table) == ("expression", "traits")

    def _amended(self, table: str) -> pa.Table | None:
        """The rows that a later sample sheet puts in the place of a table's, if any."""
        if not self._is_traits(table) or not (sheet := later_sheet(self)):
            return None
        samples = self.table("samples", ["sample"])["sample"]
        return amended_traits(self.name, samples, sheet.table("sheet_traits"))

    def _definition(self, table: str) -> pa.Schema:
        tables = self.location.kind.tables
        if table == "manifest":
            return manifest_table().arrow
        if not isinstance(table, str) or table not in tables:
            raise NotFoundError(f"The {self} has no table {table!r}. It has: {', '.join(tables)}.")
        return tables[table].arrow

    def _schema(self, table: str, columns: Sequence[str] | None, coded: Sequence[str]) -> pa.Schema:
        types = {field.name: field.type for field in self._definition(table)}
        for given in (() if columns is None else columns), coded:
            is_list = isinstance(given, Collection) and not isinstance(given, str)
            if not is_list or not all(isinstance(name, str) for name in given):
                raise ParameterError(f"Give the columns as a list of names, not as {given!r}.")
        columns = [*types] if columns is None else [*dict.fromkeys(columns)]
        if unknown := [name for name in columns if name not in types]:
            raise NotFoundError(
                f"The table {table} has no column {unknown[0]!r}. It has: {', '.join(types)}."
            )
        if wrong := [name for name in coded if types.get(name, pa.string()) != pa.string()]:
            raise ParameterError(f"`coded` takes the table's columns of text, not {wrong[0]!r}.")
        types |= dict.fromkeys(types.keys() & coded, pa.dictionary(pa.int32(), pa.string()))
        return pa.schema([(name, types[name]) for name in columns])

    def _predates(self, table: str) -> bool:
        """Whether it was written before there was such a table, and so has not lost the file."""
        if table == "manifest" or self.location.file(table).exists():
            return False
        return all(record["name"] != table for record in self.manifest["tables"])

    @contextmanager
    def _opened(self, table: str, coded: Sequence[str] = ()) -> Iterator[pq.ParquetFile]:
        path = self.location.file(table)
        try:
            with pa.OSFile(str(path)) as source:
                footer = pq.read_metadata(source)
                stored = set(footer.schema.to_arrow_schema().names)
                # Or a flipped bit in a column's name would make it read as null.
                if not stored <= set(self._definition(table).names):
                    raise pa.ArrowInvalid(f"{path.name} has a column that its table has not.")
                yield pq.ParquetFile(
                    source,
                    metadata=footer,
                    read_dictionary=[*stored.intersection(coded)] or None,
                    page_checksum_verification=True,
                )
        except FileNotFoundError:
            raise StoreError(
                f"{path} is gone: the {self} was replaced, removed or damaged. If another "
                "command has just changed it, run this one again."
            ) from None
        except UNREADABLE as error:
            raise damaged(self.location, error) from error


def _completed(rows: pa.Table, wanted: pa.Schema) -> pa.Table:
    """The rows, with nulls in the wanted columns that they lack."""
    for field in wanted:
        if field.name not in rows.column_names:
            rows = rows.append_column(field, pa.nulls(len(rows), field.type))
    return rows.select(wanted.names)


def find(layout: StoreLayout, kind: str, name: str) -> Artifact | None:
    """The artifact of this kind and name, if there is one."""
    location = layout.locate(kind_named(kind), name)
    return None if location is None else Artifact(location)


def whole_manifest(artifact: Artifact) -> dict[str, Any]:
    """With the records of traits among its inputs."""
    return artifact._whole_manifest


def with_manifest(location: Location, manifest: dict[str, Any]) -> Artifact:
    """The artifact there, whose manifest has already been read."""
    artifact = Artifact(location)
    vars(artifact)["_whole_manifest"] = manifest
    return artifact


def find_unchanged(layout: StoreLayout, record: dict[str, str]) -> Artifact | None:
    """The input that a manifest records, unless it has since been replaced or removed."""
    stored = find(layout, record["kind"], record["name"])
    return stored if stored and stored.revision == record["revision"] else None


def records_of(artifact: Artifact, kind: str) -> list[Record]:
    """The inputs of one kind, which may be `TRAIT` or `OUTDATED`."""
    return [record for record in artifact._whole_manifest["inputs"] if record["kind"] == kind]


def is_made_from(artifact: Artifact, source: Artifact) -> bool:
    """Whether this very revision of `source` is a direct input."""
    return (source.name, source.revision) in (
        (record["name"], record["revision"]) for record in records_of(artifact, source.kind)
    )


def matrix_of(dataset: Artifact) -> Artifact | None:
    """The ingested data set that this one is, or was made from; None if that has been replaced.

    Sums of cells are new samples, so their data set counts as a matrix of its own.
    """
    chain = [dataset]
    while records := records_of(chain[-1], "expression"):
        if chain[-1].parameters.get("pseudobulk"):
            break
        parent = find(dataset.location.layout, "expression", records[0]["name"])
        if parent is None or parent in chain:
            return None
        chain.append(parent)
    return chain[-1] if len(chain) == 1 or is_made_from(chain[-2], chain[-1]) else None


def later_sheet(dataset: Artifact) -> Artifact | None:
    """The sample sheet that has taken the place of the traits that a data set came with."""
    layout, kind = dataset.location.layout, kind_named("samples")
    if not (names := layout.names(kind)) or not (matrix := matrix_of(dataset)):
        return None
    if (sheet := find(layout, "samples", matrix.name)) is None and matrix.name in names:
        raise without_manifest(kind, matrix.name)
    return sheet if sheet and is_made_from(sheet, matrix) else None


def ingested_traits(dataset: Artifact) -> pa.Table:
    """A data set's table `traits` as its file has it, whatever later sheets say."""
    return dataset._stored("traits", dataset._definition("traits"))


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
