"""`compute differential`: the pairs of genes whose correlation differs between two groups."""

import logging
from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from netstore.algorithms.measures.tiles import count_pairs
from netstore.algorithms.resampling.differential import (
    DifferenceMeasure,
    DifferingPairs,
    differences,
    judged_by_permutation,
    normal_p,
    permuted_cutoffs,
    step_of,
)
from netstore.algorithms.resampling.relabelling import Relabelling, SampleGroups
from netstore.algorithms.resampling.rewiring import rewiring_scores, rewiring_test
from netstore.algorithms.selection.edge_fdr import edge_fdr, p_value_bound
from netstore.errors import LimitError, ParameterError
from netstore.genes.gene_pairs import GenePairs, SpeciesGenes, paired_genes
from netstore.model import Edges, Floats, Integers, Mapper
from netstore.parameters.differential import DifferentialParameters
from netstore.preparation.correlatable import read_for_network
from netstore.public import public
from netstore.samples.contrast import Contrast, between_levels, between_sets
from netstore.samples.declared import with_declared_group
from netstore.store import Artifact, Draft, Recipe, Store, coded, safe_name

log = logging.getLogger(__name__)

_TRUSTED_SAMPLES = 30

# Pairs, with their p-values and FDR.
Tested = tuple[DifferingPairs, Floats, Floats]
Passed = Iterator[Tested]


@public
def compute_differential(
    store: Store,
    dataset: str | Artifact,
    other: str | Artifact | None = None,
    *,
    orthologs: str | Artifact | None = None,
    name: str | None = None,
    replace: bool = False,
    parameters: DifferentialParameters,
) -> Artifact:
    """Compare all correlations between two data sets, or two levels of the trait `by` in one.

    `orthologs` pairs the genes of two species, which are then named as in the first.
    """
    if (other is None) == (parameters.by is None):
        raise ParameterError("Name two data sets, or one and --by TRAIT.")
    if other is None and orthologs is not None:
        raise ParameterError("--orthologs pairs the genes of two data sets. Name the second.")
    sources = [store.get("expression", given) for given in (dataset, other) if given is not None]
    parameters = with_declared_group(store, parameters, *sources)
    shared = None
    if other is not None:
        if sources[0].name == sources[1].name:
            raise ParameterError("A data set is named twice. To divide one, give --by TRAIT.")
        table = None if orthologs is None else store.get("orthologs", orthologs)
        a, b = map(SpeciesGenes.of_dataset, sources)
        shared = paired_genes(store, a, b, table).single()

    def build(draft: Draft) -> None:
        contrast = _contrast(store, sources, shared, parameters)
        genes, groups = contrast.genes, contrast.groups
        relabelling = Relabelling(groups, parameters.method, parameters.seed, contrast.pairs)
        mapper = store.workers.mapper("Comparing", remote=True)
        if parameters.test == "fisher":
            passed = _by_fisher(DifferenceMeasure(groups, parameters.method), parameters, mapper)
        else:
            passed = _by_permutation(groups, relabelling, parameters, mapper)
        degree = _write_edges(draft, genes, passed)
        scores = rewiring_scores(relabelling.groups())
        p_value = fdr = None
        if parameters.test == "permutation":
            null = store.workers.mapper("Rewiring", remote=True)(
                lambda labels: rewiring_scores(relabelling.groups(labels)),
                range(parameters.permutations),
            )
            p_value, fdr = rewiring_test(scores, np.array(list(null)))
        figures = {"score": scores, "degree": degree, "p_value": p_value, "fdr": fdr}
        draft.write("rewiring", {"gene": genes, **figures})
        _summarize(draft, contrast, degree, fdr, parameters)

    if shared is None:
        default = "_".join([sources[0].name, "_vs_".join(parameters.level) or str(parameters.by)])
    else:
        default = "_vs_".join(source.name for source in sources)
    inputs = [*sources, *(shared.through if shared else [])]
    recipe = Recipe("differential", name or safe_name(default), parameters, inputs)
    return store.commit(recipe, build, replace=replace)


def _contrast(
    store: Store,
    sources: list[Artifact],
    shared: GenePairs | None,
    parameters: DifferentialParameters,
) -> Contrast:
    mapper = store.workers.mapper("Comparing samples")
    if shared is None:
        return between_levels(read_for_network(sources[0]), parameters, mapper)
    sets = {
        source.name: read_for_network(source).take_genes(rows)
        for source, rows in zip(sources, (shared.a, shared.b), strict=True)
    }
    return between_sets(sets, parameters, mapper)


def _by_permutation(
    groups: SampleGroups,
    relabelling: Relabelling,
    parameters: DifferentialParameters,
    mapper: Mapper,
) -> Passed:
    measure, max_fdr = judged_by_permutation(groups, relabelling), parameters.max_fdr
    cutoffs = permuted_cutoffs(measure, relabelling, parameters.permutations, max_fdr, mapper)
    floor, count = cutoffs.loosest(max_fdr)
    if not parameters.min_difference:
        _refuse_above(count, parameters)
    for pairs in _large_enough(measure, floor, parameters, mapper):
        steps = step_of(pairs.strength)
        yield _within(pairs, cutoffs.p_value[steps], cutoffs.fdr[steps], max_fdr)


def _by_fisher(
    measure: DifferenceMeasure, parameters: DifferentialParameters, mapper: Mapper
) -> Passed:
    bound = p_value_bound(measure, parameters.max_fdr, mapper)
    if bound is None:
        return
    strips = _large_enough(measure, measure.test().floor(bound), parameters, mapper)
    pairs = DifferingPairs(*map(np.concatenate, zip(*strips, strict=True)))
    p_value = normal_p(pairs.z)
    fdr = edge_fdr(measure, Edges(pairs.a, pairs.b, pairs.z, p_value), mapper)
    yield _within(pairs, p_value, fdr, parameters.max_fdr)


def _large_enough(
    measure: DifferenceMeasure, floor: float, parameters: DifferentialParameters, mapper: Mapper
) -> Iterator[DifferingPairs]:
    total = 0
    for pairs in differences(measure, floor, mapper):
        kept = np.abs(pairs.r_1 - pairs.r_2) >= parameters.min_difference
        _refuse_above(total := total + int(kept.sum()), parameters)
        yield pairs.take(kept)


def _within(pairs: DifferingPairs, p_value: Floats, fdr: Floats, max_fdr: float) -> Tested:
    kept = fdr <= max_fdr
    return pairs.take(kept), p_value[kept], fdr[kept]


def _refuse_above(count: int, parameters: DifferentialParameters) -> None:
    if count > parameters.max_edges:
        raise LimitError(
            f"At least {count:,} pairs pass, and the limit is {parameters.max_edges:,}. Keep fewer "
            "with --min-difference or --max-fdr, or raise --max-edges."
        )


def _write_edges(draft: Draft, genes: list[str], passed: Passed) -> Integers:
    names, degree = pa.array(genes, pa.string()), np.zeros(len(genes), np.int64)
    for (a, b, r_1, r_2, z, _), p_value, fdr in passed:
        ends = {"gene_a": coded(names, a), "gene_b": coded(names, b)}
        figures = {"r_1": r_1, "r_2": r_2, "z": z, "p_value": p_value, "fdr": fdr}
        draft.write("differential_edges", ends | figures)
        degree += np.bincount(a, minlength=len(genes)) + np.bincount(b, minlength=len(genes))
    return degree


def _summarize(
    draft: Draft,
    contrast: Contrast,
    degree: Integers,
    gene_fdr: Floats | None,
    parameters: DifferentialParameters,
) -> None:
    (first, second), (n_1, n_2) = (
        contrast.labels,
        (group.values.shape[1] for group in contrast.groups),
    )
    edges, method, max_fdr = int(degree.sum()) // 2, parameters.method, parameters.max_fdr
    groups = {"group_1": first, "group_2": second, "n_1": n_1, "n_2": n_2}
    groups |= {"grouped_by": contrast.replicates.trait, "n_paired": len(contrast.pairs)}
    sizes = {"n_genes": len(degree), "n_edges": edges}
    draft.write("differentials", {**groups, "method": method, "test": parameters.test, **sizes})
    draft.summary.update(edges=edges, genes=len(degree), groups=[first, second])
    draft.summary.update(contrast.replicates.summary)
    log.info(
        f"{edges:,} of {count_pairs(len(degree)):,} pairs differ between {first} ({n_1:,} samples) "
        f"and {second} ({n_2:,}) at FDR {max_fdr:g} ({method}, {parameters.test} test)."
    )
    if gene_fdr is None:
        log.warning("Fisher's test passes many pairs by chance in real data: treat these as leads.")
    else:
        draft.summary["rewired_genes"] = rewired = int((gene_fdr <= max_fdr).sum())
        log.info(f"{rewired:,} of {len(degree):,} genes are rewired at that FDR.")
    if not edges and min(n_1, n_2) < _TRUSTED_SAMPLES:
        log.info("Groups this small show only very large changes. Fewer genes mean fewer tests.")
