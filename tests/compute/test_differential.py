from itertools import combinations

import cloudpickle
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from made import planted_modules, put, put_expression
from scipy import stats

from netstore.algorithms.resampling.differential import DifferenceMeasure, permuted_cutoffs
from netstore.algorithms.resampling.relabelling import Relabelling, SampleGroup, SplitRanks
from netstore.compute.differential import compute_differential
from netstore.compute.expression import compute_expression
from netstore.errors import InputError, LimitError, NotFoundError, ParameterError
from netstore.report.kinds.differential import plot_rewiring
from netstore.store import Store
from netstore.tables.expression import read_expression
from netstore.tables.modules import write_modules

ALL_PAIRS = {"test": "fisher", "max_fdr": 1}


def brute_force(first, second, method, lost=0):
    """r1, r2, z and p of each pair, one at a time."""
    correlate, v = {"pearson": (stats.pearsonr, 1), "spearman": (stats.spearmanr, 1.06)}[method]
    rows = []
    for pair in combinations(range(len(first)), 2):
        both = [one[[*pair]][:, ~np.isnan(one[[*pair]]).any(axis=0)] for one in (first, second)]
        r = [correlate(*one).statistic for one in both]
        error = np.sqrt(sum(v / (one.shape[1] - lost - 3) for one in both))
        z = (np.arctanh(r[0]) - np.arctanh(r[1])) / error
        rows.append((*r, z, 2 * stats.norm.sf(abs(z))))
    return np.array(rows).T


def broken_module(size=10, n=60):
    """The first module of four is noise in the second group."""
    first, second = (planted_modules(4, size, n, noise=0.5, seed=seed) for seed in (1, 2))
    second[:size] = np.random.default_rng(3).normal(size=(size, n))
    return first, second


def put_groups(store, first, second, **traits):
    state = ["a"] * first.shape[1] + ["b"] * second.shape[1]
    return put_expression(store, "x", np.hstack([first, second]), traits={"state": state, **traits})


def plain(*values):
    return tuple(SampleGroup(one, np.empty((one.shape[1], 0))) for one in values)


@pytest.mark.parametrize(
    ("method", "gaps"), [("pearson", 0), ("spearman", 0), ("pearson", 0.1), ("spearman", 0.1)]
)
def test_fisher_p_values_and_fdr_equal_brute_force(store, method, gaps):
    first, second = broken_module(4, 30)
    second = second[:, :23].round(1)
    first[np.random.default_rng(0).random(first.shape) < gaps] = np.nan
    put_groups(store, first, second)
    edges = compute_differential(store, "x", by="state", method=method, **ALL_PAIRS).table(
        "differential_edges"
    )
    r_1, r_2, z, p = brute_force(first, second, method)
    for column, expected in (("r_1", r_1), ("r_2", r_2), ("z", z)):
        np.testing.assert_allclose(edges[column], expected, atol=1e-6)
    np.testing.assert_allclose(edges["p_value"], p, rtol=1e-9)
    np.testing.assert_allclose(edges["fdr"], stats.false_discovery_control(p), rtol=1e-9)


def test_across_tiles_the_family_is_all_pairs_whatever_is_kept(store):
    first, second = broken_module(150, 25)
    put_groups(store, first, second)
    found = compute_differential(
        store, "x", by="state", method="pearson", test="fisher", min_difference=0.9
    )
    a, b = np.triu_indices(600, 1)
    r_1, r_2 = (np.corrcoef(one)[a, b] for one in (first, second))
    z = (np.arctanh(r_1) - np.arctanh(r_2)) / np.sqrt(2 / 22)
    fdr = stats.false_discovery_control(2 * stats.norm.sf(abs(z)))
    kept = (fdr <= 0.05) & (abs(r_1 - r_2) >= 0.9)
    edges = found.table("differential_edges")
    assert edges["gene_b"].to_pylist() == [f"G{at:04}" for at in b[kept]]
    np.testing.assert_allclose(edges["fdr"], fdr[kept], rtol=1e-8)
    scores = np.sqrt(((np.corrcoef(first) - np.corrcoef(second)) ** 2).sum(axis=1) / 599)
    np.testing.assert_allclose(found.table("rewiring")["score"], scores)
    assert (
        found.table("rewiring")["degree"].to_pylist()
        == np.bincount([*a[kept], *b[kept]], minlength=600).tolist()
    )


def test_an_adjustment_lowers_n(store):
    put_groups(store, *broken_module(3, 24), lot=[*"pqr"] * 16)
    values = read_expression(
        compute_expression(store, "x", adjust=["lot", "state"], name="y")
    ).values
    found = compute_differential(store, "y", by="state", method="pearson", **ALL_PAIRS)
    # Half of each of the two contrasts between lots falls in a group, which rounds up to one.
    p = brute_force(values[:, :24], values[:, 24:], "pearson", lost=1)[3]
    np.testing.assert_allclose(found.table("differential_edges")["p_value"], p, rtol=1e-9)


@pytest.mark.parametrize("method", ["pearson", "spearman"])
def test_permutation_fdr_equals_counting_every_pair_of_every_permutation(method):
    groups = plain(*broken_module(8, 40))
    relabelling, cutoffs = Relabelling(groups, method, 0), np.arange(1200) / 100

    def reaching(one):
        r = [np.arctanh(np.corrcoef(group.values)[np.triu_indices(32, 1)]) for group in one]
        z = abs(r[0] - r[1]) / np.sqrt({"pearson": 2, "spearman": 2.12}[method] / 37)
        return (z[:, None] >= cutoffs).sum(axis=0)

    counts = np.array([reaching(relabelling.groups(one)) for one in (None, *range(30))])
    expected = np.maximum(counts.mean(axis=0), 496 * 2 * stats.norm.sf(cutoffs))
    fdr = np.minimum.accumulate(np.where(counts[0] > 0, expected / np.maximum(counts[0], 1), 1))

    def remote(task, items):
        return map(cloudpickle.loads(cloudpickle.dumps(task)), items)

    for mapper in (map, remote):
        found = permuted_cutoffs(DifferenceMeasure(groups, method), relabelling, 30, 0.2, mapper)
        np.testing.assert_allclose(found.fdr[:1200], np.where(fdr <= 0.2, fdr, np.inf))
        np.testing.assert_allclose(found.p_value[:1200][fdr <= 0.2], expected[fdr <= 0.2] / 496)
    assert (fdr < 0.05).any()


def test_stored_p_values_allow_for_heavy_tails_and_give_the_fdr(store):
    spread = np.exp(0.5 * np.random.default_rng(0).normal(size=60))
    put_groups(store, *(values * spread for values in broken_module()))
    edges = compute_differential(store, "x", by="state", method="pearson", max_fdr=0.2)
    z, p, fdr = (edges.table("differential_edges")[n].to_numpy() for n in ("z", "p_value", "fdr"))
    assert len(p) > 20 and (p > 3 * 2 * stats.norm.sf(abs(z))).all()
    among_all = stats.false_discovery_control(np.pad(p, (0, 780 - len(p)), constant_values=1))
    np.testing.assert_allclose(fdr, among_all[: len(p)])


def test_a_broken_module_is_found_despite_shifted_means_and_gaps(store, tmp_path):
    first, second = broken_module()
    second[20:] = 3 * second[20:] + 10
    second[35, :30] = np.nan
    put_groups(store, first, second)
    found = compute_differential(store, "x", by="state", name="d")
    pairs = store.query("changed_pairs", "d").to_pylist()
    inside = [one for one in pairs if one["gene_b"] < "G0010"]
    assert len(inside) >= 38 and len(pairs) - len(inside) <= 3
    for one in inside:
        assert one["change"] == ("reversed" if one["r_2"] <= -0.3 else "stronger in a")
    assert set(store.query("rewired_genes", "d", top=10)["gene"].to_pylist()) >= {
        f"G000{at}" for at in range(9)
    }
    members = {"m": [f"G{at:04}" for at in range(10)], "n": ["G0011", "G0012"]}
    put(store, "modules", "s", lambda draft: write_modules(draft, members, "made"))
    rows = store.query("module_rewiring", "d", "s").to_pylist()
    assert [(one["module"], one["stronger_in_1"]) for one in rows] == [("m", len(inside)), ("n", 0)]
    own = store.query("changed_pairs", "d", gene_id="G0003").to_pylist()
    assert own == [one for one in pairs if "G0003" in (one["gene_a"], one["gene_b"])]
    again = compute_differential(Store(store.path, threads=1), "x", by="state", name="e")
    for table in ("differential_edges", "rewiring"):
        assert again.table(table).columns[1:] == found.table(table).columns[1:]


def test_heavy_tails_fool_fisher_but_not_the_permutations():
    fooled = {"fisher": 0, "permutation": 0}
    for seed in range(20):
        random = np.random.default_rng(seed)
        values = random.normal(size=(30, 60)) * np.exp(random.normal(size=60))
        groups = plain(values[:, :30], values[:, 30:])
        measure = DifferenceMeasure(groups, "pearson")
        z = measure.tile(slice(0, 30), slice(0, 30))[np.triu_indices(30, 1)]
        fooled["fisher"] += stats.false_discovery_control(2 * stats.norm.sf(abs(z))).min() <= 0.05
        cutoffs = permuted_cutoffs(measure, Relabelling(groups, "pearson", 0), 100, 0.05, map)
        fooled["permutation"] += cutoffs.loosest(0.05)[1] > 0
    assert fooled["fisher"] >= 18 and fooled["permutation"] <= 3


def test_no_difference_is_a_valid_result_and_odd_genes_are_safe(store, cli):
    first, second = np.random.default_rng(0).normal(size=(2, 12, 15))
    first[0], first[2], second[2] = 1, first[1], second[1]
    put_expression(store, "p", first)
    put_expression(store, "q", second[::-1], genes=[f"G{at:04}" for at in range(11, -1, -1)])
    said = cli("compute", "differential", "p", "q").stderr
    assert "0 of 55 pairs" in said and "Left out 1 gene" in said and "paired" not in said
    assert not len(store.query("changed_pairs", "p_vs_q"))
    assert "score" in cli("show", "differential", "p_vs_q").stdout
    twins = compute_differential(store, "p", "q", name="all", **ALL_PAIRS).table(
        "differential_edges"
    )
    assert twins.select(["gene_a", "gene_b", "z", "p_value"]).to_pylist()[0] == {
        "gene_a": "G0001",
        "gene_b": "G0002",
        "z": 0,
        "p_value": 1,
    }


def test_levels_are_chosen_by_name_and_mistakes_are_refused(store):
    put_groups(store, *broken_module(3, 12), lot=[*"pqr"] * 8, rare=["y"] * 3 + ["n"] * 21)
    found = compute_differential(store, "x", by="lot", level="q", permutations=20)
    assert found.table("differentials").select(
        ["group_1", "group_2", "n_1", "n_2"]
    ).to_pylist() == [{"group_1": "q", "group_2": "not q", "n_1": 8, "n_2": 16}]
    for options, error, message in [
        ({}, ParameterError, "two data sets, or one and by="),
        ({"by": "lot"}, ParameterError, "3 levels: p, q, r"),
        ({"by": "lot", "level": ["p", "s"]}, NotFoundError, "no level 's'"),
        ({"by": "rare"}, InputError, "'y' has 3 samples"),
        ({"by": "state", "max_fdr": 0.001}, ParameterError, "permutations=2000"),
        ({"by": "state", "max_edges": 5, **ALL_PAIRS}, LimitError, "min_difference="),
    ]:
        with pytest.raises(error, match=message):
            compute_differential(store, "x", **options)


@given(st.integers(0, 10**6), st.integers(1, 11), st.integers(1, 20))
def test_ranks_within_a_split_equal_ranking_each_part(seed, size, distinct):
    random = np.random.default_rng(seed)
    values = random.integers(distinct, size=(5, 12)).astype(float)
    parts = np.split(random.permutation(12), [size])
    for part, ranks in zip(parts, SplitRanks(values).within(*parts), strict=True):
        np.testing.assert_array_equal(ranks, stats.rankdata(values[:, part], axis=1))


def test_the_equal_scores_of_two_genes_can_be_plotted(store):
    put_expression(store, "one", planted_modules(3, 20)[:2])
    put_expression(store, "two", planted_modules(1, 2, 8))
    scores = compute_differential(store, "one", "two").table("rewiring")["score"].to_numpy()
    assert scores[0] == pytest.approx(scores[1], abs=1e-12)
    assert len(plot_rewiring(store).axes[1].patches) == 2
