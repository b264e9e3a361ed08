"""What each column of a gene table holds, by its name or else by its cells."""

import re
from dataclasses import dataclass, field

from netstore.formats.table import words
from netstore.formats.table.gene_columns import find_gene_column, gene_names
from netstore.formats.table.input_table import InputTable
from netstore.formats.table.words import is_named

# Each pattern matches a whole plain name.
_PROBE = (
    ".*probe(set)?(ids?|names?)?|idref|(affy|ilmn|illumina)id|transcriptclusterid|reporter(id|name)"
)
_DESCRIBING = {
    "biotype": words.BIOTYPE,
    "chromosome": "(gene)?(chr|chrom|chromosome.*name|chromosome|seq(id|names?)|contig|scaffold)",
    "start_position": "(gene|range)?start(pos|position|bp)?",
    "end_position": "(gene|range)?(end|stop)(pos|position|bp)?",
    "strand": "(gene|range)?strand",
    "description": "(gene)?(description|desc|title|product|definition)",
    "species": "(ncbi)?tax(on)?id|species(scientificname)?|organism",
    "assignment": "geneassignment",
}
_KINDS_OF_ID = {
    "entrez": words.ENTREZ,
    "probe": _PROBE,
    "synonym": "(gene)?(synonyms?|alias(es)?)|(alias|prev|previous)symbols?",
    "locus tag": "locustags?",
    "other ids": "dbxrefs?",
    "protein": ".*(protein|peptide)(stable)?(ids?|identifier|accession)(version)?"
    "|proteins?|uniprot.*",
    "transcript": f"{words.TRANSCRIPT}|.*(transcript|rna)(ids?|identifier|(nucleotide)?accession)"
    "(version)?|transcripts|mrna|refseq(ids?)?|gb(acc|list)|genbank(accession)?",
    "id": f"{words.GENE_ID}|ensemblgeneidentifier|locus(name)?|orf"
    "|(assembly|reference|ref)gene(ids?)?",
}
KNOWN = "|".join([words.ANY_GENE, ".*symbol", *_DESCRIBING.values(), *_KINDS_OF_ID.values()])
_BY_CELLS = {
    "id": r"ENS[A-Z]*G\d{11}.*",
    "transcript": r"ENS[A-Z]*T\d{11}.*|[NX][MR]_\d+.*",
    "protein": r"ENS[A-Z]*P\d{11}.*|[NXYW]P_\d+.*",
}
_ONLY_IN_PLATFORMS = "gb(acc|list)|spotid|geneassignment|platform(cloneid|orf|spotid)|controltype"
_NUMBERS = r"\d+(\.0)?( *(///|[;,|]) *\d+)*"
_OF_OTHER_SPECIES = ".*(ortholog|homolog|paralog|hit).*"
_SAMPLED = 2000


@dataclass
class IdColumns:
    """`described` are the columns of `genes`, and `aliases` has the kind of id of the others."""

    key: int
    key_type: str | None
    described: dict[str, int] = field(default_factory=dict)
    aliases: dict[int, str] = field(default_factory=dict)


def find_id_columns(table: InputTable, chosen: str | None, is_platform: bool) -> IdColumns:
    columns = table.data_columns()
    cells = {column: _sample(table, column) for column in columns}
    kinds = {column: _kind(table, column, cells[column]) for column in columns}
    probes = table.find("id")
    if (
        probes is not None
        and probes in kinds
        and (is_platform or _is_platform(table, cells, kinds))
    ):
        kinds = {probes: "probe"} | {n: kind for n, kind in kinds.items() if n != probes}
    if len(columns) == 2:
        _complete_pair(table, cells, kinds)
    key = _key(table, chosen, kinds)
    found = IdColumns(key, kinds.get(key))
    beside = [column for column in columns if column != key and cells[column]]
    if (symbol := _symbol(table, key, beside, cells, kinds)) is not None:
        found.described["symbol"] = symbol
    if found.key_type in ("symbol", "entrez"):
        found.described.setdefault(found.key_type, key)
    species = _ensembl_species(cells.get(key, []))
    for column in beside:
        kind, name = kinds[column], table.names[column]
        if column == symbol or is_named(name, _OF_OTHER_SPECIES):
            continue
        if kind in _DESCRIBING or kind == "entrez":
            found.described.setdefault(kind, column)
        elif kind == "symbol":
            if _share(r".*\s.*", cells[column]) > 0.5:  # beside a symbol, `gene name` is in words
                found.described.setdefault("description", column)
        elif species and _ensembl_species(cells[column]) - species:
            continue  # an ortholog is another gene
        elif kind is not None:
            found.aliases[column] = kind
        elif is_named(name, "(?!go|spot).+(ids?|accession|genename)") and _are_ids(cells[column]):
            found.aliases[column] = "synonym" if is_named(name, ".*name") else name
    return found


def _sample(table: InputTable, column: int) -> list[str]:
    """Filled cells from all over the column, as a platform's controls come first."""
    cells = gene_names(table.genes(column), "symbol").drop_null()
    spread = (
        cells.take(list(range(0, len(cells), 1 + len(cells) // _SAMPLED))) if len(cells) else cells
    )
    return [cell for cell in spread.to_pylist() if re.search(r"[^\W_]|^\+$", cell)]


def _share(pattern: str, cells: list[str]) -> float:
    return sum(re.fullmatch(pattern, cell) is not None for cell in cells) / max(len(cells), 1)


def _ensembl_species(cells: list[str]) -> set[str]:
    return {found[0] for cell in cells if (found := re.match(r"ENS[A-Z]*(?=[GTP]\d{11})", cell))}


def _are_ids(cells: list[str], distinct: float = 0.8) -> bool:
    """Single words that are mostly distinct. Bare numbers would be taken for Entrez ids."""
    are_words = _share(r"\S*[A-Za-z]\S*( */// *\S+)*", cells) > 0.8
    return are_words and len(set(cells)) > distinct * len(cells)


def _kind(table: InputTable, column: int, cells: list[str]) -> str | None:
    name = table.names[column]
    are_numbers = _share(_NUMBERS, cells) > 0.9
    # NCBI's own tables call the Entrez id GeneID or GENE.
    by_ncbi = column > table.data_columns()[0] or name == "GeneID"
    if are_numbers and by_ncbi and is_named(name, "gene(ids?)?"):
        return "entrez"
    for kind, pattern in {**_DESCRIBING, **_KINDS_OF_ID, "symbol": words.SYMBOL}.items():
        if is_named(name, pattern):
            return kind
    return next((kind for kind, form in _BY_CELLS.items() if _share(form, cells) > 0.9), None)


def _is_platform(
    table: InputTable, cells: dict[int, list[str]], kinds: dict[int, str | None]
) -> bool:
    """GEO heads the probes `ID`, but so does many a table of genes."""
    naming = (cells[column] for column, kind in kinds.items() if kind in ("symbol", "entrez"))
    return (
        table.find(_ONLY_IN_PLATFORMS) is not None
        or any(row.cells[0].startswith("#ID =") for row in table.comments)
        or any("///" in cell for column in naming for cell in column)
    )


def _complete_pair(
    table: InputTable, cells: dict[int, list[str]], kinds: dict[int, str | None]
) -> None:
    """A table of two columns is a map, whatever they are called."""
    a, b = kinds
    rows = [table.row(row) for row in range(0, len(table), 1 + len(table) // _SAMPLED)]
    for gene, part in ((a, b), (b, a)):
        extends = sum(
            row[part].startswith(row[gene]) and row[part] != row[gene] != "" for row in rows
        )
        if kinds[part] is None and kinds[gene] in (None, "id") and 2 * extends > len(rows):
            kinds.update({gene: "id", part: "transcript"})
    if kinds[b] is not None:
        return
    if not table.has_header and _share(_NUMBERS, cells[b]) > 0.9:
        kinds[b] = "entrez"
    elif _are_ids(cells[b], 0) and kinds[a] in ("transcript", "protein"):
        kinds[b] = None if is_named(table.names[b], ".*symbol") else "id"
    elif _are_ids(cells[b], 0.25) and not is_named(
        table.names[b], "|name|gene|.*symbol|.*genename"
    ):
        kinds[b] = "id"


def _key(table: InputTable, chosen: str | None, kinds: dict[int, str | None]) -> int:
    """The probes if they come first. Else a gene's id is a better key than whatever does."""
    first = find_gene_column(table, chosen)
    if chosen is not None or kinds.get(first) == "probe":
        return first
    if (start := next(iter(kinds))) != first and kinds[start] == "probe":
        return start
    for column, kind in kinds.items():
        name = table.names[column]
        if kind in ("id", "locus tag", "entrez") and is_named(name, words.GENE_ID):
            return column
    genes = table.find("genes?")
    if genes is None and kinds.get(first) in ("transcript", "protein"):
        genes = next((column for column, kind in kinds.items() if kind == "id"), None)
    return first if genes is None else genes


def _symbol(
    table: InputTable,
    key: int,
    beside: list[int],
    cells: dict[int, list[str]],
    kinds: dict[int, str | None],
) -> int | None:
    """The column that is most plainly one of symbols."""
    free = [n for n in beside if not is_named(table.names[n], _OF_OTHER_SPECIES)]
    if kinds.get(key) == "symbol" and "symbol" in table.names[key].lower():
        return None
    named = [n for n in free if kinds[n] == "symbol"]
    named.sort(key=lambda n: "symbol" not in table.names[n].lower())
    for ending in (".*symbols?", ".*genenames?"):
        named += (n for n in free if kinds[n] is None and is_named(table.names[n], ending))
    # GCT's `Description` and an unnamed column usually hold symbols too.
    named += (
        n
        for n in free
        if kinds[n] in (None, "description")
        and is_named(table.names[n], "|name|description|gene")
        and _are_ids(cells[n], 0.25 if len(kinds) == 2 else 0.8)
    )
    return next(iter(named), None)
