# Written by tools/write_stub.py. Do not edit.
"""Gene co-expression networks in a folder of Parquet tables, queried with SQL.

Each command is a function here, which takes a `Store` first and the options as keywords:

    store = netstore.Store("store")
    counts = netstore.ingest_expression(store, "counts.tsv")
    network = netstore.compute_network(store, netstore.compute_expression(store, counts))
    store.sql("SELECT * FROM edges LIMIT 5")
"""

from collections.abc import Callable, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any, Literal, overload

from matplotlib.figure import Figure
from networkx.classes.graph import Graph
from numpy import dtype, floating, ndarray
from pyarrow.lib import Table
from scipy.sparse import csr_array

from netstore.errors import (
    ClusterError,
    ConflictError,
    InputError,
    LimitError,
    NetstoreError,
    NotFoundError,
    ParameterError,
    QueryError,
    StoreError,
)
from netstore.model.expression import Cells, Expression
from netstore.model.network import Edges, Network
from netstore.storage.artifact import Artifact
from netstore.storage.check import Problem
from netstore.store import Store
from netstore.tables.consistency import Recommendation
from netstore.workflow.outcome import Run

__all__ = [
    "Artifact",
    "Cells",
    "ClusterError",
    "ConflictError",
    "Edges",
    "Expression",
    "InputError",
    "LimitError",
    "NetstoreError",
    "Network",
    "NotFoundError",
    "ParameterError",
    "QueryError",
    "Store",
    "StoreError",
    "check",
    "compute_alignment",
    "compute_biclusters",
    "compute_conservation",
    "compute_consistency",
    "compute_differential",
    "compute_embedding",
    "compute_enrichment",
    "compute_evaluation",
    "compute_expression",
    "compute_merge",
    "compute_modules",
    "compute_network",
    "compute_prediction",
    "compute_preservation",
    "compute_qc",
    "compute_ranking",
    "compute_shuffle",
    "compute_similarity",
    "compute_statistics",
    "compute_subnetwork",
    "compute_support",
    "compute_traits",
    "demo",
    "describe_artifact",
    "export_artifact",
    "export_query",
    "export_store",
    "ingest_annotation",
    "ingest_expression",
    "ingest_genes",
    "ingest_modules",
    "ingest_network",
    "ingest_orthologs",
    "ingest_samples",
    "list_artifacts",
    "plot_alignment",
    "plot_auroc",
    "plot_biclusters",
    "plot_consistency",
    "plot_degree",
    "plot_dendrogram",
    "plot_eigengene",
    "plot_embedding",
    "plot_enrichment",
    "plot_gene",
    "plot_heatmap",
    "plot_levels",
    "plot_module",
    "plot_neighbors",
    "plot_predictions",
    "plot_preservation",
    "plot_qc",
    "plot_rewiring",
    "plot_significance",
    "plot_similarity",
    "plot_soft_threshold",
    "plot_traits",
    "recommend",
    "run",
    "to_networkx",
    "to_sparse",
    "write_report",
]
__version__: str

def check(store: Store, *, repair: bool = False) -> list[Problem]:
    """The problems of a store. With `repair`, those that are left after it.

    A repair writes the catalog anew, clears what killed commands left behind, and moves damaged
    artifacts to `.damaged/`. It deletes no result and disturbs no command that is running.
    """

def compute_alignment(
    store: Store,
    networks: Sequence[str | Artifact],
    *,
    anchors: Any | None = None,
    orthologs: str | Artifact | None = None,
    annotation: str | Artifact | None = None,
    name: str | None = None,
    replace: bool = False,
    method: Literal["spectral", "word2vec"] = "spectral",
    dimensions: int = 64,
    walks: int | None = None,
    walk_length: int = 50,
    window: int = 2,
    negatives: int = 5,
    learning_rate: float = 0.025,
    seed: int = 0,
    structure_size: int = 10,
    anchor_terms: str | Sequence[str] = (),
    n_anchors: int | None = None,
    refine: bool = True,
    null_repeats: int | None = None,
) -> Artifact:
    """Match the genes of every two `networks` by their edges alone, starting from anchors.

    `anchors` is a file, a sequence of ids, or a table with a column a network. Without it they are
    the genes of `anchor_terms`, or a sample of the one-to-one `orthologs` or of the shared ids.

    Args:
        orthologs: Stored orthologs, which pair the genes of two species.
        annotation: Which gene has which term.
        name: Name of the result.
        replace: Overwrite another result of its name.
        method: Leading eigenvectors, or the random walks of Juxtapose.
        dimensions: Length of a gene's vector.
        walks: word2vec: walks from each gene.  [default: 30,000 in all, but 10 to 1,000 a gene]
        walk_length: word2vec: genes in a walk.
        window: word2vec: steps to either side that are context.
        negatives: word2vec: negative samples a pair.
        learning_rate: word2vec: rate at the start.
        seed: Seed of the random draws.
        structure_size: word2vec: nodes of the structure that dangles from an anchor.
        anchor_terms: Anchor on the genes of this term of annotation=, by id or name.
            Repeatable.
        n_anchors: Anchors to draw; the other known pairs are held out.  [default: all that
            anchors= or anchor_terms= name; else a tenth of the known pairs, at least 50, at
            most half]
        refine: Refine the matching by the agreement of neighborhoods.
        null_repeats: Alignments with the anchors paired at random.  [default: 3; 1 for word2vec
            or past 3,000 genes]
    """

def compute_biclusters(
    store: Store,
    alignment: str | Artifact,
    *,
    name: str | None = None,
    replace: bool = False,
    clusters: int = 10,
    pair: str | Sequence[str] = (),
    seed: int = 0,
) -> Artifact:
    """Divide the distances between two aligned networks' genes into a checkerboard of blocks.

    A block's module holds the genes of the first network that lie in its rows and whose counterpart
    lies in its columns: the known pair if there is one, and else the match.

    Args:
        name: Name of the result.
        replace: Overwrite another result of its name.
        clusters: Groups of each network's genes; each two make a bicluster.
        pair: Given twice: the networks, if the alignment has more than two.
        seed: Seed of the random draws.
    """

def compute_conservation(
    store: Store,
    dataset: str | Artifact,
    other: str | Artifact,
    *,
    orthologs: str | Artifact | None = None,
    name: str | None = None,
    replace: bool = False,
    method: Literal["pearson", "spearman", "bicor", "gaussian"] = "spearman",
    whiten: bool = False,
    top_k: int = 10,
    min_samples: int = 4,
    group: str | None = None,
    seed: int = 0,
) -> Artifact:
    """Score each pair of orthologs, or else each shared id, between two data sets.

    Of a gene's several orthologs, it says which kept its partners. A network stands for the data
    set that it was built from.

    Args:
        orthologs: Stored orthologs, which pair the genes of two species.
        name: Name of the result.
        replace: Overwrite another result of its name.
        method: The correlation. The default network's is gaussian with whiten=True.
        whiten: Damp the strongest components of each data set first.
        top_k: The partners of a gene that its ortholog should keep.
        min_samples: With missing values: a pair measured together in fewer samples gets no
            edge.
        group: Samples with the same value, such as a donor's, are not independent. 'sample'
            says that all are.  [default: the replicates that the data and the sample sheet
            show]
        seed: Seed of the random draws.
    """

def compute_consistency(
    store: Store,
    dataset: str | Artifact,
    *,
    candidates: Mapping[str, Callable[[ndarray[tuple[Any, ...], dtype[floating[Any]]]], Any]]
    | None = None,
    node_functions: Mapping[str, Callable[[Network], ndarray]] | None = None,
    name: str | None = None,
    replace: bool = False,
    method: Literal[
        "pearson",
        "spearman",
        "kendall",
        "bicor",
        "gaussian",
        "dcor",
        "mi",
        "whitened-pearson",
        "whitened-spearman",
        "whitened-bicor",
        "whitened-gaussian",
    ]
    | Sequence[
        Literal[
            "pearson",
            "spearman",
            "kendall",
            "bicor",
            "gaussian",
            "dcor",
            "mi",
            "whitened-pearson",
            "whitened-spearman",
            "whitened-bicor",
            "whitened-gaussian",
        ]
    ] = (),
    density: float | Sequence[float] = (),
    min_r: float | Sequence[float] = (),
    top_k: int | Sequence[int] = (),
    sign: Literal["positive", "both"] | None = None,
    repeats: int = 20,
    shared: float | None = None,
    stratify: str | None = None,
    group: str | None = None,
    node_metric: Literal["degree", "strength", "betweenness", "clustering"]
    | Sequence[Literal["degree", "strength", "betweenness", "clustering"]] = ("degree",),
    betweenness_sources: int = 200,
    top_share: float = 0.1,
    null_repeats: int | None = None,
    min_samples: int = 4,
    max_edges: int = 100000000,
    seed: int = 0,
) -> Artifact:
    """Measure how well networks from two halves of the samples agree, for each candidate.

    Each of `candidates` takes an array of rows x samples, with the rows in the order of their ids,
    and gives an adjacency matrix, a networkx graph or a `Network`. Each of `node_functions` takes
    a `Network` and gives a number for each row. Both are called from several threads at once.

    Args:
        name: Name of the result.
        replace: Overwrite another result of its name.
        method: A measure to try: pearson, spearman, kendall, bicor, gaussian, dcor, mi,
            whitened-pearson, whitened-spearman, whitened-bicor, whitened-gaussian.  [default:
            pearson and spearman; with no cut-off, the default network too]
        density: A share of all pairs to try.  [default, with no other cut-off: 0.001, 0.003,
            0.01, 0.03; denser for few genes]
        min_r: A least correlation to try.
        top_k: A number of partners for each gene to try.
        sign: The sign of every candidate.  [default: both with min_r=, otherwise positive]
        repeats: Splits of the samples.
        shared: The share of samples that go to both halves.  [default: 0.25 below 50 samples,
            otherwise 0]
        stratify: Keep the balance of this sample trait in every draw.
        group: Samples with the same value, such as a donor's, are not independent. 'sample'
            says that all are.  [default: the replicates that the data and the sample sheet
            show]
        node_metric: A metric of genes to compare between the halves.
        betweenness_sources: Estimate betweenness from paths that start at this many random
            genes. 0: all, exactly.
        top_share: The top share of genes that rank k-similarity compares.
        null_repeats: Splits that are repeated on permuted data.  [default: 5, and 20 below
            1,000 genes]
        min_samples: With missing values: a pair measured together in fewer samples gets no
            edge.
        max_edges: Refuse a selection that would give more edges.
        seed: Seed of the random draws.
    """

def compute_differential(
    store: Store,
    dataset: str | Artifact,
    other: str | Artifact | None = None,
    *,
    orthologs: str | Artifact | None = None,
    name: str | None = None,
    replace: bool = False,
    by: str | None = None,
    level: str | Sequence[str] = (),
    group: str | None = None,
    covariate: str | Sequence[str] = (),
    categorical: str | Sequence[str] = (),
    method: Literal["spearman", "pearson"] = "spearman",
    test: Literal["permutation", "fisher"] = "permutation",
    max_fdr: float = 0.05,
    min_difference: float = 0.0,
    permutations: int = 100,
    max_edges: int = 100000000,
    seed: int = 0,
) -> Artifact:
    """Compare all correlations between two data sets, or two levels of the trait `by` in one.

    `orthologs` pairs the genes of two species, which are then named as in the first.

    Args:
        orthologs: Stored orthologs, which pair the genes of two species.
        name: Name of the result.
        replace: Overwrite another result of its name.
        by: Compare two levels of this trait.
        level: Given twice, the levels to compare; once, that level against all the others.
        group: Samples with the same value, such as a donor's, are not independent. 'sample'
            says that all are.  [default: the replicates that the data and the sample sheet
            show]
        covariate: Hold this trait constant in the tests, such as age. Can be repeated.
        categorical: Take this trait's numbers as names of groups. Can be repeated.
        method: The correlation.
        test: Where the FDR comes from: permuted labels, or Fisher's normal p-values, which are
            quicker but pass many pairs by chance in real data.
        max_fdr: Keep pairs with an FDR, over all pairs, of at most this.
        min_difference: Of those, keep pairs whose r differs by at least this.
        permutations: Permutations of the labels.
        max_edges: Refuse a selection that would give more edges.
        seed: Seed of the random draws.
    """

def compute_embedding(
    store: Store,
    network: str | Artifact,
    *,
    name: str | None = None,
    replace: bool = False,
    method: Literal["spectral", "word2vec"] = "spectral",
    dimensions: int = 64,
    walks: int | None = None,
    walk_length: int = 50,
    window: int = 2,
    negatives: int = 5,
    learning_rate: float = 0.025,
    seed: int = 0,
) -> Artifact:
    """Embed the genes that have an edge, so that genes with the same surroundings lie close.

    Args:
        name: Name of the result.
        replace: Overwrite another result of its name.
        method: Leading eigenvectors, or the random walks of Juxtapose.
        dimensions: Length of a gene's vector.
        walks: word2vec: walks from each gene.  [default: 30,000 in all, but 10 to 1,000 a gene]
        walk_length: word2vec: genes in a walk.
        window: word2vec: steps to either side that are context.
        negatives: word2vec: negative samples a pair.
        learning_rate: word2vec: rate at the start.
        seed: Seed of the random draws.
    """

def compute_enrichment(
    store: Store,
    module_set: str | Artifact | None = None,
    *,
    annotation: str | Artifact,
    genes: Any | None = None,
    background: Any | None = None,
    network: str | Artifact | None = None,
    name: str | None = None,
    replace: bool = False,
    max_fdr: float = 0.05,
    namespace: str | None = None,
    min_term_size: int | None = None,
    max_term_size: int | None = None,
) -> Artifact:
    """Test each module of `module_set`, or the list `genes`, for every term of an annotation.

    The background is the list `background`, or the annotated genes of `network`. By default it is
    those of the modules' own network. For a list it is those of a species' largest network, if
    that has three quarters of the list, and else every annotated gene.

    Args:
        annotation: Which gene has which term.
        name: Name of the result.
        replace: Overwrite another result of its name.
        max_fdr: FDR up to which a term is significant. The others are stored too.
        namespace: Test these terms, or 'all'.  [default: all]
        min_term_size: Test terms with at least this many genes in the background.
        max_term_size: Test terms with at most this many genes in the background.
    """

def compute_evaluation(
    store: Store,
    network: str | Artifact,
    *,
    annotation: str | Artifact,
    modules: str | Artifact | None = None,
    with_: str | Artifact | Sequence[str | Artifact] = (),
    orthologs: str | Artifact | None = None,
    name: str | None = None,
    replace: bool = False,
    method: Literal["learned", "neighbors", "modules", "rwr"]
    | Sequence[Literal["learned", "neighbors", "modules", "rwr"]] = (),
    namespace: str | None = None,
    min_term_size: int = 21,
    max_term_size: int = 999,
    max_terms: int | None = None,
    seed: int = 0,
) -> Artifact:
    """Cross-validate prediction on a network, term by term.

    Args:
        annotation: Which gene has which term.
        modules: A set of modules.  [default: the network's own]
        with_: Further stored data sets to learn from, each if it helps.
        orthologs: Stored orthologs, which pair the genes of two species.
        name: Name of the result.
        replace: Overwrite another result of its name.
        method: A method to test; can be repeated.  [default: learned if there is expression,
            neighbors, rwr; modules with modules=]
        namespace: Test these terms, or 'all'.  [default: biological_process if there are such]
        min_term_size: Test terms with at least this many genes.
        max_term_size: Test terms with at most this many genes.
        max_terms: Test a random sample of this many terms, and hide only one third of the
            genes.
        seed: Seed of the random draws.
    """

def compute_expression(
    store: Store,
    dataset: str | Artifact,
    *,
    genes: Any | None = None,
    housekeeping: Any | None = None,
    name: str | None = None,
    replace: bool = False,
    where: str | None = None,
    pseudobulk: str | Sequence[str] = (),
    filter: bool = True,
    min_expression: float | None = None,
    min_share: float = 0.5,
    normalize: Literal[
        "tmm",
        "median-of-ratios",
        "quantile",
        "median",
        "upper-quartile",
        "housekeeping",
        "cpm",
        "none",
    ]
    | None = None,
    with_zeros: bool = False,
    log: bool | None = None,
    collapse: Literal["highest-mean", "highest-sd", "mean"] | None = None,
    adjust: str | Sequence[str] = (),
    adjust_components: int = 0,
    protect: str | Sequence[str] = (),
    allow_confounded: bool = False,
    categorical: str | Sequence[str] = (),
    biotype: str | Sequence[str] = (),
    min_mean: float | None = None,
    min_sd: float | None = None,
    mean_share: float | None = None,
    sd_share: float | None = None,
    top_variable: int | None = None,
) -> Artifact:
    """Store a data set ready for `compute_network`.

    `genes` lists the genes to keep, and `housekeeping` those to scale the samples by; each is a
    file or a sequence of ids.

    Args:
        name: Name of the result.
        replace: Overwrite another result of its name.
        where: Keep the samples that meet this condition on `sample` and the traits.
        pseudobulk: Sum single cells to a sample for each value of this trait. Can be repeated,
            as for the donor and the cell type.
        filter: Drop the genes that are expressed in too few samples.
        min_expression: The level that counts as expressed.  [default: a CPM of 1 for counts, 1
            for linear values, and anything above the lowest value for logs; with neither this
            nor min_share=, a gene that is well expressed in three samples is kept too]
        min_share: The share of samples that must express a gene. Of single cells, unless this
            is changed: 20 cells, and one in 200.
        normalize: How to make samples comparable.  [default: tmm for values that hold depth]
        with_zeros: Count zeros in a median or upper quartile, as edgeR does.
        log: Take log2(x + 1).  [default: unless the values are logs]
        collapse: Turn an array's probes into one row a gene, by this rule. A probe of several
            genes, or of none, is left out.
        adjust: Regress out this trait, such as a batch. Can be repeated.
        adjust_components: Regress out the first K principal components too.
        protect: Keep this trait's effect while adjusting. Can be repeated.
        allow_confounded: Adjust even if that erases another trait wholly.
        categorical: Take this trait's numbers as names of groups. Can be repeated.
        biotype: Keep genes of this biotype, such as lncRNA. Can be repeated.
        min_mean: Keep genes with at least this mean.
        min_sd: Keep genes with at least this standard deviation.
        mean_share: Keep this share of the genes, by highest mean.
        sd_share: Keep this share of the genes, by highest sd.
        top_variable: Keep the K most variable of the genes that are left.
    """

def compute_merge(
    store: Store,
    networks: Sequence[str | Artifact],
    *,
    name: str | None = None,
    replace: bool = False,
    method: Literal["sum", "mean"] = "sum",
    min_networks: int = 1,
    min_weight: float = 0.0,
) -> Artifact:
    """Merge stored networks.

    Args:
        name: Name of the result.
        replace: Overwrite another result of its name.
        method: An edge's weight: the sum over the networks that support it, or their mean.
        min_networks: Keep edges that this many networks have with the same sign.
        min_weight: Keep edges whose merged weight is at least this strong.
    """

def compute_modules(
    store: Store,
    network: str | Artifact | Sequence[str | Artifact],
    *,
    name: str | None = None,
    replace: bool = False,
    method: Literal["linkage", "wgcna", "leiden", "overlap"] | None = None,
    repeats: int | None = None,
    group: str | None = None,
    resolution: float | None = None,
    max_size: int | None = None,
    min_similarity: float | None = None,
    min_size: int | None = None,
    sign: Literal["positive", "both"] | None = None,
    seed: int = 0,
    power: float | None = None,
    correlation: Literal["pearson", "bicor"] | None = None,
    hybrid: bool | None = None,
    tom: Literal["signed", "unsigned"] | None = None,
    deep_split: int | None = None,
    pam: Literal["branch", "any", "none"] | None = None,
    min_kme: float | None = None,
    reassign: float | None = None,
    merge_height: float | None = None,
    stepwise: bool | None = None,
) -> Artifact:
    """Find and store the modules of a network or a data set, or those that several share.

    Args:
        name: Name of the result.
        replace: Overwrite another result of its name.
        method: Branches of a tree that beat permuted data, WGCNA, Leiden's modularity, or
            GCEN's overlap of neighbours.  [default: the one whose options are given; else
            linkage, or leiden for a network that was not computed from expression]
        repeats: Linkage: draws of the samples, for each module's stability; 0 for none.
            [default: 10]
        group: Samples with the same value, such as a donor's, are not independent. 'sample'
            says that all are.  [default: the replicates that the data and the sample sheet
            show]
        resolution: Leiden: use this one resolution; higher gives smaller modules.  [default: 1,
            and again within each module that is too large or falls apart]
        max_size: Leiden: divide modules of more genes.  [default, with no resolution=: 500]
        min_similarity: Overlap: link the genes whose similarity is above this.  [default: 0.5]
        min_size: Leave out modules of fewer genes.  [default: 5 for linkage, 20 for WGCNA, 3
            for Leiden, 2 for overlap]
        sign: Whether opposed genes may share a module: not in linkage.  [default: positive for
            Leiden, both for WGCNA and overlap]
        seed: Seed of the random draws.
        power: WGCNA: the soft threshold.  [default: the lowest that gives a scale-free network]
        correlation: WGCNA: the correlation.  [default: pearson]
        hybrid: WGCNA: with sign="positive", the signed hybrid network.
        tom: WGCNA: whether paths of opposite signs cancel in the overlap.  [default: signed;
            for a consensus, unsigned]
        deep_split: WGCNA: higher gives smaller modules.  [default: 2]
        pam: WGCNA: the modules that a gene left over by the cut may join.  [default: branch]
        min_kme: WGCNA: take genes of a lower kME out of their module.  [default: 0.3; for a
            consensus, 0.2]
        reassign: WGCNA: move a gene to a module where its p-value is smaller by this factor.
            [default: 1e-06]
        merge_height: WGCNA: merge modules whose eigengenes correlate above 1 - H.  [default:
            0.15]
        stepwise: WGCNA: cut and merge as its step-by-step tutorial does, with no use of kME.
    """

@overload
def compute_network(
    store: Store,
    dataset: str | Artifact | Sequence[str | Artifact] = (),
    *,
    from_study: str | Artifact | None = None,
    by: None = None,
    level: str | Sequence[str] = (),
    name: str | None = None,
    replace: bool = False,
    method: Literal["pearson", "spearman", "kendall", "bicor", "gaussian", "dcor", "mi"]
    | None = None,
    whiten: bool | None = None,
    sign: Literal["positive", "both"] | None = None,
    min_r: float | None = None,
    max_p: float | None = None,
    max_fdr: float | None = None,
    density: float | None = None,
    top_k: int | None = None,
    mutual_rank: float | None = None,
    power: float | None = None,
    p_values: bool = False,
    group: str | None = None,
    min_samples: int = 4,
    max_edges: int = 100000000,
) -> Artifact:
    """Build and store a network. Several data sets give one, from the mean rank of each pair.

    `from_study` takes the method and cut-off that a consistency result recommends, and by default
    its data set.

    With the trait `by`, the result is a dict with a network for each `level`, by default for all.
    A level's samples are stored as a data set, which like its network is named `<name>_<level>`.

    Args:
        name: Name of the result.
        replace: Overwrite another result of its name.
        method: The measure, with no step added.  [default: whitened gaussian; with a cut-off on
            r or p, spearman (of single cells: the cosine of their leading components; with such
            a cut-off, pearson)]
        whiten: Damp the strongest components of the data, so that they do not make every edge.
        sign: Keep positive weights only, or rank by absolute value.  [default: both with
            min_r=, max_p= or max_fdr=, otherwise positive]
        min_r: Keep pairs at least this strong.
        max_p: Keep pairs with a p-value of at most this.
        max_fdr: Keep pairs with an FDR, over all pairs, of at most this.
        density: Keep the strongest pairs, this share of all.
        top_k: Keep each gene's K strongest partners.  [default, with no other selector: 100]
        mutual_rank: Keep pairs whose ranks of each other have a geometric mean of at most this.
        power: Soft threshold: store sign(r) x abs(r)^B as the weight.
        p_values: Fill p_value and fdr without selecting by them.
        group: Samples with the same value, such as a donor's, are not independent. 'sample'
            says that all are.  [default: the replicates that the data and the sample sheet
            show]
        min_samples: With missing values: a pair measured together in fewer samples gets no
            edge.
        max_edges: Refuse a selection that would give more edges.
    """

@overload
def compute_network(
    store: Store,
    dataset: str | Artifact | Sequence[str | Artifact] = (),
    *,
    from_study: str | Artifact | None = None,
    by: str,
    level: str | Sequence[str] = (),
    name: str | None = None,
    replace: bool = False,
    method: Literal["pearson", "spearman", "kendall", "bicor", "gaussian", "dcor", "mi"]
    | None = None,
    whiten: bool | None = None,
    sign: Literal["positive", "both"] | None = None,
    min_r: float | None = None,
    max_p: float | None = None,
    max_fdr: float | None = None,
    density: float | None = None,
    top_k: int | None = None,
    mutual_rank: float | None = None,
    power: float | None = None,
    p_values: bool = False,
    group: str | None = None,
    min_samples: int = 4,
    max_edges: int = 100000000,
) -> dict[str, Artifact]:
    """Build and store a network. Several data sets give one, from the mean rank of each pair.

    `from_study` takes the method and cut-off that a consistency result recommends, and by default
    its data set.

    With the trait `by`, the result is a dict with a network for each `level`, by default for all.
    A level's samples are stored as a data set, which like its network is named `<name>_<level>`.

    Args:
        name: Name of the result.
        replace: Overwrite another result of its name.
        method: The measure, with no step added.  [default: whitened gaussian; with a cut-off on
            r or p, spearman (of single cells: the cosine of their leading components; with such
            a cut-off, pearson)]
        whiten: Damp the strongest components of the data, so that they do not make every edge.
        sign: Keep positive weights only, or rank by absolute value.  [default: both with
            min_r=, max_p= or max_fdr=, otherwise positive]
        min_r: Keep pairs at least this strong.
        max_p: Keep pairs with a p-value of at most this.
        max_fdr: Keep pairs with an FDR, over all pairs, of at most this.
        density: Keep the strongest pairs, this share of all.
        top_k: Keep each gene's K strongest partners.  [default, with no other selector: 100]
        mutual_rank: Keep pairs whose ranks of each other have a geometric mean of at most this.
        power: Soft threshold: store sign(r) x abs(r)^B as the weight.
        p_values: Fill p_value and fdr without selecting by them.
        group: Samples with the same value, such as a donor's, are not independent. 'sample'
            says that all are.  [default: the replicates that the data and the sample sheet
            show]
        min_samples: With missing values: a pair measured together in fewer samples gets no
            edge.
        max_edges: Refuse a selection that would give more edges.
    """

def compute_prediction(
    store: Store,
    network: str | Artifact,
    *,
    annotation: str | Artifact,
    modules: str | Artifact | None = None,
    with_: str | Artifact | Sequence[str | Artifact] = (),
    orthologs: str | Artifact | None = None,
    name: str | None = None,
    replace: bool = False,
    method: Literal["learned", "neighbors", "modules", "rwr"] | None = None,
    max_fdr: float | None = None,
    top: int | None = None,
    min_precision: float = 0.0,
    max_term_size: int = 999,
    unannotated: bool = False,
) -> Artifact:
    """Predict terms of an annotation for the genes of a network.

    `modules` is the set that votes under `method="modules"`, by default the network's own.

    Args:
        annotation: Which gene has which term.
        modules: A set of modules.  [default: the network's own]
        with_: Further stored data sets to learn from, each if it helps.
        orthologs: Stored orthologs, which pair the genes of two species.
        name: Name of the result.
        replace: Overwrite another result of its name.
        method: A model learned from the expression; or the vote of a gene's neighbours, its
            module or a random walk.  [default: learned; neighbors with max_fdr=, or if there is
            no expression]
        max_fdr: Keep terms up to this FDR; for neighbors and modules.  [default: 0.05]
        top: Keep this many terms a gene.  [default: all that pass; 20 for rwr]
        min_precision: Keep terms from this precision up.
        max_term_size: Leave out terms that more of the network's genes have.
        unannotated: Predict only for genes that have no annotation.
    """

def compute_preservation(
    store: Store,
    module_set: str | Artifact,
    dataset: str | Artifact,
    *,
    reference: str | Artifact | None = None,
    orthologs: str | Artifact | None = None,
    name: str | None = None,
    replace: bool = False,
    permutations: int = 100,
    sign: Literal["positive", "both"] = "both",
    max_size: int = 1000,
    seed: int = 0,
) -> Artifact:
    """Test a set of modules in `dataset`.

    `reference` is the data set that they come from, by default that of their network.
    `orthologs` pairs its genes with those of another species.

    Args:
        orthologs: Stored orthologs, which pair the genes of two species.
        name: Name of the result.
        replace: Overwrite another result of its name.
        permutations: Random gene sets a module, for Zsummary. The p-value takes more as it
            needs them.
        sign: Count only positive correlations as adjacency, or negative ones too.
        max_size: Judge a larger module by this many of its genes, drawn at random.
        seed: Seed of the random draws.
    """

def compute_qc(
    store: Store,
    dataset: str | Artifact,
    *,
    name: str | None = None,
    replace: bool = False,
    components: int = 10,
    outlier_z: float = 5.0,
    categorical: str | Sequence[str] = (),
    group: str | None = None,
) -> Artifact:
    """Check a data set's samples, raw or normalised.

    Args:
        name: Name of the result.
        replace: Overwrite another result of its name.
        components: The principal components to keep.
        outlier_z: A sample is an outlier if its distance from the nearest ones has a robust z
            above this.
        categorical: Take this trait's numbers as names of groups. Can be repeated.
        group: Samples with the same value, such as a donor's, are not independent. 'sample'
            says that all are.  [default: the replicates that the data and the sample sheet
            show]
    """

def compute_ranking(
    store: Store,
    network: str | Artifact,
    genes: Any,
    *,
    name: str | None = None,
    replace: bool = False,
    restart: float = 0.5,
    weighted: bool = True,
    seed_weights: bool = True,
) -> Artifact:
    """Walk from the seed `genes`: a file, a sequence of ids, or a mapping of id to weight.

    Args:
        name: Name of the result.
        replace: Overwrite another result of its name.
        restart: The chance of going back to a seed at each step. Lower reaches further.
        weighted: Follow edges in proportion to their absolute weights.
        seed_weights: Use the weights in the gene list, if it has any.
    """

def compute_shuffle(
    store: Store,
    network: str | Artifact,
    *,
    name: str | None = None,
    replace: bool = False,
    swaps: int = 10,
    seed: int = 0,
) -> Artifact:
    """Rewire a network at random.

    Args:
        name: Name of the result.
        replace: Overwrite another result of its name.
        swaps: Times that an edge is swapped, on average.
        seed: Seed of the random draws.
    """

def compute_similarity(
    store: Store,
    networks: Sequence[str | Artifact] = (),
    *,
    orthologs: str | Artifact | None = None,
    name: str | None = None,
    replace: bool = False,
    shared_genes: bool = False,
) -> Artifact:
    """Store the edge similarity of every pair of `networks`, by default of all in the store.

    Pairs that are already stored stay, unless `replace` is set.

    Args:
        orthologs: Stored orthologs, which pair the genes of two species.
        name: Name of the result.
        replace: Overwrite another result of its name.
        shared_genes: Compare only edges among genes that both networks have.
    """

def compute_statistics(
    store: Store, network: str | Artifact, *, name: str | None = None, replace: bool = False
) -> Artifact:
    """Store a network's components, clustering and other statistics, whole and by gene.

    Args:
        name: Name of the result.
        replace: Overwrite another result of its name.
    """

def compute_subnetwork(
    store: Store,
    network: str | Artifact,
    genes: Any,
    *,
    name: str | None = None,
    replace: bool = False,
    edges: Literal["touching", "within"] = "touching",
) -> Artifact:
    """Store the edges at the `genes`, a file or a sequence of ids, as a network of their own.

    Args:
        name: Name of the result.
        replace: Overwrite another result of its name.
        edges: Keep the edges with a listed gene at either end, or at both.
    """

def compute_support(
    store: Store,
    network: str | Artifact,
    *,
    name: str | None = None,
    replace: bool = False,
    repeats: int = 100,
    stratify: str | None = None,
    group: str | None = None,
    seed: int = 0,
) -> Artifact:
    """Build the network again from bootstrap draws of its samples, and store each edge's share,
    with its FDR against permuted data that go through the same steps.

    Args:
        name: Name of the result.
        replace: Overwrite another result of its name.
        repeats: Bootstrap draws of the samples.
        stratify: Keep the balance of this sample trait in every draw.
        group: Samples with the same value, such as a donor's, are not independent. 'sample'
            says that all are.  [default: the replicates that the data and the sample sheet
            show]
        seed: Seed of the random draws.
    """

def compute_traits(
    store: Store,
    module_set: str | Artifact,
    dataset: str | Artifact | None = None,
    *,
    name: str | None = None,
    replace: bool = False,
    trait: str | Sequence[str] = (),
    categorical: str | Sequence[str] = (),
    group: str | None = None,
    covariate: str | Sequence[str] = (),
    survival: str | Sequence[str] = (),
    event: str | Sequence[str] = (),
) -> Artifact:
    """Summarise each module in a data set, by default its own, and test it against the traits.

    Args:
        name: Name of the result.
        replace: Overwrite another result of its name.
        trait: Test this trait. Can be repeated.  [default: all that can be]
        categorical: Take this trait's numbers as names of groups. Can be repeated.
        group: Samples with the same value, such as a donor's, are not independent. 'sample'
            says that all are.  [default: the replicates that the data and the sample sheet
            show]
        covariate: Hold this trait constant in the tests, such as age. Can be repeated.
        survival: Test this follow-up time by Cox regression. Can be repeated, each with its
            event=.  [default: times that are named like their event, as OS_MONTHS and OS_STATUS
            are]
        event: The trait that says whether a follow-up ended in the event. TRAIT=VALUE names the
            value that does.
    """

def demo(store: Store, *, replace: bool = False) -> Run:
    """`run` on the GEUVADIS counts under the name `demo`; then, on its most variable genes, a
    consistency test and an alignment of the women's network with the men's.

    Args:
        replace: Overwrite another result of its name.
    """

def describe_artifact(store: Store, artifact: str | Artifact) -> str:
    """What `netstore show` prints of an artifact, which can also be given as NAME or KIND/NAME."""

def export_artifact(
    store: Store,
    artifact: str | Artifact,
    output: str | PathLike[str],
    *,
    replace: bool = False,
    modules: str | Artifact | Sequence[str | Artifact] = (),
    format: Literal[
        "tsv", "csv", "json", "parquet", "xlsx", "graphml", "cytoscape", "gmt", "gcen", "word2vec"
    ]
    | None = None,
    table: str | None = None,
    wide: bool | None = None,
    attributes: bool = False,
    module: str | None = None,
) -> Path:
    """Write an artifact, which can also be given as NAME or KIND/NAME, to a file.

    Args:
        output: Where to write.
        replace: Overwrite the output.
        modules: A set of modules to put on the nodes. Those of the network if not given.
        format: The format, if the file's ending does not name it.
        table: Which of the result's tables, such as nodes. Its main one if not given.
        wide: A matrix in place of a row a value. Expression is wide unless table= is given.
        attributes: Put symbols and other gene attributes into a matrix.
        module: Of a network, only this module's genes and the edges among them.
    """

def export_query(
    store: Store,
    query: str,
    output: str | PathLike[str],
    arguments: Sequence[Any] | Mapping[str, Any] | None = None,
    *,
    format: str | None = None,
    replace: bool = False,
) -> Path:
    """Stream a query's rows to a file, in `format` or the one that its ending names.

    Args:
        output: Where to write.
        replace: Overwrite the output.
    """

def export_store(store: Store, output: str | PathLike[str], *, replace: bool = False) -> Path:
    """Write `output/TABLE/ARTIFACT.parquet` for every table of every artifact.

    With `replace`, the Parquet files of an earlier export there give way. Nothing else is touched.

    Args:
        output: Where to write.
        replace: Overwrite the output.
    """

def ingest_annotation(
    store: Store,
    file: Any,
    *,
    orthologs: str | Artifact | None = None,
    species: str | None = None,
    name: str | None = None,
    replace: bool = False,
    pathways: Any | None = None,
    term_names: Any | None = None,
    terms: Any | None = None,
    drop_terms: Any | None = None,
    header: bool | None = None,
    worksheet: str | None = None,
    gene_column: str | None = None,
    term_column: str | None = None,
    layout: Literal["table", "associations", "gmt"] | None = None,
    ontology: str | PathLike[str] | None = None,
    evidence: str | Sequence[str] = (),
    drop_evidence: str | Sequence[str] = (),
    namespace: str | Sequence[str] = (),
) -> Artifact:
    """Store which gene has which term, from a path or a table in memory.

    With `orthologs`, the terms are stored for the genes of another `species` in those.

    Args:
        orthologs: Stored orthologs, which pair the genes of two species.
        name: Name of the result.
        replace: Overwrite another result of its name.
        pathways: A table of K number, pathway and name: turns K numbers to pathways.
        term_names: A table of term and name.
        terms: Keep only the terms in this list.
        drop_terms: Drop the terms in this list.
        header: Whether the first row holds names. Found if not given.
        worksheet: The sheet of a workbook to read.
        gene_column: The column of gene ids, by name or number. Found if not given.
        term_column: The column of terms, such as eggNOG-mapper's KEGG_ko. Found if not given.
        layout: Associations are a gene and its terms on each line. Found if not given.
        ontology: An OBO file: names the terms and adds their ancestors.
        evidence: Keep only these evidence codes.
        drop_evidence: Drop these evidence codes, such as IEA. ND is dropped unless kept.
        namespace: Keep only terms of this namespace, such as biological_process.
    """

def ingest_expression(
    store: Store,
    files: Any,
    *,
    name: str | None = None,
    replace: bool = False,
    samples: Any | None = None,
    transcripts: Any | None = None,
    header: bool | None = None,
    worksheet: str | None = None,
    decimal: Literal["point", "comma"] | None = None,
    unit: Literal["counts", "linear", "log"] | None = None,
    species: str | None = None,
    transpose: bool | None = None,
    duplicates: Literal["refuse", "sum", "mean", "highest"] = "refuse",
    gene_column: str | None = None,
    as_attribute: str | Sequence[str] = (),
    as_sample: str | Sequence[str] = (),
    quantity: str | None = None,
    strand: Literal["unstranded", "forward", "reverse"] | None = None,
    shared_genes: bool = False,
    cells: bool | None = None,
    layer: str | None = None,
) -> Artifact:
    """Store a matrix of genes x samples, or of genes x single cells.

    `files` is a path, a table in memory, an AnnData or an `Expression`, or a list of them to put
    side by side. `samples` and `transcripts` may also be tables. If only `samples` has
    changed, `replace` keeps the matrix and changes its traits, as `ingest_samples` would.

    Args:
        name: Name of the result.
        replace: Overwrite another result of its name.
        samples: A sample sheet of traits, joined by sample name.
        transcripts: A GTF, GFF3 or transcript-gene table by which to sum transcripts.
        header: Whether the first row holds names. Found if not given.
        worksheet: The sheet of a workbook to read.
        decimal: The decimal mark, for a file in which 1,234 could be read both ways.
        unit: What the values are; linear is TPM, FPKM or intensity. Inferred if not given.
        species: The species, for work across species.
        transpose: Whether samples are in rows. Found if not given.
        duplicates: What to do with rows of one id; highest keeps the row of highest mean.
        gene_column: The column of gene ids, by name or number. Found if not given.
        as_attribute: A column that describes genes and is no sample.
        as_sample: A column that is a sample, whatever its name.
        quantity: Where a sample has several columns, the one to take: counts (if there), tpm,
            fpkm or another that the header names.
        strand: The column to take from STAR's files. Chosen from the counts if not given.
        shared_genes: Keep the genes that all files have, where they differ.
        cells: Whether the samples are single cells. Found if not given.
        layer: What to read of an h5ad file: X, raw or a layer.
    """

def ingest_genes(
    store: Store,
    file: Any,
    *,
    name: str | None = None,
    replace: bool = False,
    header: bool | None = None,
    worksheet: str | None = None,
    gene_column: str | None = None,
    species: str | None = None,
) -> Artifact:
    """Store genes' symbols, biotypes, positions and other ids, from a path or a table in memory.

    Args:
        name: Name of the result.
        replace: Overwrite another result of its name.
        header: Whether the first row holds names. Found if not given.
        worksheet: The sheet of a workbook to read.
        gene_column: The column of gene ids, by name or number. Found if not given.
        species: The species, for work across species.
    """

def ingest_modules(
    store: Store,
    file: Any,
    *,
    network: str | Artifact | None = None,
    name: str | None = None,
    replace: bool = False,
    header: bool | None = None,
    worksheet: str | None = None,
    gene_column: str | None = None,
    module_column: str | None = None,
    layout: Literal["table", "lines", "gmt"] | None = None,
    unassigned: str | Sequence[str] = (),
) -> Artifact:
    """Store modules that were found elsewhere, from a path or a table in memory.

    `network` is the stored network that they divide, if any.

    Args:
        name: Name of the result.
        replace: Overwrite another result of its name.
        header: Whether the first row holds names. Found if not given.
        worksheet: The sheet of a workbook to read.
        gene_column: The column of gene ids, by name or number. Found if not given.
        module_column: The column of modules, by name or number. Found if not given.
        layout: With lines, each line is a module. Found if not given.
        unassigned: The label of genes in no module; grey, -1 and WGCNA's 0 if not given.
    """

def ingest_network(
    store: Store,
    file: Any,
    *,
    name: str | None = None,
    replace: bool = False,
    nodes: Any | None = None,
    header: bool | None = None,
    worksheet: str | None = None,
    decimal: Literal["point", "comma"] | None = None,
    species: str | None = None,
    layout: Literal["edges", "matrix"] | None = None,
    gene_columns: str | Sequence[str] = (),
    weight_column: str | None = None,
    min_weight: float | None = None,
    duplicates: Literal["refuse", "mean", "highest"] = "refuse",
) -> Artifact:
    """Store an undirected network, from a path, a table in memory or a networkx graph.

    Args:
        name: Name of the result.
        replace: Overwrite another result of its name.
        nodes: A list of genes to include even if they have no edge.
        header: Whether the first row holds names. Found if not given.
        worksheet: The sheet of a workbook to read.
        decimal: The decimal mark, for a file in which 1,234 could be read both ways.
        species: The species, for work across species.
        layout: An edge list or an adjacency matrix. Found if not given.
        gene_columns: The two columns of genes; give it twice. Found if not given.
        weight_column: The column, or GraphML key, of weights. Found if not given.
        min_weight: Keep edges whose absolute weight is at least this.
        duplicates: What to do with a pair that has several weights; highest is by absolute
            value.
    """

def ingest_orthologs(
    store: Store,
    file: Any,
    *,
    name: str | None = None,
    replace: bool = False,
    header: bool | None = None,
    worksheet: str | None = None,
    gene_columns: str | Sequence[str] = (),
    species: str | Sequence[str] = (),
    family_column: str | None = None,
    species_column: str | None = None,
) -> Artifact:
    """Store pairs of orthologous genes, from a path or a table in memory.

    Args:
        name: Name of the result.
        replace: Overwrite another result of its name.
        header: Whether the first row holds names. Found if not given.
        worksheet: The sheet of a workbook to read.
        gene_columns: A column of genes; give it for each species. Found if not given.
        species: The species of each column of genes, in order; or those to keep of a table with
            a row a gene.  [default: its header; all]
        family_column: With a row a gene: the column of families. Found if not given.
        species_column: With a row a gene: the column of species. Found if not given.
    """

def ingest_samples(
    store: Store,
    file: Any,
    *,
    dataset: str | Artifact,
    replace: bool = False,
    header: bool | None = None,
    worksheet: str | None = None,
    decimal: Literal["point", "comma"] | None = None,
    sample_column: str | None = None,
) -> Artifact:
    """Add or correct the traits of a matrix, and of every data set that was made from it.

    `file` is a path or a table in memory, and `dataset` any of those data sets. Changing a stored
    value needs `replace`. An empty cell or a null leaves the stored value, and "NA" clears it.
    Only results that used a changed trait go stale.

    Args:
        replace: Overwrite another result of its name.
        header: Whether the first row holds names. Found if not given.
        worksheet: The sheet of a workbook to read.
        decimal: The decimal mark, for a file in which 1,234 could be read both ways.
        sample_column: The column of sample names, by name or number. Found if not given.
    """

def list_artifacts(store: Store, kind: str | None = None) -> Table:
    """One row an artifact, oldest first, with the first few figures of its summary."""

def plot_alignment(
    store: Store,
    alignment: str | Artifact | None = None,
    *,
    top: int = 20,
    output: str | PathLike[str] | None = None,
    replace: bool = False,
    dpi: int = 200,
) -> Figure:
    """Each pair's distance beside its null, and how many held-out genes found their match.

    Args:
        top: Rows to show.
        output: Where to write.
        replace: Overwrite the output.
        dpi: Dots an inch, of a PNG.
    """

def plot_auroc(
    store: Store,
    evaluations: str | Artifact | Sequence[str | Artifact] = (),
    *,
    output: str | PathLike[str] | None = None,
    replace: bool = False,
    dpi: int = 200,
) -> Figure:
    """AUROC beside its two nulls: term by term for one evaluation, and the means for several.

    Args:
        output: Where to write.
        replace: Overwrite the output.
        dpi: Dots an inch, of a PNG.
    """

def plot_biclusters(
    store: Store,
    biclusters: str | Artifact | None = None,
    *,
    output: str | PathLike[str] | None = None,
    replace: bool = False,
    dpi: int = 200,
) -> Figure:
    """The distances between the genes of two aligned networks, in the order of their clusters.

    Args:
        output: Where to write.
        replace: Overwrite the output.
        dpi: Dots an inch, of a PNG.
    """

def plot_consistency(
    store: Store,
    study: str | Artifact | None = None,
    *,
    output: str | PathLike[str] | None = None,
    replace: bool = False,
    dpi: int = 200,
) -> Figure:
    """How far the halves' networks agree, beside permuted data; and how many genes they cover.

    Args:
        output: Where to write.
        replace: Overwrite the output.
        dpi: Dots an inch, of a PNG.
    """

def plot_degree(
    store: Store,
    networks: str | Artifact | Sequence[str | Artifact] = (),
    *,
    output: str | PathLike[str] | None = None,
    replace: bool = False,
    dpi: int = 200,
) -> Figure:
    """The degree distribution of these networks, or of all.

    Args:
        output: Where to write.
        replace: Overwrite the output.
        dpi: Dots an inch, of a PNG.
    """

def plot_dendrogram(
    store: Store,
    module_set: str | Artifact | None = None,
    *,
    output: str | PathLike[str] | None = None,
    replace: bool = False,
    dpi: int = 200,
) -> Figure:
    """The tree of the genes, with each gene's module in colour beneath it.

    Args:
        output: Where to write.
        replace: Overwrite the output.
        dpi: Dots an inch, of a PNG.
    """

def plot_eigengene(
    store: Store,
    trait_study: str | Artifact,
    module: str | int,
    trait: str | None = None,
    *,
    output: str | PathLike[str] | None = None,
    replace: bool = False,
    dpi: int = 200,
) -> Figure:
    """A module's eigengene by group, against a number, or as survival curves.

    The trait is by default the one that the module follows most clearly.

    Args:
        output: Where to write.
        replace: Overwrite the output.
        dpi: Dots an inch, of a PNG.
    """

def plot_embedding(
    store: Store,
    embedding: str | Artifact | None = None,
    *,
    modules: str | Artifact | None = None,
    projection: Literal["pca", "tsne"] = "pca",
    output: str | PathLike[str] | None = None,
    replace: bool = False,
    dpi: int = 200,
) -> Figure:
    """Every gene's vector in two dimensions, with some modules in colour.

    Args:
        modules: A set of modules.  [default: the network's own]
        projection: How the vectors are flattened. t-SNE parts modules better, and is far
            slower.
        output: Where to write.
        replace: Overwrite the output.
        dpi: Dots an inch, of a PNG.
    """

def plot_enrichment(
    store: Store,
    enrichment: str | Artifact | None = None,
    *,
    module: str | int | None = None,
    top: int = 20,
    output: str | PathLike[str] | None = None,
    replace: bool = False,
    dpi: int = 200,
) -> Figure:
    """The strongest term of each module, then the second of each, ...; or those of one module.

    `module` names that module.

    Args:
        top: Rows to show.
        output: Where to write.
        replace: Overwrite the output.
        dpi: Dots an inch, of a PNG.
    """

def plot_gene(
    store: Store,
    trait_study: str | Artifact,
    gene: str,
    trait: str | None = None,
    *,
    output: str | PathLike[str] | None = None,
    replace: bool = False,
    dpi: int = 200,
) -> Figure:
    """A gene's expression in each sample, and against a trait.

    The trait is by default the one that the gene follows most clearly.

    Args:
        output: Where to write.
        replace: Overwrite the output.
        dpi: Dots an inch, of a PNG.
    """

def plot_heatmap(
    store: Store,
    trait_study: str | Artifact,
    module: str | int,
    trait: str | None = None,
    *,
    top: int = 30,
    output: str | PathLike[str] | None = None,
    replace: bool = False,
    dpi: int = 200,
) -> Figure:
    """The expression of a module's genes above its eigengene, with the samples in a trait's order.

    The trait is by default the one that the module follows most clearly.

    Args:
        top: Genes to show, by kME. Over 60 are not named.
        output: Where to write.
        replace: Overwrite the output.
        dpi: Dots an inch, of a PNG.
    """

def plot_levels(
    store: Store,
    trait_study: str | Artifact,
    trait: str,
    *,
    top: int = 20,
    output: str | PathLike[str] | None = None,
    replace: bool = False,
    dpi: int = 200,
) -> Figure:
    """Modules against the levels of one trait, each level against the rest.

    Args:
        top: Rows to show.
        output: Where to write.
        replace: Overwrite the output.
        dpi: Dots an inch, of a PNG.
    """

def plot_module(
    store: Store,
    module_set: str | Artifact,
    module: str | int,
    *,
    top: int = 30,
    output: str | PathLike[str] | None = None,
    replace: bool = False,
    dpi: int = 200,
) -> Figure:
    """A module's hubs and their edges, marking those with its top term.

    Args:
        top: Genes to show.
        output: Where to write.
        replace: Overwrite the output.
        dpi: Dots an inch, of a PNG.
    """

def plot_neighbors(
    store: Store,
    network: str | Artifact,
    gene: str,
    *,
    modules: str | Artifact | None = None,
    top: int = 30,
    output: str | PathLike[str] | None = None,
    replace: bool = False,
    dpi: int = 200,
) -> Figure:
    """A gene, its strongest neighbours and the edges among them, coloured by module.

    Args:
        modules: A set of modules.  [default: the network's own]
        top: Genes to show.
        output: Where to write.
        replace: Overwrite the output.
        dpi: Dots an inch, of a PNG.
    """

def plot_predictions(
    store: Store,
    prediction: str | Artifact,
    gene: str,
    *,
    top: int = 20,
    output: str | PathLike[str] | None = None,
    replace: bool = False,
    dpi: int = 200,
) -> Figure:
    """A gene's predicted terms, each with its precision and with what a guess would reach.

    Args:
        top: Rows to show.
        output: Where to write.
        replace: Overwrite the output.
        dpi: Dots an inch, of a PNG.
    """

def plot_preservation(
    store: Store,
    preservation: str | Artifact | None = None,
    *,
    top: int = 20,
    output: str | PathLike[str] | None = None,
    replace: bool = False,
    dpi: int = 200,
) -> Figure:
    """Each module's cohesion, Zsummary and median rank; of many, the best and the worst.

    Args:
        top: Rows to show.
        output: Where to write.
        replace: Overwrite the output.
        dpi: Dots an inch, of a PNG.
    """

def plot_qc(
    store: Store,
    qc: str | Artifact | None = None,
    *,
    color: str | None = None,
    output: str | PathLike[str] | None = None,
    replace: bool = False,
    dpi: int = 200,
) -> Figure:
    """The first two components, what the components follow, library sizes and outliers.

    Samples are coloured by the trait `color`; by default, by the one that explains most of them.
    Of single cells it shows their totals, numbers of genes and mitochondrial shares.

    Args:
        output: Where to write.
        replace: Overwrite the output.
        dpi: Dots an inch, of a PNG.
    """

def plot_rewiring(
    store: Store,
    differential: str | Artifact | None = None,
    *,
    top: int = 20,
    output: str | PathLike[str] | None = None,
    replace: bool = False,
    dpi: int = 200,
) -> Figure:
    """The genes whose correlations differ most between two groups, and the scores of all.

    Args:
        top: Rows to show.
        output: Where to write.
        replace: Overwrite the output.
        dpi: Dots an inch, of a PNG.
    """

def plot_significance(
    store: Store,
    trait_study: str | Artifact,
    module: str | int,
    trait: str | None = None,
    *,
    output: str | PathLike[str] | None = None,
    replace: bool = False,
    dpi: int = 200,
) -> Figure:
    """How closely each gene of a module follows a trait, against its kME.

    The trait is by default the one that the module follows most clearly.

    Args:
        output: Where to write.
        replace: Overwrite the output.
        dpi: Dots an inch, of a PNG.
    """

def plot_similarity(
    store: Store,
    networks: Sequence[str | Artifact] = (),
    *,
    measure: Literal["adjusted_jaccard", "global_jaccard", "weighted_jaccard", "distance"]
    | None = None,
    output: str | PathLike[str] | None = None,
    replace: bool = False,
    dpi: int = 200,
) -> Figure:
    """A heat map of how alike each two networks are, with alike ones side by side.

    Args:
        measure: What to show.  [default: adjusted_jaccard; distance if only aligned]
        output: Where to write.
        replace: Overwrite the output.
        dpi: Dots an inch, of a PNG.
    """

def plot_soft_threshold(
    store: Store,
    module_set: str | Artifact | None = None,
    *,
    output: str | PathLike[str] | None = None,
    replace: bool = False,
    dpi: int = 200,
) -> Figure:
    """How nearly scale-free each power makes WGCNA's network, and how well connected.

    Args:
        output: Where to write.
        replace: Overwrite the output.
        dpi: Dots an inch, of a PNG.
    """

def plot_traits(
    store: Store,
    trait_study: str | Artifact | None = None,
    *,
    top: int = 20,
    output: str | PathLike[str] | None = None,
    replace: bool = False,
    dpi: int = 200,
) -> Figure:
    """The correlation of eigengenes with traits: the modules and traits with the lowest p.

    Args:
        top: Rows to show.
        output: Where to write.
        replace: Overwrite the output.
        dpi: Dots an inch, of a PNG.
    """

def recommend(store: Store, study: str | Artifact) -> Recommendation:
    """The outcome of a stored consistency result."""

def run(
    store: Store,
    matrix: Any,
    *,
    name: str | None = None,
    annotation: Artifact | Any | None = None,
    gene_table: Sequence[Any] | Any | None = None,
    replace: bool = False,
    samples: Any | None = None,
    group: str | None = None,
    categorical: str | Sequence[str] = (),
    seed: int = 0,
    by: str | None = None,
    keep_probes: bool = False,
    report: bool = True,
    header: bool | None = None,
    worksheet: str | None = None,
    decimal: Literal["point", "comma"] | None = None,
    unit: Literal["counts", "linear", "log"] | None = None,
    species: str | None = None,
    transpose: bool | None = None,
    duplicates: Literal["refuse", "sum", "mean", "highest"] = "refuse",
    gene_column: str | None = None,
    as_attribute: str | Sequence[str] = (),
    as_sample: str | Sequence[str] = (),
    transcripts: str | PathLike[str] | None = None,
    quantity: str | None = None,
    strand: Literal["unstranded", "forward", "reverse"] | None = None,
    shared_genes: bool = False,
    cells: bool | None = None,
    layer: str | None = None,
    where: str | None = None,
    pseudobulk: str | Sequence[str] = (),
    filter: bool = True,
    min_expression: float | None = None,
    min_share: float = 0.5,
    normalize: Literal[
        "tmm",
        "median-of-ratios",
        "quantile",
        "median",
        "upper-quartile",
        "housekeeping",
        "cpm",
        "none",
    ]
    | None = None,
    with_zeros: bool = False,
    log: bool | None = None,
    collapse: Literal["highest-mean", "highest-sd", "mean"] | None = None,
    adjust: str | Sequence[str] = (),
    adjust_components: int = 0,
    protect: str | Sequence[str] = (),
    allow_confounded: bool = False,
    biotype: str | Sequence[str] = (),
    min_mean: float | None = None,
    min_sd: float | None = None,
    mean_share: float | None = None,
    sd_share: float | None = None,
    top_variable: int | None = None,
    annotation_header: bool | None = None,
    annotation_worksheet: str | None = None,
    annotation_gene_column: str | None = None,
    term_column: str | None = None,
    layout: Literal["table", "associations", "gmt"] | None = None,
    ontology: str | PathLike[str] | None = None,
    pathways: str | PathLike[str] | None = None,
    term_names: str | PathLike[str] | None = None,
    evidence: str | Sequence[str] = (),
    drop_evidence: str | Sequence[str] = (),
    namespace: str | Sequence[str] = (),
    terms: str | PathLike[str] | None = None,
    drop_terms: str | PathLike[str] | None = None,
    trait: str | Sequence[str] = (),
    covariate: str | Sequence[str] = (),
    survival: str | Sequence[str] = (),
    event: str | Sequence[str] = (),
) -> Run:
    """Ingest a matrix, and take it through every step.

    `annotation` is a file or table of the genes' terms, or a stored annotation. `gene_table` is one
    or a list of tables of genes. The other options are those of `ingest_expression`,
    `ingest_annotation`, `compute_expression` and `compute_traits`; `group`, `categorical` and
    `seed` go to each step that takes them.

    Samples, genes and terms are joined before any heavy work. The matrix as it was read is named
    `<name>_input`, and each result `name`. A step that is up to date is skipped, so a run can be
    resumed. A run that fails replaces nothing.

    In place of `matrix`, a .toml file gives a study: many data sets, and the commands that follow.

    Args:
        name: Name of the result.
        annotation: Which gene has which term.
        replace: Overwrite another result of its name.
        samples: A sample sheet of traits, joined by sample name.
        group: Samples with the same value, such as a donor's, are not independent. 'sample'
            says that all are.  [default: the replicates that the data and the sample sheet
            show]
        categorical: Take this trait's numbers as names of groups. Can be repeated.
        seed: Seed of the random draws.
        by: Also find a network and modules for each level of this trait, such as the cell type:
            NAME_LEVEL.
        keep_probes: Analyse an array's probes, which otherwise become genes if a table maps
            them.
        report: End with an HTML report in the store's folder `reports`.
        header: Whether the first row holds names. Found if not given.
        worksheet: The sheet of a workbook to read.
        decimal: The decimal mark, for a file in which 1,234 could be read both ways.
        unit: What the values are; linear is TPM, FPKM or intensity. Inferred if not given.
        species: The species, for work across species.
        transpose: Whether samples are in rows. Found if not given.
        duplicates: What to do with rows of one id; highest keeps the row of highest mean.
        gene_column: The column of gene ids, by name or number. Found if not given.
        as_attribute: A column that describes genes and is no sample.
        as_sample: A column that is a sample, whatever its name.
        transcripts: A GTF, GFF3 or transcript-gene table by which to sum transcripts.
        quantity: Where a sample has several columns, the one to take: counts (if there), tpm,
            fpkm or another that the header names.
        strand: The column to take from STAR's files. Chosen from the counts if not given.
        shared_genes: Keep the genes that all files have, where they differ.
        cells: Whether the samples are single cells. Found if not given.
        layer: What to read of an h5ad file: X, raw or a layer.
        where: Keep the samples that meet this condition on `sample` and the traits.
        pseudobulk: Sum single cells to a sample for each value of this trait. Can be repeated,
            as for the donor and the cell type.
        filter: Drop the genes that are expressed in too few samples.
        min_expression: The level that counts as expressed.  [default: a CPM of 1 for counts, 1
            for linear values, and anything above the lowest value for logs; with neither this
            nor min_share=, a gene that is well expressed in three samples is kept too]
        min_share: The share of samples that must express a gene. Of single cells, unless this
            is changed: 20 cells, and one in 200.
        normalize: How to make samples comparable.  [default: tmm for values that hold depth]
        with_zeros: Count zeros in a median or upper quartile, as edgeR does.
        log: Take log2(x + 1).  [default: unless the values are logs]
        collapse: Turn an array's probes into one row a gene, by this rule. A probe of several
            genes, or of none, is left out.
        adjust: Regress out this trait, such as a batch. Can be repeated.
        adjust_components: Regress out the first K principal components too.
        protect: Keep this trait's effect while adjusting. Can be repeated.
        allow_confounded: Adjust even if that erases another trait wholly.
        biotype: Keep genes of this biotype, such as lncRNA. Can be repeated.
        min_mean: Keep genes with at least this mean.
        min_sd: Keep genes with at least this standard deviation.
        mean_share: Keep this share of the genes, by highest mean.
        sd_share: Keep this share of the genes, by highest sd.
        top_variable: Keep the K most variable of the genes that are left.
        annotation_header: Whether the first row holds names. Found if not given.
        annotation_worksheet: The sheet of a workbook to read.
        annotation_gene_column: The column of gene ids, by name or number. Found if not given.
        term_column: The column of terms, such as eggNOG-mapper's KEGG_ko. Found if not given.
        layout: Associations are a gene and its terms on each line. Found if not given.
        ontology: An OBO file: names the terms and adds their ancestors.
        pathways: A table of K number, pathway and name: turns K numbers to pathways.
        term_names: A table of term and name.
        evidence: Keep only these evidence codes.
        drop_evidence: Drop these evidence codes, such as IEA. ND is dropped unless kept.
        namespace: Keep only terms of this namespace, such as biological_process.
        terms: Keep only the terms in this list.
        drop_terms: Drop the terms in this list.
        trait: Test this trait. Can be repeated.  [default: all that can be]
        covariate: Hold this trait constant in the tests, such as age. Can be repeated.
        survival: Test this follow-up time by Cox regression. Can be repeated, each with its
            event=.  [default: times that are named like their event, as OS_MONTHS and OS_STATUS
            are]
        event: The trait that says whether a follow-up ended in the event. TRAIT=VALUE names the
            value that does.
    """

def to_networkx(
    store: Store,
    network: str | Artifact,
    *,
    modules: str | Artifact | Sequence[str | Artifact] = (),
) -> Graph:
    """A network as a graph whose nodes have their degree, strength, symbol, biotype and module.

    `modules` are the sets to show, by default those that divide this network.

    Args:
        modules: A set of modules.  [default: the network's own]
    """

def to_sparse(store: Store, network: str | Artifact) -> tuple[csr_array, list[str]]:
    """A network's symmetric matrix of weights, and the genes of its rows and columns."""

def write_report(
    store: Store,
    output: str | PathLike[str],
    networks: str | Artifact | Sequence[str | Artifact] = (),
    *,
    replace: bool = False,
) -> Path:
    """Write the report on a store or, given `networks`, on those and what belongs to them.

    Args:
        output: Where to write.
        replace: Overwrite the output.
    """
