"""Modules of genes that share their neighbours (Chen et al. 2022, after Ravasz et al. 2002).

    s = (h + a) / (c_i + c_j - h - a)

where h counts the neighbours that genes i and j share, a is 1 if they are adjacent, and c is the
degree. All pairs with s above a cut-off are linked, and the modules are the connected components.

The result is exact, though few pairs are ever compared in full:

- s is at most the lower degree over the higher, so a gene is compared only with genes of like
  degree.
- With each gene's neighbours ordered from the lowest degree, similar genes must share some of
  their first ones, the head (prefix filtering, Chaudhuri et al. 2006). Heads lack the hubs, which
  make a sparse product costly, and what they share bounds h.
- A pair that is already connected needs no comparison. So the genes of the heaviest component,
  which in a dense network has most of the edges, are compared only with those outside it.
"""

from collections.abc import Iterator

import numpy as np
from scipy.sparse import csr_array

from netstore.algorithms.graph.components import components, linked
from netstore.model import Floats, Integers, Mapper, Network

# The part of the longest safe tail that is left out of the product. Less gives a costlier
# product, and more a looser bound.
_TAIL = 0.4
# Bounds on the pairs of a block, and on the neighbours that are compared in full at once.
_PAIRS_AT_ONCE = 2**22
_NEIGHBORS_AT_ONCE = 2**21
_BLOCK_GENES = 128


def overlap_labels(network: Network, cutoff: float, mapper: Mapper = map) -> Integers:
    """A label for each gene, equal among the genes of a module."""
    search = _OverlapSearch(network, cutoff)
    size = len(network.genes)
    step = max(1, min(_BLOCK_GENES, _PAIRS_AT_ONCE // max(size, 1)))
    for roots in mapper(search.connect, search.tasks(step)):
        search.roots = linked(search.roots, np.arange(size), roots)
    return search.roots[search.rank]


def _similarity(shared: Integers | int, degrees: Integers) -> Floats:
    """s, from h + a and c_i + c_j."""
    return shared / (degrees - shared)


class _OverlapSearch:
    """A network with its genes renumbered by ascending degree, and the components so far."""

    def __init__(self, network: Network, cutoff: float) -> None:
        size, degree = len(network.genes), network.degree()
        order = np.argsort(degree, kind="stable")
        self.cutoff = cutoff
        self.degree = degree[order].astype(np.int32)
        self.rank = np.argsort(order).astype(np.int32)
        a, b = self.rank[network.edges.a], self.rank[network.edges.b]
        # No product finds the pairs that are similar by their edge alone.
        alone = _similarity(1, self.degree[a] + self.degree[b]) > cutoff
        self.roots = components(size, a[alone], b[alone])

        neighbors = _sorted_neighbors(a, b, size)
        self.whole = _rows(neighbors, self.degree)
        # With no head in common, h + a is at most tail + 1, which does not pass the cut-off.
        self.tail = np.maximum((_TAIL * cutoff * self.degree).astype(np.int32) - 1, 0)
        head = self.degree - self.tail
        # What the heads must share, if the other gene has this degree or any higher one.
        needed = np.maximum((cutoff * self.degree).astype(np.int32) - self.tail - 1, 1)
        self.needed = np.minimum.accumulate(needed[::-1])[::-1]
        in_head = np.repeat(np.tile([True, False], size), np.stack([head, self.tail], 1).ravel())
        self.heads = _rows(neighbors[in_head], head)
        self.last_of_head = np.zeros(size, np.int32)
        self.last_of_head[head > 0] = self.heads.indices[self.heads.indptr[1:][head > 0] - 1]

    def tasks(self, step: int) -> Iterator[tuple[Integers, Integers]]:
        """Blocks of genes, each with the genes of like degree that were in no earlier block.

        Hubs come first, as they soon connect the most. The blocks end once the rest is connected.
        """
        left = np.flatnonzero(self.degree)
        while len(left):
            roots, degree = self.roots[left], self.degree[left]
            apart = np.flatnonzero(roots != np.bincount(roots, degree).argmax())
            if not len(apart):
                return
            at = apart[-step:]
            low, high = degree[at[[0, -1]]]
            yield left[at], left[(degree * self.cutoff <= high) & (degree >= low * self.cutoff)]
            left = np.delete(left, at)

    def connect(self, task: tuple[Integers, Integers]) -> Integers:
        """The components, once a block's genes are linked to the similar ones among the others."""
        roots = self.roots  # links from other threads save work, but change no result
        i, j = self._candidates(*task, roots)
        count = len(task[0])
        while len(i):
            # The likeliest pairs go first, in growing batches, as each link settles many others.
            count = min(2 * count, max(1, _NEIGHBORS_AT_ONCE // self.degree[j].max()))
            u, v = i[:count], j[:count]
            shared = np.diff(self.whole[u].multiply(self.whole[v]).indptr)
            shared = shared + self.whole[u, v]
            similar = _similarity(shared, self.degree[u] + self.degree[v]) > self.cutoff
            roots = linked(roots, u[similar], v[similar])
            i, j = i[count:], j[count:]
            apart = roots[i] != roots[j]
            i, j = i[apart], j[apart]
        return roots

    def _candidates(
        self, block: Integers, others: Integers, roots: Integers
    ) -> tuple[Integers, Integers]:
        """The pairs that may be similar, the likeliest first."""
        degree, cutoff = self.degree, self.cutoff
        # Against a dense block the product runs on vector instructions.
        common = self.heads[others] @ self.heads[block].T.toarray(order="C")

        enough = np.flatnonzero(common >= self.needed[others].astype(common.dtype)[:, None])
        row, column = np.divmod(enough, len(block))
        i, j = block[column], others[row]
        in_heads = common.ravel()[enough]
        # Any other shared neighbour is in the tail of the gene whose head ends first.
        tail = self.tail[np.where(self.last_of_head[i] <= self.last_of_head[j], i, j)]
        most = np.minimum(in_heads + tail + 1, np.minimum(degree[i], degree[j]))
        bound = _similarity(most, degree[i] + degree[j])
        is_first = (i < j) | ~np.isin(others, block)[row]
        kept = np.flatnonzero((bound > cutoff) & is_first & (roots[i] != roots[j]))
        kept = kept[np.argsort(-bound[kept])]
        return i[kept], j[kept]


def _sorted_neighbors(a: Integers, b: Integers, size: int) -> Integers:
    """Every gene's neighbours in ascending order, gene after gene."""
    bits = size.bit_length()
    word = np.uint32 if bits <= 16 else np.uint64
    keys: Integers = np.concatenate([a, b], dtype=word, casting="unsafe")
    keys <<= bits
    keys[: len(a)] |= b.view(np.uint32)
    keys[len(a) :] |= a.view(np.uint32)
    keys.sort()
    keys &= (1 << bits) - 1
    return keys.astype(np.int32)


def _rows(columns: Integers, lengths: Integers) -> csr_array:
    starts = np.concatenate([[0], np.cumsum(lengths)])
    starts = starts.astype(np.int32 if len(columns) < 2**31 else np.int64)
    ones = np.ones(len(columns), np.int16 if lengths.max(initial=0) < 2**15 else np.int32)
    matrix = csr_array((ones, columns, starts), shape=(len(lengths), len(lengths)))
    matrix.has_canonical_format = True
    return matrix
