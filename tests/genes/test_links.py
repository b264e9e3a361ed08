import pytest
from made import put_annotation, put_expression, put_genes, put_network

from netstore.errors import InputError
from netstore.genes.links import link_annotation, link_ids, link_list, link_network

E1, E2, E3 = (f"ENSG0000000000{n}" for n in (1, 2, 3))


def linked(store, genes, annotation):
    links = link_annotation(store, genes, annotation)
    return {genes[row]: target for row, target in zip(links.rows, links.targets, strict=True)}


def test_versions_are_ignored_and_collisions_reported(store, caplog):
    annotation = put_annotation(store, "go", {"T": [E1, f"{E2}.3"]})
    network = put_network(store, "n", [], [f"{E1}.7", f"{E1}.7_PAR_Y", E2, E3])
    assert link_network(store, network, annotation).targets == [E1, E1, f"{E2}.3"]
    assert "3 of 4 genes (75%)" in caplog.text
    assert "1 of them stand for the same gene" in caplog.text


def test_the_dot_in_other_ids_is_part_of_the_id(store):
    annotation = put_annotation(store, "go", {"T": ["SPAC9.01", "MSTRG.1"]})
    genes = ["SPAC9.01", "SPAC9.02", "MSTRG.2", "MSTRG"]
    assert linked(store, genes, annotation) == {"SPAC9.01": "SPAC9.01"}


def test_other_ids_need_a_gene_table_which_becomes_an_input(store):
    annotation = put_annotation(store, "go", {"T": ["TP53", "MYC"]})
    with pytest.raises(InputError, match=rf"{E1}.*(TP53|MYC).*ingest genes"):
        link_annotation(store, [E1, E2, E3], annotation)
    table = put_genes(store, "human", gene=[E1, E2, E3], symbol=["TP53", "MYC", None])
    assert linked(store, [E1, f"{E2}.5", E3], annotation) == {E1: "TP53", f"{E2}.5": "MYC"}
    assert link_annotation(store, [E1], annotation).through == [table]


def test_a_gene_table_does_not_lend_a_gene_its_namesakes_terms(store):
    annotation = put_annotation(store, "go", {"T": [E1, E2]}, aliases=[(E1, "symbol", "ABC")])
    put_genes(store, "human", gene=[E1, E2, E3], symbol=["ABC", "DEF", "ABC"])
    assert linked(store, [E1, E2, E3], annotation) == {E1: E1, E2: E2}


def test_a_matrix_s_own_columns_join_its_probes_and_no_other_matrix_s(store):
    annotation = put_annotation(store, "go", {"T": ["11", "12"]})
    entrez = {"entrez": ["11", "11", None]}
    dataset = put_expression(store, "d", [[1]] * 3, genes=["p1", "p2", "p3"], attributes=entrez)
    own = put_network(store, "own", [], ["p1", "p2", "p3"], dataset)
    assert link_network(store, own, annotation).targets == ["11", "11"]
    with pytest.raises(InputError):
        link_network(store, put_network(store, "other", [], ["p1", "p2"]), annotation)


def test_an_annotation_s_own_aliases_serve(store):
    aliases = [("TP53", "id", "P04637"), ("MYC", "id", "P01106")]
    annotation = put_annotation(store, "go", {"T": ["TP53", "MYC"]}, aliases=aliases)
    assert linked(store, ["P04637", "Q0"], annotation) == {"P04637": "TP53"}


def test_a_chance_match_between_unrelated_ids_is_no_join(store):
    annotation = put_annotation(store, "go", {"T": ["C3", *(f"HUMAN{n}" for n in range(99))]})
    with pytest.raises(InputError, match="do not match"):
        link_annotation(store, ["C3", *(f"Mouse{n}" for n in range(99))], annotation)


def test_a_list_reports_what_was_not_found(store, caplog):
    put_genes(store, "human", gene=[E1, E2], symbol=["TP53", "MYC"])
    assert link_list(store, [E1, E2], ["MYC", "NOPE"]).rows.tolist() == [1]
    assert "left out: NOPE" in caplog.text


def test_a_typed_gene_is_found_by_symbol_unless_that_is_ambiguous(store):
    put_genes(store, "human", gene=[E1, E2, E3], symbol=["TP53", "Y_RNA", "Y_RNA"])
    put_network(store, "n", [], [f"{E1}.2", E2, E3])
    for typed in ("tp53", E1, f"{E1}.9"):
        assert store.sql("SELECT _gene_in('n', ?) AS g", [typed])["g"][0].as_py() == f"{E1}.2"
    with pytest.raises(InputError, match=f"any of {E2}, {E3}"):
        store.sql("SELECT _gene_in('n', 'Y_RNA')")


@pytest.mark.parametrize("twin", ["abc1", f"{E1}.2", f"{E1}_PAR_Y", "hsa:7", f"{E1}|X"])
def test_a_list_of_known_ids_joins_as_it_does_beside_an_unknown_one(store, twin):
    put_genes(store, "names", gene=[E1, E2], symbol=["ABC1", "7"])
    genes, listed = [twin, E2, "ABC1", "7", E1], ["ABC1", E1, "7", E1]
    known, mixed = (link_ids(store, genes, ids) for ids in (listed, [*listed, "unknown"]))
    assert len(known.targets) >= 3
    assert (known.rows.tolist(), known.targets) == (mixed.rows.tolist(), mixed.targets)
