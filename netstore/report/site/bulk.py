"""The offline file's largest answers, from arrays.

For all genes at once their SQL sorts millions of strings, which takes five to ten times as long.
Each function gives the rows of the query that it is named for, and a test holds them to that.
"""

from collections.abc import Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from netstore.algorithms.measures.tiles import take
from netstore.genes.annotation import read_pairs
from netstore.genes.links import link_annotation
from netstore.model import Edges, Integers
from netstore.storage.matrix import read_expression
from netstore.store import Artifact, Store, coded
from netstore.tables.columns import positions_in
from netstore.tables.network import read_genes, read_network, read_origin, read_strips

# With more edges at hand, those that no gene needs are dropped before further ones are read.
_EDGES_AT_ONCE = 2_000_000
_NO_EDGES = Edges(np.empty(0, np.int32), np.empty(0, np.int32), np.empty(0, np.float32))


def pieces_of(network: Artifact) -> Iterable[Edges]:
    """In one piece if they fit, which a run has at hand."""
    fit = network.rows("edges") <= _EDGES_AT_ONCE
    return [read_network(network).edges] if fit else read_strips(network)


def gene_neighbors(network: Artifact, top: int) -> pa.Table:
    pieces = [_NO_EDGES]
    for strip in pieces_of(network):
        if sum(len(piece.a) for piece in pieces[1:]) > _EDGES_AT_ONCE:
            edges = _contenders(_joined(pieces), top)
            kept = np.bincount(_strongest(edges, top)[0], minlength=len(edges.a)) > 0
            pieces = [take(edges, kept)]
        pieces.append(strip)
    edges, genes = _contenders(_joined(pieces), top), pa.array(read_genes(network), pa.string())
    at, gene = _strongest(edges, top)
    neighbor = edges.a[at] + edges.b[at] - gene
    return pa.table(
        {"gene": coded(genes, gene), "neighbor": coded(genes, neighbor), "weight": edges.weight[at]}
    )


def _joined(pieces: list[Edges]) -> Edges:
    return Edges(*map(np.concatenate, zip(*((e.a, e.b, e.weight) for e in pieces), strict=True)))


def _contenders(edges: Edges, top: int) -> Edges:
    """Those that are as strong as the `top`-th edge of one of their genes."""
    pairs, strength = np.empty((2, len(edges.a), 2), "<u4"), np.abs(edges.weight).view(np.uint32)
    pairs[..., 0], pairs[0, :, 1], pairs[1, :, 1] = strength, edges.a, edges.b
    (keys := pairs.view("<u8").ravel()).sort()
    starts = np.searchsorted(keys, np.arange(edges.b.max(initial=0) + 2, dtype=np.uint64) << 32)
    least = np.zeros(len(starts) - 1, np.uint32)
    has_more = np.diff(starts) > top
    least[has_more] = keys[starts[1:][has_more] - top] & 0xFFFFFFFF
    kept = np.flatnonzero(strength >= np.minimum(least.take(edges.a), least.take(edges.b)))
    return take(edges, kept)


def _strongest(edges: Edges, top: int) -> tuple[Integers, Integers]:
    """Each gene's `top` edges, and that gene. Ties keep the stored order, that of its partners."""
    order, _ = _sorted(~np.abs(edges.weight).view(np.uint32))
    ends, gene = _sorted(np.column_stack([edges.a[order], edges.b[order]]).ravel())
    kept = _among_first(gene, top)
    return order[ends[kept] >> 1], gene[kept]


def _sorted(keys: Integers) -> tuple[Integers, Integers]:
    """The stable order of keys of 32 bits, and the keys in it."""
    # NumPy sorts numbers far faster than it finds their order.
    pairs = np.empty((len(keys), 2), "<u4")
    pairs[:, 0], pairs[:, 1] = np.arange(len(keys), dtype=np.uint32), keys
    pairs.view("<u8").ravel().sort()
    return pairs[:, 0].astype(np.intp), pairs[:, 1].astype(np.int32)


def _among_first(groups: Integers, top: int) -> np.ndarray:
    """Which of some sorted rows are among the first `top` of their group."""
    kept = np.ones(len(groups), bool)
    kept[top:] = groups[top:] != groups[:-top]
    return kept


def module_edges(modules: Artifact, network: Artifact, top: int) -> pa.Table:
    """For modules that do not overlap."""
    genes, members = pa.array(read_genes(network), pa.string()), modules.table("modules")
    names = members["module"].unique().sort()
    # The last place is for members that the network lacks.
    module_of = np.full(len(genes) + 1, -1, np.int32)
    module_of[positions_in(genes, members["gene"])] = positions_in(names, members["module"])
    pieces = [_NO_EDGES]
    for piece in pieces_of(network):
        of_a = module_of.take(piece.a)
        pieces.append(take(piece, np.flatnonzero((of_a == module_of.take(piece.b)) & (of_a >= 0))))
    edges = _joined(pieces)
    order, _ = _sorted(~np.abs(edges.weight).view(np.uint32))
    places, module = _sorted(module_of[edges.a[order]])
    kept = np.sort(order[places[_among_first(module, top)]])
    places, module = _sorted(module_of[edges.a[kept]])
    edges = take(edges, kept[places])
    ends = {"gene_a": coded(genes, edges.a), "gene_b": coded(genes, edges.b)}
    return pa.table({"module": coded(names, module), **ends, "weight": edges.weight})


def are_apart(modules: Artifact) -> bool:
    """Whether no gene is in two of them."""
    return bool(modules.rows("modules") == modules.summary["genes"])


def by_sample_gene(dataset: Artifact) -> pa.Table:
    data = read_expression(dataset)
    logs = data.values
    if data.unit != "log":
        logs = np.log2(np.where(logs >= 0, logs, np.nan) + 1)
    logs = np.trunc(100 * logs + np.copysign(0.5, logs)) / 100  # SQL rounds a half away from 0
    missing = np.isnan(logs)
    values = pa.FixedSizeListArray.from_arrays(
        pa.array(logs.ravel(), mask=missing.ravel()), len(data.samples)
    )
    spread = np.ma.masked_array(logs, missing).var(axis=1).round(6).filled(-1)
    rows = pa.table({"gene": data.genes, "values": values.cast(pa.list_(pa.float64()))})
    by = pa.table({"spread": -spread, "gene": rows["gene"]})
    return rows.take(pc.sort_indices(by, [("spread", "ascending"), ("gene", "ascending")]))


def gene_links(store: Store, network: Artifact, annotation: Artifact) -> pa.Table:
    """The genes and the annotated genes of that macro, from a join that a run has made already."""
    genes = read_genes(network)
    links = link_annotation(store.quietly(), genes, annotation, read_origin(network).dataset)
    parts = pa.array([*map(links.parts_of, links.targets)], pa.list_(pa.string()))
    rows = links.rows[pc.list_parent_indices(parts).to_numpy()]
    return pa.table(
        {"gene": pa.array(genes, pa.string()).take(rows), "annotated_gene": parts.flatten()}
    )


class Annotated:
    """The terms of a network's genes, given the rows of `gene_links`."""

    def __init__(self, links: pa.Table, annotation: Artifact) -> None:
        self._genes, targets = links["gene"].unique(), links["annotated_gene"].unique()
        self._terms = annotation.table("terms").sort_by("term").combine_chunks()
        rows = read_pairs(annotation)
        # Stored by gene, so the rows of each lie together.
        target = positions_in(targets, rows["gene"])
        firsts = np.flatnonzero(_among_first(target, 1))
        starts, sizes = np.zeros((2, len(targets) + 1), int)
        starts[target[firsts]], sizes[target[firsts]] = firsts, np.diff(firsts, append=len(target))
        linked = positions_in(targets, links["annotated_gene"])
        starts, sizes = starts[linked], sizes[linked]
        at = np.repeat(starts - (sizes.cumsum() - sizes), sizes) + np.arange(sizes.sum())
        self._gene = np.repeat(positions_in(self._genes, links["gene"]), sizes)
        self._term = positions_in(self._column("term"), rows["term"])[at]
        self._is_direct = rows["direct"].to_numpy()[at]

    def gene_terms(self) -> pa.Table:
        gene, term = _distinct(self._gene[self._is_direct], self._term[self._is_direct])
        of_terms = {name: coded(self._column(name), term) for name in ("name", "term", "namespace")}
        return pa.table({"gene": coded(self._genes, gene), **of_terms})

    def term_genes(self, top: int) -> pa.Table:
        term, gene = _distinct(self._term, self._gene)
        kept = _among_first(term, top)
        return pa.table(
            {
                "term": coded(self._column("term"), term[kept]),
                "gene": coded(self._genes, gene[kept]),
            }
        )

    def _column(self, name: str) -> pa.Array:
        return self._terms[name].combine_chunks()


def _distinct(first: Integers, second: Integers) -> tuple[Integers, Integers]:
    """These pairs, sorted and each once."""
    keys = np.sort(first.astype(np.int64) << 32 | second)
    keys = keys[_among_first(keys, 1)]
    return keys >> 32, keys & 0xFFFFFFFF
