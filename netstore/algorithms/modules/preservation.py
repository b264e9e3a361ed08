"""Whether a module of one data set is also one in another (Langfelder et al. 2011).

With r and kME from the reference, and r' and kME' from the test data, the statistics of density
are mean(kME'^2), abs(mean(sign(kME) kME')), mean(sign(r) r') and the mean adjacency, which is
abs(r')^6, or ((1 + r') / 2)^12 if signed. Those of connectivity are the correlations between the
data sets of kIM (a gene's summed adjacency), of kME (in absolute value) and of r. Each becomes a Z
against the same with random genes of the test data in the place of the module's.
"""

from typing import NamedTuple

import numpy as np

from netstore.algorithms.measures.measure import ratio
from netstore.algorithms.measures.profiles import average_ranks, centered, correlation, unit_rows
from netstore.algorithms.resampling.like_sets import LikeSets
from netstore.algorithms.samples.principal_components import leading_direction
from netstore.model import Floats, Integers

DENSITY = ("variance_explained", "sign_aware_kme", "sign_aware_correlation", "mean_adjacency")
CONNECTIVITY = ("cor_kim", "cor_kme", "cor_correlation")

# A spread below this share of the mean is the rounding error of float32.
_ROUNDING = 1e-5


class Preserved(NamedTuple):
    """One module's result. The arrays have the statistics of density, then of connectivity."""

    observed: Floats
    null_mean: Floats
    null_sd: Floats
    z: Floats
    random_z_summary: float


def profiles_of(values: Floats) -> Floats:
    """Rows whose products are correlations. A missing value counts as the gene's mean."""
    return unit_rows(centered(values)).astype(np.float32)


def preserved(
    reference: Floats,
    test: Floats,
    module: Integers,
    signed: bool,
    permutations: int,
    rng: np.random.Generator,
    random_sets: LikeSets | None = None,
) -> Preserved:
    """The rows `module` of two `profiles_of`, in which the same row is the same gene.

    A random set of as many genes is taken through the same steps, as a yardstick: where all genes
    correlate alike in both data sets, it is preserved too.
    """
    drawn = (random_sets or LikeSets.of_any(len(test))).like(module)
    sets = (module, drawn(rng))
    known = [_ReferenceSet(reference[rows], signed) for rows in sets]
    draws = np.empty((len(sets), 1 + permutations, len(DENSITY + CONNECTIVITY)))
    draws[:, 0] = [
        in_reference.against(_SetInDataset(test[rows], signed))
        for in_reference, rows in zip(known, sets, strict=True)
    ]
    for draw in range(1, 1 + permutations):
        others = _SetInDataset(test[drawn(rng)], signed)
        draws[:, draw] = [in_reference.against(others) for in_reference in known]

    of_module, random = draws
    return Preserved(
        of_module[0],
        of_module[1:].mean(axis=0),
        of_module[1:].std(axis=0, ddof=1),
        _z(of_module[0], of_module[1:]),
        float(summarized(_z(random[0], random[1:])).mean()),
    )


def summarized(statistics: Floats) -> Floats:
    """... x 7 to ... x 2: the medians over density and over connectivity, of what is defined."""
    parts = np.split(statistics, [len(DENSITY)], axis=-1)
    medians = [np.ma.median(np.ma.masked_invalid(part), axis=-1, keepdims=True) for part in parts]
    return np.concatenate([np.ma.filled(median, np.nan) for median in medians], axis=-1)


def median_ranks(observed: Floats) -> Floats:
    """For modules x 7 statistics, the mean of each module's two median ranks; 1 is the best."""
    return summarized(average_ranks(-observed.T).T).mean(axis=-1)


def _z(values: Floats, null: Floats) -> Floats:
    mean, sd = null.mean(axis=0), null.std(axis=0, ddof=1)
    return ratio(values - mean, np.where(sd > _ROUNDING * np.abs(mean), sd, 0))


class _SetInDataset:
    """What the statistics need of a set of genes in one data set."""

    def __init__(self, profiles: Floats, signed: bool) -> None:
        self.pairs = len(profiles) * (len(profiles) - 1)
        # The copy keeps NumPy from a symmetric routine, whose mirroring costs more than it saves.
        self.r = profiles @ profiles.T.copy()
        np.fill_diagonal(self.r, 0)
        base = np.square((1 + self.r) / 2 if signed else self.r)
        cubes = base * base * base if signed else base * base
        np.fill_diagonal(cubes, 0)
        self.kim = np.vecdot(cubes, cubes if signed else base).astype(np.float64)
        self.mean_r = _total(self.r, np.ones(len(profiles), np.float32)) / self.pairs
        self.variance_r = _total(self.r, self.r) / self.pairs - self.mean_r**2
        self.kme = profiles @ leading_direction(profiles)


class _ReferenceSet(_SetInDataset):
    def __init__(self, profiles: Floats, signed: bool) -> None:
        super().__init__(profiles, signed)
        self._signs = np.sign(self.r)

    def against(self, test: _SetInDataset) -> list[float]:
        covariance = _total(self.r, test.r) / self.pairs - self.mean_r * test.mean_r
        variances = self.variance_r, test.variance_r
        return [
            float(np.mean(test.kme**2)),
            abs(float(np.mean(np.sign(self.kme) * test.kme))),
            _total(self._signs, test.r) / self.pairs,
            test.kim.sum() / self.pairs,
            correlation(self.kim, test.kim),
            abs(correlation(self.kme, test.kme)),
            covariance / np.sqrt(np.prod(variances)) if min(variances) > _ROUNDING / 10 else np.nan,
        ]


def _total(left: Floats, right: Floats) -> float:
    return float(np.vecdot(left, right).sum(dtype=np.float64))
