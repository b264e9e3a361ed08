"""`compute ranking`: rank a network's genes by their nearness to seed genes."""

import logging
from importlib import import_module
from typing import Any

import numpy as np
import pyarrow as pa

from netstore.algorithms.graph.ranking import RestartWalk, n_above
from netstore.algorithms.resampling.chance import shared_neighbors_p
from netstore.errors import InputError
from netstore.formats.table.reader import Source
from netstore.genes.gene_list import Listed, files_among, find_listed
from netstore.model import Floats, Integers, Mask, Network
from netstore.parameters.ranking import RankingParameters
from netstore.public import public
from netstore.store import Artifact, Draft, Recipe, Store, coded
from netstore.tables.network import read_genes, read_network, read_origin
from netstore.verdict import record
from netstore.wording import counted, some

log = logging.getLogger(__name__)

_BYTES_PER_EDGE = 20


@public
def compute_ranking(
    store: Store,
    network: str | Artifact,
    genes: Source,
    *,
    name: str | None = None,
    replace: bool = False,
    parameters: RankingParameters,
) -> Artifact:
    """Walk from the seed `genes`: a file, a sequence of ids, or a mapping of id to weight."""
    source = store.get("network", network)
    names = read_genes(source)
    # The import takes about as long as a join of other ids keeps Python waiting.
    ready: list[Any] = store.workers.side_by_side(
        lambda: find_listed(store, names, genes, read_origin(source).dataset),
        lambda: import_module("scipy.sparse"),
        step_bytes=0,
    )
    listed = ready[0]
    seeds = _seeds(names, listed, parameters.seed_weights)

    def build(draft: Draft) -> None:
        graph = read_network(source)
        found: list[Any] = store.workers.side_by_side(
            lambda: _walked(store, graph, listed, seeds, parameters),
            lambda: _p_value(graph, listed, seeds > 0),
            step_bytes=_BYTES_PER_EDGE * len(graph.edges.a),
        )
        (scores, above), p_value = found
        order = np.argsort(-scores, kind="stable")
        is_seed = seeds[order] > 0
        ranked = (scores[order] > 0) & ~is_seed
        draft.write(
            "rankings",
            {
                "gene": coded(names, order),
                "score": scores[order],
                "is_seed": is_seed,
                "rank": pa.array(np.cumsum(ranked), mask=~ranked),
            },
        )
        n_seeds, n_ranked = int(is_seed.sum()), int(ranked.sum())
        draft.summary.update(seeds=n_seeds, ranked=n_ranked)
        degree = source.table("nodes", ["degree"])["degree"].to_numpy()
        if isolated := [names[row] for row in np.flatnonzero((seeds > 0) & (degree == 0))]:
            log.warning("Seeds with no edge, which lead nowhere: %s.", some(isolated))
        log.info(
            "Ranked %s within reach of %s.", counted(n_ranked, "gene"), counted(n_seeds, "seed")
        )
        if above is not None:
            _write_left_out(draft, names, degree, seeds > 0, above)
        record(draft.summary, p_value, "random seeds of like degree")

    inputs, details = [source, *listed.through], {"genes": listed.label}
    recipe = Recipe("ranking", name or source.name, parameters, inputs, files_among(genes), details)
    return store.commit(recipe, build, replace=replace)


def _walked(
    store: Store, graph: Network, listed: Listed, seeds: Floats, parameters: RankingParameters
) -> tuple[Floats, Floats | None]:
    """The scores, and how many genes are above each seed that is left out, if one can be."""
    walk = RestartWalk(graph, parameters.restart, parameters.weighted, store.workers.mapper(None))
    gene_of = np.unique(np.array(listed.names)[seeds[listed.rows] > 0], return_inverse=True)[1]
    if gene_of.any() and not seeds.all():
        return walk.leaving_out(seeds, gene_of)
    return walk(seeds), None


def _write_left_out(
    draft: Draft, names: list[str], degree: Integers, is_seed: Mask, above: Floats
) -> None:
    """How well the other seeds find each one, beside how well its degree alone would."""
    rows, others = np.flatnonzero(is_seed), degree[~is_seed]
    auroc, by_degree = (1 - n / len(others) for n in (above, n_above(degree[rows], others)))
    rank = 1 + np.ceil(above).astype(int)
    figures = {"rank": rank, "auroc": auroc, "degree_auroc": by_degree}
    draft.write("left_out_seeds", {"gene": coded(names, rows), **figures})
    means = {"auroc": round(auroc.mean(), 3), "degree_auroc": round(by_degree.mean(), 3)}
    draft.summary.update(means, median_rank=int(np.ceil(np.median(rank))))
    log.info(
        "Left out, the typical seed comes back at rank %s: an AUROC of %.2f, where degree alone "
        "gives %.2f.",
        f"{draft.summary['median_rank']:,}",
        *means.values(),
    )


def _p_value(graph: Network, listed: Listed, is_seed: Mask) -> float | None:
    """Whether the seeds lie near each other. None with a single seed."""
    used = is_seed[listed.rows]
    # Probes of one gene are near each other whatever the list, so one stands for all.
    _, first = np.unique(np.array(listed.names)[used], return_index=True)
    return shared_neighbors_p(graph, listed.rows[used][first]) if len(first) > 1 else None


def _seeds(names: list[str], listed: Listed, use_weights: bool) -> Floats:
    """The chance of restarting at each gene, up to a factor."""
    seeds = np.zeros(len(names))
    if listed.weights is None or not use_weights:
        seeds[listed.rows] = 1
        return seeds
    way_out = "Correct the list, or treat all seeds alike with --no-seed-weights."
    if negative := [names[row] for row in listed.rows[listed.weights < 0]]:
        raise InputError(f"A seed's weight cannot be negative: {some(negative)}. {way_out}")
    if not listed.weights.any():
        raise InputError(f"Every seed in the network has a weight of 0. {way_out}")
    if np.ptp(listed.weights):
        log.info("The seeds are weighted as in the list; --no-seed-weights treats them alike.")
    seeds[listed.rows] = listed.weights / listed.weights.max()
    return seeds
