"""`ingest orthologs`, `compute conservation` and `compute similarity`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from netstore.parameters.comparison import (
    DEFAULT_SIMILARITY,
    ConservationParameters,
    OrthologsInput,
    SimilarityParameters,
)

from ..groups import compute, ingest
from ..options import FILE, example, writes

if TYPE_CHECKING:
    from netstore.store import Store


@ingest.command(
    epilog=example(
        "netstore ingest orthologs mart_export.txt --name human_chimp",
        "netstore ingest orthologs pairs.tsv --species rice --species maize",
    )
)
@click.argument("file", type=FILE)
@writes(OrthologsInput, default_name="the file's")
def orthologs(store: "Store", file: Path, **options: Any) -> None:
    """Read which genes of different species are orthologs.

    FILE has two columns of genes, or is a BioMart export or a table of OrthoFinder's. A gene may
    have several orthologs.
    """
    from netstore.ingest.orthologs import ingest_orthologs

    ingest_orthologs(store, file, **options)


@compute.command(
    epilog=example("netstore compute conservation human chimp --orthologs human_chimp")
)
@click.argument("dataset")
@click.argument("other")
@click.option("--orthologs", help="The stored orthologs to score.  [default: the shared ids]")
@writes(ConservationParameters, default_name="DATASET_OTHER")
def conservation(store: "Store", dataset: str, other: str, **options: Any) -> None:
    """Score how well each ortholog keeps its co-expression partners.

    DATASET and OTHER are normalised data sets, or networks that were built from them.
    """
    from netstore.compute.conservation import compute_conservation

    compute_conservation(store, dataset, other, **options)


@compute.command(
    epilog=example(
        "netstore compute similarity",
        "netstore compute similarity human chimp --orthologs human_chimp",
    )
)
@click.argument("networks", nargs=-1)
@click.option("--orthologs", help="Compare networks of different species through these orthologs.")
@writes(SimilarityParameters, default_name=DEFAULT_SIMILARITY)
def similarity(store: "Store", networks: tuple[str, ...], **options: Any) -> None:
    """Store the edge similarity of every pair of networks.

    With no NETWORKS, all in the store are compared. A later run adds the pairs that are new, and
    with --replace starts afresh. The view network_similarity shows them.
    """
    from netstore.compute.similarity import compute_similarity

    compute_similarity(store, networks, **options)
