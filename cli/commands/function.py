"""Gene function: `compute enrichment`, `compute prediction` and `compute evaluation`."""

from typing import TYPE_CHECKING, Any

import click

from netstore.parameters.function import (
    EnrichmentParameters,
    EvaluationParameters,
    PredictionParameters,
)

from ..groups import compute
from ..options import FILE, example, writes

if TYPE_CHECKING:
    from netstore.store import Store

annotation_option = click.option(
    "--annotation", required=True, metavar="NAME", help="The stored annotation."
)
modules_option = click.option(
    "--modules", metavar="NAME", help="The modules that vote.  [default: the network's own]"
)


@compute.command(
    epilog=example(
        "netstore compute enrichment liver --annotation go",
        "netstore compute enrichment --genes genes.txt --network liver --annotation go",
    )
)
@click.argument("module_set", required=False)
@annotation_option
@click.option("--genes", type=FILE, help="Test this list of genes, in place of modules.")
@click.option("--background", type=FILE, help="The genes that could have made the list.")
@click.option("--network", metavar="NAME", help="Take this network's genes as the background.")
@writes(EnrichmentParameters, default_name="MODULE_SET_ANNOTATION")
def enrichment(store: "Store", module_set: str | None, **options: Any) -> None:
    """Find the terms that modules, or a gene list, are rich in."""
    from netstore.compute.enrichment import compute_enrichment

    compute_enrichment(store, module_set, **options)


@compute.command(
    epilog=example(
        "netstore compute prediction liver --annotation go",
        "netstore compute prediction liver --annotation go --method rwr --name liver_rwr",
    )
)
@click.argument("network")
@annotation_option
@modules_option
@writes(PredictionParameters, default_name="NETWORK_ANNOTATION, then the method if not neighbors")
def prediction(store: "Store", network: str, **options: Any) -> None:
    """Predict what genes do, and how often that proves right.

    Read the result in the view predicted_functions.
    """
    from netstore.compute.prediction import compute_prediction

    compute_prediction(store, network, **options)


@compute.command(epilog=example("netstore compute evaluation liver --annotation go"))
@click.argument("network")
@annotation_option
@modules_option
@writes(EvaluationParameters, default_name="NETWORK_ANNOTATION")
def evaluation(store: "Store", network: str, **options: Any) -> None:
    """Measure how well a network predicts known functions.

    Gives each term's cross-validated AUROC beside two nulls. The view network_ranking compares
    networks by it.
    """
    from netstore.compute.evaluation import compute_evaluation

    compute_evaluation(store, network, **options)
