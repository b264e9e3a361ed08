"""The learned method, the data sets that it pools, and what the genome rules out."""

from itertools import product

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from made import planted_modules, put_annotation, put_expression, put_genes, put_orthologs
from scipy.sparse import csr_array
from sklearn.kernel_ridge import KernelRidge
from sklearn.metrics import average_precision_score, roc_auc_score

import netstore
from netstore.algorithms.function.hidden_genes import gene_folds, recover
from netstore.algorithms.function.nearest import Space
from netstore.algorithms.function.themes import regressed
from netstore.algorithms.measures.profiles import unit_rows
from netstore.errors import InputError, ParameterError
from netstore.genes.families import families_of
from netstore.genes.genome import Genome, class_of
from netstore.model import Memberships, indicator

SIZE, N_GROUPS = 40, 12
GENES = [f"G{row:04}" for row in range(SIZE * N_GROUPS)]
NEW = GENES[::8]
TERMS = {f"T{at}": {*GENES[at * SIZE : (at + 1) * SIZE]} - {*NEW} for at in range(N_GROUPS)}


def values(noise, seed=0):
    return planted_modules(N_GROUPS, SIZE, 30, noise, seed)


@pytest.fixture(scope="module")
def weak(tmp_path_factory):
    """A network in which the groups are hard to see, and other data sets."""
    store = netstore.Store(tmp_path_factory.mktemp("weak"))
    netstore.compute_network(store, put_expression(store, "n", values(2.5), species="rat"))
    put_annotation(store, "go", TERMS)
    put_expression(store, "noise", values(1e6, 1))
    mouse = [f"m{row:04}" for row in reversed(range(len(GENES)))]
    put_expression(store, "mouse", values(1, 2), genes=mouse, species="mouse")
    put_orthologs(store, "o", [("rat", a, "mouse", b) for a, b in zip(GENES, mouse, strict=True)])
    return store


def predict(store, name="p", network="n", **options):
    options |= {"annotation": "go", "name": name, "replace": True}
    return netstore.compute_prediction(store, network, **options)


def share_right(prediction):
    """Of the unannotated genes, those whose best term is their group's."""
    best = {row["gene"]: row["term"] for row in prediction.table("predictions").to_pylist()[::-1]}
    return np.mean([best.get(gene) == f"T{int(gene[1:]) // SIZE}" for gene in NEW])


def space_of(n, seed):
    vectors = unit_rows(np.random.default_rng(seed).normal(size=(n, 8)).astype(np.float32) + 1)
    rows = np.arange(n, dtype=np.int32)
    known = Memberships(["t"], indicator(rows, 0 * rows, (n, 1)), rows)
    return Space(vectors, known, csr_array((n, n), dtype=np.float32))


@given(seed=st.integers(0, 1000), n=st.integers(3, 70))
def test_voters_have_the_weights_of_kernel_ridge_regression(seed, n):
    space = space_of(n, seed)
    similarity = space.vectors[1:] @ space.vectors[0]
    nearest = 1 + np.argsort(-similarity)[: min(50, (similarity > 0).sum())]
    expected = np.zeros(n)
    if len(nearest):
        # On unit vectors, exp(6 (r - 1)) is the Gaussian kernel with gamma 3.
        ridge = KernelRidge(0.5, kernel="rbf", gamma=3).fit(
            space.vectors[nearest], np.eye(n)[nearest]
        )
        expected = np.maximum(ridge.predict(space.vectors[:1])[0], 0)
        expected /= expected.sum()
    found = space.voters(np.array([0]), map).matrix(n).toarray()[0]
    assert found == pytest.approx(expected, abs=1e-4)


def test_regressed_themes_are_those_of_a_fit_without_the_gene():
    space, themes = space_of(60, 0), np.random.default_rng(1).normal(size=(60, 3)).astype("f")
    ridge = KernelRidge(2, kernel="rbf", gamma=0.75).fit(space.vectors[1:], themes[1:])
    found = regressed(space, themes, np.array([0]), map)
    assert found == pytest.approx(ridge.predict(space.vectors[:1]), abs=0.005)


def test_the_figures_for_hidden_genes_equal_scikit_learn_s():
    random = np.random.default_rng(0)
    has, degree = random.random((5, 90)) < 0.3, random.integers(1, 9, 90)
    fold = next(gene_folds(degree, 0))
    scores = (has + random.normal(size=has.shape)).round(1)[:, fold.hidden]

    def score(known):
        assert known.sum() == has.sum() - has[:, fold.hidden].sum()
        return scores.T

    found, _ = recover(score, indicator(*has.nonzero(), has.shape), fold, degree, map)
    one = (scores / scores.std(axis=1)[:, None]).mean(axis=0)
    for term, truth in enumerate(has[:, fold.hidden]):
        assert [figure[term] for figure in found[:4]] == pytest.approx(
            [
                roc_auc_score(truth, scores[term]),
                average_precision_score(truth, scores[term]),
                roc_auc_score(truth, one),
                roc_auc_score(truth, degree[fold.hidden]),
            ]
        )


def test_the_evidence_adds_up_and_the_thread_count_changes_nothing(weak):
    made = predict(weak)
    assert made.parameters["method"] == "learned"
    row = next(row for row in made.table("predictions").to_pylist() if row["hits"] > 3)
    voters = weak.query("explain_prediction", "p", row["gene"], row["term"]).to_pydict()
    assert {*voters["neighbor"]} <= TERMS[row["term"]] - {row["gene"]}
    assert (len(voters["vote"]), voters["neighbor"][0]) == (row["hits"], row["top_voter"])
    assert sum(voters["vote"]) == pytest.approx(row["share"], rel=1e-5)
    rows = made.table("predictions").remove_column(0)
    again = predict(netstore.Store(weak.path, threads=3), "again").table("predictions")
    assert again.remove_column(0).equals(rows)


def test_another_species_helps_and_noise_changes_nothing(weak):
    alone, with_noise = predict(weak, "alone"), predict(weak, "with_noise", with_="noise")
    assert with_noise.table("predictions")["score"].equals(alone.table("predictions")["score"])
    pooled = predict(weak, "pooled", with_=["noise", "mouse"])
    _, noise, mouse = pooled.table("prediction_datasets").to_pylist()
    assert (noise["weight"], mouse["weight"], mouse["n_genes"]) == (0, 1, len(GENES))
    assert mouse["auroc_gain"] > 0.1
    assert share_right(alone) < 0.7 < 0.9 < share_right(pooled)
    made = netstore.compute_evaluation(weak, "n", annotation="go", method="learned", with_="mouse")
    (means,) = made.table("evaluation_means").to_pylist()
    assert means["gene_auroc"] > 0.97 and means["average_precision"] > 0.8
    assert means["shuffled_auroc"] == pytest.approx(0.5, abs=0.05)


def test_noise_gives_no_confident_prediction_though_all_terms_are_of_one_size(weak):
    made = predict(weak, network=netstore.compute_network(weak, "noise"), top=3)
    assert max(made.table("predictions")["precision"].to_pylist()) < 0.25


def test_a_study_pools_its_data_sets_of_one_species(store, tmp_path):
    lines = ['[defaults]\nannotation = "go"\nunit = "log"']
    for seed, (name, species) in enumerate({"a": "rat", "b": "Rat", "c": "mouse"}.items()):
        rows = [["gene", *(f"S{at}" for at in range(30))], *np.c_[GENES, 20 + values(2, seed)]]
        (tmp_path / f"{name}.tsv").write_text("\n".join(map("\t".join, rows)))
        lines.append(f'[datasets.{name}]\nmatrix = "{name}.tsv"\nspecies = "{species}"')
    (study := tmp_path / "study.toml").write_text("\n".join(lines))
    pairs = [(gene, term) for term, genes in TERMS.items() for gene in sorted(genes)]
    netstore.ingest_annotation(
        store, pa.table([*zip(*pairs, strict=True)], ["gene", "term"]), name="go"
    )
    netstore.run(store, study, report=False)
    used = store.sql("SELECT prediction || dataset FROM prediction_datasets WHERE weight > 0")
    assert sorted(used[0].to_pylist()) == ["aa", "ab", "ba", "bb", "cc"]


def test_what_cannot_be_pooled_is_named(weak):
    put_expression(weak, "strange", values(1), genes=[f"x{gene}x" for gene in GENES])
    with pytest.raises(InputError, match="strange"):
        predict(weak, with_="strange")
    with pytest.raises(ParameterError, match="with_="):
        predict(weak, with_="noise", method="rwr")


def test_a_network_without_expression_is_predicted_from_its_edges(store):
    put_annotation(store, "go", TERMS)
    netstore.compute_network(store, put_expression(store, "n", values(0.7)))
    netstore.compute_subnetwork(store, "n", GENES, name="cut")
    by_default = predict(store, network="cut")
    assert by_default.parameters["method"] == "neighbors" and share_right(by_default) > 0.9
    assert share_right(predict(store, network="cut", method="learned")) > 0.9
    netstore.compute_shuffle(store, "n", name="shuffled")
    assert share_right(predict(store, network="shuffled", method="learned")) < 0.25


def doubles(seed):
    """Noise for 300 pairs of genes, alike within a pair, and a random term of 15 for each pair."""
    random = np.random.default_rng(seed)
    data = np.repeat(random.normal(size=(300, 30)), 2, axis=0) + random.normal(0, 0.3, (600, 30))
    return data, np.repeat(random.integers(15, size=300), 2)


def test_what_relatives_share_gives_no_precision_to_a_gene_without_one(store):
    """Every other pair is of relatives and has one term. The rest are alike in expression only."""
    data, term = doubles(0)
    term[3::4] = np.random.default_rng(1).integers(15, size=150)
    roots = ["".join(letters) for letters in product("ABCDEFGHIJ", repeat=3)]
    genes = [f"{roots[at - (at % 4 == 1)]}{at}" for at in range(600)]
    hidden = {*genes[::12], *genes[2::12]}
    terms = {f"T{at}": {*np.array(genes)[term == at]} - hidden for at in range(15)}
    put_annotation(store, "go", terms)
    netstore.compute_network(store, put_expression(store, "n", data, genes=genes))
    rows = (made := predict(store, top=1)).table("predictions").to_pylist()
    stated = {row["gene"]: row["precision"] for row in rows}
    assert np.mean([stated[gene] for gene in genes[::12]]) > 0.9
    assert np.mean([stated[gene] for gene in genes[2::12]]) < 0.2
    assert "relatives" not in made.summary


def test_a_prediction_says_when_no_symbols_tell_relatives(weak, caplog):
    caplog.set_level("INFO", "netstore")
    assert predict(weak, name="unrelated").summary["relatives"] == "unknown"
    assert "No symbols tell which genes are relatives" in caplog.text


@pytest.mark.parametrize("method", ["learned", "neighbors"])
def test_copies_that_took_their_terms_from_one_ortholog_do_not_confirm_each_other(store, method):
    data, term = doubles(0)
    genes, sources = [f"G{at:04}" for at in range(600)], [f"m{at // 2:04}" for at in range(600)]
    netstore.compute_network(store, put_expression(store, "n", data, genes=genes), top_k=5)
    put_orthologs(store, "o", [("rat", a, "mouse", b) for a, b in zip(genes, sources, strict=True)])
    table = pa.table({"gene": sources, "term": [f"T{at}" for at in term]})
    netstore.ingest_annotation(store, table, orthologs="o", name="go")
    made = predict(store, method=method, top=1, **{"max_fdr": 1} if method == "neighbors" else {})
    assert np.mean(made.table("predictions")["precision"]) < 0.15
    barred = made.table("prediction_barred").to_pylist()
    assert len(barred) == 600 and [*barred[0].values()] == ["p", "G0000", "G0001", None]
    tested = netstore.compute_evaluation(store, "n", annotation="go", method=method)
    assert tested.table("evaluation_means")["gene_auroc"][0].as_py() < 0.56


@pytest.mark.parametrize("classes", [("non-coding", "coding"), ("unknown", "unknown")])
def test_relatives_are_genes_of_one_class_whose_symbols_start_alike(classes):
    groups = [["KIF2A", "Kif11"], ["KIF9-AS1"], ["trpA", "trpB"], ["CD4", "CD8A"], ["CDK1"]]
    groups += [["C1orf5"], ["C2orf7"], ["7157"], ["7158"], *([f"LOC{at}"] for at in range(60))]
    symbols = [symbol for group in groups for symbol in group]
    found = families_of(symbols, np.where(np.array(symbols) == "KIF9-AS1", *classes))
    assert {(*np.array(symbols)[found == one],) for one in found} == {*map(tuple, groups)}


@pytest.fixture(scope="module")
def placed(tmp_path_factory):
    """G0000 is a lncRNA inside G0001, and beside G0002. G0008 is a pseudogene."""
    store, data = netstore.Store(tmp_path_factory.mktemp("placed")), values(0.7)
    data[0] = data[1] + 0.1 * data[2]
    netstore.compute_modules(
        store, netstore.compute_network(store, put_expression(store, "n", data))
    )
    starts = np.r_[1100, 1000, 2500, 10_000 * np.arange(3, len(GENES))]
    kinds = {"G0000": "lncRNA", "G0008": "processed_pseudogene", "G0016": "lincRNA"}
    place = {"chromosome": "1", "start_position": starts, "end_position": starts + 999}
    biotypes = [kinds.get(gene, "protein_coding") for gene in GENES]
    put_genes(store, "genome", gene=GENES, biotype=biotypes, **place)
    terms = TERMS | {"U": TERMS["T0"]}
    spaces = ["biological_process"] * N_GROUPS + ["molecular_function"]
    put_annotation(store, "go", terms, namespace=spaces)
    return store


@pytest.mark.parametrize("method", ["learned", "neighbors", "rwr"])
def test_the_genome_rules_out_voters_genes_and_terms(placed, method):
    made = predict(placed, method=method)
    voters = placed.query("explain_prediction", "p", "G0000", "T0")["neighbor"].to_pylist()
    assert len(voters) > 5 and {*voters}.isdisjoint({"G0001", "G0002"})
    stored = {(row["gene"], row["term"]): row for row in made.table("predictions").to_pylist()}
    assert stored["G0000", "T0"]["hits"] in (None, len(voters))
    assert ("G0008", "T0") in stored and ("G0024", "U") in stored and ("G0016", "U") not in stored
    rows = placed.sql("FROM predicted_functions WHERE NOT annotated").to_pylist()
    caveats = {row["gene"]: row["caveat"] for row in rows}
    assert "G0008" not in caveats and caveats["G0024"] is None and rows[-1]["gene"] == "G0000"
    assert caveats["G0016"] == "precision not measured on non-coding genes"
    assert caveats["G0000"].startswith("overlaps and follows G0001; ")


def test_edges_are_selected_by_the_distance_of_their_genes(placed):
    rows = placed.sql("SELECT gene_a, gene_b, n_bases FROM edge_distances WHERE n_bases < 450")
    assert {tuple(row.values()) for row in rows.to_pylist()} >= {("G0000", "G0001", 0)}
    assert {*rows["gene_a"].to_pylist()} == {"G0000"}


@given(seed=st.integers(0, 1000), n=st.integers(1, 40))
def test_genes_beside_each_other_equal_a_plain_loop(seed, n):
    random = np.random.default_rng(seed)
    where, start = random.choice(["1", "2", None], n), random.integers(1, 500, n)
    end = start + random.geometric(0.03, n)
    columns = {
        "chromosome": pa.array(where, pa.string()),
        "start_position": start,
        "end_position": end,
    }
    genome = Genome.of(pa.table({"biotype": pa.nulls(n, pa.string()), **columns}))
    gaps = {
        (a, b): max(start[a] - end[b], start[b] - end[a], 0)
        for a, b in np.ndindex(n, n)
        if a != b and where[a] and where[a] == where[b]
    }
    found = dict(zip(zip(genome.a, genome.b, strict=True), genome.distance, strict=True))
    assert found == {pair: gap for pair, gap in gaps.items() if gap <= genome.reach}


def test_biotypes_are_classed_as_their_sources_write_them():
    written = {
        "coding": ["protein_coding", "protein-coding", "IG_V_gene", "mRNA", "V_segment"],
        "non-coding": ["lncRNA", "ncRNA", "Mt_tRNA", "antisense", "long_noncoding_rna", "tmRNA"],
        "pseudogene": ["pseudo", "IG_V_pseudogene", "rRNA_pseudogene"],
        "unknown": [None, "other"],
    }
    assert {name: {*map(class_of, some)} for name, some in written.items()} == {
        name: {name} for name in written
    }
