"""The offline file's largest answers are the rows of their SQL."""

import numpy as np
import pytest
from made import put_annotation, put_expression, put_genes, put_modules, put_network

import netstore
from netstore.report.site import bulk
from netstore.report.site.answers import Answers
from netstore.report.site.bulk_regulators import Regulators
from netstore.storage import parquet

GENES = [f"G{at}" for at in range(30)]


def assert_as_sql(answers, name, keys, /, **values):
    expected = answers.answer(name, values | keys)
    rows = answers.for_every_key(name, values)
    assert len(expected) and rows.cast(expected.schema).to_pylist() == expected.to_pylist()


def test_neighbours_and_modules_edges_with_ties_and_signs_in_many_pieces(store, monkeypatch):
    monkeypatch.setattr(parquet, "ROW_GROUP", 20)
    monkeypatch.setattr(bulk, "_EDGES_AT_ONCE", 30)
    draw = np.random.default_rng(0)
    pairs = {tuple(sorted(draw.choice(GENES, 2, replace=False))) for _ in range(300)}
    edges = [(a, b, draw.choice([-1, -0.5, 0, 0.25, 0.5, 1])) for a, b in sorted(pairs)]
    tied = put_network(store, "tied", edges, genes=["alone"])
    members = {"2": GENES[:12], "10": [*GENES[14:], "absent"], "one": ["alone"]}
    put_modules(store, "apart", members, tied)
    put_network(store, "bare", [], genes=GENES)
    with Answers(store) as answers:
        for top in (1, 4, 1000):
            assert_as_sql(answers, "gene.neighbors", {"genes": GENES}, network="tied", top=top)
            about = {"module_set": "apart", "network": "tied", "top": top}
            assert_as_sql(answers, "module.edges", {"modules": [*members]}, **about)
        assert not len(answers.for_every_key("gene.neighbors", {"network": "bare", "top": 5}))


@pytest.mark.parametrize("unit", ["log", "linear"])
def test_expression_with_gaps_and_halves(store, unit):
    values = np.random.default_rng(0).integers(-40 * (unit == "log"), 40, (30, 7)) / 8
    values[0], values[1, :3], values[2], values[3] = np.nan, np.nan, 1, values[4]
    put_expression(store, "data", values, unit, genes=GENES)
    with Answers(store) as answers:
        assert_as_sql(answers, "by_sample.gene", {"genes": GENES}, dataset="data")


def test_terms_of_genes_that_have_several_proteins_or_share_one(store):
    draw = np.random.default_rng(0)
    genes = [*GENES[:25], "ENSG00000000001.1", "ENSG00000000001.2"]
    proteins = [f"{gene}.p{at}" for gene in GENES[5:] for at in (1, 2)] + ["ENSG00000000001"]
    terms = {
        f"T{at}": [*draw.choice(proteins, 20, replace=False), proteins[-1]] for at in range(12)
    }
    put_annotation(store, "go", {term: [*{*members}] for term, members in terms.items()})
    put_network(store, "net", [], genes=genes)
    about = {"network": "net", "annotation": "go"}
    with Answers(store) as answers:
        assert_as_sql(answers, "gene.terms", {"genes": genes}, **about)
        for top in (3, 100):
            assert_as_sql(answers, "term.genes", {"terms": [*terms]}, top=top, **about)


@pytest.mark.parametrize("seed", range(2))
def test_regulators_with_ties_gaps_and_a_constant_gene(store, seed):
    draw = np.random.default_rng(seed)
    values = draw.normal(size=(30, 9))
    values[0], values[1, :3] = 1, np.nan
    data = put_expression(store, "data", values, genes=GENES)
    pairs = {tuple(sorted(draw.choice(GENES, 2, replace=False))) for _ in range(120)}
    edges = [(a, b, draw.choice([-1, 0.5, 1])) for a, b in sorted(pairs)]
    network = put_network(store, "net", edges, genes=GENES, dataset=data)
    members = {"1": GENES[:9], "10": GENES[9:14], "2": GENES[16:28], "flat": GENES[28:29]}
    put_modules(store, "mods", members, network)
    put_annotation(store, "go", {"GO:0003700": GENES[:2] + GENES[3::2], "GO:1": GENES})
    put_genes(store, "names", gene=GENES[:9], symbol=[gene.lower() + "x" for gene in GENES[:9]])
    tested = netstore.compute_enrichment(store, "mods", annotation="go", name="go")
    with Answers(store) as answers:
        assert Regulators.behind(answers.scope, answers.scope.named("enrichment", tested.name))
        assert_as_sql(answers, "enrichment.regulators", {}, name="go", top=1000)
