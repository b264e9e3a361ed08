"""The edge similarity of many pairs of networks, which need not have the same genes.

The figures are those of `edge_similarity` and of `edge_agreement`. This form exists for
speed: a network is indexed once, and each comparison is then one pass over both lists of edges.
"""

from functools import cached_property

import numpy as np

from netstore.algorithms.compiling import compiled
from netstore.algorithms.measures.measure import ratio
from netstore.algorithms.measures.tiles import count_pairs
from netstore.algorithms.resampling.chance import shared_edges_p
from netstore.model import Floats, Integers, Mask, Network


class IndexedNetwork:
    """A network as rows of edges, each edge in the row of its first gene: 8 bytes an edge."""

    def __init__(self, network: Network) -> None:
        self.size = len(network.genes)
        a, b, weight, *_ = network.edges
        self.rows = np.searchsorted(a, np.arange(self.size + 1, dtype=a.dtype)), b, weight
        self._whole = _gene_sums(*self.rows, np.ones(self.size, bool))
        self.linked = self._whole[0] > 0

    def sums(self, kept: Mask) -> Floats:
        """(Degree, strength, negative edges) x genes, over the edges among the `kept` genes."""
        return self._whole if (kept >= self.linked).all() else _gene_sums(*self.rows, kept)

    def counts(self, genes: Integers) -> tuple[Floats, Floats]:
        """Each of these genes' positive and negative edges to the others of them."""
        is_lost = self.linked.astype(np.int32)
        is_lost[genes] = 0
        degree, negative = self._whole[0], self._whole[2]
        if is_lost.any():
            lost, lost_negative = _edges_to(*self.rows, is_lost, negative)
            degree, negative = degree - lost, negative - lost_negative
        return (degree - negative).take(genes), negative.take(genes)


class ComparedNetwork(IndexedNetwork):
    """A network that many others are compared with."""

    def __init__(self, network: Network) -> None:
        super().__init__(network)
        self._network = network

    @cached_property
    def _both_ways(self) -> tuple[Integers, Integers, Floats]:
        matrix = self._network.adjacency_with_zeros()
        return matrix.indptr.astype(np.int64), matrix.indices.astype(np.int32), matrix.data

    def compare(
        self, other: IndexedNetwork, ours: Integers, shared_genes: bool
    ) -> dict[str, float]:
        """The figures, with `other` as network a. NaN where they are undefined.

        `ours` has, for each gene of `other`, its position here or -1, and repeats no position.
        """
        common = np.flatnonzero(ours >= 0)
        here, rest = ours.take(common).astype(np.intp), np.ones(self.size, bool)
        rest[here] = False
        sums_a = other.sums((ours >= 0) | (not shared_genes))
        sums_b = self.sums(~rest | (not shared_genes))
        # Orthologs come in another order, so an edge may be in the row of either of its genes.
        rows = self.rows if (np.diff(here) > 0).all() else self._both_ways
        both, lesser, agreeing, agreed = _common_sums(*other.rows, ours, *rows)

        def in_either(kind: int, in_both: Floats) -> Floats:
            """For each gene of either network: those of `other`, and then the rest of ours."""
            either = sums_a[kind] - in_both
            either[common] += sums_b[kind].take(here)
            return np.concatenate([either, sums_b[kind][rest]])

        union, weight = in_either(0, both), in_either(1, lesser)
        (edges_a, _, negative_a), (edges_b, _, negative_b) = sums_a.sum(1) / 2, sums_b.sum(1) / 2
        connected, n_agreeing, n_union = (
            np.count_nonzero(union),
            agreeing.sum() / 2,
            union.sum() / 2,
        )
        same_sign = (edges_a - negative_a) * (edges_b - negative_b) + negative_a * negative_b
        chance = same_sign / max(count_pairs(int(connected)), 1)
        return {
            "global_jaccard": float(ratio(n_agreeing, n_union)),
            "weighted_jaccard": float(ratio(agreed.sum(), weight.sum())),
            "adjusted_jaccard": float(ratio(n_agreeing - chance, n_union + chance)),
            "local_jaccard": _mean_ratio(agreeing, union),
            "weighted_local_jaccard": _mean_ratio(agreed, weight),
            "n_edges_a": int(edges_a),
            "n_edges_b": int(edges_b),
            "n_agreeing_edges": int(n_agreeing),
            "n_connected_genes": int(connected),
            "p_value": self._p_value(other, ours, n_agreeing),
        }

    def _p_value(self, other: IndexedNetwork, ours: Integers, n_agreeing: float) -> float:
        """Over the genes with an edge in both: an unexpressed gene is isolated in any network."""
        genes = np.flatnonzero(other.linked & np.append(self.linked, False).take(ours))
        by_sign = zip(other.counts(genes), self.counts(ours.take(genes)), strict=True)
        return shared_edges_p(n_agreeing, [*by_sign])


def _mean_ratio(parts: Floats, wholes: Floats) -> float:
    """Parts that are missing at the end are 0."""
    ratios = parts / np.where(wholes[: len(parts)] > 0, wholes[: len(parts)], np.inf)
    return float(ratio(ratios.sum(), (wholes > 0).sum()))


@compiled()
def _gene_sums(starts: Integers, ends: Integers, weights: Floats, kept: Mask) -> Floats:
    sums = np.zeros((len(kept), 3))
    for a in np.flatnonzero(kept):
        count, strength, negative = 0, 0.0, 0
        for edge in range(np.uint64(starts[a]), np.uint64(starts[a + 1])):
            b, weight = np.uint32(ends[edge]), weights[edge]
            if kept[b]:
                count, strength, negative = (
                    count + 1,
                    strength + abs(weight),
                    negative + (weight < 0),
                )
                sums[b, 0] += 1
                sums[b, 1] += abs(weight)
                sums[b, 2] += weight < 0
        sums[a, 0] += count
        sums[a, 1] += strength
        sums[a, 2] += negative
    return sums.T.copy()


@compiled()
def _edges_to(
    starts: Integers, ends: Integers, weights: Floats, is_lost: Integers, negatives: Floats
) -> tuple[Integers, Integers]:
    """Of each gene that is not lost, the edges to those that are, and the negative among them."""
    count, negative = np.zeros(len(is_lost), np.int64), np.zeros(len(is_lost), np.int64)
    for a in range(len(is_lost)):
        row, row_weights = ends[starts[a] : starts[a + 1]], weights[starts[a] : starts[a + 1]]
        if is_lost[a]:
            for at in range(len(row)):
                count[row[at]] += 1
                negative[row[at]] += row_weights[at] < 0
            continue
        # Plain sums, which run on vector instructions.
        found, found_negative = 0, 0
        for at in range(len(row)):
            found += is_lost[np.uint32(row[at])]
        for at in range(len(row) if found and negatives[a] else 0):
            found_negative += is_lost[np.uint32(row[at])] & (row_weights[at] < 0)
        count[a] += found
        negative[a] += found_negative
    return count, negative


@compiled()
def _common_sums(
    starts: Integers,
    ends: Integers,
    weights: Floats,
    theirs: Integers,
    their_starts: Integers,
    their_ends: Integers,
    their_weights: Floats,
) -> Floats:
    """(Edges in both networks, the sum of their lesser weights, and the same two for those that
    agree in sign) x genes."""
    sums, matches = np.zeros((len(theirs), 4)), np.empty((len(theirs), 2), np.uint32)
    # Where in the present row each of their genes is, from 1. The extra place is for no gene.
    place = np.zeros(len(their_starts), np.uint32)
    place_of = np.where(theirs >= 0, theirs, len(place) - 1).astype(np.uint32)
    for a in range(len(theirs)):
        if theirs[a] < 0:
            continue
        own = slice(starts[a], starts[a + 1])
        other = slice(their_starts[theirs[a]], their_starts[theirs[a] + 1])
        row, their_row = ends[own], their_ends[other]
        row_weights, their_row_weights = weights[own], their_weights[other]
        for at in range(len(their_row)):
            place[np.uint32(their_row[at])] = at + 1
        # Gathered first and without a branch, which the processor would often guess wrong.
        n_matches = np.uint64(0)
        for at in range(len(row)):
            match = place[place_of[np.uint32(row[at])]]
            matches[n_matches, 0], matches[n_matches, 1] = at, match
            n_matches += np.uint64(match != 0)
        for at in range(len(their_row)):
            place[np.uint32(their_row[at])] = 0
        all_lesser, n_agreeing, agreed = 0.0, 0, 0.0
        for at in range(n_matches):
            here, there = matches[at, 0], np.uint32(matches[at, 1] - 1)
            b, x, y = np.uint32(row[here]), row_weights[here], their_row_weights[there]
            lesser, agrees = min(abs(x), abs(y)), (x < 0) == (y < 0)
            all_lesser, n_agreeing = all_lesser + lesser, n_agreeing + agrees
            agreed += lesser * agrees
            sums[b, 0] += 1
            sums[b, 1] += lesser
            sums[b, 2] += agrees
            sums[b, 3] += lesser * agrees
        sums[a, 0] += n_matches
        sums[a, 1] += all_lesser
        sums[a, 2] += n_agreeing
        sums[a, 3] += agreed
    return sums.T.copy()
