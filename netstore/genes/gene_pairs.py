"""Which gene of one list is which of another: by their ids, or as orthologs."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from netstore.algorithms.graph.components import components
from netstore.errors import InputError
from netstore.formats.table.words import plain
from netstore.genes.links import IF_OTHER_IDS, route_of, tables_behind
from netstore.model import Integers, Mask
from netstore.store import Artifact, Store
from netstore.tables.columns import positions_in
from netstore.tables.network import read_genes, read_origin
from netstore.wording import counted, some

log = logging.getLogger(__name__)

_CANDIDATES = """
FROM _ortholog_candidates(
    (
        SELECT list({scope: '', dataset: $dataset::VARCHAR, species: $species::VARCHAR, gene: gene})
        FROM side_genes
    ),
    $orthologs
)
"""
_PAIRS = """
SELECT
    a.species AS species_a,
    b.species AS species_b,
    list({a: a.gene, b: b.gene, single: one_to_one} ORDER BY a.gene, b.gene) AS pairs
FROM _ortholog_sides($orthologs) AS sides
JOIN side_a AS a ON a.species = sides.species AND a.id = sides.id
JOIN side_b AS b ON b.species = other_species AND b.id = other_id
GROUP BY a.species, b.species
ORDER BY count(*) DESC, species_a, species_b
"""
_MATCHES = """
FROM _gene_matches(
    (SELECT list({scope: '', dataset: dataset, gene: gene}) FROM side_a),
    (SELECT list({scope: '', dataset: dataset, gene: gene}) FROM side_b)
)
"""
_COMMON_IDS = """
FROM _common_ids((SELECT list(sides) FROM sides), $labels, len($labels)) WHERE gene <> common_id
"""
_EXAMPLES = """
SELECT species || ': ' || array_to_string(min(DISTINCT id, 3), ', ')
FROM _ortholog_sides(?) GROUP BY species ORDER BY species
"""


@dataclass(frozen=True)
class SpeciesGenes:
    """Genes of one species. `label` names them in messages, such as "network 'liver'"."""

    label: str
    genes: Sequence[str]
    species: str | None = None
    dataset: str | None = None

    @classmethod
    def of_network(cls, network: Artifact) -> Self:
        origin = read_origin(network)
        return cls(str(network), read_genes(network), origin.species, origin.dataset)

    @classmethod
    def of_dataset(cls, dataset: Artifact) -> Self:
        """Its genes are in the order of their ids, as in a network."""
        genes = sorted(dataset.table("dataset_genes", ["gene"])["gene"].to_pylist())
        species = dataset.table("datasets", ["species"])["species"][0].as_py()
        return cls(str(dataset), genes, species, dataset.name)

    def rows(self) -> pa.Table:
        """The genes as the macros take them, with the label for their scope."""
        return pa.table(
            {
                "scope": pa.repeat(self.label, len(self.genes)),
                "dataset": pa.repeat(pa.scalar(self.dataset, pa.string()), len(self.genes)),
                "gene": pa.array(self.genes, pa.string()),
            }
        )

    def __str__(self) -> str:
        return f"{self.label} ({self.species + ': ' if self.species else ''}{some(self.genes, 3)})"


@dataclass(frozen=True)
class GenePairs:
    """Gene `a[i]` of one list is, or is an ortholog of, gene `b[i]` of the other; sorted.

    Among the `one_to_one` pairs no position repeats. `through` are the orthologs and gene tables
    that made the pairs: they belong among a recipe's inputs. `route` says how ids were translated.
    """

    a: Integers
    b: Integers
    one_to_one: Mask
    through: list[Artifact]
    route: str = ""

    @classmethod
    def of(
        cls, a: Integers, b: Integers, single: Mask | bool, through: list[Artifact], route: str = ""
    ) -> Self:
        """Several probes of one gene make its pairs many-to-many, whatever `single` says."""
        alone = single & (np.bincount(a)[a] == 1) & (np.bincount(b)[b] == 1)
        order = np.lexsort((b, a))
        return cls(a[order], b[order], alone[order], through, route)

    def single(self) -> "GenePairs":
        """The one-to-one pairs."""
        return self.where(self.one_to_one)

    def where(self, kept: Mask) -> "GenePairs":
        return replace(self, a=self.a[kept], b=self.b[kept], one_to_one=self.one_to_one[kept])

    def orthogroups(self) -> Integers:
        """For each pair, a number from 0 that it shares with all that its genes connect it to."""
        if not len(self.a):
            return self.a
        b = self.b + self.a.max() + 1
        component = components(int(b.max()) + 1, self.a, b)
        return np.unique(component[self.a], return_inverse=True)[1]


def paired_genes(
    store: Store, a: SpeciesGenes, b: SpeciesGenes, orthologs: Artifact | None
) -> GenePairs:
    """The pairs by `orthologs`, or else by id. Says how many there are; none is an error."""
    if orthologs is not None:
        return ortholog_pairs(store, orthologs, a, b)
    pairs = id_pairs(store, a, b)
    if not len(pairs.a):
        raise InputError(strangers(a, b))
    log.info(
        f"{len(pairs.a):,} of the {len(a.genes):,} genes of {a.label} are in {b.label}"
        f"{pairs.route}."
    )
    if a.species and b.species and plain(a.species) != plain(b.species):
        log.warning("The species differ, and genes were paired by id. --orthologs pairs orthologs.")
    return pairs


def strangers(a: SpeciesGenes, b: SpeciesGenes) -> str:
    """What to say of two lists whose ids do not join."""
    return (
        f"The {a} and the {b} share no gene, or almost none. For two species, give --orthologs. "
        + IF_OTHER_IDS
    )


def id_pairs(store: Store, a: SpeciesGenes, b: SpeciesGenes) -> GenePairs:
    """The genes that two lists share; none if they are so few that chance would give them."""
    in_b = positions_in(b.genes, pa.chunked_array([a.genes], pa.string()))
    rows = np.flatnonzero(in_b >= 0)
    if len(rows) == min(len(a.genes), len(b.genes)) or (a.dataset and a.dataset == b.dataset):
        return GenePairs.of(rows, in_b[rows], True, [])  # no other join could find more
    matches = gene_matches(store, a.rows(), b.rows())
    in_a, in_b = positions_in(a.genes, matches["gene"]), positions_in(b.genes, matches["target"])
    return GenePairs.of(in_a, in_b, True, *route_of(store, matches))


def gene_matches(store: Store, a: pa.Table, b: pa.Table) -> pa.Table:
    """The rows of the macro `_gene_matches` for two tables of `dataset` and `gene`."""
    return store.quietly().sql(_MATCHES, tables={"side_a": a, "side_b": b})


def common_ids(
    store: Store, sides: Sequence[SpeciesGenes]
) -> tuple[list[list[str]], list[Artifact]]:
    """Each list's genes under the ids by which all can be pooled, and the gene tables that gave
    those. A list that shares almost no gene with the others is an error."""
    if all(side.genes == sides[0].genes for side in sides):
        return [list(side.genes) for side in sides], []
    rows = store.quietly().sql(
        _COMMON_IDS,
        {"labels": [side.label for side in sides]},
        tables={"sides": pa.concat_tables(side.rows() for side in sides)},
    )
    ids = []
    for side in sides:
        own = rows.filter(pc.field("scope") == side.label).select(["gene", "common_id"])
        renamed = dict(zip(*own.to_pydict().values(), strict=True))
        ids.append([renamed.get(gene, gene) for gene in side.genes])
        if renamed:
            log.info(
                "Took %s of %s under another id, such as %s for %s.",
                *(counted(len(renamed), "gene"), side.label, renamed[min(renamed)], min(renamed)),
            )
    return ids, tables_behind(store, rows)


def ortholog_pairs(
    store: Store, orthologs: Artifact, a: SpeciesGenes, b: SpeciesGenes
) -> GenePairs:
    """The orthologs between two lists of genes. Says how many there are; none is an error.

    The macro `_ortholog_candidates` says which species a side may be. Where that is several,
    the sides can still be paired if every choice of two species gives the same pairs.
    """
    sides = {"side_a": _placed(store, orthologs, a), "side_b": _placed(store, orthologs, b)}
    choices = store.sql(_PAIRS, {"orthologs": orthologs.name}, pinned=[orthologs], tables=sides)
    if not len(choices):
        examples = store.sql(_EXAMPLES, [orthologs.name], pinned=[orthologs])[0].to_pylist()
        raise InputError(
            f"The {orthologs} ({'; '.join(examples)}) pair no gene of {a} with one of {b}. "
            + IF_OTHER_IDS
        )
    species = choices.drop_columns("pairs").to_pylist()
    best, *rivals = (pa.Table.from_struct_array(choice.values) for choice in choices["pairs"])
    if not all(rival.select(["a", "b"]) == best.select(["a", "b"]) for rival in rivals):
        raise InputError(
            f"By their ids, {a.label} and {b.label} may be "
            f"{' or '.join(' and '.join(choice.values()) for choice in species[:3])} in the "
            f"{orthologs}. Ingest their data with --species."
        )
    pairs = GenePairs.of(
        positions_in(a.genes, best["a"]),
        positions_in(b.genes, best["b"]),
        best["single"].to_numpy(),
        [orthologs, *tables_behind(store, pa.concat_tables(sides.values()))],
    )
    log.info(
        f"{len(np.unique(pairs.a)):,} of the {len(a.genes):,} genes of {a.label} "
        f"({species[0]['species_a']}) have an ortholog among the {len(b.genes):,} of {b.label} "
        f"({species[0]['species_b']}); {pairs.one_to_one.sum():,} pairs are one-to-one."
    )
    return pairs


def _placed(store: Store, orthologs: Artifact, side: SpeciesGenes) -> pa.Table:
    return store.sql(
        _CANDIDATES,
        {"dataset": side.dataset, "species": side.species, "orthologs": orthologs.name},
        pinned=[orthologs],
        tables={"side_genes": pa.table({"gene": pa.array(side.genes, pa.string())})},
    )
