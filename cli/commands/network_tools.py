"""`compute ranking`, `merge`, `subnetwork`, `shuffle` and `statistics`."""

from typing import TYPE_CHECKING, Any

import click

from netstore.parameters.base import Parameters
from netstore.parameters.network_tools import (
    MergeParameters,
    RankingParameters,
    ShuffleParameters,
    SubnetworkParameters,
)

from ..groups import compute
from ..options import FILE, example, writes

if TYPE_CHECKING:
    from netstore.store import Store


@compute.command(epilog=example("netstore compute ranking liver --genes genes.txt --name lipids"))
@click.argument("network")
@click.option(
    "--genes", type=FILE, required=True, help="The seed genes, each perhaps with a weight."
)
@writes(RankingParameters, default_name="the network's")
def ranking(store: "Store", network: str, **options: Any) -> None:
    """Rank genes by their nearness to seed genes.

    The score is that of a random walk with restart.
    """
    from netstore.compute.ranking import compute_ranking

    compute_ranking(store, network, **options)


@compute.command(epilog=example("netstore compute merge liver kidney heart --min-networks 2"))
@click.argument("networks", nargs=-1, required=True, metavar="NETWORK NETWORK...")
@writes(MergeParameters, default_name="theirs, joined by +")
def merge(store: "Store", networks: tuple[str, ...], **options: Any) -> None:
    """Merge the edges of several networks.

    A pair's positive and negative weights are summed apart, and the stronger sum is kept.
    """
    from netstore.compute.merge import compute_merge

    compute_merge(store, networks, **options)


@compute.command(
    epilog=example("netstore compute subnetwork liver --genes genes.txt --edges within")
)
@click.argument("network")
@click.option("--genes", type=FILE, required=True, help="The genes whose edges to keep.")
@writes(SubnetworkParameters, default_name="NETWORK_subnetwork")
def subnetwork(store: "Store", network: str, **options: Any) -> None:
    """Cut out the part of a network at listed genes."""
    from netstore.compute.subnetwork import compute_subnetwork

    compute_subnetwork(store, network, **options)


@compute.command(epilog=example("netstore compute shuffle liver --seed 1"))
@click.argument("network")
@writes(ShuffleParameters, default_name="NETWORK_shuffled")
def shuffle(store: "Store", network: str, **options: Any) -> None:
    """Rewire a network at random, keeping every degree."""
    from netstore.compute.shuffle import compute_shuffle

    compute_shuffle(store, network, **options)


@compute.command(epilog=example("netstore compute statistics liver"))
@click.argument("network")
@writes(Parameters, default_name="the network's")
def statistics(store: "Store", network: str, **options: Any) -> None:
    """Store a network's components, clustering and shape.

    They go in the tables network_statistics and node_statistics, and `netstore show` prints them.
    """
    from netstore.compute.statistics import compute_statistics

    compute_statistics(store, network, **options)
