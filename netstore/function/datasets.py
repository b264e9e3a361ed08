"""The data sets that the learned method draws on, each joined to the genes of a network."""

from collections.abc import Sequence
from typing import NamedTuple

from netstore.algorithms.measures.profiles import unit_rows
from netstore.errors import ConflictError, InputError
from netstore.formats.table.words import plain
from netstore.function.vectors import gene_vectors
from netstore.genes.gene_pairs import GenePairs, SpeciesGenes, id_pairs, ortholog_pairs, strangers
from netstore.model import Floats, indicator
from netstore.store import Artifact, Store


class Joined(NamedTuple):
    """`pairs` has the network's genes as `a`, and the data set's as `b`."""

    dataset: Artifact
    pairs: GenePairs

    def vectors(self, store: Store, n_genes: int, group: str | None) -> Floats:
        """For the network's genes: the mean direction of their probes or orthologs, or 0."""
        own = gene_vectors(store, self.dataset, group)
        return unit_rows(indicator(self.pairs.a, self.pairs.b, (n_genes, len(own))) @ own)


def datasets_behind(store: Store, network: Artifact) -> list[Artifact]:
    """Those whose correlations are the network's weights. None if merged, cut or shuffled."""
    records = network.manifest["inputs"]
    if any(record["kind"] == "network" for record in records):
        return []
    datasets = []
    for record in records:
        if record["kind"] == "expression":
            datasets.append(store.get("expression", record["name"]))
            if datasets[-1].revision != record["revision"]:
                raise ConflictError(
                    f"The {network} was made from an earlier {datasets[-1]}. Compute it again "
                    "with --replace first, or use its edges with --method neighbors."
                )
    return datasets


def join_datasets(
    store: Store, network: Artifact, datasets: Sequence[Artifact], orthologs: str | Artifact | None
) -> list[Joined]:
    """By their ids within a species; else by `orthologs`, or by the stored ones that pair most."""
    names = store.names("orthologs") if orthologs is None else [orthologs]
    tables, ours = (
        [store.get("orthologs", name) for name in names],
        SpeciesGenes.of_network(network),
    )
    return [
        Joined(dataset, _pairs(store, ours, SpeciesGenes.of_dataset(dataset), tables))
        for dataset in datasets
    ]


def of_same_species(store: Store, dataset: Artifact, others: Sequence[Artifact]) -> list[Artifact]:
    """The others whose ids join those of `dataset`, unless they state another species."""
    others = [other for other in others if other.name != dataset.name]
    if not others:
        return []
    ours, *sides = map(SpeciesGenes.of_dataset, [dataset, *others])
    return [
        other
        for other, theirs in zip(others, sides, strict=True)
        if not _differ(ours, theirs) and len(id_pairs(store, ours, theirs).a)
    ]


def _differ(a: SpeciesGenes, b: SpeciesGenes) -> bool:
    return bool(a.species and b.species and plain(a.species) != plain(b.species))


def _pairs(
    store: Store, ours: SpeciesGenes, theirs: SpeciesGenes, tables: list[Artifact]
) -> GenePairs:
    found, refusals = [id_pairs(store, ours, theirs)], []
    if _differ(ours, theirs) or not len(found[0].a):
        for table in tables:
            try:
                found.insert(0, ortholog_pairs(store, table, ours, theirs))
            except InputError as error:
                refusals.append(error)
    best = max(found, key=lambda pairs: len(set(pairs.a.tolist())))
    if not len(best.a):
        raise refusals[0] if len(refusals) == 1 else InputError(strangers(ours, theirs))
    return best
