import networkx as nx
import numpy as np
import pytest
from aligning import correlated_edges, measured, put_named
from hypothesis import given
from hypothesis import strategies as st
from made import planted_modules, put_network
from scipy.linalg import orthogonal_procrustes
from scipy.optimize import linear_sum_assignment
from scipy.sparse import csr_array, random_array

from netstore import compute_alignment, compute_embedding
from netstore.algorithms.alignment.assignment import most_probable
from netstore.algorithms.alignment.canonical import colors
from netstore.algorithms.alignment.shared_space import shared_space, unit_vectors
from netstore.algorithms.alignment.soft_matching import _arrays
from netstore.algorithms.alignment.strips import STRIP, add_agreement
from netstore.algorithms.alignment.walks import Walker
from netstore.algorithms.alignment.word2vec import (
    dangling_structures,
    walk_weights,
    with_structures,
)
from netstore.errors import NetstoreError

seeds = st.integers(0, 10_000)


@pytest.mark.parametrize("settings", [{}, {"method": "word2vec", "walks": 10}])
def test_the_nearest_genes_are_of_the_same_module(store, settings):
    put_named(store, "n", correlated_edges(planted_modules()), isolated=[500])
    rows = compute_embedding(store, "n", dimensions=8, **settings).table("embeddings").to_pydict()
    vectors = np.array(rows["vector"])
    assert vectors.shape == (120, 8) and np.linalg.norm(vectors, axis=1) == pytest.approx(1)
    nearest = store.query("nearest_genes", "n", "G0031", top="5").to_pydict()
    assert all("G0030" <= gene < "G0060" for gene in nearest["gene"])
    distances = np.sort(0.5 - 0.5 * vectors @ vectors[31])[1:6]
    assert nearest["distance"] == pytest.approx(distances, abs=1e-6)
    with pytest.raises(NetstoreError, match="no edge"):
        store.query("nearest_genes", "n", "G0500")


def test_many_small_components_all_get_vectors(store):
    put_named(store, "n", [*measured(700), *((gene, gene + 1) for gene in range(1000, 1200, 2))])
    compute_embedding(store, "n")
    (nearest,) = store.query("nearest_genes", "n", "G1010", top=1).to_pylist()
    assert nearest["gene"] == "G1011"


def test_a_network_without_edges_has_an_empty_embedding(store):
    put_network(store, "n", [], ["A", "B"])
    assert compute_embedding(store, "n").rows("embeddings") == 0


def test_only_an_alignment_lets_two_networks_be_compared(store):
    put_named(store, "a", measured(60)), put_named(store, "b", measured(60), prefix="m")
    with pytest.raises(NetstoreError, match="compute embedding"):
        store.query("nearest_genes", "a", "G0050")
    compute_embedding(store, "a"), compute_embedding(store, "b")
    with pytest.raises(NetstoreError, match="one space"):
        store.query("nearest_genes", "a", "G0050", "b")
    anchors = {"a": [f"G{one:04}" for one in range(9)], "b": [f"m{one:04}" for one in range(9)]}
    compute_alignment(store, ["a", "b"], anchors=anchors, null_repeats=1)
    assert store.query("nearest_genes", "a", "G0050", "b")["gene"][0].as_py() == "m0050"
    compute_alignment(
        store, ["a", "b"], anchors=anchors, null_repeats=1, refine=False, name="plain"
    )
    with pytest.raises(NetstoreError, match="a_b, plain"):
        store.query("nearest_genes", "b", "m0050", "a")
    rows = store.query("nearest_genes", "b", "m0050", "a", space_name="a_b")
    assert (len(rows), rows["gene"][0].as_py()) == (10, "G0050")
    with pytest.raises(NetstoreError, match="no gene"):
        store.query("nearest_genes", "a", "m0050")


@given(seeds)
def test_walks_take_edges_in_proportion_to_their_weights(seed):
    random = np.random.default_rng(seed)
    weights = random.random((6, 6)) * (random.random((6, 6)) < 0.6) + np.roll(np.eye(6), 1, 1)
    walks = np.vstack(list(Walker(csr_array(weights)).walks(4, 2_000, random)))
    steps = np.zeros((6, 6))
    np.add.at(steps, (walks[:, :-1], walks[:, 1:]), 1)
    expected = weights / weights.sum(axis=1, keepdims=True) * steps.sum(axis=1, keepdims=True)
    assert np.bincount(walks[:, 0]).tolist() == [4] * 6
    assert np.all(abs(steps - expected) <= 5 * np.sqrt(expected))


def test_the_papers_weights_and_structures():
    assert walk_weights(np.array([-0.8, 0, 1])) == pytest.approx([0.1, 0.5, 1])
    structures = dangling_structures(20, 15, seed=0)
    graphs = [nx.from_scipy_sparse_array(one) for one in structures]
    assert all(nx.is_connected(one) and 16 <= one.size("weight") <= 21 for one in graphs)
    assert not any(nx.is_isomorphic(graphs[0], other) for other in graphs[1:])
    whole = with_structures(csr_array(1 - np.eye(3)), np.array([2, 0]), structures[:2]).toarray()
    assert np.argwhere(whole[:3, 3:]).tolist() == [[0, 15], [2, 0]] and (whole == whole.T).all()


@given(seeds)
def test_colors_follow_the_nodes_through_a_reordering(seed):
    tree = nx.to_scipy_sparse_array(nx.random_labeled_tree(20, seed=seed), dtype=np.float32)
    order = np.random.default_rng(seed).permutation(20)
    assert (colors(tree[order][:, order]) == colors(tree)[order]).all()


@given(seeds)
def test_the_shared_space_is_that_of_procrustes(seed):
    a, b = (unit_vectors(one) for one in np.random.default_rng(seed).normal(size=(2, 30, 5)))
    in_a, in_b = shared_space(a, b, a[:12], b[:12])
    assert in_a @ in_b.T == pytest.approx(
        a @ orthogonal_procrustes(a[:12], b[:12])[0] @ b.T, abs=1e-3
    )


@given(seeds)
def test_the_compiled_product_is_the_dense_one(seed):
    shapes = [(40, 40), (40, 50), (50, 50)]
    a, p, b = (random_array(one, density=0.2, format="csr", rng=seed) for one in shapes)
    scores, rows, columns = (
        np.ones((25, STRIP), np.float32),
        (np.arange(STRIP) + 3) % 40,
        np.arange(25) * 2,
    )
    add_agreement(scores, rows, columns, 50, *map(_arrays, (a, p, b)))
    assert pytest.approx(1 + (a @ p @ b.T).toarray()[rows][:, columns], rel=2**-8) == scores.T


@given(seeds)
def test_the_sparse_assignment_is_optimal(seed):
    shares = random_array((20, 24), density=0.15, format="csr", rng=seed)
    partner, dense = most_probable(shares), shares.toarray()
    best = dense[linear_sum_assignment(dense, maximize=True)].sum()
    assert dense[partner >= 0, partner[partner >= 0]].sum() == pytest.approx(best, abs=0.003)
