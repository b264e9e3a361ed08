"""Whether linear values or logs, which are taken to be normalised, still hold sequencing depth."""

import logging
from dataclasses import replace

import numpy as np

from netstore.algorithms.samples.depth import (
    Logarithm,
    logarithm_of_counts,
    may_be_logs,
    shared_level,
    spread_genes,
)
from netstore.model import Expression

log = logging.getLogger(__name__)

# Fewer genes may be a chosen panel, in which most do move together.
MANY_GENES, _FEWEST_GENES = 1000, 100
# The totals of TPM are equal, and those of FPKM or normalised counts close.
_UNEVEN_TOTALS = 2.0
# Normalised data sets leave up to 0.05 (arrays, log TPM), and raw counts give 0.16 to 0.63.
_MOST_SHARE = 0.1
# Counts are known not to be normalised, so any depth that shows at all is removed.
_MOST_SHARE_OF_COUNTS = 0.01


def holds_depth(expression: Expression) -> bool:
    """Whether the samples differ in level enough to make the genes correlate."""
    values = expression.values
    if len(values) < _FEWEST_GENES or expression.size_factors is not None:
        return False
    is_transcriptome = len(values) >= MANY_GENES
    if expression.unit == "log":
        if not may_be_logs(values):
            return False
    elif np.nanmin(values) < 0:
        return False
    else:
        totals = np.nanmean(values[:, ~np.isnan(values).all(axis=0)], axis=0)
        if is_transcriptome and totals.max() > _UNEVEN_TOTALS * totals.min():
            return True
        values = np.log2(spread_genes(values) + 1)
    level = shared_level(values)
    return level.share > _MOST_SHARE and level.in_nearly_all and (is_transcriptome or level.is_even)


def is_logged_counts(expression: Expression) -> bool:
    """Whether the values are the logs of counts of unequal depth."""
    return (
        expression.unit == "log"
        and logarithm_of_counts(expression.values) is not None
        and shared_level(expression.values).share > _MOST_SHARE_OF_COUNTS
    )


def counts_behind(expression: Expression) -> Expression | None:
    """Logs that still hold depth, taken back to counts. None for any other values."""
    if is_logged_counts(expression) and (logarithm := logarithm_of_counts(expression.values)):
        log.info("The values are logs of unnormalised counts, so they are taken back to counts.")
        return replace(
            expression, values=np.rint(logarithm.undone(expression.values)), unit="counts"
        )
    if expression.unit == "log" and holds_depth(expression):
        log.warning(
            "Nearly all genes rise and fall together, as with depth, so the logs are undone and "
            "normalised. If that is biology, use `netstore compute expression --normalize none`."
        )
        # Under a wrong base, depth is still one factor a sample.
        floor = expression.floor
        logarithm = Logarithm(2, 0 if floor is None else 2**floor)
        return replace(expression, values=logarithm.undone(expression.values), unit="counts")
    return None
