"""Settling which genes belong to which module.

A tree never takes back a join, so its branches hold strays, lack genes that joined elsewhere early,
and may be two parts of one module. Labels number the modules from 0; a gene in none has -1.
"""

from collections.abc import Iterator, Sequence
from statistics import NormalDist
from typing import NamedTuple

import numpy as np
from scipy.sparse import csc_array

from netstore.algorithms.measures.profiles import unit_rows
from netstore.algorithms.measures.tiles import spans
from netstore.algorithms.modules.linkage.cut import worth
from netstore.algorithms.modules.linkage.tightness import Evidence, fisher, tightness
from netstore.algorithms.modules.linkage.tree import two_nearest
from netstore.model import Floats, Integers, Mapper, Mask

# The share of a module's genes that may be in it by chance.
_STRAYS = 0.01
_ROUNDS = 6
# How many genes outside the modules show the spread of chance, and what permutations weigh there.
_OUTSIDERS, _PERMUTED_WEIGHT = 2000, 20
_CELLS = 2**19


class Sums(NamedTuple):
    """Each module's size, and for each data set the sums of its plain and its whitened genes."""

    sizes: Integers
    plain: list[Floats]
    white: list[Floats]

    @classmethod
    def of(cls, sets: Sequence[Evidence], labels: Integers) -> "Sums":
        members, sizes = _members(labels)
        return cls(
            sizes,
            [members @ data.profiles.plain for data in sets],
            [members @ data.profiles.white for data in sets],
        )

    def beat_chance(self, sets: Sequence[Evidence]) -> Mask:
        each = zip(sets, self.plain, self.white, strict=True)
        return np.all([data.beats_chance(a, b, self.sizes) for data, a, b in each], axis=0)


class _Ties(NamedTuple):
    """Each gene and module that it follows closely enough in every set, and how near they are."""

    gene: Integers
    module: Integers
    nearness: Floats

    def nearest(self, n_genes: int) -> Integers:
        """Each gene's module; of equally near ones, the first."""
        highest, placed = np.zeros(n_genes, np.float32), np.full(n_genes, n_genes)
        np.maximum.at(highest, self.gene, self.nearness)
        is_nearest = (self.nearness == highest[self.gene]) & (self.nearness > 0)
        np.minimum.at(placed, self.gene[is_nearest], self.module[is_nearest])
        return np.where(placed < n_genes, placed, -1)


def settled(
    sets: Sequence[Evidence],
    labels: Integers,
    min_size: int,
    mapper: Mapper,
    unrelated: Mask | None = None,
) -> Integers:
    """If it is known already which genes are `unrelated`, a module that has stopped changing keeps
    its ties. Otherwise those are the genes in no module, and differ from round to round."""
    tied, ties = np.full(len(labels), -1), _Ties(labels[:0], labels[:0], np.empty(0, np.float32))
    for _ in range(_ROUNDS):
        if labels.max() < 0:
            break
        before, labels = labels, _merged(sets, labels)
        outside = np.flatnonzero(labels < 0 if unrelated is None else unrelated)
        outside = outside[:: len(outside) // _OUTSIDERS + 1]
        now = np.full(tied.max() + 1, -1) if unrelated is None else _same_modules(tied, labels)
        is_new = np.bincount(now + 1, minlength=labels.max() + 2)[1:] == 0
        kept = np.flatnonzero(now[ties.module] >= 0)
        parts = [_Ties(ties.gene[kept], now[ties.module[kept]], ties.nearness[kept])]
        for new in _ties(sets, _only(labels, is_new), outside, mapper) if is_new.any() else ():
            parts.append(new._replace(module=np.flatnonzero(is_new)[new.module]))
        tied, ties = labels, _Ties(*map(np.concatenate, zip(*parts, strict=True)))
        labels = ties.nearest(len(labels))
        labels = _only(labels, np.bincount(labels + 1)[1:] >= min_size)
        labels = _only(labels, Sums.of(sets, labels).beat_chance(sets))
        if np.array_equal(labels, before):
            break
    return labels


def _same_modules(earlier: Integers, labels: Integers) -> Integers:
    """For each earlier module, the label of the one that has just its genes, or -1."""
    sizes, now = np.bincount(earlier + 1), np.full(earlier.max() + 2, -1)
    now[earlier + 1] = labels
    stayed = np.bincount(earlier + 1, labels == now[earlier + 1])
    return np.where((stayed == sizes) & (np.bincount(labels + 1)[now + 1] == sizes), now, -1)[1:]


def _members(labels: Integers) -> tuple[csc_array, Integers]:
    """Modules x genes, and the modules' sizes."""
    inside = labels[labels >= 0]
    parts = np.ones(len(inside), np.float32), inside, np.r_[0, np.cumsum(labels >= 0)]
    return csc_array(parts, (labels.max() + 1, len(labels))), np.bincount(inside)


def _only(labels: Integers, kept: Mask) -> Integers:
    """The labels of the modules that are kept, numbered anew."""
    return np.append(np.where(kept, np.cumsum(kept) - 1, -1), -1)[labels]


def _merged(sets: Sequence[Evidence], labels: Integers) -> Integers:
    """Modules that are each other's nearest become one, while that is worth more."""
    while (count := labels.max() + 1) > 1:
        members, sizes = _members(labels)
        sums = [members @ data.profiles.white for data in sets]
        each = np.arange(count)
        nearest = two_nearest(np.hstack([*map(unit_rows, sums)]), each, map)[0]
        a = each[(nearest[nearest] == each) & (nearest > each)]
        b = nearest[a]
        apart = worth(sets, [tightness(part, sizes) for part in sums], sizes)
        both = sizes[a] + sizes[b]
        together = worth(sets, [tightness(part[a] + part[b], both) for part in sums], both)
        if not (gains := together > apart[a] + apart[b]).any():
            break
        each[b[gains]] = a[gains]
        labels = _only(np.append(each, -1)[labels], each == np.arange(count))
    return labels


def _ties(
    sets: Sequence[Evidence], labels: Integers, outside: Integers, mapper: Mapper
) -> Iterator[_Ties]:
    """Whitening tells modules apart, but weakens a large one, so either correlation can admit a
    gene. Those `outside` show what unrelated genes reach."""
    count = len((sums := Sums.of(sets, labels)).sizes)
    parts = [
        [
            _Following.of(vectors, totals, sums.sizes, outside, spread)
            for vectors, totals, spread in zip(
                data.profiles, both, data.chance.spreads, strict=True
            )
        ]
        for data, *both in zip(sets, sums.plain, sums.white, strict=True)
    ]

    def of_genes(genes: slice) -> _Ties:
        is_close, whitened = np.ones((genes.stop - genes.start, count), bool), []
        for plain, white in parts:
            correlations, is_enough = white.of_genes(genes, labels)
            is_close &= is_enough | plain.of_genes(genes, labels)[1]
            whitened.append(correlations.ravel())
        gene, module = np.divmod(pairs := np.flatnonzero(is_close), count)
        return _Ties(gene + genes.start, module, np.sum([part[pairs] for part in whitened], 0))

    tasks = spans(0, len(labels), _CELLS // count + 1)
    return (mapper if len(tasks) > 1 else map)(of_genes, tasks)


class _Following(NamedTuple):
    """Genes, and the modules' directions, the lengths of their sums, and their `_bars`."""

    vectors: Floats
    directions: Floats
    lengths: Floats
    bars: Floats

    @classmethod
    def of(
        cls, vectors: Floats, sums: Floats, sizes: Integers, outside: Integers, sd: float
    ) -> "_Following":
        lengths = np.sqrt(np.maximum(np.vecdot(sums, sums), 1e-9))
        directions = sums / lengths[:, None]
        bars = _bars(
            directions @ vectors[outside].T, tightness(sums, sizes), sizes / len(vectors), sd
        )
        return cls(vectors, directions, lengths, bars)

    def of_genes(self, genes: slice, labels: Integers) -> tuple[Floats, Mask]:
        """These genes x modules: the correlation, and whether it is enough.

        A gene is left out of its own module's sum.
        """
        correlations = self.vectors[genes] @ self.directions.T
        members = np.flatnonzero(labels[genes] >= 0)
        own = members, labels[genes][members]
        lengths = self.lengths[own[1]]
        products = correlations[own] * lengths
        apart = (products - 1) / np.sqrt(np.maximum(lengths**2 - 2 * products + 1, 1e-9))
        is_enough = correlations > self.bars[0]
        correlations[own], is_enough[own] = apart, apart > self.bars[1, own[1]]
        return correlations, is_enough


def _bars(outsiders: Floats, tight: Floats, shares: Floats, sd: float) -> Floats:
    """The correlation with each module that a gene needs to join it, and to stay in it.

    Both are beyond what permuted genes reach, and explain half as much of the gene as of a usual
    member. They are also beyond what unrelated genes reach, which in real data is more. But where
    one factor moves most genes, none is unrelated: so a member may always stay if it is within two
    standard errors of a usual one.

    `outsiders` has modules x genes that are in none, and `shares` each module's share of all genes.
    """
    deviations = -np.array([*map(NormalDist().inv_cdf, (_STRAYS * shares).tolist())])
    usual = np.sqrt(np.maximum(tight, 0))
    # Only the genes that go against a module are sure to be no part of it.
    against = fisher(np.minimum(outsiders, 0))
    squares = np.vecdot(against, against) + _PERMUTED_WEIGHT * sd**2
    counts = np.count_nonzero(against, axis=1) + _PERMUTED_WEIGHT
    unrelated = deviations * np.sqrt(squares / counts)
    bars = np.maximum(deviations * sd, [unrelated, np.minimum(unrelated, fisher(usual) - 2 * sd)])
    return np.maximum(np.tanh(bars), usual * np.sqrt(0.5)).astype(np.float32)
