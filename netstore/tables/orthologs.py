"""Orthologs: to their table, and from it as pairs of positions in two lists of genes."""

import logging
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

import numpy as np

from netstore.errors import InputError
from netstore.formats.words import plain
from netstore.model import Integers, Mask
from netstore.store import Artifact, Draft, Store
from netstore.tables.links import link_ids
from netstore.tables.network import read_genes, read_origin
from netstore.wording import some

log = logging.getLogger(__name__)

# The species that fit two lists must pair this many times more genes than the next best.
_CLEAR_LEAD = 2


class Ortholog(NamedTuple):
    """A row of the table. `one_to_one` is False where the source knows of further orthologs."""

    species_a: str
    gene_a: str
    species_b: str
    gene_b: str
    one_to_one: bool = True


@dataclass(frozen=True)
class Side:
    """Genes of one species. `label` names them in messages, such as "network 'liver'"."""

    label: str
    genes: Sequence[str]
    species: str | None = None
    dataset: str | None = None

    @classmethod
    def of_network(cls, network: Artifact) -> "Side":
        origin = read_origin(network)
        return cls(str(network), read_genes(network), origin.species, origin.dataset)


@dataclass(frozen=True)
class OrthologPairs:
    """Gene `a[i]` of one list is an ortholog of gene `b[i]` of the other; sorted.

    Among the `one_to_one` pairs no position repeats. `species` are the table's names for the two
    sides, and `through` the gene tables that translated ids: they belong among a recipe's inputs.
    """

    a: Integers
    b: Integers
    one_to_one: Mask
    species: tuple[str, str]
    through: list[Artifact]


def write_orthologs(draft: Draft, rows: Iterable[Ortholog]) -> None:
    """Store each distinct pair once. It is one-to-one if its rows say so and no other pair of the
    same two species shares a gene with it."""
    order: dict[frozenset[str], str] = {}
    claimed: dict[tuple[str, str, str, str], bool] = {}
    for species_a, gene_a, species_b, gene_b, one_to_one in rows:
        if order.setdefault(frozenset((species_a, species_b)), species_a) != species_a:
            species_a, gene_a, species_b, gene_b = species_b, gene_b, species_a, gene_a
        key = (species_a, species_b, gene_a, gene_b)
        claimed[key] = claimed.get(key, True) and one_to_one
    pairs = sorted(claimed)
    left = Counter((x, y, a) for x, y, a, _ in pairs)
    right = Counter((x, y, b) for x, y, _, b in pairs)
    single = [claimed[x, y, a, b] and left[x, y, a] == right[x, y, b] == 1 for x, y, a, b in pairs]
    names = ("species_a", "species_b", "gene_a", "gene_b")
    columns = {name: [pair[at] for pair in pairs] for at, name in enumerate(names)}
    draft.write("orthologs", {**columns, "one_to_one": single})
    species = sorted(set(chain.from_iterable(order)))
    draft.summary.update(species=species, pairs=len(pairs), one_to_one=sum(single))


def ortholog_pairs(store: Store, orthologs: Artifact, a: Side, b: Side) -> OrthologPairs:
    """The orthologs between two lists of genes. Says how many there are; none is an error.

    A side is the table's species of the same name, and otherwise the one whose ids it has.
    """
    table = orthologs.table("orthologs", Ortholog._fields)
    groups: dict[tuple[str, str], list[tuple[str, str, bool]]] = defaultdict(list)
    ids: dict[str, set[str]] = defaultdict(set)
    for x, gene_x, y, gene_y, single in zip(*table.to_pydict().values(), strict=True):
        groups[x, y].append((gene_x, gene_y, single))
        groups[y, x].append((gene_y, gene_x, single))
        ids[x].add(gene_x)
        ids[y].add(gene_y)

    found_a, found_b = (_find(store, side, ids) for side in (a, b))
    candidates = [
        _join(rows, (x, y), found_a[x], found_b[y])
        for (x, y), rows in groups.items()
        if x in found_a and y in found_b
    ]
    candidates.sort(key=lambda one: -len(one.a))
    if not candidates or not len(candidates[0].a):
        listed = "; ".join(f"{name}: {some(sorted(genes), 3)}" for name, genes in ids.items())
        raise InputError(
            f"The {orthologs} ({listed}) pair no gene of {_described(a)} with one of "
            f"{_described(b)}. If they use other ids for the same genes, add a table that has "
            "both with `netstore ingest genes`."
        )
    best = candidates[0]
    for rival in candidates[1:]:
        same = np.array_equal(rival.a, best.a) and np.array_equal(rival.b, best.b)
        if not same and _CLEAR_LEAD * len(rival.a) > len(best.a):
            raise InputError(
                f"By their ids, {a.label} and {b.label} may be {' and '.join(best.species)} or "
                f"{' and '.join(rival.species)} in the {orthologs}. Ingest their data with "
                f"--species set to one of: {some(ids)}."
            )
    log.info(
        "%s of the %s genes of %s (%s) have an ortholog among the %s of %s (%s); %s pairs are "
        "one-to-one.",
        *(f"{len(np.unique(best.a)):,}", f"{len(a.genes):,}", a.label, best.species[0]),
        *(f"{len(b.genes):,}", b.label, best.species[1], f"{best.one_to_one.sum():,}"),
    )
    return best


class _Found(NamedTuple):
    """Where each id of one species is in a list of genes."""

    positions: dict[str, list[int]]
    through: list[Artifact]


def _find(store: Store, side: Side, ids: dict[str, set[str]]) -> dict[str, _Found]:
    """For each species that the side may be, which of its ids the side has."""
    named = [name for name in ids if side.species and plain(name) == plain(side.species)]
    found = {}
    for species in named or ids:
        links = link_ids(store, side.genes, sorted(ids[species]), side.dataset)
        positions = defaultdict(list)
        for row, target in zip(links.rows.tolist(), links.targets, strict=True):
            positions[target].append(row)
        found[species] = _Found(positions, links.through)
    return found


def _join(
    rows: list[tuple[str, str, bool]], species: tuple[str, str], left: _Found, right: _Found
) -> OrthologPairs:
    joined = sorted(
        (at_a, at_b, single)
        for gene_a, gene_b, single in rows
        for at_a in left.positions.get(gene_a, ())
        for at_b in right.positions.get(gene_b, ())
    )
    a, b, single = np.array(joined, np.int32).reshape(-1, 3).T
    # Several probes of one gene make its pairs many-to-many, whatever the table says.
    alone = (np.bincount(a)[a] == 1) & (np.bincount(b)[b] == 1)
    through = left.through + [one for one in right.through if one not in left.through]
    return OrthologPairs(a, b, alone & (single == 1), species, through)


def _described(side: Side) -> str:
    return f"{side.label} ({side.species + ': ' if side.species else ''}{some(side.genes, 3)})"
