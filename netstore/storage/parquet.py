"""Streaming rows into the Parquet file of one table."""

from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from netstore.model import Integers
from netstore.storage.schema import TableDefinition

# A table, or its columns by name: lists, NumPy or Arrow arrays, or one value for every row.
Rows: TypeAlias = Mapping[str, Any] | pa.Table

# Small enough that a query on one gene skips most of a sorted table.
ROW_GROUP = 250_000
# Room for the ids of a few hundred thousand genes, past which a column is written out in full.
_DICTIONARY_BYTES = 8 * 2**20


def coded(names: Sequence[str] | pa.Array, positions: Integers) -> pa.DictionaryArray:
    """The column `names[positions]`, without making a string for each row."""
    dictionary = names if isinstance(names, pa.Array) else pa.array(names, pa.string())
    return pa.DictionaryArray.from_arrays(
        pa.array(positions.astype(np.int32, copy=False)), dictionary, safe=False
    )


class TableWriter:
    """Writes rows as `table` defines them, in row groups of one size whatever pieces they come in.

    The first column is filled with the artifact's name. A column that is left out is null, and
    so is NaN.
    """

    def __init__(self, path: Path, table: TableDefinition, artifact_name: str) -> None:
        self.path = path
        self.n_rows = 0
        self._schema = table.arrow
        # With it, DuckDB finds the edges of a few genes in half the time.
        self._has_page_index = table.name == "edges"
        self._artifact_name = artifact_name
        self._layout: pa.Schema | None = None
        self._pending: list[pa.Table] = []
        self._writer: Any = None
        self._opened = ExitStack()

    def write(self, rows: Rows) -> None:
        piece = self._conform(rows)
        if not len(piece):
            return
        # Text is coded or not as the first piece had it.
        self._layout = self._layout or piece.schema
        if piece.schema != self._layout:
            piece = piece.cast(self._layout)
        self._pending.append(piece)
        groups_before = self.n_rows // ROW_GROUP
        self.n_rows += len(piece)
        if self.n_rows // ROW_GROUP > groups_before:
            pending = pa.concat_tables(self._pending)
            whole = len(pending) - len(pending) % ROW_GROUP
            self._pending = [pending.slice(whole)]
            self._write(pending.slice(0, whole))

    def close(self) -> None:
        rest = pa.concat_tables(self._pending or [pa.Table.from_batches([], self._schema)])
        if len(rest) or self._writer is None:
            self._write(rest)
        self.abandon()

    def abandon(self) -> None:
        """Close the file, even if it is incomplete."""
        self._pending = []
        self._opened.close()

    def _write(self, rows: pa.Table) -> None:
        if self._writer is None:
            # The writer leaves open a file that it is given, which Windows then cannot rename.
            self._writer = pq.ParquetWriter(
                self._opened.enter_context(pa.OSFile(str(self.path), "w")),
                rows.schema,
                compression="zstd",
                use_dictionary=[field.name for field in self._schema if field.type == pa.string()],
                dictionary_pagesize_limit=_DICTIONARY_BYTES,
                write_page_checksum=True,
                write_page_index=self._has_page_index,
                write_batch_size=65_536,
                # With Arrow's schema in the file, R would read coded columns as factors.
                store_schema=False,
            )
            self._opened.push(self._writer)
        self._writer.write_table(rows, row_group_size=ROW_GROUP)

    def _conform(self, rows: Rows) -> pa.Table:
        if isinstance(rows, pa.Table):
            rows = dict(zip(rows.column_names, rows.columns, strict=True))
        if unknown := rows.keys() - self._schema.names:
            raise ValueError(f"{self.path.name} has no columns {sorted(unknown)}")
        given = {**rows, self._schema.names[0]: self._artifact_name}
        length = max(
            (len(column) for column in given.values() if not _is_scalar(column)), default=1
        )
        return pa.table(
            {field.name: _column(given.get(field.name), field, length) for field in self._schema}
        )


def _is_scalar(value: Any) -> bool:
    return isinstance(value, str) or not hasattr(value, "__len__")


def _column(values: Any, field: pa.Field, length: int) -> pa.Array | pa.ChunkedArray:
    if _is_scalar(values):
        if field.type == pa.string():
            if values is None:
                return pa.nulls(length, pa.dictionary(pa.int32(), pa.string()))
            return coded([values], np.zeros(length, np.int32))
        if values is None or values != values:
            return pa.nulls(length, field.type)
        return pa.repeat(pa.scalar(values, field.type), length)
    if isinstance(values, pa.Array | pa.ChunkedArray):
        is_coded = values.type == pa.dictionary(pa.int32(), pa.string())
        return values if is_coded or values.type == field.type else values.cast(field.type)
    if pa.types.is_floating(field.type):
        numbers = np.asarray(values, f"f{field.type.byte_width}")
        missing = np.isnan(numbers)
        return pa.array(numbers, mask=missing if missing.any() else None)
    if isinstance(values, np.ndarray) and values.ndim == 2:
        starts = np.arange(length + 1, dtype=np.int32) * values.shape[1]
        return pa.ListArray.from_arrays(starts, pa.array(values.ravel(), field.type.value_type))
    return pa.array(values, field.type)
