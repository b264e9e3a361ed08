"""Answering a page's questions from a store. The server and the offline file both ask here."""

import inspect
import threading
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any, Self

import pyarrow as pa

from netstore.errors import NotFoundError, ParameterError
from netstore.report import registry
from netstore.report.reading import Named
from netstore.report.site import bulk
from netstore.report.site.asking import questions
from netstore.report.site.bulk_regulators import Regulators
from netstore.report.site.candidates import candidates
from netstore.report.site.documents import Documents
from netstore.report.site.labels import Labels
from netstore.report.site.scope import Scope
from netstore.store import Artifact, Store

# What pages read across all networks, or for every table.
_HELD = ("nodes", "modules", "gene_names")


class Answers:
    """Of a store, or of the part of it that belongs to some networks, as `refresh` last saw it."""

    def __init__(self, store: Store, networks: Named | Sequence[Named] = ()) -> None:
        self._store, self._networks, self.path = store, networks, store.path
        self._session = store.standing(_HELD)
        self._labels = Labels(self._session)
        self._annotated = lru_cache(2)(self._annotate)
        self._lock = threading.Lock()
        self._stored: list[Artifact] | None = None
        self.refresh()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *failure: object) -> None:
        self._session.__exit__()

    def refresh(self) -> bool:
        """See what has landed or gone. Returns whether anything has."""
        with self._lock:
            if (stored := self._session.refresh()) == self._stored:
                return False
            scope = Scope(self._store, stored, self._networks)
            # Gene tables and the like name genes, though nothing was made from them.
            findings = registry.sections()
            self._session.show([*scope.used, *(one for one in stored if one.kind not in findings)])
            self.scope, self._documents = scope, Documents(self._remembering(), scope)
            self._stored = stored
            return True

    def _remembering(self) -> Store:
        """The store as findings and plots ask it, who repeat each other's queries."""
        known: dict[str, pa.Table] = {}

        def answer(sql: str, arguments: Any, pinned: Sequence[Artifact]) -> pa.Table:
            if (asked := repr((sql, arguments))) not in known:
                known[asked] = self._session.sql(sql, arguments, pinned)
            return known[asked]

        return self._store.quietly().answered_by(answer)

    def prepare_for_genes(self) -> None:
        """Pay once for what makes a gene quick to find in every network."""
        for table in ("nodes", "modules"):
            self._session.index(table, "gene")

    def state_of(self, name: str, values: Mapping[str, Any]) -> object:
        """A value that changes whenever the answer to this question may."""
        if name not in questions():
            return self.scope
        questions()[name].check(values)
        families = [self.scope.family(result) for result in self._subjects(name, values)]
        return families or self._session.sources_of(questions()[name].statement.sql)

    def answer(self, name: str, values: Mapping[str, Any], seconds: float | None = None) -> Any:
        """Rows, or a document for JSON. A query that runs longer than `seconds` is stopped."""
        if name in questions():
            questions()[name].check(values)
            return self._rows(name, questions()[name].statement.sql, values, seconds)
        if name == "candidates":
            return candidates(self.scope, values)
        if name not in Documents.NAMES:
            raise NotFoundError(f"There is no query {name!r}.")
        document = getattr(self._documents, name)
        wanted = inspect.signature(document).parameters
        if values.keys() != wanted.keys() or not all(
            isinstance(values[key], str) for key in wanted
        ):
            raise ParameterError(f"This query takes, as text: {', '.join(wanted) or 'nothing'}.")
        return document(**values)

    def for_every_key(self, name: str, values: Mapping[str, Any]) -> pa.Table:
        """The rows of a query for all genes, modules or terms at once."""
        question, subjects = questions()[name], self._subjects(name, values)
        match name:
            case "gene.neighbors":
                return bulk.gene_neighbors(subjects[0], values["top"])
            case "module.edges" if bulk.are_apart(subjects[0]):
                return bulk.module_edges(subjects[0], subjects[1], values["top"])
            case "by_sample.gene":
                return bulk.by_sample_gene(*subjects)
            case "gene.terms":
                return self._annotated(*subjects).gene_terms()
            case "term.genes":
                return self._annotated(*subjects).term_genes(values["top"])
            case "enrichment.regulators" if behind := Regulators.behind(self.scope, *subjects):
                return behind.rows(self._store, self._session.sql)[: values["top"]]
        sql = question.statement.sql.replace(f"IN ${question.key}", "IS NOT NULL")
        return self._rows(name, sql, values, None)

    def _annotate(self, annotation: Artifact, network: Artifact) -> bulk.Annotated:
        return bulk.Annotated(bulk.gene_links(self._store, network, annotation), annotation)

    def _rows(
        self, name: str, sql: str, values: Mapping[str, Any], seconds: float | None
    ) -> pa.Table:
        if name == "search.modules":
            return self._labels.rows(sql, self.scope)
        return self._session.sql(sql, values, self._subjects(name, values), seconds)

    def _subjects(self, name: str, values: Mapping[str, Any]) -> list[Artifact]:
        subjects = questions()[name].subjects.items()
        return [self.scope.named(kind, values[parameter]) for parameter, kind in subjects]
