"""The t test of a correlation against independence."""

import numpy as np

from netstore.algorithms.measures.measure import PairTest, Presence
from netstore.model import Floats, Integers

# With fewer samples, every r is 1 or -1.
FEWEST_TESTED = 3


def correlation_p(r: Floats, n: Integers | int) -> Floats:
    """Two-sided p of t = r sqrt((n - 2) / (1 - r^2)), with n - 2 degrees of freedom."""
    return _t_tail(1 - np.minimum(np.abs(r), 1), n)


def _t_tail(gap: Floats, n: Integers | int) -> Floats:
    from scipy import special  # the rank methods need none

    # Under independence (1 - r) / 2 is Beta(n/2 - 1, n/2 - 1), which keeps its digits at both ends.
    shape = np.maximum(n, FEWEST_TESTED) / 2 - 1
    return np.where(n < FEWEST_TESTED, 1, np.minimum(2 * special.betainc(shape, shape, gap / 2), 1))


def _t_gap(p_value: Floats | float, n: int) -> Floats:
    from scipy import special

    shape = max(n, FEWEST_TESTED) / 2 - 1
    return 2 * special.betaincinv(shape, shape, p_value / 2)


class TTest(PairTest):
    """The t test when every pair has the same `n` samples. The key is 1 - abs(r)."""

    def __init__(self, n: int) -> None:
        self._n = n

    def key(self, a: Integers, b: Integers, weight: Floats) -> Floats:
        return np.maximum(1 - np.abs(weight), 0)

    def key_of(self, p_value: Floats) -> Floats:
        return np.minimum(_t_gap(p_value, self._n), 1)

    def p_value(self, key: Floats) -> Floats:
        return _t_tail(key, self._n)

    def least_weight(self, p_value: float) -> float:
        return 1 - float(_t_gap(p_value, self._n))


class UnequalTest(PairTest):
    """Base of the tests whose null distribution differs from pair to pair. The key is p itself."""

    key_digits = 8

    def key_of(self, p_value: Floats) -> Floats:
        return p_value

    def p_value(self, key: Floats) -> Floats:
        return key


class PairwiseTTest(UnequalTest):
    """The t test with each pair's own number of samples."""

    def __init__(self, presence: Presence) -> None:
        self._presence = presence

    def key(self, a: Integers, b: Integers, weight: Floats) -> Floats:
        return correlation_p(weight, self._presence.counted(a, b))

    def least_weight(self, p_value: float) -> float:
        return 1 - float(_t_gap(p_value, self._presence.most_counted))


def t_test(presence: Presence) -> PairTest:
    """The t test for genes that were measured in these samples."""
    if presence.counts_alike:
        return TTest(presence.most_counted)
    return PairwiseTTest(presence)
