"""Enrichment of modules, or of a plain gene list, for the terms of an annotation."""

import logging
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from netstore.algorithms.function.overlaps import Overlaps, hypergeometric_tail
from netstore.algorithms.function.redundancy import Significant
from netstore.algorithms.resampling.chance import overall_p
from netstore.errors import ParameterError
from netstore.formats.table.reader import Source, is_path
from netstore.genes.annotated import Annotated, annotated
from netstore.genes.gene_list import files_among, read_listed
from netstore.genes.links import link_annotation, link_ids, link_list
from netstore.model import Memberships
from netstore.parameters.base import NOTABLE_FDR
from netstore.parameters.enrichment import EnrichmentParameters
from netstore.public import public
from netstore.storage.artifact import records_of
from netstore.store import Artifact, Draft, Recipe, Store, digest, joined_name
from netstore.tables.columns import positions_in
from netstore.tables.modules import read_modules
from netstore.tables.network import read_genes, read_origin
from netstore.verdict import record
from netstore.wording import counted, some

log = logging.getLogger(__name__)

_LIST = "list"
# A list of which a network lacks more than this comes from other data.
_MOST_LACKING = 0.25
# A network that is little more than the list was made from it.
_LARGEST = """
SELECT network FROM networks WHERE dataset IS NOT NULL AND n_genes >= 2 * $listed
QUALIFY row_number() OVER (PARTITION BY species ORDER BY n_genes DESC, network) = 1
ORDER BY n_genes DESC, network
"""


@dataclass(frozen=True)
class _Universe:
    """The genes that a set could have held. Its annotated ones count, or all if `as_given`."""

    genes: list[str]
    label: str
    dataset: str | None = None
    as_given: bool = False
    inputs: list[Artifact] = field(default_factory=list)


@public
def compute_enrichment(
    store: Store,
    module_set: str | Artifact | None = None,
    *,
    annotation: str | Artifact,
    genes: Source | None = None,
    background: Source | None = None,
    network: str | Artifact | None = None,
    name: str | None = None,
    replace: bool = False,
    parameters: EnrichmentParameters,
) -> Artifact:
    """Test each module of `module_set`, or the list `genes`, for every term of an annotation.

    The background is the list `background`, or the annotated genes of `network`. By default it is
    those of the modules' own network. For a list it is those of a species' largest network, if
    that has three quarters of the list, and else every annotated gene.
    """
    if (module_set is None) == (genes is None):
        raise ParameterError("Give either a MODULE_SET or --genes FILE.")
    if background is not None and network is not None:
        raise ParameterError("Give the background either as --background or as --network.")
    terms = store.get("annotation", annotation)
    modules = None if module_set is None else store.get("modules", module_set)
    members = read_modules(modules) if modules else {_LIST: read_listed(genes).genes}
    asked = sorted({gene for listed in members.values() for gene in listed})

    universe = _universe(store, terms, modules, asked, background, network)
    members, through = _within(store, members, asked, universe, terms)
    joined = annotated(store, universe.genes, terms, universe.dataset)
    links = joined.links

    def build(draft: Draft) -> None:
        size = len(universe.genes) if universe.as_given else len(set(links.targets))
        links.report(f"The background is {universe.label}: {size:,}")
        if not universe.as_given:
            counted_genes = {universe.genes[row] for row in links.rows}
            if left := sorted(
                {gene for listed in members.values() for gene in listed} - counted_genes
            ):
                log.info("Not annotated, and so not counted: %s.", some(left))
        rows = _test(store, members, universe, joined, parameters)
        leaders = _representatives(rows, joined)
        draft.write("enrichments", rows.append_column("representative", leaders))
        _summarize(draft, rows, leaders, len(members), parameters.max_fdr)

    subject = modules.name if modules else Path(str(genes)).stem if is_path(genes) else _LIST
    inputs = [*filter(None, [modules]), terms, *universe.inputs, *through, *links.through]
    recipe = Recipe(
        "enrichment",
        name or joined_name(subject, terms.name),
        parameters,
        inputs,
        files_among(genes, background),
        {"background": universe.label, "genes_digest": digest(repr([members, universe.genes]))},
    )
    return store.commit(recipe, build, replace=replace)


def _universe(
    store: Store,
    terms: Artifact,
    modules: Artifact | None,
    asked: list[str],
    background: Source | None,
    network: str | Artifact | None,
) -> _Universe:
    if background is not None:
        return _Universe(read_listed(background).genes, "the genes given", as_given=True)
    if network is None and modules is not None:
        store.input_of(modules, "network")  # refuses modules of a replaced network
        network = modules.table("module_sets")["network"][0].as_py()
        if network is None and modules.rows("dendrogram"):
            searched = modules.table("dendrogram", ["gene"])["gene"].to_pylist()
            label = "the annotated genes among which the modules were sought"
            datasets = (record["name"] for record in records_of(modules, "expression"))
            return _Universe(sorted(searched), label, min(datasets, default=None))
        if network is None:
            return _Universe(asked, "the annotated genes of all the modules")
    if (network := network or _network_behind(store, asked)) is not None:
        source = store.get("network", network)
        label = f"the annotated genes of {source}"
        return _Universe(read_genes(source), label, read_origin(source).dataset, inputs=[source])
    log.warning(
        "Against every annotated gene, terms of the tissue itself look enriched. Give the genes "
        "that could have made the list with --background or --network."
    )
    everything = terms.table("annotations", ["gene"])["gene"].unique().to_pylist()
    return _Universe(everything, "every annotated gene")


def _network_behind(store: Store, listed: list[str]) -> Artifact | None:
    """The network whose genes could have made a list. Any list of expressed genes is otherwise
    rich in the terms of its tissue."""
    for name in store.quietly().sql(_LARGEST, {"listed": len(listed)})["network"].to_pylist():
        network = store.get("network", name)
        links = link_ids(store, read_genes(network), listed, read_origin(network).dataset)
        if len(set(links.targets)) >= (1 - _MOST_LACKING) * len(listed):
            return network
    return None


def _within(
    store: Store,
    members: dict[str, list[str]],
    asked: list[str],
    universe: _Universe,
    terms: Artifact,
) -> tuple[dict[str, list[str]], list[Artifact]]:
    """The sets under the universe's own ids, and the gene table that gave those if one did."""
    if set(universe.genes).issuperset(asked):
        return members, []
    if universe.inputs or universe.as_given:
        links = link_list(store, universe.genes, asked, universe.dataset)
        rows_of_target = links.rows_by_target().items()
        ids = {gene: [universe.genes[row] for row in rows] for gene, rows in rows_of_target}
    else:
        links = link_annotation(store, asked, terms)
        ids = {asked[row]: [target] for row, target in zip(links.rows, links.targets, strict=True)}
        if missing := [gene for gene in asked if gene not in ids]:
            log.warning("Not in the annotation, and left out: %s.", some(missing, 10))
    renamed = {
        module: [target for gene in genes for target in ids.get(gene, ())]
        for module, genes in members.items()
    }
    return renamed, links.through


def _test(
    store: Store,
    members: dict[str, list[str]],
    universe: _Universe,
    joined: Annotated,
    parameters: EnrichmentParameters,
) -> pa.Table:
    """The rows of the macro `_enrich`, which takes several times as long."""
    terms, memberships = joined.annotation, joined.memberships
    if universe.as_given:
        memberships = _with_unannotated(store, memberships, universe.genes)
    about, sizes = joined.about, memberships.term_sizes()
    is_tested = (sizes >= (parameters.min_term_size or 0)) & (
        sizes <= (parameters.max_term_size or np.inf)
    )
    if parameters.namespace not in (None, "all"):
        store.sql("SELECT _has_namespace(?, ?)", [terms.name, parameters.namespace], pinned=[terms])
        is_tested &= joined.namespaces == parameters.namespace
    # Ids in order, so that of a gene's probes the first names it.
    names = sorted(universe.genes)
    place_of = {gene: place for place, gene in enumerate(names)}
    row_of = memberships.row_of[sorted(range(len(names)), key=universe.genes.__getitem__)]
    labels = sorted(members, key=lambda label: (int(label) if label.isdecimal() else np.inf, label))
    sets = [[place_of[gene] for gene in members[label] if gene in place_of] for label in labels]
    overlaps = Overlaps.of(sets, row_of, memberships.matrix, is_tested)

    counts = {
        "hits": overlaps.hits,
        "query_size": overlaps.set_sizes[overlaps.set],
        "term_size": sizes[overlaps.term],
    }
    p_value = hypergeometric_tail(
        overlaps.hits, counts["term_size"], counts["query_size"], memberships.matrix.shape[0]
    )
    order, fdr = overlaps.ranked(p_value, counts["term_size"], int(is_tested.sum()))
    is_significant = fdr <= parameters.max_fdr
    starts, genes = overlaps.genes(order, is_significant)
    columns = {
        "module": pa.array(labels, pa.string()).take(overlaps.set[order]),
        **{key: about[key].take(overlaps.term[order]) for key in about.column_names},
        **{key: count[order] for key, count in counts.items()},
        "background_size": np.full(len(order), memberships.matrix.shape[0]),
        "p_value": p_value[order],
        "fdr": fdr,
        "genes": pa.ListArray.from_arrays(
            starts, pa.array(names, pa.string()).take(genes), mask=pa.array(~is_significant)
        ),
    }
    return pa.table(columns)


def _with_unannotated(store: Store, memberships: Memberships, genes: list[str]) -> Memberships:
    """With a row of no terms for each other gene. Versions of one id share it."""
    others, row_of = np.flatnonzero(memberships.row_of < 0), memberships.row_of.copy()
    stable = store.quietly().sql(
        "SELECT stable_id(unnest(?::VARCHAR[]))", [[genes[at] for at in others]]
    )
    ids, matrix = stable[0].combine_chunks().dictionary_encode(), memberships.matrix.copy()
    row_of[others] = matrix.shape[0] + ids.indices.to_numpy()
    matrix.resize(matrix.shape[0] + len(ids.dictionary), matrix.shape[1])
    return Memberships(memberships.terms, matrix, row_of)


def _representatives(rows: pa.Table, joined: Annotated) -> pa.Array:
    """Of each significant row, the term that stands for it."""
    places, terms = np.flatnonzero(rows["genes"].is_valid()), joined.about["term"].chunk(0)
    significant = rows.take(places)
    module = significant["module"].combine_chunks().dictionary_encode().indices.to_numpy()
    counts = ("hits", "query_size", "term_size", "background_size", "fdr")
    found = Significant(
        module,
        positions_in(terms, significant["term"]),
        *(significant[key].to_numpy() for key in counts),
    )
    genes = [*map(set, significant["genes"].to_pylist())]
    leaders = np.full(len(rows), -1)
    leaders[places] = found.term[found.leaders(genes, joined.ancestors, NOTABLE_FDR)]
    return terms.take(pa.array(leaders, mask=leaders < 0))


def _summarize(draft: Draft, rows: pa.Table, leaders: pa.Array, n_sets: int, fdr: float) -> None:
    distinct = rows.filter(pc.equal(rows["term"], leaders))
    enriched = len(distinct["module"].unique())
    draft.summary.update(modules=n_sets, enriched=enriched, distinct_terms=len(distinct))
    log.info(
        "%s of %s passed an FDR of %g, with %s; see the view top_enrichments.",
        f"{enriched:,}",
        counted(n_sets, "gene set"),
        fdr,
        counted(len(distinct), "distinct term"),
    )
    # A set's least FDR acts as its p-value: among 50 random sets, some are below 0.05.
    least = rows.group_by("module").aggregate([("fdr", "min")])["fdr_min"].to_pylist()
    p_value = overall_p(least + [1] * (n_sets - len(least)))
    record(draft.summary, p_value, "random genes of the background")
