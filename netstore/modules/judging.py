"""What the expression says of modules, by whichever method they were found."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np

from netstore.algorithms.modules.linkage.programs import programs_of
from netstore.algorithms.modules.linkage.tightness import MARGIN, tightness
from netstore.model import Floats, Mask
from netstore.modules.evidence import Cohort

# The share of a profile's variance from which it is that of two samples. Among fewer samples than
# these, any profile may have as much.
_OF_A_PAIR, _FEWEST_FOR_A_PAIR = 0.9, 8


class Judged(NamedTuple):
    """Figures for each module, and the kME of each gene that has one.

    Of several data sets, the tightness is that of the one where it beats its null most narrowly, or
    else comes nearest, and kME is the mean. A module `beats_chance` in one, or in all together.
    """

    tightness: Floats
    null_tightness: Floats
    beats_chance: Mask
    profiles: list[Floats]
    kme: dict[str, float]

    def where(self, kept: Mask) -> "Judged":
        profiles = [each[kept] for each in self.profiles]
        tight, null = self.tightness[kept], self.null_tightness[kept]
        return Judged(tight, null, self.beats_chance[kept], profiles, self.kme)


def judge(cohorts: Sequence[Cohort], modules: Sequence[Sequence[str]], both_signs: bool) -> Judged:
    """Each data set judges the genes that it has. With `both_signs`, a gene that goes against its
    module is turned round first."""
    each = [_judged_in(cohort, modules, both_signs) for cohort in cohorts]
    if len(each) == 1:
        return each[0]
    tight, null, beats = map(np.array, zip(*(judged[:3] for judged in each), strict=True))
    times_null = tight / null
    weakest = np.where(beats, times_null, np.inf).argmin(axis=0)
    shown = np.where(beats.any(axis=0), weakest, times_null.argmax(axis=0)), np.arange(len(modules))
    kmes = defaultdict(list)
    for gene, kme in (item for judged in each for item in judged.kme.items()):
        kmes[gene].append(kme)
    return Judged(
        tight[shown],
        null[shown],
        beats.any(axis=0) | (_together(cohorts, times_null) > MARGIN),
        [judged.profiles[0] for judged in each],
        {gene: fmean(kme) for gene, kme in kmes.items()},
    )


def _judged_in(cohort: Cohort, modules: Sequence[Sequence[str]], both_signs: bool) -> Judged:
    genes, evidence = cohort.genes, cohort.evidence
    position = {gene: at for at, gene in enumerate(genes)}
    rows = [np.array([position[g] for g in module if g in position], int) for module in modules]
    sizes = np.array([*map(len, rows)])
    has_pair, sizes = sizes > 1, np.maximum(sizes, 2)
    kmes = cohort.kme(rows)
    signs = [np.where(both_signs & (kme < 0), -1, 1) for kme in kmes]
    plain, white = (
        np.array([sign @ vectors[part] for sign, part in zip(signs, rows, strict=True)])
        for vectors in evidence.profiles
    )
    members = [genes[row] for row in np.concatenate(rows)]
    return Judged(
        np.where(has_pair, tightness(white, sizes), 0),
        evidence.chance.level(sizes),
        evidence._replace(margin=MARGIN).beats_chance(plain, white, sizes),
        [plain],
        dict(zip(members, np.concatenate(kmes).tolist(), strict=True)),
    )


def _together(cohorts: Sequence[Cohort], times_null: Floats) -> Floats:
    """Stouffer's sum of data sets x modules, for a module that is faint in each but recurs.

    What chance gives the sum of k data sets grows at most as the root of k, or as k where they
    share their samples.
    """
    samples = [set(cohort.samples) for cohort in cohorts]
    shared = sum(len(a & b) / min(len(a), len(b)) for a in samples for b in samples)
    return times_null.sum(axis=0) / np.sqrt(shared)


def of_two_samples(cohort: Cohort, profiles: Floats) -> dict[int, list[str]]:
    """The modules whose profile does little but set two samples apart from the rest, with those.

    Two samples that share a contaminant give the same values as two of another kind, so such a
    module can only be named.
    """
    n = len(cohort.samples)
    if n < _FEWEST_FOR_A_PAIR or profiles.shape[1] != n:  # cells have components, not samples
        return {}
    pairs = np.argsort(-np.abs(profiles), axis=1, stable=True)[:, :2]
    sums = np.take_along_axis(profiles, pairs, axis=1).sum(axis=1)
    between = sums**2 * n / (2 * (n - 2))
    return {
        at: sorted(cohort.samples[sample] for sample in pairs[at])
        for at in np.flatnonzero(between > _OF_A_PAIR * np.vecdot(profiles, profiles)).tolist()
    }


def statistics_table(
    cohorts: Sequence[Cohort], members: Mapping[str, Sequence[str]], judged: Judged
) -> dict[str, Any]:
    """The columns of `module_statistics` that any method has."""
    sizes = np.array([*map(len, members.values())])
    spread = max(cohort.evidence.chance.spreads[0] for cohort in cohorts)
    programs = programs_of(judged.profiles, sizes, spread)
    return {
        "module": [*members],
        "program": [f"P{program + 1}" for program in programs],
        "n_genes": sizes,
        "tightness": judged.tightness,
        "null_tightness": judged.null_tightness,
    }
