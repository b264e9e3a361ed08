"""The known genes that vote for a gene under the learned method, and their weights.

A gene's voters are the annotated genes whose expression is most like its own. Their weights are
those of kernel ridge regression on these genes alone (local kriging),

    w = (K + ridge I)^-1 k,   k = exp(sharpness (r - 1)),

so that genes which say the same thing share one voice. Negative weights are dropped, and the rest
sum to 1. No weight depends on any gene's terms.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from netstore.algorithms.function.tally import solve_each
from netstore.algorithms.measures.profiles import unit_rows
from netstore.algorithms.measures.tiles import spans, true_at
from netstore.model import Floats, Integers, Mapper, Memberships
from netstore.parameters.prediction import MOST_VOTERS

# Accuracy is flat from 4 to 9 and from 0.3 to 1, with 18 samples as with several hundred.
_SHARPNESS, _RIDGE = 6, 0.5
_GENES_AT_ONCE = 128


class Voters(NamedTuple):
    """Genes x places: rows of the annotation, the heaviest first. An empty place weighs 0."""

    row: Integers
    weight: Floats
    similarity: Floats

    def matrix(self, n_rows: int) -> csr_array:
        """The weights, as genes x rows of the annotation."""
        filled = self.weight > 0
        starts = np.concatenate([[0], np.cumsum(filled.sum(axis=1))]).astype(np.int32)
        parts = self.weight[filled], self.row[filled], starts
        return csr_array(parts, shape=(len(self.row), n_rows))


@dataclass(frozen=True)
class Space:
    """Genes as vectors, the annotated among them, and who may not vote for whom.

    `vectors` is genes x features. A gene that is in every data set has length 1.
    `beside` is genes x genes, non-zero where one must not vote for the other.
    """

    vectors: Floats
    memberships: Memberships
    beside: csr_array

    @cached_property
    def coverage(self) -> Floats:
        """Each gene's share of the data sets, by their weight."""
        return np.einsum("ij,ij->i", self.vectors, self.vectors)

    @cached_property
    def known(self) -> Floats:
        """A vector for each row of the annotation: the mean direction of the gene's probes."""
        from_genes = self.memberships.to_rows().T.tocsr()
        length = (from_genes @ np.sqrt(self.coverage)) / np.maximum(from_genes.sum(axis=1), 1)
        return unit_rows(from_genes @ self.vectors) * length[:, None].astype(np.float32)

    @cached_property
    def barred(self) -> csr_array:
        """Genes x rows of the annotation: the gene itself, and those beside it."""
        to_rows = self.memberships.to_rows()
        return (to_rows + self.beside @ to_rows).sign().tocsr()

    def voters(self, genes: Integers, mapper: Mapper) -> Voters:
        known, barred, unit = self.known, self.barred, unit_rows(self.known)
        places = min(MOST_VOTERS, len(known))
        columns = known.T.copy()
        # Over the data sets that the gene is in, so that one which lacks it changes nothing.
        scale = 1 / np.where(self.coverage > 0, self.coverage, 1)[:, None]

        def block(span: slice) -> Voters:
            some = genes[span]
            alike = (self.vectors[some] * scale[some]) @ columns
            alike[barred[some].nonzero()] = -1
            row = _highest(alike, places)
            similarity = np.take_along_axis(alike, row, axis=1)
            weight = _kriged(unit.take(row, axis=0), similarity)
            order = np.argsort(-weight, axis=1, kind="stable")
            parts: tuple[np.ndarray, ...] = row.astype(np.int32), weight, similarity
            return Voters(*(np.take_along_axis(part, order, axis=1) for part in parts))

        blocks = mapper(block, spans(0, len(genes), _GENES_AT_ONCE))
        return Voters(*map(np.concatenate, zip(*blocks, strict=True)))


def side_by_side(sets: Sequence[Floats], weights: Sequence[float]) -> Floats:
    """One vector a gene, such that inner products are the weighted means of those in the sets."""
    shares = np.sqrt(np.divide(weights, sum(weights)), dtype=np.float32)
    return np.hstack([part * share for part, share in zip(sets, shares, strict=True) if share])


def kernel(similarity: Floats, sharpness: float) -> Floats:
    """exp(sharpness (r - 1)), written over its argument."""
    similarity -= 1
    similarity *= sharpness
    return np.exp(similarity, out=similarity)


def _highest(values: Floats, count: int) -> Integers:
    """The columns of each row's `count` highest values, in order of column.

    The `count`-th highest of the maxima of some groups of columns is a floor that few pass.
    """
    width = min(8 * count, values.shape[1])
    whole = values[:, : values.shape[1] // width * width]
    maxima = whole.reshape(len(values), -1, width).max(axis=1)
    cells = true_at(values >= np.partition(maxima, -count, axis=1)[:, -count, None])
    row, column = np.divmod(cells, values.shape[1])
    # Equal values, as of a gene that does not vary, go by their column.
    first = np.searchsorted(row, np.arange(len(values)))
    place = np.arange(len(row)) - first[row]
    passed = np.full((len(values), place.max() + 1), np.inf, np.float32)
    passed[row, place] = -values.take(cells)
    least = np.sort(passed, axis=1)[:, count - 1, None]
    is_tied, room = passed == least, count - (passed < least).sum(axis=1, keepdims=True)
    is_kept = (passed < least) | is_tied & (is_tied.cumsum(axis=1) <= room)
    return column[is_kept[row, place]].reshape(-1, count)


def _kriged(vectors: Floats, similarity: Floats) -> Floats:
    """The weights of genes x places, given the voters' vectors as genes x places x features."""
    alike = similarity > 1e-6
    among = kernel(vectors @ vectors.transpose(0, 2, 1).copy(), _SHARPNESS)
    if not alike.all():
        among *= alike[:, :, None] & alike[:, None, :]
    among += _RIDGE * np.eye(similarity.shape[1], dtype=np.float32)
    wanted = kernel(similarity.copy(), _SHARPNESS) * alike
    weight = np.maximum(solve_each(among.transpose(1, 2, 0).copy(), wanted.T.copy()).T, 0)
    total = weight.sum(axis=1, keepdims=True)
    return weight / np.where(total > 0, total, 1)
