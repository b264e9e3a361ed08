"""The default modules: the branches of a tree of the genes that are tighter than chance."""

from collections.abc import Sequence

import numpy as np

from netstore.algorithms.modules.linkage.members import Sums
from netstore.algorithms.modules.linkage.modules import find_modules
from netstore.algorithms.modules.linkage.programs import programs_of
from netstore.algorithms.modules.linkage.stability import stability_of
from netstore.modules.division import Dendrogram, Division, Resampled
from netstore.modules.evidence import Cohort
from netstore.parameters.modules import ModuleParameters
from netstore.workers.pool import Workers


def linkage_modules(
    cohorts: Sequence[Cohort], parameters: ModuleParameters, workers: Workers
) -> Division:
    assert parameters.min_size is not None
    genes, sets = cohorts[0].genes, [cohort.evidence for cohort in cohorts]
    found = find_modules(sets, parameters.min_size, workers.mapper(None))
    method = "linkage" if len(sets) == 1 else f"linkage, consensus of {len(sets)}"
    tree = Dendrogram(found.tree.leaves(), found.tree.heights())

    rows = [np.flatnonzero(found.labels == label) for label in range(found.labels.max() + 1)]
    order = sorted(range(len(rows)), key=lambda at: (-len(rows[at]), rows[at][0]))
    names = {str(number): at for number, at in enumerate(order, 1)}
    resampled = None
    if rows and parameters.repeats:
        sums = Sums.of(sets, found.labels)
        spread = max(data.chance.spreads[0] for data in sets)
        stability = stability_of(
            found,
            programs_of(sums.plain, sums.sizes, spread),
            [cohort.redraw for cohort in cohorts],
            parameters.min_size,
            [(parameters.seed, repeat) for repeat in range(parameters.repeats)],
            workers.mapper("Resampling", task_bytes=sum(part.draw_bytes for part in cohorts)),
        )
        resampled = Resampled(
            {name: float(stability.modules[at]) for name, at in names.items()},
            dict(zip(genes, stability.genes.tolist(), strict=True)),
        )
    return Division({name: rows[at] for name, at in names.items()}, method, tree, resampled)
