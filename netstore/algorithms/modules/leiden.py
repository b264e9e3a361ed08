"""The Leiden algorithm (Traag, Waltman and van Eck 2019), which maximises modularity:

    Q = sum over modules of  w_in / W - resolution * (strength / W)^2

where w_in sums the adjacency within a module, strength its rows, and W all of it.

scikit-network has one too, but it draws from C's `rand`, which no seed reaches.
"""

from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array

from netstore.algorithms.compiling import compiled
from netstore.algorithms.graph.components import components, groups
from netstore.model import Floats, Integers, Mapper

# Each pass starts from the last one's modules, and gains less.
_PASSES = 3
_BARELY = 0.1
# The parts of random links reach 0.8 to 1.1 times their estimate, and those of a transcriptome's
# large modules 1.8 or more. From a modularity of 0.3, parts are clear (Newman and Girvan 2004).
_BEYOND_RANDOM, _CLEAR = 1.5, 0.3
_SMALLEST_DIVIDED = 4
# A move must gain this part of the gene's strength, or rounding could move it to and fro.
_TOLERANCE = 1e-9


class _Level(NamedTuple):
    """A graph as the arrays of a CSR matrix, each node's module, and each module's strength."""

    starts: Integers
    neighbors: Integers
    weights: Floats
    strength: Floats
    penalty: float
    labels: Integers
    totals: Floats


def leiden_modules(
    adjacency: csr_array,
    resolution: float,
    max_size: int | None,
    seed: int,
    mapper: Mapper = map,
    needs_parts: bool = False,
) -> list[Integers]:
    """The positions of each module's genes, the largest module first.

    Modularity cannot see a module whose weight is small against that of the whole network
    (Fortunato and Barthelemy 2007). So, given a `max_size`, each module is taken as a network of
    its own, and is split if it is over that size or its parts are barely linked. A higher
    resolution for all would instead break up the modules that were small and whole already.
    With `needs_parts`, size alone does not split a module whose links are as good as random.
    """
    size = adjacency.shape[0]

    def divide(rows: Integers) -> list[Integers]:
        whole = len(rows) == size
        within = adjacency if whole else adjacency[rows][:, rows]
        labels = leiden(within, resolution, np.random.default_rng([seed, len(rows), rows[0]]))
        is_large = max_size and len(rows) > max_size
        if (
            whole
            or (is_large and (not needs_parts or _has_parts(within, labels)))
            or _barely_linked(within, labels)
        ):
            return [rows[part] for part in groups(labels)]
        return [rows]

    modules: list[Integers] = []
    waiting: list[Integers] = [np.arange(size)] if size else []
    while waiting:
        divided, waiting = list(mapper(divide, waiting)), []
        for parts in divided:
            for rows in parts:
                again = max_size and len(parts) > 1 and len(rows) >= _SMALLEST_DIVIDED
                (waiting if again else modules).append(rows)
    return sorted(modules, key=lambda rows: (-len(rows), rows[0]))


def _barely_linked(adjacency: csr_array, labels: Integers) -> bool:
    between, by_chance = _between(adjacency, labels)
    return between < _BARELY * by_chance


def _has_parts(adjacency: csr_array, labels: Integers) -> bool:
    """Whether the modularity is beyond that of random links, which can always be divided.

    With k links a gene, theirs is about 1 / sqrt(k) (Reichardt and Bornholdt 2006).
    """
    between, by_chance = _between(adjacency, labels)
    of_random = np.sqrt(adjacency.power(2).sum(axis=1)).sum() / adjacency.data.sum()
    return bool(by_chance - between > min(_BEYOND_RANDOM * of_random, _CLEAR))


def _between(adjacency: csr_array, labels: Integers) -> tuple[float, float]:
    """The share of the weight that lies between the parts, and what chance would put there."""
    between = np.repeat(labels, np.diff(adjacency.indptr)) != labels[adjacency.indices]
    total = adjacency.data.sum()
    shares = np.bincount(labels, adjacency.sum(axis=1)) / total
    return float(adjacency.data[between].sum() / total), float(1 - shares @ shares)


def leiden(adjacency: csr_array, resolution: float, random: np.random.Generator) -> Integers:
    """A label for each gene of a symmetric matrix of positive weights. Modules are connected."""
    size = adjacency.shape[0]
    labels: Integers = np.arange(size, dtype=np.int32)
    if not adjacency.nnz:
        return labels
    adjacency = adjacency.astype(np.float64, copy=False)
    for _ in range(_PASSES):
        labels = _one_pass(adjacency, labels, resolution / adjacency.data.sum(), random)
    rows = np.repeat(np.arange(size, dtype=np.int32), np.diff(adjacency.indptr))
    inside = (rows < adjacency.indices) & (labels[rows] == labels[adjacency.indices])
    return components(size, rows[inside], adjacency.indices[inside])


def _one_pass(
    graph: csr_array, labels: Integers, penalty: float, random: np.random.Generator
) -> Integers:
    """Move nodes, cut each module into well-connected parts, make those the nodes, and repeat."""
    node_of_gene: Integers = np.arange(len(labels))
    while True:
        size, strength = graph.shape[0], graph.sum(axis=1)
        labels = _renumbered(labels)
        totals: Any = np.bincount(labels, strength, size)
        # One signature, so that each loop is compiled once.
        rows = graph.indptr.astype(np.int64), graph.indices.astype(np.int32, copy=False)
        level = _Level(*rows, graph.data, strength, penalty, labels, totals)
        _move(level, random.permutation(size), *_scratch(size))
        parts: Integers = np.arange(size, dtype=np.int32)
        _refine(level, random.permutation(size), parts, strength.copy(), *_scratch(size))
        parts = _renumbered(parts)
        n_parts = int(parts.max()) + 1
        if n_parts == size:
            return labels[node_of_gene]
        member = csr_array((np.ones(size), parts, np.arange(size + 1, dtype=np.int32)))
        graph = member.T.tocsr() @ (graph @ member)
        of_part = np.empty(n_parts, np.int32)
        of_part[parts] = labels
        labels, node_of_gene = of_part, parts[node_of_gene]


def _renumbered(labels: Integers) -> Integers:
    return np.unique(labels, return_inverse=True)[1].astype(np.int32)


def _scratch(size: int) -> tuple[Floats, Floats, Integers]:
    """Working arrays for the compiled loops: numba is slow to compile an allocation."""
    return np.zeros(size), np.zeros(size), np.zeros(size + 1, np.int32)


@compiled()
def _move(
    level: _Level,
    queue: Integers,
    settled: Floats,
    toward: Floats,
    touched: Integers,
) -> None:
    """Move nodes to the module that gains most, revisiting only the neighbours of those moved."""
    starts, neighbors, weights, strength, penalty, labels, totals = level
    size = len(labels)
    front, waiting, vacant = 0, size, 0
    while waiting:
        node = queue[front]
        front, waiting = (front + 1) % size, waiting - 1
        settled[node] = 1
        count = 0
        for at in range(starts[node], starts[node + 1]):
            if neighbors[at] != node:
                label = labels[neighbors[at]]
                touched[count] = label
                count += toward[label] == 0
                toward[label] += weights[at]
        current, cost = labels[node], penalty * strength[node]
        totals[current] -= strength[node]
        best, most = current, toward[current] - cost * totals[current] + _TOLERANCE * strength[node]
        for at in range(count):
            label = touched[at]
            gain = toward[label] - cost * totals[label]
            if gain > most:
                best, most = label, gain
            toward[label] = 0
        if most < 0:  # no module gains, so the node moves to an empty one
            for _ in range(size):
                vacant = (vacant + 1) % size
                if cost * totals[vacant] < _TOLERANCE * strength[node]:
                    best = vacant
                    break
        totals[best] += strength[node]
        if best != current:
            labels[node] = best
            for at in range(starts[node], starts[node + 1]):
                other = neighbors[at]
                if settled[other] and labels[other] != best:
                    settled[other] = 0
                    queue[(front + waiting) % size] = other
                    waiting += 1


@compiled()
def _refine(
    level: _Level,
    order: Integers,
    parts: Integers,
    part_totals: Floats,
    outward: Floats,
    toward: Floats,
    touched: Integers,
) -> None:
    """Let each node that is still alone join the part of its module that gains most.

    Both must be tied to the rest of the module by at least the weight that chance would give.
    """
    starts, neighbors, weights, strength, penalty, labels, totals = level
    for node in range(len(labels)):
        for at in range(starts[node], starts[node + 1]):
            if neighbors[at] != node and labels[neighbors[at]] == labels[node]:
                outward[node] += weights[at]
    for node in order:
        total, cost = totals[labels[node]], penalty * strength[node]
        if part_totals[node] != strength[node] or outward[node] < cost * (total - strength[node]):
            continue
        count = 0
        for at in range(starts[node], starts[node + 1]):
            if neighbors[at] != node and labels[neighbors[at]] == labels[node]:
                part = parts[neighbors[at]]
                touched[count] = part
                count += toward[part] == 0
                toward[part] += weights[at]
        best, most, between = node, 0.0, 0.0
        for at in range(count):
            part = touched[at]
            gain, held = toward[part] - cost * part_totals[part], part_totals[part]
            if gain > most and outward[part] >= penalty * held * (total - held):
                best, most, between = part, gain, toward[part]
            toward[part] = 0
        if best != node:
            parts[node] = best
            part_totals[best] += strength[node]
            outward[best] += outward[node] - 2 * between
