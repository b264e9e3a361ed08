"""A network with its annotation, genome and data sets, read once for all that predicts from it."""

import logging
from collections.abc import Sequence
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from netstore.algorithms.function.edge_vectors import edge_vectors
from netstore.algorithms.function.nearest import side_by_side
from netstore.algorithms.function.pooled import Part, weigh
from netstore.errors import ParameterError
from netstore.function.datasets import Joined, datasets_behind, join_datasets
from netstore.genes.annotated import annotated, shared
from netstore.genes.annotation import copied_pairs
from netstore.genes.facts import GeneFacts, gene_facts
from netstore.genes.families import families_of
from netstore.genes.genome import Genome
from netstore.model import Floats, Integers, Memberships, Network
from netstore.parameters.prediction import MAX_TERM_SIZE
from netstore.store import Artifact, Store
from netstore.tables.network import read_genes, read_network, read_origin
from netstore.wording import counted

log = logging.getLogger(__name__)


class Subject:
    """Each part is read or computed when it is first asked for."""

    def __init__(
        self,
        store: Store,
        network: Artifact,
        annotation: Artifact,
        others: Sequence[Artifact],
        orthologs: str | Artifact | None,
    ) -> None:
        self.network, self.annotation = network, annotation
        self._store, self._others, self._orthologs = store, others, orthologs
        self.genes = read_genes(network)
        self.annotated = annotated(store, self.genes, annotation, read_origin(network).dataset)
        self.links = self.annotated.links
        self.links.report_share(len(self.genes), annotation)

    @cached_property
    def graph(self) -> Network:
        return read_network(self.network)

    @property
    def memberships(self) -> Memberships:
        return self.annotated.memberships

    @property
    def namespaces(self) -> np.ndarray:
        return self.annotated.namespaces

    @cached_property
    def facts(self) -> GeneFacts:
        return gene_facts(self._store, self.genes, read_origin(self.network).dataset)

    @cached_property
    def genome(self) -> Genome:
        return Genome.of(self.facts.rows)

    @cached_property
    def copies(self) -> csr_array:
        return copied_pairs(self.annotation, self.links, len(self.genes))

    @cached_property
    def barred(self) -> csr_array:
        """Genes x genes, with 1 where one must not vote for the other."""
        return (self.genome.beside() + self.copies).sign()

    @cached_property
    def families(self) -> Integers:
        symbols = self.facts.rows["symbol"].to_pylist()
        names = [symbol or gene for symbol, gene in zip(symbols, self.genes, strict=True)]
        return families_of(names, self.genome.classes)

    @cached_property
    def own_datasets(self) -> list[Artifact]:
        return datasets_behind(self._store, self.network)

    @cached_property
    def datasets(self) -> list[Joined]:
        """The network's own, and then the others."""
        named = {dataset.name: dataset for dataset in (*self.own_datasets, *self._others)}
        return join_datasets(self._store, self.network, [*named.values()], self._orthologs)

    def learned_from(self) -> list[Artifact]:
        """What the learned method adds to a recipe's inputs."""
        joins = [table for joined in self.datasets for table in joined.pairs.through]
        return [*(joined.dataset for joined in self.datasets), *joins, *self.facts.through]

    @cached_property
    def pool(self) -> tuple[Floats, list[Part]]:
        """The genes' vectors over the data sets that help, and the part of each of `datasets`."""
        groups = dict.fromkeys(self.own_datasets, self.network.parameters.get("group"))
        sets = [
            joined.vectors(self._store, len(self.genes), groups.get(joined.dataset))
            for joined in self.datasets
        ]
        if not self.own_datasets:
            sets.insert(0, edge_vectors(self.graph.adjacency()))
        wanted = self.memberships.term_sizes() <= MAX_TERM_SIZE
        mapper = self._store.workers.mapper("Trying data sets")
        parts = weigh(sets, self.memberships, self.barred, wanted, mapper)
        vectors = side_by_side(sets, [part.weight for part in parts])
        parts = parts[len(parts) - len(self.datasets) :]
        for joined, part in zip(self.datasets, parts, strict=True):
            _report(joined, part)
        return vectors, parts


def subject_of(
    store: Store,
    network: str | Artifact,
    annotation: str | Artifact,
    others: str | Artifact | Sequence[str | Artifact],
    orthologs: str | Artifact | None,
) -> Subject:
    """With the data sets `others` to pool. Within `sharing`, the same request gives the same."""
    named = [others] if isinstance(others, str | Artifact) else others
    if orthologs is not None and not named:
        raise ParameterError("--orthologs joins a data set of another species, given by --with.")
    source, terms = store.get("network", network), store.get("annotation", annotation)
    datasets = [store.get("expression", name) for name in named]
    key = str(orthologs), *(artifact.revision for artifact in (source, terms, *datasets))
    return shared("subject", key, lambda: Subject(store, source, terms, datasets, orthologs))


def _report(joined: Joined, part: Part) -> None:
    if part.gain is None:
        return
    genes = counted(len(np.unique(joined.pairs.a)), "gene")
    outcome = (
        f"adds {part.gain:.3f} to the AUROC{', at a lower weight' * (part.weight < 1)}"
        if part.weight
        else "does not clearly help, and is left out"
    )
    log.info("The %s (%s shared%s) %s.", joined.dataset, genes, joined.pairs.route, outcome)
