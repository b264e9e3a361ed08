"""From data sets with their nulls to modules, and how well those recur in other samples."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from netstore.algorithms.modules.linkage.cut import best_branches
from netstore.algorithms.modules.linkage.members import settled
from netstore.algorithms.modules.linkage.tightness import MARGIN, Evidence
from netstore.algorithms.modules.linkage.tree import Tree, average_linkage
from netstore.model import Floats, Integers, Mapper


class Found(NamedTuple):
    """Each gene's module or -1, the tree of all genes, and the data sets with the margins used."""

    labels: Integers
    tree: Tree
    sets: Sequence[Evidence]


def find_modules(sets: Sequence[Evidence], min_size: int, mapper: Mapper) -> Found:
    """The modules that hold in each of some data sets of the same genes."""
    tree = average_linkage(_side_by_side(sets), mapper)
    labels = settled(sets, best_branches(sets, tree, min_size), min_size, mapper)
    if labels.max() < 0 and any(data.margin > MARGIN for data in sets):
        # So that "no module" always means that none is tighter than permuted data give.
        sets = [data._replace(margin=MARGIN) for data in sets]
        labels = settled(sets, best_branches(sets, tree, min_size), min_size, mapper)
    return Found(labels, tree, sets)


def found_again(sets: Sequence[Evidence], parts: Sequence[Integers], min_size: int) -> Integers:
    """The labels that other samples give, with each part of the modules' genes linked on its own.

    That takes a fraction of the time of a whole tree. Any gene may still settle in any module.
    """
    labels = np.full(len(sets[0].profiles.white), -1)
    unrelated = labels < 0
    for genes in parts:
        unrelated[genes] = False
        part = [data._replace(profiles=data.profiles.of_genes(genes)) for data in sets]
        branches = best_branches(part, average_linkage(_side_by_side(part)), min_size)
        labels[genes] = np.where(branches < 0, -1, branches + labels.max() + 1)
    return settled(sets, labels, min_size, map, unrelated)


def _side_by_side(sets: Sequence[Evidence]) -> Floats:
    """Unit vectors whose products are the means of those in each data set."""
    return np.hstack([data.profiles.white for data in sets]) / np.float32(np.sqrt(len(sets)))
