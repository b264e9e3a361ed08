"""Answers as the pages get them. `pages/lib/unpack.js` reads this form.

An answer is gzip of: the length of a header in four bytes, that header in JSON, and runs of whole
numbers. A run lies byte plane by byte plane, which gzip packs into a third of what digits take.
Text is coded by a list of words, and a fraction as its first five digits and a power of ten.
"""

import json
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from zlib_ng import gzip_ng

from netstore.model import Floats, Integers

NO_WORDS = pa.array([], pa.string())
_DIGITS = 5
# Below this, a double holds every whole number.
_EXACT = 1e15
_SAMPLE = 5000
_TENS = 10.0 ** np.r_[:200, -200:0]  # by their power


def packed(answer: Any) -> bytes:
    """A table, or any other value as JSON."""
    if isinstance(answer, pa.Table):
        return packed_rows(answer, NO_WORDS)[0]
    return _joined({"document": answer}, [])


def packed_rows(rows: pa.Table, shared: pa.Array) -> tuple[bytes, pa.Array]:
    """A table, and the words that it lists. Those that are `shared` are not among them."""
    writer = _Writer(shared)
    columns = [writer.column(name, rows[name].combine_chunks()) for name in rows.column_names]
    words = writer.known[len(shared) :]
    return _joined({"columns": columns, "words": words.to_pylist()}, writer.planes), words


def _joined(header: dict[str, Any], planes: list[bytes]) -> bytes:
    text = json.dumps(header, separators=(",", ":"), allow_nan=False).encode()
    return gzip_ng.compress(b"".join([len(text).to_bytes(4, "little"), text, *planes]), 3, mtime=0)


class _Writer:
    def __init__(self, shared: pa.Array) -> None:
        self.known = shared
        self.planes: list[bytes] = []

    def column(self, name: str, cells: pa.Array) -> dict[str, Any]:
        """Writes the runs of a column, and returns its entry in the header."""
        runs: dict[str, np.ndarray] = {}
        if pa.types.is_list(cells.type):
            runs["lengths"] = pc.list_value_length(cells).fill_null(0).to_numpy()
            cells = cells.flatten()
        if pa.types.is_boolean(cells.type) or _is_number(cells.type):
            type = "boolean" if pa.types.is_boolean(cells.type) else "number"
            numbers = cells.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False)
            runs["nulls"] = missing = ~np.isfinite(numbers)
            runs["values"], runs["powers"] = _decimal(np.where(missing, 0, numbers))
        else:
            type, codes = "text", self._codes(cells)
            runs["nulls"], runs["values"] = codes < 0, np.maximum(codes, 0)
        return {"name": name, "type": type, "runs": {key: self._run(runs[key]) for key in runs}}

    def _codes(self, cells: pa.Array) -> Integers:
        """Of a null, -1."""
        if not pa.types.is_dictionary(cells.type):
            cells = cells.cast(pa.string()).dictionary_encode()
        at = cells.indices.fill_null(len(cells.dictionary)).to_numpy()
        codes = np.full(len(cells.dictionary) + 1, -1)
        used = np.flatnonzero(np.bincount(at)[: len(codes) - 1])
        if not len(used):
            return codes[at]
        words = cells.dictionary.take(used).dictionary_encode()
        # The column's words are hashed, which are mostly far fewer than the known ones.
        found, places = pc.index_in(self.known, words.dictionary), np.full(len(words) + 1, -1)
        places[found.drop_null().to_numpy()] = pc.indices_nonzero(found.is_valid()).to_numpy()
        new = np.flatnonzero(places[: len(words.dictionary)] < 0)
        places[new] = len(self.known) + np.arange(len(new))
        if len(new):
            self.known = pa.concat_arrays([self.known, words.dictionary.take(new)])
        codes[used] = places[words.indices.fill_null(-1).to_numpy()]
        return codes[at]

    def _run(self, values: Integers) -> dict[str, Any]:
        """Writes the numbers, or their steps if those are smaller. The last bit is the sign."""
        if not values.any():
            return {"length": len(values), "width": 0, "stepped": False}
        values = values.astype(np.int64, copy=False)
        steps = np.diff(values, prepend=0)
        is_stepped = bool(_bits(steps) < _bits(values))
        chosen = steps if is_stepped else values
        unsigned = ((chosen << 1) ^ (chosen >> 63)).astype("<i8", copy=False)
        width = (int(unsigned.max(initial=0)).bit_length() + 7) // 8
        self.planes.append(unsigned.view(np.uint8).reshape(-1, 8).T[:width].tobytes())
        return {"length": len(values), "width": width, "stepped": is_stepped}


def _is_number(type: pa.DataType) -> bool:
    return pa.types.is_integer(type) or pa.types.is_floating(type) or pa.types.is_decimal(type)


def _bits(values: Integers) -> int:
    """Those of a sample."""
    return int(np.frexp(values[:: len(values) // _SAMPLE | 1])[1].sum())


def _decimal(numbers: Floats) -> tuple[Integers, Integers]:
    """Digits and powers of ten. All digits before the point are kept, so a count stays exact."""
    size = np.abs(numbers)
    if size.max(initial=0) < _EXACT / 10**_DIGITS:
        for places in range(_DIGITS):  # one power for all, if they were rounded to a few places
            if all(_are_whole(part * 10**places) for part in (numbers[:_SAMPLE], numbers)):
                return np.rint(numbers * 10**places).astype(np.int64), np.full(len(size), -places)
    powers = np.floor(np.log10(np.where(size > 0, size, 1))).astype(np.int64) - (_DIGITS - 1)
    powers = np.where(size < _EXACT, np.minimum(powers, 0), powers)
    half = powers // 2  # 10.0**320 would overflow
    return np.rint(numbers * _TENS[-half] * _TENS[half - powers]).astype(np.int64), powers


def _are_whole(numbers: Floats) -> bool:
    return bool((np.abs(numbers - np.rint(numbers)) <= 1e-14 * np.abs(numbers)).all())
