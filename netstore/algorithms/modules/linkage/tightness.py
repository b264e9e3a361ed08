"""How tight a group of genes is, and how tight a group of its size can be by chance.

Tightness is the mean whitened correlation of its pairs. For unit vectors that follows from their
sum, so no pair is visited.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

import numpy as np

from netstore.algorithms.measures.measure import varying
from netstore.algorithms.measures.profiles import centered, unit_rows, whitened
from netstore.algorithms.modules.linkage.tree import Tree, average_linkage
from netstore.model import Floats, Integers, Mapper, Mask

# On Fisher's scale, by how much a module must exceed the tightest group of a few permutations.
# That of one permutation varies by about 4%, and each size is a further try.
MARGIN = 1.15
# A group that was picked for its tightness can owe as much to the picking as chance gives. One
# that is twice as tight is sure to have more than that left.
SURE = 2.0
_GENES_FOR_SPREAD = 600
# The tightest group varies more among few genes, where permutations are also cheap.
_PAIRS_PERMUTED, _MOST_PERMUTATIONS = 5000**2, 10
_SIZES_A_DOUBLING = 2
_STARTS, _STEPS = 3, 5
_NEARLY_1 = 1 - 1e-6

# Gives genes with no co-expression, but all else that the real ones have.
Permuted: TypeAlias = Callable[[np.random.Generator], "Profiles"]


class Profiles(NamedTuple):
    """Each gene as a unit vector: as it is, and whitened."""

    plain: Floats
    white: Floats

    @classmethod
    def of(cls, logs: Floats) -> "Profiles":
        plain = unit_rows(centered(_clipped(np.ascontiguousarray(logs))))
        return cls(plain.astype(np.float32), unit_rows(whitened(plain)).astype(np.float32))

    def of_genes(self, rows: Integers) -> "Profiles":
        return Profiles(self.plain[rows], self.white[rows])


def informative(values: Floats) -> Mask:
    """Which genes have a profile: those that vary by more than their most extreme values."""
    return varying(_clipped(values))


def _clipped(logs: Floats) -> Floats:
    """Each gene's highest and lowest value moved to the next, so that no one value decides."""
    ordered, counts = np.sort(logs, axis=1), (~np.isnan(logs)).sum(axis=1, keepdims=True)
    return np.clip(logs, ordered[:, 1:2], np.take_along_axis(ordered, counts - 2, axis=1))


def tightness(sums: Floats, sizes: Integers) -> Floats:
    """The squared length of a sum of unit vectors is their number plus all their products."""
    return (np.vecdot(sums, sums) - sizes) / (sizes * np.maximum(sizes - 1.0, 1))


def branch_tightness(vectors: Floats, tree: Tree, nodes: Integers) -> Floats:
    order = tree.leaves()
    running = np.zeros((len(order) + 1, vectors.shape[1]))
    np.cumsum(vectors[order], axis=0, out=running[1:])
    starts, sizes = tree.starts[nodes], tree.sizes[nodes]
    return tightness(running[starts + sizes] - running[starts], sizes)


def fisher(correlations: Floats) -> Floats:
    return np.arctanh(np.clip(correlations, -_NEARLY_1, _NEARLY_1))


@dataclass(frozen=True)
class Chance:
    """What permuted data give, on Fisher's scale.

    `levels` has the tightest group of each of `sizes`, and `spreads` the standard deviation of the
    plain and of the whitened correlation of two genes.
    """

    sizes: Integers
    levels: Floats
    spreads: Floats
    permutations: int

    @classmethod
    def of(cls, permuted: Permuted, n_genes: int, both_signs: bool, mapper: Mapper) -> "Chance":
        """The permutations are always the same, so that a module does not depend on a seed.

        With `both_signs`, a group may turn its genes round.
        """
        count = int(np.clip(_PAIRS_PERMUTED // n_genes**2, 1, _MOST_PERMUTATIONS))
        # No group of more than half of the genes is a selection worth the name.
        largest = max(n_genes // 2, 2)
        steps = int(_SIZES_A_DOUBLING * np.log2(largest))
        sizes = np.unique(np.geomspace(2, largest, steps).round().astype(int))
        levels, spreads = [], []
        for permutation in range(count):
            null = permuted(np.random.default_rng(permutation))
            levels.append(_tightest(null.white, sizes, both_signs, mapper))
            spreads.append([fisher(np.vecdot(rows[1:], rows[:-1])).std() for rows in null])
        # A tight group has a smaller one within it that is as tight.
        highest = np.maximum.accumulate(np.max(levels, axis=0)[::-1])[::-1]
        return cls(sizes, fisher(np.maximum(highest, 1e-3)), np.mean(spreads, axis=0), count)

    def level(self, sizes: Integers, times: float = 1) -> Floats:
        """The tightness that groups of these sizes reach, or some times that on Fisher's scale."""
        logs = np.interp(np.log(sizes), np.log(self.sizes), np.log(self.levels))
        return np.tanh(times * np.exp(logs))

    def with_samples(self, share: float) -> "Chance":
        """About what a share of the samples would give."""
        levels = fisher(np.tanh(fisher(np.sqrt(np.tanh(self.levels))) / np.sqrt(share)) ** 2)
        return Chance(self.sizes, levels, self.spreads / np.sqrt(share), self.permutations)


def _tightest(vectors: Floats, sizes: Integers, both_signs: bool, mapper: Mapper) -> Floats:
    """For each size, the tightest group that a search finds.

    It starts from the tree's tightest branches of at least that size, and takes the genes nearest
    to their mean again and again. So it tries harder than any method whose modules it judges.
    """
    tree = average_linkage(vectors, mapper)
    order, starts = tree.leaves(), tree.starts
    nodes = np.arange(len(vectors), len(tree.sizes))
    nodes = nodes[np.argsort(-branch_tightness(vectors, tree, nodes), kind="stable")]

    def search(size: int) -> float:
        seeds = nodes[tree.sizes[nodes] >= size][:_STARTS]
        sums = np.array([vectors[order[starts[node] :][:size]].sum(axis=0) for node in seeds])
        for _ in range(_STEPS):
            products = sums @ vectors.T
            nearest = np.argpartition(abs(products) if both_signs else products, -size)[:, -size:]
            signs = np.sign(np.take_along_axis(products, nearest, axis=1))
            sums = (np.where(both_signs, signs, 1)[:, None] @ vectors[nearest])[:, 0]
        return float(tightness(sums, np.array(size)).max())

    return np.array([*mapper(search, sizes.tolist())])


class Evidence(NamedTuple):
    """One data set's genes, their null, and how many times that a module must reach."""

    profiles: Profiles
    chance: Chance
    margin: float = MARGIN

    @classmethod
    def of(cls, profiles: Profiles, chance: Chance) -> "Evidence":
        """In real data even unrelated genes correlate more widely than permuted ones, and slight
        groups that no other samples would give again pass the null. The pairs that go against each
        other show how much more, and the margin rises steeply with that, as far as `SURE`."""
        some = profiles.white[:: len(profiles.white) // _GENES_FOR_SPREAD + 1]
        products = fisher(some @ some.T)
        variance = (products**2).sum(where=products < 0) / max((products < 0).sum(), 1)
        wider = max(variance / max(chance.spreads[1] ** 2, 1e-12), 1)
        return cls(profiles, chance, float(min(MARGIN * wider**2, SURE)))

    def beats_chance(self, plain_sums: Floats, white_sums: Floats, sizes: Integers) -> Mask:
        """Whether each group does, less what it owes to its one most extreme sample."""
        second, first = np.partition(plain_sums**2, -2)[:, -2:].T
        whole = np.maximum(np.vecdot(plain_sums, plain_sums) - sizes, 1e-9)
        kept = np.maximum(1 - (first - second) / whole, 0)
        return kept * tightness(white_sums, sizes) > self.chance.level(sizes, self.margin)
