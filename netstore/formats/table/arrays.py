"""What the readers do with Arrow's columns, and Arrow has no one call for."""

from collections.abc import Callable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from netstore.model import Integers, Mask


def matches(cells: pa.Array | pa.ChunkedArray, pattern: str) -> Mask:
    """Which cells have a match of a regular expression, in RE2's syntax."""
    return as_mask(pc.match_substring_regex(cells, pattern))


def as_mask(flags: pa.Array | pa.ChunkedArray) -> Mask:
    """Arrow booleans as NumPy's."""
    return np.asarray(flags.to_numpy(zero_copy_only=False), bool)


def as_text(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    """A column of text as it is, and any other as text."""
    return cells if pa.types.is_string(cells.type) else trimmed(cells)


def trimmed(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    """Cells as text without space around it, and "" for null."""
    if pa.types.is_dictionary(cells.type):  # Arrow cannot decode those of polars as they are
        cells = cells.cast(pa.dictionary(pa.int64(), pa.string()))
    return pc.utf8_trim_whitespace(cells.cast(pa.string())).fill_null("")


def encode(cells: pa.ChunkedArray) -> tuple[list[str], Integers]:
    """The distinct cells in order of appearance, and each cell's position among them."""
    distinct = pc.unique(cells)
    return distinct.to_pylist(), np.asarray(pc.index_in(cells, distinct).to_numpy())


def by_value(cells: pa.ChunkedArray, change: Callable[[pa.Array], pa.Array]) -> pa.ChunkedArray:
    """`change(cells)`, worked out once for each distinct cell."""
    coded = cells.combine_chunks().dictionary_encode()
    return pa.chunked_array([change(coded.dictionary).take(coded.indices)])


def distinct(table: pa.Table) -> pa.Table:
    """The distinct rows, in an order that depends only on the table."""
    return table.group_by(table.column_names, use_threads=False).aggregate([])


def as_lists(owners: Integers, items: Integers, count: int) -> pa.ListArray:
    """A list of items for each of `count` owners, which are sorted."""
    starts = np.r_[0, np.bincount(owners, minlength=count).cumsum()]
    return pa.ListArray.from_arrays(starts.astype(np.int32), items)


def exploded(table: pa.Table, column: str, between: str) -> pa.Table:
    """A row for each item of a column of lists."""
    items = pc.split_pattern_regex(table[column].combine_chunks(), between)
    rows = table.take(pc.list_parent_indices(items))
    rows = rows.set_column(table.column_names.index(column), column, items.flatten())
    return rows.filter(pc.field(column) != "")
