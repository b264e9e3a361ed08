"""`compute modules`: find the groups of co-expressed genes."""

import logging
from collections.abc import Sequence
from typing import Any

import numpy as np

from netstore.errors import ParameterError
from netstore.model import Expression, Network
from netstore.modules.division import Division
from netstore.modules.evidence import Cohort, cohorts_of
from netstore.modules.graph import graph_modules
from netstore.modules.judging import Judged, judge, of_two_samples, statistics_table
from netstore.modules.linkage import linkage_modules
from netstore.modules.sources import Sources, sources_of
from netstore.parameters.modules import FROM_EDGES, STABLE, ModuleParameters
from netstore.preparation.cell_genes import CellGenes
from netstore.preparation.correlatable import Correlatable, refuse_cells
from netstore.public import public
from netstore.samples.declared import with_declared_group
from netstore.samples.donors import warn_of_mixed_types
from netstore.store import Artifact, Draft, Recipe, Store, coded, safe_name
from netstore.tables.modules import write_modules
from netstore.tables.network import read_network
from netstore.wording import counted, some
from netstore.workers.sharing import forget, shared

log = logging.getLogger(__name__)

Members = dict[str, list[str]]


@public
def compute_modules(
    store: Store,
    network: str | Artifact | Sequence[str | Artifact],
    *,
    name: str | None = None,
    replace: bool = False,
    parameters: ModuleParameters,
) -> Artifact:
    """Find and store the modules of a network or a data set, or those that several share."""
    sources = sources_of(store, [network] if isinstance(network, str | Artifact) else network)
    parameters = parameters.resolved(from_expression=sources.is_expression)
    _check(sources, parameters)
    parameters = with_declared_group(store, parameters, *sources.datasets)
    both_signs = parameters.sign == "both"
    of_edges = parameters.method in FROM_EDGES

    def divide_network() -> tuple[Network, Division]:
        assert sources.network
        graph = read_network(sources.network)
        return graph, graph_modules(graph, parameters, store.workers.mapper("Modules"))

    def read_sets() -> tuple[list[Correlatable], list[Cohort]]:
        found = _with_nulls(store, sources, parameters.group, both_signs, of_edges)
        forget("cohorts")
        return found

    def build(draft: Draft) -> None:
        if of_edges:
            found: list[Any] = store.workers.side_by_side(divide_network, read_sets, step_bytes=0)
            (graph, division), (sets, cohorts) = found
            genes = graph.genes
        else:
            graph, (sets, cohorts) = sources.network and read_network(sources.network), read_sets()
            genes, division = _divide(store, draft, sources, sets, cohorts, parameters)
        members = {name: [genes[row] for row in rows] for name, rows in division.modules.items()}
        judged = judge(cohorts, [*members.values()], both_signs) if cohorts and members else None
        if judged and of_edges:
            members, judged = _beyond_chance(members, judged)
        of_genes = _write_statistics(draft, cohorts, members, division, judged)
        divided = sources.network.name if sources.network else None
        write_modules(draft, members, division.method, divided, graph, of_genes)
        if division.dendrogram:
            order, heights = division.dendrogram
            leaves = {"position": range(1, len(order) + 1), "gene": coded(genes, order)}
            draft.write("dendrogram", {**leaves, "height": [*heights, None]})
        _report(members, len(genes), division.method, draft.summary)
        if cells := [data for data in sets if isinstance(data, CellGenes)]:
            draft.parameters["components"] = cells[0].components.shape[1]
            if donors := cells[0].donors:
                draft.summary["grouped_by"] = donors.name
            if members:
                warn_of_mixed_types(cells[0].sheet, sources.datasets[0])

    name = name or safe_name("_".join(source.name for source in sources.named))
    return store.commit(Recipe("modules", name, parameters, sources.inputs), build, replace=replace)


def prepare_modules(store: Store, dataset: Artifact, group: str | None) -> None:
    """Within `sharing`, work out ahead what the default modules need of a network's data set."""
    _with_nulls(store, sources_of(store, [dataset]), group, both_signs=False, apart=False)


def _with_nulls(
    store: Store, sources: Sources, group: str | None, both_signs: bool, apart: bool
) -> tuple[list[Correlatable], list[Cohort]]:
    """The data sets, with the genes that they share or each `apart`."""

    def read() -> tuple[list[Correlatable], list[Cohort]]:
        sets, cohorts = sources.read(store, group, same_genes=not apart), []
        for alike in [[data] for data in sets] if apart else [sets]:
            cohorts += cohorts_of(alike, group, both_signs, store.workers.mapper(None))
        return sets, cohorts

    revisions = [dataset.revision for dataset in sources.datasets]
    return shared("cohorts", (revisions, sources.ids, group, both_signs, apart), read)


def _check(sources: Sources, parameters: ModuleParameters) -> None:
    for dataset in sources.datasets if parameters.method == "wgcna" else ():
        refuse_cells(dataset, "--method wgcna")
    if parameters.method in FROM_EDGES and not sources.network:
        raise ParameterError(
            f"--method {parameters.method} divides one network. Name one that `netstore compute "
            "network` has built."
        )
    if not sources.datasets and (parameters.method not in FROM_EDGES or parameters.group):
        needing = "--group" if parameters.method in FROM_EDGES else f"--method {parameters.method}"
        raise ParameterError(
            f"{needing} needs expression, and the {sources.network} was not computed from any. "
            "Name a data set, or leave it out."
        )


def _divide(
    store: Store,
    draft: Draft,
    sources: Sources,
    sets: list[Correlatable],
    cohorts: list[Cohort],
    parameters: ModuleParameters,
) -> tuple[list[str], Division]:
    if parameters.method == "wgcna":
        from netstore.modules.wgcna import wgcna_modules

        bulk = [data for data in sets if isinstance(data, Expression)]
        named = dict(zip((dataset.name for dataset in sources.datasets), bulk, strict=True))
        return sets[0].genes, wgcna_modules(draft, named, parameters, store.workers)
    return cohorts[0].genes, linkage_modules(cohorts, parameters, store.workers)


def _beyond_chance(members: Members, judged: Judged) -> tuple[Members, Judged]:
    """Those that are tighter than chance, numbered anew."""
    is_real = judged.beats_chance
    if dropped := int((~is_real).sum()):
        log.info("Left out %s no tighter than permuted data give.", counted(dropped, "module"))
    kept = [genes for genes, real in zip(members.values(), is_real, strict=True) if real]
    return {str(number): genes for number, genes in enumerate(kept, 1)}, judged.where(is_real)


def _write_statistics(
    draft: Draft, cohorts: list[Cohort], members: Members, division: Division, judged: Judged | None
) -> dict[str, dict[str, float]]:
    """Store what the expression says of each module. Returns what it says of the genes."""
    if cohorts:
        draft.summary["permutations"] = cohorts[0].evidence.chance.permutations
    if not judged or not members:
        return {}
    table, of_genes = statistics_table(cohorts, members, judged), {"kme": judged.kme}
    draft.summary["programs"] = len(set(table["program"]))
    if at_chance := int((~judged.beats_chance).sum()):
        draft.summary["at_chance"] = at_chance
    if len(cohorts) == 1 and (pairs := of_two_samples(cohorts[0], judged.profiles[0])):
        log.warning(
            "Only two samples stand out in %s: %s. Unless they are a group of your design, they "
            "may share a contaminant.",
            counted(len(pairs), "module"),
            some((f"{[*members][at]} ({' and '.join(two)})" for at, two in pairs.items()), 3),
        )
    if division.resampled:
        table["stability"] = stability = np.array([*division.resampled.stability.values()])
        of_genes["firmness"] = division.resampled.firmness
        draft.summary["stable"] = int((stability >= STABLE).sum())
    draft.write("module_statistics", table)
    return of_genes


def _report(members: Members, n_genes: int, method: str, summary: dict[str, Any]) -> None:
    if not (sizes := [*map(len, members.values())]):
        if "permutations" in summary and not method.startswith("wgcna"):
            log.warning(
                "No module was found: no group of genes is tighter than permuted data give. "
                "Either the genes are not co-expressed, or the samples are too few to show it."
            )
        else:
            log.warning("No module was found.")
        return
    log.info(
        "%s of %s genes%s, holding %s of the %s genes (%s).",
        counted(len(sizes), "module"),
        " to ".join(f"{count:,}" for count in sorted({min(sizes), max(sizes)})),
        f", in {counted(summary['programs'], 'programme')}" if "programs" in summary else "",
        *(f"{count:,}" for count in (sum(sizes), n_genes)),
        method,
    )
    if "stable" in summary:
        log.info("Stable when the samples are drawn again: %s of them.", f"{summary['stable']:,}")
    if "at_chance" in summary:
        log.warning(
            "No tighter than permuted data give: %s of them. See the table module_statistics.",
            f"{summary['at_chance']:,}",
        )
