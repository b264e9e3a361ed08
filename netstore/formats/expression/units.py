"""Telling counts from linear and logarithmic values."""

import numpy as np

from netstore.errors import InputError
from netstore.model import Floats, Unit

# 2^30 reads would be a whole deep library in one gene.
_LARGEST_LOG = 30
# Past this every float is whole, so being whole says nothing.
_LARGEST_COUNT = 2**53
_SAMPLED = 2_000_000
# Enough genes to judge a share or a trend by.
_JUDGED_GENES = 4000
_FOR_MISSING = (-99, -999, -9999, -99999)


def infer_unit(values: Floats) -> tuple[Unit, str]:
    """The unit of a genes x samples matrix, and the reason in a few words."""
    if np.nanmin(values) < 0:
        return _signed_unit(values)
    if np.nanmax(values) > _LARGEST_COUNT:
        return "linear", "too large for counts"
    totals = np.nansum(values, axis=0)
    sample = values[:: max(1, values.size // _SAMPLED)]
    sample = sample[sample > 0]
    whole = sample == np.rint(sample)
    if whole.all() and _is_rounded_tpm(totals, len(values)):
        return "linear", "each sample sums to a million, but for rounding"
    if whole.all() and _is_steadier_than_counts(values, totals):
        return "linear", "whole numbers, but steadier than counts can be, as rounded FPKM are"
    if whole.all():
        return "counts", "whole numbers"
    if any(np.allclose(totals, total, rtol=0.01) for total in (1, 1e6)):
        return "linear", "each sample sums to one or to a million"
    if np.nanmax(values) <= _LARGEST_LOG:
        if _spreads_with_the_mean(values):
            return "linear", "small fractions, but higher genes vary more, as they do not in logs"
        return "log", f"fractions, none above {_LARGEST_LOG}"
    # Reads that map to one gene leave its expected count whole. Rounding alone would leave as
    # many values ending in .1 or .2 as in .0, or else no fractions among the large ones.
    small = sample[sample < 100]
    wholes = np.count_nonzero(small == np.rint(small))
    tenths = np.count_nonzero(np.abs(small * 10 - np.rint(small * 10)) < 1e-9) - wholes
    if wholes > max(0.05 * len(small), tenths / 2) and not whole[sample >= 10].all():
        return "counts", "many whole numbers among the fractions, as in expected counts"
    return "linear", f"fractions, some above {_LARGEST_LOG}"


def _signed_unit(values: Floats) -> tuple[Unit, str]:
    """Logs and ratios are small. Linear values are large, and dip below 0 only by a correction."""
    sample = values[:: max(1, values.size // _SAMPLED)]
    are_large = np.count_nonzero(sample > _LARGEST_LOG) > np.count_nonzero(sample > 0) / 100
    is_positive = is_nearly_positive(values)
    if are_large and is_positive:
        return "linear", f"many values above {_LARGEST_LOG}, though some are negative"
    if not are_large and np.nanmin(values) in _FOR_MISSING:
        raise InputError(
            f"The values seem to be logs, with {np.nanmin(values):g} for a missing value. Empty "
            "those cells or write NA in them; if they are measured values, add --unit log."
        )
    # Z-scores have a few large values, but as much below 0 as above.
    if not are_large and not (is_positive and np.nanmax(values) > _LARGEST_LOG):
        return "log", "some values are negative"
    raise InputError(
        f"The values run from {np.nanmin(values):g} to {np.nanmax(values):g}, which fits neither "
        "logs nor linear values. Add --unit log to take them as they are, or --unit linear to "
        "raise the negative ones to 0 and have the rest logged."
    )


def is_nearly_positive(values: Floats) -> bool:
    """Whether what lies below 0 is slight beside what lies above. Centred values have as much."""
    return bool(-3 * values.sum(where=values < 0) < values.sum(where=values > 0))


def _is_rounded_tpm(totals: Floats, genes: int) -> bool:
    """Rounding loses the values under a half, and adds noise of SD sqrt(genes / 12) at most.

    Counts that were subsampled to a million reads sum to it exactly.
    """
    near = (totals > 0.99e6) & (totals < 1e6 + 5 * np.sqrt(genes / 12))
    return len(totals) > 2 and bool(near.all() and (totals != 1e6).any())


def _some_genes(values: Floats) -> Floats:
    return values[:: max(1, len(values) // _JUDGED_GENES)]


def _is_steadier_than_counts(values: Floats, totals: Floats) -> bool:
    """Counting gives a gene at least Poisson's variance. A weak gene's FPKM have far less.

    Of genes with a mean of 2 to 10, at most one in a hundred then has a chi-square in the lowest
    percent. Under six samples that tells too little, and totals that differ twofold show depth.
    """
    df = len(totals) - 1
    if df < 5 or not totals.max() < 2 * totals.min():
        return False
    some = _some_genes(values)
    means = some.mean(axis=1)
    weak = some[(means >= 2) & (means <= 10)]
    expected = weak.sum(axis=1, keepdims=True) * (totals / totals.sum())
    # The percentile by Wilson and Hilferty (1931).
    lowest = df * (1 - 2 / (9 * df) - 2.326 * np.sqrt(2 / (9 * df))) ** 3
    n_steady = np.count_nonzero(((weak - expected) ** 2 / expected).sum(axis=1) < lowest)
    return bool(n_steady > 0.04 * len(weak) + 10)


def _spreads_with_the_mean(values: Floats) -> bool:
    """A gene's standard deviation is about a quarter of its mean, whatever that is, until logged.

    Their rank correlation was 0.64 to 0.90 in FPKM, and at most 0.41 in logs. Arrays reach that,
    but spread by under a tenth of the mean. Genes that fall below 1 are left out: log(x + 1) is
    nearly x there.
    """
    some = _some_genes(values)
    some = some[some.min(axis=1) >= 1]
    if len(some) < 20:
        return False
    means, spreads = some.mean(axis=1), some.std(axis=1)
    if np.median(spreads / means) < 0.15:
        return False
    ranks = [np.searchsorted(np.sort(figure), figure) for figure in (means, spreads)]
    if not all(rank.any() for rank in ranks):
        return False
    least = np.tanh(np.arctanh(0.4) + 2 / np.sqrt(len(some) - 3))
    return bool(np.asarray(np.corrcoef(ranks))[0, 1] > least)
