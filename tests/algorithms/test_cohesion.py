"""A module is preserved only if it beats random sets of its size."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from made import planted_modules, put_expression, put_modules
from scipy import linalg

import netstore
from netstore.algorithms.modules.cohesion import cohesions
from netstore.algorithms.samples.principal_components import leading_direction
from netstore.report.kinds.preservation import finding

SETS = np.arange(600).reshape(50, 12)


def p_values(reference, test, modules=SETS):
    return np.array([one.p_value for one in cohesions(reference, test, modules, 0, 0, map)])


def with_factors(loadings, rng, n_samples=20):
    factors = rng.normal(size=(loadings.shape[1], n_samples))
    return loadings @ factors + rng.normal(size=(len(loadings), n_samples))


def test_cohesion_is_the_mean_signed_whitened_correlation():
    first, second = (planted_modules(3, 10, 40, noise=0.4, seed=seed) for seed in (1, 2))
    signs = np.where(np.arange(30) % 10 < 4, -1, 1)[:, None]
    (found,) = cohesions(signs * first, signs * second, [np.arange(10)], 0, 0, map)
    root = linalg.sqrtm(np.corrcoef(second))
    whitened = root / np.sqrt(np.outer(root.diagonal(), root.diagonal()))
    assert found.observed == pytest.approx(whitened[np.triu_indices(10, 1)].mean(), abs=1e-5)
    assert found.p_value < 0.01


@given(st.integers(0, 99))
def test_the_sign_of_a_gene_in_both_data_sets_hardly_matters(seed):
    first, second = (planted_modules(3, 8, 30, noise=0.3, seed=seed + side) for side in (0, 1))
    signs = np.random.default_rng(seed).permutation([-1] * 3 + [1] * 21)[:, None]
    plain, flipped = (
        cohesions(by * first, by * second, [np.arange(8)], 0, 0, map)[0] for by in (1, signs)
    )
    assert flipped.observed == pytest.approx(plain.observed, abs=1e-5)


def test_random_sets_are_not_preserved_where_the_data_sets_share_strong_structure():
    rng = np.random.default_rng(0)
    loadings = 2 * rng.normal(size=(600, 3))
    sets = [rng.choice(600, 12, replace=False) for _ in range(200)]
    p = p_values(with_factors(loadings, rng), with_factors(loadings, rng), sets)
    assert np.mean(p <= 0.05) <= 0.075 and 0.4 < p.mean() < 0.6


@pytest.mark.parametrize("test", ["noise", "permuted genes", "one factor", "one uneven factor"])
def test_being_tight_in_the_reference_is_no_preservation(test):
    rng, reference = np.random.default_rng(0), planted_modules(50, 12, 20, noise=0.4)
    values = {
        "noise": rng.normal(size=reference.shape),
        "permuted genes": rng.permutation(reference),
        "one factor": with_factors(np.ones((600, 1)), rng),
        "one uneven factor": with_factors(rng.normal(1, 1, (600, 1)), rng),
    }[test]
    p = p_values(reference, values)
    assert np.count_nonzero(p <= 0.05) <= 6 and p.min() > 0.05 / 50


def test_a_module_whose_genes_change_direction_is_not_preserved():
    reference, test = (planted_modules(50, 12, 20, noise=0.4, seed=seed) for seed in (0, 1))
    test[:6] *= -1
    changed, kept = p_values(reference, test, SETS[:2])
    assert changed > 0.2 and kept < 0.01


def test_one_true_module_among_fifty_passes_beside_a_shared_factor(store):
    rng = np.random.default_rng(0)
    loadings = rng.normal(size=(600, 1))
    reference = with_factors(loadings, rng, 40) + 2 * planted_modules(50, 12, 40, noise=0)
    test = with_factors(loadings, rng, 40)
    test[:12] += 2 * rng.normal(size=40)
    put_expression(store, "x", reference)
    put_expression(store, "y", test)
    put_modules(store, "m", {f"m{at}": [f"G{row:04}" for row in SETS[at]] for at in range(50)})
    result = netstore.compute_preservation(store, "m", "y", reference="x", permutations=2)
    rows = store.sql("FROM module_preservation WHERE evidence <> 'none'").to_pylist()
    assert [row["module"] for row in rows] == ["m0"]
    assert rows[0]["fdr"] == pytest.approx(50 / (rows[0]["n_random_sets"] + 1))
    assert rows[0]["fdr"] <= 0.01
    assert "1 is better preserved in y than random" in finding(store, result)


def test_a_module_of_all_genes_is_not_judged():
    values = planted_modules(2, 6)
    assert np.isnan(p_values(values, values, [np.arange(12)])).all()


@pytest.mark.parametrize("shape", [(3, 40), (60, 60), (500, 20)])
def test_the_leading_direction_is_the_first_singular_vector(shape):
    matrix = np.random.default_rng(0).normal(size=shape)
    first = np.linalg.svd(matrix)[2][0]
    for precision in (np.float32, np.float64):
        found = leading_direction(matrix.astype(precision))
        np.testing.assert_allclose(found * np.sign(found @ first), first, atol=2e-5)
