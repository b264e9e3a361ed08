"""How often a correlation of n independent samples with no ties reaches each value.

A tail is an array of P(R >= r) at evenly spaced r, from 1 down to -1.
"""

import math
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from statistics import NormalDist

import numpy as np

from netstore.algorithms.measures.significance import FEWEST_TESTED
from netstore.model import Floats, Integers

_STEPS = 4096
# Up to this many samples, all orders are counted. The work doubles with each one more.
_MOST_COUNTED = 12
# Using more scores than this does not change a tail noticeably.
_MOST_SCORES = 40
# Above this many samples, sizes that are within 2% of each other share a tail.
_OWN_TAIL, _SIZE_RATIO = 128, 1.02
# From so many standard deviations, six terms give the normal tail to 13 digits.
_FAR = 30


class Tails:
    """The tails of one measure for `fewest` to `most` samples, end to end in `chances`.

    That for n samples has `steps[n] + 1` entries from `starts[n]`. Where it is the tail of a
    slightly larger sample, `shrink[n]` takes r to the same number of standard deviations in it.
    """

    def __init__(self, measure: str, fewest: int, most: int) -> None:
        most = max(most, FEWEST_TESTED)
        sizes = [most]
        while (size := _next_smaller(sizes[0])) >= max(fewest, FEWEST_TESTED):
            sizes.insert(0, size)
        tails = [np.ones(2), *_TAILS[measure](sizes)]
        n = np.arange(most + 1)
        tail_of = np.where(n < FEWEST_TESTED, 0, np.searchsorted(sizes, n) + 1)
        lengths = np.array([len(tail) for tail in tails])
        self.chances = np.concatenate([*tails, [1]])
        self.starts, self.steps = (np.cumsum(lengths) - lengths)[tail_of], lengths[tail_of] - 1
        self.shrink = np.sqrt(np.maximum(n - 1, 0) / (np.array([2, *sizes])[tail_of] - 1))
        self._sizes, self._rises = sizes, np.diff(self.chances)

    def p_value(self, r: Floats, n: Integers | int) -> Floats:
        """Two-sided, and 1 for fewer than `FEWEST_TESTED` samples."""
        r = np.abs(r, dtype=np.float64).clip(0, 1)
        r *= self.shrink[n]
        tail = self._at(r, n)
        tail *= 2
        return tail.clip(0, 1, out=tail)

    def above(self, r: Floats, n: Integers) -> Floats:
        """P(R >= r), for any r."""
        r = r * self.shrink[n]
        return self._at(r.clip(-1, 1), n) * (r <= 1 + 1e-9)

    def _at(self, r: Floats, n: Integers | int) -> Floats:
        """Overwrites `r`."""
        place = np.subtract(1, r, out=r)
        place *= self.steps[n] / 2
        step = place.astype(np.intp)
        place -= step
        step += self.starts[n]
        place *= self._rises.take(step)
        place += self.chances.take(step)
        return place

    def least_r(self, p_value: float) -> float:
        """An abs(r) below which no number of samples reaches `p_value`."""
        least = 1.0
        for n in self._sizes:
            tail = self.chances[self.starts[n] :][: self.steps[n] + 1]
            least = min(least, 1 - 2 * np.searchsorted(tail, p_value / 2, "right") / self.steps[n])
        return max(least, 0) if p_value < 1 else 0


def _next_smaller(size: int) -> int:
    return size - 1 if size <= _OWN_TAIL else int(size / _SIZE_RATIO)


def _pearson(sizes: Iterable[int]) -> Iterator[Floats]:
    """The t distribution, under which (1 - r) / 2 is Beta(n/2 - 1, n/2 - 1)."""
    from scipy import special  # takes longer to import than a rank method's tails to make

    return (special.betainc(n / 2 - 1, n / 2 - 1, np.linspace(0, 1, _STEPS + 1)) for n in sizes)


def _kendall(sizes: list[int]) -> Iterator[Floats]:
    """Exact: the n-th sample adds 0 to n - 1 discordant pairs, each as likely (Kendall 1938)."""
    chances = np.ones(1)
    for n in range(2, sizes[-1] + 1):
        most = n * (n - 1) // 2
        # Only the lower half is summed, as differences of sums near 1 would lose the far tail.
        sums = np.cumsum(chances[: most // 2 + 1])
        half = (sums - np.concatenate([np.zeros(n), sums])[: len(sums)]) / n
        chances = np.concatenate([half, half[: most + 1 - len(half)][::-1]])
        if n in sizes:
            steps = min(most, 4 * _STEPS)
            yield np.cumsum(chances)[-(-np.arange(steps + 1) * most // steps)]


def _spearman(sizes: Iterable[int]) -> Iterator[Floats]:
    for n in sizes:
        # 1 - r is 6 / (n^3 - n) times the sum of the squared differences of rank, which is even.
        steps = (n**3 - n) // 3
        yield _counted(_ranks, n, steps) if n <= _MOST_COUNTED else _saddle(_ranks, n, 2 / steps)


def _gaussian(sizes: Iterable[int]) -> Iterator[Floats]:
    for n in sizes:
        yield _counted(_normal, n, _STEPS) if n <= _MOST_COUNTED else _saddle(_normal, n, 0)


_TAILS: dict[str, Callable[[list[int]], Iterator[Floats]]] = {
    "pearson": _pearson,
    "bicor": _pearson,
    "kendall": _kendall,
    "spearman": _spearman,
    "gaussian": _gaussian,
}
Scores = Callable[[int], Floats]


def _ranks(n: int) -> Floats:
    ranks = np.arange(n) - (n - 1) / 2
    return ranks / ranks.std()


def _normal(n: int) -> Floats:
    scores = np.array([NormalDist().inv_cdf((rank + 0.5) / n) for rank in range(n)])
    return scores / scores.std()


@lru_cache(maxsize=32)
def _counted(scores: Scores, n: int, steps: int) -> Floats:
    """The tail over all n! orders, counted by the set of scores that the first samples take.

    1 - r is the mean of (x - y)^2 / 2. A term between two steps is rounded down, which can only
    raise a p-value.
    """
    x = scores(n)
    costs = ((x[:, None] - x) ** 2 * steps / (4 * n) + 1e-9).astype(int)
    all_sets = np.arange(1 << n)
    sets, counts = all_sets[:1], np.eye(1, steps + 1)
    for sample in range(n):
        larger = all_sets[np.bitwise_count(all_sets) == sample + 1]
        grown = np.zeros((len(larger), steps + 1))
        for score, cost in enumerate(costs[sample]):
            free = (sets >> score) & 1 == 0
            rows = np.searchsorted(larger, sets[free] | 1 << score)
            grown[rows, cost:] += counts[free, : steps + 1 - cost]
        sets, counts = larger, grown
    return np.cumsum(counts[0]) / math.factorial(n)


@lru_cache(maxsize=512)
def _saddle(scores: Scores, n: int, half_step: float) -> Floats:
    """The saddlepoint approximation (Barndorff-Nielsen 1986) of the tail over all orders.

    It reaches the r at which a sample is about one rank out of place. From there log P runs
    straight in sqrt(1 - r) to the one order that has r = 1.
    """
    tilt, mean, entropy, correction = _tilted(scores, min(n, _MOST_SCORES))
    r = mean + np.gradient(correction, tilt, edge_order=2) / n
    root = np.sqrt(2 * (n * (entropy + tilt * (r - mean)) - correction))
    wald = tilt * np.sqrt(n * np.gradient(r, tilt, edge_order=2))
    z = root + np.log(wald / root) / root
    # z is nearly straight in Fisher's atanh r, so little is lost between the tilts.
    grid = np.maximum(np.linspace(1, 0, _STEPS // 2 + 1) - half_step, 0)
    inner = np.arctanh(np.minimum(grid, r[-1]))
    logs = _log_normal_tail(np.interp(inner, np.arctanh([0, *r]), [0, *z]))
    # Against exact counts the approximation is too low, by a share of up to about 3 / n.
    logs = np.minimum(logs + 3 / n, math.log(0.5))
    outer = np.sqrt(np.maximum(1 - half_step - grid, 0) / (1 - half_step - r[-1]))
    logs += np.maximum(1 - outer, 0) * (-math.lgamma(n + 1) - logs)
    upper = np.exp(logs)
    return np.concatenate([upper, 1 - upper[-2::-1]])


def _log_normal_tail(z: Floats) -> Floats:
    """log P(Z >= z), by the asymptotic series where the chance itself would soon underflow."""
    near, far = np.minimum(z, _FAR), np.maximum(z, _FAR)
    direct = np.log(np.fromiter(map(math.erfc, (near / math.sqrt(2)).tolist()), float) / 2)
    series = np.polyval([-945, 105, -15, 3, -1, 1], 1 / far**2) / (far * math.sqrt(2 * math.pi))
    return np.where(z < _FAR, direct, np.log(series) - far**2 / 2)


@lru_cache(maxsize=128)
def _tilted(scores: Scores, size: int) -> tuple[Floats, Floats, Floats, Floats]:
    """Tilts t, and the three terms of log E exp(t n r) = n (t mean - entropy) + correction.

    That expectation is the permanent of exp(t x x') over n!. Scaled to a doubly stochastic A,
    the permanent is close to n! / n^n / sqrt(det(I + 1 / n - A'A)) (McCullagh 2014).
    """
    x = scores(size)
    tilt = np.geomspace(0.02, size**2 / 16, 64)
    kernel = np.exp(-tilt[:, None, None] * (x[:, None] - x) ** 2 / 2)
    scale = np.ones((len(tilt), size, 1))
    for _ in range(30):  # each round at least halves the error
        scale = np.sqrt(scale / (kernel @ scale))
    shares = scale * kernel * scale.mT
    # The approximation fails once the highest score hardly ever leaves its place.
    loose = shares[:, 0, 0] < 0.9
    tilt, shares = tilt[loose], shares[loose]
    entropy = (shares * np.log(np.maximum(shares * size, 1e-300))).sum(axis=(1, 2)) / size
    correction = -np.linalg.slogdet(np.eye(size) + 1 / size - shares @ shares).logabsdet / 2
    return tilt, shares @ x @ x / size, entropy, correction
