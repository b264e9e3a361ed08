"""Gene lists, seed lists with weights, and plain columns of ids such as anchor files."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np

from netstore.errors import InputError
from netstore.formats.table.frames import is_instance
from netstore.formats.table.input_table import InputTable
from netstore.formats.table.numbers import is_number
from netstore.formats.table.reader import Source, open_source, read_table
from netstore.formats.table.rows import Rows
from netstore.formats.table.words import ANY_GENE, GENE, GENE_ID, SYMBOL, is_named, plain
from netstore.model import Floats
from netstore.wording import counted

_WEIGHT = "weights?|probability|score"
_LIST_NAMES = f"{ANY_GENE}|{_WEIGHT}|x|(gene|network|anchor)[ab12]|(seed|anchor|query)s?(genes?)?"


class GeneList(NamedTuple):
    """Distinct genes in the order given, their weights if any, and notes for the user."""

    genes: list[str]
    weights: Floats | None
    notes: list[str]


def read_gene_list(source: Source) -> GeneList:
    """Genes from a file or table, a sequence of ids, or a mapping of id to weight.

    A file has one gene a line or a running list, and perhaps a header. The weights are the
    column named `weight`, `probability` or `score`, or else the second of two if it is numeric.
    """
    rows = open_list(source)
    if isinstance(rows, Rows) and _runs_on(rows):
        rows = open_list([cell for row in rows.records() for cell in row.cells if cell])
    table = _table(rows, _LIST_NAMES)
    if not len(table):
        raise InputError(f"{table.source} lists no genes.")
    column = table.find(GENE_ID, GENE, SYMBOL, ANY_GENE)
    if column is None or is_named(table.names[0], ANY_GENE):
        column = table.data_columns()[0]
    genes = table.ids(column).to_pylist()
    weight = table.find(_WEIGHT)
    if weight is None and len(table.names) == 2 and table.number_share(1 - column) > 0.5:
        is_id = table.has_row_numbers() or is_named(table.names[1 - column], ANY_GENE)
        weight = None if is_id else 1 - column

    first = {gene: row for row, gene in reversed(list(enumerate(genes)))}
    kept = sorted(first.values())
    notes = list(table.notes)
    if len(table.names) > 1 + (weight is not None):
        notes.append(f"The genes of {table.source} are from {table.label(column)}.")
    if len(kept) < len(genes):
        notes.append(f"Passed over {counted(len(genes) - len(kept), 'repeat')} in the gene list.")
    if weight is None:
        return GeneList([genes[row] for row in kept], None, notes)
    weights = table.numbers([weight])[:, 0]
    wrong = weights != weights[[first[gene] for gene in genes]]
    if wrong.any():
        row = int(wrong.argmax())
        fault = "no weight" if np.isnan(weights[row]) else "a second, different weight"
        raise InputError(f"{table.place(row, weight)}: {genes[row]} has {fault}. Give it one.")
    return GeneList([genes[row] for row in kept], weights[kept], notes)


def read_columns(source: Source, *, names: tuple[str, ...] = ()) -> list[list[str]]:
    """The columns of a table of ids, without any header; "" stands for an empty cell.

    `names` are further words that mark the first row as a header, such as the networks' names.
    """
    known = "|".join([_LIST_NAMES, *filter(None, map(plain, names))])
    table = _table(open_list(source), known)
    if not len(table):
        raise InputError(f"{table.source} lists no genes.")
    return [table.genes(column).to_pylist() for column in table.data_columns()]


def _runs_on(rows: Rows) -> bool:
    """Whether genes follow each other along a line, as in `TP53, MYC, KRAS`."""
    lines = [[cell for cell in row.cells if cell] for row in rows.body]
    if not lines or any(is_named(cell, _LIST_NAMES) for line in lines[:3] for cell in line):
        return False
    numeric = {is_number(cell) for line in lines for cell in line}
    uneven = rows.separator in (",", ";") and len({len(line) for line in lines}) > 1
    return len(numeric) == 1 and (len(lines) == 1 or (uneven and len(lines[0]) > 2))


def open_list(source: Source) -> Rows | InputTable:
    """As `open_source`, but also a sequence of ids, or a mapping of id to weight."""
    if isinstance(source, Mapping) and all(map(np.isscalar, source.values())):
        source = {"gene": [str(gene) for gene in source], "weight": list(source.values())}
    elif is_instance(source, "pandas", "Series") and source.dtype.kind == "f":
        source = {"gene": [str(gene) for gene in source.index], "weight": source.tolist()}
    elif isinstance(source, Iterable) and not (
        isinstance(source, str | Mapping) or hasattr(source, "columns")
    ):
        ids = source.to_pylist() if hasattr(source, "to_pylist") else list(source)
        if others := [gene for gene in ids if not _is_id(gene)]:
            raise InputError(f"A list of ids holds texts or numbers, not {others[0]!r}.")
        ids = sorted(ids) if isinstance(source, set | frozenset) else ids
        source = {"gene": [str(gene) for gene in ids]}
    return open_source(source)


def _is_id(value: object) -> bool:
    """Whether it is missing or has a text of its own, as an Arrow scalar has and a list lacks."""
    return value is None or np.isscalar(value) or type(value).__str__ is not object.__str__


def _table(rows: Rows | InputTable, known: str) -> InputTable:
    head = rows.head if isinstance(rows, Rows) else []
    header = False if len(head) == 1 and not is_named(head[0].cells[0], known) else None
    return read_table(rows, header=header, known=known, ragged=True)
