"""Gene tables and GEO's series matrices, as a spreadsheet saves them again."""

import pyarrow as pa
import pytest
from files import expression_of, write

from netstore.errors import InputError
from netstore.formats.annotation.genes import read_genes
from netstore.formats.annotation.lists import read_gene_list
from netstore.formats.annotation.reader import read_annotation
from netstore.formats.expression.geo import series_traits
from netstore.formats.table.number_ids import without_number_format
from netstore.formats.table.rows import read_rows
from netstore.parameters.ingest import AnnotationInput, GenesInput


def genes_of(tmp_path, *rows, key="entrez"):
    (file := tmp_path / "genes.tsv").write_text("\n".join([f"{key}\tsymbol\tstrand", *rows]))
    return read_genes(file, GenesInput())


def traits_of(tmp_path, *lines):
    (file := tmp_path / "geo.txt").write_text("\n".join(lines))
    return series_traits(read_rows(file).head, file.name)


def test_a_strand_is_read_in_any_format_of_a_number_or_else_named(tmp_path):
    strands = ["(1)", "1-", "-1.00", "Minus", "1.0", "up", ".", "NA"]
    table = genes_of(tmp_path, *(f"{n + 1}\tG{n}\t{cell}" for n, cell in enumerate(strands)))
    assert table.genes["strand"].to_pylist() == [*"----+", None, None, None]
    assert "Left out 1 unreadable strand: up." in table.notes


@pytest.mark.parametrize("key", ["entrez", "gene_id"])
def test_a_whole_number_as_an_id_loses_its_point(tmp_path, key):
    table = genes_of(tmp_path, "1.0\tA1BG\t-", "7105\tTSPAN6\t-", key=key)
    assert table.genes["gene"].to_pylist() == ["1", "7105"]


@pytest.mark.parametrize("id", ["64,102", "64.000", "6.41E+04"])
def test_an_entrez_id_whose_marks_the_others_lack_is_refused(tmp_path, id):
    with pytest.raises(InputError, match=r"line 3, column 1 .* is no Entrez id"):
        genes_of(tmp_path, "7105\tTSPAN6\t-", f"{id}\tTNMD\t+")


FORMATS = {
    "pandas": "{:.1f}".format,
    "commas": "{:,}".format,
    "accounts": "{:,.2f}".format,
    "points": lambda id: f"{id:,}".replace(",", "."),
    "french": lambda id: f"{id:,.2f}".replace(",", "\u202f").replace(".", ","),
}


@pytest.mark.parametrize("name", ["entrez", "gene_id"])
@pytest.mark.parametrize("formatted", FORMATS.values(), ids=FORMATS)
def test_entrez_ids_lose_a_numbers_format_in_every_kind_of_file(tmp_path, formatted, name):
    numbers = [7105, 1, 64000, 100287102]
    ids = [*map(str, numbers)]

    def file(header, row):
        rows = (row.format(id=formatted(id), at=at) for at, id in enumerate(numbers))
        return write(tmp_path, "\n".join([header, *rows]))

    assert expression_of(file(f"{name} | a | b", "{id} | 5 | {at}"))[0].genes == ids
    beside = expression_of(file("symbol | entrez | a", "G{at} | {id} | 5"))[0]
    assert beside.attributes["entrez"] == ids
    genes = read_genes(file("ensembl | entrez", "ENSG0000000000{at} | {id}"), GenesInput())
    assert genes.genes["entrez"].to_pylist() == ids and not len(genes.aliases)
    keyed = read_genes(file(f"{name} | symbol", "{id} | G{at}"), GenesInput())
    assert keyed.genes["gene"].to_pylist() == sorted(ids)
    assert read_gene_list(file(f"{name} | note", "{id} | x")).genes == ids
    terms = file(f"{name} | symbol | go_id", "{id} | G{at} | GO:0000001")
    assert {*read_annotation(terms, AnnotationInput()).aliases["gene"].to_pylist()} == {*ids}
    terms = file("ensembl | entrez | go_id", "ENSG0000000000{at} | {id} | GO:0000001")
    assert {*read_annotation(terms, AnnotationInput()).aliases["alias"].to_pylist()} == {*ids}


@pytest.mark.parametrize(
    ("ids", "are_entrez"),
    [
        (["7,105", "8813"], True),
        (["101.102", "245.077"], False),
        (["1.1", "1.0", "2"], False),
        (["007", "1e5", "1.0"], False),
    ],
)
def test_lists_of_ids_and_ids_with_decimals_stay(ids, are_entrez):
    assert without_number_format(pa.chunked_array([ids]), are_entrez).to_pylist() == ids


def test_an_entrez_id_that_has_lost_digits_is_named(tmp_path):
    table = read_genes(write(tmp_path, "symbol | entrez\nA | 1\nB | 1.00E+08"), GenesInput())
    assert "spreadsheet damage, kept as written: 1.00E+08" in table.notes[-1]


@pytest.mark.parametrize("cells", ['"height: 5\'11""\t"height: 6"', '"height: 5\'11"""\theight: 6'])
def test_geos_keys_are_known_in_any_case_and_its_quotes_either_way(tmp_path, cells):
    lines = "!SAMPLE_TITLE\ta\tb", "!sample geo accession\tGSM1\tGSM2"
    traits = traits_of(tmp_path, *lines, f"!Sample_characteristics_ch1\t{cells}")
    assert traits == {
        "geo_accession": ["GSM1", "GSM2"],
        "title": ["a", "b"],
        "height": ["5'11\"", "6"],
    }


def test_geos_keys_may_be_in_quotes_too(tmp_path):
    rows = ["!Sample_title,a,b", "!Sample_geo_accession,GSM1,GSM2", "!series_matrix_table_begin"]
    rows += ["ID_REF,GSM1,GSM2", *(f"p{n},5.5,{n}" for n in range(5)), "!series_matrix_table_end"]
    quoted = "\n".join('"' + row.replace(",", '","') + '"' for row in rows)
    expression, _ = expression_of(write(tmp_path, quoted))
    assert (len(expression.genes), expression.traits) == (5, {"title": ["a", "b"]})


def test_geos_cells_that_a_spreadsheet_has_joined_are_refused(tmp_path):
    joined = '!Sample_characteristics_ch1,"height: 5\'11""\theight: 6",x'
    with pytest.raises(InputError, match=r"geo\.txt, line 3: several cells have become one"):
        traits_of(tmp_path, "!Sample_title,a,b", "!Sample_geo_accession,GSM1,GSM2", joined, "a,b,c")
