"""`netstore ingest annotation`."""

import logging
from functools import cache, partial
from pathlib import Path

import pyarrow.compute as pc

from netstore.errors import ParameterError
from netstore.formats.annotation.reader import Annotation, read_annotation
from netstore.formats.table.input_table import InputTable
from netstore.formats.table.reader import Source, is_path
from netstore.genes.transfer import RULE, Transfer, plan_transfer, transferred
from netstore.parameters.ingest import AnnotationInput
from netstore.public import public
from netstore.store import Artifact, Draft, Store, safe_name
from netstore.tables.sources import default_name, recipe_for, report, with_options
from netstore.wording import counted
from netstore.workers.sharing import shared

log = logging.getLogger(__name__)


@public
def ingest_annotation(
    store: Store,
    file: Source,
    *,
    orthologs: str | Artifact | None = None,
    species: str | None = None,
    name: str | None = None,
    replace: bool = False,
    pathways: Source | None = None,
    term_names: Source | None = None,
    terms: Source | None = None,
    drop_terms: Source | None = None,
    parameters: AnnotationInput,
) -> Artifact:
    """Store which gene has which term, from a path or a table in memory.

    With `orthologs`, the terms are stored for the genes of another `species` in those.
    """
    parameters, tables = with_options(
        parameters, pathways=pathways, term_names=term_names, terms=terms, drop_terms=drop_terms
    )
    read = cache(partial(annotation_in, file, parameters, **tables))
    transfer = None
    if orthologs is not None:
        table = store.get("orthologs", orthologs)
        transfer = plan_transfer(store, read(), table, species)
        if name is None and is_path(file):
            own = default_name([Path(str(file))], "annotation")
            name = safe_name(f"{transfer.species}_from_{own}")
    elif species is not None:
        raise ParameterError(
            "--species is the one to transfer the annotation to. Give --orthologs."
        )

    def build(draft: Draft) -> None:
        annotation = read()
        _report(annotation, file, parameters)
        if transfer:
            annotation = transferred(store, annotation, transfer)
            _record(draft, annotation, transfer)
        draft.write("annotations", annotation.pairs)
        draft.write("terms", annotation.terms)
        draft.write("term_ancestors", annotation.ancestors)
        draft.write("annotation_aliases", annotation.aliases)
        draft.parameters.update(format=annotation.format, **annotation.releases)
        draft.summary.update(_figures(annotation))

    inputs, details = (transfer.through, {"species": transfer.species}) if transfer else ([], {})
    recipe = recipe_for("annotation", name, parameters, [file], inputs, tables, **details)
    return store.commit(recipe, build, replace=replace)


def annotation_in(file: Source, parameters: AnnotationInput, **tables: InputTable) -> Annotation:
    """Within `sharing`, a file is read once."""
    read = partial(read_annotation, file, parameters, **tables)
    if tables or not is_path(file):
        return read()
    return shared("annotation", (Path(str(file)), parameters), read)


def _figures(annotation: Annotation) -> dict[str, int]:
    pairs = annotation.pairs
    return {
        "genes": len(pc.unique(pairs["gene"])),
        "terms": len(annotation.terms),
        "annotations": len(pairs),
        "direct": pc.sum(pairs["direct"]).as_py(),
    }


def _report(annotation: Annotation, file: Source, parameters: AnnotationInput) -> None:
    genes, terms, pairs, direct = _figures(annotation).values()
    amount = f"{counted(direct, 'annotation')} of {counted(genes, 'gene')}"
    total = f"With ancestors: {counted(pairs, 'annotation')} to {counted(terms, 'term')}."
    if parameters.ontology:
        release = annotation.releases.get("ontology_release")
        dated = f"The ontology is release {release}." if release else "The ontology is undated."
        report(amount, [file], annotation.format, [*annotation.notes, dated, total])
    else:
        amount += f" to {counted(terms, 'term')}"
        report(amount, [file], annotation.format, annotation.notes)


def _record(draft: Draft, annotation: Annotation, transfer: Transfer) -> None:
    """Say and store that the annotation was transferred, from what and by which rule."""
    sources = transfer.sources.group_by(["gene", "ortholog"]).aggregate([])
    order = [("gene", "ascending"), ("ortholog", "ascending")]
    draft.write("annotation_sources", sources.sort_by(order))
    draft.parameters["transfer_rule"] = RULE
    draft.summary["transferred_from"] = transfer.from_species
    log.info(
        f"Transferred from {transfer.from_species} to {_figures(annotation)['genes']:,} of the "
        f"{transfer.n_genes:,} genes of {transfer.species} in the {transfer.through[0]}"
        f"{transfer.route}: {RULE}."
    )
