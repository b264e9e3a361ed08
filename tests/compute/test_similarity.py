import numpy as np
import pytest
from made import put, put_genes, put_network
from two_species import HUMAN, MOUSE, as_human, put_pairs, random_edges

from netstore.algorithms.graph.similarity import IndexedNetwork
from netstore.compute import similarity
from netstore.compute.similarity import compute_similarity
from netstore.errors import InputError, ParameterError
from netstore.ingest.orthologs import ingest_orthologs
from netstore.model import Edges, Network


@pytest.fixture
def orthologs(store):
    return put_pairs(store)


def current(store):
    rows = store.sql("FROM network_similarity").to_pylist()
    by_pair = {(row["network_a"], row["network_b"]): row for row in rows}
    assert len(by_pair) == len(rows)
    return by_pair


def counts(result):
    return {key: result.summary[key] for key in ("networks", "pairs", "computed")}


def assert_as_live(store, row, a, b, shared_genes=False):
    (live,) = store.query("edge_similarity", a, b, shared_genes).to_pylist()
    assert {name: row[name] for name in live} == pytest.approx(live, abs=1e-12)


@pytest.mark.parametrize("shared_genes", [False, True])
def test_similarity_is_that_of_the_macro(store, monkeypatch, shared_genes):
    monkeypatch.setattr(similarity, "held_bytes", lambda memory: 1200)
    for seed, genes in enumerate([HUMAN, HUMAN[5:], HUMAN[:12]]):
        put_network(store, f"n{seed}", random_edges(genes, seed), genes=["alone"])
    put_network(store, "void", [], genes=HUMAN)
    put_network(store, "void2", [], genes=HUMAN)
    compute_similarity(store, shared_genes=shared_genes)
    rows = current(store)
    assert len(rows) == 10
    for pair, row in rows.items():
        assert_as_live(store, row, *pair, shared_genes)


def test_later_runs_compute_only_what_changed(store, cli):
    for name in "abc":
        put_network(store, name, random_edges(HUMAN, ord(name)))
    assert compute_similarity(store, ["b", "a"]).summary["computed"] == 1
    assert compute_similarity(store).summary["computed"] == 2
    assert "up to date" in cli("compute", "similarity", "c", "a").stderr
    put_network(store, "d", random_edges(HUMAN, 1))
    assert counts(compute_similarity(store)) == {"networks": 4, "pairs": 6, "computed": 3}

    put_network(store, "b", random_edges(HUMAN, 2))
    assert list(current(store)) == [("a", "c"), ("a", "d"), ("c", "d")]
    assert compute_similarity(store).summary["computed"] == 3
    assert_as_live(store, current(store)["a", "b"], "a", "b")

    cli("remove", "network", "c")
    compute_similarity(store, name="again")
    assert list(current(store)) == [("a", "b"), ("a", "d"), ("b", "d")]
    assert counts(compute_similarity(store)) == {"networks": 3, "pairs": 3, "computed": 0}
    assert compute_similarity(store, ["a", "b"], replace=True).summary["pairs"] == 1
    assert "adjusted_jaccard" in cli("show", "again").stdout
    with pytest.raises(ParameterError, match="two networks"):
        compute_similarity(store, ["a", "a"])


def test_similarity_through_orthologs(store, orthologs, caplog):
    mouse = random_edges(MOUSE[:20], 1)
    put_network(store, "human", random_edges(HUMAN, 0))
    put_network(store, "mouse", mouse)
    put_network(store, "renamed", as_human(mouse))
    compute_similarity(store)
    assert current(store)["human", "mouse"]["global_jaccard"] is None
    assert "orthologs=" in caplog.text

    assert compute_similarity(store, orthologs="pairs").summary["computed"] == 2
    compute_similarity(store)
    rows = current(store)
    assert_as_live(store, rows["human", "mouse"], "human", "renamed", shared_genes=True)
    assert rows["human", "mouse"]["n_shared_genes"] == 18
    assert rows["mouse", "renamed"]["weighted_jaccard"] == 1
    store.remove("orthologs", "pairs")
    assert list(current(store)) == [("human", "renamed")]


def test_species_are_told_apart_by_name_where_their_ids_are_alike(store):
    ingest_orthologs(store, {"Sus_scrofa": [*"ABC"], "Bos_taurus": [*"BCA"]}, name="pairs")
    put_network(store, "pig", [("A", "B")], genes="C", species="Sus scrofa")
    put_network(store, "cow", [("B", "C")], genes="A")
    with pytest.raises(InputError, match="species="):
        compute_similarity(store, orthologs="pairs")
    put_network(store, "cow", [("B", "C")], genes="A", species="bos taurus")
    compute_similarity(store, orthologs="pairs")
    assert current(store)["cow", "pig"]["global_jaccard"] == 1


def test_symbols_reach_orthologs_through_a_gene_table(store, orthologs):
    put_genes(store, "names", gene=HUMAN, symbol=[f"S{gene}" for gene in HUMAN])
    put_network(store, "human", [("SH02", "SH03")])
    put_network(store, "mouse", [(MOUSE[2], MOUSE[3])])
    compute_similarity(store, orthologs=orthologs)
    assert current(store)["human", "mouse"]["global_jaccard"] == 1
    (row,) = store.query("conserved_edges", ortholog_set_name="pairs").to_pylist()
    assert (row["gene_a"], row["gene_b"]) == ("SH02", "SH03")
    store.remove("genes", "names")
    assert not current(store)


def test_alignments_stand_beside_similarities(store):
    a, b, c = (put_network(store, name, random_edges(HUMAN, 0)) for name in "abc")
    compute_similarity(store, ["a", "b"])
    rows = {
        "network_a": [*"bc"],
        "network_b": [*"aa"],
        "distance": [0.1, 0.2],
        "null_distance": 0.5,
    }
    put(store, "alignment", "both", lambda draft: draft.write("alignments", rows), [a, b, c])
    found = {pair: (r["global_jaccard"], r["distance"]) for pair, r in current(store).items()}
    assert found == {("a", "b"): (1, pytest.approx(0.1)), ("a", "c"): (None, pytest.approx(0.2))}
    put_network(store, "c", random_edges(HUMAN, 1))
    assert list(current(store)) == [("a", "b")]


@pytest.mark.parametrize("seed", range(3))
def test_the_null_counts_each_sign_of_edge_among_the_genes_that_are_kept(seed):
    random = np.random.default_rng(seed)
    signs = np.triu(random.choice([-1, 0, 0, 1], (40, 40)), 1)
    a, b = signs.nonzero()
    edges = Edges(a.astype(np.int32), b.astype(np.int32), signs[a, b].astype(np.float32))
    genes = random.permutation(40)[: (40, 35, 5)[seed]]
    among = (signs + signs.T)[genes][:, genes]
    positive, negative = IndexedNetwork(Network([f"g{n:02}" for n in range(40)], edges)).counts(
        genes
    )
    assert positive.tolist() == (among > 0).sum(axis=1).tolist()
    assert negative.tolist() == (among < 0).sum(axis=1).tolist()
