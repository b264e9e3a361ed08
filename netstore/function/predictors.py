"""The predictor of each method, with what the genome rules out."""

import numpy as np
from scipy.sparse import csr_array

from netstore.algorithms.function.calibration import FEWEST_GENES
from netstore.algorithms.function.learned import Learned
from netstore.algorithms.function.nearest import Space
from netstore.algorithms.function.prediction import Counter, Predictor
from netstore.algorithms.function.votes import Ballot, Votes
from netstore.algorithms.function.walk_votes import WalkBallot
from netstore.function.subject import Subject
from netstore.genes.genome import NON_CODING
from netstore.model import Integers, Mapper, Mask
from netstore.parameters.prediction import PredictionParameters

# A term that less of the vote is for is hardly ever right one time in ten.
_LEAST_SHARE = 0.1
# A class of gene that is rarer among the annotated ones has too little say in the precision.
_LEAST_CLASS = 0.1


def learned_model(subject: Subject, parameters: PredictionParameters, mapper: Mapper) -> Learned:
    space = Space(subject.pool[0], subject.memberships, subject.barred)
    wanted, genes = _informative(subject, parameters), np.arange(len(subject.genes))
    return Learned(space, wanted, genes, subject.families, mapper)


def predictor_of(
    subject: Subject, voting: Learned | csr_array | None, parameters: PredictionParameters
) -> Predictor:
    """`voting` is the learned model, the genes x modules, or None for the network's edges."""
    return Predictor(
        _counter(subject, voting, parameters),
        subject.memberships,
        _informative(subject, parameters),
        parameters.top,
        is_rna=subject.genome.classes == NON_CODING,
        needs_protein=subject.namespaces == "molecular_function",
        is_place=subject.namespaces == "cellular_component",
        measured=_of_measured_class(subject),
        model=voting if isinstance(voting, Learned) else None,
    )


def _of_measured_class(subject: Subject) -> Mask:
    """The genes of the classes that are common enough among the annotated to measure precision."""
    classes = subject.genome.classes
    names, counts = np.unique(classes[subject.memberships.first_genes()], return_counts=True)
    enough = min(max(_LEAST_CLASS * counts.sum(), FEWEST_GENES), counts.max())
    return np.isin(classes, names[counts >= enough])


def followed_genes(subject: Subject) -> Integers:
    """For each gene, the one that overlaps it and has its strongest edge, or -1.

    Reads of one are easily counted for the other, and then all of a gene's voters are really those
    of the gene that it follows. None is said to follow an RNA gene of which nothing is known.
    """
    followed, genome = np.full(len(subject.genes), -1), subject.genome
    if not len(genome.a):
        return followed
    pairs = genome.beside(overlapping=True).multiply(subject.graph.adjacency()).tocoo()
    own, other = (subject.memberships.row_of[genes] for genes in pairs.coords)
    leads = np.where(other >= 0, other != own, genome.classes[pairs.col] != NON_CODING)
    kept = np.flatnonzero(leads & (pairs.data > 0))
    kept = kept[np.lexsort((pairs.col[kept], -pairs.data[kept]))]
    genes, strongest = np.unique(pairs.row[kept], return_index=True)
    followed[genes] = pairs.col[kept[strongest]]
    return followed


def without_beside(voters: csr_array, beside: csr_array) -> csr_array:
    return (voters - voters.multiply(beside)).tocsr() if beside.nnz else voters


def _informative(subject: Subject, parameters: PredictionParameters) -> Mask:
    return subject.memberships.term_sizes() <= parameters.max_term_size


def _counter(
    subject: Subject, voting: Learned | csr_array | None, parameters: PredictionParameters
) -> Counter:
    if isinstance(voting, Learned):
        least = _LEAST_SHARE if parameters.top is None else 0
        return lambda genes, _: (voting.votes(genes, least), voting.n_voters(genes))
    graph, memberships, beside = subject.graph, subject.memberships, subject.barred
    if parameters.max_fdr is None:
        wanted = _informative(subject, parameters)
        return WalkBallot(graph.adjacency(), memberships, wanted, parameters.top, beside).count
    # Adding the network's triangles is left to the tasks, which need only some of the rows.
    linked = graph.upper(np.ones(len(graph.edges.a), np.int8)) if voting is None else voting
    turned, ballot = linked.T.tocsr(), Ballot(memberships, parameters.max_fdr)

    def count(genes: Integers, held_out: bool) -> tuple[Votes, Integers]:
        voters = linked[genes] + turned[genes] if voting is None else linked[genes] @ turned
        return ballot.count(genes, without_beside(voters, beside[genes]), held_out)

    return count
