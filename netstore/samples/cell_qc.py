"""`compute qc` for single cells, each of which is judged by its own figures alone."""

import logging
import math

import numpy as np

from netstore.algorithms.samples.neighbor_distances import median_and_spread
from netstore.model import Cells, Floats
from netstore.parameters.qc import QcParameters
from netstore.samples.cell_quality import cell_quality
from netstore.samples.donors import donors_of
from netstore.store import Artifact, Draft
from netstore.wording import counted, listed, some

log = logging.getLogger(__name__)

# Among very even cells a slight excess is no outlier: the spread counts as this, at least.
_LEAST_SPREAD = {"library_size": 0.1, "n_detected": 0.1, "mito_share": 0.01}
_REASONS = {
    "library_size": "small library",
    "n_detected": "few genes detected",
    "mito_share": "high mitochondrial share",
}


def check_cells(draft: Draft, source: Artifact, cells: Cells, parameters: QcParameters) -> None:
    """Store each cell's figures, and say which cells are outliers (after McCarthy et al. 2017)."""
    figures, donors = cell_quality(cells), donors_of(cells, parameters.group)
    if cells.unit == "log" and cells.size_factors is None:
        figures["library_size"] = np.full(len(cells.samples), np.nan)
    reasons = np.full(len(cells.samples), None, object)
    conditions: list[str] = []
    for name, values in reversed(figures.items()):
        if not (values > 0).any():
            continue
        limit, is_high = _limit(name, values, parameters.outlier_z), name == "mito_share"
        if (beyond := values > limit if is_high else values < limit).any():
            reasons[beyond] = _REASONS[name]
            conditions.insert(0, f"{name} {'<=' if is_high else '>='} {limit}")
    is_outlier, mito = reasons.astype(bool), figures["mito_share"]
    flags = {"is_outlier": is_outlier, "reason": reasons.tolist(), "n_missing": 0}
    draft.write("qc_samples", {"sample": cells.samples, **figures, **flags})
    sizes = {"n_genes": len(cells.genes), "n_samples": len(reasons), "n_outliers": is_outlier.sum()}
    groups = donors and {"n_groups": len(donors.levels or []), "grouped_by": donors.name}
    draft.write("qc_runs", {"dataset": source.name, **sizes, **(groups or {})})
    draft.summary.update(cells=len(reasons), outliers=int(is_outlier.sum()), genes=len(cells.genes))

    medians = [f"{np.median(figures['n_detected']):,.0f} genes"]
    if not np.isnan(total := np.median(figures["library_size"])):
        medians.append(f"a total of {total:,.0f}")
    if not np.isnan(mito).all():
        medians.append(f"{np.nanmedian(mito):.1%} of that mitochondrial")
    log.info("The median cell has %s.", listed(medians))
    if np.isnan(mito).all() and not np.isnan(total):
        log.info("No gene is named as mitochondrial ones are, such as MT-CO1.")
    if not conditions:
        log.info("None of the %s is an outlier.", counted(len(reasons), "cell"))
        return
    kinds, counts = np.unique(reasons[is_outlier], return_counts=True)
    log.warning(
        '%s of %s: %s. To leave them out, use `netstore compute expression %s --where "%s"`.',
        counted(int(is_outlier.sum()), "outlier"),
        counted(len(reasons), "cell"),
        some(f"{kind} ({count:,})" for kind, count in zip(kinds, counts, strict=True)),
        source.name,
        " AND ".join(conditions),
    )


def _limit(name: str, values: Floats, z: float) -> float:
    """`z` robust standard deviations above the median share, or below the median log."""
    scaled = values if name == "mito_share" else np.log(values[values > 0])
    middle, spread = median_and_spread(scaled)
    spread = max(spread, _LEAST_SPREAD[name])
    if name == "mito_share":
        return round(middle + z * spread, 3)
    return math.ceil(np.exp(middle - z * spread))
