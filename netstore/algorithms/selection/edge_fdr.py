"""Benjamini-Hochberg over all pairs of genes, without holding their p-values.

An edge's FDR is the least m p_j / rank_j over the pairs j with p_j >= its own, kept or not, where
m = n (n - 1) / 2. A pair that cannot be tested counts with p = 1. One pass counts the pairs in
narrow bins of their keys. The counts bound the ratio in each bin, and only bins that could hold
a minimum are then ranked pair by pair. A rank correlation takes few values, so equal keys are held
once, with their number.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from netstore.algorithms.measures.measure import RESOLUTION, Measure, PairTest, rounded
from netstore.algorithms.measures.tiles import (
    WEAKEST,
    count_pairs,
    in_order,
    pairs_at,
    reaching,
    sample_pairs,
    screened,
    settled,
    spans,
    strengths,
    strips,
    take,
    upper_tiles,
)
from netstore.model import Edges, Floats, Integers, Mapper, Mask

# A bin is the exponent and first digits of a key. The least keys share the first bin.
_BINS = (1 << 18) + 1
# Below this share of the pairs, screening all and settling those costs less than tiles in float64.
_SPARSE = 0.02

# The most distinct keys that are held at once.
KEYS_HELD = 1 << 24
# Held keys are ranked so many pairs at a time.
_RANKED = 1 << 19
# Edges are sorted so many at a time, which fit the cache.
_SORTED = 1 << 17
# Each task has bins of its own to add up.
_POOL_TASKS = 8
# Where the FDR rises with p, the least ratio after an edge lies within so many bins of it.
_NEAR = 6
# Few pairs have a p-value below this, so a lower level would save no work.
_CHEAP_LEVEL = 1e-5


class Pool(NamedTuple):
    """All pairs whose absolute weight may be `floor` or more, by strip.

    Those that may be edges are `strong`, and in order. The `weak` are only screened, as most will
    only be counted.
    """

    floor: float
    is_exact: bool
    strong: list[Edges]
    weak: list[Edges]

    @property
    def size(self) -> int:
        return sum(len(part.a) for part in self.strong + self.weak)


def pool_for(measure: Measure, floor: float, positive: bool, mapper: Mapper) -> Pool | None:
    """The pairs of this strength with those that their FDR is likely to need, from one pass.

    None if they are too many to hold, or if a second pass costs little.
    """
    if (pairs := count_pairs(measure.size)) <= KEYS_HELD:
        return None
    sample, test = sample_pairs(measure), measure.test()
    a, b, weight, *_ = take(sample, strengths(sample.weight, positive) >= max(floor, WEAKEST))
    if not len(a):
        return None
    highest = test.p_value(test.key(a, b, weight.astype(np.float64))).max()
    lowest = max(min(test.floor(2 * highest * len(sample.a) / len(a)), floor), WEAKEST)
    if (share := _share(sample, lowest)) * pairs > KEYS_HELD / 4:
        return None
    exact = share >= _SPARSE

    def divided(rows: slice) -> tuple[Edges, Edges]:
        pairs = screened(measure, rows, lowest, False, exact)
        is_strong = np.abs(pairs.weight) >= floor - measure.tolerance
        strong = settled(measure, in_order(take(pairs, is_strong), rows), 0, False, exact)
        return strong, take(pairs, ~is_strong)

    strong, weak = zip(*mapper(divided, strips(measure)), strict=True)
    return Pool(lowest, exact, [*strong], [*weak])


def _share(sample: Edges, floor: float) -> float:
    return float(np.mean(np.abs(sample.weight) >= floor))


def edge_fdr(
    measure: Measure, edges: Edges, mapper: Mapper, max_fdr: float = 1, pool: Pool | None = None
) -> Floats:
    """The FDR of each edge. `edges` may be any of the measure's pairs, with their p-values.

    An FDR above `max_fdr` may be given as larger than it is.
    """
    assert edges.p_value is not None
    if not len(edges.a):
        return np.empty(0)
    # No FDR of these edges is above this level, so no p-value above it can give one.
    highest = float(edges.p_value.max())
    level = min(count_pairs(measure.size) * highest / len(edges.a), max_fdr)
    guess = min(level, _likely_fdr(measure, highest)) if level > _CHEAP_LEVEL else level
    fdr = _fdr_up_to(guess, measure, edges, mapper, pool)
    if guess < level and fdr.max() > guess:
        fdr = _fdr_up_to(min(level, float(fdr.max())), measure, edges, mapper, pool)
    return np.maximum(fdr, edges.p_value)


def _likely_fdr(measure: Measure, p_value: float) -> float:
    """Probably above the FDR of `p_value`, by a sample of the pairs."""
    sample, test = sample_pairs(measure), measure.test()
    a, b, weight, *_ = take(sample, ~np.isnan(sample.weight))
    reached = test.key(a, b, weight.astype(np.float64)) <= test.key_of(np.array([p_value]))
    count = int(np.count_nonzero(reached))
    return (1.1 + 3 / count**0.5) * p_value * len(sample.a) / count if count else 1


def _fdr_up_to(
    level: float, measure: Measure, edges: Edges, mapper: Mapper, pool: Pool | None
) -> Floats:
    """Exact where it is at most `level`, and otherwise not too small."""
    test = measure.test()

    def sort(part: Edges) -> _Sorted:
        # A tile may round the same pair the other way, and an edge must not sort after itself.
        return _Sorted(
            test.key(part.a, part.b, part.weight + np.sign(part.weight) * 2 * RESOLUTION)
        )

    parts = list(mapper(sort, [take(edges, span) for span in spans(0, len(edges.a), _SORTED)]))
    if pool and pool.floor <= test.floor(level):
        # No pair with a p-value up to the level has a rank beyond the pool's size.
        level *= pool.size / count_pairs(measure.size)
    family = _Family(measure, level, mapper, [part.keys for part in parts], pool)
    for ranked, ratios in family.ratios(family.bins_that_matter()):
        least_from = np.minimum.accumulate(ratios[::-1])[::-1]
        for part in parts:
            part.lower(ranked, least_from)
    return np.concatenate([part.fdr() for part in parts])


class _Sorted:
    """Some edges by their keys, and the least ratio at or after each."""

    def __init__(self, keys: Floats) -> None:
        self.keys, self._place = np.unique(keys, return_inverse=True)
        self._least, self._done = np.ones(len(self.keys)), 0

    def lower(self, ranked: Floats, least_from: Floats) -> None:
        """Take in the next batch of the family's keys."""
        # The edge before this batch takes its least ratio, and passes it on below.
        start, self._done = self._done, int(np.searchsorted(self.keys, ranked[-1], "right"))
        own = slice(max(start - 1, 0), self._done)
        found = least_from[np.searchsorted(ranked, self.keys[own])]
        self._least[own] = np.minimum(self._least[own], found)

    def fdr(self) -> Floats:
        return np.minimum.accumulate(self._least[::-1])[::-1].take(self._place)


def p_value_bound(measure: Measure, max_fdr: float, mapper: Mapper) -> float | None:
    """A p-value just above that of every pair with an FDR of at most `max_fdr`, if any has."""
    family = _Family(measure, max_fdr, mapper, [], None)
    possible = np.flatnonzero(family.lowest_ratio <= max_fdr)
    return float(family.highest_p[possible[-1]]) * (1 + 1e-6) if len(possible) else None


def _bin(keys: Floats, digits: int) -> Integers:
    bins = keys.view(np.int64) >> (52 - digits)
    bins -= (1023 << digits) - (_BINS - 1)
    return bins.clip(0, _BINS, out=bins)


def _least_key(bins: Integers, digits: int) -> Floats:
    bits = np.maximum(bins + (1023 << digits) - (_BINS - 1), 0) << (52 - digits)
    return np.where(bins > 0, np.minimum(bits.view(np.float64), 1), 0)


class _Family:
    """The pairs whose p-value may be at most `level`, counted by bin.

    It holds the keys of all bins if they fit, else of those near an edge's, else of none.
    """

    def __init__(
        self,
        measure: Measure,
        level: float,
        mapper: Mapper,
        edge_keys: list[Floats],
        pool: Pool | None,
    ) -> None:
        self._measure, self._mapper, self._pool = measure, mapper, pool
        self._pairs = count_pairs(measure.size)
        self.test: PairTest = measure.test()
        self._floor, digits = self.test.floor(level), self.test.key_digits
        self._has_edge = np.zeros(_BINS, bool)
        for keys in edge_keys:
            self._has_edge[_bin(keys, digits)] = True
        self._share = 1.0
        if pool and pool.floor <= self._floor:
            self._share = pool.size / self._pairs
        elif self._pairs > KEYS_HELD:
            self._share = _share(sample_pairs(measure), self._floor)

        self._is_held = np.full(_BINS, len(edge_keys) > 0)
        if self._share * self._pairs > KEYS_HELD:
            self._is_held = np.convolve(self._has_edge, np.ones(_NEAR, bool))[:_BINS]
        self._held: list[tuple[Floats, Integers]] = []
        counts = np.zeros(_BINS, np.int64)
        for counted, keys, ties in self._scan(self._is_held.copy(), self._floor):
            counts += counted
            self._held += [(keys, ties)] if self._is_held.any() else []
            if sum(len(keys) for keys, _ in self._held) > KEYS_HELD:
                self._held, self._is_held[:] = [], False
        self._counts, self._last_rank = counts, np.cumsum(counts)

        self._filled = np.flatnonzero(counts)
        scale = self._pairs / self._last_rank[self._filled]
        self.highest_p = self.test.p_value(_least_key(self._filled + 1, digits))
        self.lowest_ratio = self.test.p_value(_least_key(self._filled, digits)) * scale
        self._sure_ratio = self.highest_p * scale

    def _scan(self, wanted: Mask, floor: float) -> Iterator[tuple[Integers, Floats, Integers]]:
        """By strip: the pairs in each bin, the distinct keys that are wanted, and their ties."""
        # The task may be sent to another machine, and must not take the held keys along.
        measure, test, exact = self._measure, self.test, self._share >= _SPARSE

        def weighed(rows: slice) -> Iterator[Edges]:
            source, margin = (measure.tile, 0.0) if exact else (measure.screen, measure.tolerance)
            for columns, tile in upper_tiles(measure, rows, source):
                cells = reaching(tile, floor - margin, positive=False)
                (a, b), weights = pairs_at(cells, rows, columns), tile.take(cells)
                yield Edges(a, b, rounded(weights) if exact else measure.settle(a, b, weights))

        def counted(parts: Iterable[Edges]) -> tuple[Integers, Floats, Integers]:
            counts, kept = np.zeros(_BINS, np.int64), []
            for part in parts:
                keys = test.key(part.a, part.b, part.weight)
                np.add.at(counts, bins := _bin(keys, test.key_digits), 1)
                kept.append(keys.compress(wanted.take(bins)))
            keys, ties = np.unique(np.concatenate(kept), return_counts=True)
            return counts, keys, ties.astype(np.int32)

        if (pool := self._pool) and pool.floor <= floor:
            is_exact = pool.is_exact

            def pooled(parts: list[tuple[Edges, Edges]]) -> Iterator[Edges]:
                for strong, weak in parts:
                    yield strong
                    needed = take(weak, np.abs(weak.weight) >= floor - measure.tolerance)
                    yield settled(measure, needed, 0, False, is_exact)

            parts = list(zip(pool.strong, pool.weak, strict=True))
            tasks = [parts[start::_POOL_TASKS] for start in range(min(_POOL_TASKS, len(parts)))]
            return self._mapper(lambda parts: counted(pooled(parts)), tasks)
        return self._mapper(lambda rows: counted(weighed(rows)), strips(measure))

    def _keys_in(self, wanted: Mask) -> Iterator[tuple[Floats, Integers]]:
        digits = self.test.key_digits
        bounds = _least_key(np.flatnonzero(wanted)[[0, -1]] + np.array([0, 1]), digits)
        if self._is_held[wanted].all():
            for keys, ties in self._held:
                first, last = (
                    np.searchsorted(keys, bounds[0]),
                    np.searchsorted(keys, bounds[1], "right"),
                )
                kept = first + np.flatnonzero(wanted.take(_bin(keys[first:last], digits)))
                yield keys[kept], ties[kept]
        else:
            highest = self.test.p_value(bounds[1:])
            floor = max(self._floor, self.test.floor(float(highest[0]) * (1 + 1e-6)))
            yield from (part[1:] for part in self._scan(wanted, floor))

    def bins_that_matter(self) -> Integers:
        """The bins with an edge, and those that may hold the least ratio after one."""
        has_edge = self._has_edge
        latest = np.maximum.accumulate(np.where(has_edge, np.arange(_BINS), -1))[self._filled]
        sure_from = np.append(np.minimum.accumulate(self._sure_ratio[::-1])[::-1], 1)
        sure_after_edge = sure_from[np.searchsorted(self._filled, latest, side="right")]
        competes = (latest >= 0) & (self.lowest_ratio <= np.minimum(sure_after_edge, 1))
        return self._filled[has_edge[self._filled] | competes]

    def ratios(self, bins: Integers) -> Iterator[tuple[Floats, Floats]]:
        """The keys in these bins, sorted, with their m p / rank, a batch at a time.

        Of equal keys, the last has the rank of them all, and so the least ratio.
        """
        at_once = _RANKED if self._is_held[bins].all() else KEYS_HELD
        batch_of = (np.cumsum(self._counts[bins]) - 1) // at_once
        for batch in np.unique(batch_of):
            wanted, own = np.zeros(_BINS, dtype=bool), bins[batch_of == batch]
            wanted[own] = True
            keys, ties = map(np.concatenate, zip(*self._keys_in(wanted), strict=True))
            order = np.argsort(keys)
            keys, ties = keys[order], ties[order]
            # The pairs of other bins that lie before each of these.
            skipped = self._last_rank[own] - np.cumsum(self._counts[own])
            starts = np.searchsorted(_bin(keys, self.test.key_digits), own)
            ranks = np.cumsum(ties) + skipped.repeat(np.diff(starts, append=len(keys)))
            yield keys, self.test.p_value(keys) * self._pairs / ranks
