"""Predictions for blocks of genes by any method of voting, and their calibration."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import NamedTuple, TypeAlias

import numpy as np
from scipy.sparse import csr_array

from netstore.algorithms.function.calibration import (
    Calibration,
    TrackRecord,
    calibrate,
    chance_of,
    evidence,
    logistic,
    to_fit,
)
from netstore.algorithms.function.learned import Learned
from netstore.algorithms.function.redundancy import outranked
from netstore.algorithms.function.votes import GENES_AT_ONCE, Votes
from netstore.algorithms.measures.tiles import spans
from netstore.model import Floats, Integers, Mapper, Mask, Memberships

# Takes genes and whether to hold them out, and gives their votes and their numbers of voters.
Counter: TypeAlias = Callable[[Integers, bool], tuple[Votes, Integers]]

_LEAST_ODDS, _LEAST_PRECISION, _ALWAYS_KEPT = 2, 0.1, 3


class Precision(NamedTuple):
    """What held-out genes say. `counted` marks them among the network's genes."""

    coefficients: Floats
    record: TrackRecord
    bands: Calibration
    counted: Mask


class _Cast(NamedTuple):
    """The candidates of some genes, and the gene of each term that was left out for its size."""

    genes: Integers
    n_voters: Integers
    too_broad: Integers
    votes: Votes
    known: Mask


class PredictionBlock(NamedTuple):
    """The predictions for some genes. From `votes` on, the arrays have an entry a prediction."""

    genes: Integers
    n_voters: Integers
    too_broad: Integers  # the gene of each term that was left out for its size
    imprecise: Integers  # the gene of each term that was left out for its precision
    votes: Votes
    known: Mask
    precision: Floats
    redundant: Mask


@dataclass(frozen=True)
class Predictor:
    """Keeps the `informative` terms of what `count` gives, at most `top` a gene.

    A gene that `is_rna` gets no term that `needs_protein`. The `measured` genes give the precision.
    The learned method has no test to select by. So without `top`, its terms must be right at twice
    the odds of a guess, and either one time in ten or be among the gene's best three.
    """

    count: Counter
    memberships: Memberships
    informative: Mask
    top: int | None
    is_rna: Mask
    needs_protein: Mask
    is_place: Mask  # of the terms
    measured: Mask
    model: Learned | None

    def predict(
        self,
        asked: Mask,
        most_held_out: int | None,
        min_precision: float,
        ancestors: csr_array,
        mapper: Callable[[str], Mapper],
    ) -> tuple[Calibration | None, Iterator[PredictionBlock]]:
        """The bands of precision, and the predictions for the genes that are `asked` for."""
        ancestors = ancestors.multiply(self.informative).tocsr()
        ancestors.eliminate_zeros()
        annotated = np.sort(self.memberships.first_genes())
        annotated = annotated[self.measured[annotated]]
        n_held_out = min(len(annotated), most_held_out or len(annotated))
        held_out = annotated[np.linspace(0, len(annotated) - 1, n_held_out).astype(int)]
        counted = np.isin(np.arange(len(asked)), held_out)
        # A gene's own terms never enter its learned votes, so one count serves twice.
        is_shared = self.model is not None
        blocks = self._blocks(np.flatnonzero(counted | (asked & is_shared)))
        casts = [*mapper("Holding out annotated genes")(partial(self._cast, held_out=True), blocks)]
        precision, odds = self._calibrate(casts, counted, mapper("Measuring precision"))

        def kept(cast: _Cast, log_odds: Floats | None) -> PredictionBlock:
            votes, known = cast.votes, cast.known
            stated = np.full(len(known), np.nan)
            if precision is not None and log_odds is not None:
                own = precision.counted[votes.gene], known
                stated = precision.bands(precision.record.added_to(log_odds, votes.term, *own))
            passed = np.nan_to_num(stated) >= min_precision
            imprecise = votes.gene[~passed & asked[votes.gene]]
            if self.model and self.top is None:
                passed &= self._leads(votes, stated)
            rows = np.flatnonzero(passed & asked[votes.gene])
            votes, known = votes.take(rows), known[rows]
            redundant = outranked(2 * votes.gene + known, votes.term, votes.score, ancestors)
            genes, n_voters = (part[asked[cast.genes]] for part in cast[:2])
            too_broad = cast.too_broad[asked[cast.too_broad]]
            return PredictionBlock(
                genes, n_voters, too_broad, imprecise, votes, known, stated[rows], redundant
            )

        def anew(genes: Integers) -> PredictionBlock:
            cast = self._cast(genes, held_out=False)
            return kept(cast, precision and precision.coefficients @ self._evidence(cast.votes))

        bands, predicting = precision and precision.bands, mapper("Predicting")
        if is_shared:
            return bands, predicting(lambda at: kept(casts[at], odds[at]), range(len(casts)))
        return bands, predicting(anew, self._blocks(np.flatnonzero(asked)))

    def _blocks(self, genes: Integers) -> list[Integers]:
        # The learned method's votes are few, unless every term is a candidate for the `top`.
        size = GENES_AT_ONCE * (4 if self.model and self.top is None else 1)
        return [genes[span] for span in spans(0, len(genes), size)]

    def _cast(self, genes: Integers, held_out: bool) -> _Cast:
        votes, n_voters = self.count(genes, held_out)
        informative = self.informative[votes.term]
        too_broad = votes.gene[~informative]
        possible = informative & ~(self.is_rna[votes.gene] & self.needs_protein[votes.term])
        if not possible.all():
            votes = votes.take(np.flatnonzero(possible))
        if self.top is not None:
            votes = votes.take(np.flatnonzero(_places(votes) < self.top))
        known = self.memberships.has(votes.gene, votes.term) if votes.known is None else votes.known
        return _Cast(genes, n_voters, too_broad, votes, known)

    def _calibrate(
        self, casts: list[_Cast], counted: Mask, mapper: Mapper
    ) -> tuple[Precision | None, Sequence[Floats | None]]:
        """From the votes for the `counted` genes. Also gives the log odds of every vote."""
        rows = [np.flatnonzero(counted[cast.votes.gene]) for cast in casts]
        if not sum(map(len, rows)):
            return None, [None] * len(casts)

        def joined(parts: Iterable[np.ndarray]) -> np.ndarray:
            return np.concatenate([*map(np.take, parts, rows)])

        def features(cast: _Cast, at: Integers | slice = slice(None)) -> Floats:
            return self._evidence(cast.votes.take(at), cast.known[at])

        right, term = joined(cast.known for cast in casts), joined(c.votes.term for c in casts)
        fitted = to_fit(joined(_first_guess(cast.votes) for cast in casts))
        drawn = map(np.compress, np.split(fitted, np.cumsum([*map(len, rows)])), rows)
        sample = np.hstack([*map(features, casts, drawn)])
        coefficients = logistic(sample, right[fitted]).astype(np.float32)
        odds = [*mapper(lambda cast: coefficients @ features(cast), casts)]
        log_odds, gene = joined(odds), joined(cast.votes.gene for cast in casts)
        record = TrackRecord.of(log_odds, right, term, len(self._sizes))
        with_record = record.added_to(log_odds, term, np.ones(len(term), bool), right)
        bands = calibrate(with_record, right, gene, to_fit(chance_of(log_odds)))
        return Precision(coefficients, record, bands, counted), odds

    def _leads(self, votes: Votes, precision: Floats) -> Mask:
        base = self._sizes[votes.term] / self.memberships.matrix.shape[0]
        beats_a_guess = precision * (1 - base) >= _LEAST_ODDS * base * (1 - precision)
        return beats_a_guess & ((precision >= _LEAST_PRECISION) | (_places(votes) < _ALWAYS_KEPT))

    def _evidence(self, votes: Votes, hidden: Mask | int = 0) -> Floats:
        """Features x votes. A term has one gene fewer if that is `hidden`, unless by the model."""
        sizes = self._sizes[votes.term] - (0 if self.model else hidden)
        base_rate = sizes.astype(np.float32) / self.memberships.matrix.shape[0]
        strength = np.log1p(votes.score) if votes.log_odds is None else votes.log_odds
        kinds = self.needs_protein[votes.term], self.is_place[votes.term]
        features = evidence(strength, votes.share, votes.hits, base_rate, kinds)
        features += self.model.witnesses(votes) if self.model else []
        return np.stack(features, dtype=np.float32)

    @cached_property
    def _sizes(self) -> Integers:
        return self.memberships.term_sizes()


def _first_guess(votes: Votes) -> Floats:
    return votes.share if votes.log_odds is None else chance_of(votes.log_odds)


def _places(votes: Votes) -> Integers:
    """Each vote's place, from 0, among those for its gene."""
    rows = np.arange(len(votes.gene))
    return rows - np.maximum.accumulate(rows * (np.diff(votes.gene, prepend=-1) != 0))
