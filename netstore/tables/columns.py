"""Stored columns as NumPy arrays."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from netstore.model import Integers


def positions_in(names: Sequence[str] | pa.Array, column: pa.ChunkedArray) -> Integers:
    """Where each row's text is in `names`, or -1. Fastest for a column that was read `coded`."""
    import pyarrow.compute as pc

    names = names if isinstance(names, pa.Array) else pa.array(names, pa.string())
    pieces = [np.empty(0, np.int32)]
    for chunk in column.chunks:
        codes = chunk if pa.types.is_dictionary(chunk.type) else chunk.dictionary_encode()
        places = codes.indices.to_numpy()
        if not codes.dictionary.equals(names):
            places = pc.index_in(codes.dictionary, names).fill_null(-1).to_numpy().take(places)
        pieces.append(places)
    return np.concatenate(pieces)


def distinct(columns: list[pa.ChunkedArray]) -> pa.Array:
    """The texts of these columns, each once, in the order in which they first occur."""
    parts = [part for column in columns for part in column.chunks]
    return pa.chunked_array(parts, pa.string()).unique()


def positions_among(codes: Integers, among: Integers) -> Integers:
    """Where each code is `among` others, or -1."""
    place = np.full(max(codes.max(initial=0), among.max(initial=0)) + 1, -1, np.int32)
    place[among] = np.arange(len(among))
    return place[codes]
