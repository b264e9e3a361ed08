"""The ids that an annotation gives its genes: lists of them, and a gene's several proteins."""

import dataclasses
import re
from collections import Counter, defaultdict
from collections.abc import Iterable

import pyarrow as pa
import pyarrow.compute as pc

from netstore.formats.annotation.pairs import ALIASES, BETWEEN_SLASHES, Associations
from netstore.formats.table.arrays import distinct, exploded, matches
from netstore.wording import counted, some

# `PIP1;2` and `ARG5,6` are one gene each: a number does not follow a name in a list.
_NAME = r"(?:[A-Za-z]|\d+[A-Za-z][\w-]{2})[^,;\s]*"
_LIST = rf"///|^(?:{_NAME}(?:(?:\s*[,;]\s*{_NAME})+;?|;)|\d+(?:(?:\s*[,;]\s*\d+)+;?|;))$"
# At1g00010, Os01g0100100, b0001, SO_0001, YAL001C and CG1234; but not a symbol such as ZNF143.
_LOCUS = re.compile(r"[A-Za-z][\w.]*\d{4}[\w.]*|Y[A-P][LR]\d{3}[CW](-[A-Z])?")


def one_id_a_row(table: pa.Table, column: str) -> pa.Table:
    """A row for each id of a cell that lists several, as in `A /// B` or `A, B`."""
    if not matches(pc.unique(table[column]), _LIST).any():
        return table
    listed, with_slashes = matches(table[column], _LIST), matches(table[column], "///")
    parts = [
        table.filter(~listed),
        exploded(table.filter(with_slashes), column, BETWEEN_SLASHES),
        exploded(table.filter(listed & ~with_slashes), column, r"\s*[,;]\s*"),
    ]
    return pa.concat_tables(parts)


def symbols_and_synonyms(genes: pa.ChunkedArray, cells: pa.ChunkedArray) -> pa.Table:
    """The aliases in UniProt's lists: `A OLD1 OLD2; B` is two symbols, the first with synonyms."""
    rows = []
    for row in distinct(pa.table({"gene": genes, "names": cells})).drop_null().to_pylist():
        for names in re.split(r";\s+|;$|///|,\s+", row["names"]):
            for at, name in enumerate(names.split()):
                kind = "synonym" if at else "symbol"
                rows.append({"gene": row["gene"], "id_type": kind, "alias": name})
    return pa.Table.from_pylist(rows, ALIASES)


def without_ambiguous_synonyms(aliases: pa.Table) -> pa.Table:
    """A synonym names no gene if another gene has it too, as a synonym, a symbol or its id."""
    aliases = distinct(aliases)
    ids = pa.table({"gene": aliases["gene"], "alias": aliases["gene"]})
    names = distinct(pa.concat_tables([aliases.select(["gene", "alias"]), ids]))
    owners = names.group_by("alias").aggregate([("gene", "count")])
    shared = owners["alias"].filter(pc.greater(owners["gene_count"], 1)).combine_chunks()
    return aliases.filter((pc.field("id_type") != "synonym") | ~pc.field("alias").isin(shared))


def with_proteins_as_genes(stated: Associations, proteins: Iterable[str]) -> Associations:
    """UniProt's accessions name proteins, of which a gene can have several.

    Those with the same symbols are one gene, known by the accession with the most rows, unless
    their other names hold different loci.
    """
    names: dict[str, dict[str, set[str]]] = {protein: defaultdict(set) for protein in proteins}
    for gene, kind, alias in zip(*stated.aliases.to_pydict().values(), strict=True):
        if gene in names and (kind == "symbol" or _LOCUS.fullmatch(alias)):
            names[gene][kind].add(alias if kind == "symbol" else alias.upper())
    namesakes = defaultdict(list)
    for protein, own in names.items():
        if own["symbol"]:
            namesakes[frozenset(own["symbol"])].append(protein)
    rows = Counter(stated.pairs["gene"].to_pylist()) if names else Counter()
    gene_of: dict[str, str] = {}
    for group in namesakes.values():
        loci = {protein: names[protein]["locus"] or names[protein]["synonym"] for protein in group}
        for same in _by_locus(sorted(group, key=lambda protein: (-rows[protein], protein)), loci):
            gene_of |= dict.fromkeys(same[1:], same[0])
    if not gene_of:
        return stated
    merged = [{"gene": to, "id_type": "uniprotkb", "alias": id} for id, to in gene_of.items()]
    aliases = [_renamed(stated.aliases, gene_of), pa.Table.from_pylist(merged, ALIASES)]
    symbols = sorted({min(names[protein]["symbol"]) for protein in gene_of})
    note = f"Joined the several proteins of {counted(len(symbols), 'gene')}: {some(symbols, 3)}."
    pairs, notes = _renamed(stated.pairs, gene_of), [*stated.notes, note]
    return dataclasses.replace(stated, pairs=pairs, aliases=pa.concat_tables(aliases), notes=notes)


def _by_locus(proteins: list[str], loci: dict[str, set[str]]) -> list[list[str]]:
    """The proteins of one symbol, by gene. Beside several loci, one with none stays alone."""
    genes: list[list[str]] = []
    for protein in filter(loci.__getitem__, proteins):
        if same := next((gene for gene in genes if loci[gene[0]] & loci[protein]), None):
            same.append(protein)
        else:
            genes.append([protein])
    return genes if len(genes) > 1 else [proteins]


def _renamed(table: pa.Table, gene_of: dict[str, str]) -> pa.Table:
    new = pa.array(gene_of.values()).take(pc.index_in(table["gene"], pa.array(gene_of.keys())))
    genes = pc.coalesce(new, table["gene"])
    return table.set_column(table.column_names.index("gene"), "gene", genes)
