"""Networks, to and from their tables."""

from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass

import numpy as np
import pyarrow as pa

from netstore.model import Edges, Integers, Network
from netstore.store import Artifact, Draft, coded
from netstore.tables.columns import positions_in
from netstore.workers.sharing import shared


@dataclass(frozen=True)
class Origin:
    """What the `networks` table says of where a network's weights came from."""

    method: str
    dataset: str | None = None
    species: str | None = None
    n_samples: int | None = None


def write_network(
    draft: Draft, genes: list[str], strips: Iterable[Edges], origin: Origin
) -> Integers:
    """Stream the sorted edges among the sorted `genes` to a draft. Returns the degrees."""
    names = pa.array(genes, pa.string())
    degree, strength = np.zeros(len(genes), np.int64), np.zeros(len(genes))
    for edges in strips:
        weight = edges.weight.astype(np.float32, copy=False)
        draft.write(
            "edges",
            {
                "gene_a": coded(names, edges.a),
                "gene_b": coded(names, edges.b),
                "weight": weight,
                "p_value": edges.p_value,
                "fdr": edges.fdr,
            },
        )
        for end in (edges.a, edges.b):
            degree += np.bincount(end, minlength=len(genes))
            strength += np.bincount(end, np.abs(weight), len(genes))
    n_edges = int(degree.sum()) // 2
    draft.write("nodes", {"gene": names, "degree": degree, "strength": strength})
    draft.write("networks", {**asdict(origin), "n_genes": len(genes), "n_edges": n_edges})
    draft.summary.update(genes=len(genes), edges=n_edges, isolated=int((degree == 0).sum()))
    return degree


def read_genes(network: Artifact) -> list[str]:
    """A network's genes, sorted."""
    return network.table("nodes", ["gene"])["gene"].to_pylist()


def read_origin(network: Artifact) -> Origin:
    columns = ["method", "dataset", "species", "n_samples"]
    return Origin(**network.table("networks", columns).to_pylist()[0])


def read_strips(network: Artifact) -> Iterator[Edges]:
    """A network's edges piece by piece, among its sorted genes."""
    names, ends = pa.array(read_genes(network), pa.string()), ["gene_a", "gene_b"]
    for batch in network.batches("edges", [*ends, "weight"], coded=ends):
        a, b = (positions_in(names, batch[end]) for end in ends)
        yield Edges(a, b, batch["weight"].to_numpy())


def read_network(network: Artifact, *, tests: bool = False) -> Network:
    """A whole network, with float32 weights; with `tests`, its p-values and FDR if it has them."""
    return shared("network", (network.revision, tests), lambda: _whole(network, tests))


def _whole(network: Artifact, tests: bool) -> Network:
    genes = read_genes(network)
    size = network.rows("edges")
    a, b, weight = np.empty(size, np.int32), np.empty(size, np.int32), np.empty(size, np.float32)
    start = 0
    for strip in read_strips(network):
        rows = slice(start, start := start + len(strip.a))
        a[rows], b[rows], weight[rows] = strip.a, strip.b, strip.weight
    statistics = network.table("edges", ["p_value", "fdr"]).columns if tests else []
    p_and_fdr = (None if column.null_count == size else column.to_numpy() for column in statistics)
    return Network.unchecked(genes, Edges(a, b, weight, *p_and_fdr))
