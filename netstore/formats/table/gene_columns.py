"""The columns of a table that identify and describe genes."""

import re

import pyarrow as pa
import pyarrow.compute as pc

from netstore.formats.table import words
from netstore.formats.table.input_table import InputTable
from netstore.formats.table.number_ids import without_number_format
from netstore.formats.table.numbers import without_missing
from netstore.formats.table.words import is_named
from netstore.model import TextColumns

_DESCRIBING = (
    "(gene|feature|tx|transcript)?(chr|chrom|chromosome(name)?|seqnames?|contig|start|end|stop"
    "|strand|width|description|desc|title)(position|pos|bp)?|chromosomescaffoldname"
    "|(gene|transcript|exonic|effective|eff)?length(bp|kb)?|(gene)?gc(content|percent)?"
    "|position|cyto(band|geneticloc)|band|notes?|comments?|annotation|g(weight|order)"
    "|basemean|log2?(fc|foldchange)|lfcse|.*(pval|pvalue|tstat|tstatistic)|padj|fdr|qvalue|aveexpr|logcpm"
    "|(gene|transcript)?version(gene|transcript)?|(transcript|exon)(count|number)|.*conf(lo|hi)"
    "|(row|grand)?(total|sum|mean|average)s?|copies"
    f"|{words.BIOTYPE}"
)
# `ProteomeID` and `protein_id`, but not `Hybrid`.
_SOME_ID = re.compile(r"([a-z]ID|[a-z]Id|[ _.][Ii][Dd])s?$")
# Fly genes are called `nan` and `na`, so fewer words than usual mean that there is no symbol.
_NO_NAME = pa.array(
    ["", "NA", "N/A", "NaN", "NULL", "<NA>", "-", "--", "---", "0", "#N/A", "#REF!", "#VALUE!"]
)


def is_attribute(name: str) -> bool:
    """Whether a column of this name describes genes, even if it holds numbers."""
    return is_named(name, f"{_DESCRIBING}|{words.ANY_GENE}") or bool(_SOME_ID.search(name))


def find_gene_column(table: InputTable, chosen: str | None) -> int:
    """The first column, unless it numbers the rows or plainly holds something else."""
    if chosen is not None:
        return table.position(chosen, "--gene-column")
    first = table.data_columns()[0]
    name = table.names[first]
    if is_named(name, f"|{words.ANY_GENE}|{words.SAMPLE}"):
        return first
    holds_text = table.number_share(first) < 0.5
    if holds_text and not is_named(name, _DESCRIBING):
        return first
    last = len(table.names) - 1
    if is_named(table.names[last], words.ANY_GENE) or not _could_be_ids(table, first):
        named = table.find(words.GENE_ID, words.GENE, words.SYMBOL, words.ANY_GENE, words.SAMPLE)
        if named is not None:
            return named
        if table.number_share(last) < 0.5:
            return last
    return first


def _could_be_ids(table: InputTable, column: int) -> bool:
    cells = table.text(column)
    whole = pc.all(pc.utf8_is_decimal(cells)).as_py()
    distinct = len(pc.unique(cells)) > 0.9 * len(cells)
    return bool(whole) and distinct and not is_named(table.names[column], _DESCRIBING)


def gene_attributes(table: InputTable, columns: list[int]) -> TextColumns:
    """These columns by name, with the keys `symbol`, `entrez` and `biotype` where they apply."""
    named = table.distinct_names(columns)
    roles: dict[int, str] = {}
    for role, pattern in words.GENE_ATTRIBUTES.items():
        fitting = [column for column in columns if is_named(table.names[column], pattern)]
        if role == "symbol":
            # Beside a column of symbols, `gene name` is the long name.
            fitting.sort(key=lambda column: "symbol" not in table.names[column].lower())
            fitting = fitting or [column for column in columns if _holds_symbols(table, column)]
        if fitting:
            roles[fitting[0]] = role
    attributes: TextColumns = {}
    for name, column in named.items():
        if column in roles:
            attributes[roles[column]] = gene_names(table.text(column), roles[column]).to_pylist()
        elif name.lower() not in roles.values():
            attributes[name] = table.optional_text(column).to_pylist()
    return attributes


def gene_names(cells: pa.ChunkedArray, role: str) -> pa.ChunkedArray:
    """Symbols, Entrez ids or biotypes, null where there is none."""
    if role == "entrez":
        cells = without_number_format(without_missing(cells).fill_null(""), are_entrez=True)
    return pc.if_else(pc.is_in(cells, _NO_NAME), pa.scalar(None, pa.string()), cells)


def _holds_symbols(table: InputTable, column: int) -> bool:
    """GCT's `Description` and htseq-count's unnamed attribute usually do."""
    if not is_named(table.names[column], "|name|description|gene"):
        return False
    cells = gene_names(table.text(column)[:1000], "symbol").drop_null().to_pylist()
    one_word = sum(re.fullmatch(r"\S*[A-Za-z]\S*", cell) is not None for cell in cells)
    return len(cells) > 1 and min(one_word, len(set(cells))) > 0.8 * len(cells)
