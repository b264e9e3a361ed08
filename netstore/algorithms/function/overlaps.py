"""The genes that each of some sets shares with each term, and how unlikely so many are."""

import math
from dataclasses import dataclass
from itertools import chain, pairwise
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from netstore.model import Floats, Integers, Mask


@dataclass(frozen=True)
class Overlaps:
    """`set`, `term` and `hits` have an entry for each pair with a hit, in order of set and term."""

    set: Integers
    term: Integers
    hits: Integers
    set_sizes: Integers
    _genes: Integers  # of all the pairs, one after another

    @classmethod
    def of(cls, sets: list[list[int]], row_of: Integers, matrix: csr_array, tested: Mask) -> Self:
        """`row_of` gives each gene its row of `matrix`, or -1. The first gene of a row counts."""
        n_genes, (n_rows, n_terms) = len(row_of), matrix.shape
        of_set = np.repeat(np.arange(len(sets)), [*map(len, sets)])
        of_set, gene = np.divmod(
            np.sort(of_set * n_genes + np.fromiter(chain(*sets), int)), n_genes
        )
        of_set, gene = of_set[row_of[gene] >= 0], gene[row_of[gene] >= 0]
        first = np.unique(of_set * n_rows + row_of[gene], return_index=True)[1]
        of_set, gene = of_set[first], gene[first]
        member, term = matrix[row_of[gene]].tocoo().coords
        # One number for a set, a term and a gene, so that one sort puts all in order.
        keys = (of_set[member] * n_terms + term) * n_genes + gene[member]
        pair, genes = np.divmod(np.sort(keys[tested[term]]), n_genes)
        starts = np.flatnonzero(np.diff(pair, prepend=-1))
        hits, sizes = np.diff(starts, append=len(pair)), np.bincount(of_set, minlength=len(sets))
        pair = pair[starts]
        return cls(pair // n_terms, pair % n_terms, hits, sizes, genes)

    def ranked(self, p_value: Floats, sizes: Integers, n_terms: int) -> tuple[Integers, Floats]:
        """The pairs by set, p-value and term size, and in that order each one's FDR.

        That is Benjamini and Hochberg's within the set, over `n_terms` tests, hit or not.
        """
        order, fdr = np.empty(len(p_value), np.int64), np.empty(len(p_value))
        for start, end in pairwise(np.searchsorted(self.set, np.arange(len(self.set_sizes) + 1))):
            order[start:end] = start + np.lexsort((sizes[start:end], p_value[start:end]))
            scaled = p_value[order[start:end]] * n_terms / np.arange(1, end - start + 1)
            fdr[start:end] = np.minimum.accumulate(scaled[::-1])[::-1]
        return order, np.minimum(fdr, 1)

    def genes(self, pairs: Integers, wanted: Mask) -> tuple[Integers, Integers]:
        """The hits of those `pairs` that are `wanted`, and where each pair's start among them."""
        counts = self.hits[pairs] * wanted
        starts = np.concatenate([[0], np.cumsum(counts)])
        shift = (np.cumsum(self.hits) - self.hits)[pairs] - starts[:-1]
        return starts, self._genes[np.repeat(shift, counts) + np.arange(starts[-1])]


def hypergeometric_tail(
    hits: Integers, size: Integers, draws: Integers, total: Integers | int
) -> Floats:
    """P(X >= hits), as the macro `hypergeom_p` gives it, for counts that are possible."""
    k, m, n, total = np.broadcast_arrays(
        *(np.asarray(x, np.int64) for x in (hits, size, draws, total))
    )
    # Up to the mean, the complement is the short sum.
    is_low, is_certain = k * total <= m * n, k <= np.maximum(m + n - total, 0)
    k, m = np.where(is_low, n - k + 1, k), np.where(is_low, total - m, m)
    k = np.where(is_certain, np.minimum(m, n), k)
    factorials = np.array([*map(math.lgamma, range(1, total.max(initial=0) + 2))])

    def log_ways(of: Integers, chosen: Integers) -> Floats:
        return factorials[of] - factorials[chosen] - factorials[of - chosen]

    log_first = log_ways(m, k) + log_ways(total - m, n - k) - log_ways(total, n)
    sums, at, term, step = np.ones(len(k)), np.arange(len(k)), np.ones(len(k)), 0
    while len(at):
        i = k[at] + step
        term *= (m[at] - i) * (n[at] - i) / ((i + 1) * (total[at] - m[at] - n[at] + i + 1))
        sums[at] += term
        goes_on = term > 1e-17 * sums[at]
        at, term, step = at[goes_on], term[goes_on], step + 1
    tail = np.exp(np.minimum(log_first + np.log(sums), 0))
    return np.where(is_certain, 1, np.where(is_low, 1 - tail, tail))
