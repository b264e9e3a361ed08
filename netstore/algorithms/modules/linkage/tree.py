"""Average linkage of unit vectors, with no genes x genes matrix.

The mean cosine between two groups is the product of their mean vectors. Joining two groups never
brings them nearer to a third than the nearer of them was, so all groups that are each other's
nearest can be joined at once (Murtagh 1983), and most others keep their nearest.
"""

from typing import NamedTuple

import numpy as np

from netstore.algorithms.measures.tiles import spans
from netstore.model import Floats, Integers, Mapper

# The similarities that one task holds.
_CELLS = 2**21
_BLOCK, _MOST_BLOCKS = 512, 128
# So few take no longer to work out than a round's other steps.
_FEW_CELLS = 2**17
# What rounding in float32 can do to a similarity.
_ROUNDING = 1e-6


class Tree(NamedTuple):
    """Nodes below n are the leaves. Node n + i joins `children[i]`, which come before it."""

    children: Integers
    similarity: Floats
    sizes: Integers  # of all nodes
    starts: Integers  # of all nodes, among the `leaves`

    def leaves(self) -> Integers:
        """From left to right."""
        return np.argsort(self.starts[: len(self.children) + 1])

    def heights(self) -> Floats:
        """1 - the similarity at which each leaf joins the one to its right."""
        heights = np.empty(len(self.children))
        heights[self.starts[self.children[:, 1]] - 1] = 1 - self.similarity
        return heights


def average_linkage(vectors: Floats, mapper: Mapper = map) -> Tree:
    """The tree of the rows, by their products. The larger child of each node is on the left."""
    n = len(vectors)
    means, node, sizes = np.array(vectors, np.float32), np.arange(n), np.ones(2 * n - 1, np.int64)
    children, similarity = np.empty((n - 1, 2), np.int64), np.empty(n - 1)
    # Of each group: its nearest, their similarity, and a bound on its similarity with any other.
    nearest, best, second = np.zeros(n, np.intp), np.zeros(n, np.float32), np.zeros(n, np.float32)
    is_known, wanted, made = np.zeros(n, bool), np.arange(n), 0
    while (count := len(node)) > 1:
        nearest[wanted], best[wanted], second[wanted] = two_nearest(means, wanted, mapper)
        is_known[wanted], place = True, np.arange(count)
        is_mutual = (nearest[nearest] == place) & is_known & is_known[nearest]
        (a,) = (is_mutual & (nearest > place)).nonzero()
        if not len(a) and is_known.all():  # ties can point in a circle
            a = np.array([best.argmax()])
        b = nearest[a]

        new = np.arange(made, made := made + len(a))
        of_a, of_b = sizes[node[a]], sizes[node[b]]
        pairs = np.column_stack([node[a], node[b]])
        children[new] = np.where((of_a >= of_b)[:, None], pairs, pairs[:, ::-1])
        similarity[new], sizes[n + new], node[a] = best[a], of_a + of_b, n + new
        means[a] += (means[b] - means[a]) * (of_b / (of_a + of_b)).astype(np.float32)[:, None]

        is_joined = np.zeros(count, bool)
        is_joined[a], is_joined[b], place[b] = True, True, a
        is_known &= ~is_joined
        (moved,) = (is_joined[nearest] & is_known).nonzero()
        nearest = place[nearest]
        best[moved] = np.vecdot(means[moved], means[nearest[moved]])
        is_known[moved] = best[moved] >= second[moved] - _ROUNDING
        is_joined[b] = False

        # The last groups fill the gaps, so that a round with one join copies one row.
        count -= len(b)
        gaps, last = (
            b[b < count],
            count + (place[count:] == np.arange(count, len(node))).nonzero()[0],
        )
        place[last] = gaps
        for part in (means, node, nearest, best, second, is_known, is_joined):
            part[gaps] = part[last]
        means, node, best, second = means[:count], node[:count], best[:count], second[:count]
        nearest, is_known = place[nearest[:count]], is_known[:count]
        # A search can wait for a group that is nobody's nearest, as it cannot be joined yet.
        (wanted,), is_pressing = (~is_known).nonzero(), is_joined[:count]
        is_pressing[nearest[is_known]] = True
        if len(wanted) * count > _FEW_CELLS and is_pressing[wanted].any():
            wanted = wanted[is_pressing[wanted]]
    return Tree(children, similarity, sizes, _starts(children, sizes))


def _starts(children: Integers, sizes: Integers) -> Integers:
    """A node's start is the sum of the steps to the right on the way to it from the root."""
    above, starts = np.full(len(sizes), len(sizes) - 1), np.zeros_like(sizes)
    above[children] = np.arange(len(children) + 1, len(sizes))[:, None]
    starts[children[:, 1]] = sizes[children[:, 0]]
    while above.min() < len(sizes) - 1:
        starts, above = starts + starts[above], above[above]
    return starts


def two_nearest(means: Floats, rows: Integers, mapper: Mapper) -> list[np.ndarray]:
    """For each of `rows`: its nearest other row, their product, and the next highest."""

    def search(part: slice) -> tuple[Integers, Floats, Floats]:
        return _two_highest(means[rows[part]] @ across, rows[part])

    if len(rows) == len(means) > 4 * _BLOCK:
        return _two_nearest_of_all(means, mapper)
    across, step = means.T, max(_CELLS // len(means), 64)
    if len(rows) <= step:
        return [*search(slice(None))]
    across = across.copy()  # which BLAS packs faster for each of the tasks
    found = mapper(search, list(spans(0, len(rows), step)))
    return [np.concatenate(columns) for columns in zip(*found, strict=True)]


def _two_nearest_of_all(means: Floats, mapper: Mapper) -> list[np.ndarray]:
    """Each pair is multiplied once, to find each row's best block. That is then searched again."""
    blocks = spans(0, len(means), max(_BLOCK, len(means) // _MOST_BLOCKS))
    across = [means[block].T.copy() for block in blocks]
    highest = np.empty((len(blocks), len(means)), np.float32)

    def screen(at: int) -> None:
        own = blocks[at]
        for other in range(at, len(blocks)):
            tile = means[own] @ across[other]
            if other == at:
                np.fill_diagonal(tile, -np.inf)
            highest[other, own], highest[at, blocks[other]] = tile.max(axis=1), tile.max(axis=0)

    [*mapper(screen, range(len(blocks)))]
    each, home = np.arange(len(means)), highest.argmax(axis=0)
    highest[home, each] = -np.inf
    nearest, best, second = np.empty_like(each), highest[0].copy(), highest.max(axis=0)
    for at, block in enumerate(blocks):
        rows = np.flatnonzero(home == at)
        place, best[rows], next_best = _two_highest(means[rows] @ across[at], rows - block.start)
        nearest[rows], second[rows] = block.start + place, np.maximum(second[rows], next_best)
    return [nearest, best, second]


def _two_highest(tile: Floats, own: Integers) -> tuple[Integers, Floats, Floats]:
    """Of each row but for its `own` column: where its highest is, that, and the next."""
    each = np.arange(len(tile))
    is_inside = (own >= 0) & (own < tile.shape[1])
    tile[each[is_inside], own[is_inside]] = -np.inf
    nearest = tile.argmax(axis=1)
    best = tile[each, nearest]
    tile[each, nearest] = -np.inf
    return nearest, best, tile[each, tile.argmax(axis=1)]
