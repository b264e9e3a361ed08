"""Letting a term borrow from related terms, through the themes of an annotation.

The themes are the leading directions of the genes x terms matrix, as in latent semantic analysis.
Terms that share genes lie near each other there, so a gene near the ribosome's genes also comes
near a small term about translation of which it has met no member.
"""

import numpy as np
from scipy.linalg import cholesky, solve_triangular
from scipy.sparse import csr_array, diags_array

from netstore.algorithms.function.nearest import Space, kernel
from netstore.algorithms.measures.profiles import unit_rows
from netstore.algorithms.measures.tiles import spans
from netstore.model import Floats, Integers, Mapper

_THEMES = 64
# A term of one or two genes is related to whatever else those happen to have.
_SMALLEST_TERM = 3
# Of the regression over all genes, whose kernel is far broader than that of a gene's own voters:
# it is there for the trends that they miss, which a few hundred landmarks can carry.
_LANDMARKS, _SHARPNESS, _RIDGE = 512, 1.5, 2
_GENES_AT_ONCE = 2048


def gene_themes(members: csr_array) -> Floats:
    """Annotated genes x themes, centred and of mean square length 1, from genes x terms."""
    share = np.bincount(members.indices, minlength=members.shape[1]) / members.shape[0]
    used = np.flatnonzero((share * members.shape[0] > _SMALLEST_TERM - 0.5) & (share < 1))
    scaled = members[:, used] @ diags_array((share[used] * (1 - share[used])) ** -0.5)
    # Halfway to equal lengths, so that the best studied genes do not make every theme.
    lengths = np.sqrt(scaled.power(2).sum(axis=1))
    scaled = (diags_array(np.where(lengths > 0, lengths, 1) ** -0.5) @ scaled).astype(np.float32)
    basis = np.random.default_rng(0).standard_normal((len(used), _THEMES), np.float32)
    for _ in range(2):
        basis = _orthonormal(scaled.T @ (scaled @ basis))
    themes = scaled @ basis
    themes -= themes.mean(axis=0)
    return themes / (float(np.sqrt(np.square(themes).sum() / len(themes))) or 1)


def _orthonormal(columns: Floats) -> Floats:
    """A basis of their span, filled up with zeros. QR takes ten times as long."""
    exact = columns.astype(np.float64)
    squares, axes = np.linalg.eigh(exact.T @ exact)
    is_spanned = squares > 1e-11 * squares[-1]
    return (exact @ (axes * is_spanned / np.sqrt(np.where(is_spanned, squares, 1)))).astype(
        np.float32
    )


def regressed(space: Space, themes: Floats, genes: Integers, mapper: Mapper) -> Floats:
    """The themes that expression predicts for `genes`, without their own or those beside them.

    This is kernel ridge regression on landmark genes (Nystrom). With features z that make the
    system the identity, gene j weighs z . z_j, and leaving out one gene has a closed form.
    """
    known = unit_rows(space.known)
    landmarks = known[np.random.default_rng(0).permutation(len(known))[:_LANDMARKS]]

    def features(vectors: Floats) -> Floats:
        return kernel(vectors @ landmarks.T, _SHARPNESS)

    def moments(span: slice) -> tuple[Floats, Floats]:
        some = features(known[span])
        return some.T @ some, some.T @ themes[span]

    system = _RIDGE * features(landmarks).astype(np.float64) + 0.01 * np.eye(len(landmarks))
    sums = np.zeros((len(landmarks), themes.shape[1]))
    for square, product in mapper(moments, spans(0, len(known), _GENES_AT_ONCE)):
        system += square
        sums += product
    root = cholesky(system, lower=True, check_finite=False)
    whitening = solve_triangular(root, np.eye(len(root)), lower=True, check_finite=False)
    inverse = (whitening.T @ whitening).astype(np.float32)
    coefficients = (whitening.T @ (whitening @ sums)).astype(np.float32)
    barred, row_of = space.barred, space.memberships.row_of

    def block(span: slice) -> Floats:
        some = genes[span]
        own = features(unit_rows(space.vectors[some]))
        left_out = barred[some]
        gene, row = np.repeat(np.arange(len(some)), np.diff(left_out.indptr)), left_out.indices
        rows, at = np.unique(row, return_inverse=True)
        left_out.data = np.vecdot((own @ inverse)[gene], features(known[rows])[at])
        leverage = np.bincount(gene, left_out.data * (row == row_of[some][gene]), len(some))
        rest = np.maximum(1 - leverage, 0.5).astype(np.float32)
        return (own @ coefficients - left_out @ themes) / rest[:, None]

    return np.concatenate([*mapper(block, spans(0, len(genes), _GENES_AT_ONCE // 2))])
