"""The tiled builder against whole matrices."""

import functools
import tracemalloc

import numpy as np
import pytest
from dense_networks import (
    assert_same_edges,
    build,
    by_scipy,
    chosen,
    full_family_fdr,
    modular,
    p_values_of,
)
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from netstore.algorithms.measures.aggregation import aggregate
from netstore.algorithms.measures.methods import prepare
from netstore.algorithms.measures.tiles import joined, sample_pairs
from netstore.algorithms.selection import edge_fdr, partners, strongest
from netstore.algorithms.selection import edges as selection
from netstore.errors import LimitError
from netstore.model import Edges
from netstore.parameters.network import NetworkParameters
from netstore.workers.pool import Workers

SELECTIONS = [
    {"min_r": 0.5},
    {"max_p": 0.01},
    {"max_fdr": 0.2},
    {"max_fdr": 1},
    {"density": 0.07},
    {"top_k": 3},
    {"mutual_rank": 4.5},
    {"min_r": 0.6, "max_fdr": 0.1},
    {"top_k": 4, "density": 0.05, "max_p": 0.02},
]


@functools.cache
def case(method, missing):
    values = modular(36, 14, missing=missing, decimals=1)
    values[7] = 2
    r, p = by_scipy(values, method)
    if method != "pearson":
        # These p-values have their own oracle, in test_edge_p_values.py.
        p[~np.isnan(r)] = p_values_of(values, method, *np.nonzero(~np.isnan(r)), r[~np.isnan(r)])
    return values, r, p


@pytest.mark.parametrize("sign", ["positive", "both"])
@pytest.mark.parametrize("missing", [0, 0.2])
@pytest.mark.parametrize("method", ["pearson", "spearman", "kendall"])
def test_edges_p_and_fdr_under_every_selector(method, missing, sign):
    values, r, p = case(method, missing)
    for selector in SELECTIONS:
        edges = build(values, method=method, sign=sign, p_values=True, **selector)
        kept = chosen(r, p, sign=sign, **selector)
        assert_same_edges(edges, kept, r)
        np.testing.assert_allclose(edges.p_value, p[kept], rtol=1e-9, atol=1e-14)
        np.testing.assert_allclose(edges.fdr, full_family_fdr(p)[kept], rtol=1e-9, atol=1e-12)


@pytest.mark.parametrize("guess", [1e-9, 0.01])
def test_too_low_a_guess_of_the_fdr_changes_nothing(monkeypatch, guess):
    monkeypatch.setattr(edge_fdr, "_likely_fdr", lambda *_: guess)
    values, _, p = case("spearman", 0.2)
    edges = build(values, method="spearman", top_k=3, p_values=True)
    np.testing.assert_allclose(edges.fdr, full_family_fdr(p)[edges.a, edges.b], rtol=1e-9)


@pytest.mark.parametrize("missing", [0, 0.2])
def test_lost_degrees_of_freedom_leave_the_test(missing):
    values, r, _ = case("pearson", missing)
    n = np.isfinite(values).astype(int) @ np.isfinite(values).T - 3
    r = np.where(n >= 4, r, np.nan)
    p = 2 * stats.t.sf(np.abs(r) * np.sqrt((n - 2) / (1 - r**2)), n - 2)
    parameters = NetworkParameters(method="pearson", max_p=0.05, p_values=True).resolved(36)
    edges = joined(selection.select_edges(prepare(values, parameters, 3), parameters, map))
    kept = chosen(r, p, sign="both", max_p=0.05)
    assert_same_edges(edges, kept, r)
    np.testing.assert_allclose(edges.fdr, full_family_fdr(p)[kept], rtol=1e-9)


def pearson_with_p(values):
    r, n = np.corrcoef(values), values.shape[1]
    np.fill_diagonal(r, 0)
    return r, 2 * stats.t.sf(np.abs(r) * np.sqrt((n - 2) / (1 - r**2)), n - 2)


@pytest.mark.parametrize("held", [500, 20_000, 1 << 24])
@pytest.mark.parametrize("selector", [{"min_r": 0.8}, {"top_k": 1}])
def test_on_noise_the_fdr_comes_from_pairs_that_were_not_kept(monkeypatch, held, selector):
    monkeypatch.setattr(edge_fdr, "KEYS_HELD", held)
    monkeypatch.setattr(edge_fdr, "_RANKED", 300)
    monkeypatch.setattr(edge_fdr, "_SORTED", 7)
    values = np.random.default_rng(3).normal(size=(250, 15))
    edges = build(values, tile_shape=(64, 128), method="pearson", p_values=True, **selector)
    p = pearson_with_p(values)[1]
    np.testing.assert_allclose(edges.fdr, full_family_fdr(p)[edges.a, edges.b], rtol=1e-9)
    among_kept = stats.false_discovery_control(edges.p_value) * (250 * 249 / 2) / len(edges.a)
    assert (edges.fdr < 0.99 * np.minimum(among_kept, 1)).any()


@pytest.mark.parametrize("held", [300, 3000, 19_000])
@pytest.mark.parametrize(
    "selector", [{"min_r": 0.97}, {"min_r": 0.9, "sign": "positive"}, {"top_k": 1}]
)
def test_with_signal_the_fdr_is_the_same_whatever_is_held(monkeypatch, held, selector):
    monkeypatch.setattr(edge_fdr, "KEYS_HELD", held)
    random = np.random.default_rng(4)
    values = random.normal(size=(200, 15)) + random.normal(size=(200, 1)) ** 2 * np.arange(15) / 9
    p = np.ones((200, 200))
    a, b = np.triu_indices(200, 1)
    p[a, b] = p[b, a] = p_values_of(values, "spearman", a, b, stats.spearmanr(values.T)[0][a, b])
    edges = build(values, tile_shape=(64, 128), method="spearman", p_values=True, **selector)
    assert len(edges.a)
    np.testing.assert_allclose(edges.fdr, full_family_fdr(p)[edges.a, edges.b], rtol=1e-9)


@pytest.mark.parametrize("sparse", [0, 1])
def test_a_module_just_under_the_cut_off_lowers_the_fdr_in_one_pass(monkeypatch, sparse):
    monkeypatch.setattr(edge_fdr, "KEYS_HELD", 19_000)
    monkeypatch.setattr(edge_fdr, "_SPARSE", sparse)
    monkeypatch.setattr(edge_fdr, "upper_tiles", None)  # which a second pass would call
    random = np.random.default_rng(0)
    axes = np.linalg.qr(np.column_stack([np.ones(45), random.normal(size=(45, 44))])).Q.T[1:]
    values = random.normal(size=(200, 45))
    values[:40] = 0.79**0.5 * axes[0] + 0.21**0.5 * axes[1:41]
    values[[40, 44]] = 0.801**0.5 * axes[41] + 0.199**0.5 * axes[42:]
    values[101:104] = values[101] + random.normal(size=(3, 45)) / 9
    edges = build(values, tile_shape=(64, 128), method="pearson", min_r=0.8, p_values=True)
    a, b = np.triu_indices(200, 1)
    p = np.ones((200, 200))
    p[a, b] = p[b, a] = p_values_of(values, "pearson", a, b, np.corrcoef(values)[a, b])
    assert edges.a.tolist() == [40, 101, 101, 102]
    np.testing.assert_allclose(edges.fdr, full_family_fdr(p)[edges.a, edges.b], rtol=1e-6)
    assert edges.fdr[0] < edges.p_value[0] * len(a) / len(edges.a) / 10


@given(
    genes=st.integers(2, 150),
    samples=st.integers(4, 7),
    seed=st.integers(0, 99),
    sign=st.sampled_from(["positive", "both"]),
    selector=st.one_of(
        st.fixed_dictionaries({"min_r": st.sampled_from([0, 0.4, 0.8, 1])}),
        st.fixed_dictionaries({"density": st.floats(0.0001, 1)}),
        st.fixed_dictionaries({"top_k": st.integers(1, 200)}),
        st.fixed_dictionaries({"mutual_rank": st.floats(1, 20)}),
    ),
)
@settings(max_examples=60, deadline=None, derandomize=True)
def test_ties_go_to_the_earlier_gene(genes, samples, seed, sign, selector):
    values = modular(genes, samples, seed)
    r = np.corrcoef(stats.rankdata(values, axis=1))
    edges = build(values, method="spearman", sign=sign, **selector)
    assert_same_edges(edges, chosen(r, sign=sign, **selector), r)


@pytest.mark.parametrize("selector", [{"min_r": 0.8}, {"top_k": 5}, {"density": 0.01}])
def test_pairs_that_float32_cannot_tell_apart(selector):
    rng = np.random.default_rng(0)
    basis = np.linalg.qr(stats.zscore(rng.normal(size=(320, 301))))[0].T
    wanted = 0.8 + rng.permutation(np.arange(-150, 150) + 0.5)[:, None] * 1e-9
    values = np.vstack([basis[:1], wanted * basis[0] + np.sqrt(1 - wanted**2) * basis[1:]])
    r = np.corrcoef(values)
    edges = build(values, tile_shape=None, method="pearson", sign="both", **selector)
    assert np.array_equal(edges.b[edges.a == 0], chosen(r, sign="both", **selector)[0].nonzero()[0])
    if "top_k" not in selector:
        assert len(edges.a) == chosen(r, sign="both", **selector).sum()


@pytest.mark.parametrize("selector", [{"min_r": 0.6}, {"density": 0.005}, {"top_k": 2}])
def test_long_rows_in_large_tiles(selector):
    values = modular(600, 130)
    r = np.corrcoef(values)
    edges = build(values, tile_shape=None, method="pearson", sign="both", **selector)
    assert_same_edges(edges, chosen(r, sign="both", **selector), r)


def test_density_survives_a_misleading_sample(monkeypatch):
    values = modular(300, 10)
    too_high = Edges(*np.zeros((2, 500), int), np.linspace(0.9, 1, 500))
    monkeypatch.setattr(selection, "sample_pairs", lambda measure: too_high)
    r = np.corrcoef(values)
    edges = build(values, method="pearson", density=0.1)
    assert_same_edges(edges, chosen(r, sign="positive", density=0.1), r)


def test_power_keeps_the_sign_and_selects_before_it():
    values = modular(30, 20)
    r = np.corrcoef(values)
    edges = build(values, method="pearson", min_r=0.5, power=6)
    assert_same_edges(edges, chosen(r, sign="both", min_r=0.5), np.sign(r) * r**6)


@pytest.mark.parametrize("selector", [{}, {"max_fdr": 0.05}, {"density": 0.02}])
def test_threads_change_nothing(selector):
    values = modular(200, 20)
    one, three = (build(values, Workers(n).mapper(""), **selector) for n in (1, 3))
    assert len(one.a) > 100
    for left, right in zip(one, three, strict=True):
        np.testing.assert_array_equal(left, right)


@pytest.mark.parametrize(
    "selector", [{"min_r": 0.05}, {"max_p": 0.5}, {"max_fdr": 1}, {"density": 0.5}, {"top_k": 9999}]
)
def test_too_many_edges_are_refused_before_any_tile(selector):
    def no_tiles(task, items):
        raise AssertionError("the work began")

    with pytest.raises(LimitError, match=r"about [\d,]{11} edges.*max_edges="):
        build(modular(30_000, 6), no_tiles, **selector)


def test_the_limit_holds_when_the_estimate_misses(monkeypatch):
    monkeypatch.setattr(selection, "_estimate", lambda *_: 0)
    with pytest.raises(LimitError, match="at least"):
        build(modular(100, 10), min_r=0.1, max_edges=500)


def test_no_genes_by_genes_matrix_is_held():
    values = np.random.default_rng(0).random((4000, 20))
    tracemalloc.start()
    build(values, tile_shape=None, method="pearson", min_r=0.8)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 4000**2 / 2


@pytest.mark.parametrize("sign", ["positive", "both"])
def test_aggregation_ranks_averages_and_ranks_again(sign):
    size = 50
    positions = [np.arange(45), np.arange(3, 50), np.arange(0, 50, 2)]
    sets = [modular(len(genes), 12 + seed, seed) for seed, genes in enumerate(positions)]
    ranks = np.full((3, size, size), np.nan)
    for rank, genes, values in zip(ranks, positions, sets, strict=True):
        i, j = np.triu_indices(len(genes), 1)
        r = np.corrcoef(values)[i, j].round(5)
        rank[genes[i], genes[j]] = (stats.rankdata(abs(r) if sign == "both" else r) - 0.5) / len(r)
    measured = ~np.isnan(ranks).all(axis=0)
    mean = np.where(measured, np.nan_to_num(ranks, nan=0.5).mean(axis=0), np.nan)

    parameters = NetworkParameters(method="pearson", sign=sign, density=1).resolved(size)
    measures = [prepare(values, parameters) for values in sets]
    measure = aggregate(measures, positions, size, sign == "positive", map)
    measure.tile_shape = (2, 24)
    edges = joined(selection.select_edges(measure, parameters, map))

    assert np.array_equal([edges.a, edges.b], np.nonzero(measured))
    expected = (stats.rankdata(mean[measured]) - 0.5) / measured.sum()
    np.testing.assert_allclose(edges.weight, expected, atol=2 / measured.sum())
    assert (np.diff(edges.weight[np.argsort(mean[measured])]) > -1e-12).all()


@settings(max_examples=25)
@given(
    density=st.floats(0.001, 1),
    sign=st.sampled_from(["positive", "both"]),
    samples=st.sampled_from([5, 30]),  # five ranks give few distinct weights, and so many ties
    sample_off_by=st.sampled_from([0.3, 1, 3]),
)
def test_a_density_that_streams_keeps_the_strongest_and_of_ties_the_first(
    density, sign, samples, sample_off_by
):
    values = modular(300, samples)
    r = stats.spearmanr(values.T).statistic.round(10)
    a, b = np.triu_indices(300, 1)
    strength = r[a, b] if sign == "positive" else abs(r[a, b])
    best = np.sort(np.argsort(-strength, kind="stable")[: round(density * len(a))])
    best = best[strength[best] > 0]

    def misleading(measure):
        drawn = sample_pairs(measure)
        return drawn._replace(weight=drawn.weight * sample_off_by)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(selection, "MOST_HELD", 0)
        patch.setattr(strongest, "sample_pairs", misleading)
        edges = build(values, tile_shape=(64, 128), method="spearman", sign=sign, density=density)
    assert np.array_equal([edges.a, edges.b], [a[best], b[best]])


@pytest.mark.parametrize("sign", ["positive", "both"])
def test_top_k_is_the_same_when_the_first_columns_give_the_floor(monkeypatch, sign):
    monkeypatch.setattr(partners, "COLUMNS_HELD", 300)
    values = modular(1700, 12)
    r, p = pearson_with_p(values)
    np.fill_diagonal(r, np.nan)
    edges = build(values, tile_shape=(512, 256), method="pearson", sign=sign, top_k=7)
    assert_same_edges(edges, chosen(r, p, sign=sign, top_k=7), r)
