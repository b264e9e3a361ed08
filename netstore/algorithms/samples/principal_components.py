"""Principal components of the samples, and a module's eigengene."""

from typing import NamedTuple

import numpy as np

from netstore.algorithms.measures.profiles import centered, unit_rows
from netstore.model import Floats

_MOST_ROUNDS, _SETTLED = 50, 1e-6
# Components that these do not tell apart are equal but for rounding.
_MOST_SQUARINGS = 24


class Components(NamedTuple):
    """Unit vectors as components x samples; their sums of squares, and that of the whole matrix."""

    directions: Floats
    squares: Floats
    total: float


def principal_components(deviations: Floats, count: int) -> Components:
    """Up to `count` leading components of centred genes x samples; a missing value counts as 0.

    Each is signed so that its largest entry is positive.
    """
    matrix = np.where(np.isnan(deviations), 0, deviations)
    wide = matrix.shape[0] < matrix.shape[1]
    gram = matrix @ matrix.T if wide else matrix.T @ matrix
    squares, vectors = np.linalg.eigh(gram)
    kept = np.flatnonzero(squares > 1e-10 * squares[-1])[::-1][:count]
    directions = unit_rows(vectors[:, kept].T @ matrix) if wide else vectors[:, kept].T
    largest = np.take_along_axis(directions, np.abs(directions).argmax(axis=1)[:, None], axis=1)
    return Components(directions * np.sign(largest), squares[kept], float(np.trace(gram)))


def leading_direction(deviations: Floats) -> Floats:
    """The first of the `principal_components` of a complete matrix, with either sign.

    Squaring the matrix of products again and again leaves that component alone, in a fraction of
    the time that all would take.
    """
    wide = deviations.shape[0] < deviations.shape[1]
    power = deviations @ deviations.T if wide else deviations.T @ deviations
    for _ in range(_MOST_SQUARINGS):
        power /= np.trace(power)
        power = power @ power.T
        # The other components had this share, and now have about its square.
        if 1 - np.trace(power) < np.finfo(power.dtype).eps ** 0.5:
            break
    vector = power[power.diagonal().argmax()]
    vector = vector @ deviations if wide else vector
    return vector / np.linalg.norm(vector)


def eigengene(values: Floats) -> tuple[Floats, float]:
    """The first component of standardised genes x samples, and its share of their variance.

    It has mean 0 and standard deviation 1, and is signed to agree with the genes' mean (Langfelder
    and Horvath 2007). A missing value is filled from the component itself, again and again until
    that settles. A sample with no value at all gets NaN.
    """
    measured = ~np.isnan(values).all(axis=0)
    deviations = centered(values[:, measured])
    missing = np.isnan(deviations)
    standard = unit_rows(deviations) * np.sqrt((~missing).sum(axis=1, keepdims=True) - 1)
    previous = np.zeros(measured.sum())
    for _ in range(_MOST_ROUNDS):
        leading = principal_components(standard - standard.mean(axis=1, keepdims=True), 1)
        direction = leading.directions[0]
        if not missing.any() or 1 - abs(direction @ previous) < _SETTLED:
            break
        standard[missing] = np.outer(standard @ direction, direction)[missing]
        previous = direction
    # Genes that cancel exactly have no mean to agree with, and keep the component's own sign.
    sign = -1 if standard.mean(axis=0) @ direction < -1e-9 else 1
    profile = np.full(values.shape[1], np.nan)
    profile[measured] = sign * direction / direction.std(ddof=1)
    return profile, float(leading.squares[0] / leading.total)
