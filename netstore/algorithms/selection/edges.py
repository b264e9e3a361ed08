"""The network builder: from any measure to the edges that a selection keeps."""

import math
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from netstore.algorithms.measures.measure import Measure
from netstore.algorithms.measures.tiles import (
    WEAKEST,
    count_pairs,
    joined,
    locate,
    sample_pairs,
    scan,
    spans,
    strengths,
    take,
)
from netstore.algorithms.selection.edge_fdr import edge_fdr, p_value_bound, pool_for
from netstore.algorithms.selection.partners import (
    FEWEST_ROWS,
    STRIP_CELLS,
    best_partners,
    mutual_rank_edges,
    top_k_edges,
)
from netstore.algorithms.selection.strongest import (
    keep_strongest,
    stream_strongest,
    strongest_pairs,
)
from netstore.errors import LimitError
from netstore.model import Edges, Mapper
from netstore.parameters.network import NetworkParameters

_BATCH = 1 << 17
_BYTES_PER_EDGE = 6
_BYTES_WHILE_SORTED = 100
# Above this many edges, a density takes a second pass so as not to hold them in memory.
MOST_HELD = 10_000_000


def select_edges(
    measure: Measure, parameters: NetworkParameters, mapper: Mapper
) -> Iterator[Edges]:
    """The edges that resolved `parameters` ask for, in order, in one or more batches.

    Each selector is judged over all pairs, and an edge must pass every one. Thresholds and
    a large density stream from the tiles; ranks and FDR need the kept edges in memory.
    """
    positive = parameters.sign == "positive"
    _refuse_above(_estimate(measure, parameters), parameters)
    batches: Iterable[Edges]
    pool = None
    # No FDR is below its p-value.
    max_p = min(parameters.max_p or 1, parameters.max_fdr or 1)
    if parameters.ranked:
        batches = (
            take(edges, strengths(edges.weight, positive) >= _min_r(parameters))
            for edges in _ranked(measure, parameters, mapper)
        )
    else:
        floor, max_p = _bounds(measure, parameters, max_p, mapper)
        if parameters.wants_fdr and (pool := pool_for(measure, floor, positive, mapper)):
            least = max(floor, WEAKEST)
            batches = (
                take(part, strengths(part.weight, positive) >= least) for part in pool.strong
            )
        else:
            batches = scan(measure, floor, positive, mapper)
    if parameters.tested:
        batches = _with_p_values(batches, measure, max_p)
    batches = _counted(batches, parameters)
    if parameters.wants_fdr:
        edges = joined(batches)
        fdr = edge_fdr(measure, edges, mapper, parameters.max_fdr or 1, pool)
        batches = _in_batches(take(edges._replace(fdr=fdr), fdr <= (parameters.max_fdr or 1)))
    for batch in batches:
        yield batch if parameters.power is None else _raised(batch, parameters.power)


def select_each(
    measure: Measure, cutoffs: Sequence[NetworkParameters], mapper: Mapper
) -> Iterator[Edges]:
    """What `select_edges` gives for each of several cut-offs, from passes that they share.

    All have the same sign, and each has just one of `density`, `min_r` and `top_k`. One pass
    serves every density and correlation, and one every k.
    """
    positive = cutoffs[0].sign == "positive"
    for cutoff in cutoffs:
        _refuse_above(_estimate(measure, cutoff), cutoff)
    count = edges_at_density(measure.size, max(cutoff.density or 0 for cutoff in cutoffs))
    floor = min((cutoff.min_r for cutoff in cutoffs if cutoff.min_r is not None), default=math.inf)
    pool = joined([])
    if count or floor < math.inf:
        pool = strongest_pairs(measure, count, positive, mapper, also_from=floor)
    if k := max(cutoff.top_k or 0 for cutoff in cutoffs):
        picks = best_partners(measure, k, positive, mapper)
    nested, remaining = {}, pool
    for density in sorted({cutoff.density for cutoff in cutoffs if cutoff.density}, reverse=True):
        remaining = keep_strongest(remaining, edges_at_density(measure.size, density), positive)
        nested[density] = remaining
    for cutoff in cutoffs:
        if cutoff.top_k:
            yield top_k_edges(picks, cutoff.top_k)
        elif cutoff.density:
            yield nested[cutoff.density]
        else:
            yield take(pool, strengths(pool.weight, positive) >= _min_r(cutoff))


def edges_held(size: int, parameters: NetworkParameters) -> float:
    """About how many edges the selectors by rank hold in memory, among `size` genes."""
    pairs, partners = count_pairs(size), max(parameters.top_k or 0, parameters.mutual_rank or 0)
    return min(pairs, max(partners * size, (parameters.density or 0) * pairs))


def strip_bytes(size: int, parameters: NetworkParameters) -> float:
    """About what one task holds, among `size` genes: its weights, and the pairs that it keeps."""
    kept = Measure.tile_shape[0] * size * (parameters.density or 0)
    return 8 * max(STRIP_CELLS, FEWEST_ROWS * size) + _BYTES_WHILE_SORTED * kept


def edges_at_density(size: int, density: float) -> int:
    """The edges that a density stands for."""
    return round(density * count_pairs(size))


def _ranked(measure: Measure, parameters: NetworkParameters, mapper: Mapper) -> Iterator[Edges]:
    positive, chosen = parameters.sign == "positive", []
    if k := parameters.top_k:
        chosen.append(top_k_edges(best_partners(measure, k, positive, mapper), k))
    if parameters.mutual_rank:
        chosen.append(mutual_rank_edges(measure, parameters.mutual_rank, positive, mapper))
    if parameters.density:
        count = edges_at_density(measure.size, parameters.density)
        if count > MOST_HELD and not chosen:
            return stream_strongest(measure, count, positive, mapper)
        chosen.append(strongest_pairs(measure, count, positive, mapper))
    edges = chosen.pop()
    for other in chosen:
        edges = take(edges, locate(edges, other, measure.size)[0])
    return _in_batches(edges)


def _min_r(parameters: NetworkParameters) -> float:
    return parameters.min_r or 0


def _bounds(
    measure: Measure, parameters: NetworkParameters, max_p: float, mapper: Mapper
) -> tuple[float, float]:
    """A strength that every pair within the thresholds reaches, and a p-value that none exceeds."""
    floor = _min_r(parameters)
    if parameters.max_p:
        floor = max(floor, measure.test().floor(parameters.max_p))
    # Where another threshold is stricter than p <= max_fdr, a pass to bound the FDR saves nothing.
    if parameters.max_fdr and floor < measure.test().floor(parameters.max_fdr):
        bound = p_value_bound(measure, parameters.max_fdr, mapper)
        if bound is None:
            return math.inf, max_p
        return max(floor, measure.test().floor(bound)), min(max_p, bound)
    return floor, max_p


def _with_p_values(batches: Iterable[Edges], measure: Measure, max_p: float) -> Iterator[Edges]:
    test = measure.test()
    for edges in batches:
        p_value = test.p_value(test.key(edges.a, edges.b, edges.weight))
        yield take(edges._replace(p_value=p_value), p_value <= max_p)


def _raised(edges: Edges, power: float) -> Edges:
    return edges._replace(weight=np.copysign(np.abs(edges.weight) ** power, edges.weight))


def _in_batches(edges: Edges) -> Iterator[Edges]:
    return (take(edges, span) for span in spans(0, max(len(edges.a), 1), _BATCH))


def _estimate(measure: Measure, parameters: NetworkParameters) -> float:
    """About how many edges would be held or written; 0 where there cannot be too many."""
    pairs = count_pairs(measure.size)
    if parameters.ranked:
        return edges_held(measure.size, parameters)
    if pairs <= parameters.max_edges:
        return 0
    sample = sample_pairs(measure)
    drawn = len(sample.a)
    sample = take(sample, ~np.isnan(sample.weight))
    kept = strengths(sample.weight, parameters.sign == "positive") >= _min_r(parameters)
    if parameters.max_p or parameters.max_fdr:
        if np.count_nonzero(kept) * pairs <= parameters.max_edges * drawn:
            return 0
        test = measure.test()
        p_value = test.p_value(test.key(sample.a, sample.b, sample.weight.astype(np.float64)))
        kept &= p_value <= (parameters.max_p or 1)
        if parameters.max_fdr:
            ordered = np.sort(p_value)
            passing = ordered <= parameters.max_fdr * np.arange(1, len(ordered) + 1) / drawn
            kept &= p_value <= ordered[passing].max(initial=-1)
    return np.count_nonzero(kept) * pairs / drawn


def _counted(batches: Iterable[Edges], parameters: NetworkParameters) -> Iterator[Edges]:
    """The batches, stopped if the estimate proves too low."""
    total = 0
    for edges in batches:
        total += len(edges.a)
        _refuse_above(total, parameters, "at least")
        yield edges


def _refuse_above(edges: float, parameters: NetworkParameters, certainty: str = "about") -> None:
    if edges > parameters.max_edges:
        raise LimitError(
            f"This selection would give {certainty} {float(f'{edges:.2g}'):,.0f} edges "
            f"({edges * _BYTES_PER_EDGE / 1e9:,.1f} GB), and the limit is "
            f"{parameters.max_edges:,}. Choose a stricter cut-off, such as --top-k 100 or "
            "--density 0.01, or raise --max-edges."
        )
