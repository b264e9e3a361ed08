"""Samples that lie among another group than the one that they are labelled with.

For each two groups, a sample is scored by the genes that tell them apart, as in nearest shrunken
centroids (Tibshirani et al. 2002). Those genes are chosen without the sample and its replicates,
so labels that mean nothing give scores that separate nothing.
"""

from itertools import combinations
from typing import NamedTuple

import numpy as np

from netstore.model import Floats, Integers, Mask

_GENES, _MARKERS, _FOLDS = 2000, 20, 10
# Of each group, at most this share may lie with the other. More is overlap, and no accident.
_MOST_ASTRAY = 0.2
# A sample is among a group if it is within this many of its standard deviations.
_AMONG = 3
# A wrong label leaves a gap of this many to the rest of its group. The end of a long tail does not.
_GAP = 2


class Stray(NamedTuple):
    """A sample, the group that it lies among, and how many standard deviations from its own."""

    sample: int
    group: int
    z: float


def variable_genes(deviations: Floats) -> Floats:
    """Samples x the genes that vary most, from centred genes x samples. A missing value is 0."""
    squares = [np.nansum(row**2) for row in deviations]
    rows = np.argsort(np.negative(squares), kind="stable")[:_GENES]
    return np.ascontiguousarray(np.nan_to_num(deviations[rows]).T)


def strays(values: Floats, groups: Integers, units: Integers, rate: float) -> list[Stray]:
    """The samples (rows of `values`) that lie among another of the `groups`, which count from 0.

    `units` are the sets of replicates, of which each group needs three or more. Two tests must
    pass, each at `rate` after Bonferroni's correction: that the scores follow the labels at all
    (Fisher's exact test), and that the sample is too far from its own group to be of it (t).
    """
    scores = _held_out_scores(values, groups, units)
    pairs = [*combinations(range(groups.max() + 1), 2)]
    least_p, found = 1.0, []
    for pair in pairs:
        members = [np.flatnonzero(groups == group) for group in pair]
        # On one axis, from the first group to the second.
        sides = scores[members[0], pair[1]], 1 - scores[members[1], pair[0]]
        start, end = map(np.median, sides)
        if not end > start:
            continue
        # For each side, 0 is its own middle and 1 the other's.
        places = (sides[0] - start) / (end - start), (end - sides[1]) / (end - start)
        n_astray = [int((place > 0.5).sum()) for place in places]
        # Replicates count once.
        sizes = [len(np.unique(units[own])) for own in members]
        wrong = [int(np.ceil(n_astray[at] * sizes[at] / len(members[at]))) for at in (0, 1)]
        least_p = min(least_p, p := agreement_p(sizes, wrong))
        if p > rate or any(
            n > max(1, _MOST_ASTRAY * len(own)) for n, own in zip(n_astray, members, strict=True)
        ):
            continue
        spreads = _spreads([place[place <= 0.5] for place in places])
        from scipy.special import stdtrit  # slow to import, and needless without traits

        least_z = -stdtrit(sum(sizes) - sum(wrong) - 2, rate / len(groups))
        for own, other in ((0, 1), (1, 0)):
            z = places[own] / spreads[own]
            is_among = places[own] > max(0.5, 1 - _AMONG * spreads[other])
            is_apart = _beyond_gap(places[own], _GAP * spreads[own])
            for at in np.flatnonzero(is_among & is_apart & (z > least_z)):
                found.append(Stray(int(members[own][at]), pair[other], float(z[at])))
    return _nearest_only(values, groups, found) if least_p * len(pairs) <= rate else []


def agreement_p(sizes: list[int], wrong: list[int]) -> float:
    """Twice the chance that random labels leave no more than `wrong` of two groups astray."""
    with_first = sizes[0] - wrong[0] + wrong[1]
    right = np.arange(sizes[0] - wrong[0], min(sizes[0], with_first) + 1)
    ways = _log_choose(sizes[0], right) + _log_choose(sizes[1], with_first - right)
    return min(1.0, 2 * float(np.exp(ways - _log_choose(sum(sizes), with_first)).sum()))


def _log_choose(n: int, k: Integers | int) -> Floats:
    from scipy.special import gammaln

    return gammaln(n + 1) - gammaln(k + 1) - gammaln(n - k + 1)


def _beyond_gap(places: Floats, width: float) -> Mask:
    """Which lie past an empty stretch of this width that ends on the other group's side."""
    ordered = np.sort(places)
    ends = ordered[1:][(np.diff(ordered) >= width) & (ordered[1:] > 0.5)]
    return places >= ends.min(initial=np.inf)


def _spreads(places: list[Floats]) -> list[float]:
    """Each group's standard deviation; at least the pooled one, as a few can agree by chance."""
    squares = [float(np.square(place).sum()) for place in places]
    free = [max(len(place) - 1, 1) for place in places]
    pooled = max(sum(squares) / sum(free), 1e-6)
    return [float(np.sqrt(max(own / df, pooled))) for own, df in zip(squares, free, strict=True)]


def _held_out_scores(values: Floats, groups: Integers, units: Integers) -> Floats:
    """Samples x groups: how far a sample is on the way from its own group, 0, to that one, 1."""
    n_groups = int(groups.max()) + 1
    # Units are dealt out group by group, so that every fold leaves some of each.
    _, first, unit_of = np.unique(units, return_index=True, return_inverse=True)
    folds = (np.argsort(np.argsort(groups[first], kind="stable")) % _FOLDS)[unit_of]
    totals = _moments(values, groups, n_groups)
    scores = np.full((len(groups), n_groups), 0.5)
    for fold in np.unique(folds):
        held = np.flatnonzero(folds == fold)
        parts = _moments(values[held], groups[held], n_groups)
        n, sums, squares = (total - part for total, part in zip(totals, parts, strict=True))
        means = sums / np.maximum(n, 1)
        within = np.maximum(squares - sums * means, 0)
        for a, b in combinations(np.flatnonzero(n[:, 0]), 2):
            deviation = np.sqrt((within[a] + within[b]) / max(n[a, 0] + n[b, 0] - 2, 1))
            genes, weights = _markers(means[b] - means[a], deviation)
            for own, other in ((a, b), (b, a)):
                if span := (means[other, genes] - means[own, genes]) @ weights:
                    rows = held[groups[held] == own]
                    offsets = values[np.ix_(rows, genes)] - means[own, genes]
                    scores[rows, other] = offsets @ weights / span
    return scores


def _moments(values: Floats, groups: Integers, n_groups: int) -> tuple[Floats, Floats, Floats]:
    """Each group's size, and its sum and sum of squares of each gene."""
    inside = 1.0 * (groups == np.arange(n_groups)[:, None])
    return inside.sum(axis=1, keepdims=True), inside @ values, inside @ values**2


def _markers(difference: Floats, deviation: Floats) -> tuple[Integers, Floats]:
    """The genes that differ most, weighted by how far they exceed the best of the others.

    So a handful, as for sex, is not drowned by those that only fill the list.
    """
    scale = deviation + max(float(deviation.mean()), 1e-9)
    strength = np.abs(difference) / scale
    if len(strength) <= _MARKERS:
        return np.arange(len(strength)), difference / scale**2
    following, *best = np.argpartition(strength, -_MARKERS - 1)[-_MARKERS - 1 :]
    genes = np.sort(best)
    excess = strength[genes] - strength[following]
    return genes, np.sign(difference[genes]) * excess / scale[genes]


def _nearest_only(values: Floats, groups: Integers, found: list[Stray]) -> list[Stray]:
    """A sample may be on the far side of several comparisons. It is with the nearest group."""
    middles = {
        group: values[groups == group].mean(axis=0) for group in {one.group for one in found}
    }
    by_distance = sorted(
        found, key=lambda one: -np.square(values[one.sample] - middles[one.group]).sum()
    )
    return sorted({one.sample: one for one in by_distance}.values())
