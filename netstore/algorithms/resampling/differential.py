"""Differential co-expression between two groups of samples, for all pairs of genes.

A pair's statistic is Fisher's z = (atanh r1 - atanh r2) / sqrt(v / (n1 - 3) + v / (n2 - 3)), with
v = 1 for Pearson and 1.06 for Spearman (Fieller et al. 1957). Its normal distribution assumes
normal values, and Benjamini-Hochberg assumes that pairs do not err together. Expression data meet
neither, so the FDR can be taken from permuted labels (Tusher et al. 2001).
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
from scipy import special

from netstore.algorithms.measures.measure import Genes, Measure, PairTest, Presence, ratio
from netstore.algorithms.measures.methods import prepare
from netstore.algorithms.measures.significance import UnequalTest
from netstore.algorithms.measures.tiles import count_pairs, pairs_at, reaching, strips, upper_tiles
from netstore.algorithms.resampling.relabelling import Relabelling, SampleGroups
from netstore.model import Floats, Integers, Mapper, Mask, lost_df
from netstore.parameters.network import FEWEST_SAMPLES, Method, NetworkParameters

_VARIANCE = {"pearson": 1.0, "spearman": 1.06}
# A correlation counts as at most this, so that identical genes have a finite z.
_LARGEST_R = 1 - 2.0**-16
# Cut-offs on abs(z) are tried in steps of 0.01, up to where the normal tail underflows.
_PER_UNIT, _STEPS = 100, 4000


class DifferingPairs(NamedTuple):
    """Pairs of gene positions with `a < b`, sorted. `strength` is what cut-offs are set on."""

    a: Integers
    b: Integers
    r_1: Floats
    r_2: Floats
    z: Floats
    strength: Floats

    def take(self, which: Integers | Mask) -> "DifferingPairs":
        """Some of the pairs."""
        a, b, *values = self
        return DifferingPairs(a[which], b[which], *(column[which] for column in values))


class DifferenceMeasure(Measure):
    """Fisher's z as a measure, so that it is tiled and corrected like any other.

    A pair's strength is abs(z); if `filled` is given, it is the smaller of that in the two.
    `ranked` says that the values are ranks already, if the method takes ranks.
    """

    def __init__(
        self,
        groups: SampleGroups,
        method: Method,
        filled: "DifferenceMeasure | None" = None,
        ranked: bool = False,
    ) -> None:
        plain = NetworkParameters(method="pearson" if ranked else method, whiten=False)
        self.size = len(groups[0].values)
        self._measures = [prepare(group.values, plain) for group in groups]
        self._presences = [
            Presence(group.values, FEWEST_SAMPLES, lost_df(group.covariates, group.is_permuted))
            for group in groups
        ]
        self._variance, self._filled = _VARIANCE[method], filled

    def tile(self, rows: Genes, columns: Genes) -> Floats:
        return self._tiles(rows, columns)[2]

    def test(self) -> PairTest:
        return _NormalTest()

    def strip(self, rows: slice, floor: float) -> DifferingPairs:
        """The pairs of a strip whose strength is at least `floor`."""
        parts = [
            (*pairs_at(cells, rows, columns), *(tile.take(cells) for tile in tiles))
            for columns, cells, tiles in self._reaching(rows, floor)
        ]
        fields = [np.concatenate(column) for column in zip(*parts, strict=True)]
        # Within a row the tiles are already in order.
        order = np.argsort((fields[0] - rows.start).astype(np.uint16), kind="stable")
        return DifferingPairs(*fields).take(order)

    def counts(self, rows: slice, first_step: int) -> Integers:
        """How many pairs of a strip reach each cut-off from `first_step` on."""
        reached = self._reaching(rows, _floor_of(first_step))
        return _at_each_step(tiles[-1].take(cells) for _, cells, tiles in reached)

    def screened_counts(self, rows: slice, first_step: int) -> Integers:
        """The same for complete data, several times faster, to the precision of float32.

        Only pairs that may count get a logarithm, as tanh(atanh r1 - atanh r2) is
        (r1 - r2) / (1 - r1 r2).
        """
        error = float(self._error(rows, rows))
        floor = float(np.tanh(_floor_of(first_step) * error)) - 1e-3
        correlations: list[Floats] = []

        def source(rows: slice, columns: slice) -> Floats:
            correlations[:] = first, second = [
                measure.screen(rows, columns) for measure in self._measures
            ]
            gap, bound = first - second, first * second
            bound *= floor
            return np.add(np.abs(gap, out=gap), bound, out=gap)

        reached = (reaching(tile, floor, True) for _, tile in upper_tiles(self, rows, source))
        gaps = (_atanh_gap(*(r.take(cells) for r in correlations)) for cells in reached)
        return _at_each_step(np.abs(gap) / error for gap in gaps if error > 0)

    def _reaching(
        self, rows: slice, floor: float
    ) -> Iterator[tuple[slice, Integers, list[Floats]]]:
        """Each tile's columns, its cells that reach `floor`, and its r1, r2, z and strength."""
        tiles: list[Floats] = []

        def source(rows: slice, columns: slice) -> Floats:
            tiles[:] = self._tiles(rows, columns)
            strength = np.abs(tiles[2])
            if self._filled is not None:
                np.minimum(strength, np.abs(self._filled.tile(rows, columns)), out=strength)
            return strength

        for columns, strength in upper_tiles(self, rows, source):
            yield columns, reaching(strength, floor, positive=True), [*tiles, strength]

    def _tiles(self, rows: Genes, columns: Genes) -> list[Floats]:
        first, second = (measure.tile(rows, columns) for measure in self._measures)
        return [first, second, _atanh_gap(first, second) / self._error(rows, columns)]

    def _error(self, rows: Genes, columns: Genes) -> Floats:
        variances = []
        for presence in self._presences:
            n = np.asarray(
                presence.samples if presence.complete else presence.of_tile(rows, columns), float
            )
            variances.append(ratio(np.array(self._variance), n - presence.lost_df - 3))
        return np.sqrt(variances[0] + variances[1])


def _atanh_gap(first: Floats, second: Floats) -> Floats:
    first, second = (np.clip(r, -_LARGEST_R, _LARGEST_R) for r in (first, second))
    return np.log((1 + first) * (1 - second) / ((1 - first) * (1 + second))) / 2


def normal_p(z: Floats) -> Floats:
    """Two-sided."""
    return 2 * special.ndtr(-np.abs(z))


class _NormalTest(UnequalTest):
    def key(self, a: Integers, b: Integers, weight: Floats) -> Floats:
        return normal_p(weight)

    def least_weight(self, p_value: float) -> float:
        return float(-special.ndtri(p_value / 2))


def step_of(strength: Floats) -> Integers:
    """The highest cut-off that each strength reaches."""
    return np.minimum(strength * _PER_UNIT, _STEPS - 1).astype(np.intp)


def _floor_of(step: int) -> float:
    return step / _PER_UNIT - 1e-9


def _at_each_step(strengths: Iterable[Floats]) -> Integers:
    counts = np.zeros(_STEPS, np.int64)
    for some in strengths:
        counts += np.bincount(step_of(some), minlength=_STEPS)
    return np.cumsum(counts[::-1])[::-1]


def judged_by_permutation(groups: SampleGroups, relabelling: Relabelling) -> DifferenceMeasure:
    """The difference whose strength permutations can judge.

    With missing values a pair must reach a cut-off both as measured, so that filling makes no
    difference of its own, and as filled, which is what the permutations see.
    """
    gapped = any(np.isnan(group.values).any() for group in groups)
    filled = (
        DifferenceMeasure(relabelling.groups(), relabelling.method, ranked=True) if gapped else None
    )
    return DifferenceMeasure(groups, relabelling.method, filled)


class CutOffs(NamedTuple):
    """For each step of strength: the pairs that reach it, the share of all pairs that do so by
    chance, and the least FDR that they pass at. The share holds only from the loosest that passes.
    """

    pairs: Integers
    p_value: Floats
    fdr: Floats

    def loosest(self, max_fdr: float) -> tuple[float, int]:
        """A floor just under every strength that passes, and how many do."""
        passing = np.flatnonzero(self.fdr <= max_fdr)
        if not len(passing):
            return np.inf, 0
        return _floor_of(int(passing[0])), int(self.pairs[passing[0]])


def permuted_cutoffs(
    measure: DifferenceMeasure,
    relabelling: Relabelling,
    permutations: int,
    max_fdr: float,
    mapper: Mapper,
) -> CutOffs:
    """The FDR of each cut-off; those above `max_fdr` are infinite.

    It is the pairs expected to reach it by chance over those that do. The expectation is the mean
    over the permutations and the true labels, and never below the normal distribution's. A cut-off
    that has failed is not counted further, and the work ends when all have.
    """
    cutoffs = np.arange(_STEPS) / _PER_UNIT
    by_theory = count_pairs(measure.size) * normal_p(cutoffs / relabelling.spread())
    first = int(np.argmax(by_theory <= max_fdr * count_pairs(measure.size)))
    counted = mapper(lambda rows: measure.counts(rows, first), strips(measure))
    observed = np.sum(list(counted), axis=0)
    observed[:first] = 0
    by_chance = observed.copy()

    def expected() -> Floats:
        return np.maximum(by_chance / (permutations + 1), by_theory)

    def estimate() -> Floats:
        fdr = ratio(expected(), observed)
        return np.where(fdr <= max_fdr, fdr, np.inf)

    def null_counts(permutation: int) -> Integers:
        null = DifferenceMeasure(relabelling.groups(permutation), relabelling.method, ranked=True)
        # Threads cannot change the result: a task that starts early only counts more cut-offs.
        start = int(np.argmax(open_steps))
        return np.sum([null.screened_counts(rows, start) for rows in strips(null)], 0)

    if (open_steps := np.isfinite(estimate())).any():
        for counts in mapper(null_counts, range(permutations)):
            by_chance += counts
            if not (still_open := np.isfinite(estimate())).any():
                break
            open_steps = still_open
    return CutOffs(
        observed, expected() / count_pairs(measure.size), np.minimum.accumulate(estimate())
    )


def differences(
    measure: DifferenceMeasure, floor: float, mapper: Mapper
) -> Iterator[DifferingPairs]:
    """Every pair whose strength is at least `floor`, in order, a strip at a time."""
    return mapper(
        lambda rows: measure.strip(rows, floor), strips(measure) if floor < np.inf else []
    )
