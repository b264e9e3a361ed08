"""A table that has been read: its columns as text, ids or numbers, and the place of each cell."""

import dataclasses
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from netstore.errors import InputError
from netstore.formats.table import numbers
from netstore.formats.table.arrays import as_text
from netstore.formats.table.number_ids import without_number_format
from netstore.formats.table.rows import Row
from netstore.formats.table.sparse import SparseColumns
from netstore.formats.table.words import ANY_GENE, ENTREZ, SYMBOL, is_named, plain
from netstore.model import Floats, Integers, Mask
from netstore.spelling import option_name
from netstore.wording import some

_INDEX = "|x|unnamed0|index"
_JUDGED_ROWS = 2000


@dataclass(frozen=True)
class InputTable:
    """Named columns, and the line of the file that each row came from.

    Columns hold text, with "" for an empty cell; those from Parquet, memory or a large matrix may
    hold numbers. With no header, or no name in it, a column's name is "". `notes` tell the user
    what was passed over. `above` and `below` are such rows next to the header, which may group
    the columns. The values of those in `sparse` are there, and null in `columns`.
    """

    source: str
    names: list[str]
    columns: list[pa.ChunkedArray]
    lines: Integers
    has_header: bool = True
    short_header: bool = False
    separator: str | None = None
    decimal: numbers.Decimal | None = None
    comments: list[Row] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    above: list[str] = field(default_factory=list)
    below: list[str] = field(default_factory=list)
    sparse: SparseColumns | None = None

    def __len__(self) -> int:
        return len(self.lines)

    def find(self, *patterns: str) -> int | None:
        """The first column whose plain name (`words.plain`) matches, trying patterns in order."""
        found = (
            n
            for pattern in patterns
            for n, name in enumerate(self.names)
            if is_named(name, pattern)
        )
        return next(found, None)

    def position(self, column: str, option: str) -> int:
        """The column that a user chose with `option`, by name or by number from 1."""
        for same in (str, plain):
            found = [n for n, name in enumerate(self.names) if name and same(name) == same(column)]
            if found:
                return found[0]
        if column.isdecimal() and 1 <= int(column) <= len(self.names):
            return int(column) - 1
        known = some(map(self.label, range(len(self.names))), 12)
        raise InputError(
            f"{option_name(option)}: {self.source} has no column {column!r}. It has {known}."
        )

    def label(self, column: int) -> str:
        return self.names[column] or f"column {column + 1}"

    def _is_sparse(self, column: int) -> bool:
        return self.sparse is not None and column % len(self.columns) in self.sparse.place

    def _cells(self, column: int) -> pa.ChunkedArray:
        if self.sparse and self._is_sparse(column):
            return pa.chunked_array([self.sparse.dense(column % len(self.columns))])
        return self.columns[column]

    def text(self, column: int) -> pa.ChunkedArray:
        """A column exactly as written: `NA` is text here."""
        return as_text(self._cells(column))

    def row(self, row: int, most: int | None = None) -> list[str]:
        """The first cells of a row, as text."""
        cells = (self._cells(n)[row].as_py() for n in range(len(self.columns))[:most])
        return ["" if cell is None else str(cell) for cell in cells]

    def records(self) -> Iterator[Row]:
        """The rows, one at a time, as `Rows` gives them."""
        return (Row(int(line), self.row(row), False) for row, line in enumerate(self.lines))

    def optional_text(self, column: int) -> pa.ChunkedArray:
        """A column with null for empty cells, `NA` and its like."""
        return numbers.without_missing(self.text(column))

    def genes(self, column: int) -> pa.ChunkedArray:
        """A column of gene ids: as written, but for the format that whole numbers were saved in."""
        return without_number_format(self.text(column), is_named(self.names[column], ENTREZ))

    def ids(self, column: int, what: str = "gene") -> pa.ChunkedArray:
        """A column in which every row must have an id."""
        cells = self.genes(column) if what == "gene" else self.text(column)
        empty = pc.index(cells, "").as_py()
        if empty >= 0:
            raise InputError(
                f"{self.place(empty, column)} has no {what} id. Fill it in or remove the row."
            )
        return cells

    def numbers(self, columns: Sequence[int], bounded: bool = True) -> Floats:
        """Rows x columns of float64, NaN where missing. Any other cell is refused by its place."""
        if not columns:
            return np.empty((len(self), 0))
        return numbers.read_numbers(
            [self._cells(column) for column in columns],
            lambda row, position: self.cell(row, columns[position]),
            self.decimal,
            self.separator,
            bounded,
        )

    def matrix(self, columns: Sequence[int]) -> Any:
        """`numbers`, as a `scipy.sparse.csc_array` if the table holds some without their zeros."""
        if not self.sparse:
            return self.numbers(columns)
        from scipy.sparse import csc_array, hstack

        dense = [column for column in columns if not self._is_sparse(column)]
        place = {column: len(self.sparse.place) + at for at, column in enumerate(dense)}
        place |= self.sparse.place
        values = hstack([self.sparse.values, csc_array(self.numbers(dense))], format="csc")
        return values[:, [place[column] for column in columns]]

    def distinct_names(self, columns: Iterable[int]) -> dict[str, int]:
        """These columns by name, numbering a name that repeats, as SQL would take them."""
        named: dict[str, int] = {}
        taken: set[str] = set()
        for column in columns:
            name = self.label(column)
            while name.lower() in taken:
                name += f" ({column + 1})"
            named[name] = column
            taken.add(name.lower())
        return named

    def first_numbers(self, columns: Sequence[int]) -> dict[int, Floats]:
        """Enough rows to judge columns by. Those with a bad cell may be left out."""
        parsed = {n: numbers.parse_plain(self._cells(n)[:_JUDGED_ROWS]) for n in columns}
        found = {n: values for n, values in parsed.items() if values is not None}
        if typed := [n for n in columns if n not in found]:
            top = self.where(np.arange(len(self)) < _JUDGED_ROWS)
            with suppress(InputError):
                found |= zip(typed, top.numbers(typed).T, strict=True)
        return found

    def number_share(self, column: int) -> float:
        """The share of numbers among the cells that are not missing; NaN if none."""
        cells = self.columns[column]
        if self._is_sparse(column):
            return 1.0
        if not pa.types.is_string(cells.type):
            return 1.0 if cells.null_count < len(cells) else np.nan
        return numbers.number_share(cells)

    def has_row_numbers(self) -> bool:
        """Whether the first column is the unnamed index that R and pandas write beside the ids."""
        if len(self.names) < 2 or not self.has_header or not is_named(self.names[0], _INDEX):
            return False
        cells = self.text(0)[:1000].to_pylist()
        if not cells or not all(cell.isdecimal() and len(cell) < 12 for cell in cells):
            return False
        # Row numbers have gaps once rows are filtered, but stay far below Entrez ids.
        if is_named(self.names[1], SYMBOL) and max(map(int, cells)) > max(10**5, 10 * len(self)):
            return False
        return self.number_share(1) <= 0.5 or is_named(self.names[1], ANY_GENE)

    def data_columns(self) -> list[int]:
        """All columns but one of row numbers."""
        return list(range(int(self.has_row_numbers()), len(self.names)))

    def require_rows(self, what: str) -> None:
        if not len(self):
            raise InputError(f"{self.source} has a header but no {what}.")

    def where(self, keep: Mask) -> "InputTable":
        """The rows where `keep` is true."""
        if keep.all():
            return self
        count = int(keep.sum())
        # Dropping the first or last rows is the usual case, and a slice copies nothing.
        start = int(keep.argmax())
        is_run = keep[start : start + count].all()
        columns = [
            cells.slice(start, count) if is_run else cells.filter(keep) for cells in self.columns
        ]
        sparse = self.sparse and self.sparse.rows(np.flatnonzero(keep))
        return dataclasses.replace(self, columns=columns, lines=self.lines[keep], sparse=sparse)

    def place(self, row: int, column: int) -> str:
        """File, line and column, for a message."""
        name = f" ({self.names[column]})" if self.names[column] else ""
        unit = "line" if self.separator else "row"
        return f"{self.source}, {unit} {self.lines[row]}, column {column + 1}{name}"

    def cell(self, row: int, column: int) -> str:
        """The place of a cell and its content, for a message."""
        return f"{self.place(row, column)}: {self.text(column)[row].as_py()[:60]!r}"
