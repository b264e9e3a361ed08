from itertools import combinations
from unittest.mock import patch

import networkx as nx
import pytest
from graphs import graphs, network_of, put_gcen_network, put_graph
from hypothesis import given, settings
from hypothesis import strategies as st
from made import put, put_genes, put_network

from netstore.algorithms.graph.components import components, groups
from netstore.algorithms.modules import overlap
from netstore.algorithms.modules.leiden import leiden_modules
from netstore.compute.modules import compute_modules
from netstore.errors import ParameterError
from netstore.store import Store
from netstore.tables.modules import read_modules, write_modules
from netstore.tables.network import read_network


def as_sets(modules):
    return {frozenset(one) for one in modules}


def found(store, graph, **options):
    put_graph(store, "net", graph)
    modules = read_modules(compute_modules(store, "net", replace=True, **options))
    return [{int(gene[1:]) for gene in genes} for genes in modules.values()]


def leiden_of(graph, resolution=1.0):
    network = network_of(graph)
    return leiden_modules(network.adjacency(abs(network.edges.weight)), resolution, None, seed=0)


@given(graphs())
def test_components_equal_networkx(graph):
    labels = components(len(graph), *network_of(graph).edges[:2])
    assert as_sets(groups(labels)) == as_sets(nx.connected_components(graph))


@settings(max_examples=120)
@given(
    graphs(),
    st.sampled_from([0, 0.1, 0.25, 1 / 3, 0.5, 0.6, 0.8, 0.99]),
    st.sampled_from([5, 256]),
    st.sampled_from([0.4, 1]),
)
def test_overlap_equals_comparing_all_pairs(graph, cutoff, block, tail):
    similar = nx.empty_graph(len(graph))
    for i, j in combinations(graph, 2):
        shared = len(set(graph[i]) & set(graph[j])) + graph.has_edge(i, j)
        if shared and shared / (len(graph[i]) + len(graph[j]) - shared) > cutoff:
            similar.add_edge(i, j)
    with patch.multiple(overlap, _BLOCK_GENES=block, _TAIL=tail):
        labels = overlap.overlap_labels(network_of(graph), cutoff)
    assert as_sets(groups(labels)) == as_sets(nx.connected_components(similar))


def test_overlap_past_sixteen_bits_of_genes():
    graph = nx.empty_graph(66_000)
    graph.add_edges_from([*combinations([0, 40_000, 65_999], 2), (5, 65_998)])
    modules = groups(overlap.overlap_labels(network_of(graph), 0.5))
    assert [rows.tolist() for rows in modules if len(rows) > 1] == [
        [0, 40_000, 65_999],
        [5, 65_998],
    ]


def test_overlap_equals_gcen(store, shared):
    put_gcen_network(store, shared)
    ours = read_modules(compute_modules(store, "gcen", method="overlap"))
    lines = (shared / "reference/gcen_pickrell3000.modules").read_text().splitlines()
    assert len(ours) == 214
    assert as_sets(ours.values()) == as_sets(line.split() for line in lines)


@given(graphs(), st.sampled_from([0.3, 1, 4]))
def test_leiden_gives_connected_modules_as_good_as_louvain(graph, resolution):
    for *_, data in graph.edges(data=True):
        data["weight"] = abs(data["weight"])
    modules = [set(rows.tolist()) for rows in leiden_of(graph, resolution)]
    assert nx.community.is_partition(graph, modules)
    assert all(nx.is_connected(graph.subgraph(one)) for one in modules)
    if graph.edges:
        louvain = nx.community.louvain_communities(graph, resolution=resolution, seed=0)
        ours, theirs = (
            nx.community.modularity(graph, one, resolution=resolution) for one in (modules, louvain)
        )
        assert ours > theirs - 0.03


def test_leiden_finds_the_known_best_division_of_the_karate_club():
    graph = nx.Graph(list(nx.karate_club_graph().edges))
    assert nx.community.modularity(graph, leiden_of(graph)) == pytest.approx(0.4198, abs=1e-4)


def test_planted_modules_are_numbered_from_the_largest(store):
    graph = nx.random_partition_graph([12, 60, 25, 6], 0.8, 0.01, seed=1)
    graph.add_node(103)
    assert found(store, graph) == sorted(graph.graph["partition"], key=len, reverse=True)
    assert list(read_modules(store.get("modules", "net"))) == ["1", "2", "3", "4"]


def test_dividing_again_finds_what_modularity_cannot_see(store):
    ring = nx.ring_of_cliques(60, 5)
    assert len(found(store, ring, resolution=1)) < 45
    cliques = [range(start, start + 5) for start in range(0, 300, 5)]
    assert as_sets(found(store, ring)) == as_sets(cliques)


def test_a_clique_is_not_divided(store, caplog):
    assert found(store, nx.complete_graph(30), max_size=10) == [set(range(30))]
    assert "show no parts" in caplog.text


def test_a_large_module_is_cut_only_if_it_has_parts_or_a_lower_limit_asks(store):
    even = nx.fast_gnp_random_graph(600, 0.04, seed=0)
    parts = nx.random_partition_graph([300, 300], 0.06, 0.015, seed=0)
    # Beside heavy cliques, modularity sees each of the two as one module.
    graph = nx.disjoint_union_all([even, parts, *[nx.complete_graph(20)] * 10])
    nx.set_edge_attributes(graph, {(a, b): 1 + 99 * (a >= 1200) for a, b in graph.edges}, "weight")
    assert [*map(len, found(store, graph, resolution=1))][:2] == [600, 600]
    whole, first, second, *_ = found(store, graph)
    assert whole == set(range(600)) and min(len(first), len(second)) > 280
    assert len(found(store, graph, max_size=400)[0]) <= 400


def test_opposed_genes_are_apart_unless_both_signs_count(store):
    graph = nx.complete_graph(10)
    for a, b, data in graph.edges(data=True):
        data["weight"] = 0.9 if (a < 5) == (b < 5) else -0.9
    assert found(store, graph) == [set(range(5)), set(range(5, 10))]
    assert found(store, graph, sign="both") == [set(range(10))]
    assert found(store, graph, method="overlap") == [set(range(10))]


def test_the_seed_alone_decides(store):
    put_graph(store, "net", nx.random_geometric_graph(500, 0.09, seed=0))

    def run(threads, seed):
        again = Store(store.path, threads=threads)
        return read_modules(
            compute_modules(again, "net", name=f"t{threads}", seed=seed, max_size=30)
        )

    assert run(1, 0) == run(4, 0) != run(2, 1)


@pytest.mark.parametrize("method", ["leiden", "overlap"])
@pytest.mark.parametrize("genes", [0, 5])
def test_no_edges_give_an_empty_set(store, cli, method, genes):
    put_graph(store, "net", nx.empty_graph(genes))
    assert "No module" in cli("compute", "modules", "net", "--method", method).stderr
    assert store.sql("SELECT n_modules FROM module_sets")[0].to_pylist() == [0]
    cli("show", "modules", "net")


def test_an_option_of_the_other_method_is_refused(store):
    with pytest.raises(ParameterError, match='method="overlap"'):
        compute_modules(store, "net", method="leiden", min_similarity=0.3)
    with pytest.raises(ParameterError, match='method="leiden"'):
        compute_modules(store, "net", method="overlap", resolution=2)


def test_hubs_of_modules_that_overlap_and_pass_the_network(store):
    edges = [("a", "b", 0.5), ("b", "c", -0.25), ("c", "d", 1), ("a", "d", 1)]
    graph = read_network(put_network(store, "net", edges))
    put_genes(store, "names", gene=["b"], symbol=["BEE"])
    members = {"blue": ["c", "d"], "brown": ["c", "a", "b", "stranger"]}
    put(store, "modules", "set", lambda draft: write_modules(draft, members, "made", "net", graph))
    assert store.sql("SELECT strength FROM modules")[0].to_pylist() == [0.5, 0.75, 0.25, None, 1, 1]
    assert store.query("modules_overview", "set").select(
        ["module", "n_genes", "hubs"]
    ).to_pylist() == [
        {"module": "brown", "n_genes": 4, "hubs": "BEE, a, c"},
        {"module": "blue", "n_genes": 2, "hubs": "c, d"},
    ]
