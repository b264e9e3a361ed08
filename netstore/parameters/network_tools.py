"""The options of the commands that rank a network's genes, or make one network from others."""

from dataclasses import dataclass
from typing import Literal

from netstore.parameters.base import Parameters, seed_setting, setting

DEFAULT_SWAPS = 10


@dataclass(frozen=True)
class RankingParameters(Parameters):
    """The options of `compute ranking`."""

    restart: float = setting(
        0.5,
        "The chance of going back to a seed at each step. Lower reaches further.",
        metavar="R",
        least=0.01,
        most=1,
    )
    weighted: bool = setting(
        True, "Follow edges in proportion to their absolute weights.", opposite="--unweighted"
    )
    seed_weights: bool = setting(True, "Use the weights in the gene list, if it has any.")


@dataclass(frozen=True)
class MergeParameters(Parameters):
    """The options of `compute merge`."""

    method: Literal["sum", "mean"] = setting(
        "sum", "An edge's weight: the sum over the networks that support it, or their mean."
    )
    min_networks: int = setting(
        1, "Keep edges that this many networks have with the same sign.", metavar="K", least=1
    )
    min_weight: float = setting(
        0.0, "Keep edges whose merged weight is at least this strong.", metavar="W", least=0
    )


@dataclass(frozen=True)
class SubnetworkParameters(Parameters):
    """The options of `compute subnetwork`."""

    edges: Literal["touching", "within"] = setting(
        "touching", "Keep the edges with a listed gene at either end, or at both."
    )


@dataclass(frozen=True)
class ShuffleParameters(Parameters):
    """The options of `compute shuffle`."""

    swaps: int = setting(
        DEFAULT_SWAPS, "Times that an edge is swapped, on average.", metavar="N", least=1, most=1000
    )
    seed: int = seed_setting()
