"""Vectors for the genes of a network that has no expression behind it."""

import numpy as np
from scipy.sparse import csr_array, diags_array

from netstore.algorithms.measures.profiles import unit_rows
from netstore.model import Floats

_FEATURES, _STEPS = 128, 6


def edge_vectors(weights: csr_array) -> Floats:
    """Genes x features of length 1, alike for genes whose neighbourhoods are; 0 if isolated.

    These are the leading eigenvectors of the lazy walk on the absolute weights, by subspace
    iteration, each scaled by what a few steps leave of it.
    """
    weights = abs(weights).astype(np.float64)
    strength = weights.sum(axis=1)
    scale = diags_array(np.where(strength > 0, strength, 1) ** -0.5)
    walk = (scale @ weights @ scale + diags_array(np.sign(strength))).astype(np.float32) / 2
    basis = np.random.default_rng(0).standard_normal((len(strength), _FEATURES), np.float32)
    for _ in range(_STEPS):
        basis = np.linalg.qr(walk @ (walk @ basis)).Q
    return unit_rows(walk @ (walk @ (walk @ (walk @ basis))))
