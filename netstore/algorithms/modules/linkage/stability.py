"""How well modules come back when they are sought in a part of the samples (Hennig 2007)."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from netstore.algorithms.modules.linkage.modules import Found, found_again
from netstore.algorithms.modules.linkage.tightness import Chance, Evidence, Profiles
from netstore.algorithms.resampling.draws import Design, draw_bootstrap
from netstore.model import Floats, Integers, Mapper

_GENES_A_TREE = 600

# A data set's genes in a random part of its samples.
Redraw: TypeAlias = Callable[[np.random.Generator], Evidence]


class Stability(NamedTuple):
    """Over the draws: each module's mean Jaccard index with its best match, and each gene's share
    of draws in which it is in its module's best match."""

    modules: Floats
    genes: Floats


def drawn_samples(
    logs: Floats, design: Design, chance: Chance, rng: np.random.Generator
) -> Evidence:
    """A draw takes the units that a bootstrap does, about two thirds, but each once: a sample taken
    twice would be a replicate."""
    drawn = np.unique(draw_bootstrap(design, rng))
    share = (len(drawn) - 0.5) / (logs.shape[1] - 0.5)
    return Evidence(Profiles.of(logs[:, drawn]), chance.with_samples(share))


def stability_of(
    found: Found,
    programs: Integers,
    redraws: Sequence[Redraw],
    min_size: int,
    seeds: Sequence[tuple[int, int]],
    mapper: Mapper,
) -> Stability:
    # The small programmes, which come last, are linked together: a tree has a cost of its own.
    sizes = np.bincount(np.append(programs, -1)[found.labels] + 1)[1:]
    starts = np.unique((np.cumsum(sizes) - sizes) // _GENES_A_TREE, return_inverse=True)[1]
    trees = np.append(starts[programs], -1)[found.labels]
    parts = [np.flatnonzero(trees == tree) for tree in range(trees.max() + 1)]

    def draw(seed: tuple[int, int]) -> tuple[Floats, Floats]:
        rng = np.random.default_rng(seed)
        sets = [redraw(rng) for redraw in redraws]
        return matches(found.labels, found_again(sets, parts, min_size))

    jaccards, stayed = zip(*mapper(draw, seeds), strict=True)
    return Stability(np.mean(jaccards, axis=0), np.mean(stayed, axis=0))


def matches(labels: Integers, others: Integers) -> tuple[Floats, Floats]:
    """Each module's best Jaccard index with one of the others, and whether each gene is in that."""
    both, width = (labels >= 0) & (others >= 0), others.max() + 1
    sizes, other_sizes = (np.bincount(part + 1)[1:] for part in (labels, others))
    pairs, shared = np.unique(labels[both] * width + others[both], return_counts=True)
    module, other = np.divmod(pairs, max(width, 1))
    jaccard = shared / (sizes[module] + other_sizes[other] - shared)
    order = np.lexsort((-jaccard, module))
    best = order[np.unique(module[order], return_index=True)[1]]
    scores, partner = np.zeros(len(sizes)), np.full(len(sizes) + 1, -2)
    scores[module[best]], partner[module[best]] = jaccard[best], other[best]
    return scores, (partner[labels] == others).astype(float)
