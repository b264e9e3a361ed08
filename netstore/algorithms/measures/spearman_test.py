"""The permutation p-value of Spearman's r, with each pair's own samples and ties.

A gene's largest group of equal values is its block, as a rule its zeros, and the other samples are
its rest. How many samples two genes' rests have in common is hypergeometric, and decides most of r.
Given that overlap, r has a known mean and variance, and is taken to have the shape that it has
without ties.
"""

import math
from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

import numpy as np

from netstore.algorithms.measures.measure import Presence
from netstore.algorithms.measures.null_tails import Tails
from netstore.algorithms.measures.significance import FEWEST_TESTED
from netstore.algorithms.measures.tiles import spans
from netstore.model import Floats, Integers, Mask

# Ties that take less than this share of the ranks' variance move no p-value noticeably.
_SLIGHT = 2e-4
# The overlaps that are left out of a sum hold about this share of it.
_NEGLIGIBLE = 1e-4
# So many numbers are worked on at a time, which then stay in the cache.
_CACHED = 1 << 15
# A matrix product over this many pairs costs about what gathering one pair's rows does.
_PRODUCTS_A_GATHER = 20


class _Ties(NamedTuple):
    """Of genes, each in some samples. Ranks are counted from that of the block."""

    rest: Floats  # how many samples it has
    mean: Floats
    variance: Floats
    step: Floats  # the typical distance between neighbouring ranks
    rest_step: Floats
    rest_orders: Floats  # the log of the rest's distinct orders, as a share of that without ties

    def take(self, which: Integers | Mask) -> "_Ties":
        return _Ties(*(column[which] for column in self))


class SpearmanTest:
    """Two-sided p-values for pairs of genes, from their average ranks as genes x samples."""

    def __init__(self, ranks: Floats, presence: Presence) -> None:
        self._presence, samples = presence, presence.samples
        # Equal values share a level, and the last level is for the missing ones.
        self._levels = np.where(presence.mask, ranks - 1, samples).astype(np.int32)
        # Halves of whole numbers, so that a sum of products is exact in any order.
        centered = np.where(presence.mask, ranks - (samples + 1) / 2, 0)
        self._centered = centered.astype(np.float32) if samples**3 / 3 < 2**24 else centered
        squares = np.vecdot(centered, centered)
        self._scales = 1 / np.sqrt(np.where(squares > 0, squares, np.inf))
        self._factorials = np.array([math.lgamma(n + 1) for n in range(samples + 1)])
        parts = [self._ties_of(self._levels[rows]) for rows in self._spans(len(ranks))]
        self._ties = _Ties(*map(np.concatenate, zip(*parts, strict=True)))
        # Ties count in this many samples or fewer. No subset has more ties than all samples.
        self._tied_below = np.cbrt(np.maximum(self._ties.step**2 - 1, 0) * samples / _SLIGHT)
        self._tied = self._tied_below > samples
        self.tails = Tails("spearman", presence.fewest_counted, presence.most_counted)

    @cached_property
    def _tails_of_overlaps(self) -> Tails:
        """Two rests together hold no fewer samples than one. The smallest tails cost the most."""
        presence, rests = self._presence, self._ties.rest
        least = rests.min(initial=presence.samples, where=rests > 0) if presence.complete else 0
        fewest = int(least) * presence.fewest_counted // presence.samples
        return Tails("spearman", fewest, presence.most_counted)

    def p_value(self, a: Integers, b: Integers, r: Floats, measure_again: bool = False) -> Floats:
        """The p-value of any `r` for each pair.

        With `measure_again` it is that of the pair's own Spearman's r, or 1 if `r` has the other
        sign.
        """
        if len(a) <= 4 * _CACHED:
            return self._p_value(a, b, r, measure_again)
        parts = spans(0, len(a), _CACHED)
        return np.concatenate([self._p_value(a[at], b[at], r[at], measure_again) for at in parts])

    def _p_value(self, a: Integers, b: Integers, given: Floats, again: bool) -> Floats:
        presence = self._presence
        a, b = a.astype(np.intp), b.astype(np.intp)
        free = presence.most_counted if presence.counts_alike else presence.counted(a, b)
        # A NaN becomes 0 as well.
        r = np.fmax(self._r(a, b) * np.sign(given) if again else np.abs(given), 0)
        p_value = self.tails.p_value(r, free)
        if presence.complete:
            n = np.broadcast_to(presence.samples, len(a))
            tied = np.flatnonzero(self._tied.take(a) | self._tied.take(b))
        else:
            n = presence.of_pairs(a, b)
            tied = np.flatnonzero(np.maximum(self._tied_below[a], self._tied_below[b]) > n)
        free = np.broadcast_to(free, len(a))
        tied = tied[(r[tied] > 0) & (free[tied] >= FEWEST_TESTED)]
        parts = spans(0, len(tied), _CACHED // 4) if presence.complete else self._spans(len(tied))
        for pairs in (tied[part] for part in parts):
            x, y = self._ties_in_pairs(a[pairs], b[pairs])
            with_ties = self._tied_p(np.minimum(r[pairs], 1), x, y, n[pairs], free[pairs])
            with_ties *= np.maximum(x.step, y.step) > 1
            p_value[pairs] = np.clip(with_ties, p_value[pairs], 1)
        return p_value

    def _spans(self, rows: int) -> Iterable[slice]:
        return spans(0, rows, max(1, 4 * _CACHED // self._presence.samples))

    def _r(self, a: Integers, b: Integers) -> Floats:
        """Spearman's r over each pair's shared samples."""
        if not self._presence.complete:
            from netstore.algorithms.measures.pairwise_spearman import shared_r  # needs numba

            return shared_r(self._levels, a, b)
        if not len(a):
            return np.empty(0)
        rows, columns = (self._centered[end.min() : end.max() + 1] for end in (a, b))
        if len(rows) * len(columns) < _PRODUCTS_A_GATHER * len(a):
            sums = (rows @ columns.T).take((a - a.min()) * len(columns) + (b - b.min()))
        else:
            sums, ranks = np.empty(len(a), self._centered.dtype), self._centered
            for part in self._spans(len(a)):
                np.vecdot(ranks.take(a[part], axis=0), ranks.take(b[part], axis=0), out=sums[part])
        return sums * (self._scales.take(a) * self._scales.take(b))

    def _ties_in_pairs(self, a: Integers, b: Integers) -> tuple[_Ties, _Ties]:
        """Each gene's ties in the samples that it shares with the other."""
        if self._presence.complete:
            return self._ties.take(a), self._ties.take(b)
        shared, missing = self._presence.mask[a] & self._presence.mask[b], self._presence.samples
        x, y = (self._ties_of(np.where(shared, self._levels[end], missing)) for end in (a, b))
        return x, y

    def _ties_of(self, levels: Integers) -> _Ties:
        """Of each row of genes x samples. A gene with no ties has no block."""
        rows, width, factorials = np.arange(len(levels)), levels.shape[1] + 1, self._factorials
        cells = (levels + width * rows[:, None]).ravel()
        sizes = np.bincount(cells, minlength=len(rows) * width).reshape(-1, width)[:, :-1]
        reached, largest = sizes.cumsum(axis=1), sizes.argmax(axis=1)
        n, block = reached[:, -1].astype(np.float64), sizes[rows, largest]
        block *= block > 1
        offset = (n + 1) / 2 - np.where(block, reached[rows, largest] - (block - 1) / 2, 0)
        cubes, rest = np.vecdot(sizes * sizes, sizes), n - block
        some = np.maximum(rest, 1)
        mean = n * offset / some
        tied_orders = factorials.take(sizes).sum(axis=1) - factorials[block]
        return _Ties(
            rest,
            mean,
            np.maximum(((n**3 - cubes) / 12 + n * offset**2) / some - mean**2, 0),
            np.sqrt(cubes / np.maximum(n, 1)),
            np.sqrt((cubes - block**3) / some),
            1 - tied_orders / np.maximum(factorials[rest.astype(np.intp)], math.log(2)),
        )

    def _tied_p(self, r: Floats, x: _Ties, y: _Ties, n: Integers, free: Integers) -> Floats:
        """P(abs(R) >= r) among `free` samples, of which blocks take their share of `n`."""
        logs = self._factorials
        k_x, k_y = (np.maximum(gene.rest.astype(np.intp) * free // n, 1) for gene in (x, y))
        orders, scale = np.full(len(r), np.inf), np.ones(len(r))
        for gene, k in (x, k_x), (y, k_y):
            own = logs[free] - logs[free - k] - (1 - gene.rest_orders) * logs[k]
            orders = np.minimum(orders, own)
            scale *= np.sqrt(k * (gene.variance + gene.mean**2 * (1 - k / free)))
        # No r is rarer than one of a gene's distinct orders.
        rarest = np.exp(-orders)
        # The sum of products moves in steps, and a smooth tail meets its chance half a step lower.
        steps = (
            x.step * np.maximum(y.rest_step, n / free),
            y.step * np.maximum(x.rest_step, n / free),
        )
        reach = r * scale - np.maximum(*steps) / 2
        p_value = 2 * np.maximum(self.tails.above(reach / np.maximum(scale, 1e-9), free), rarest)
        if len(both := np.flatnonzero((k_x < free) & (k_y < free))):
            sizes = k_x[both], k_y[both], free[both]
            total = self._over_overlaps(reach[both], x.take(both), y.take(both), *sizes)
            p_value[both] = np.maximum(total, rarest[both])
        return np.where((x.rest == 0) | (y.rest == 0), 1, p_value)

    def _over_overlaps(
        self, reach: Floats, x: _Ties, y: _Ties, k_x: Integers, k_y: Integers, free: Integers
    ) -> Floats:
        """The chance that the sum of products gets `reach` from 0, with rests of `k` samples.

        It is summed from the likeliest overlap up and then down, until the rest is negligible.
        """
        logs, tails = self._factorials, self._tails_of_overlaps
        mode = (k_x + 1) * (k_y + 1) // (free + 2)
        margins = logs[k_x] + logs[k_y] + logs[free - k_x] + logs[free - k_y] - logs[free]
        cells = logs[mode] + logs[k_x - mode] + logs[k_y - mode] + logs[free - k_x - k_y + mode]
        per_x, per_y = 1 / np.maximum(k_x - 1, 1), 1 / np.maximum(k_y - 1, 1)
        by_x, by_y = y.mean**2 * x.variance * per_x, x.mean**2 * y.variance * per_y
        means, variances = x.mean * y.mean, x.variance * y.variance
        terms = [reach, means, k_x * k_y / free, by_x, by_y, variances, per_x * per_y]
        start = np.array([np.exp(margins - cells), mode, k_x, k_y, free, *terms])

        total = np.zeros(len(reach))
        for direction in (1, -1):
            pairs, state, is_counted = np.arange(len(reach)), start.copy(), direction == -1
            while (going := state[0] > _NEGLIGIBLE * total[pairs]).any():
                state[0] *= going
                if going.mean() < 0.7:
                    pairs, state = pairs[going], state[:, going]
                chance, overlap, in_x, in_y, samples, far, both, expected, *spread = state
                only_x, only_y = in_x - overlap, in_y - overlap
                neither = samples - in_x - only_y
                if not is_counted:
                    mean = (overlap - expected) * both
                    inside = spread[2] * (1 + (overlap - 1) * spread[3])
                    variance = overlap * (spread[0] * only_x + spread[1] * only_y + inside)
                    size = np.maximum(samples - neither, FEWEST_TESTED)
                    deviation = np.sqrt(np.maximum(variance, 1e-12) * (size - 1))
                    ends = np.array([far - mean, far + mean]) / deviation
                    total[pairs] += chance * tails.above(ends, size.astype(np.intp)).sum(axis=0)
                is_counted = False
                if direction == 1:
                    chance *= only_x * only_y / ((overlap + 1) * (neither + 1))
                else:
                    chance *= overlap * neither / ((only_x + 1) * (only_y + 1))
                # A pair that is done stays at an overlap that it can have.
                overlap += direction * (chance > 0)
        return total
