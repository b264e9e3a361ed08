"""Whether genes x samples are normal enough for the t test of their correlations."""

import math

import numpy as np

from netstore.algorithms.measures.measure import varying
from netstore.algorithms.measures.profiles import centered, unit_rows
from netstore.algorithms.measures.significance import TTest
from netstore.algorithms.measures.swaying_samples import SURE, TOLERATED, sway
from netstore.algorithms.measures.tiles import reaching
from netstore.model import Floats, Mask

# Limits on the work of shuffling, and how many shuffled pairs should fall in the tail.
_SHUFFLED_GENES, _SHUFFLED_PAIRS, _SHUFFLED_PRODUCTS = 1024, 1 << 26, 1 << 33
_IN_THE_TAIL = 500


def far_from_normal(values: Floats) -> Mask:
    """The genes that fail Shapiro and Francia's test (Royston 1993) at 0.01, corrected for their
    number."""
    from scipy import special  # the rank methods need none

    counts = np.where(varying(values), (~np.isnan(values)).sum(axis=1), 0)
    far = np.zeros(len(values), bool)
    for n in np.unique(counts[counts >= 5]):
        ordered = unit_rows(centered(np.sort(values[counts == n], axis=1)[:, :n]))
        expected = special.ndtri((np.arange(1, n + 1) - 0.375) / (n + 0.25))
        misfit = 1 - (ordered @ expected) ** 2 / (expected @ expected)
        u, v = math.log(n), math.log(math.log(n))
        mean, sd = -1.2725 + 1.0521 * (v - u), 1.0308 - 0.26758 * (v + 2 / u)
        far[counts == n] = misfit > math.exp(mean - sd * special.ndtri(0.01 / len(values)))
    return far


def t_test_holds(values: Floats) -> bool:
    """Whether the samples hardly sway Pearson's r and, with each gene's values shuffled, it reaches
    the far tail of the t test no more often than it should."""
    if sway(values).sum() > TOLERATED:
        return False
    random, n = np.random.default_rng(0), values.shape[1]
    deviations = centered(values[varying(values)])
    half = min(len(deviations) // 2, _SHUFFLED_GENES)
    pairs = min(_SHUFFLED_PAIRS, _SHUFFLED_PRODUCTS // n, 100 * len(deviations) ** 2)
    if pairs <= _IN_THE_TAIL:
        return True
    if (gaps := np.isnan(deviations)).any():
        drawn = random.normal(size=gaps.shape) * np.nanstd(deviations, axis=1, keepdims=True)
        deviations = centered(np.where(gaps, drawn, deviations))
    unit, rounds = unit_rows(deviations).astype(np.float32), -(-pairs // half**2)
    floor, reached = TTest(n).least_weight(_IN_THE_TAIL / (rounds * half**2)), 0
    for _ in range(rounds):
        shuffled = random.permuted(random.choice(unit, 2 * half, replace=False), axis=1)
        reached += len(reaching(shuffled[:half] @ shuffled[half:].T, floor, positive=False))
    return reached <= _IN_THE_TAIL + SURE * math.sqrt(_IN_THE_TAIL)
