"""From a prediction's evidence to the share of such predictions that were right.

A logistic model of the evidence puts held-out predictions in order, and a second adds how often
each term was right for other genes. They are then cut into bands, neighbours are pooled until the
share that is right rises from band to band (isotonic regression), and a new prediction gets the
share of its band. A gene's terms are right or wrong together, so the size of a band is its number
of genes.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from netstore.model import Floats, Integers, Mask

FEWEST_GENES = 50
# The chi-square of p = 0.001. Bands were cut where they differ most, so 0.05 would be too lax.
_DIFFERENT = 10.8
_MOST_STEPS = 5000
_ROWS_TO_FIT = 60_000
# Right predictions added to both sides of a track record, so that a short one says little.
_PRIOR = 10


def evidence(
    strength: Floats, share: Floats, hits: Integers | None, base_rate: Floats, kinds: Sequence[Mask]
) -> list[Floats]:
    """Features of any vote: how strong it is, how large, how common the term, and of what kind.

    Expression tells the place of a gene in the cell far better than its process. Without `kinds`,
    places would lend their precision to processes.
    """
    support, rarity = log_odds_of(share), log_odds_of(base_rate)
    plain = [np.ones_like(support), strength, support, rarity]
    by_kind = [kind * feature for kind in kinds for feature in plain[:3]]
    voters = [] if hits is None else [np.log(hits, dtype=np.float32)]
    by_support = [feature * support for feature in (strength, *voters)]
    return [*plain, *voters, *by_support, strength * rarity, *by_kind]


def to_fit(chance: Floats) -> Mask:
    """A sample of predictions, drawn by a first guess of their `chance`.

    Nearly all are long shots, and a model of a fair sample would be poor for the few that are used.
    """
    if len(chance) <= _ROWS_TO_FIT:
        return np.ones(len(chance), bool)
    draw = np.random.default_rng(0).random(len(chance), np.float32) / np.maximum(chance, 1e-6)
    return draw <= np.partition(draw, _ROWS_TO_FIT)[_ROWS_TO_FIT]


@dataclass(frozen=True)
class Calibration:
    coefficients: Floats
    cuts: Floats  # between the bands
    right: Floats  # in each band
    count: Floats
    n_genes: Integers

    @property
    def precision(self) -> Floats:
        """Of each band, with one right gene and one wrong added: 3 of 3 is not certainty."""
        return (self.right / self.count * self.n_genes + 1) / (self.n_genes + 2)

    def __call__(self, features: Floats) -> Floats:
        return self.precision[np.searchsorted(self.cuts, self.coefficients @ features, "right")]


def calibrate(features: Floats, right: Mask, gene: Integers, fitted: Mask) -> Calibration:
    """Fit to at least one held-out prediction; `right` says which were true, and for what gene.

    `features` has a column a prediction: 1, its strength and any track record. The `fitted`
    predictions give their order, and all of them the bands.
    """
    coefficients = logistic(features[:, fitted], right[fitted])
    # Evidence counts for a term, never against. A track record that seems to has given away the
    # answer that was left out of it.
    coefficients[2:] = np.maximum(coefficients[2:], 0)
    risk = coefficients @ features
    order = np.argsort(risk)
    risk, right, gene = risk[order], right[order], gene[order]
    # Equal evidence is never divided.
    steps = np.unique(np.searchsorted(risk, risk[:: -(-len(risk) // _MOST_STEPS)]))
    n_right, count = np.add.reduceat(right, steps, dtype=float), np.diff(steps, append=len(risk))
    starts = _of_enough_genes(steps[_pooled_starts(n_right, count.astype(float))], right, gene)
    n_right, count = np.add.reduceat(right, starts, dtype=float), np.diff(starts, append=len(risk))
    cuts = (risk[starts[1:] - 1].astype(float) + risk[starts[1:]]) / 2
    n_genes = np.array([*map(_n_genes, np.split(gene, starts[1:]))])
    return Calibration(coefficients, cuts, n_right, count, n_genes)


@dataclass(frozen=True)
class TrackRecord:
    """For each term, how many of its held-out predictions were right, and how many were expected.

    Expression tells more of some terms than of others, whatever the evidence for one gene.
    """

    right: Floats
    expected: Floats

    @classmethod
    def of(cls, log_odds: Floats, right: Mask, term: Integers, n_terms: int) -> Self:
        counts = right, chance_of(log_odds)
        return cls(*(np.bincount(term, count, n_terms).astype(float) for count in counts))

    def added_to(self, log_odds: Floats, term: Integers, counted: Mask, right: Mask) -> Floats:
        """Features with the log of that ratio, less the predictions that were `counted` in it."""
        n_right = np.maximum(self.right[term] - (counted & right), 0)
        expected = np.maximum(self.expected[term] - counted * chance_of(log_odds), 0)
        record = np.log((n_right + _PRIOR) / (expected + _PRIOR))
        return np.stack([np.ones_like(record), log_odds, record])


def _of_enough_genes(starts: Integers, right: Mask, gene: Integers) -> Integers:
    """Join each band of few genes to the one below, unless even those few show that it differs."""
    edges = [*starts.tolist(), len(gene)]
    for at in range(len(starts) - 1, 0, -1):
        bands = slice(edges[at - 1], edges[at]), slice(edges[at], edges[at + 1])
        sizes = np.array([_n_genes(gene[band]) for band in bands])
        shares = np.array([right[band].mean() for band in bands])
        common = sizes @ shares / sizes.sum()
        deviance = 2 * sizes @ (_surprise(shares, common) + _surprise(1 - shares, 1 - common))
        # The lowest band has none below it, and joins the one above.
        if min(sizes if at == 1 else sizes[1:]) < FEWEST_GENES and deviance < _DIFFERENT:
            del edges[at]
    return np.array(edges[:-1])


def _surprise(shares: Floats, expected: float) -> Floats:
    return shares * np.log(np.maximum(shares, 1e-300) / max(expected, 1e-300))


def _n_genes(genes: Integers) -> int:
    """As many as would tell the same if each had equally many rows (Kish's effective number)."""
    return round(len(genes) ** 2 / int(np.square(np.bincount(genes)).sum()))


def _pooled_starts(n_right: Floats, count: Floats) -> Integers:
    """The first band of each pool, such that the share that is right rises from pool to pool."""
    pools: list[tuple[int, float, float]] = []
    for band in np.flatnonzero(count).tolist():
        start, right, size = band, float(n_right[band]), float(count[band])
        # Products of counts are exact, where equal shares could differ by rounding.
        while pools and pools[-1][1] * size >= right * pools[-1][2]:
            start, right_below, size_below = pools.pop()
            right, size = right + right_below, size + size_below
        pools.append((start, right, size))
    return np.array([start for start, *_ in pools])


def logistic(features: Floats, outcome: Mask) -> Floats:
    """Ridge-penalised logistic regression by Newton's method, halving a step that overshoots.

    `features` is features x cases.
    """
    # The curvature only steers the steps, so single precision will do for it.
    rough, features = features.astype(np.float32, order="C"), features.astype(np.float64, order="C")

    def loss(coefficients: Floats) -> tuple[float, Floats]:
        risk = coefficients @ features
        softplus = np.maximum(risk, 0) + np.log1p(np.exp(-np.abs(risk)))
        return float(softplus.sum() - risk @ outcome + coefficients @ coefficients / 2), risk

    coefficients = np.zeros(len(features))
    present, risk = loss(coefficients)
    for _ in range(50):
        chance = chance_of(risk)
        scaled = rough * np.sqrt(chance * (1 - chance), dtype=np.float32)
        curvature = scaled @ scaled.T + np.eye(len(coefficients))
        slope = features @ (outcome - chance) - coefficients
        step = np.linalg.solve(curvature, slope)
        if step @ slope < 1e-3:  # twice the log likelihood that is still to be gained
            break
        while (tried := loss(coefficients + step))[0] > present:
            step /= 2
        coefficients, (present, risk) = coefficients + step, tried
    return coefficients


def chance_of(log_odds: Floats) -> Floats:
    return 0.5 + 0.5 * np.tanh(log_odds / 2)


def log_odds_of(share: Floats) -> Floats:
    clipped = np.clip(share, 1e-6, 0.99)
    return np.log(clipped / (1 - clipped))
