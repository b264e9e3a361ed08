"""Expression matrices, to and from their tables."""

import json

import numpy as np
import pyarrow as pa

from netstore.model import Adjustment, Expression, Floats, TextColumns, trait_numbers
from netstore.store import Artifact, Draft, coded, digest

_NAMING_ATTRIBUTES = ("symbol", "entrez", "biotype")
_CELLS_AT_ONCE = 1_000_000


def write_expression(
    draft: Draft, expression: Expression, library_sizes: Floats | None = None
) -> None:
    """Store a matrix. `library_sizes` are the samples' totals before its size factors."""
    n_genes, n_samples = expression.values.shape
    genes, samples = (pa.array(one, pa.string()) for one in (expression.genes, expression.samples))
    naming = {name: expression.attributes.get(name) for name in _NAMING_ATTRIBUTES}
    # A derived data set says nothing of its genes that its source does not.
    names_genes = any(naming.values()) and not any(one.kind == "expression" for one in draft.inputs)
    draft.write(
        "datasets",
        {
            "species": expression.species,
            "unit": expression.unit,
            "n_genes": n_genes,
            "n_samples": n_samples,
            "adjusted_for": [expression.adjusted_for or None],
            "lost_df": expression.lost_df,
            "names_hash": digest(json.dumps([expression.genes, naming])) if names_genes else None,
        },
    )
    _write_values(draft, genes, samples, expression.values)
    draft.write(
        "samples",
        {
            "sample": samples,
            "position": np.arange(1, n_samples + 1),
            "size_factor": expression.size_factors,
            "library_size": library_sizes,
            "norm_factor": _norm_factors(expression.size_factors, library_sizes),
        },
    )
    for trait, cells in expression.traits.items():
        numbers = trait_numbers(cells)
        draft.write(
            "traits", {"sample": samples, "trait": trait, "value": cells, "number": numbers}
        )
    draft.write("dataset_genes", {"gene": genes, "position": np.arange(1, n_genes + 1), **naming})
    for attribute, cells in expression.attributes.items():
        if attribute not in naming:
            draft.write("gene_attributes", {"gene": genes, "attribute": attribute, "value": cells})
    draft.summary.update(genes=n_genes, samples=n_samples, unit=expression.unit)
    if expression.adjustment:
        draft.write("adjustments", {"sample": samples, "covariates": expression.covariates})
        draft.summary.update(adjusted_for=expression.adjusted_for, lost_df=expression.lost_df)


def _norm_factors(size_factors: Floats | None, library_sizes: Floats | None) -> Floats | None:
    if size_factors is None or library_sizes is None:
        return None
    logs = np.log(size_factors / library_sizes)
    return np.exp(logs - logs.mean())


def _write_values(draft: Draft, genes: pa.Array, samples: pa.Array, values: Floats) -> None:
    step = max(1, _CELLS_AT_ONCE // len(samples))
    for start in range(0, len(genes), step):
        block = values[start : start + step]
        rows, columns = np.indices(block.shape, np.int32).reshape(2, -1)
        draft.write(
            "expression",
            {
                "gene": coded(genes[start : start + step], rows),
                "sample": coded(samples, columns),
                "value": block.ravel(),
            },
        )


def read_expression(dataset: Artifact) -> Expression:
    about = dataset.table("datasets").to_pylist()[0]
    genes = dataset.table("dataset_genes", ["gene", *_NAMING_ATTRIBUTES])
    samples = dataset.table("samples", ["sample", "size_factor"])
    values = np.empty(len(genes) * len(samples))
    start = 0
    for batch in dataset.batches("expression", ["value"]):
        values[start : (start := start + len(batch))] = batch["value"].to_numpy()
    naming = {
        name: genes[name].to_pylist()
        for name in _NAMING_ATTRIBUTES
        if genes[name].null_count < len(genes)
    }
    return Expression(
        genes["gene"].to_pylist(),
        samples["sample"].to_pylist(),
        values.reshape(len(genes), len(samples)),
        about["unit"],
        about["species"],
        naming | _text_columns(dataset.table("gene_attributes"), "attribute", len(genes)),
        _text_columns(dataset.table("traits"), "trait", len(samples)),
        None if samples["size_factor"].null_count else samples["size_factor"].to_numpy(),
        _read_adjustment(dataset, about["adjusted_for"]),
    )


def _read_adjustment(dataset: Artifact, names: list[str] | None) -> Adjustment | None:
    if not names:
        return None
    covariates = dataset.table("adjustments", ["covariates"])["covariates"]
    return Adjustment(tuple(names), np.array(covariates.to_pylist()))


def _text_columns(table: pa.Table, key: str, length: int) -> TextColumns:
    """Columns that were stored one after the other, each with `length` rows."""
    return {
        table[key][start].as_py(): table["value"][start : start + length].to_pylist()
        for start in range(0, len(table), length)
    }
