"""Finding sequencing depth in values that are not counts, and the counts behind their logs.

Matrices are genes x samples, with NaN where a value is missing.
"""

from itertools import product
from typing import NamedTuple

import numpy as np

from netstore.algorithms.measures.profiles import centered, unit_rows
from netstore.model import Floats

# No instrument counts to 2^64: larger values are not logs, whatever they are called.
_LARGEST_LOG = 64
# A median over this many genes is as good as one over all.
_ENOUGH_GENES = 2000
_BASES, _PSEUDOCOUNTS = (2, np.e, 10), (1, 0.5, 0)
# The lowest 20 values all lie within 0.25 of whole numbers by chance once in a million. The lowest
# are used because small counts can be recovered from logs that were rounded to two decimals.
_LOWEST, _NEAR = 20, 0.25


class Logarithm(NamedTuple):
    """log(x + pseudocount) to a base."""

    base: float
    pseudocount: float

    def of(self, values: Floats) -> Floats:
        return np.log(values + self.pseudocount) / np.log(self.base)

    def undone(self, logs: Floats) -> Floats:
        return np.maximum(self.base**logs - self.pseudocount, 0)


def may_be_logs(values: Floats) -> bool:
    return bool(max(np.nanmax(values), -np.nanmin(values)) < _LARGEST_LOG)


def spread_genes(values: Floats) -> Floats:
    """Evenly spaced rows, enough to judge the whole matrix by."""
    return values[:: max(1, len(values) // _ENOUGH_GENES)]


class SharedLevel(NamedTuple):
    """How genes follow the overall level of the samples.

    `share` is the correlation that two typical genes have for that reason alone: the square of the
    genes' median correlation with the level. Depth moves all genes, where a treatment moves some:
    `in_nearly_all` says that the lower quartile of those correlations is over a third of that.
    `is_even` says that genes of unlike means follow it to the same extent, as no module's do.
    """

    share: float
    in_nearly_all: bool = False
    is_even: bool = False


def shared_level(logs: Floats) -> SharedLevel:
    """A sample's level is the median of its genes' deviations from their means.

    Genes that are often at the lowest value cannot follow it, and are left out.
    """
    logs = spread_genes(logs)
    logs = logs[(logs > np.nanmin(logs, initial=np.inf)).mean(axis=1) > 0.5]
    if not (deviations := centered(logs[:, ~np.isnan(logs).all(axis=0)])).size:
        return SharedLevel(0.0)
    level = centered(np.nanmedian(deviations, axis=0)[None])
    direction = unit_rows(level)[0]
    low, typical = np.quantile(unit_rows(deviations) @ direction, [0.25, 0.5])
    gentle, slope, steep = np.quantile(np.nan_to_num(deviations) @ direction, [0.25, 0.5, 0.75])
    is_even = steep - gentle < slope / 3 and np.nanmean(logs, axis=1).std() > level.std()
    return SharedLevel(max(float(typical), 0) ** 2, bool(low > typical / 3), bool(is_even))


def logarithm_of_counts(logs: Floats) -> Logarithm | None:
    """The logarithm that took whole numbers to these values, if a usual one did."""
    lowest = np.unique(spread_genes(logs))[:_LOWEST]
    if len(lowest) < _LOWEST or not (np.abs(lowest) < _LARGEST_LOG).all():
        return None
    for logarithm in map(Logarithm._make, product(_BASES, _PSEUDOCOUNTS)):
        counts = logarithm.base**lowest - logarithm.pseudocount
        whole = np.rint(counts)
        if whole[0] >= 0 and np.diff(whole).all() and (np.abs(counts - whole) < _NEAR).all():
            return logarithm if may_be_logs(logs) else None
    return None
