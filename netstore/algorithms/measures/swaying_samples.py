"""Finding the samples that sway correlations enough to make edges on their own."""

import math

import numpy as np

from netstore.algorithms.measures.measure import ratio, varying
from netstore.algorithms.measures.profiles import centered, unit_rows
from netstore.algorithms.measures.tiles import spans
from netstore.model import Floats, Integers, Mask

# The standard deviations by which a correlation must stand out among millions of pairs.
_FAR_TAIL = 6
# By how much one sample may raise the number of chance edges, as a share of it.
TOLERATED = 1 / 3
# The standard errors from which a feature of the data is not put down to chance.
SURE = 4
# A sample is alone if its squared distance to its second nearest is this many times the median.
_APART = 1.2
_TYPICAL_OF = 100
# Fewer genes say nothing of a sample as a whole.
_FEWEST_GENES = 20
# So many values are worked on at a time, which then stay in the cache.
_CACHED = 1 << 16


def sway(values: Floats) -> Floats:
    """For each sample of genes x samples, the share by which it raises the number of chance edges.

    If its squared standard scores are m standard deviations above the rest on average, pairs reach
    a given r about 1 + (m r)^2 times as often. It is 0 where m may be chance.
    """
    genes, squares, fourths = sums = np.zeros((3, values.shape[1]))
    for rows in spans(0, len(values), max(1, _CACHED // values.shape[1])):
        scores, present = _standardized(values[rows])
        scores *= scores
        sums += present.sum(axis=0), scores.sum(axis=0), np.einsum("ij,ij->j", scores, scores)
    if np.count_nonzero(varying(values)) < _FEWEST_GENES:
        return np.zeros(values.shape[1])
    spread = math.sqrt(max(fourths.sum() / genes.sum() - (squares.sum() / genes.sum()) ** 2, 0))
    excess = ratio(squares - genes, genes * (spread + 1e-9))
    squared_r = -math.expm1(-(_FAR_TAIL**2) / values.shape[1])
    return np.where(excess * np.sqrt(genes) > SURE, excess**2 * squared_r, 0)


def _standardized(values: Floats) -> tuple[Floats, Mask]:
    """The standard scores of the genes that vary, with 0 for a gap, and where there is none."""
    deviations = centered(values[varying(values)])
    present = ~np.isnan(deviations)
    return unit_rows(deviations) * np.sqrt(present.sum(axis=1, keepdims=True)), present


def most_outlying(n_samples: int) -> int:
    return max(1, n_samples // 5)


def outlying_samples(ranks: Floats) -> Integers:
    """The samples that sway the genes' ranks, or their values, and are like no two others, as the
    samples of a tissue would be."""
    n, swayed = ranks.shape[1], sway(ranks)
    extreme = np.flatnonzero(swayed > TOLERATED)
    if not len(extreme):
        return extreme
    ranks, present = _standardized(ranks)
    squares = ranks**2

    def to_second_nearest(some: Integers) -> Floats:
        weights = present.astype(np.float64)
        sums = squares[:, some].T @ weights + weights[:, some].T @ squares
        sums -= 2 * ranks[:, some].T @ ranks
        # The nearest of all is the sample itself.
        return np.sort(ratio(sums, weights[:, some].T @ weights), axis=1)[:, 2]

    typical = np.ma.masked_invalid(to_second_nearest(np.arange(0, n, -(-n // _TYPICAL_OF))))
    alone = extreme[to_second_nearest(extreme) > _APART * np.ma.median(typical)]
    return np.sort(alone[np.argsort(-swayed[alone], kind="stable")[: most_outlying(n)]])
