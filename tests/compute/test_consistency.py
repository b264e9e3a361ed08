"""Consistency studies and their recommendation."""

import networkx as nx
import numpy as np
import polars as pl
import pytest
from dense_networks import build, modular
from hypothesis import given
from hypothesis import strategies as st
from made import planted_modules, put_expression
from scipy import sparse

from netstore.algorithms.graph.adjacency import edges_of
from netstore.algorithms.resampling.consistency import method_builder
from netstore.algorithms.resampling.draws import Design, draw_bootstrap, draw_split
from netstore.compute.consistency import compute_consistency
from netstore.compute.network import compute_network
from netstore.errors import ConflictError, InputError, NetstoreError, ParameterError
from netstore.parameters.consistency import ConsistencyParameters
from netstore.report.kinds.consistency import finding
from netstore.store import Store
from netstore.tables.consistency import recommend


def frame(artifact, table):
    return pl.from_arrow(artifact.table(table))


def summary(store):
    return pl.from_arrow(store.query("consistency_summary"))


@given(st.integers(2, 60), st.floats(0, 0.95), st.integers(0, 99))
def test_split_sizes(n, shared, seed):
    first, second = draw_split(Design.of(range(n), [0] * n), shared, np.random.default_rng(seed))
    both = round(shared * n)
    assert len(set(first) & set(second)) == both
    assert len(set(first)) == len(set(second)) == both + (n - both) // 2


@given(st.sampled_from([0, 0.5]), st.integers(0, 99))
def test_draws_keep_donors_whole_and_strata_balanced(shared, seed):
    donors, rng = np.arange(48) // 2, np.random.default_rng(seed)
    design = Design.of(donors, donors < 8)
    for drawn in (*draw_split(design, shared, rng), draw_bootstrap(design, rng)):
        times = np.bincount(drawn, minlength=48)
        assert np.array_equal(times[::2], times[1::2])
        assert np.mean(drawn < 16) == pytest.approx(1 / 3)


@pytest.mark.parametrize("min_r", [(), (0.2, 0.9), (0.9,)])
def test_shared_passes_give_what_compute_network_gives(min_r):
    values = modular(90, 8)
    grid = ConsistencyParameters(density=(0.01, 0.2), min_r=min_r, top_k=(2, 7))
    cutoffs = grid.resolved(90, 8, False).cutoffs("spearman")
    for cutoff, edges in zip(cutoffs, method_builder(cutoffs).build(values), strict=True):
        np.testing.assert_array_equal(edges[:3], build(values, **vars(cutoff))[:3])


def test_stored_splits_reproduce_the_stored_measures(store):
    values = planted_modules(size=15)
    values[0, 1:] = 0
    metrics = ["degree", "strength", "betweenness", "clustering"]
    dataset = put_expression(store, "x", values)
    study = compute_consistency(
        store, dataset, method="pearson", density=0.1, repeats=2, node_metric=metrics
    )
    graphs = []
    for half in "12":
        rows = frame(study, "consistency_splits").filter(repeat=2, half=int(half))
        part = put_expression(store, half, values[:, [int(name[1:]) for name in rows["sample"]]])
        network = compute_network(store, part, method="pearson", density=0.1)
        graphs.append(nx.empty_graph(frame(network, "nodes")["gene"]))
        graphs[-1].add_edges_from(frame(network, "edges")["gene_a", "gene_b"].rows())

    stored = dict(frame(study, "consistency").filter(repeat=2)["measure", "value"].rows())
    expected = store.query("edge_similarity", "1", "2").to_pylist()[0]
    expected = {name: value for name, value in expected.items() if "jaccard" in name}
    for row in store.query("node_similarity", "1", "2").to_pylist():
        metric = row.pop("metric")
        expected |= {f"{metric}_{name}": value for name, value in row.items()}
    for name, metric in {
        "betweenness": nx.betweenness_centrality,
        "clustering": nx.clustering,
    }.items():
        expected[f"{name}_pearson"] = np.corrcoef([[*metric(g).values()] for g in graphs])[0, 1]
    assert {name: stored[name] for name in expected} == pytest.approx(expected, rel=1e-5)

    genes = frame(study, "consistency_genes")
    local = frame(study, "consistency").pivot("measure", index="repeat", values="value")
    total = (local["local_jaccard"] * local["n_connected_genes"]).sum()
    assert (genes["local_jaccard"] * genes["n_repeats"]).sum() == pytest.approx(total)


@pytest.mark.parametrize(("shared", "sign"), [(0, "positive"), (0, "both"), (0.5, "positive")])
def test_noise_gets_no_recommendation(store, shared, sign):
    noise = put_expression(store, "x", np.random.default_rng(1).normal(size=(200, 40)))
    densities = [0.003, 0.03, 0.3]
    compute_consistency(store, noise, density=densities, shared=shared, sign=sign, repeats=8)
    rows = summary(store)
    assert rows["mean"].abs().max() < 0.015 if shared == 0 else rows["mean"].max() > 0.1
    assert rows["global_jaccard"].max() > 0.07
    assert not rows["beats_null"].any()
    with pytest.raises(InputError, match="No recommendation"):
        compute_network(store, from_study="x")


def test_outliers_make_it_prefer_a_robust_method_and_from_study_builds_it(store, cli):
    values, rng = planted_modules(n_modules=6, size=20, n_samples=60), np.random.default_rng(0)
    put_expression(store, "x", values + 15 * (rng.random(values.shape) < 0.03))
    grid = "--method pearson --method bicor --density 0.01 --density 0.16 --density 0.5"
    result = cli("compute", "consistency", "x", *grid.split(), "--repeats", 4, "--name", "s")
    assert "Recommended: bicor, density 0.16, positive." in result.stderr
    assert "pearson, density 0.5" in result.stdout

    rows = summary(store)
    assert rows["rank"].to_list() == [1, 2, 3, 4, 5, 6]
    assert rows["recommended"].to_list() == [True] + [False] * 5
    np.testing.assert_allclose(rows["difference"], rows["score"] - rows["score"][0], atol=1e-12)

    cli("compute", "network", "--from-study", "s")
    direct = compute_network(store, "x", name="direct", method="bicor", density=0.16)
    assert frame(store.get("network", "x"), "edges")[:, 1:].equals(frame(direct, "edges")[:, 1:])
    refusal = cli("compute", "network", "--from-study", "s", "--top-k", 3, code=2)
    assert "Leave those options out" in refusal.stderr


def test_results_depend_on_the_seed_and_not_on_threads_or_the_grid(store):
    put_expression(store, "x", planted_modules(size=10))

    def run(name, threads, **settings):
        own = Store(store.path, threads=threads)
        study = compute_consistency(own, "x", name=name, repeats=3, **settings)
        return frame(study, "consistency").filter(method="spearman", density=0.1).drop("study")

    alone = run("a", 1, method="spearman", density=0.1)
    assert alone.equals(run("b", 3, density=[0.1, 0.2], top_k=3))
    assert not alone.equals(run("c", 1, method="spearman", density=0.1, seed=1))


def test_functions_as_candidates_and_node_metrics(store):
    dataset = put_expression(store, "x", planted_modules(size=10, n_samples=60))
    study = compute_consistency(
        store,
        dataset,
        method="pearson",
        min_r=0.5,
        repeats=3,
        candidates={"mine": lambda m: np.where(abs(np.corrcoef(m)) >= 0.5, np.corrcoef(m), 0)},
        node_functions={"twice": lambda network: 2 * network.degree()},
    )
    values = frame(study, "consistency").pivot(
        "method", index=["repeat", "measure"], values="value"
    )
    np.testing.assert_allclose(values["mine"], values["pearson"])
    twice, once = (
        values.filter(measure=f"{name}_euclidean")["mine"] for name in ("twice", "degree")
    )
    np.testing.assert_allclose(twice, 2 * once)

    only = {"candidates": {"mine": lambda m: np.corrcoef(m) > 0.5}, "repeats": 2, "name": "only"}
    assert recommend(store, compute_consistency(store, dataset, **only)).candidate == "mine"
    with pytest.raises(InputError, match="Python function"):
        compute_network(store, from_study="only")
    with pytest.raises(ConflictError):
        compute_consistency(store, dataset, **only)
    with pytest.raises(ParameterError, match="one finite number"):
        compute_consistency(store, dataset, name="bad", node_functions={"m": lambda _: [1]})


def test_every_form_of_a_functions_result():
    matrix = np.array([[1, 0, -2], [0, 1, np.nan], [-2, np.nan, 1]])
    graph = nx.Graph([(2, 0, {"weight": -2})])
    for result in (matrix, np.tril(matrix), sparse.coo_array(matrix), graph):
        assert np.array(edges_of(result, 3, "f")[:3]).tolist() == [[0], [2], [-2]]
    for wrong in (np.arange(9).reshape(3, 3), np.eye(2), None, nx.Graph(["ab"])):
        with pytest.raises(ParameterError, match="'f'"):
            edges_of(wrong, 3, "f")


def test_a_cut_off_that_nothing_passes_is_a_valid_candidate(store):
    dataset = put_expression(store, "x", planted_modules(size=5))
    study = compute_consistency(store, dataset, method="pearson", min_r=1, repeats=2)
    assert frame(study, "consistency").filter(measure="global_jaccard")["value"].null_count() == 2
    assert recommend(store, study).candidate is None


def test_the_default_network_is_a_default_candidate_and_is_named(store, cli):
    put_expression(store, "x", planted_modules(size=15))
    said = cli("compute", "consistency", "x", "--repeats", 2, "--name", "s").stderr
    default = compute_network(store, "x").summary["method"]
    (row,) = summary(store).filter("is_default").to_dicts()
    assert row["candidate"] == default and summary(store).height == 9
    assert "Data set 'x', of 60 genes" in said and default in said
    sentence = finding(store, store.get("consistency", "s"))
    assert "the 60 genes of x" in sentence and f"“{default}”" in sentence

    named = {"method": "whitened-gaussian", "top_k": row["top_k"], "repeats": 2}
    compute_consistency(store, "x", name="alone", **named)
    (alone,) = summary(store).filter(study="alone").to_dicts()
    assert alone["is_default"] and alone["score"] == pytest.approx(row["score"])
    assert compute_network(store, from_study="alone", name="built").summary["method"] == default


def test_a_batch_does_not_make_it_recommend_plain_correlations(store):
    rng, module = np.random.default_rng(0), np.arange(200) // 10
    values = rng.normal(size=(200, 60)) + rng.normal(size=(20, 60))[module]
    values += np.outer(rng.exponential(1.5, 200), np.resize([-1, 1], 60))
    dataset = put_expression(store, "x", values)
    study = compute_consistency(store, dataset, repeats=3, null_repeats=5)
    best, plain, *_ = store.sql("FROM consistency_summary").to_pylist()
    assert best["is_default"] and best["recommended"] and plain["score"] > best["score"]
    assert f"plain correlations, {plain['candidate']} does best" in recommend(store, study).reason

    def true_pairs(**settings):
        edges = compute_network(store, dataset, **settings).table("edges")
        a, b = (
            [int(gene[1:]) // 10 for gene in edges[end].to_pylist()] for end in ("gene_a", "gene_b")
        )
        return np.equal(a, b).sum()

    chosen = {"method": plain["method"], "density": plain["density"]}
    assert true_pairs(from_study=study, name="advised") > 2 * true_pairs(**chosen)


@pytest.mark.parametrize(
    ("samples", "settings", "message"),
    [
        (6, {"shared": 0}, "Raise shared="),
        (20, {"shared": 0.97}, "the same samples"),
        (20, {"group": "doner"}, "They have: donor, site"),
        (20, {"group": "site"}, "the same 'site'"),
        (20, {"stratify": "donor"}, "20 strata"),
    ],
)
def test_designs_that_cannot_work(store, samples, settings, message):
    traits = {"donor": [str(n) for n in range(samples)], "site": ["a"] * samples}
    dataset = put_expression(store, "x", modular(10, samples), traits=traits)
    with pytest.raises(NetstoreError, match=message):
        compute_consistency(store, dataset, **settings)


def read(path):
    return pl.read_csv(path, separator="\t", null_values="NA", infer_schema_length=None)


def test_yeast_splits_agree_with_cogent(store, shared):
    table = read(shared / "data/yeast_cogent/expression.tsv")
    dataset = put_expression(store, "x", table[:, 1:].to_numpy(), genes=table[:, 0].to_list())
    settings = {"method": ["pearson", "kendall"], "density": 0.1, "shared": 0.5, "repeats": 100}
    ours = frame(compute_consistency(store, dataset, **settings), "consistency")
    names = {
        "nodeCount": "n_connected_genes",
        "globalSimilarity": "global_jaccard",
        "localSimilarity": "local_jaccard",
        "corSimilarity": "degree_pearson",
        "ksimSimilarity": "degree_k_similarity",
        "L2Distance": "degree_scaled_euclidean",
    }
    for method, measure, mean, sd in read(shared / "reference/cogent_resampling.tsv").rows():
        values = ours.filter(method=method, measure=names[measure])["value"]
        assert values.mean() == pytest.approx(mean, abs=3 * sd * np.sqrt(2 / 100)), measure


def test_the_density_curve_agrees_with_cogent(store, shared):
    table, curve = (
        read(shared / "reference" / name)
        for name in ("pickrell3000.tsv.gz", "cogent_pickrell3000_curve.tsv")
    )
    dataset = put_expression(store, "x", table[:, 1:].to_numpy(), genes=table[:, 0].to_list())
    settings = {"method": "pearson", "density": [*curve["density"]], "shared": 0, "repeats": 8}
    compute_consistency(store, dataset, **settings)
    ours = summary(store).sort("density")
    for column, theirs in (("global_jaccard", "global"), ("mean", "adjusted")):
        error = curve[f"{theirs}_sd"] * np.sqrt(2 / 8)
        assert ((ours[column] - curve[f"{theirs}_mean"]).abs() < 3 * error).all()


def test_the_advised_command_works_beside_the_default_network(cli, store):
    put_expression(store, "data", planted_modules())
    cli("compute", "network", "data")
    said = cli("compute", "consistency", "data", "--density", 0.1, "--repeats", 2).stderr
    cli(*said.split("Build it with: netstore ")[1].split())
    assert store.names("network") == ["data", "data_recommended"]


def test_a_few_dozen_genes_get_densities_that_link_them(store):
    dataset = put_expression(store, "x", planted_modules(n_modules=3, size=12))
    study = compute_consistency(store, dataset, method="pearson", repeats=3)
    assert study.parameters["density"] == [0.01, 0.03, 0.1, 0.3]
    (best,) = store.sql("FROM consistency_summary WHERE recommended").to_pylist()
    assert (best["density"], best["coverage"]) == (0.3, pytest.approx(1, abs=0.05))
