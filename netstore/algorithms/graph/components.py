"""Connected components, and the genes that share a label."""

import numpy as np

from netstore.model import Integers


def components(size: int, a: Integers, b: Integers) -> Integers:
    """For each of `size` genes, the lowest position that the pairs a-b connect it to."""
    return linked(np.arange(size, dtype=np.int32), a, b)


def linked(roots: Integers, a: Integers, b: Integers) -> Integers:
    """The `components` that further pairs make of earlier ones.

    In each round a component goes to the lowest that it is paired with, so two rounds at least
    halve those that are still to be joined (Shiloach and Vishkin 1982).
    """
    while (apart := (a := roots.take(a)) != (b := roots.take(b))).any():
        a, b, roots = a[apart], b[apart], roots.copy()
        np.minimum.at(roots, np.maximum(a, b), np.minimum(a, b))
        while ((above := roots.take(roots)) != roots).any():
            roots = above
    return roots


def groups(labels: Integers, min_size: int = 1) -> list[Integers]:
    """The ascending positions that have each label: largest group first, then by first position."""
    order, sizes = np.argsort(labels, kind="stable"), np.bincount(labels)
    ends, kept = np.cumsum(sizes), np.flatnonzero(sizes >= min_size)
    kept = kept[np.lexsort((order[(ends - sizes)[kept]], -sizes[kept]))]
    return [order[ends[label] - sizes[label] : ends[label]] for label in kept]
