"""The steps of `run` that predict what genes do, and test those predictions."""

import logging
from collections.abc import Sequence
from concurrent.futures import Future
from functools import partial

from netstore.algorithms.function.tally import load_kernels
from netstore.compute.evaluation import NoTermsError, compute_evaluation
from netstore.compute.prediction import compute_prediction
from netstore.function.datasets import of_same_species
from netstore.function.vectors import gene_vectors
from netstore.genes.annotated import annotated
from netstore.storage.matrix import holds_cells
from netstore.store import Artifact, Store
from netstore.workers.lanes import handed_over
from netstore.workflow.checks import genes_of
from netstore.workflow.pipeline import Pipeline

log = logging.getLogger(__name__)

# The mean AUROC of this many terms is within about 0.01 of that of all.
_EVALUATED_TERMS = 300


def functions_in(
    store: Store, pipeline: Pipeline, to_come: Future[Artifact], datasets: Sequence[Artifact]
) -> list[Artifact]:
    """`to_come` is the network, which another lane may still be building."""
    expression, terms = pipeline.checked["expression"], pipeline.checked["annotation"]
    pooled = of_same_species(store, expression, datasets)
    annotated(store, sorted(genes_of(expression)), terms, expression.name).read_ahead()
    if not holds_cells(expression):  # theirs depend on the donors, which the network settles
        gene_vectors(store, expression)
    load_kernels()
    network, step = handed_over(to_come), partial(pipeline.step, annotation=terms, with_=pooled)
    results = [step(compute_prediction, store, network)]
    tested = {"method": results[0].parameters["method"], "max_terms": _EVALUATED_TERMS}
    try:
        results.append(step(compute_evaluation, store, network, **tested))
    except NoTermsError:
        log.warning("No term is of a size to cross-validate, so the network was not evaluated.")
    return results
