"""`plot`: a command for each of the library's plots."""

import functools
from typing import TYPE_CHECKING, Any

import click

import netstore
from netstore.parameters.plot import (
    EmbeddingMapParameters,
    GeneRingParameters,
    PictureParameters,
    RowsParameters,
    SimilarityPlotParameters,
)

from ..groups import root
from ..options import OUTPUT, Command, example, options_of, overwrite_option, with_store

if TYPE_CHECKING:
    from netstore.store import Store

modules_option = click.option(
    "--modules", metavar="NAME", help="The modules to colour by.  [default: the network's]"
)


@root.group(epilog=example("netstore plot enrichment liver -o enrichment.png"))
def plot() -> None:
    """Draw a stored result as PNG, SVG or PDF.

    A result's name can be left out if the store has only one of its kind.
    """


def draws(described: Command) -> Command:
    """Make a command call the `netstore.plot_*` of its name, with the options of the file."""

    @click.option(
        "-o", "--output", type=OUTPUT, required=True, help="The file: .png, .svg or .pdf."
    )
    @options_of(PictureParameters)
    @overwrite_option
    @with_store
    @functools.wraps(described)
    def command(store: "Store", **options: Any) -> None:
        getattr(netstore, f"plot_{described.__name__}")(store, **options)

    return command


@plot.command(epilog=example("netstore plot qc liver --color batch -o qc.png"))
@click.argument("qc", required=False)
@click.option(
    "--color", metavar="TRAIT", help="Colour by this.  [default: the trait that explains most]"
)
@draws
def qc() -> None:
    """Samples: components, traits, depth and outliers."""


@plot.command(epilog=example("netstore plot degree liver kidney -o degree.png"))
@click.argument("networks", nargs=-1, metavar="[NETWORK]...")
@draws
def degree() -> None:
    """The degree distribution of these networks, or of all."""


@plot.command(epilog=example("netstore plot neighbors liver CYP2E1 -o cyp2e1.png"))
@click.argument("network")
@click.argument("gene")
@modules_option
@options_of(GeneRingParameters)
@draws
def neighbors() -> None:
    """A gene, by id or symbol, with its strongest neighbours."""


@plot.command(epilog=example("netstore plot module liver 3 -o module3.svg"))
@click.argument("module_set")
@click.argument("module")
@options_of(GeneRingParameters)
@draws
def module() -> None:
    """A module's best connected genes and their edges."""


@plot.command(epilog=example("netstore plot enrichment liver --module 3 -o terms.pdf"))
@click.argument("enrichment", required=False)
@click.option("--module", metavar="NAME", help="Show the terms of this module alone.")
@options_of(RowsParameters)
@draws
def enrichment() -> None:
    """The terms that modules, or a gene list, are rich in."""


@plot.command(epilog=example("netstore plot predictions liver MALAT1 -o malat1.png"))
@click.argument("prediction")
@click.argument("gene")
@options_of(RowsParameters)
@draws
def predictions() -> None:
    """A gene's predicted terms, with their precision."""


@plot.command(epilog=example("netstore plot auroc liver -o auroc.png"))
@click.argument("evaluations", nargs=-1, metavar="[EVALUATION]...")
@draws
def auroc() -> None:
    """AUROC against its nulls, for these evaluations or for all."""


@plot.command(epilog=example("netstore plot consistency liver -o consistency.png"))
@click.argument("study", required=False)
@draws
def consistency() -> None:
    """Consistency and coverage by method and cut-off."""


@plot.command(epilog=example("netstore plot traits liver -o traits.png"))
@click.argument("trait_study", required=False)
@options_of(RowsParameters)
@draws
def traits() -> None:
    """The correlation of each module with each trait."""


@plot.command(epilog=example("netstore plot preservation liver_in_kidney -o preservation.png"))
@click.argument("preservation", required=False)
@options_of(RowsParameters)
@draws
def preservation() -> None:
    """Zsummary and median rank of each module."""


@plot.command(epilog=example("netstore plot rewiring liver_sex -o rewiring.png"))
@click.argument("differential", required=False)
@options_of(RowsParameters)
@draws
def rewiring() -> None:
    """The genes that differ most in their co-expression."""


@plot.command(epilog=example("netstore plot similarity liver kidney heart -o similarity.png"))
@click.argument("networks", nargs=-1, metavar="[NETWORK]...")
@options_of(SimilarityPlotParameters)
@draws
def similarity() -> None:
    """How alike each two of these networks, or of all, are."""


@plot.command(epilog=example("netstore plot alignment human_chimp -o alignment.png"))
@click.argument("alignment", required=False)
@options_of(RowsParameters)
@draws
def alignment() -> None:
    """Distances and recovered genes, against chance."""


@plot.command(epilog=example("netstore plot embedding liver -o map.png"))
@click.argument("embedding", required=False)
@modules_option
@options_of(EmbeddingMapParameters)
@draws
def embedding() -> None:
    """A map of an embedding, coloured by module."""


@plot.command(epilog=example("netstore plot biclusters -o biclusters.png"))
@click.argument("biclusters", required=False)
@draws
def biclusters() -> None:
    """An alignment's biclustered distance matrix."""
