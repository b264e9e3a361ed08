"""The compiled loops of the learned method."""

import numpy as np

from netstore.algorithms.compiling import compiled


@compiled()
def tally(
    rows: np.ndarray,
    weights: np.ndarray,
    related: np.ndarray,
    own_rows: np.ndarray,
    starts: np.ndarray,
    terms: np.ndarray,
    least: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """The terms for which a gene's voters weigh more than that term's `least`.

    `rows` and `weights` are those of `Voters`, and `related` the weights of relatives alone.
    `starts` and `terms` are the annotation's rows. Returns two arrays with a column a pair: its
    gene, term, number of voters, first voter's place and whether the gene has it; and the weight
    of its voters, and of the relatives among them.
    """
    room = 0
    for row in rows.ravel():
        room += starts[row + 1] - starts[row]
    found, shares, end = np.empty((5, room), np.int32), np.empty((2, room), np.float32), 0
    share, hits = np.zeros(len(least), np.float32), np.zeros(len(least), np.int32)
    kin, owner = np.zeros(len(least), np.float32), np.zeros(len(least), np.int32)
    met, leader = np.empty(len(least) + 1, np.int32), np.empty(len(least) + 1, np.int32)
    for gene in range(len(rows)):
        n_met = 0
        for place in range(rows.shape[1]):
            row, weight = rows[gene, place], weights[gene, place]
            if weight > 0:
                for at in range(np.uint64(starts[row]), np.uint64(starts[row + 1])):
                    term = np.uint32(terms[at])
                    # Written in any case, and kept if the term is new: a branch would cost more.
                    met[np.uint32(n_met)], leader[np.uint32(n_met)] = term, place
                    n_met += hits[term] == 0
                    hits[term] += 1
                    share[term] += weight
            if related[gene, place] > 0:
                for at in range(starts[row], starts[row + 1]):
                    kin[terms[at]] += weight
        if own_rows[gene] >= 0:
            for at in range(starts[own_rows[gene]], starts[own_rows[gene] + 1]):
                owner[terms[at]] = gene + 1
        for at in range(n_met):
            term = np.uint32(met[at])
            if share[term] > least[term]:
                found[0, end], found[1, end], found[2, end] = gene, term, hits[term]
                found[3, end], found[4, end] = leader[at], owner[term] == gene + 1
                shares[0, end], shares[1, end] = min(share[term], 1), kin[term]
                end += 1
            share[term], hits[term], kin[term] = 0, 0, 0
    return found[:, :end], shares[:, :end]


@compiled()
def shares_of(
    rows: np.ndarray,
    weights: np.ndarray,
    starts: np.ndarray,
    terms: np.ndarray,
    gene: np.ndarray,
    term: np.ndarray,
    share: np.ndarray,
) -> np.ndarray:
    """As `tally` weighs them, for these pairs, which are in order of gene.

    `share` is room for a number a term.
    """
    result, last = np.empty(len(gene), np.float32), -1
    for pair in range(len(gene)):
        if gene[pair] != last:
            last = gene[pair]
            for at in range(len(share)):
                share[at] = 0
            for place in range(rows.shape[1]):
                row, weight = rows[last, place], weights[last, place]
                if weight > 0:
                    for at in range(starts[row], starts[row + 1]):
                        share[np.uint32(terms[at])] += weight
        result[pair] = share[term[pair]]
    return result


@compiled(error_model="numpy")
def solve_each(systems: np.ndarray, sides: np.ndarray) -> np.ndarray:
    """Solves positive definite n x n x genes for n x genes, writing over both.

    This is Gaussian elimination on the upper triangles. With the genes innermost it is several
    times as fast as LAPACK is on one small system after another.
    """
    n, genes = len(sides), range(sides.shape[1])
    factor = np.empty(sides.shape[1], np.float32)
    for pivot in range(n):
        for row in range(pivot + 1, n):
            for gene in genes:
                factor[gene] = systems[pivot, row, gene] / systems[pivot, pivot, gene]
                sides[row, gene] -= factor[gene] * sides[pivot, gene]
            for column in range(row, n):
                target, source = systems[row, column], systems[pivot, column]
                for gene in genes:
                    target[gene] -= factor[gene] * source[gene]
    for row in range(n - 1, -1, -1):
        for column in range(row + 1, n):
            for gene in genes:
                sides[row, gene] -= systems[row, column, gene] * sides[column, gene]
        for gene in genes:
            sides[row, gene] /= systems[row, row, gene]
    return sides


@compiled(fastmath=True)
def nearness(
    guesses: np.ndarray,
    term_themes: np.ndarray,
    gene_themes: np.ndarray,
    gene: np.ndarray,
    term: np.ndarray,
    left_out: np.ndarray,
) -> np.ndarray:
    """2 x pairs: each of a gene's two guesses along the direction of the term's summed themes.

    Where `left_out` is not -1, that row of `gene_themes` is first taken from the sum.
    """
    result = np.zeros((2, len(gene)), np.float32)
    for pair in range(len(gene)):
        guess, total = guesses[gene[pair]], term_themes[term[pair]]
        own, is_in = gene_themes[max(left_out[pair], 0)], np.float32(left_out[pair] >= 0)
        first = second = square = np.float32(0)
        for theme in range(len(total)):
            rest = total[theme] - is_in * own[theme]
            first += rest * guess[0, theme]
            second += rest * guess[1, theme]
            square += rest * rest
        if square > 1e-8:
            result[0, pair], result[1, pair] = first / np.sqrt(square), second / np.sqrt(square)
    return result
