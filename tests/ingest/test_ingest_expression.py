"""Matrices and sample sheets: ids, headers, attributes, orientation, units and refusals."""

import datetime

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter
from files import delimited, expression_of, write

from netstore.errors import ConflictError, InputError
from netstore.formats.expression.units import infer_unit
from netstore.ingest.expression import ingest_expression
from netstore.model import Expression
from netstore.tables.expression import read_expression

PLAIN = "gene | S1 | S2\nA | 1 | 2\nB | 3 | 4\n"


def test_ids_stay_text_in_the_store(cli, store, tmp_path):
    genes = ["nan", "NA", "007", "1e5", "SPAC9.01", "MSTRG.1", "=1+1", "a'b", "../x", "#1"]
    rows = [["gene", "01005", "295"], *([gene, n, ""] for n, gene in enumerate(genes)), ["z", 1, 2]]
    said = cli("ingest", "expression", write(tmp_path, delimited(rows), "my counts.tsv")).stderr
    assert "Read 11 genes x 2 samples of counts" in said
    stored = store.sql("SELECT gene, sample, value FROM expression WHERE dataset = 'my_counts'")
    assert stored["gene"].to_pylist()[:20:2] == genes
    assert stored["sample"].to_pylist()[:2] == ["01005", "295"]
    assert stored["value"].to_pylist()[:4] == [0, None, 1, None]


@pytest.mark.parametrize(
    ("header", "samples"),
    [
        ("S1 | S2\n", ["S1", "S2"]),
        ("101 | 102\n", ["101", "102"]),
        (" | S1 | S2\n", ["S1", "S2"]),
        (" | 101 | 102\n", ["101", "102"]),
        ("ID | 101 | 102\n", ["101", "102"]),
        ("Gene | 0.5 | 1.5\n", ["0.5", "1.5"]),
        ("#gene | S1 | S2\n", ["S1", "S2"]),
        ("# a remark\n# gene | 101 | 102\n", ["101", "102"]),
        ("#tag | 101 | 102\n", ["101", "102"]),
        ("", ["sample1", "sample2"]),
        ("# a remark\n", ["sample1", "sample2"]),
    ],
)
def test_columns_stay_with_their_samples(tmp_path, header, samples):
    expression, _ = expression_of(write(tmp_path, header + "A | 1 | 2\nB | 3 | 4\n"))
    assert (expression.genes, expression.samples) == (["A", "B"], samples)
    assert expression.values.tolist() == [[1, 2], [3, 4]]


def test_numbered_samples_under_an_unknown_first_name(tmp_path):
    rows = "".join(f"G{n},1.5,2,3,4\n" for n in range(10))
    for names, body in (("01,02,03,04", "G,1,2,3,4\n"), ("295,317,338,389", rows)):
        expression, _ = expression_of(write(tmp_path, f"Thing,{names}\n{body}"))
        assert expression.samples == names.split(",")


def test_entrez_ids_are_not_row_numbers(tmp_path):
    file = write(tmp_path, ",symbol,S1\n7105,TSPAN6,1\n100287102,DDX11L1,2\n")
    assert expression_of(file)[0].genes == ["7105", "100287102"]


def test_the_header_can_be_stated(tmp_path):
    file = write(tmp_path, "T1 | 101 | 102\nA | 1 | 2\n")
    assert expression_of(file, header=True)[0].samples == ["101", "102"]
    assert expression_of(file, header=False)[0].genes == ["T1", "A"]


def test_attributes_are_never_samples(tmp_path):
    file = write(
        tmp_path,
        "id,Chr,Start,Length,Entrez_Gene_Id,gene_name,Description,Hybrid,S2,width,gene_type\n"
        "A,1,100,5,7105,nan,a kinase,1,2,9,lncRNA\nB,2,200,6,0,NA,,3,4,9,protein_coding\n",
    )
    expression, notes = expression_of(file)
    assert expression.samples == ["Hybrid", "S2"]
    assert "Chr, Start, Length, Entrez_Gene_Id, gene_name, Description, width, gene_type" in notes
    assert expression.attributes["entrez"] == ["7105", None]
    assert expression.attributes["symbol"] == ["nan", None]
    assert expression.attributes["biotype"] == ["lncRNA", "protein_coding"]
    assert expression.attributes["Description"] == ["a kinase", None]
    chosen, _ = expression_of(file, as_sample=["width"], as_attribute=["hybrid"], gene_column="3")
    assert (chosen.samples, chosen.genes) == (["S2", "width"], ["100", "200"])


def test_missing_values(tmp_path):
    content = "gene,a,b,c,d\nA,NA,1,NaN,\nB,2,,3,\nC,#N/A,n/a,null,\n"
    expression, notes = expression_of(write(tmp_path, content))
    assert np.isnan(expression.values).tolist() == [[1, 0, 1], [0, 1, 0], [1, 1, 1]]
    assert "columns with no values: d" in notes
    assert "no value at all: C" in notes


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("C | 5 | abc\nD | 1 | 1\n", r"line 4, column 3 \(S2\): 'abc' is not a number"),
        ("C | inf | 1\n", r"line 4, column 2 \(S1\): 'inf' is infinite"),
        ("C | 5\nD | 1 | 1\n", "line 4, column 3: the row has 2 fields where the table has 3"),
        ("C | 5", "line 4, column 3: .* cut off"),
        ("C | 5 | 6 | 7\n", "line 4, column 4: the row has 4 fields"),
        (" | 5 | 6\n", "line 4, column 1 .* has no gene id"),
    ],
)
def test_a_bad_matrix_is_refused_by_place_and_nothing_is_stored(store, tmp_path, row, message):
    with pytest.raises(InputError, match=rf"file\.txt, {message}"):
        ingest_expression(store, write(tmp_path, PLAIN + row))
    assert not store.path.exists()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("gene | S1 | S1\nA | 1 | 2\n", "more than one sample named S1"),
        ("gene | S1\nA | 1 | 2\nB | 3 | 4\n", "2 names for 3 columns"),
        ("a,b,c\nA,1,2,3,4,5\nB,1,2,3,4,5\n", "header"),
        ("gene,S1,,S3\nA,1,2,3\n", "column 3 has values and no name"),
        ("gene | S1\n", "no rows of values"),
        ("gene | group\nA | x\nB | y\n", "no sample column"),
        ("A\nB\n", "has one column"),
    ],
)
def test_tables_that_are_no_matrix(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        expression_of(write(tmp_path, content))


def test_repeated_genes(tmp_path):
    file = write(tmp_path, "gene,a,b\nABC1,1,NA\nX,5,5\nABC1,3,8\n")
    with pytest.raises(InputError, match=r"ABC1 \(lines 2, 4\).*duplicates=.sum., mean or highest"):
        expression_of(file)
    for how, row in {"sum": [4, 8], "mean": [2, 8], "highest": [3, 8]}.items():
        expression, _ = expression_of(file, duplicates=how)
        assert (expression.genes, expression.values.tolist()) == (["ABC1", "X"], [row, [5, 5]])
    with pytest.raises(InputError, match="Log values cannot be summed"):
        expression_of(file, duplicates="sum", unit="log")


def test_dates_among_symbols_are_named_and_never_merged(tmp_path):
    content = "gene,a\nTP53,1\n2-Sep,2\n1-Mar,3\nsep-1,4\n"
    expression, notes = expression_of(write(tmp_path, content))
    assert expression.genes == ["TP53", "2-Sep", "1-Mar", "sep-1"]
    assert "spreadsheet damage, kept as written: 2-Sep, 1-Mar." in notes
    twice = write(tmp_path, content + "1-Mar,5\n")
    with pytest.raises(InputError, match="1-Mar: probable spreadsheet damage"):
        expression_of(twice)
    expression, notes = expression_of(twice, duplicates="sum")
    assert expression.genes == ["TP53", "2-Sep", "sep-1"]
    assert "Set aside the rows named 1-Mar" in notes


def test_a_date_cell_in_a_workbook_is_named(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx", {"default_date_format": "d-mmm"}) as book:
        sheet = book.add_worksheet()
        for row, cells in enumerate([["gene", "S"], ["TP53", 1], [datetime.date(2024, 9, 2), 2]]):
            sheet.write_row(row, 0, cells)
    assert (
        "spreadsheet damage, kept as written: 2024-09-02" in expression_of(tmp_path / "a.xlsx")[1]
    )


@pytest.mark.parametrize(
    "content",
    [
        "id,ENSG00000000003,ENSG00000000005\nS1,1,2\nS2,3,4\n",
        "id,TP53,MYC\nGSM10001,1,2\nGSM10002,3,4\n",
        "sample,TP53,MYC,KRAS\nS1,1,2,3\nS2,3,4,5\n",
        "".join(
            f"{s}," + ",".join(f"{p}{n}" for n in range(400)) + "\n" for s, p in ("xG", "a1", "b2")
        ),
    ],
    ids=["gene ids", "sample ids", "first name", "shape"],
)
def test_samples_in_rows_are_refused_with_the_way_out(tmp_path, content):
    with pytest.raises(InputError, match=r"samples in rows.*transpose=True"):
        expression_of(write(tmp_path, content))
    turned, as_is = (expression_of(write(tmp_path, content), transpose=t)[0] for t in (True, False))
    assert (turned.genes, turned.values.tolist()) == (as_is.samples, as_is.values.T.tolist())


def test_samples_in_rows_are_found_from_the_sheet(tmp_path):
    matrix = write(tmp_path, "id,sex,SUM,MYC\nS1,f,1,2\nS2,m,3,4\n")
    expression, _ = expression_of(matrix, samples=write(tmp_path, "id,age\nS2,5\nS1,6\n", "s"))
    assert (expression.genes, expression.values.tolist()) == (["SUM", "MYC"], [[1, 3], [2, 4]])
    assert expression.traits == {"sex": ["f", "m"], "age": ["6", "5"]}


@pytest.mark.parametrize(
    ("names", "keys"),
    [
        ("S1.sorted.bam,S10.sorted.bam", ("S1", "S10")),
        ("/data/run/S1_Aligned.sortedByCoord.out.bam,/data/S10Aligned.out.bam", ("S1", "S10")),
        ("S1/accepted_hits.bam,S10/accepted_hits.bam", ("S1", "S10")),
        ("S1.mm10.bam,S10.mm10.bam", ("S1", "S10")),
        ("S1,S10", ("S1.bam", "S10.bam")),
        ("X01.a,wt.2", ("01-a", "WT 2")),
        ("2,1", ("2", "1")),
    ],
)
def test_a_sheet_joins_by_name(tmp_path, names, keys):
    matrix = write(tmp_path, f"gene,{names},S1_2\nA,1,2,3\n")
    sheet = f",group,mouse\n1,b,{keys[1]}\n2,a,{keys[0]}\n3,c,S99\n"
    expression, notes = expression_of(matrix, samples=write(tmp_path, sheet, "s"))
    assert expression.samples == [*names.split(","), "S1_2"]
    assert expression.traits == {"group": ["a", "b", None]}
    assert "Not in the sheet, so without traits: S1_2" in notes
    assert "In the sheet but not in the matrix: S99" in notes


def test_sheets_without_a_header_or_with_a_row_a_run(tmp_path):
    matrix = write(tmp_path, PLAIN)

    def traits(sheet):
        return expression_of(matrix, samples=write(tmp_path, sheet, "s"))[0].traits

    assert traits("S2,ko\nS1,wt\n") == {"column 2": ["wt", "ko"]}
    runs = "sample,fastq_1,group\nS1,a.fq,wt\nS1,b.fq,wt\nS2,c.fq,ko\n"
    assert traits(runs) == {"fastq_1": ["a.fq;b.fq", "c.fq"], "group": ["wt", "ko"]}
    with pytest.raises(InputError, match=r"lines 4, 5: .* values of group \(ko, wt\)"):
        traits(runs + "S2,d.fq,wt\n")
    with pytest.raises(InputError, match=r"No sample of the matrix \(S1, S2\).*has x, y"):
        traits("sample,group\nx,wt\ny,ko\n")


def test_traits_are_numeric_or_categorical(store, tmp_path, caplog):
    matrix = write(tmp_path, "gene,a,b,c\nA,1,2,3\n")
    sheet = write(tmp_path, "id,age,smoker,diet\na,22,no,fat\nb,NA,past,Fat\nc,31,yes\n", "s")
    ingest_expression(store, matrix, samples=sheet)
    rows = store.sql("SELECT value, number FROM traits WHERE trait <> 'diet'").to_pydict()
    assert rows["value"] == ["22", None, "31", "no", "past", "yes"]
    assert rows["number"] == [22, None, 31, None, None, None]
    assert "kept apart: fat / Fat" in caplog.text


def test_units():
    random = np.random.default_rng(0)
    counts = random.poisson(random.lognormal(3, 2, (2000, 1)), (2000, 6)).astype(float)
    shared = random.random((2000, 1)) < 0.7
    tpm = counts * random.random((2000, 1))
    tpm *= 1e6 / tpm.sum(axis=0)
    two_digits = np.vectorize(lambda value: float(f"{value:.2g}" if value > 1 else f"{value:.1f}"))
    cases = [
        ("counts", counts),
        ("counts", (counts + shared * random.random(counts.shape)).round(2)),
        ("linear", tpm),
        ("linear", tpm.round()),
        ("counts", random.multinomial(10**6, tpm[:, 0] / 1e6, 6).T.astype(float)),
        ("linear", tpm / 1e6),
        ("linear", tpm[:500].round(2)),
        ("linear", tpm[:500].round(1)),
        ("linear", two_digits(tpm[:500])),
        ("log", np.log2(counts + 1)),
        ("log", random.normal(size=(20, 6)) * 5),
    ]
    assert [infer_unit(values)[0] for _, values in cases] == [unit for unit, _ in cases]


@pytest.mark.parametrize("n_samples", [12, 60])
def test_the_spread_tells_rounded_fpkm_from_counts_and_weak_tpm_from_logs(n_samples):
    random = np.random.default_rng(0)
    levels = random.lognormal(1.5, 1.2, (2000, 1)) * random.lognormal(0, 0.3, (2000, n_samples))
    weak = levels[levels.max(axis=1) < 30][:100]
    on_and_off = random.uniform(4, 12, (100, 1)) * (np.arange(n_samples) % 2) + weak / 30
    cases = [
        ("linear", levels.round()),
        ("counts", random.poisson(levels).astype(float)),
        ("counts", random.poisson(levels[:, :1], levels.shape).astype(float)),
        ("linear", weak),
        ("log", np.log2(weak + 1)),
        ("log", np.log2(levels + 1)),
        ("log", on_and_off),
    ]
    assert [infer_unit(values)[0] for _, values in cases] == [unit for unit, _ in cases]


def test_negative_counts_are_refused(tmp_path):
    with pytest.raises(InputError, match=r"gene C is negative in S2.*unit=.log."):
        expression_of(write(tmp_path, PLAIN + "C | 1 | -2\n"), unit="counts")


def test_long_tables_and_parquet(tmp_path):
    long = write(tmp_path, "sample,gene,count\nS1,A,1\nS2,A,2\nS2,B,4\n")
    np.testing.assert_array_equal(expression_of(long)[0].values, [[1, 2], [np.nan, 4]])
    with pytest.raises(InputError, match="lines 2, 3: gene A has several values for sample S1"):
        expression_of(write(tmp_path, "sample,gene,count\nS1,A,1\nS1,A,2\n"))
    table = pa.table({"S1": [1, None], "S2": [2.5, 4], "__index_level_0__": [7105, 8813]})
    metadata = {"pandas": '{"index_columns": ["__index_level_0__"]}'}
    pq.write_table(table.replace_schema_metadata(metadata), tmp_path / "x")
    expression, _ = expression_of(tmp_path / "x")
    assert (expression.genes, expression.samples) == (["7105", "8813"], ["S1", "S2"])


def test_data_in_memory_count_by_their_content(store, caplog):
    frame = pl.DataFrame({"gene": ["A", "B"], "S1": [1, 3], "S2": [2, 4]})
    sheet = pa.table({"id": ["S2", "S1"], "age": [5, None]})
    first = ingest_expression(store, frame, samples=sheet, name="x", species="mouse")
    stored = read_expression(first)
    assert (stored.values.tolist(), stored.traits) == ([[1, 2], [3, 4]], {"age": [None, "5"]})
    ingest_expression(store, frame.to_arrow(), samples=sheet, name="x", species="mouse")
    assert "up to date" in caplog.text
    with pytest.raises(ConflictError):
        ingest_expression(store, frame.with_columns(S2=9), samples=sheet, name="x", species="mouse")
    given = Expression(["A"], ["S1", "S2"], np.array([[1.0, 2.0]]), "log")
    assert read_expression(ingest_expression(store, given, name="y")).unit == "log"
    with pytest.raises(InputError, match="not ndarray"):
        ingest_expression(store, np.ones((2, 2)), name="z")
