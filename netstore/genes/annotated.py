"""Genes joined to an annotation, once for all the steps that ask within `sharing`."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
from scipy.sparse import csr_array

from netstore.genes.annotation import describe_terms, read_ancestors, read_memberships
from netstore.genes.links import Links, link_annotation
from netstore.model import Memberships
from netstore.store import Artifact, Store
from netstore.workers.sharing import shared


@dataclass(frozen=True)
class Annotated:
    """Each part is read when it is first asked for."""

    annotation: Artifact
    links: Links
    n_genes: int

    @cached_property
    def memberships(self) -> Memberships:
        return read_memberships(self.annotation, self.links, self.n_genes)

    @cached_property
    def about(self) -> pa.Table:
        """The `term`, `name` and `namespace` of each of the memberships' terms."""
        return describe_terms(self.annotation, self.memberships.terms)

    @cached_property
    def ancestors(self) -> csr_array:
        return read_ancestors(self.annotation, self.memberships.terms)

    @cached_property
    def namespaces(self) -> np.ndarray:
        return np.array(self.about["namespace"].to_pylist(), object)


def annotated(
    store: Store, genes: Sequence[str], annotation: Artifact, dataset: str | None
) -> Annotated:
    """Their `dataset` may hold other ids for the genes."""
    return shared(
        "annotated genes",
        (annotation.revision, dataset, tuple(genes)),
        lambda: Annotated(
            annotation, link_annotation(store, genes, annotation, dataset), len(genes)
        ),
    )
