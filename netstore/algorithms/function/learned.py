"""The learned method: the odds that a gene has a term, from its voters and from related terms.

A logistic model weighs, for each pair of a gene and a term,

- the term's base rate;
- the share of the gene's voters that have it, by their weight (`nearest.py`);
- how near the term's genes are, in their themes, to the themes of those voters, and to those that
  a regression over all genes predicts (`themes.py`).

It is fitted to annotated genes, each scored as if it had no annotation.
"""

from functools import cached_property, reduce

import numpy as np
from scipy.sparse import csr_array

from netstore.algorithms.function.calibration import log_odds_of, logistic
from netstore.algorithms.function.nearest import Space
from netstore.algorithms.function.tally import nearness, shares_of, tally
from netstore.algorithms.function.themes import gene_themes, regressed
from netstore.algorithms.function.votes import Votes
from netstore.algorithms.measures.profiles import unit_rows
from netstore.algorithms.resampling.chance import permutation_p, permutations
from netstore.model import Floats, Integers, Mapper, Mask, Memberships

# A model of eight numbers needs no more.
_GENES_TO_FIT, _PAIRS_TO_FIT = 1500, 25_000


class Learned:
    """The model for the `wanted` terms, ready to score `genes`.

    `families` numbers each of the space's genes, alike for relatives.
    """

    def __init__(
        self, space: Space, wanted: Mask, genes: Integers, families: Integers, mapper: Mapper
    ) -> None:
        self._memberships = memberships = space.memberships
        self._terms = np.flatnonzero(wanted).astype(np.int32)
        self._members = memberships.matrix[:, self._terms].tocsr()
        self._n_known, self._sizes = self._members.shape[0], memberships.term_sizes()[self._terms]
        self._rows = self._members.indptr.astype(np.int64), self._members.indices.astype(np.int32)
        teachers = spaced_genes(memberships, _GENES_TO_FIT)
        self.genes = np.union1d(genes, teachers)
        self.voters = space.voters(self.genes, mapper)
        self._weights = self.voters.matrix(self._n_known)
        self._coverage = space.coverage[self.genes]
        self._themes = gene_themes(self._members)
        self._term_themes = self._members.T @ self._themes
        # Genes x 2 x themes: by the voters, and by the regression.
        guesses = self._weights @ self._themes, regressed(space, self._themes, self.genes, mapper)
        self._guesses = np.stack(guesses, axis=1)
        self._teachers = np.searchsorted(self.genes, teachers)
        self._coefficients = self._fit().astype(np.float32)
        of_rows, own = families[memberships.first_genes()], families[self.genes]
        self._related = self.voters.weight * (of_rows[self.voters.row] == own[:, None])
        in_family = np.bincount(of_rows, minlength=families.max() + 1)[own]
        self._has_relative = in_family > (memberships.row_of[self.genes] >= 0)

    def votes(self, genes: Integers, min_share: float) -> Votes:
        """The terms that at least this share of a gene's voters have, and more than chance gives.

        The score is the divergence of the model's chance from the base rate, so that a sure but
        broad term and a narrow but doubtful one both rank below one that is sure and narrow.
        """
        at = np.searchsorted(self.genes, genes)
        least = np.maximum(self._sizes / self._n_known, min_share).astype(np.float32)
        voters = self.voters.row[at], self.voters.weight[at], self._related[at]
        found, (share, of_relatives) = tally(
            *voters, self._memberships.row_of[genes], *self._rows, least
        )
        gene, term, hits, leader = found[:4]
        known = found[4] > 0
        features, base = self._of_pairs(at[gene], term, share, known)
        log_odds = np.clip(self._coefficients @ features, -30, 30)
        chance = np.maximum(1 / (1 + np.exp(-log_odds.astype(np.float64))), base)
        divergence = chance * np.log10(chance / base)
        divergence += (1 - chance) * np.log10((1 - chance) / (1 - base.astype(np.float64)))
        score = np.maximum(divergence, 0)
        votes = Votes(
            genes.astype(np.int32)[gene],
            self._terms[term],
            score,
            share,
            hits,
            log_odds=log_odds,
            leader=leader.astype(np.uint8),
            of_relatives=of_relatives,
            known=known,
        )
        return votes.take(np.argsort(gene - score / (1 + score.max(initial=0))))

    def leaders(self, votes: Votes) -> Integers:
        """For each vote, the row of the heaviest voter that has the term."""
        return self.voters.row[self._place_of[votes.gene], votes.leader]

    def witnesses(self, votes: Votes) -> list[Floats]:
        """Who is behind each vote, as features for its precision.

        A vote may rest on one gene, and the terms of a much studied gene are seldom all those of
        its double. Relatives share terms whatever their expression says, so their part is told
        apart. A gene with no annotated relative is judged by the annotated genes that have none.
        """
        assert votes.hits is not None and votes.log_odds is not None
        assert votes.of_relatives is not None
        at, kin = self._place_of[votes.gene], votes.of_relatives
        place = at * self.voters.row.shape[1] + votes.leader
        lead, studied = self.voters.weight.take(place), self._studied[self.voters.row.take(place)]
        closeness, related, n_voters, has_relative = self._about_genes.take(at, axis=1)
        hits, support = np.log(votes.hits, dtype=np.float32), log_odds_of(votes.share)
        return [
            *(votes.hits / n_voters, closeness, closeness * support),
            *(lead, studied, lead * studied),
            *(kin, np.sqrt(kin), kin * studied, related, self._related.take(place)),
            *(has_relative * other for other in (1, votes.log_odds, support, hits)),
        ]

    @cached_property
    def _place_of(self) -> Integers:
        return np.searchsorted(self.genes, np.arange(len(self._memberships.row_of)))

    @cached_property
    def _studied(self) -> Floats:
        """How many terms each annotated gene has, as a log about its mean."""
        counts = np.log(np.diff(self._memberships.matrix.indptr) + 1, dtype=np.float32)
        return counts - counts.mean()

    @cached_property
    def _about_genes(self) -> Floats:
        closeness = np.vecdot(self.voters.similarity, self.voters.weight)
        rows = closeness, self._related.sum(axis=1), self.n_voters(self.genes), self._has_relative
        return np.stack(rows, dtype=np.float32)

    def n_voters(self, genes: Integers) -> Integers:
        return np.diff(self._weights.indptr)[np.searchsorted(self.genes, genes)]

    def scores(self, genes: Integers, members: csr_array) -> Floats:
        """The log odds, as genes x terms, for genes with no annotation and terms x known genes."""
        at = np.searchsorted(self.genes, genes)
        share = (self._weights[at] @ members.T).toarray()
        sums = unit_rows(members @ self._themes)
        by_voters, by_regression = (self._guesses[at, side] @ sums.T for side in (0, 1))
        base = self._base_rate(members.sum(axis=1))
        features = _features(base, share, by_voters, by_regression, self._coverage[at, None])
        return reduce(np.add, map(np.multiply, self._coefficients, features))

    def p_value(self) -> float:
        """Whether genes' themes are those of their voters more than those of other genes' are.

        The tested genes do not vote, so that exchanging their terms changes no guess.
        """
        at = self._teachers[::3]
        rows = self._memberships.row_of[self.genes[at]]
        of_others = self._themes.copy()
        of_others[rows] = 0
        agreement = (self._weights[at] @ of_others).astype(np.float64) @ self._themes[rows].T
        orders = permutations(len(at), np.random.default_rng(0))
        return permutation_p(agreement[np.arange(len(at)), orders].sum(axis=1))

    def _fit(self) -> Floats:
        """On a sample of the right pairs and one of the wrong, with the intercept put right."""
        random, at = np.random.default_rng(0), self._teachers
        right = self._members[self._memberships.row_of[self.genes[at]]].tocoo()
        n_pairs = len(at) * len(self._terms)
        cases = random.permutation(right.nnz)[:_PAIRS_TO_FIT]
        drawn = random.choice(n_pairs, min(n_pairs, 2 * _PAIRS_TO_FIT), replace=False)
        gene, term = np.divmod(drawn, max(len(self._terms), 1))
        wrong = ~self._has(at[gene], term)
        gene, term = np.r_[right.row[cases], gene[wrong]], np.r_[right.col[cases], term[wrong]]
        if not len(cases) or not wrong.any():
            return np.eye(len(_features(*np.full((5, 1), 0.5))))[1]  # the base rate alone
        order = np.argsort(gene, kind="stable")
        gene, term, is_right = at[gene[order]], term[order], order < len(cases)
        room = np.empty(len(self._terms), np.float32)
        shares = shares_of(*self.voters[:2], *self._rows, gene, term, room)
        features, _ = self._of_pairs(gene, term, shares, is_right)
        coefficients = logistic(features, is_right)
        coefficients[0] -= np.log(len(cases) / right.nnz * n_pairs / len(drawn))
        return coefficients

    def _of_pairs(
        self, at: Integers, term: Integers, share: Floats, has: Mask
    ) -> tuple[Floats, Floats]:
        """Features x pairs, and the base rates. A gene is taken out of its terms' themes."""
        rows = self._memberships.row_of[self.genes[at]]
        pairs = (part.astype(np.int32) for part in (at, term, np.where(has, rows, -1)))
        by_voters, by_regression = nearness(self._guesses, self._term_themes, self._themes, *pairs)
        base = self._base_rate(self._sizes[term])
        features = _features(base, share, by_voters, by_regression, self._coverage[at])
        return np.stack(features, dtype=np.float32), base

    def _base_rate(self, sizes: Integers) -> Floats:
        """With the gene itself counted: among terms of one size, one less would give it away."""
        return ((sizes + 0.5) / (self._n_known + 1)).astype(np.float32)

    def _has(self, at: Integers, term: Integers) -> Mask:
        return self._memberships.has(self.genes[at], self._terms[term])


def spaced_genes(memberships: Memberships, most: int) -> Integers:
    """Up to `most` annotated genes, spread evenly over all, with one probe for each."""
    genes = np.sort(memberships.first_genes())
    return genes[np.linspace(0, len(genes) - 1, min(most, len(genes))).astype(int)]


def _features(
    base: Floats, share: Floats, by_voters: Floats, by_regression: Floats, coverage: Floats
) -> list[Floats]:
    """The vote counts as it is, and against the base rate; less for a gene that data sets lack."""
    lift = np.log1p(share / base)
    return [
        np.ones_like(base),
        np.log(base / (1 - base)),
        share,
        lift,
        np.arcsinh(4 * by_voters),
        np.arcsinh(4 * by_regression),
        (1 - coverage) * lift,
        1 - coverage,
    ]
