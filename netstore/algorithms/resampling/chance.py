"""Tests of a result as a whole.

Genes of a module, and terms that overlap, are far from independent. So no test here counts them as
separate trials: each permutes the genes' names, which leaves all such structure as it is.
"""

from collections.abc import Sequence

import numpy as np

from netstore.model import Floats, Integers, Network

# The least p-value is then 0.005, and 0.05 is attained exactly.
PERMUTATIONS = 199


def overall_p(p_values: Sequence[float] | Floats) -> float | None:
    """For the hypothesis that every one of several tests is null (Simes 1986); None if no test."""
    ordered = np.sort(p_values)
    if not len(ordered):
        return None
    return float((ordered * len(ordered) / np.arange(1, len(ordered) + 1)).min())


def permutations(size: int, random: np.random.Generator, stratum: int | None = None) -> Integers:
    """The identity, and then `PERMUTATIONS` rows that permute each run of `stratum` places."""
    orders = np.tile(np.arange(size, dtype=np.int32), (1 + PERMUTATIONS, 1))
    for start in range(0, size, stratum or size or 1):
        part = orders[1:, start : start + (stratum or size)]
        random.permuted(part, axis=1, out=part)
    return orders


def permutation_p(statistics: Floats) -> float:
    """The share of `statistics` that reach the first, which is that of the identity."""
    # A sum taken in another order must still tie.
    return float(np.mean(statistics >= statistics[0] - 1e-9 * np.abs(statistics).max()))


def by_like_degree(
    genes: Integers, degree: Integers, random: np.random.Generator
) -> tuple[Integers, Integers]:
    """The genes in the order of their degree, and `permutations` among genes of like degree.

    Hubs are near everything and have many terms, which must not pass for a finding. A group's
    size grows as the root of the number of genes, so more genes give larger and narrower groups.
    """
    shuffled = random.permutation(genes)
    ordered = shuffled[np.argsort(degree[shuffled], kind="stable")]
    return ordered, permutations(len(genes), random, int(np.ceil(np.sqrt(len(genes)))))


def shared_neighbors_p(network: Network, genes: Integers) -> float:
    """Whether distinct `genes` share more neighbours than random genes of like degree.

    The statistic sums the cosine of their neighbourhoods over all pairs. A gene is among its own
    neighbours, so that an edge between two of them counts as well.
    """
    size, degree = len(network.genes), network.degree()
    ordered, orders = by_like_degree(np.arange(size), degree, np.random.default_rng(0))
    sets = ordered[orders[:, np.argsort(ordered)[genes]]]
    drawn, rows = np.unique(sets, return_inverse=True)
    upper = network.upper(np.ones(len(network.edges.a), np.int8))
    neighbors, weights = upper[drawn] + upper[:, drawn].T, 1 / np.sqrt(degree + 1.0)

    def squared_sum(members: Integers, at: Integers) -> float:
        summed, own = np.zeros(size), neighbors[at]
        summed[members] = weights[members]
        summed += np.bincount(own.indices, weights[members].repeat(np.diff(own.indptr)), size)
        return float(summed @ summed)

    return permutation_p(np.array([*map(squared_sum, sets, rows)]))


def shared_edges_p(observed: float, degrees: Sequence[tuple[Floats, Floats]]) -> float:
    """A bound on the chance that two networks share `observed` edges once the genes of one have
    been renamed at random. `degrees` has both networks' degrees, for each sign of edge.

    The count's mean and variance follow from the degrees (Mantel 1967). Its tail is long where
    there are few modules or few edges, so the bound is Cantelli's, 1 / (1 + z^2), which holds for
    any distribution. Where the same genes are hubs in both, the mean is raised to what random
    edges between genes of those degrees would share.
    """
    mean = deviation = 0.0
    for a, b in degrees:
        if not (a.any() and b.any()):
            continue
        ways = np.cumprod(len(a) - np.arange(4.0))[1:]  # to name two, three and four genes
        both = _edge_pairs(a) * _edge_pairs(b) * [2, 4, 1]
        renamed = a.sum() * b.sum() / ways[0] / 2
        variance = (both[ways > 0] / ways[ways > 0]).sum() / 4 - renamed**2
        rewired = ((a @ b) ** 2 - ((a * b) ** 2).sum()) / (2 * a.sum() * b.sum())
        mean += max(renamed, rewired)
        deviation += np.sqrt(max(variance, 0))
    excess = observed - mean
    return float(deviation**2 / (deviation**2 + excess**2)) if excess > 1e-6 else 1.0


def _edge_pairs(degree: Floats) -> Floats:
    """The ordered pairs of directed edges that are one edge, leave one gene, or do not touch."""
    ends, squares = degree.sum(), degree @ degree
    return np.array([ends, squares - ends, ends**2 - 4 * squares + 2 * ends])
