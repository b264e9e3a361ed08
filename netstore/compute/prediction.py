"""Predicted functions of a network's genes, each with how often such a prediction is right."""

import dataclasses
import logging
from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa
from scipy.sparse import csr_array

from netstore.algorithms.function.calibration import Calibration
from netstore.algorithms.function.learned import Learned
from netstore.algorithms.function.prediction import PredictionBlock, Predictor
from netstore.algorithms.function.votes import GENES_AT_ONCE, Ballot, Votes
from netstore.algorithms.measures.tiles import spans
from netstore.algorithms.resampling.chance import overall_p
from netstore.errors import ParameterError
from netstore.function.predictors import (
    followed_genes,
    learned_model,
    predictor_of,
    without_beside,
)
from netstore.function.subject import Subject, subject_of
from netstore.genes.genome import PSEUDOGENE
from netstore.genes.voters import module_matrix, modules_of
from netstore.model import Floats, Integers, Mask
from netstore.parameters.base import NOTABLE_FDR
from netstore.parameters.prediction import UNKNOWN_RELATIVES, WALK_TOP, PredictionParameters
from netstore.public import public
from netstore.store import Artifact, Draft, Recipe, Store, coded, joined_name
from netstore.verdict import record
from netstore.wording import counted

log = logging.getLogger(__name__)

_LIKELY = 0.5
# Enough to put a band's precision within a few hundredths, at a fraction of the work.
_MOST_HELD_OUT = 5000


@public
def compute_prediction(
    store: Store,
    network: str | Artifact,
    *,
    annotation: str | Artifact,
    modules: str | Artifact | None = None,
    with_: str | Artifact | Sequence[str | Artifact] = (),
    orthologs: str | Artifact | None = None,
    name: str | None = None,
    replace: bool = False,
    parameters: PredictionParameters,
) -> Artifact:
    """Predict terms of an annotation for the genes of a network.

    `modules` is the set that votes under `method="modules"`, by default the network's own.
    """
    if modules is not None and parameters.method != "modules":
        raise ParameterError("--modules goes with --method modules.")
    if with_ and (parameters.method not in (None, "learned") or parameters.max_fdr):
        raise ParameterError("--with goes with --method learned, which takes no --max-fdr.")
    subject = subject_of(store, network, annotation, with_, orthologs)
    source, terms = subject.network, subject.annotation
    parameters = _resolved(parameters, subject, bool(with_))
    method = str(parameters.method)
    module_set = modules_of(store, source, modules) if method == "modules" else None
    in_modules, through = module_matrix(store, module_set, source) if module_set else (None, [])
    through += subject.learned_from() if method == "learned" else subject.facts.through

    def build(draft: Draft) -> None:
        memberships, mapper = subject.memberships, store.workers.mapper
        model = (
            learned_model(subject, parameters, mapper("Learning")) if method == "learned" else None
        )
        predictor = predictor_of(subject, model or in_modules, parameters)
        # A sample would leave too few genes for each module, or for each term's track record.
        most = None if module_set or model else _MOST_HELD_OUT
        asked = (memberships.row_of < 0) | (not parameters.unannotated)
        ancestors = subject.annotated.ancestors
        bands, blocks = predictor.predict(asked, most, parameters.min_precision, ancestors, mapper)
        least_fdr = _write(draft, blocks, subject, predictor)
        if method == "rwr":
            least_fdr = _least_fdr_of_neighbors(store, subject)
        # A gene's least FDR acts as its p-value: among thousands, some are below 0.05 by chance.
        p_value = model.p_value() if model else overall_p(least_fdr)
        record(draft.summary, p_value, "random genes as voters")
        if model:
            _write_sources(draft, subject, model, asked)
            _note_unknown_relatives(draft, subject)
        _write_bands(draft, bands)
        _write_beside(draft, subject)
        draft.write(
            "prediction_sets",
            {
                "network": source.name,
                "annotation": terms.name,
                "method": method,
                "module_set": module_set and module_set.name,
                "background_size": memberships.matrix.shape[0],
                "n_bases": subject.genome.reach,
            },
        )

    default_name = joined_name(source.name, terms.name, *[method] * (method in ("modules", "rwr")))
    inputs = [source, terms, *filter(None, [module_set]), *subject.links.through, *through]
    recipe = Recipe("prediction", name or default_name, parameters, [*dict.fromkeys(inputs)])
    return store.commit(recipe, build, replace=replace)


def _resolved(asked: PredictionParameters, subject: Subject, pools: bool) -> PredictionParameters:
    if asked.method == "rwr":
        return dataclasses.replace(asked, top=asked.top or WALK_TOP)
    is_open = asked.method is None and asked.max_fdr is None
    if asked.method == "learned" or (is_open and (pools or subject.own_datasets)):
        return dataclasses.replace(asked, method="learned")
    method, max_fdr = asked.method or "neighbors", asked.max_fdr or NOTABLE_FDR
    return dataclasses.replace(asked, method=method, max_fdr=max_fdr)


def _least_fdr_of_neighbors(store: Store, subject: Subject) -> Floats:
    """A walk has no test of its own, so it is judged by the votes of its first step."""
    graph = subject.graph
    linked = graph.adjacency(np.ones(len(graph.edges.a), np.int8))
    linked = without_beside(linked, subject.barred)
    ballot, least = Ballot(subject.memberships, NOTABLE_FDR), np.ones(len(graph.genes))
    genes = np.arange(len(least))

    def count(span: slice) -> Votes:
        return ballot.count(genes[span], linked[span])[0]

    for votes in store.workers.mapper("Testing")(count, spans(0, len(genes), GENES_AT_ONCE)):
        _lower_to_fdr(least, votes)
    return least


def _lower_to_fdr(least: Floats, votes: Votes) -> None:
    if votes.fdr is not None:
        np.minimum.at(least, votes.gene, votes.fdr)


def _write(
    draft: Draft, blocks: Iterator[PredictionBlock], subject: Subject, predictor: Predictor
) -> Floats:
    """Returns the least FDR of each gene that was asked for; 1 if it got no term."""
    genes, memberships = pa.array(subject.genes), subject.memberships
    about, sizes = subject.annotated.about, memberships.term_sizes()
    gene_of_row, model = memberships.first_genes(), predictor.model
    ids, names = about["term"].chunk(0), about["name"].chunk(0).dictionary_encode()
    n_voters, least_fdr = np.full(len(genes), -1), np.ones(len(genes))
    n_kept, n_too_broad, n_imprecise, n_likely = np.zeros((4, len(genes)), np.int64)
    for block in blocks:
        votes = block.votes
        n_voters[block.genes] = block.n_voters
        _lower_to_fdr(least_fdr, votes)
        np.add.at(n_kept, votes.gene, 1)
        np.add.at(n_too_broad, block.too_broad, 1)
        np.add.at(n_imprecise, block.imprecise, 1)
        np.add.at(n_likely, votes.gene[block.precision >= _LIKELY], 1)
        rows = {
            "gene": coded(genes, votes.gene),
            "term": coded(ids, votes.term),
            "name": names.take(votes.term),
            "known": block.known,
            "precision": block.precision,
            "query_size": n_voters[votes.gene],
            "term_size": sizes[votes.term],
            "redundant": block.redundant,
            "top_voter": model and coded(genes, gene_of_row[model.leaders(votes)]),
            "extrapolated": ~predictor.measured[votes.gene],
        }
        tests = {key: getattr(votes, key) for key in ("score", "share", "hits", "p_value", "fdr")}
        draft.write("predictions", tests | rows)
    annotated, followed = memberships.row_of >= 0, followed_genes(subject)
    draft.write(
        "prediction_genes",
        {
            "gene": genes,
            "annotated": annotated,
            "query_size": pa.array(n_voters, mask=n_voters < 0),
            "n_predictions": n_kept,
            "n_too_broad": n_too_broad,
            "n_imprecise": n_imprecise,
            "gene_class": subject.genome.classes,
            "follows": genes.take(pa.array(followed, mask=followed < 0)),
        },
    )
    _summarize(draft, n_kept, n_likely, ~annotated & (subject.genome.classes != PSEUDOGENE))
    return least_fdr[n_voters >= 0]


def _write_sources(draft: Draft, subject: Subject, model: Learned, asked: Mask) -> None:
    genes, voters = pa.array(subject.genes), model.voters
    gene, place = np.nonzero((voters.weight > 0) & asked[:, None])
    draft.write(
        "prediction_voters",
        {
            "gene": coded(genes, gene),
            "neighbor": coded(genes, subject.memberships.first_genes()[voters.row[gene, place]]),
            "weight": voters.similarity[gene, place],
            "vote": voters.weight[gene, place],
        },
    )
    for joined, part in zip(subject.datasets, subject.pool[1], strict=True):
        row = {"dataset": joined.dataset.name, "n_genes": len(np.unique(joined.pairs.a))}
        draft.write("prediction_datasets", row | {"weight": part.weight, "auroc_gain": part.gain})


def _note_unknown_relatives(draft: Draft, subject: Subject) -> None:
    if len(np.unique(subject.families)) == len(subject.genes):
        draft.summary["relatives"] = "unknown"
        log.info(UNKNOWN_RELATIVES + " A gene table with symbols mends that.")


def _write_bands(draft: Draft, calibration: Calibration | None) -> None:
    if calibration:
        counts = {"n_predictions": calibration.count, "n_right": calibration.right}
        about = {"precision": calibration.precision, "n_genes": calibration.n_genes}
        draft.write("precision_bands", about | counts)
    elif draft.summary["predictions"]:
        log.warning("No annotated gene got a prediction, so precision cannot be measured.")


def _write_beside(draft: Draft, subject: Subject) -> None:
    genes, genome = pa.array(subject.genes), subject.genome
    if genome.reach is None:
        log.info("No gene table gives positions, so genes that overlap may vote for each other.")
    gene, neighbor = subject.barred.sorted_indices().nonzero()
    # One more than the distance, so that 0 is left for copies that lie far apart.
    gaps = csr_array((genome.distance + 1, (genome.a, genome.b)), shape=subject.barred.shape)
    n_bases = gaps[gene, neighbor] - 1 if len(gene) else gene
    pairs = {"gene": coded(genes, gene), "neighbor": coded(genes, neighbor)}
    draft.write("prediction_barred", pairs | {"n_bases": pa.array(n_bases, mask=n_bases < 0)})


def _summarize(draft: Draft, n_kept: Integers, n_likely: Integers, unannotated: Mask) -> None:
    total, n_genes = int(n_kept.sum()), int(np.count_nonzero(n_kept))
    reached, likely = (int(np.count_nonzero(counts[unannotated])) for counts in (n_kept, n_likely))
    draft.summary.update(predictions=total, genes=n_genes, unannotated_genes=reached)
    log.info(
        "%s for %s. Of %s, %s got a term, %s at a precision of %g or more.",
        counted(total, "prediction"),
        counted(n_genes, "gene"),
        counted(int(np.count_nonzero(unannotated)), "unannotated gene"),
        f"{reached:,}",
        f"{likely:,}",
        _LIKELY,
    )
