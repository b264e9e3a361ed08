"""One measure of gene pairs from one data set, or from several under shared ids."""

import dataclasses
from collections.abc import Iterator, Sequence
from typing import TypeVar, cast

import numpy as np

from netstore.algorithms.measures.measure import Measure
from netstore.algorithms.measures.methods import prepare
from netstore.algorithms.selection.edges import select_edges
from netstore.errors import InputError
from netstore.model import Edges, Expression, Mapper
from netstore.parameters.network import NetworkParameters
from netstore.preparation.cell_genes import CellGenes
from netstore.preparation.correlatable import Correlatable
from netstore.store import Artifact, Store

Data = TypeVar("Data", bound=Correlatable)


def network_edges(
    sets: Sequence[Expression], genes: list[str], parameters: NetworkParameters, mapper: Mapper
) -> Iterator[Edges]:
    """The edges that resolved `parameters` give among `genes`, which are those of all the sets."""
    return select_edges(network_measure(sets, genes, parameters, mapper), parameters, mapper)


def network_measure(
    sets: Sequence[Correlatable], genes: list[str], parameters: NetworkParameters, mapper: Mapper
) -> Measure:
    measures = [
        data.measure(parameters)
        if isinstance(data, CellGenes)
        else prepare(data.values, parameters, data.lost_df, data.likeness)
        for data in sets
    ]
    if len(sets) == 1:
        return measures[0]
    from netstore.algorithms.measures.aggregation import aggregate  # one data set needs no numba

    position = {gene: at for at, gene in enumerate(genes)}
    positions = [np.array([position[gene] for gene in data.genes]) for data in sets]
    return aggregate(measures, positions, len(genes), parameters.sign == "positive", mapper)


def under_pooled_ids(
    store: Store, sources: list[Artifact], sets: Sequence[Expression]
) -> list[Expression]:
    """The data sets of `sources`, with their genes named as in a network of them all."""
    return list(map(renamed, sets, pooled_ids(store, sources)[0]))


def pooled_ids(
    store: Store, sources: list[Artifact]
) -> tuple[list[dict[str, str]], list[Artifact]]:
    """For each data set, what its genes are called in the aggregate; and the gene tables used."""
    from netstore.genes.gene_pairs import SpeciesGenes, common_ids  # slow to import

    sides = [SpeciesGenes.of_dataset(source) for source in sources]
    if len(species := {side.species for side in sides} - {None}) > 1:
        raise InputError(
            f"The data sets are of different species: {', '.join(sorted(map(str, species)))}. "
            "Build a network of each, and compare them with `netstore compute conservation`."
        )
    ids, through = common_ids(store, sides)
    pairs = zip(sides, ids, strict=True)
    return [dict(zip(side.genes, pooled, strict=True)) for side, pooled in pairs], through


def renamed(expression: Data, ids: dict[str, str]) -> Data:
    genes = [ids[gene] for gene in expression.genes]
    if genes == expression.genes:
        return expression
    return cast(Data, dataclasses.replace(expression, genes=genes).take_genes(np.argsort(genes)))
