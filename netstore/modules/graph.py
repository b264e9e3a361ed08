"""Modules from a network's edges: Leiden's, and GCEN's by overlap."""

import dataclasses
import logging

import numpy as np

from netstore.model import Edges, Integers, Mapper, Network
from netstore.modules.division import Division
from netstore.parameters.modules import DEFAULT_MAX_SIZE, ModuleParameters
from netstore.wording import counted

log = logging.getLogger(__name__)


def graph_modules(graph: Network, parameters: ModuleParameters, mapper: Mapper) -> Division:
    found = _groups(_with_sign(graph, parameters), parameters, mapper)
    modules = [rows for rows in found if len(rows) >= (parameters.min_size or 0)]
    if modules and parameters.max_size and len(modules[0]) > parameters.max_size:
        log.info("A module above --max-size stays whole: its edges show no parts.")
    return Division({str(at): rows for at, rows in enumerate(modules, 1)}, parameters.describe())


def _with_sign(graph: Network, parameters: ModuleParameters) -> Network:
    a, b, weight, *_ = graph.edges
    if parameters.sign == "both" or (kept := weight > 0).all():
        return graph
    left_out = counted(len(kept) - int(kept.sum()), "edge")
    log.info("Left out %s with no positive weight; --sign both uses them.", left_out)
    return dataclasses.replace(graph, edges=Edges(a[kept], b[kept], weight[kept]))


def _groups(graph: Network, parameters: ModuleParameters, mapper: Mapper) -> list[Integers]:
    # Imported here, so that no method pays for the libraries of another.
    if parameters.min_similarity is not None:
        from netstore.algorithms.graph.components import groups
        from netstore.algorithms.modules.overlap import overlap_labels

        return groups(overlap_labels(graph, parameters.min_similarity, mapper), min_size=2)
    from netstore.algorithms.modules.leiden import leiden_modules

    assert parameters.resolution is not None
    adjacency = graph.adjacency(np.abs(graph.edges.weight, dtype=np.float64))
    # A limit below the default asks for small pieces, whether or not a module has parts.
    needs_parts = (parameters.max_size or 0) >= DEFAULT_MAX_SIZE
    return leiden_modules(
        adjacency, parameters.resolution, parameters.max_size, parameters.seed, mapper, needs_parts
    )
