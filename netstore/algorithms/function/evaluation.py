"""How well a network recovers hidden members of each term (EGAD; Ballouz et al. 2017).

A term's genes are dealt into three folds. Each fold is hidden in turn, every gene is scored from
the other two, and the AUROC is that of the hidden members against the term's non-members.
"""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np
from scipy.sparse import csr_array, diags_array

from netstore.algorithms.function import propagation
from netstore.model import Floats, Integers, Mapper, Memberships, indicator

FOLDS = 3
_TERMS_AT_ONCE = 32

# Takes the known members, a sparse row for each test, and gives scores as genes x tests.
Scorer: TypeAlias = Callable[[csr_array], Floats]


def among_annotated(weights: csr_array, memberships: Memberships) -> csr_array:
    """The absolute weights among the annotated genes, with a gene's probes merged into one."""
    to_rows = memberships.to_rows()
    merged = to_rows.T.tocsr() @ abs(weights) @ to_rows
    merged -= diags_array(merged.diagonal())
    merged.eliminate_zeros()
    merged.sort_indices()
    return merged


def deal_folds(members: csr_array, seed: int) -> Integers:
    """A fold for each entry of `members` (terms x genes), as even as each term's size allows."""
    random = np.random.default_rng(seed)
    folds = [random.permutation(size) % FOLDS for size in np.diff(members.indptr)]
    return np.concatenate(folds)


def voting(weights: csr_array) -> Scorer:
    """A gene's weight to known members, over its total weight."""
    transposed = propagation.row_normalized(weights).T.tocsr()
    return lambda known: propagation.vote(transposed, known)


def walking(weights: csr_array) -> Scorer:
    operator = propagation.row_normalized(weights)
    transposed = operator.T.tocsr()
    return lambda known: propagation.walk(operator, transposed, known)


def by_degree(weights: csr_array) -> Scorer:
    """The null that ignores the term: a gene with more edges ranks higher."""
    degree = np.diff(weights.indptr).astype(np.float32)
    return lambda known: np.broadcast_to(degree[:, None], known.shape[::-1])


def by_module(modules: csr_array) -> Scorer:
    """The share of known members among a gene's module mates; `modules` is genes x modules."""
    mates = np.maximum(modules @ (modules.sum(axis=0) - 1), 1)[:, None]
    return lambda known: (modules @ (known @ modules).T).toarray() / mates


def aurocs(score: Scorer, members: csr_array, folds: Integers, mapper: Mapper) -> Floats:
    """Each term's AUROC, averaged over the folds. `members` is terms x genes."""

    def block(first: int) -> Floats:
        starts = members.indptr[first : first + _TERMS_AT_ONCE + 1]
        genes, fold = members.indices[starts[0] : starts[-1]], folds[starts[0] : starts[-1]]
        n_terms = len(starts) - 1
        term = np.repeat(np.arange(n_terms), np.diff(starts))
        tests = np.concatenate([FOLDS * term + (fold + shift) % FOLDS for shift in range(1, FOLDS)])
        known = indicator(tests, np.tile(genes, FOLDS - 1), (FOLDS * n_terms, members.shape[1]))
        scores = score(known).T.copy()
        result = np.zeros(n_terms)
        for test, row in enumerate(scores):
            in_term = term == test // FOLDS
            hidden = genes[in_term & (fold == test % FOLDS)]
            result[test // FOLDS] += auroc(row[hidden], np.delete(row, genes[in_term]))
        return result / FOLDS

    return np.concatenate([*mapper(block, range(0, members.shape[0], _TERMS_AT_ONCE))])


def auroc(positives: Floats, negatives: Floats) -> float:
    """The chance that a positive outscores a negative, a tie counting half."""
    ordered = np.sort(negatives)
    below = np.searchsorted(ordered, positives, "left") + np.searchsorted(
        ordered, positives, "right"
    )
    return float(below.sum()) / (2 * len(positives) * len(negatives))
