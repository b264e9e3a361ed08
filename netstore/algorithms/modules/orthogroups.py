"""Two species' expression with a row for each orthogroup, so that a family counts once.

In the test data a row is the mean of the standardised copies: it follows a module if any copy
does, and no copy is chosen by the data that are to judge it. In the reference, a module is
represented by the most typical of its own copies. A mean of many copies is unlike a single gene,
so random sets are to match a module in its numbers of copies, by powers of two.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from netstore.algorithms.measures.profiles import centered, unit_rows
from netstore.algorithms.resampling.like_sets import LikeSets
from netstore.model import Floats, Integers


class Collapsed(NamedTuple):
    """`reference` and `test` have a row for each orthogroup, and then one for each further copy
    that represents a module. `modules` has each module's rows."""

    reference: Floats
    test: Floats
    modules: dict[str, Integers]
    sets: LikeSets


def collapsed(
    values: tuple[Floats, Floats],
    pairs: tuple[Integers, Integers],
    orthogroups: Integers,
    modules: Mapping[str, Integers],
) -> Collapsed:
    """`pairs` are rows of the two matrices, and `orthogroups` numbers them from 0 with no gap.
    `modules` have rows of the first matrix."""
    reference, test = (unit_rows(centered(matrix)) for matrix in values)
    firsts = pairs[0][np.unique(orthogroups, return_index=True)[1]]
    group_of = np.full(len(reference), -1)
    group_of[pairs[0]] = orthogroups
    copies, at = np.unique(pairs[1], return_index=True)
    by_group, n_copies = (
        copies[np.argsort(orthogroups[at], stable=True)],
        np.bincount(orthogroups[at]),
    )
    summed = np.add.reduceat(test[by_group], np.cumsum(n_copies) - n_copies)

    chosen = {
        module: _most_typical(reference, genes[group_of[genes] >= 0], group_of)
        for module, genes in modules.items()
    }
    genes = np.r_[firsts, np.setdiff1d(np.concatenate([firsts, *chosen.values()]), firsts)]
    row_of = np.full(len(reference), -1)
    row_of[genes] = np.arange(len(genes))
    strata = np.ceil(np.log2(n_copies)).astype(int)
    return Collapsed(
        reference[genes],
        summed[group_of[genes]],
        {module: row_of[own] for module, own in chosen.items()},
        LikeSets(strata[group_of[genes]], len(firsts)),
    )


def _most_typical(profiles: Floats, genes: Integers, group_of: Integers) -> Integers:
    """Of each orthogroup's genes, the one with the most squared correlation with all `genes`."""
    own = profiles[genes]
    ranked = genes[np.argsort(-np.vecdot(own @ (own.T @ own), own), kind="stable")]
    return np.sort(ranked[np.unique(group_of[ranked], return_index=True)[1]])
