"""Choosing the branches of a tree that explain the genes best."""

from collections.abc import Sequence

import numpy as np

from netstore.algorithms.modules.linkage.tightness import SURE, Evidence, branch_tightness
from netstore.algorithms.modules.linkage.tree import Tree
from netstore.model import Floats, Integers

# What a group that may owe half of its tightness to chance is worth beside one that is sure.
_WORTH_IF_UNSURE = 0.01


def worth(sets: Sequence[Evidence], tight: Sequence[Floats], sizes: Integers) -> Floats:
    """What each group adds to the log likelihood, beyond what chance would, where that is least.

    `tight` has the groups' tightness in each data set. A group that is at chance adds nothing.
    """
    worths = []
    for data, observed in zip(sets, tight, strict=True):
        above, sure = (
            _log_likelihood(observed, sizes) - _log_likelihood(data.chance.level(sizes, k), sizes)
            for k in (data.margin, SURE)
        )
        worths.append(np.maximum(np.maximum(sure, _WORTH_IF_UNSURE * above), 0))
    return np.min(worths, axis=0)


def _log_likelihood(tight: Floats, sizes: Integers) -> Floats:
    """Twice that of a sample if all pairs have this correlation, against independent genes."""
    tight = np.clip(tight, 0, 1 - 1e-6)
    others = np.subtract(sizes, 1, dtype=np.float64)
    return -others * np.log1p(-tight) - np.log1p(others * tight)


def best_branches(sets: Sequence[Evidence], tree: Tree, min_size: int) -> Integers:
    """Each leaf's branch, from 0, or -1: those that do not overlap and are worth most together."""
    n, nodes = len(tree.children) + 1, np.flatnonzero(tree.sizes >= min_size)
    own = np.zeros(len(tree.sizes))
    tight = [branch_tightness(data.profiles.white, tree, nodes) for data in sets]
    own[nodes] = worth(sets, tight, tree.sizes[nodes])

    best, joins = own.tolist(), nodes[nodes >= n]
    children = dict(zip(joins.tolist(), tree.children[joins - n].tolist(), strict=True))
    for node, (left, right) in children.items():
        best[node] = max(best[node], best[left] + best[right])

    order, labels = tree.leaves(), np.full(n, -1)
    count, waiting = 0, [len(best) - 1]
    while waiting:
        if best[node := waiting.pop()] == 0:
            continue
        if best[node] > own[node]:
            waiting += children[node]
        else:
            labels[order[tree.starts[node] :][: tree.sizes[node]]] = count
            count += 1
    return labels
