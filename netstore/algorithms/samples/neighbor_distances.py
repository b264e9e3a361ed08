"""How far each sample lies from those most like it, by which QC flags outliers."""

import numpy as np

from netstore.algorithms.measures.measure import ratio
from netstore.algorithms.samples.nearest_samples import nearest_by_difference
from netstore.model import Floats, Mapper

_NEAREST = 3
# The median absolute deviation of a normal distribution, in standard deviations.
_MAD = 0.6745


def neighbor_distances(deviations: Floats, mapper: Mapper) -> Floats:
    """For centred genes x samples, each sample's mean distance to its three nearest.

    A distance is the root mean square difference over the genes that both samples have. Going by
    the nearest ones (Ramaswamy et al. 2000) keeps a small group, such as a tissue, from standing
    out as it would against the mean of all.
    """
    count = min(_NEAREST, (deviations.shape[1] + 1) // 3)
    return nearest_by_difference(deviations, count, mapper).distances.mean(axis=1)


def robust_z(values: Floats, least_spread: float) -> Floats:
    """Distance from the median in robust standard deviations.

    The standard deviation counts as at least the share `least_spread` of the median.
    """
    if np.isnan(values).all():
        return values
    median, spread = median_and_spread(values)
    return ratio(values - median, np.array(max(spread, least_spread * median)))


def median_and_spread(values: Floats) -> tuple[float, float]:
    """Of those not missing. The spread is the median absolute deviation, scaled to an SD."""
    median = float(np.nanmedian(values))
    return median, float(np.nanmedian(np.abs(values - median))) / _MAD
