"""Genes, and the weighted edges among them."""

from __future__ import annotations

from dataclasses import dataclass
from typing import (
    TYPE_CHECKING,
    Any,
    NamedTuple,
)

import numpy as np

from netstore.coercion import as_ids, as_positions, as_vector
from netstore.errors import InputError
from netstore.model.arrays import (
    Floats,
    Integers,
    pair_keys,
)
from netstore.model.frozen import assigned, equal
from netstore.public import public
from netstore.wording import counted

if TYPE_CHECKING:
    from scipy.sparse import csr_array


@public
class Edges(NamedTuple):
    """Pairs of gene positions with `a < b`, sorted by `a` and then by `b`."""

    a: Integers
    b: Integers
    weight: Floats
    p_value: Floats | None = None
    fdr: Floats | None = None


def _as_edges(given: Any, n_genes: int) -> Edges:
    """Arrays in the order that `Edges` describes, from lists or arrays in any order."""
    if not isinstance(given, Edges):
        raise InputError("`edges` must be Edges(a, b, weight), with genes' positions in a and b.")
    a, b = as_positions(given.a, "a", n_genes), as_positions(given.b, "b", n_genes)
    if len(a) != len(b):
        raise InputError(
            f"`a` has {len(a):,} genes and `b` {len(b):,}. Give both ends of each edge."
        )
    weight = _as_weights(given.weight, "weight", len(a))
    tests = [
        None if column is None else _as_weights(column, what, len(a))
        for what, column in (("p_value", given.p_value), ("fdr", given.fdr))
    ]
    edges = Edges(a, b, weight, *tests)
    if (a < b).all() and ((a[:-1] < a[1:]) | ((a[:-1] == a[1:]) & (b[:-1] < b[1:]))).all():
        return edges
    a, b = np.minimum(a, b), np.maximum(a, b)
    _, order = np.unique(pair_keys(a, b, n_genes), return_index=True)
    if len(order) < len(a) or (a == b).any():
        raise InputError("Give each pair of genes once, and no edge from a gene to itself.")
    tests = [None if column is None else column[order] for column in tests]
    return Edges(a[order], b[order], weight[order], *tests)


def _as_weights(given: Any, what: str, n_edges: int) -> Floats:
    """A number for each edge. An array of floats keeps its precision."""
    if type(given) is np.ndarray and given.dtype.kind == "f" and given.shape == (n_edges,):
        return given
    return as_vector(given, what, n_edges, "edge")


@public
@dataclass(frozen=True, repr=False, eq=False)
class Network:
    """An undirected network. `genes` is sorted and includes the isolated ones."""

    genes: list[str]
    edges: Edges

    def __post_init__(self) -> None:
        genes = as_ids(self.genes, "genes")
        assigned(self, genes=genes, edges=_as_edges(self.edges, len(genes)))

    @staticmethod
    def unchecked(genes: list[str], edges: Edges) -> Network:
        """A network of edges that are known to fit, made without a pass over them."""
        return assigned(object.__new__(Network), genes=genes, edges=edges)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Network) and equal(vars(self), vars(other))

    def __repr__(self) -> str:
        edges, genes = counted(len(self.edges.a), "edge"), counted(len(self.genes), "gene")
        return f"<Network of {edges} among {genes}>"

    def degree(self) -> Integers:
        """The number of edges at each gene."""
        size, (a, b, *_) = len(self.genes), self.edges
        degree = np.diff(np.searchsorted(a, np.arange(size + 1, dtype=a.dtype)))
        # In pieces, as `bincount` first copies what it is given to 64 bits.
        for start in range(0, len(b), step := max(size, 1 << 17)):
            degree += np.bincount(b[start : start + step], minlength=size)
        return degree

    def upper(self, weights: Floats) -> csr_array:
        """The upper triangle of the genes x genes matrix that has `weights` at the edges."""
        from scipy.sparse import csr_array

        size, a = len(self.genes), self.edges.a
        if getattr(weights, "shape", None) != a.shape:
            weights = as_vector(weights, "weights", len(a), "edge")
        index_type = np.int32 if 2 * len(a) < 2**31 else np.int64
        starts = np.searchsorted(a, np.arange(size + 1, dtype=a.dtype)).astype(index_type)
        return csr_array((weights, self.edges.b, starts), shape=(size, size))

    def adjacency(self, weights: Floats | None = None) -> csr_array:
        """The symmetric genes x genes matrix of `weights`, by default the edges' own."""
        upper = self.upper(self.edges.weight if weights is None else weights)
        return upper + upper.T

    def adjacency_with_zeros(self) -> csr_array:
        """`adjacency` with an entry for each edge of weight 0 too, which a sparse sum drops."""
        numbered = self.adjacency(np.arange(1.0, len(self.edges.a) + 1))
        numbered.data = self.edges.weight[numbered.data.astype(np.int64) - 1]
        return numbered
