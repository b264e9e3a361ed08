"""`netstore compute consistency` and `plot consistency`."""

from typing import TYPE_CHECKING, Any

import click

from netstore.parameters.consistency import ConsistencyParameters

from ..groups import compute
from ..options import example, writes
from ..output import emit
from .plot import draws, plot

if TYPE_CHECKING:
    from netstore.store import Artifact, Store


@compute.command(
    epilog=example(
        "netstore compute consistency liver --method pearson --method bicor --density 0.01",
        "netstore compute network --from-study liver --name chosen",
    )
)
@click.argument("dataset")
@writes(ConsistencyParameters, default_name="the data set's")
def consistency(store: "Store", dataset: str, **options: Any) -> None:
    """Choose a method and a cut-off from the data alone.

    Splits the samples in two, builds each candidate's network from both halves, and recommends
    the one whose halves agree best; a whitened one goes before plain correlations. --method,
    --density, --min-r, --top-k and --node-metric can each be given several times.
    """
    from netstore.compute.consistency import compute_consistency

    print_recommendation(store, compute_consistency(store, dataset, **options))


def print_recommendation(store: "Store", consistency: "Artifact") -> None:
    from netstore.tables.consistency import recommend

    emit(store, "FROM consistency_overview(?)", [consistency.name])
    click.echo(recommend(store, consistency).reason, err=True)


@plot.command("consistency", epilog=example("netstore plot consistency liver -o consistency.png"))
@click.argument("study", required=False)
@draws
def plot_consistency() -> None:
    """Consistency and coverage by method and cut-off."""
