"""Walking the upper triangle of a measure in tiles, so that no genes x genes matrix is held."""

import itertools
from collections.abc import Callable, Iterable, Iterator

import numpy as np

from netstore.algorithms.measures.measure import RESOLUTION, Measure, rounded
from netstore.model import Edges, Floats, Integers, Mapper, Mask

# A weight of zero is no edge, whatever the selection.
WEAKEST = RESOLUTION / 2

# If this share of pairs is kept, whole tiles in float64 cost less than `settle` on each pair.
_DENSE = 0.008
_SAMPLE_BLOCK = 64
_CACHED_CELLS = 1 << 17
_TABLE_CELLS = 1 << 19


def count_pairs(size: int) -> int:
    """The pairs among `size` genes."""
    return size * (size - 1) // 2


def strengths(weights: Floats, positive: bool) -> Floats:
    """What pairs are ranked by: the weight, or with both signs its absolute value."""
    return weights if positive else np.abs(weights)


def spans(start: int, stop: int, step: int) -> list[slice]:
    """Consecutive slices of at most `step` that cover a range."""
    return [slice(first, min(first + step, stop)) for first in range(start, stop, step)]


def strips(measure: Measure) -> list[slice]:
    """The rows of each task."""
    return spans(0, measure.size, measure.tile_shape[0])


def upper_tiles(
    measure: Measure, rows: slice, source: Callable[[slice, slice], Floats]
) -> Iterator[tuple[slice, Floats]]:
    """The columns and values of a strip's tiles, NaN on and below the diagonal."""
    for columns in spans(rows.start, measure.size, measure.tile_shape[1]):
        tile = source(rows, columns)
        if columns.start < rows.stop:
            corner = tile[:, : rows.stop - columns.start]
            below = np.tri(len(corner), corner.shape[1], rows.start - columns.start, bool)
            np.copyto(corner, np.nan, where=below)
        yield columns, tile


def reaching(tile: Floats, floor: float, positive: bool) -> Integers:
    """The flat positions in a tile whose strength is at least `floor`."""
    cells, positions = tile.ravel(), []
    for start in range(0, len(cells), _CACHED_CELLS):
        part = cells[start : start + _CACHED_CELLS]
        reached = part >= floor
        if not positive:
            reached |= part <= -floor
        positions.append(true_at(reached) + start)
    return positions[0] if len(positions) == 1 else np.concatenate(positions)


def true_at(mask: Mask) -> Integers:
    """`np.flatnonzero`, which where few are true is quicker eight at a time."""
    mask = mask.ravel()
    if len(mask) % 8 == 0:
        words = mask.view(np.uint64)
        if len(filled := (words != 0).nonzero()[0]) < len(words) / 2:
            inner = words.take(filled).view(bool).nonzero()[0]
            return filled.take(inner >> 3) << 3 | inner & 7
    return mask.nonzero()[0]


def pairs_at(cells: Integers, rows: slice, columns: slice) -> tuple[Integers, Integers]:
    """The genes of flat positions in a tile."""
    width = columns.stop - columns.start
    cells = cells.astype(np.int32)
    row = cells // width
    return row + rows.start, cells - row * width + columns.start


def scan(
    measure: Measure, floor: float, positive: bool, mapper: Mapper, share: float = 0
) -> Iterator[Edges]:
    """Every pair whose final strength is at least `floor`, in order, a strip at a time.

    `share` is about how many of all pairs that will be, if it is known.
    """
    floor = max(floor, WEAKEST)
    exact = share >= _DENSE

    def scan_strip(rows: slice) -> Edges:
        edges = in_order(screened(measure, rows, floor, positive, exact), rows)
        return settled(measure, edges, floor, positive, exact)

    return mapper(scan_strip, strips(measure))


def screened(measure: Measure, rows: slice, floor: float, positive: bool, exact: bool) -> Edges:
    """A strip's pairs that may reach `floor`, tile by tile. If `exact`, the tiles are float64."""
    cells, weights, spanned = [], [], []
    for columns, tile in upper_tiles(measure, rows, measure.tile if exact else measure.screen):
        cells.append(reaching(tile, floor - (RESOLUTION if exact else measure.tolerance), positive))
        weights.append(tile.take(cells[-1]))
        spanned.append((columns.start, columns.stop - columns.start))
    starts, widths = np.array(spanned, np.int32).T.repeat([*map(len, cells)], axis=1)
    row, column = np.divmod(np.concatenate(cells, dtype=np.int32), widths)
    return Edges(row + rows.start, column + starts, np.concatenate(weights))


def in_order(edges: Edges, rows: slice) -> Edges:
    """Of `screened`. Within a row the tiles are in order, and 16-bit keys get a radix sort."""
    return take(edges, np.argsort((edges.a - rows.start).astype(np.uint16), kind="stable"))


def settled(measure: Measure, edges: Edges, floor: float, positive: bool, exact: bool) -> Edges:
    """Those of `screened` whose final strength is at least `floor`, with their final weights."""
    weights = rounded(edges.weight) if exact else measure.settle(*edges[:3])
    return take(Edges(edges.a, edges.b, weights), strengths(weights, positive) >= floor)


def sample_pairs(measure: Measure) -> Edges:
    """Screened weights, NaN included, of about 32 pairs a gene, in no order.

    Every gene takes part equally, so that a few hubs cannot sway an estimate.
    """
    blocks = -(-measure.size // _SAMPLE_BLOCK)
    longest, full = -(-measure.size // blocks), measure.size % blocks or blocks
    parts = []
    for starts, size in ((range(full), longest), (range(full, blocks), longest - 1)):
        if starts:
            i, j = np.triu_indices(size, 1)
            tiles = (measure.screen(*[slice(start, None, blocks)] * 2) for start in starts)
            weights = np.concatenate([tile.take(i * size + j) for tile in tiles])
            a, b = (np.add.outer(starts, end * blocks, dtype=np.int32).ravel() for end in (i, j))
            parts.append(Edges(a, b, weights))
    return joined(parts)


def take(edges: Edges, which: Integers | Mask | slice) -> Edges:
    """Some of the edges."""
    if isinstance(which, np.ndarray) and which.dtype == bool:
        if which.all():
            return edges
        which = np.flatnonzero(which)
    a, b, *values = edges
    weight, p_value, fdr = (None if column is None else column[which] for column in values)
    assert weight is not None
    return Edges(a[which], b[which], weight, p_value, fdr)


def joined(parts: Iterable[Edges]) -> Edges:
    """The edges of all parts, one after another."""
    columns = list(zip(*parts, strict=True))
    if not columns:
        return Edges(np.empty(0, np.int32), np.empty(0, np.int32), np.empty(0))
    return Edges(*(np.concatenate(column) for column in columns if column[0] is not None))


def locate(first: Edges, second: Edges, size: int) -> tuple[Integers, Integers]:
    """Where the pairs that two lists share are, in the first and in the second.

    Both are sorted by `a`. A few rows of the second are marked in a table that fits the cache and
    looked up from the first, which is several times faster than a merge or a binary search.
    """
    rows = max(1, _TABLE_CELLS // size)
    table = np.zeros(min(rows, size) * size, np.int32)
    starts = np.arange(0, size + rows, rows, dtype=np.int32)
    asked, marked = (itertools.pairwise(np.searchsorted(e.a, starts)) for e in (first, second))
    matches = [np.empty((2, 0), np.intp)]
    for row, (i, i_end), (j, j_end) in zip(starts.tolist(), asked, marked, strict=False):
        if i < i_end and j < j_end:
            cells = ((second.a[j:j_end] - row) * size + second.b[j:j_end]).astype(np.intp)
            table[cells] = np.arange(1, len(cells) + 1, dtype=np.int32)
            places = table.take((first.a[i:i_end] - row) * size + first.b[i:i_end])
            table[cells] = 0
            hits = (places > 0).nonzero()[0]
            matches.append(np.array([hits + i, places[hits] + (j - 1)]))
    in_first, in_second = np.concatenate(matches, axis=1)
    return in_first, in_second
