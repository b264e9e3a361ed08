"""Telling an annotation's format, and reading the loosest: a gene and its terms on each line."""

import re
from collections.abc import Collection

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from netstore.errors import InputError
from netstore.formats.annotation.columns import KNOWN_NAMES, column_with_genes, read_table_of_terms
from netstore.formats.annotation.gaf import is_gaf, read_gaf
from netstore.formats.annotation.gmt import NO_DESCRIPTION, read_gmt
from netstore.formats.annotation.interproscan import interproscan_table, is_interproscan
from netstore.formats.annotation.obo import is_obo
from netstore.formats.annotation.pairs import (
    BETWEEN_SLASHES,
    HAS_ACCESSION,
    Associations,
    one_term_a_row,
)
from netstore.formats.table.arrays import exploded, matches
from netstore.formats.table.columns import ColumnCollector
from netstore.formats.table.header import has_known_header
from netstore.formats.table.input_table import InputTable
from netstore.formats.table.reader import Source, open_source, read_table
from netstore.formats.table.rows import Rows
from netstore.parameters.ingest import AnnotationInput
from netstore.wording import counted, some
from netstore.workers.sharing import shared


def read_associations(source: Source, parameters: AnnotationInput, kegg: bool) -> Associations:
    """With `kegg`, a column of K numbers is preferred to one of GO terms."""
    rows = open_source(source, parameters.worksheet)
    if isinstance(rows, InputTable):
        return read_table_of_terms(rows, parameters, kegg)
    layout = _layout(rows, parameters)
    if layout == "InterProScan":
        return read_table_of_terms(interproscan_table(rows), parameters, kegg, layout)
    if layout == "table":
        return read_table_of_terms(_table(rows, parameters), parameters, kegg)
    stated = {"gaf": read_gaf, "gmt": read_gmt, "associations": _read_lines}[layout](rows)
    # Lists made from a microarray keep the several genes of a probe in one cell.
    if matches(stated.pairs["gene"], "///").any():
        stated.pairs = exploded(stated.pairs, "gene", BETWEEN_SLASHES)
    return stated


def gene_column_for(
    source: Source, parameters: AnnotationInput, genes: Collection[str]
) -> str | None:
    """The column of a table that has to be named for the annotation to be about these genes."""
    rows = open_source(source, parameters.worksheet)
    if isinstance(rows, InputTable):
        return column_with_genes(rows, genes)
    if _layout(rows, parameters) != "table" or all(len(row.cells) < 3 for row in rows.body):
        return None
    return column_with_genes(_table(rows, parameters), genes)


def _table(rows: Rows, parameters: AnnotationInput) -> InputTable:
    key = rows.source, parameters.worksheet, parameters.header
    return shared("table of terms", key, lambda: _read_table(rows, parameters))


def _read_table(rows: Rows, parameters: AnnotationInput) -> InputTable:
    """With no header to give its width, a table of accessions is as wide as its longest row."""
    body = rows.body
    is_ragged = rows.separator == "\t" and len({len(row.cells) for row in body}) > 1
    starts_with_data = is_ragged and _has_accession(body[0].cells)
    if not starts_with_data or has_known_header(rows, parameters.header, KNOWN_NAMES):
        return read_table(rows, header=parameters.header, known=KNOWN_NAMES, ragged=True)
    blocks = [block.where(~block.marked) for block in rows.blocks()]
    width = max(int(block.lengths().max(initial=0)) for block in blocks)
    collected = ColumnCollector(rows.source, width, True)
    for block in blocks:
        collected.add(block)
    lines = np.concatenate([block.lines for block in blocks])
    return InputTable(
        rows.source, [""] * width, collected.finish(), lines, has_header=False, separator="\t"
    )


def _layout(rows: Rows, parameters: AnnotationInput) -> str:
    if is_obo(rows):
        raise InputError(
            f"{rows.source} is an ontology, which names terms and has no genes. Give it as "
            "--ontology, beside a file of genes and their terms."
        )
    if parameters.layout:
        return parameters.layout
    if is_interproscan(rows):
        return "InterProScan"
    chosen = parameters.term_column or parameters.gene_column
    return "table" if chosen else _find_layout(rows, parameters)


def _find_layout(rows: Rows, parameters: AnnotationInput) -> str:
    body = rows.body
    if is_gaf(rows):
        return "gaf"
    if rows.has_ending(".gmt") or rows.has_ending(".assoc"):
        return "gmt" if rows.has_ending(".gmt") else "associations"
    tails = [tail for row in body if (tail := [cell for cell in row.cells[1:] if cell])]
    termed = [[re.search(HAS_ACCESSION, cell) is not None for cell in tail] for tail in tails]
    first = next((n for n, found in enumerate(termed) if any(found)), len(termed))
    if first < min(len(termed), 5) and all(all(found) for found in termed[first:]):
        # A header over one column of terms, and lists of genes that only a table's reader splits.
        is_pairs = first and max(map(len, tails)) == 1
        has_lists = any(re.search("[ ,;]", row.cells[0]) for row in body[first:])
        return "table" if is_pairs and has_lists else "associations"
    if not body or has_known_header(rows, parameters.header, KNOWN_NAMES):
        return "table"
    if max(map(len, tails), default=0) > 1 and all(NO_DESCRIPTION.match(t[0]) for t in tails):
        return "gmt"
    if len({*map(len, tails)}) > 1 and not any("".join(row.cells[1:2]) for row in body):
        return "gmt"
    members = {cell for row in body for cell in row.cells[2:]} - {""}
    lengths = {len(tail) for tail in tails}
    sets = len({row.cells[0] for row in body}) > 0.9 * len(body) and max(lengths, default=0) > 3
    if sets and not any(any(found[1:]) for found in termed):
        # A GMT's second field describes the set, and so is never among the members.
        return (
            "gmt" if members.isdisjoint(r.cells[1] for r in body if r.cells[1:]) else "associations"
        )
    repeats = any(tail[0] in members for tail in tails)
    return "associations" if len(lengths) > 1 and repeats and first == len(termed) else "table"


def _read_lines(rows: Rows) -> Associations:
    """A gene and then its terms, in as many fields as it takes."""
    parts = []
    start = next((row.line for row in rows.head if _has_accession(row.cells[1:])), 0)
    for block in rows.blocks():
        block = block.where(~block.marked & (block.lines >= start))
        terms = pc.list_slice(block.cells, 1)
        genes = pc.list_element(block.cells, 0).take(pc.list_parent_indices(terms))
        parts.append(pa.table({"gene": genes, "term": terms.flatten()}))
    pairs, notes = one_term_a_row(pa.concat_tables(parts), count_empty=False)
    # A header has words, where a mistyped term still has its number.
    above = (row for row in rows.body if row.line < start)
    if odd := [" ".join(row.cells) for row in above if re.search(r"\d{4}", "".join(row.cells[1:]))]:
        notes.append(f"Passed over {counted(len(odd), 'line')} above the first term: {some(odd)}")
    return Associations(rows.source, "associations", pairs, notes=rows.notes + notes)


def _has_accession(cells: list[str]) -> bool:
    return any(re.search(HAS_ACCESSION, cell) for cell in cells)
