"""The first steps of `run` for one data set: all that is quick and can fail."""

import inspect
import logging
from collections.abc import Collection, Iterator, Sequence
from concurrent.futures import Future
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any, Self

from netstore.compute.expression import compute_expression
from netstore.compute.qc import compute_qc
from netstore.errors import NetstoreError, ParameterError
from netstore.formats.annotation.associations import gene_column_for
from netstore.formats.table.reader import Source, is_path
from netstore.genes.probes import has_probe_map
from netstore.ingest.annotation import annotation_in, ingest_annotation
from netstore.ingest.expression import ingest_expression
from netstore.parameters.ingest import AnnotationInput
from netstore.parameters.run import PASSED_ON, SHARED, RunParameters, names_in_run
from netstore.spelling import addressed_to, either, option_name
from netstore.store import Artifact, Store, check_name
from netstore.tables.sources import default_name
from netstore.wording import listed
from netstore.workers.lanes import handed_over
from netstore.workers.sharing import forget, sharing
from netstore.workflow import checks
from netstore.workflow.advice import audience_of_step, way_to
from netstore.workflow.shared_files import distinct_names, ingest_shared, stored_annotation
from netstore.workflow.steps import Function

log = logging.getLogger(__name__)

_CHECKED_KINDS = ("expression", "genes", "annotation", "qc")
_STEP_BYTES, _VALUE_BYTES = 7 * 10**8, 100


@dataclass
class Pipeline:
    """One data set's files and options. `read` and `check` come before its analysis."""

    name: str
    matrix: Source
    samples: Source | None
    gene_tables: list[Source]
    annotation: Artifact | Source | None
    parameters: RunParameters
    replace: bool
    is_in_study: bool
    # What `read` and `check` made or found, in order.
    made: list[Artifact] = field(default_factory=list)

    @classmethod
    def of(
        cls,
        store: Store,
        parameters: RunParameters,
        *,
        matrix: Source,
        name: str | None,
        annotation: Artifact | Source | None,
        gene_table: Sequence[Source] | Source | None,
        replace: bool,
        samples: Source | None = None,
        is_in_study: bool = False,
    ) -> Self:
        """From the arguments of `run`. All that can be refused without reading a file is."""
        given = matrix if isinstance(matrix, list | tuple) else [matrix]
        if name is None:
            name = default_name([Path(source) for source in given if is_path(source)], "run")
        check_name(name)
        tables = gene_table if isinstance(gene_table, list | tuple) else [gene_table]
        tables = [table for table in tables if table is not None]
        if (stored := stored_annotation(store, annotation)) is not None:
            annotation = stored
        if annotation is None or stored is not None:
            _refuse_reading_options(parameters, stored)
        if parameters.keep_probes and parameters.of_step("compute expression")["collapse"]:
            raise ParameterError("Give --collapse or --keep-probes, not both.")
        pipeline = cls(name, matrix, samples, tables, annotation, parameters, replace, is_in_study)
        for step, options in PASSED_ON.items():
            options(**pipeline.passed_to(step))
        return pipeline

    def read(self, store: Store) -> None:
        """Store the matrix with its sample sheet, and the gene tables."""
        self.announce("reading")
        options = self.passed_to("ingest expression") | {"name": f"{self.name}_input"}
        if self.samples is not None:
            options["samples"] = self.samples
        with self._speaking(ingest_expression, options):
            self.made.append(ingest_expression(store, self.matrix, replace=self.replace, **options))
        for table, name in zip(self.gene_tables, distinct_names(self.gene_tables), strict=True):
            from netstore.ingest.genes import ingest_genes

            way = way_to(ingest_genes, str(table) if is_path(table) else "TABLE", name=name)
            way += f", and then leave that table out of {self._option('--gene-table')}"
            with self._speaking(ingest_genes, {}, way):
                self.made.append(
                    ingest_shared(store, ingest_genes, table, name, self.name, self.replace)
                )

    def read_ahead(self, store: Store) -> None:
        """Read an annotation that is new to the store. If that fails, `check` will say why."""
        if is_path(self.annotation):
            (name,) = distinct_names([self.annotation], "annotation")
            if name not in store.names("annotation"):
                with suppress(NetstoreError):
                    reading = AnnotationInput(**self.passed_to("ingest annotation"))
                    annotation_in(self.annotation, reading)

    def check(self, store: Store) -> None:
        """Prepare the matrix, and refuse unless the traits, gene tables and terms all join it."""
        self.announce("checking")
        raw, *gene_tables = self.made
        options = self.passed_to("compute expression")
        way = either("`netstore compute expression`", "`netstore.compute_expression`")
        speaking = partial(
            self._speaking, compute_expression, options, f"{way}, on an ingested matrix"
        )
        with speaking():
            for table in gene_tables:
                checks.check_gene_table(store, raw, table, is_needed=not self.is_in_study)
            is_open = not (options["collapse"] or self.parameters.keep_probes)
            if is_open and has_probe_map(store, raw):
                log.info("The rows are probes, and become genes. --keep-probes keeps them apart.")
                options["collapse"] = "highest-mean"
        prepared: Future[Artifact] = Future()

        def prepare() -> None:
            with speaking():
                self.made.append(made := compute_expression(store, raw, **options, **self._named))
                checks.check_traits(store, made, self.parameters)
            prepared.set_result(made)
            self.made.append(self.step(compute_qc, store, made))
            # They take a while, in which the other lane waits for DuckDB.
            import_module("netstore.workflow.analysis")
            if self.annotation is not None:
                import_module("netstore.workflow.functions")

        annotate = partial(self._add_annotation, store, raw, prepared, bool(options["collapse"]))
        store.workers.side_by_side(prepare, annotate, step_bytes=step_bytes(raw))

    @property
    def checked(self) -> dict[str, Artifact]:
        """The prepared matrix, its QC and any annotation, by kind."""
        return {artifact.kind: artifact for artifact in self.made}

    def _add_annotation(
        self, store: Store, raw: Artifact, prepared: Future[Artifact], has_other_genes: bool
    ) -> None:
        if (terms := self.annotation) is None:
            return
        options = self.passed_to("ingest annotation")
        way = either("`netstore ingest annotation`", "`netstore.ingest_annotation`")
        with self._speaking(ingest_annotation, options, way):
            if is_read := not isinstance(terms, Artifact):
                if options["gene_column"] is None:
                    genes = {*checks.genes_of(raw)}
                    genes.update(checks.genes_of(handed_over(prepared)) if has_other_genes else ())
                    reading = AnnotationInput(**options)
                    options["gene_column"] = gene_column_for(terms, reading, genes)
                (name,) = distinct_names([terms], "annotation")
                terms = ingest_shared(
                    store, ingest_annotation, terms, name, self.name, self.replace, **options
                )
            self.made.append(terms)
            tables = [table for table in self.made if table.kind == "genes"]
            checks.check_annotation(store, handed_over(prepared), terms, tables, is_read)

    def step(
        self,
        function: Function,
        store: Store,
        source: Artifact,
        shared: Sequence[str] = SHARED,
        **options: Any,
    ) -> Any:
        """Call a `compute` function with the run's name, and the shared options that it takes."""
        takes = inspect.signature(function).parameters
        options |= {name: getattr(self.parameters, name) for name in shared if name in takes}
        inputs = {key: value.name for key, value in options.items() if isinstance(value, Artifact)}
        passed = options.keys() - {"max_terms", "method", "name"}  # not what `run` was given
        with self._speaking(function, passed, way_to(function, source.name, **inputs)):
            return function(store, source, **self._named | options)

    def passed_to(self, step: str) -> dict[str, Any]:
        options = self.parameters.of_step(step)
        if step == "compute expression" and not (options["adjust"] or options["adjust_components"]):
            options["categorical"] = ()  # it is then meant for the tests
        return options

    @property
    def _named(self) -> dict[str, Any]:
        return {"name": self.name, "replace": self.replace}

    def _option(self, flag: str) -> str:
        return flag[2:].replace("-", "_") if self.is_in_study else option_name(flag)

    def _speaking(
        self, function: Function, passed: Collection[str], way: str = ""
    ) -> AbstractContextManager[None]:
        return addressed_to(audience_of_step(function, passed, way, self.is_in_study))

    def announce(self, doing: str) -> None:
        if self.is_in_study:
            log.info("\n== [datasets.%s]: %s", self.name, doing)


def step_bytes(dataset: Artifact) -> int:
    """About what a step on this matrix holds."""
    size = dataset.summary
    return _STEP_BYTES + _VALUE_BYTES * size["genes"] * size.get("samples", size.get("cells"))


@contextmanager
def all_checked(store: Store, pipelines: Sequence[Pipeline]) -> Iterator[Store]:
    """Read and check every data set, and then give the store in which to analyse them.

    If a check fails, what was newly stored for it is removed. The command can then be given again
    with another option, and meets no result of its first try.
    """
    before = {(kind, name) for kind in _CHECKED_KINDS for name in store.names(kind)}
    has_passed = False

    def read_all() -> None:
        # All gene tables first, as one data set's may join another's genes.
        for pipeline in pipelines:
            pipeline.read(pending)

    def read_ahead() -> None:
        for pipeline in pipelines[:1]:
            pipeline.read_ahead(pending)

    try:
        with store.replacing_together() as pending:
            with sharing():
                store.workers.side_by_side(read_all, read_ahead, step_bytes=_STEP_BYTES)
                for pipeline in pipelines:
                    pipeline.check(pending)
                forget("table of terms", "annotation")
            has_passed = True
            yield pending
    except NetstoreError:
        made = [(one.kind, one.name) for pipeline in pipelines for one in pipeline.made]
        new = [key for key in dict.fromkeys(made) if key not in before and not has_passed]
        if new := [key for key in new if store.find(*key)]:
            log.info("A check failed, so the run keeps nothing of what it has stored.")
        # What is made from a result goes before it, and any data set may have used a gene table.
        new.reverse()
        for kind, name in sorted(new, key=lambda key: key[0] == "genes"):
            with suppress(NetstoreError):  # another command has come to use it
                store.remove(kind, name)
        raise


def _refuse_reading_options(parameters: RunParameters, stored: Artifact | None) -> None:
    names = [
        name for name in parameters.given() if name in names_in_run("ingest annotation").values()
    ]
    if not names:
        return
    options = listed(option_name("--" + name.replace("_", "-")) for name in names)
    if stored is None:
        raise ParameterError(f"With {options}, give --annotation, the file of the genes' terms.")
    raise ParameterError(
        f"The {stored} has been read already. Leave out {options}, or give --annotation its file."
    )
