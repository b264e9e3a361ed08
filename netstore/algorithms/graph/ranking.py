"""The random walk with restart (Koehler et al. 2008), as GCEN defines it."""

import numpy as np

from netstore.model import Floats, Integers, Mapper, Network

# For the scores that are stored, and for those that only place a seed that was left out.
_TOLERANCE, _ROUGH = 1e-10, 1e-6
# Each is a walk. With more seeds than this, they are left out in as many groups.
_MOST_FOLDS = 10


class RestartWalk:
    """Gives the p, summing to 1, for which p = restart * seeds + (1 - restart) * W p.

    W is the absolute adjacency with its columns scaled to sum to 1. A walker on a gene with no
    edge can only restart. With p = D x, for the strengths D, the system (D - (1 - restart) A) x =
    restart * seeds is symmetric and positive definite, so conjugate gradients solve it in a third
    of the steps that walking takes, and far fewer at a low restart. They stop when one more step
    of the walk would change p by less than a tolerance in L1.
    """

    def __init__(
        self, network: Network, restart: float, weighted: bool, mapper: Mapper = map
    ) -> None:
        weight = network.edges.weight
        sizes = np.abs(weight, dtype=np.float64) if weighted else np.ones(len(weight))
        # One triangle and its transposed view: half the memory, and nothing to sort.
        upper = network.upper(sizes)
        self._triangles, self._restart, self._mapper = (upper, upper.T), restart, mapper
        self._strength = self._spread(np.ones((1, len(network.genes))))
        self._strength[self._strength == 0] = 1

    def _spread(self, values: Floats) -> Floats:
        """Of walks x genes. One pass over the edges serves them all."""
        by_gene = np.ascontiguousarray(values.T)
        upper, lower = self._mapper(lambda triangle: triangle @ by_gene, self._triangles)
        return (upper + lower).T

    def __call__(self, seeds: Floats) -> Floats:
        return self._solved(seeds[None], np.array([_TOLERANCE]))[0]

    def leaving_out(self, seeds: Floats, gene_of: Integers) -> tuple[Floats, Floats]:
        """The scores, and for each seed how many of the other genes score above it in a walk from
        the other seeds.

        A tie counts half. `gene_of` numbers the seeds' genes from 0, as probes of one leave
        together. There must be two.
        """
        rows, fold_of = np.flatnonzero(seeds), gene_of % _MOST_FOLDS
        starts = np.tile(seeds, (fold_of.max() + 2, 1))
        starts[fold_of, rows] = 0
        *without, scores = self._solved(starts, np.array([*[_ROUGH] * len(starts[1:]), _TOLERANCE]))
        above = np.zeros(len(rows))
        for fold, rest in enumerate(without):
            above[fold_of == fold] = n_above(rest[rows[fold_of == fold]], rest[seeds == 0])
        return scores, above

    def _solved(self, seeds: Floats, tolerances: Floats) -> Floats:
        strength, residual = self._strength, self._restart * seeds / seeds.sum(1, keepdims=True)
        solution, direction = np.zeros(seeds.shape), residual / strength
        error, walks = np.vecdot(residual, direction)[:, None], np.arange(len(seeds))
        while (going := np.abs(residual).sum(axis=1) >= tolerances[walks]).any():
            walks, residual, direction, error = (
                x[going] for x in (walks, residual, direction, error)
            )
            change = strength * direction - (1 - self._restart) * self._spread(direction)
            step = error / np.vecdot(direction, change)[:, None]
            solution[walks] += step * direction
            residual -= step * change
            scaled, previous = residual / strength, error
            error = np.vecdot(residual, scaled)[:, None]
            direction = scaled + error / previous * direction
        scores = np.maximum(strength * solution, 0)
        return scores / scores.sum(axis=1, keepdims=True)


def n_above(scores: np.ndarray, others: np.ndarray) -> Floats:
    """How many of the others are above each score, a tie counting half."""
    ordered = np.sort(others)
    below = np.searchsorted(ordered, scores) + np.searchsorted(ordered, scores, "right")
    return len(others) - below / 2
