"""The rows of `enrichment.regulators`, from arrays. Its SQL takes four times as long."""

from collections.abc import Callable
from typing import Any, NamedTuple, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from netstore.algorithms.measures.profiles import centered, unit_rows
from netstore.genes.annotation import read_pairs
from netstore.model import Floats, Integers, Mask
from netstore.report.site.bulk import are_apart, gene_links, pieces_of
from netstore.report.site.scope import Scope
from netstore.storage.matrix import holds_cells, read_expression
from netstore.store import Artifact, Store
from netstore.tables.columns import positions_in
from netstore.tables.network import read_genes, read_origin

_MOST_LISTED = 5
_SYMBOLS = """
SELECT gene, symbol FROM unnest(?::VARCHAR[]) AS asked(gene) JOIN gene_names ON id = stable_id(gene)
"""


class Regulators(NamedTuple):
    annotation: Artifact
    modules: Artifact
    network: Artifact
    dataset: Artifact

    @classmethod
    def behind(cls, scope: Scope, enrichment: Artifact) -> Self | None:
        """None unless the modules are current, do not overlap, and divide a network of samples."""
        found = [scope.lineage.nearest(enrichment, kind) for kind in ("annotation", "modules")]
        if enrichment in scope.stale or not all(found):
            return None
        annotation, modules = found[0][0], found[1][0]
        name = modules.table("module_sets")["network"][0].as_py()
        if name is None or not are_apart(modules):
            return None
        network = scope.named("network", name)
        dataset = scope.lineage.by_key.get(("expression", read_origin(network).dataset or ""))
        if dataset is None or holds_cells(dataset):
            return None
        return cls(annotation, modules, network, dataset)

    def rows(self, store: Store, sql: Callable[[str, Any], pa.Table]) -> pa.Table:
        terms = sql("SELECT _regulator_terms(NULL)", None)[0][0].as_py()
        pairs = read_pairs(self.annotation)
        marked = pairs["gene"].filter(positions_in(terms, pairs["term"]) >= 0).cast(pa.string())
        links = gene_links(store, self.network, self.annotation)
        genes = links["gene"].filter(pc.is_in(links["annotated_gene"], marked))
        rows = _ranked(self.modules, self.network, self.dataset, genes)
        symbols = sql(_SYMBOLS, [rows["regulator"].unique().to_pylist()])
        at = pc.index_in(rows["regulator"], symbols["gene"])
        return rows.add_column(2, "symbol", symbols["symbol"].take(at))


def _ranked(
    modules: Artifact, network: Artifact, dataset: Artifact, marked: pa.ChunkedArray
) -> pa.Table:
    genes = pa.array(read_genes(network), pa.string())
    members = modules.table("modules", ["module", "gene", "kme"])
    names = members["module"].unique().sort()
    module, place = positions_in(names, members["module"]), positions_in(genes, members["gene"])
    # The last place is for members that the network lacks.
    module_of, direction = np.full(len(genes) + 1, -1), np.zeros(len(genes) + 1)
    module_of[place] = module
    direction[place] = np.where(members["kme"].to_numpy() < 0, -1, 1)
    is_regulator = np.bincount(positions_in(genes, marked), minlength=len(genes)) > 0
    into, regulator, n_edges, strength = _linked(network, module_of, is_regulator)

    data = read_expression(dataset)
    units = unit_rows(centered(data.values))
    units = np.vstack([units, 0 * units[:1]])[positions_in(data.genes, pa.chunked_array([genes]))]
    sums, inside = np.zeros((len(names), units.shape[1])), np.flatnonzero(module_of[:-1] >= 0)
    np.add.at(sums, module_of[inside], direction[inside, None] * units[inside])
    is_member = module_of[regulator] == into
    own, product = direction[regulator] * is_member, np.vecdot(sums[into], units[regulator])
    square = np.vecdot(sums, sums)[into] - 2 * own * product + own**2
    r = np.round((product - own) / np.sqrt(np.maximum(square, 1e-12)), 6)
    varies = np.vecdot(units, units) > 0
    is_measured = varies[regulator] & np.isin(into, module_of[:-1][varies])
    closeness = np.where(is_measured, abs(r), -1)

    order = np.lexsort((regulator, -closeness, -strength, into))
    rank = np.empty_like(order)
    rank[order] = np.arange(len(order)) - np.searchsorted(into[order], into[order]) + 1
    size = np.bincount(module)[into]
    order = np.lexsort((into, -closeness, -strength / size, rank))
    columns = {
        "module": names.take(into),
        "rank": rank,
        "regulator": genes.take(regulator),
        "is_member": is_member,
        "edges_to_it": n_edges,
        "module_size": size,
        "r": pa.array(r, mask=~is_measured),
    }
    return pa.table(columns).take(order[rank[order] <= _MOST_LISTED])


def _linked(
    network: Artifact, module_of: Integers, is_regulator: Mask
) -> tuple[Integers, Integers, Integers, Floats]:
    """Each module and regulator that edges join, their number, and their absolute weight."""
    keys, weights = [np.empty(0, np.int64)], [np.empty(0)]
    for strip in pieces_of(network):
        for regulator, gene in (strip.a, strip.b), (strip.b, strip.a):
            at = np.flatnonzero(is_regulator.take(regulator))
            at = at[module_of[gene[at]] >= 0]
            keys.append(module_of[gene[at]] << 32 | regulator[at])
            weights.append(np.abs(strip.weight[at], dtype=np.float64))
    pairs, pair, counts = np.unique(np.concatenate(keys), return_inverse=True, return_counts=True)
    strength = np.bincount(pair, np.concatenate(weights)).astype(float).round(6)
    return pairs >> 32, pairs & 0xFFFFFFFF, counts, strength
