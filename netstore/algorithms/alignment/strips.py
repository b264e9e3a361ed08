"""The compiled loops of soft matching, on the scores of a strip of genes against all others.

Scores are float32, others x `STRIP`, so that one edge is one vector operation for the whole strip.
"""

import numpy as np

from netstore.algorithms.compiling import compiled
from netstore.model import Floats, Integers

# With fewer, starting the loop over a strip costs as much as running it.
STRIP = 64


@compiled(inline="always")
def _widened(upper: np.uint16) -> np.float32:
    """The float32 that has these upper 16 bits."""
    return np.uint32(upper << 16).view(np.float32)


@compiled(fastmath={"contract"})
def _add_product(scores: Floats, columns: Integers, b: tuple, carried: Integers) -> None:
    """scores += B[columns] @ carried, where `carried` has the upper 16 bits of float32 values.

    Much of an alignment's time is spent here. Numba stores the sums after each pass over a strip,
    so taking four edges a pass is twice as fast as taking one. Full `fastmath` would be free to
    reorder the sums.
    """
    starts, genes, weights = b
    for j, column in enumerate(columns):
        edges = slice(starts[column], starts[column + 1])
        gene, weight = genes[edges], weights[edges]
        in_fours = len(gene) // 4 * 4
        for edge in range(0, in_fours, 4):
            g0, g1, g2, g3 = gene[edge], gene[edge + 1], gene[edge + 2], gene[edge + 3]
            w0, w1, w2, w3 = weight[edge], weight[edge + 1], weight[edge + 2], weight[edge + 3]
            for i in range(scores.shape[1]):
                total = scores[j, i] + w0 * _widened(carried[g0, i])
                total += w1 * _widened(carried[g1, i])
                total += w2 * _widened(carried[g2, i])
                scores[j, i] = total + w3 * _widened(carried[g3, i])
        for edge in range(in_fours, len(gene)):
            g0, w0 = gene[edge], weight[edge]
            for i in range(scores.shape[1]):
                scores[j, i] += w0 * _widened(carried[g0, i])


@compiled(fastmath=True)
def add_agreement(
    scores: Floats, rows: Integers, columns: Integers, size: int, a: tuple, p: tuple, b: tuple
) -> None:
    """scores[j, i] += (A P B')[rows[i], columns[j]], for B of `size` rows."""
    (a_starts, a_genes, a_weights), (p_starts, p_genes, p_shares) = a, p
    # Rounded to their upper 16 bits, a gene's values fill two cache lines.
    line, lines = np.zeros(size, np.float32), np.empty((STRIP, size), np.uint16)
    bits = line.view(np.uint32)
    for i, row in enumerate(rows):
        for edge in range(a_starts[row], a_starts[row + 1]):
            neighbor, weight = a_genes[edge], a_weights[edge]
            for entry in range(p_starts[neighbor], p_starts[neighbor + 1]):
                line[p_genes[entry]] += weight * p_shares[entry]
        for gene in range(size):
            lines[i, gene], bits[gene] = (bits[gene] + 0x8000) >> 16, 0
    room = np.empty((size + 1) * STRIP, np.uint16)
    offset = -np.int64(room.ctypes.data) % 64 // 2
    carried = room[offset : offset + size * STRIP].reshape(size, STRIP)
    for gene in range(size):
        for i in range(STRIP):
            carried[gene, i] = lines[i, gene]
    _add_product(scores, columns, b, carried)


@compiled(fastmath=True)
def lower_to_zero(scores: Floats) -> None:
    """Subtract each column's maximum, and stop short of where exp gives slow, subnormal numbers."""
    top, strip = scores[0].copy(), scores.shape[1]
    for j in range(len(scores)):
        for i in range(strip):
            top[i] = max(top[i], scores[j, i])
    for j in range(len(scores)):
        for i in range(strip):
            scores[j, i] = max(scores[j, i] - top[i], np.float32(-60))


@compiled(fastmath=True)
def split(
    weights: Floats, width: int, column_rest: Floats, smallest: float
) -> tuple[Integers, Integers, Floats, Floats]:
    """Scale weights[:, i] to sum to 1, for i < width. Returns i, j and the share of each large
    entry, and the rest for each i; adds the rest for each j to `column_rest`."""
    strip = weights.shape[1]
    scale, rest = np.zeros(strip, np.float32), np.zeros(strip, np.float32)
    for j in range(len(weights)):
        for i in range(strip):
            scale[i] += weights[j, i]
    scale = np.float32(1) / scale
    scale[width:] = 0
    room, count, least = strip * (int(1 / smallest) + 1), 0, np.float32(smallest)
    rows, columns, shares = np.empty(room, np.int32), np.empty(room, np.int32), np.empty(room)
    for j in range(len(weights)):
        small, large = np.float32(0), 0
        for i in range(strip):
            share = weights[j, i] * scale[i]
            part = share if share < least else np.float32(0)
            small += part
            rest[i] += part
            large += share >= least
        column_rest[j] += small
        for i in range(strip if large else 0):
            share = weights[j, i] * scale[i]
            if share >= least:
                rows[count], columns[count], shares[count] = i, j, share
                count += 1
    return rows[:count].copy(), columns[:count].copy(), shares[:count].copy(), rest[:width]
