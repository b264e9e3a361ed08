"""The steps of `run` that predict what genes do, and test those predictions."""

import logging
from collections.abc import Sequence
from functools import partial

from netstore.compute.evaluation import NoTermsError, compute_evaluation
from netstore.compute.prediction import compute_prediction
from netstore.function.datasets import of_same_species
from netstore.store import Artifact, Store
from netstore.workflow.pipeline import Pipeline

log = logging.getLogger(__name__)

# The mean AUROC of this many terms is within about 0.01 of that of all.
_EVALUATED_TERMS = 300


def functions_in(
    store: Store, pipeline: Pipeline, network: Artifact, datasets: Sequence[Artifact]
) -> list[Artifact]:
    pooled = of_same_species(store, pipeline.checked["expression"], datasets)
    step = partial(pipeline.step, annotation=pipeline.checked["annotation"], with_=pooled)
    results = [step(compute_prediction, store, network)]
    tested = {"method": results[0].parameters["method"], "max_terms": _EVALUATED_TERMS}
    try:
        results.append(step(compute_evaluation, store, network, **tested))
    except NoTermsError:
        log.warning("No term is of a size to cross-validate, so the network was not evaluated.")
    return results
