"""The expression behind a set of modules, and the genes that two data sets share."""

import logging
from typing import NamedTuple

import numpy as np

from netstore.errors import InputError, ParameterError
from netstore.formats.words import plain
from netstore.model import Expression, Integers
from netstore.store import Artifact, Store
from netstore.tables.links import link_ids
from netstore.tables.modules import read_modules
from netstore.tables.network import read_origin
from netstore.tables.orthologs import Side, ortholog_pairs
from netstore.wording import some

log = logging.getLogger(__name__)


class Members(NamedTuple):
    """Each module's size, and the sorted positions of those of its genes that a data set has."""

    sizes: dict[str, int]
    rows: dict[str, Integers]
    through: list[Artifact]


class SharedGenes(NamedTuple):
    """Gene `a[i]` of one data set is gene `b[i]` of the other; sorted by `a`, with no repeats."""

    a: Integers
    b: Integers
    through: list[Artifact]


def dataset_behind(store: Store, module_set: Artifact, way_out: str) -> Artifact:
    """The data set of the network that the modules divide."""
    network = store.input_of(module_set, "network")
    if network is None or (name := read_origin(network).dataset) is None:
        raise ParameterError(f"The {module_set} do not come from one stored data set. {way_out}")
    return store.input_of(network, "expression") or store.get("expression", name)


def side_of(dataset: Artifact) -> Side:
    """A data set's genes in the order of their ids, as `read_for_network` has them."""
    genes = sorted(dataset.table("dataset_genes", ["gene"])["gene"].to_pylist())
    species = dataset.table("datasets", ["species"])["species"][0].as_py()
    return Side(str(dataset), genes, species, dataset.name)


def members_in(store: Store, module_set: Artifact, dataset: Artifact) -> Members:
    """Find the modules' genes in a data set, and say how many are there. None is an error."""
    modules, genes = read_modules(module_set), side_of(dataset).genes
    listed = sorted({gene for members in modules.values() for gene in members})
    found = {gene: [row] for row, gene in enumerate(genes)}
    through, route = [], ""
    if not all(gene in found for gene in listed):
        links = link_ids(store, genes, listed, dataset.name)
        found, through, route = {}, links.through, links.route
        for row, target in zip(links.rows.tolist(), links.targets, strict=True):
            found.setdefault(target, []).append(row)
        if not found:
            raise InputError(
                f"No gene of the {module_set} ({some(listed, 3)}) is in the {dataset} "
                f"({some(genes, 3)}). If they are other ids for the same genes, add a table that "
                "has both with `netstore ingest genes`."
            )
        log.info(f"{len(found):,} of the modules' {len(listed):,} genes are in {dataset}{route}.")
    rows = {
        module: np.array(sorted({row for gene in members for row in found.get(gene, ())}), int)
        for module, members in modules.items()
    }
    return Members({module: len(members) for module, members in modules.items()}, rows, through)


def shared_genes(
    store: Store, first: Artifact, second: Artifact, orthologs: Artifact | None
) -> SharedGenes:
    """Pair the genes of two data sets by id, or as one-to-one orthologs. Says how many pair."""
    one, other = side_of(first), side_of(second)
    if orthologs is not None:
        pairs = ortholog_pairs(store, orthologs, one, other)
        single = pairs.one_to_one
        return SharedGenes(pairs.a[single], pairs.b[single], [orthologs, *pairs.through])
    position = {gene: at for at, gene in enumerate(other.genes)}
    a = np.array([at for at, gene in enumerate(one.genes) if gene in position], int)
    b, through, route = np.array([position[one.genes[at]] for at in a], int), [], ""
    if len(a) < min(len(one.genes), len(other.genes)):
        links = link_ids(store, one.genes, other.genes, first.name)
        targets = np.array([position[target] for target in links.targets], int)
        alone = (np.bincount(links.rows)[links.rows] == 1) & (np.bincount(targets)[targets] == 1)
        if alone.sum() > len(a):
            order = np.flatnonzero(alone)[np.argsort(links.rows[alone])]
            a, b, through, route = links.rows[order], targets[order], links.through, links.route
    if not len(a):
        raise InputError(
            f"{first.name!r} ({some(one.genes, 3)}) and {second.name!r} ({some(other.genes, 3)}) "
            "share no gene. For two species, give --orthologs; for two kinds of id, add a table "
            "that has both with `netstore ingest genes`."
        )
    log.info(f"{len(a):,} of the {len(one.genes):,} genes of {first} are in {second}{route}.")
    if one.species and other.species and plain(one.species) != plain(other.species):
        log.warning("The species differ, and genes were paired by id. --orthologs pairs orthologs.")
    return SharedGenes(a, b, through)


def warn_of_overlap(first: Expression, second: Expression, consequence: str) -> None:
    """Say so if two data sets that should be independent have samples of the same name."""
    if both := sorted(set(first.samples) & set(second.samples)):
        log.warning(
            "Both data sets have samples named %s. If they are the same samples: %s",
            some(both, 3),
            consequence,
        )
