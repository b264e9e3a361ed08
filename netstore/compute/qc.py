"""`compute qc`: principal components against the sample sheet, outliers and library sizes."""

import logging
from contextlib import suppress
from dataclasses import replace
from itertools import combinations
from typing import Any

import numpy as np

from netstore.algorithms.linear_model import associate, benjamini_hochberg
from netstore.algorithms.measure import varying
from netstore.algorithms.normalization import tmm_factors
from netstore.algorithms.outliers import neighbor_distances, robust_z
from netstore.algorithms.principal_components import principal_components
from netstore.algorithms.profiles import centered
from netstore.compute.gene_filters import keep_expressed
from netstore.compute.sample_sheet import Trait, determined, typed_traits, without_lone_samples
from netstore.errors import ConflictError, InputError
from netstore.model import Expression, Floats, Integers
from netstore.parameters.base import NOTABLE_FDR
from netstore.parameters.expression import ExpressionParameters
from netstore.parameters.traits import QcParameters
from netstore.store import Artifact, Draft, Recipe, Store
from netstore.tables.expression import read_expression
from netstore.wording import counted, some

log = logging.getLogger(__name__)

LIBRARY_TRAIT = "log library size"
_FEWEST_SAMPLES = 3
# A sample with less than this share of the median library, or of the median genes, has failed.
_SMALL_LIBRARY, _FEW_GENES = 0.1, 0.5
# Among very even samples a slight excess is not an outlier: their spread counts as this share
# of the median distance, at least.
_LEAST_SPREAD = 0.05
_SHOWN = 5


def compute_qc(
    store: Store,
    dataset: str | Artifact,
    *,
    name: str | None = None,
    replace: bool = False,
    **settings: Any,
) -> Artifact:
    """Check a data set's samples, raw or normalised. `settings` are `QcParameters`."""
    parameters = QcParameters.of(settings)
    source = store.get("expression", dataset)

    def build(draft: Draft) -> None:
        expression = read_expression(source)
        detected = expression.detected()
        filled = np.flatnonzero(detected.any(axis=0))
        if len(filled) < _FEWEST_SAMPLES:
            raise InputError(
                f"QC compares at least {_FEWEST_SAMPLES} samples, and {source.name!r} has "
                f"{len(filled)} with values. If they are in rows, ingest it with --transpose."
            )
        usable = expression.take_samples(filled)
        deviations = _deviations(usable)
        draft.summary.update(samples=len(expression.samples), outliers=0, genes=len(deviations))
        libraries = _library_sizes(store, source, expression)
        distance = np.full(len(expression.samples), np.nan)
        distance[filled] = neighbor_distances(deviations)
        outliers = _write_samples(
            draft, expression, libraries, detected.sum(0), distance, parameters
        )

        typed = typed_traits(usable, [*usable.traits], parameters.categorical, codes=True)
        traits = [*map(without_lone_samples, typed)]
        if not np.isnan(libraries).any():
            traits.append(Trait(LIBRARY_TRAIT, np.log(libraries[filled]), None))
        _write_components(draft, usable, deviations, traits, parameters.components)
        sizes = {"n_genes": len(deviations), "n_samples": len(distance), "n_outliers": outliers}
        draft.write("qc_runs", {"dataset": source.name, **sizes})

    recipe = Recipe("qc", name or source.name, parameters, [source])
    return store.commit(recipe, build, replace=replace)


def _deviations(expression: Expression) -> Floats:
    """The centred logs of the genes that vary; counts are filtered and normalised first."""
    if expression.unit == "counts":
        with suppress(InputError):  # counts so sparse that no gene passes are taken whole
            expression, _ = keep_expressed(expression, None, ExpressionParameters.min_share)
        factors = tmm_factors(expression.values)
        expression = replace(
            expression, values=expression.values / np.where(factors > 0, factors, 1)
        )
    values = expression.values
    if expression.unit != "log" and np.nanmin(values) >= 0:
        values = np.log2(values + 1)
    if not (varies := varying(values)).any():
        raise InputError("No gene varies between the samples, so there is nothing to compare.")
    return centered(values[varies])


def _library_sizes(store: Store, source: Artifact, expression: Expression) -> Floats:
    """The samples' totals in the counts that the data set is, or was made from; else NaN."""
    root = source
    with suppress(ConflictError):  # the counts have been replaced since
        while parent := store.input_of(root, "expression"):
            root = parent
    if root.summary["unit"] != "counts":
        return np.full(len(expression.samples), np.nan)
    counts = expression if root is source else read_expression(root)
    totals = dict(zip(counts.samples, np.nansum(counts.values, axis=0), strict=True))
    return np.array([totals[sample] for sample in expression.samples])


def _write_samples(
    draft: Draft,
    expression: Expression,
    libraries: Floats,
    detected: Integers,
    distance: Floats,
    parameters: QcParameters,
) -> int:
    z = robust_z(distance, _LEAST_SPREAD)
    faults = {
        "no values": detected == 0,
        "small library": libraries < _SMALL_LIBRARY * np.median(libraries),
        "few genes detected": detected < _FEW_GENES * np.median(detected),
        "far from all others": z > parameters.outlier_z,
    }
    reasons = [next((why for why in faults if faults[why][at]), None) for at in range(len(z))]
    draft.write(
        "qc_samples",
        {
            "sample": expression.samples,
            "library_size": libraries,
            "n_detected": detected,
            "n_missing": np.isnan(expression.values).sum(axis=0),
            "distance": distance,
            "distance_z": z,
            "is_outlier": [why is not None for why in reasons],
            "reason": reasons,
        },
    )
    if not np.isnan(libraries).any():
        low, middle, high = (f"{size:,.0f}" for size in np.quantile(libraries, [0, 0.5, 1]))
        log.info("Library sizes run from %s to %s, with a median of %s.", low, high, middle)
    outliers = {one: why for one, why in zip(expression.samples, reasons, strict=True) if why}
    if outliers:
        quoted = ", ".join("'" + one.replace("'", "''") + "'" for one in outliers)
        log.warning(
            "%s of %s: %s. One such sample can make many edges. To leave samples out, use "
            '`netstore compute expression` with --where "sample NOT IN (%s)".',
            counted(len(outliers), "outlier"),
            counted(len(z), "sample"),
            some((f"{one} ({why})" for one, why in outliers.items()), _SHOWN),
            quoted,
        )
    else:
        log.info("None of the %s is an outlier.", counted(len(z), "sample"))
    draft.summary["outliers"] = len(outliers)
    return len(outliers)


def _write_components(
    draft: Draft, expression: Expression, deviations: Floats, traits: list[Trait], count: int
) -> None:
    found = principal_components(deviations, count)
    numbers, shares = np.arange(1, len(found.squares) + 1), found.squares / found.total
    draft.write("qc_components", {"component": numbers, "variance_explained": shares})
    for number, scores in enumerate(found.directions * np.sqrt(found.squares)[:, None], 1):
        draft.write(
            "qc_scores", {"sample": expression.samples, "component": number, "score": scores}
        )
    draft.summary["first_component"] = float(shares[0])

    rows = []
    for trait in traits:
        test = associate(found.directions, trait.design, expression.covariates)
        if np.isnan(test.r).all():  # what was adjusted for is shown too, to see that it is gone
            test = associate(found.directions, trait.design)
        for at in np.flatnonzero(~np.isnan(test.r) & (not trait.names_samples)):
            rows.append(
                (at + 1, trait.name, trait.type, test.n[at], test.r[at] ** 2, test.p_value[at])
            )
    if not rows:
        log.info("No trait to compare the components with. Add some with `ingest --samples`.")
        return
    names = ("component", "trait", "type", "n", "r2", "p_value")
    table: dict[str, Any] = dict(zip(names, map(list, zip(*rows, strict=True)), strict=True))
    table["fdr"] = benjamini_hochberg(np.array(table["p_value"]))
    draft.write("qc_traits", table)
    draft.summary["associated_traits"] = followed = _report_traits(table, shares)
    confounded = [
        f"{one.name} and {other.name}"
        for one, other in combinations([one for one in traits if one.name in followed], 2)
        if one.levels
        and other.levels
        and determined(one, other.design)
        and determined(other, one.design)
    ]
    if confounded:
        log.warning(
            "These divide the samples alike, and cannot be told apart: %s.", some(confounded, 3)
        )


def _report_traits(table: dict[str, Any], shares: Floats) -> list[str]:
    """Say which traits the components follow, by the variance at stake; and return them."""
    component, r2 = np.array(table["component"]), np.array(table["r2"])
    leading: dict[str, int] = {}
    for row in np.argsort(-r2 * shares[component - 1], kind="stable"):
        if table["fdr"][row] <= NOTABLE_FDR:
            leading.setdefault(table["trait"][row], int(row))
    for trait, row in [*leading.items()][:_SHOWN]:
        log.info(
            f"PC{component[row]} ({shares[component[row] - 1]:.0%} of the variance) follows "
            f"{trait}: r2 = {r2[row]:.2f}, FDR {table['fdr'][row]:.2g}."
        )
    if leading.keys() - {LIBRARY_TRAIT}:
        log.info("If a trait is technical, remove it with `netstore compute expression --adjust`.")
    elif not leading:
        log.info("None of the first %s follows a trait.", counted(len(shares), "component"))
    return [*leading]
