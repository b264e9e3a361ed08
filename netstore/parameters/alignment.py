"""Parameters of `compute embedding`, `compute alignment` and `compute biclusters`."""

from dataclasses import dataclass
from typing import Literal

from netstore.errors import ParameterError
from netstore.parameters.base import Parameters, seed_setting, setting

# The time of an alignment grows with the product of the two networks' sizes.
MAX_GENE_PAIRS = 60_000**2

_WALKS_IN_ALL = 30_000
_WALKS = (10, 1_000)
_ANCHORS = 50
SMALL_NETWORK = 3_000
_WORD2VEC_ONLY = {"walks", "walk_length", "window", "negatives", "learning_rate", "structure_size"}


@dataclass(frozen=True)
class EmbeddingParameters(Parameters):
    method: Literal["spectral", "word2vec"] = setting(
        "spectral", "Leading eigenvectors, or the random walks of Juxtapose."
    )
    dimensions: int = setting(64, "Length of a gene's vector.", least=2, most=512)
    walks: int | None = setting(
        None,
        f"word2vec: walks from each gene.  [default: {_WALKS_IN_ALL:,} in all, but "
        f"{_WALKS[0]} to {_WALKS[1]:,} a gene]",
        least=1,
        most=100_000,
    )
    walk_length: int = setting(50, "word2vec: genes in a walk.", least=2, most=10_000)
    window: int = setting(2, "word2vec: steps to either side that are context.", least=1, most=100)
    negatives: int = setting(5, "word2vec: negative samples a pair.", least=1, most=100)
    learning_rate: float = setting(0.025, "word2vec: rate at the start.", above=0, most=0.25)
    seed: int = seed_setting()

    def check(self) -> None:
        for one in self.settings():
            changed = getattr(self, one.name) != one.default
            if changed and one.name in _WORD2VEC_ONLY and self.method != "word2vec":
                raise ParameterError(f"{one.flag} applies only with --method word2vec.")

    def walks_for(self, genes: int) -> int:
        return self.walks or min(max(_WALKS_IN_ALL // genes, _WALKS[0]), _WALKS[1])


@dataclass(frozen=True)
class AlignmentParameters(EmbeddingParameters):
    structure_size: int = setting(
        10, "word2vec: nodes of the structure that dangles from an anchor.", least=2, most=100
    )
    anchor_terms: tuple[str, ...] = setting(
        (),
        "Anchor on the genes of this term of --annotation, by id or name. Repeatable.",
        metavar="TERM",
    )
    n_anchors: int | None = setting(
        None,
        "Anchors to draw; the other known pairs are held out.  [default: all that --anchors or "
        f"--anchor-terms name; else a tenth of the known pairs, at least {_ANCHORS}, at most half]",
        least=1,
    )
    refine: bool = setting(True, "Refine the matching by the agreement of neighborhoods.")
    null_repeats: int | None = setting(
        None,
        "Alignments with the anchors paired at random.  [default: 3; 1 for word2vec or past "
        f"{SMALL_NETWORK:,} genes]",
        least=1,
        most=1_000,
    )

    def anchors_among(self, known: int) -> int:
        return self.n_anchors or min(max(known // 10, _ANCHORS), max(known // 2, 1))

    def null_repeats_for(self, genes: int) -> int:
        return self.null_repeats or (
            3 if self.method == "spectral" and genes <= SMALL_NETWORK else 1
        )


@dataclass(frozen=True)
class BiclusterParameters(Parameters):
    clusters: int = setting(
        10, "Groups of each network's genes; each two make a bicluster.", least=2, most=50
    )
    pair: tuple[str, ...] = setting(
        (), "Given twice: the networks, if the alignment has more than two.", metavar="NETWORK"
    )
    seed: int = seed_setting()
