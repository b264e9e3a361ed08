"""Which of the terms found for a gene, or a gene set, say the same thing."""

from collections.abc import Sequence, Set
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from netstore.algorithms.function.overlaps import hypergeometric_tail
from netstore.model import Floats, Integers, Mask

if TYPE_CHECKING:
    from scipy.sparse import csr_array

# Two terms with this Jaccard index of their hits rest on mostly the same genes.
_SAME_GENES = 0.5


class Significant(NamedTuple):
    """The enriched terms of some gene sets, with an entry for each set and term."""

    set: Integers
    term: Integers
    hits: Integers
    set_size: Integers
    term_size: Integers
    background: Integers
    fdr: Floats

    def leaders(self, genes: Sequence[Set[str]], ancestors: "csr_array", level: float) -> Integers:
        """For each entry, that which stands for it, given the `genes` that are its hits.

        That is the best earlier leader of its set that implies the term or rests on mostly the same
        genes, or else the entry itself.
        """
        implied, result = self._implied(ancestors, level), np.arange(len(genes))
        order = np.lexsort((self.term, self.term_size, -self._label_score(), self.set))
        for entries in np.split(order, np.flatnonzero(np.diff(self.set[order])) + 1):
            leaders: list[int] = []
            for entry in entries.tolist():
                for leader in leaders:
                    if (entry, leader) in implied or _are_alike(genes[entry], genes[leader]):
                        result[entry] = leader
                        break
                else:
                    leaders.append(entry)
        return result

    def _label_score(self) -> Floats:
        """As the macro of this name, which gives the reasons."""
        expected = self.set_size / self.background * self.term_size
        return -np.log10(np.maximum(self.fdr, 1e-300)) * np.log2((self.hits + 1) / (expected + 1))

    def _implied(self, ancestors: "csr_array", level: float) -> Set[tuple[int, int]]:
        """Pairs of an entry and one that implies it: a narrower term, or a broader one unless the
        narrow one is enriched even among its genes."""
        narrow, broad = _related(self.set, self.term, ancestors)
        counts = self.hits[narrow], self.term_size[narrow], self.hits[broad], self.term_size[broad]
        (tested,) = (counts[1] < counts[3]).nonzero()
        p_value, says_more = hypergeometric_tail(*(part[tested] for part in counts)), narrow < 0
        says_more[tested] = p_value * np.bincount(self.set)[self.set[narrow[tested]]] <= level
        pairs = np.r_[np.c_[broad, narrow], np.c_[narrow, broad][~says_more]]
        return {*zip(*pairs.T.tolist(), strict=True)}


def _are_alike(genes: Set[str], others: Set[str]) -> bool:
    shared = len(genes & others)
    return shared >= _SAME_GENES * (len(genes) + len(others) - shared)


def outranked(group: Integers, term: Integers, score: Floats, ancestors: "csr_array") -> Mask:
    """Which rows have, in their group, an ancestor or descendant with a higher score.

    On a tie the narrower term wins. `ancestors` is terms x terms, non-zero at a row's ancestors.
    """
    narrow, broad = _related(group, term, ancestors)
    result = np.zeros(len(term), bool)
    result[np.where(score[broad] > score[narrow], narrow, broad)] = True
    return result


def _related(group: Integers, term: Integers, ancestors: "csr_array") -> tuple[Integers, Integers]:
    """Pairs of rows of one group: one of a term, and one of its ancestor."""
    groups, group = np.unique(group, return_inverse=True)
    # Column 0 is for the terms that no row has.
    column = np.bincount(term, minlength=ancestors.shape[1]) > 0
    column = np.cumsum(column) * column
    row_of = np.full((len(groups), column.max(initial=0) + 1), -1, np.int32)
    row_of[group, column[term]] = np.arange(len(term))
    pairs = ancestors[term].tocoo()
    broad = row_of.take(group[pairs.row] * row_of.shape[1] + column[pairs.col])
    return pairs.row[broad >= 0], broad[broad >= 0]
