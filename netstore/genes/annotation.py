"""Annotations, from their tables."""

from functools import partial

import numpy as np
import pyarrow as pa
from scipy.sparse import csr_array

from netstore.genes.links import Links
from netstore.model import Memberships, indicator
from netstore.store import Artifact
from netstore.tables.columns import positions_in
from netstore.workers.sharing import shared


def read_pairs(annotation: Artifact) -> pa.Table:
    """Its `gene` and `term`, which are coded, and `direct`."""
    ids = ["gene", "term"]
    read = partial(annotation.table, "annotations", [*ids, "direct"], coded=ids)
    return shared("pairs", annotation.revision, read)


def read_memberships(annotation: Artifact, links: Links, n_genes: int) -> Memberships:
    """The terms of the linked genes, out of `n_genes`. Terms that none has are left out."""
    targets = sorted(set(links.targets))
    terms = sorted(annotation.table("terms", ["term"])["term"].to_pylist())
    pairs = read_pairs(annotation)
    row_of_part = {part: row for row, gene in enumerate(targets) for part in links.parts_of(gene)}
    rows = np.array([*row_of_part.values(), -1])[positions_in([*row_of_part], pairs["gene"])]
    rows, columns = rows[rows >= 0], positions_in(terms, pairs["term"])[rows >= 0]
    if links.parts:  # two transcripts of a gene may have one term
        rows, columns = np.divmod(np.unique(rows * len(terms) + columns), len(terms))
    is_used = np.bincount(columns, minlength=len(terms)) > 0
    used = [term for term, kept in zip(terms, is_used, strict=True) if kept]
    matrix = indicator(rows, (np.cumsum(is_used) - 1)[columns], (len(targets), len(used)))
    row_of = np.full(n_genes, -1, np.int32)
    row_of[links.rows] = positions_in(targets, pa.chunked_array([links.targets], pa.string()))
    return Memberships(used, matrix, row_of)


def copied_pairs(annotation: Artifact, links: Links, n_genes: int) -> csr_array:
    """Genes x genes, with 1 where a transfer gave two genes the terms of one ortholog.

    They agree by construction, so neither is evidence for the other.
    """
    rows_of = links.rows_by_target() if annotation.rows("annotation_sources") else {}
    sources = annotation.table("annotation_sources", ["gene", "ortholog"]).to_pydict().values()
    numbers: dict[str, int] = {}
    pairs = {
        (row, numbers.setdefault(ortholog, len(numbers)))
        for gene, ortholog in zip(*sources, strict=True)
        for row in rows_of.get(gene, ())
    }
    genes, orthologs = np.array([*pairs], np.int32).reshape(-1, 2).T
    took = indicator(genes, orthologs, (n_genes, len(numbers)))
    a, b = (took @ took.T).nonzero()
    return indicator(a[a != b], b[a != b], (n_genes, n_genes))


def read_ancestors(annotation: Artifact, terms: list[str]) -> csr_array:
    """Terms x terms, with 1 at each row's ancestors."""
    pairs = annotation.table("term_ancestors", ["term", "ancestor"], coded=["term", "ancestor"])
    narrow, broad = (positions_in(terms, column) for column in pairs.columns)
    found = (narrow >= 0) & (broad >= 0)
    return indicator(narrow[found], broad[found], (len(terms), len(terms)))


def describe_terms(annotation: Artifact, terms: list[str]) -> pa.Table:
    """The `name` and `namespace` of these terms, in this order."""
    table = annotation.table("terms", ["term", "name", "namespace"])
    order = positions_in(table["term"].combine_chunks(), pa.chunked_array([terms], pa.string()))
    return table.take(order).combine_chunks()
