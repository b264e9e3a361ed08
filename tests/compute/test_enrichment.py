import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pytest
from made import put_annotation, put_expression, put_genes, put_modules, put_network
from oracles import assert_same, by_term, enrichment
from scipy.stats import hypergeom

from netstore import Store, compute_enrichment, compute_network
from netstore.errors import InputError

G = [f"G{n}" for n in range(100)]


def test_hypergeom_p_equals_scipy_from_the_mode_to_the_far_tail(store):
    put_genes(store, "any", gene=["a"])
    random = np.random.default_rng(0)
    total = np.r_[random.integers(1, 30, 2000), random.integers(30, 80_001, 4000)]
    size, draws = np.floor((total + 1.0) ** random.random((2, len(total)))).astype(int)
    mean = size * draws / total
    hits = np.round(mean + random.normal(2, 6, len(total)) * np.sqrt(mean + 1)).astype(int)
    cases = pa.table({"k": hits, "m": size, "n": draws, "total": total})
    found = store.sql("SELECT hypergeom_p(k, m, n, total) AS p FROM cases", tables={"cases": cases})
    expected = hypergeom.sf(hits - 1, total, size, draws)
    np.testing.assert_allclose(found["p"], expected, rtol=1e-9, atol=1e-300)
    assert (expected < 1e-20).sum() > 500


def test_hypergeom_p_passes_null_and_refuses_nonsense(store):
    put_genes(store, "any", gene=["a"])
    assert store.query("hypergeom_p", None, 3, 4, 8)[0][0].as_py() is None
    with pytest.raises(InputError, match="background_size"):
        store.query("hypergeom_p", 3, 9, 4, 8)


@pytest.mark.parametrize("seed", range(3))
def test_stored_and_live_module_enrichment_equal_the_oracle(tmp_path_factory, seed):
    store, random = Store(tmp_path_factory.mktemp("store")), np.random.default_rng(seed)
    members = {f"T{n}": random.choice(G, random.integers(1, 40)).tolist() for n in range(12)}
    members["outside"] = G[90:]
    modules = {"1": members["T0"], "brown": random.choice(G, 20).tolist()}
    modules = {name: sorted(set(genes) - set(G[90:])) or ["G0"] for name, genes in modules.items()}
    put_annotation(store, "go", members)
    put_modules(store, "m", modules, put_network(store, "n", [], G[:90]))
    background = set(G[:90]) & {gene for genes in members.values() for gene in genes}

    stored = compute_enrichment(store, "m", annotation="go").table("enrichments")
    for table in (stored, store.query("module_enrichment", "m", "go")):
        for module, genes in modules.items():
            rows = table.filter(pc.equal(table["module"], module))
            assert_same(by_term(rows), enrichment(genes, background, members))


def test_a_given_background_counts_as_given_and_strangers_are_reported(store, cli, tmp_path):
    put_annotation(store, "go", {"T": ["G1", "G2", "G3"]})
    genes, background = tmp_path / "hits.txt", tmp_path / "all.txt"
    genes.write_text("G1\nG2\nG3\nG4\nX9\n")
    background.write_text("\n".join(G[1:9]))
    words = ["--genes", genes, "--background", background, "--annotation", "go"]
    assert "X9" in cli("compute", "enrichment", *words).stderr
    live = store.query("gene_enrichment", "G1, G2,G3,G4,X9", "go", G[1:9])
    for (row,) in (store.sql("FROM enrichments").to_pylist(), live.to_pylist()):
        assert (row["query_size"], row["p_value"]) == (4, pytest.approx(5 / 70))


def test_a_list_of_symbols_against_every_annotated_gene(store, caplog):
    members = {"A": G[:10], "B": G[5:50]}
    put_annotation(store, "go", members)
    put_genes(store, "names", gene=G, symbol=[f"S{n}" for n in range(100)])
    listed = ["S1", "S2", "S7", "S30", "S99"]
    expected = enrichment(["G1", "G2", "G7", "G30"], G[:50], members)
    stored = compute_enrichment(store, genes=listed, annotation="go")
    assert_same(by_term(stored.table("enrichments")), expected)
    assert_same(by_term(store.query("gene_enrichment", listed, "go")), expected)
    assert "left out: S99" in caplog.text
    assert "names" in [one["name"] for one in stored.manifest["inputs"]]


@pytest.mark.parametrize(
    ("listed", "n_background"), [([*range(0, 36, 4), 70], 35), ([1, 2, 60, 70], 95)]
)
def test_a_list_of_a_networks_genes_is_tested_among_those(store, listed, n_background):
    members = {"tissue": G[5:40], "half": G[5:20], "other": G[40:]}
    put_annotation(store, "go", members)
    put_genes(store, "names", gene=G, symbol=[f"S{n}" for n in range(100)])
    for name, n in (("few", 25), ("all", 40)):
        values = np.random.default_rng(0).normal(size=(n, 8))
        compute_network(store, put_expression(store, name, values, genes=G[:n]))
    put_network(store, "ingested", [], G[:90])
    values = np.random.default_rng(0).normal(size=(50, 8))
    compute_network(store, put_expression(store, "mouse", values, species="mouse"))
    expected = enrichment([G[n] for n in listed], G[5 : 5 + n_background], members)
    symbols = [f"S{n}" for n in listed]
    stored = compute_enrichment(store, genes=symbols, annotation="go")
    assert_same(by_term(stored.table("enrichments")), expected)
    assert_same(by_term(store.query("gene_enrichment", symbols, "go")), expected)


def test_probes_of_one_gene_count_once(store):
    put_genes(store, "array", gene=["p1", "p2", "p3", "p4"], symbol=["A", "A", "B", "C"])
    put_annotation(store, "go", {"T": ["A"], "U": ["B", "C"]})
    put_modules(
        store, "m", {"1": ["p1", "p2"]}, put_network(store, "n", [], ["p1", "p2", "p3", "p4"])
    )
    found = by_term(store.query("module_enrichment", "m", "go"))
    assert_same(found, {"T": (1, 1 / 3, 2 / 3)})


def test_the_top_terms_say_different_things(store):
    members = {
        "narrow": G[:10],
        "parent": G[:10] + G[50:56],
        "same_genes": G[1:11],
        "other": G[11:19],
        "all": G,
    }
    put_annotation(store, "go", members, {"narrow": ["parent", "all"], "parent": ["all"]})
    put_modules(store, "m", {"1": G[:20]}, put_network(store, "n", [], G))
    stored = compute_enrichment(store, "m", annotation="go").table("enrichments").to_pydict()
    assert dict(zip(stored["term"], stored["representative"], strict=True)) == {
        **dict.fromkeys(["narrow", "parent", "same_genes"], "narrow"),
        "other": "other",
        "all": None,
    }
    top = store.sql("SELECT rank, term FROM top_enrichments").to_pydict()
    assert top == {"rank": [1, 2], "term": ["narrow", "other"]}


def test_no_modules_give_an_empty_result(store):
    put_annotation(store, "go", {"T": G[:5]})
    put_modules(store, "m", {}, put_network(store, "n", [], G))
    assert compute_enrichment(store, "m", annotation="go").rows("enrichments") == 0
    assert not store.query("module_enrichment", "m", "go")


def test_live_enrichment_refuses_what_the_command_refuses(store):
    put_annotation(store, "go", {"T": G[:3], "U": G[3:8]})
    put_modules(store, "m", {"1": G[:3]}, put_network(store, "net", [], G[:8]))
    assert store.query("module_enrichment", "m", "go")["background_size"].to_pylist() == [8]
    put_network(store, "net", [], G[:4])
    with pytest.raises(InputError, match="earlier network 'net'"):
        store.query("module_enrichment", "m", "go")
    with pytest.raises(InputError, match="None of the listed genes"):
        store.query("gene_enrichment", ["X", "Y"], "go", G[:8])


def test_a_specific_term_outranks_the_broad_one_with_the_smaller_p(store):
    genes = [f"G{n}" for n in range(3000)]
    members = {
        "periphery": genes[:125] + genes[200:1075],
        "receptor": genes[:10] + genes[200:203],
        "as_its_parent": genes[20:70] + genes[300:650],
        "three_of_three": genes[150:153],
        "all": genes,
    }
    above = {name: ["periphery", "all"] for name in ("receptor", "as_its_parent")}
    put_annotation(store, "go", members, above)
    put_modules(store, "m", {"1": genes[:200]}, put_network(store, "n", [], genes))
    stored = compute_enrichment(store, "m", annotation="go").table("enrichments")
    assert stored["term"][0].as_py() == "periphery"
    assert store.sql("SELECT term FROM top_enrichments")["term"][0].as_py() == "receptor"


def test_a_narrow_term_stays_beside_its_ancestor_only_if_it_says_more(store):
    genes = [f"G{n}" for n in range(3000)]
    members = {
        "broad": genes[:90] + genes[100:310],
        "richer": genes[:12],
        "as_rich": genes[20:35] + genes[100:135],
        "all": genes,
    }
    put_annotation(store, "go", members, {"richer": ["broad"], "as_rich": ["broad"]})
    put_modules(store, "m", {"1": genes[:100]}, put_network(store, "n", [], genes))
    compute_enrichment(store, "m", annotation="go")
    assert store.sql("FROM top_enrichments")["term"].to_pylist() == ["broad", "richer"]


def test_terms_outside_the_limits_are_not_tested(store):
    members = {"tiny": G[:2], "fits": G[:10], "also": G[8:30], "all": G}
    put_annotation(store, "go", members, namespace=["a", "a", "a", "a"])
    put_annotation(store, "mixed", members, namespace=["a", "a", "b", "a"])
    put_modules(store, "m", {"1": G[:12]}, put_network(store, "n", [], G))
    limits = {"min_term_size": 10, "max_term_size": 22}
    expected = enrichment(G[:12], G, {term: members[term] for term in ("fits", "also")})
    for rows in (
        compute_enrichment(store, "m", annotation="go", **limits).table("enrichments"),
        store.query("module_enrichment", "m", "go", **limits),
        store.query("gene_enrichment", G[:12], "go", **limits),
    ):
        assert_same(by_term(rows), expected)
    for rows in (
        compute_enrichment(store, "m", annotation="mixed", namespace="b").table("enrichments"),
        store.query("module_enrichment", "m", "mixed", namespace_name="b"),
    ):
        assert_same(by_term(rows), enrichment(G[:12], G, {"fits": members["fits"]}))
    with pytest.raises(InputError, match="one of: a, b, all"):
        compute_enrichment(store, "m", annotation="mixed", namespace="BP", name="typo")
    with pytest.raises(InputError, match="one of: a, b, all"):
        store.query("gene_enrichment", G[:12], "mixed", namespace_name="BP")
