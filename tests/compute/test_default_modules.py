"""The default modules: none in noise, planted ones whole, and what is stored of them."""

from dataclasses import replace

import numpy as np
import pytest
from planted_modules import NOISE, best_jaccard, expression_of, modules_in, noise, planted, stored

import netstore
from netstore.errors import ParameterError
from netstore.tables.modules import read_modules


def rows(store, query):
    return store.sql(query).to_pylist()


@pytest.mark.parametrize("kind", NOISE)
@pytest.mark.parametrize("n_samples", [8, 80])
def test_noise_gives_no_module(store, kind, n_samples):
    assert modules_in(store, noise(kind, 400, n_samples, seed=1)) == []


def test_replicates_of_noise_give_none_unless_they_are_said_to_be_independent(store):
    random = np.random.default_rng(0)
    values = random.normal(size=(400, 10)).repeat(4, axis=1) + 0.3 * random.normal(size=(400, 40))
    assert modules_in(store, expression_of(values + 8)) == []
    assert netstore.compute_modules(store, "made", group="sample", name="wrong").rows("modules")


@pytest.mark.parametrize("options", [{"method": "leiden"}, {"sign": "both"}, {"method": "overlap"}])
def test_modules_of_edges_are_held_to_the_null_too(store, options):
    data, truth = planted([30], 300, 30, 0.8, seed=0)
    network = netstore.compute_network(store, stored(store, data), top_k=20)
    found = [*map(set, read_modules(netstore.compute_modules(store, network, **options)).values())]
    assert len(found) == 1
    assert best_jaccard(truth[0], found) > 0.4


def test_a_run_on_noise_says_so_and_goes_on(store, cli, tmp_path):
    data = noise("plain", 300, 20, seed=0)
    netstore.export_artifact(
        store, netstore.ingest_expression(store, data, name="n"), tmp_path / "m.tsv"
    )
    (tmp_path / "go.tsv").write_text(
        "".join(f"{g}\tT{at % 9}\n" for at, g in enumerate(data.genes))
    )
    said = cli("run", tmp_path / "m.tsv", "--annotation", tmp_path / "go.tsv")
    assert "No module was found: no group of genes is tighter than permuted" in said.stdout
    assert store.find("prediction", "m")


def test_planted_modules_come_back_whole_and_nothing_else(store):
    data, truth = planted([10, 25, 100, 600], 1500, 50, 0.6, seed=0)
    found = modules_in(store, data)
    assert len(found) == len(truth)
    assert min(best_jaccard(genes, found) for genes in truth) >= 0.95
    summary = rows(store, "FROM module_summary")
    assert [row["module"] for row in summary] == ["1", "2", "3", "4"]
    assert [row["program"] for row in summary] == ["P1", "P2", "P3", "P4"]
    assert all(row["tightness"] > row["null_tightness"] > 0 for row in summary)
    assert min(row["stability"] for row in summary) > 0.7


@pytest.mark.parametrize(("tissues", "each", "markers"), [(2, 6, 400), (3, 4, 300), (10, 3, 60)])
def test_the_markers_of_each_tissue_are_a_module(store, tissues, each, markers):
    random = np.random.default_rng(0)
    tissue = np.arange(tissues).repeat(each)
    values = random.normal(8, 1, (1000, len(tissue)))
    marked = np.arange(tissues).repeat(markers)[:, None] == tissue
    values[: len(marked)] += marked * random.uniform(3, 7, (len(marked), 1))
    data = expression_of(values, traits={"tissue": [f"t{at}" for at in tissue]})
    found = modules_in(store, data, repeats=0)
    truth = np.array(data.genes[: len(marked)]).reshape(tissues, -1)
    assert len(found) == tissues
    assert min(best_jaccard(set(genes), found) for genes in truth) > 0.85


def test_no_seed_thread_count_name_or_order_changes_them(store, tmp_path):
    data = planted([8, 12, 20, 40, 60], 400, 25, 0.55, seed=3)[0]
    first = modules_in(store, data)
    genes, samples = (np.random.default_rng(0).permutation(n) for n in data.values.shape)
    renamed = replace(data.take_genes(genes).take_samples(samples), genes=data.genes)
    was = dict(zip(data.genes, data.take_genes(genes).genes, strict=True))
    second = modules_in(netstore.Store(tmp_path / "other", threads=1), renamed, seed=7)
    assert first
    assert [{was[gene] for gene in module} for module in second] == first


def test_kme_is_the_correlation_with_the_first_component_and_ranks_the_hubs(store):
    data = planted([20], 200, 40, 0.7, seed=0)[0]
    modules_in(store, data)
    members = rows(store, "FROM module_genes ORDER BY hub_rank")
    values = data.values[[data.genes.index(row["gene"]) for row in members]]
    scores = (values - values.mean(axis=1, keepdims=True)) / values.std(axis=1, keepdims=True)
    expected = abs(np.corrcoef(values, np.linalg.svd(scores).Vh[0])[-1, :-1])
    assert [row["kme"] for row in members] == pytest.approx(expected, abs=1e-5)
    assert (np.diff(expected) <= 0).all()
    assert np.mean([row["firmness"] for row in members]) > 0.9


def test_a_module_that_rests_on_three_samples_is_less_stable(store):
    data = planted([40], 300, 40, 0.7, seed=0)[0]
    data.values[100:130, :3] += 12
    modules_in(store, data, repeats=30)
    sound, frail = (row["stability"] for row in rows(store, "FROM module_summary"))
    assert sound > 0.9 > 0.7 > frail > 0


@pytest.mark.parametrize("n_samples", [10, 30])
def test_a_module_that_two_contaminated_samples_make_is_named(store, caplog, n_samples):
    random = np.random.default_rng(0)
    values = 8 + random.normal(size=(600, n_samples))
    values[:40] += 3 * random.normal(size=n_samples)
    values[40:60, [2, 5]] += [7, 6]
    assert len(modules_in(store, expression_of(values))) == 2
    assert "stand out in 1 module: 2 (S00002 and S00005)" in caplog.text


def test_near_twins_share_a_programme(store):
    data = planted([40, 40, 30], 400, 120, 0.7, seed=0)[0]
    data.values[:80] += np.random.default_rng(1).normal(size=120)
    assert len(modules_in(store, data, repeats=0)) == 3
    assert [row["program"] for row in rows(store, "FROM module_summary")] == ["P1", "P1", "P2"]


def test_a_consensus_has_only_the_modules_of_every_data_set(store):
    first, truth = planted([30, 30], 300, 40, 0.7, seed=0)
    stored(store, first, "first")
    stored(store, planted([30], 300, 30, 0.7, seed=1)[0], "second")
    stored(store, noise("plain", 300, 40, seed=2), "noise")
    shared = read_modules(netstore.compute_modules(store, ["first", "second"]))
    assert [*map(set, shared.values())] == truth[:1]
    assert netstore.compute_modules(store, ["first", "noise"]).summary["modules"] == 0
    pooled = netstore.compute_network(store, ["first", "noise"], name="pooled")
    assert netstore.compute_modules(store, pooled).summary["modules"] == 0


def test_modules_of_a_data_set_are_tested_among_all_its_genes_and_labelled(store):
    data, truth = planted([30, 20], 300, 40, 0.7, seed=0)
    modules_in(store, data, repeats=0)
    terms = ["ribosome" if gene in truth[0] else f"T{at % 7}" for at, gene in enumerate(data.genes)]
    netstore.ingest_annotation(store, {"gene": data.genes, "term": terms}, name="go")
    netstore.compute_enrichment(store, "made", annotation="go")
    for source in ("enrichments", "module_enrichment('made', 'go')"):
        assert rows(store, f"SELECT DISTINCT background_size AS n FROM {source}") == [{"n": 300}]
    known, unknown = rows(store, "FROM module_summary")
    assert known["label"] == known["term"] == "ribosome"
    assert unknown["term"] is None
    assert unknown["hubs"].startswith(unknown["label"])
    assert netstore.compute_traits(store, "made").summary["modules"] == 2

    netstore.compute_modules(store, "made", min_size=25, replace=True)
    assert rows(store, "SELECT term FROM module_summary") == [{"term": None}]


def test_an_option_chooses_its_method(store):
    network = netstore.compute_network(store, stored(store, planted([30], 100, 20, 0.8, 0)[0]))
    for method, options in {
        "leiden": {"resolution": 2},
        "overlap": {"min_similarity": 0.3},
    }.items():
        modules = netstore.compute_modules(store, network, name=method, **options)
        assert modules.parameters["method"] == method
    with pytest.raises(ParameterError, match="belongs to"):
        netstore.compute_modules(store, network, resolution=2, power=6)
    with pytest.raises(ParameterError, match="divides one network"):
        netstore.compute_modules(store, store.get("expression", "made"), method="leiden")
