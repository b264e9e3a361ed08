"""Which further data sets help to predict function, and how much each should weigh."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from netstore.algorithms.function.evaluation import auroc
from netstore.algorithms.function.learned import spaced_genes
from netstore.algorithms.function.nearest import Space, side_by_side
from netstore.algorithms.function.themes import gene_themes
from netstore.algorithms.measures.profiles import unit_rows
from netstore.model import Floats, Mapper, Mask, Memberships

# Beside the first data set's 1: as an equal, or as a small or noisy one.
_WEIGHTS = (1.0, 0.25)
_GENES_TO_TRY, _TERMS_TO_TRY = 2000, 1000
_STANDARD_ERRORS = 2


class Part(NamedTuple):
    """A data set's weight, 0 if it is left out, and the AUROC that adding it gained or lost."""

    weight: float
    gain: float | None


def weigh(
    sets: Sequence[Floats],
    memberships: Memberships,
    beside: csr_array,
    wanted: Mask,
    mapper: Mapper,
) -> list[Part]:
    """Add each set in turn to the first, if annotated genes are then predicted better.

    Each is predicted without its own terms. A set stays if the themes of the genes' voters come
    nearer to their own by two standard errors, and the terms' mean AUROC rises.
    """
    parts = [Part(1.0, None)]
    if len(sets) == 1:
        return parts
    members = memberships.matrix[:, np.flatnonzero(wanted)].tocsr()
    themes, genes = gene_themes(members), spaced_genes(memberships, _GENES_TO_TRY)
    own, has = themes[memberships.row_of[genes]], members[memberships.row_of[genes]].T.tocsr()
    sizes = np.diff(has.indptr)
    terms = np.flatnonzero((sizes >= 3) & (sizes < len(genes)))
    terms = terms[:: -(-len(terms) // _TERMS_TO_TRY) or 1]
    sums, has = members[:, terms].T @ themes, has[terms].toarray() > 0

    def trial(weights: list[float]) -> tuple[Floats, float]:
        space = Space(side_by_side(sets[: len(weights)], weights), memberships, beside)
        guess = space.voters(genes, mapper).matrix(len(themes)) @ themes
        scores = sums @ guess.T - has * np.vecdot(guess, own)
        areas = [auroc(row[inside], row[~inside]) for row, inside in zip(scores, has, strict=True)]
        return np.vecdot(unit_rows(guess), own), float(np.mean(areas or 0.5))

    fit, area = trial([1.0])
    for _ in sets[1:]:
        trials = {weight: trial([*(part.weight for part in parts), weight]) for weight in _WEIGHTS}
        weight = max(trials, key=lambda weight: trials[weight][0].mean())
        change, gain = trials[weight][0] - fit, trials[weight][1] - area
        helps = gain > 0 and change.mean() > _STANDARD_ERRORS * change.std() / np.sqrt(len(genes))
        parts.append(Part(weight * bool(helps), gain))
        if helps:
            fit, area = trials[weight]
    return parts
