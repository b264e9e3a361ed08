"""Writing the table of a set of orthologs."""

from collections import Counter
from collections.abc import Iterable
from itertools import chain
from typing import NamedTuple

from netstore.store import Draft


class Ortholog(NamedTuple):
    """A row of the table. `one_to_one` is False where the source knows of further orthologs."""

    species_a: str
    gene_a: str
    species_b: str
    gene_b: str
    one_to_one: bool = True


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
