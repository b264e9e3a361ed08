"""The parts of the default modules, against scipy and against plain loops."""

from functools import partial
from itertools import combinations
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from made import planted_modules
from scipy.cluster.hierarchy import cophenet, linkage
from scipy.spatial.distance import squareform

from netstore.algorithms.measures.profiles import unit_rows
from netstore.algorithms.modules.linkage import members
from netstore.algorithms.modules.linkage import tree as trees
from netstore.algorithms.modules.linkage.cut import best_branches
from netstore.algorithms.modules.linkage.programs import programs_of
from netstore.algorithms.modules.linkage.stability import matches
from netstore.algorithms.modules.linkage.tightness import (
    Chance,
    Evidence,
    Profiles,
    branch_tightness,
)
from netstore.algorithms.modules.linkage.tree import average_linkage

seeds = st.integers(0, 2**16)


def vectors_of(seed, n, repeated=0):
    rows = np.random.default_rng(seed).normal(size=(n, 6))
    return unit_rows(np.vstack([rows, np.repeat(rows[:1], repeated, axis=0)]))


@given(seeds, st.integers(2, 60), st.sampled_from([0, 4]))
def test_any_two_leaves_join_where_scipy_joins_them(seed, n, repeated):
    vectors = vectors_of(seed, n, repeated)
    tree = average_linkage(vectors)
    order, heights = tree.leaves(), tree.heights()
    expected = squareform(cophenet(linkage(vectors, "average", "cosine")))
    for i, j in combinations(range(len(order)), 2):
        assert heights[i:j].max() == pytest.approx(expected[order[i], order[j]], abs=1e-5)


@given(seeds, st.integers(13, 60), st.sampled_from([0, 4]))
def test_a_search_by_blocks_finds_the_two_highest_products(seed, n, repeated):
    vectors = vectors_of(seed, n, repeated).astype(np.float32)
    with patch.object(trees, "_BLOCK", 3):
        nearest, best, second = trees.two_nearest(vectors, each := np.arange(len(vectors)), map)
    products = vectors @ vectors.T - 9 * np.eye(len(vectors))
    assert products[each, nearest] == pytest.approx(best, abs=1e-6)
    assert np.sort(products)[:, -2:] == pytest.approx(np.c_[second, best], abs=1e-6)


@pytest.mark.parametrize("seed", range(3))
def test_keeping_the_ties_of_unchanged_modules_changes_nothing(seed):
    random = np.random.default_rng(seed)
    values = np.vstack([planted_modules(30, 12, 30, 0.9, seed), random.normal(size=(300, 30))])
    chance = Chance.of(lambda rng: Profiles.of(rng.normal(size=values.shape)), 660, False, map)
    sets = [Evidence(Profiles.of(values), chance)]
    branches = best_branches(sets, average_linkage(sets[0].profiles.white), 5)
    settle = partial(members.settled, sets, branches, 5, map, np.arange(len(values)) >= 360)
    with patch.object(members, "_same_modules", lambda earlier, _: np.full(earlier.max() + 1, -1)):
        anew = settle()
    assert (anew != branches).any() and anew.max() > 5 and settle().tolist() == anew.tolist()


@given(seeds, st.integers(2, 30))
def test_tightness_is_the_mean_over_pairs(seed, n):
    tree = average_linkage(vectors := vectors_of(seed, n))
    order, starts, nodes = tree.leaves(), tree.starts, np.arange(n, 2 * n - 1)
    for node, found in zip(nodes, branch_tightness(vectors, tree, nodes), strict=True):
        pairs = combinations(vectors[order[starts[node] :][: tree.sizes[node]]], 2)
        assert found == pytest.approx(np.mean([a @ b for a, b in pairs]))


@given(seeds, st.integers(0, 4))
def test_matches_are_the_best_jaccard_indices(seed, n_others):
    random = np.random.default_rng(seed)
    labels = np.append(random.integers(-1, 3, 30), range(3))
    others = random.integers(-1, n_others, 33)
    scores, stayed = matches(labels, others)
    for module, score in enumerate(scores):
        own, found = labels == module, [others == other for other in range(n_others)]
        jaccards = [(own & other).sum() / (own | other).sum() for other in found]
        assert score == pytest.approx(max(jaccards, default=0))
        shared = [
            (own & other).sum() for other, j in zip(found, jaccards, strict=True) if j == score
        ]
        assert stayed[own].sum() in (shared or [0])
    assert not stayed[labels < 0].any()


def test_programmes_join_related_modules_beyond_chance_and_are_numbered_by_size():
    sums = np.array([[1, 0.5, 0, 0], [0, 0, 1, 0], [1, -0.5, 0, 0], [-1, 0, 0, 0.1]])  # r = 0.6
    sizes = np.array([10, 15, 10, 5])
    assert programs_of([sums], sizes, spread=0.1).tolist() == [0, 1, 0, 2]
    assert len(set(programs_of([sums], sizes, spread=0.3))) == 4
