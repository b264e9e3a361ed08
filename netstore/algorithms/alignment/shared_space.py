"""Turning two embeddings into one space, and distances in it."""

from typing import NamedTuple

import numpy as np

from netstore.algorithms.measures.profiles import unit_rows
from netstore.model import Floats, Integers


class NodePairs(NamedTuple):
    """Node `a[i]` of one network with node `b[i]` of the other."""

    a: Integers
    b: Integers

    def swapped(self) -> "NodePairs":
        return NodePairs(self.b, self.a)


def unit_vectors(vectors: Floats) -> Floats:
    """In float32, as embeddings are stored."""
    return unit_rows(vectors).astype(np.float32, copy=False)


def rotations(paired_a: Floats, paired_b: Floats) -> tuple[Floats, Floats]:
    """The d x r maps U and V that bring rows `paired_a @ U` closest to `paired_b @ V`.

    Orthogonal Procrustes (Schoenemann 1966): U S V' is the SVD of paired_a' paired_b. Directions
    that the pairs do not span are left out, as nothing says how to turn them.
    """
    left, values, right = np.linalg.svd((paired_a.T @ paired_b).astype(np.float64))
    spanned = values > 1e-6 * values[0]
    return left[:, spanned].astype(np.float32), right[spanned].T.astype(np.float32)


def shared_space(a: Floats, b: Floats, paired_a: Floats, paired_b: Floats) -> tuple[Floats, Floats]:
    """The unit vectors of `a` and `b` in the space in which the paired rows agree best."""
    turn_a, turn_b = rotations(paired_a, paired_b)
    return unit_vectors(a @ turn_a), unit_vectors(b @ turn_b)


def cosine_distance(cosines: Floats) -> Floats:
    """0.5 - 0.5 cos, from 0 to 1 (Ovens et al. 2021, equation 1)."""
    return np.clip(0.5 - 0.5 * cosines, 0, 1)


def paired_distances(a: Floats, b: Floats) -> Floats:
    """The cosine distance of each unit vector of `a` from the same row of `b`."""
    return cosine_distance(np.einsum("...d,...d->...", a, b))
