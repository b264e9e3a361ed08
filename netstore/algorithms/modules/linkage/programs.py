"""Grouping modules into the broad programmes that they are parts of."""

from collections.abc import Sequence

import numpy as np

from netstore.algorithms.measures.profiles import unit_rows
from netstore.algorithms.modules.linkage.tree import average_linkage
from netstore.model import Floats, Integers

# Below this, two modules share under a tenth of their variance.
_RELATED = 0.3
_BEYOND_CHANCE = 3


def programs_of(sums: Sequence[Floats], sizes: Integers, spread: float) -> Integers:
    """Each module's programme, from 0 for that with the most genes.

    `sums` has the modules' profiles in each data set, and `spread` is that of a correlation by
    chance. Programmes join while their modules are related on average, and beyond chance.
    """
    profiles = np.hstack([*map(unit_rows, sums)]) / np.sqrt(len(sums))
    tree = average_linkage(profiles)
    order = tree.leaves()
    is_apart = 1 - tree.heights() < max(_RELATED, np.tanh(_BEYOND_CHANCE * spread))
    programs = np.empty(len(sizes), int)
    programs[order] = np.cumsum([0, *is_apart])
    by_size = np.argsort(-np.bincount(programs, sizes), kind="stable")
    return np.argsort(by_size)[programs]
