"""Choosing the genes of a matrix. Each filter says what it kept, and refuses to keep none."""

import logging
from collections.abc import Sequence

import numpy as np

from netstore.algorithms.normalization import cpm_factors
from netstore.errors import InputError
from netstore.model import Expression, Floats, Mask
from netstore.parameters.expression import ExpressionParameters

log = logging.getLogger(__name__)

_EXPRESSED = 1.0


def keep(expression: Expression, kept: Mask, why: str, way_out: str = "") -> Expression:
    """The `kept` genes. `why` completes 'genes ...', as in 'with a mean of at least 2'."""
    if not kept.any():
        raise InputError(f"There are no genes {why} among the {len(kept):,} left.{way_out}")
    log.info("Kept %s of %s genes %s.", f"{kept.sum():,}", f"{len(kept):,}", why)
    return expression if kept.all() else expression.take_genes(np.flatnonzero(kept))


def keep_expressed(
    expression: Expression, level: float | None, share: float
) -> tuple[Expression, str]:
    """Genes that reach `level` in a `share` of the samples, and that level in words.

    A missing value does not reach it.
    """
    values = expression.values
    if expression.unit == "log" and level is None:
        # Logs have no common scale, but undetected genes all sit at one floor, such as log(0 + 1).
        floor = np.nanmin(values)
        expressed, what = values > floor, f"a value above the lowest ({floor:.3g})"
    else:
        level = _EXPRESSED if level is None else level
        is_counts = expression.unit == "counts"
        expressed = (values / cpm_factors(values) if is_counts else values) >= level
        what = f"{'CPM' if is_counts else 'a value'} >= {level:g}"
    needed = max(1, int(np.ceil(round(share * values.shape[1], 9))))
    kept = keep(
        expression,
        expressed.sum(axis=1) >= needed,
        f"with {what} in at least {needed:,} of the {values.shape[1]:,} samples",
        " Lower --min-expression or --min-share, or use --no-filter.",
    )
    return kept, what


def keep_by_statistics(expression: Expression, parameters: ExpressionParameters) -> Expression:
    """The cut-offs, then the shares, then the most variable; each on what the last one left."""
    for statistic, name, least in (
        (_mean, "mean", parameters.min_mean),
        (_sd, "sd", parameters.min_sd),
    ):
        if least is not None:
            values = statistic(expression.values)
            highest = f" The highest is {values.max():.3g}, after normalisation and any log."
            expression = keep(expression, values >= least, f"with {name} >= {least:g}", highest)
    for statistic, name, share in (
        (_mean, "mean", parameters.mean_share),
        (_sd, "sd", parameters.sd_share),
    ):
        if share is not None:
            count = max(1, int(share * len(expression.genes) + 0.5))
            kept = _highest(statistic(expression.values), count, expression.genes)
            expression = keep(expression, kept, f"with the highest {name}")
    if parameters.top_variable is not None:
        kept = _highest(_sd(expression.values), parameters.top_variable, expression.genes)
        expression = keep(expression, kept, "that vary most")
    return expression


def _mean(values: Floats) -> Floats:
    return np.ma.masked_invalid(values).mean(axis=1).filled(-np.inf)


def _sd(values: Floats) -> Floats:
    return np.ma.masked_invalid(values).std(axis=1, ddof=1).filled(0)


def _highest(values: Floats, count: int, genes: Sequence[str]) -> Mask:
    """Ties go to the lower id, so that the order of the rows decides nothing."""
    kept = np.zeros(len(values), bool)
    kept[np.lexsort((np.array(genes), -values))[:count]] = True
    return kept
