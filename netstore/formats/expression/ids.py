"""The column of a matrix that holds its gene ids, where the first has gaps or is a sample."""

import re
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from netstore.errors import InputError
from netstore.formats.table import words
from netstore.formats.table.arrays import as_mask, matches
from netstore.formats.table.gene_columns import gene_names
from netstore.formats.table.input_table import InputTable
from netstore.formats.table.numbers import parse_plain
from netstore.formats.table.words import is_named

# From the most stable kind of id to the least.
_KINDS = (words.GENE_ID, words.ENTREZ, words.SYMBOL, words.GENE)


def past_study_column(table: InputTable, key: int) -> int:
    """cBioPortal's downloads name the study before the sample."""
    samples = table.find(words.SAMPLE) if is_named(table.names[key], "study(id)?") else None
    return key if samples is None else samples


def copies_of_ids(table: InputTable, key: int) -> set[int]:
    """Files pasted side by side each bring their ids, which may be numbers."""
    if len(table) < 20:
        return set()
    ids = table.columns[key]
    return {n for n, cells in enumerate(table.columns) if n != key and cells.equals(ids)}


def check_holds_ids(table: InputTable, key: int) -> None:
    """Refuse a table saved without its ids, whose first sample would be taken for them."""
    name = table.names[key]
    is_index = table.has_header and is_named(name, f"|x|unnamed0|index|{words.SAMPLE}")
    if is_index or is_named(name, f"{words.ANY_GENE}|.*ids?") or table.number_share(key) != 1:
        return
    if table.columns[key].type != pa.string() or _is_like_a_sample(table, key):
        raise InputError(
            f"{table.source} has no ids: {table.label(key)} holds numbers, as a sample does. Put "
            "the ids in its first column or its index; if these numbers are the ids, add "
            f"--gene-column {key + 1}."
        )


def _is_like_a_sample(table: InputTable, key: int) -> bool:
    """By its name, by values that no ids have, or by rising and falling with the next column."""
    cells = table.text(key)[:1000]
    stems = [re.sub(r"\d+", "0", name) for name in table.names[:200]]
    if key < len(stems) and "0" in stems[key] and stems.count(stems[key]) > 1:
        return True
    if matches(cells, r"[.,]\d*[1-9]|^-").any() or 2 * len(pc.unique(cells)) < len(cells):
        return True
    pair = [parse_plain(table.text(n)[:1000]) for n in (key, (key + 1) % len(table.names))]
    if len(cells) < 20 or pair[0] is None or pair[1] is None or len(np.unique(pair[1])) < 3:
        return False
    ranks = [np.searchsorted(np.sort(values), values) for values in pair if values is not None]
    return bool(np.asarray(np.corrcoef(ranks))[0, 1] > 0.5)


def complete_ids(table: InputTable, key: int, is_chosen: bool) -> tuple[InputTable, int]:
    """Where ids are missing, take a column that has them all, or else fill the gaps from others."""
    gaps = _gaps(table.text(key))
    if not gaps.any():
        return table, key
    others = {
        column: gene_names(table.text(column), "entrez")
        for kind in _KINDS
        for column, name in enumerate(table.names)
        if column != key and is_named(name, kind)
    }
    lacks = f"{table.label(key)} is missing in {gaps.sum():,} of {len(table):,} rows"
    whole = next((column for column, cells in others.items() if not cells.null_count), None)
    columns = list(table.columns)
    if whole is not None and not is_chosen:
        key, columns[whole] = whole, others[whole]
        note = f"{lacks}, so the ids are those of {table.label(key)}. --gene-column overrides."
    elif others:
        own = table.text(key)
        columns[key] = pc.if_else(gaps, pc.coalesce(*others.values(), own), own)
        note = f"{lacks}, which go by their {' or '.join(map(table.label, others))}."
    else:
        return table, key
    return replace(table, columns=columns, notes=[*table.notes, note]), key


def _gaps(cells: pa.ChunkedArray) -> np.ndarray:
    """One `NA` may be a gene of that name. Several are missing."""
    absent = as_mask(gene_names(cells, "symbol").is_null())
    return absent if absent.sum() > len(pc.unique(cells.filter(absent))) else matches(cells, "^$")


def symbols_in_ids(genes: list[str]) -> list[str | None]:
    """The name in an id such as `ENSG00000147403|RPL10`, which StringTie's prepDE writes."""
    named = re.compile(r"(?:ENS[A-Z]*G\d+[\d._]*|M?STRG\.\d+)\|([^|]+)")
    return [m[1] if "|" in gene and (m := named.fullmatch(gene)) else None for gene in genes]
