"""Reading a stored data set as an `Expression`."""

from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa

from netstore.model import Adjustment, Cells, Expression, Floats, TextColumns
from netstore.storage.artifact import Artifact
from netstore.workers.sharing import shared

# The attributes that have a column of their own in `dataset_genes`.
NAMING_ATTRIBUTES = ("symbol", "entrez", "biotype")

# For more values, a copy would cost more in memory than it saves in reading.
_MOST_SHARED = 5_000_000


def holds_cells(dataset: Artifact) -> bool:
    return "cells" in dataset.summary


def read_expression(dataset: Artifact) -> Expression:
    """Single cells come as `Cells`, whose values are sparse."""
    about = dataset.table("datasets").to_pylist()[0]
    genes = dataset.table("dataset_genes", ["gene", *NAMING_ATTRIBUTES])
    samples = dataset.table(
        "samples", ["sample", "size_factor", "library_size", "n_detected", "mito_share"]
    )
    is_cells = holds_cells(dataset)
    values = (_sparse if is_cells else _dense)(dataset, genes["gene"], samples["sample"])
    naming = {
        name: genes[name].to_pylist()
        for name in NAMING_ATTRIBUTES
        if genes[name].null_count < len(genes)
    }
    expression = (Cells if is_cells else Expression)(
        genes["gene"].to_pylist(),
        samples["sample"].to_pylist(),
        values,
        about["unit"],
        about["species"],
        naming | text_columns(dataset.table("gene_attributes"), "attribute", len(genes)),
        text_columns(dataset.table("traits"), "trait", len(samples)),
        _if_complete(samples["size_factor"]),
        _read_adjustment(dataset, about["adjusted_for"]),
        library_sizes=_if_complete(samples["library_size"]),
    )
    if is_cells:
        return expression.changed(
            n_detected=_if_complete(samples["n_detected"]),
            mito_shares=_if_complete(samples["mito_share"]),
        )
    return expression


def _dense(dataset: Artifact, genes: pa.ChunkedArray, samples: pa.ChunkedArray) -> Floats:
    read = partial(_values, dataset, len(genes), len(samples))
    if len(genes) * len(samples) > _MOST_SHARED:
        return read()
    # By unit, as QC reads the counts between two readings of their logs.
    return shared(f"{dataset.summary.get('unit')} values", dataset.revision, read).copy()


def _values(dataset: Artifact, n_genes: int, n_samples: int) -> Floats:
    values, start = np.empty(n_genes * n_samples), 0
    for batch in dataset.batches("expression", ["value"]):
        values[start : (start := start + len(batch))] = batch["value"].to_numpy()
    return values.reshape(n_genes, n_samples)


def _sparse(dataset: Artifact, genes: pa.ChunkedArray, cells: pa.ChunkedArray) -> Any:
    import pyarrow.compute as pc
    from scipy.sparse import csc_array

    size, start = dataset.rows("expression"), 0
    values, rows = np.empty(size, np.float32), np.empty(size, np.int32)
    column = {cell: at for at, cell in enumerate(cells.to_pylist(), 1)}
    sizes, names, row_of = np.zeros(len(cells) + 1, np.int32), None, np.empty(0, np.int32)
    coded = ["gene", "sample"]
    for batch in dataset.batches("expression", [*coded, "value"], coded=coded):
        span = slice(start, start := start + len(batch))
        gene, cell = (batch[name].combine_chunks() for name in coded)
        if names is None or not names.equals(gene.dictionary):
            names = gene.dictionary
            row_of = pc.index_in(names, genes).to_numpy()
        values[span], rows[span] = batch["value"].to_numpy(), row_of.take(gene.indices.to_numpy())
        own = [column[name] for name in cell.dictionary.to_pylist()]
        sizes[own] += np.bincount(cell.indices.to_numpy(), minlength=len(own))
    return csc_array((values, rows, sizes.cumsum(dtype=np.int32)), (len(genes), len(cells)))


def _if_complete(column: pa.ChunkedArray) -> Floats | None:
    return None if column.null_count else column.to_numpy()


def _read_adjustment(dataset: Artifact, names: list[str] | None) -> Adjustment | None:
    if not names:
        return None
    covariates = dataset.table("adjustments", ["covariates"])["covariates"]
    values = covariates.combine_chunks().flatten().to_numpy()
    return Adjustment(tuple(names), values.reshape(len(covariates), -1).copy())


def text_columns(table: pa.Table, key: str, length: int) -> TextColumns:
    """Columns that were stored one after the other, each with `length` rows."""
    return {
        table[key][start].as_py(): table["value"][start : start + length].to_pylist()
        for start in range(0, len(table), length)
    }
