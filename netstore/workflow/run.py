"""`netstore run`: from a matrix to predicted functions in one command."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from netstore.formats.table.reader import Source
from netstore.parameters.run import RunParameters
from netstore.public import public
from netstore.store import Artifact, Store
from netstore.workers.sharing import sharing
from netstore.workflow.outcome import Run
from netstore.workflow.pipeline import Pipeline, all_checked
from netstore.workflow.study import is_study, refuse_options, run_study
from netstore.workflow.summary import with_report


@public
def run(
    store: Store,
    matrix: Source,
    *,
    name: str | None = None,
    annotation: Artifact | Source | None = None,
    gene_table: Sequence[Source] | Source | None = None,
    replace: bool = False,
    samples: Source | None = None,
    parameters: RunParameters,
) -> Run:
    """Ingest a matrix, and take it through every step.

    `annotation` is a file or table of the genes' terms, or a stored annotation. `gene_table` is one
    or a list of tables of genes. The other options are those of `ingest_expression`,
    `ingest_annotation`, `compute_expression` and `compute_traits`; `group`, `categorical` and
    `seed` go to each step that takes them.

    Samples, genes and terms are joined before any heavy work. The matrix as it was read is named
    `<name>_input`, and each result `name`. A step that is up to date is skipped, so a run can be
    resumed. A run that fails replaces nothing.

    In place of `matrix`, a .toml file gives a study: many data sets, and the commands that follow.
    """
    files: dict[str, Any] = {"annotation": annotation, "gene_table": gene_table, "samples": samples}
    given = matrix if isinstance(matrix, list | tuple) else [matrix]
    if is_study(given):
        chosen = [key for key, value in (files | {"name": name}).items() if value is not None]
        refuse_options({*chosen, *parameters.given()} - {"report"})
        return run_study(store, Path(given[0]), run, replace=replace, report=parameters.report)
    pipeline = Pipeline.of(store, parameters, matrix=matrix, name=name, replace=replace, **files)
    with sharing():
        return _carried_out(store, pipeline)


def _carried_out(store: Store, pipeline: Pipeline) -> Run:
    with all_checked(store, [pipeline]) as pending:
        from netstore.workflow.analysis import analyse, analyse_levels

        results, of_levels = analyse(pending, pipeline), analyse_levels(pending, pipeline)
    stored = {result.kind: store.get(result.kind, result) for result in results}
    stored |= {f"{made.kind}/{made.name}": store.get(made.kind, made) for made in of_levels}
    if not pipeline.parameters.report:
        return Run(stored)
    networks = [result for result in stored.values() if result.kind == "network"]
    return with_report(store, stored, pipeline.name, networks)
