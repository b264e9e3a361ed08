"""Turning each gene's values into the vector whose cosines are its correlations.

Matrices are genes x samples, with NaN where a value is missing.
"""

from statistics import NormalDist

import numpy as np

from netstore.algorithms.measures.measure import ratio, varying
from netstore.model import Floats

# So many values are ranked at a time, whose working copies then stay in the cache.
_CACHED = 1 << 15


def average_ranks(values: Floats) -> Floats:
    """Ranks from 1 within each row; equal values share the mean of theirs."""
    ranks, step = np.empty(values.shape), max(1, _CACHED // max(values.shape[1], 1))
    for start in range(0, len(values), step):
        _rank(values[start : start + step], ranks[start : start + step])
    return ranks


def _rank(values: Floats, ranks: Floats) -> None:
    width = values.shape[1]
    order = np.argsort(values, axis=1) + width * np.arange(len(values))[:, None]
    ordered = values.take(order)
    opens = np.ones(values.shape, dtype=bool)
    opens[:, 1:] = ordered[:, 1:] != ordered[:, :-1]
    places = np.tile(np.arange(1.0, width + 1), (len(values), 1))
    if len(tied := np.flatnonzero(~opens.all(axis=1))):
        starts = np.flatnonzero(opens[tied])
        lengths = np.diff(starts, append=len(tied) * width)
        places[tied] = np.repeat(starts % width + (lengths + 1) / 2, lengths).reshape(-1, width)
    ranks.ravel()[order] = places
    ranks[np.isnan(values)] = np.nan


def normal_scores(ranks: Floats) -> Floats:
    """The normal quantile at (rank - 0.5) / n, with n the gene's own number of values.

    Their correlation is the Gaussian rank correlation (Boudt et al. 2012).
    """
    counts, scores = (~np.isnan(ranks)).sum(axis=1), np.full(ranks.shape, np.nan)
    for n in np.unique(counts):
        # Average ranks are multiples of a half, so there are few distinct scores.
        table = [np.nan, *(NormalDist().inv_cdf(step / (2 * n)) for step in range(1, 2 * n))]
        steps = np.fmax(2 * ranks[counts == n] - 1, 0).astype(np.intp)
        scores[counts == n] = np.take(table, steps)
    return scores


def centered(values: Floats) -> Floats:
    """Each row less its mean. A constant row becomes zeros."""
    means = values.sum(axis=1) / np.intp(max(values.shape[1], 1))
    gapped = values[has_gap := np.isnan(means)]
    present = ~np.isnan(gapped)
    means[has_gap] = gapped.sum(axis=1, where=present) / np.maximum(present.sum(axis=1), 1)
    deviations = values - means[:, None]
    deviations[~varying(values)] *= 0
    return deviations


def correlation(x: Floats, y: Floats) -> float:
    """Pearson's r of two complete vectors; NaN if either is constant."""
    x, y = centered(np.array([x, y], np.float64))
    return float(ratio(x @ y, np.sqrt((x @ x) * (y @ y))))


def biweighted(values: Floats) -> Floats:
    """(x - median) (1 - u^2)^2, with u = (x - median) / (9 MAD), and 0 where abs(u) >= 1.

    A row whose MAD is 0 is centred on its mean, as for Pearson (Langfelder and Horvath 2012).
    """
    deviations = values - medians(values)
    mad = medians(np.abs(deviations))
    weighted = deviations * np.maximum(1 - ratio(deviations, 9 * mad) ** 2, 0) ** 2
    return np.where((mad > 0) & varying(values)[:, None], weighted, centered(values))


def medians(values: Floats) -> Floats:
    """Of each row, as a column."""
    counts = (~np.isnan(values)).sum(axis=1, keepdims=True)
    middle = np.hstack([(counts - 1) // 2, counts // 2])
    return np.take_along_axis(np.sort(values, axis=1), middle, axis=1).mean(axis=1, keepdims=True)


def unit_rows(vectors: Floats) -> Floats:
    """Rows scaled to length 1, with 0 for a missing value. A row of zeros stays so."""
    squares = np.einsum("ij,ij->i", vectors, vectors)
    if np.isnan(squares).any():
        return unit_rows(np.where(np.isnan(vectors), 0.0, vectors))
    return vectors / np.sqrt(np.where(squares > 0, squares, 1))[:, None]


def whitened(vectors: Floats) -> Floats:
    """U sqrt(S), where U S V' is the singular value decomposition of the unit rows.

    The few components that dominate expression data, such as cell composition and batch, then
    weigh less against the many small ones. A missing value counts as the gene's centre.
    """
    unit = unit_rows(vectors)
    if unit.shape[0] < unit.shape[1]:
        # The same inner products in fewer columns.
        unit = unit @ np.linalg.qr(unit.T).Q
    squares, directions = np.linalg.eigh(unit.T @ unit)
    kept = squares > 1e-10 * squares[-1]
    return unit @ (directions[:, kept] * squares[kept] ** -0.25)
