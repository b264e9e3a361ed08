"""The options of `compute prediction`."""

from dataclasses import dataclass
from typing import Literal

from netstore.errors import ParameterError
from netstore.parameters.base import NOTABLE_FDR, Parameters, setting

PredictionMethod = Literal["learned", "neighbors", "modules", "rwr"]

# As in EGAD (Ballouz et al. 2017): smaller terms give a noisy AUROC, larger ones say little.
MIN_TERM_SIZE, MAX_TERM_SIZE = 21, 999
UNKNOWN_RELATIVES = (
    "No symbols tell which genes are relatives, so for a gene with no annotated relative the "
    "higher precisions are too high."
)
WALK_TOP = 20
# Under the learned method. Twice as many take four times as long, and predict no better.
MOST_VOTERS = 50


@dataclass(frozen=True)
class PredictionParameters(Parameters):
    method: PredictionMethod | None = setting(
        None,
        "A model learned from the expression; or the vote of a gene's neighbours, its module or a "
        "random walk.  [default: learned; neighbors with --max-fdr, or if there is no expression]",
    )
    max_fdr: float | None = setting(
        None,
        f"Keep terms up to this FDR; for neighbors and modules.  [default: {NOTABLE_FDR}]",
        metavar="Q",
        above=0,
        most=1,
    )
    top: int | None = setting(
        None,
        f"Keep this many terms a gene.  [default: all that pass; {WALK_TOP} for rwr]",
        metavar="N",
        least=1,
    )
    min_precision: float = setting(0.0, "Keep terms from this precision up.", least=0, most=1)
    max_term_size: int = setting(
        MAX_TERM_SIZE, "Leave out terms that more of the network's genes have.", least=1
    )
    unannotated: bool = setting(False, "Predict only for genes that have no annotation.")

    def check(self) -> None:
        if self.method in ("learned", "rwr") and self.max_fdr is not None:
            subject = "A walk" if self.method == "rwr" else "The learned method"
            raise ParameterError(f"{subject} gives no FDR. Select by --min-precision or --top.")
