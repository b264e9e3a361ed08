"""Predicting a gene's terms from the genes that vote for it: its neighbours or its module mates.

Of N annotated genes, K have the term; of the gene's n annotated voters, k do. The p-value is the
hypergeometric tail P(X >= k) (Chen et al. 2022), and the FDR is Benjamini-Hochberg's over all the
terms. This is the macro `neighbor_votes` again, compiled, since all genes take millions of tests.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array

from netstore.algorithms.compiling import compiled
from netstore.model import Floats, Integers, Mapper, Mask, Memberships

GENES_AT_ONCE = 128


class Votes(NamedTuple):
    """Candidate predictions, by gene and then from the strongest evidence down."""

    gene: Integers
    term: Integers
    score: Floats  # the strength of the evidence, as a power of ten
    share: Floats  # of the gene's voters, or of their weight, that has the term
    hits: Integers | None = None
    p_value: Floats | None = None
    fdr: Floats | None = None
    # Of the learned method only:
    log_odds: Floats | None = None
    leader: Integers | None = None  # the place of the heaviest voter that has the term
    of_relatives: Floats | None = None  # the part of `share` that is from the gene's relatives
    known: Mask | None = None

    def take(self, rows: np.ndarray | slice) -> "Votes":
        columns: list[Any] = [None if column is None else column[rows] for column in self]
        return Votes(*columns)


class Ballot:
    """Tests every term for the genes of one network."""

    def __init__(self, memberships: Memberships, max_fdr: float = 1, max_p: float = 1) -> None:
        self._memberships = memberships
        self._max_fdr, self._max_p = float(max_fdr), float(max_p)
        self._to_rows = memberships.to_rows()
        self._sizes = memberships.term_sizes()
        counts = range(memberships.matrix.shape[0] + 1)
        self._log_factorial = np.array([math.lgamma(count + 1) for count in counts])

    def count(
        self, genes: Integers, linked: csr_array, held_out: bool = False
    ) -> tuple[Votes, Integers]:
        """The votes for `genes` that pass the limits, and each one's number of voters.

        `linked` has a row for each of them, non-zero at its voters. A gene never votes for itself.
        If `held_out`, it also leaves the background, just as if it had never been annotated.
        """
        voters, terms = linked @ self._to_rows, self._memberships.matrix
        n_voters, n_passed, term, hits, log_p, fdr = _test(
            voters.indptr.astype(np.int64),
            terms.indptr.astype(np.int64),
            voters.indices.astype(np.int32, copy=False),
            terms.indices.astype(np.int32, copy=False),
            self._memberships.row_of[genes],
            self._sizes,
            self._log_factorial,
            self._max_fdr,
            self._max_p,
            held_out,
        )
        share = hits / np.repeat(n_voters, n_passed)
        score = np.abs(log_p) / math.log(10)
        votes = Votes(np.repeat(genes, n_passed), term, score, share, hits, np.exp(log_p), fdr)
        return votes, n_voters


def accuracy(linked: csr_array, memberships: Memberships, mapper: Mapper) -> float:
    """GCEN's figure: of the genes with some term at p <= 0.05, the share with a right one.

    `linked` is a network among the annotated genes, in the order of their rows. NaN if no gene
    has such a term.
    """
    genes = np.arange(linked.shape[0], dtype=np.int32)
    among = Memberships(memberships.terms, memberships.matrix, genes)
    ballot = Ballot(among, max_p=0.05)

    def block(start: int) -> tuple[int, int]:
        rows = slice(start, start + GENES_AT_ONCE)
        votes, _ = ballot.count(genes[rows], linked[rows])
        right = votes.gene[among.has(votes.gene, votes.term)]
        return len(np.unique(right)), len(np.unique(votes.gene))

    right, predicted = np.sum([*mapper(block, range(0, len(genes), GENES_AT_ONCE))], axis=0)
    return right / predicted if predicted else math.nan


@compiled(error_model="numpy")
def _test(
    voter_starts: np.ndarray,
    term_starts: np.ndarray,
    voters: np.ndarray,
    terms: np.ndarray,
    own_rows: np.ndarray,
    all_sizes: np.ndarray,
    log_factorial: np.ndarray,
    max_fdr: float,
    max_p: float,
    held_out: bool,
) -> tuple[np.ndarray, ...]:
    n_genes, family = len(own_rows), len(all_sizes)
    n_voters, n_passed = np.zeros(n_genes, np.int32), np.zeros(n_genes, np.int32)
    # Room for every test; pages that are never written take no memory.
    out_term, out_hits = np.empty(n_genes * family, np.int32), np.empty(n_genes * family, np.int32)
    out_log_p, out_fdr = np.empty(n_genes * family), np.empty(n_genes * family)
    candidate, candidate_log_p = np.empty(family, np.int32), np.empty(family)
    # Up to the mean, the tail is at least a half.
    end, takes_any = 0, (max_fdr if max_fdr < 1 else max_p) >= 0.5
    for gene in range(n_genes):
        sizes, total, own_row = all_sizes, len(log_factorial) - 1, own_rows[gene]
        if held_out and own_row >= 0:
            sizes, total = all_sizes.copy(), total - 1
            for term in terms[term_starts[own_row] : term_starts[own_row + 1]]:
                sizes[term] -= 1
        hits = np.zeros(family, np.int32)
        for voter in voters[voter_starts[gene] : voter_starts[gene + 1]]:
            if voter != own_row:
                n_voters[gene] += 1
                for term in terms[term_starts[voter] : term_starts[voter + 1]]:
                    hits[np.uint32(term)] += 1
        draws, count = n_voters[gene], 0
        # Here and below with no branch, which the processor would often guess wrong.
        for term in range(family):
            candidate[count] = term
            is_above_mean = hits[term] * total > sizes[term] * draws
            count += is_above_mean | (takes_any & (hits[term] > 0))
        for at in range(count):
            k, size = hits[np.uint32(candidate[at])], sizes[np.uint32(candidate[at])]
            candidate_log_p[at] = _log_chance(k, size, draws, total, log_factorial)
        # No p is below its first term, and none can pass the FDR that would not in the last rank.
        before = count + 1
        while count < before:
            limit, before = np.log(max_fdr * count / family if max_fdr < 1 else max_p), count
            count = 0
            for at in range(before):
                candidate[count], candidate_log_p[count] = candidate[at], candidate_log_p[at]
                count += candidate_log_p[at] <= limit + 1e-9
        count = 0
        for term in candidate[:before]:
            log_p = _log_tail(hits[term], sizes[term], draws, total, log_factorial)
            candidate[count], candidate_log_p[count] = term, log_p
            count += log_p <= limit
        order, fdr = np.argsort(candidate_log_p[:count], kind="mergesort"), 1.0
        for rank in range(count - 1, -1, -1):
            term, log_p = candidate[order[rank]], candidate_log_p[order[rank]]
            fdr = min(fdr, np.exp(log_p) * family / (rank + 1))
            if fdr <= max_fdr:
                n_passed[gene] += 1
                out_term[end + rank], out_hits[end + rank] = term, hits[term]
                out_log_p[end + rank], out_fdr[end + rank] = log_p, fdr
        end += n_passed[gene]
    return n_voters, n_passed, out_term[:end], out_hits[:end], out_log_p[:end], out_fdr[:end]


@compiled(inline="always")
def _log_chance(hits: int, size: int, draws: int, total: int, lf: np.ndarray) -> float:
    """log P(X = hits), from the logs of the factorials."""
    rest = total - size - draws
    return (
        (lf[np.uint32(size)] - lf[np.uint32(hits)] - lf[np.uint32(size - hits)])
        + (lf[np.uint32(total - size)] - lf[np.uint32(draws - hits)] - lf[np.uint32(rest + hits)])
        - (lf[total] - lf[draws] - lf[total - draws])
    )


@compiled(error_model="numpy")
def _log_tail(hits: int, size: int, draws: int, total: int, lf: np.ndarray) -> float:
    """log P(X >= hits)."""
    # Below the mean, the complement is the short sum.
    from_below = hits * total <= size * draws
    if from_below:
        if hits <= size + draws - total:
            return 0.0
        hits, size = draws - hits + 1, total - size
    rest, log_first = total - size - draws, _log_chance(hits, size, draws, total, lf)
    term, tail = 1.0, 1.0
    while term > 1e-17 * tail:
        term *= (size - hits) * (draws - hits) / ((hits + 1) * (rest + hits + 1))
        tail += term
        hits += 1
    log_tail = min(log_first + np.log(tail), 0.0)
    return np.log1p(-np.exp(log_tail)) if from_below else log_tail
