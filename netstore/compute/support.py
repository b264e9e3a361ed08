"""Edge support: how often each edge of a network recurs when the samples are drawn again."""

import dataclasses
import logging
from typing import Any

import numpy as np

from netstore.algorithms.resampling import draw_bootstrap
from netstore.algorithms.tiles import joined, locate
from netstore.compute.correlatable import read_for_network
from netstore.compute.design import design_of
from netstore.compute.network import network_edges
from netstore.errors import ConflictError, InputError
from netstore.model import Integers
from netstore.parameters.consistency import SupportParameters
from netstore.parameters.network import NetworkParameters
from netstore.store import Artifact, Draft, Recipe, Store, coded
from netstore.tables.network import read_network

log = logging.getLogger(__name__)

# Held by one draw for each edge that it selects.
_BYTES_PER_EDGE = 120


def compute_support(
    store: Store,
    network: str | Artifact,
    *,
    name: str | None = None,
    replace: bool = False,
    **settings: Any,
) -> Artifact:
    """Build the network again from bootstrap draws of its samples, and store each edge's share.

    `settings` are the fields of `SupportParameters`.
    """
    parameters = SupportParameters.of(settings)
    source = store.get("network", network)

    def build(draft: Draft) -> None:
        rebuild = _how_built(source)
        sets = [read_for_network(one) for one in _datasets_of(store, source)]
        designs = [design_of(one, parameters.group, parameters.stratify) for one in sets]
        graph = read_network(source)
        edges, n_edges = graph.edges, len(graph.edges.a)

        def recurring(repeat: int) -> Integers:
            rng = np.random.default_rng([parameters.seed, repeat])
            drawn = [
                one.take_samples(draw_bootstrap(design, rng))
                for one, design in zip(sets, designs, strict=True)
            ]
            again = joined(network_edges(drawn, graph.genes, rebuild, map))
            here, there = locate(edges, again, len(graph.genes))
            return here[np.signbit(edges.weight[here]) == np.signbit(again.weight[there])]

        counts = np.zeros(n_edges, np.int32)
        repeats = range(parameters.repeats if n_edges else 0)
        mapper = store.workers.mapper("Drawing", remote=True, task_bytes=n_edges * _BYTES_PER_EDGE)
        for found in mapper(recurring, repeats):
            counts[found] += 1
        support = counts / parameters.repeats
        draft.write(
            "edge_support",
            {
                "network": source.name,
                "gene_a": coded(graph.genes, edges.a),
                "gene_b": coded(graph.genes, edges.b),
                "weight": edges.weight,
                "support": support,
            },
        )
        half, most = (int(np.count_nonzero(support >= share)) for share in (0.5, 0.9))
        draft.summary.update(edges=n_edges, in_half=half, repeats=parameters.repeats)
        log.info(
            f"Of {n_edges:,} edges, {half:,} recur in at least half of {parameters.repeats} "
            f"draws of the samples, and {most:,} in at least 90%."
        )

    recipe = Recipe("support", name or source.name, parameters, [source])
    return store.commit(recipe, build, replace=replace)


def _how_built(network: Artifact) -> NetworkParameters:
    if not network.parameters.keys() >= {one.name for one in NetworkParameters.settings()}:
        raise InputError(
            f"The {network} was not made by `netstore compute network`, so it cannot be built "
            "again from other samples. Compute the support of a network that was."
        )
    built = NetworkParameters.recorded(network.parameters)
    # Repeated samples widen the correlations, so a draw may pass a limit that the network met.
    return dataclasses.replace(built, p_values=False, power=None, max_edges=10 * built.max_edges)


def _datasets_of(store: Store, network: Artifact) -> list[Artifact]:
    records = [one for one in network.manifest["inputs"] if one["kind"] == "expression"]
    datasets = [store.get("expression", record["name"]) for record in records]
    for dataset, record in zip(datasets, records, strict=True):
        if dataset.revision != record["revision"]:
            raise ConflictError(
                f"The {network} was made from an earlier {dataset}. Compute it again with "
                "--replace first."
            )
    return datasets
