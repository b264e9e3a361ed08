"""An annotation in a table: which columns hold the genes, the terms and what describes them."""

import re
from collections.abc import Collection

import pyarrow as pa
import pyarrow.compute as pc

from netstore.errors import InputError
from netstore.formats.annotation.gene_ids import (
    one_id_a_row,
    symbols_and_synonyms,
    with_proteins_as_genes,
)
from netstore.formats.annotation.pairs import (
    ALIASES,
    HAS_ACCESSION,
    NO_TERM,
    Associations,
    alias_table,
    one_term_a_row,
)
from netstore.formats.table import words
from netstore.formats.table.arrays import by_value, distinct, exploded, matches
from netstore.formats.table.gene_columns import gene_names
from netstore.formats.table.input_table import InputTable
from netstore.formats.table.numbers import without_missing
from netstore.formats.table.words import is_named, plain
from netstore.parameters.ingest import AnnotationInput
from netstore.wording import listed, some

_TERM = (
    "gos?|go(term)?(ids?|accessions?)|term(ids?|accession)?|geneontology(ids|go)?|goall|goterms?",
    "(kegg)?(pathways?|kos?)(ids?)?|kegg|knumber|gs(name|id)|geneset(name|id)?|setname"
    "|(reactome|interpro|pfam)(ids?)?|terms|function|category|annotations?",
)
_NAME = "(go)?termname|goterm|pathway(name)?|(term|go|gs|pathway)description|goname|term"
_NAMESPACE = "namespace|godomain|ontology(all)?|aspect|category"
_NAMESPACE_WORDS = {
    "biological_process": "process|bp(ids?|terms?)?$",
    "molecular_function": "function|mf(ids?|terms?)?$",
    "cellular_component": "component|cc(ids?|terms?)?$",
}
_EVIDENCE = "(go)?(term)?evidence(codes?|all)?"
_GO = r"\bGO:\d|^\d{7} // "

_UNIPROT = "entry|uniprot(kb)?(ac|ids?|accession)?"
_PRODUCT = f"{words.TRANSCRIPT}|(protein|peptide|mrna)(stable)?(ids?|name|accession)?|pacid"
_LOCUS = "locus(name|identifier)|genenames(orderedlocus|orf)"
_SYNONYM = "(gene)?(names)?(synonyms?|alias(es)?)"
_SYMBOL = f"{words.SYMBOL}|genenamesprimary"
_GENE = f"{words.ANY_GENE.removesuffix('|names?')}|{_LOCUS}|{_SYMBOL}|{_PRODUCT}|{_UNIPROT}"
# The first that a column's name fits. Ids of any other column are of the type `id`.
_ALIAS_TYPES = {
    "symbol": _SYMBOL,
    "entrez": words.ENTREZ,
    "synonym": _SYNONYM,
    "locus": _LOCUS,
    "transcript": words.TRANSCRIPT,
    "protein": _PRODUCT,
    "uniprotkb": _UNIPROT,
}
KNOWN_NAMES = "|".join([words.ANY_GENE, _GENE, *_TERM, _EVIDENCE])


def read_table_of_terms(
    table: InputTable, parameters: AnnotationInput, kegg: bool, format: str = "table"
) -> Associations:
    """With `kegg`, a column of K numbers is preferred to one of GO terms."""
    if not len(table) or len(table.names) < 2:
        raise InputError(f"{table.source} needs rows with a gene and a term, in two columns.")
    terms = _term_columns(table, parameters, kegg)
    others = [n for n in table.data_columns() if n not in terms]
    ids = _id_columns(table, others)
    gene = _gene_column(table, parameters, ids, others)
    if gene in terms:
        raise InputError(f"{table.label(gene)} cannot hold both the genes and the terms.")

    genes, aliases = _genes(table, gene)
    synonyms = [n for n in others if is_named(table.names[n], _SYNONYM)]
    aliases = pa.concat_tables(
        [aliases, *(_aliases(table, genes, n) for n in ids + synonyms if n != gene)]
    )
    rest = [n for n in others if n != gene and n not in ids]
    columns = {role: table.text(n) for role, n in _described_by(table, rest).items()}
    parts = []
    for term, namespace in terms.items():
        if len(terms) > 1:
            columns.pop("name", None)
            columns["namespace"] = pa.repeat(namespace, len(table))
        parts.append(pa.table({"gene": genes, "term": _term_cells(table, term), **columns}))
    pairs, notes = one_term_a_row(pa.concat_tables(parts), count_empty=len(terms) == 1)
    if _is_emapper(table):
        pairs, format = _emapper_lists(pairs, table.names[min(terms)]), "eggNOG-mapper"
    chosen = (
        f"Genes are from {table.label(gene)} and terms from {listed(map(table.label, terms))}; "
        "--gene-column and --term-column override."
    )
    notes = [*table.notes, chosen, *notes]
    if "direct" not in columns:  # netstore's own export has one gene a cell, whatever is in its id
        pairs = one_id_a_row(pairs, "gene")
    stated = Associations(table.source, format, pairs, aliases, notes)
    if is_named(table.names[gene], _UNIPROT):
        return with_proteins_as_genes(stated, pc.unique(genes).to_pylist())
    return stated


def column_with_genes(table: InputTable, genes: Collection[str]) -> str | None:
    """The column that holds these genes, if they are in none that would be read as ids anyway."""
    if len(table.names) < 3 or _is_emapper(table):
        return None
    wanted = pa.array([*genes], pa.string())
    wanted = pa.concat_arrays([wanted, pc.replace_substring_regex(wanted, r"\.\d+$", "")])
    columns = table.data_columns()
    ids = _id_columns(table, columns)
    usual = ids or [next((n for n in columns if _share(table.text(n), HAS_ACCESSION) <= 0.5), 0)]

    def found(column: int) -> int:
        # Lengths and positions would match numbered genes by chance.
        is_id = column in usual or plain(table.names[column]).endswith("id")
        if not is_id and table.number_share(column) > 0.5:
            return 0
        cells = one_id_a_row(pa.table({"id": pc.unique(table.genes(column))}), "id")["id"]
        return int(pc.sum(pc.is_in(pc.unique(cells), wanted), min_count=0).as_py())

    counts = {column: found(column) for column in columns}
    best = max(columns, key=counts.__getitem__)
    # A few genes have a name that is also another's id or a word, so a few matches say nothing.
    least = max(2 * max(counts[n] for n in usual), 0.02 * min(len(genes), len(table)))
    if counts[best] <= least:
        return None
    name = table.names[best]
    return name if name and table.names.count(name) == 1 else str(best + 1)


def _id_columns(table: InputTable, columns: list[int]) -> list[int]:
    """The columns that are named as ids, and have some. The first is the best for the genes:
    one of genes before one of their products, and then one that leaves fewest rows without."""
    ids = [n for n in columns if is_named(table.names[n], _GENE)]
    gaps = {n: pc.sum(pc.is_in(table.text(n), NO_TERM), min_count=0).as_py() for n in ids}
    ids = [n for n in ids if gaps[n] < len(table)] or ids
    is_product = {n: is_named(table.names[n], f"{_PRODUCT}|preferredname") for n in ids}
    return sorted(ids, key=lambda n: (is_product[n], gaps[n]))


def _gene_column(
    table: InputTable, parameters: AnnotationInput, ids: list[int], others: list[int]
) -> int:
    if parameters.gene_column:
        return table.position(parameters.gene_column, "--gene-column")
    if ids:
        return ids[0]
    if table.find("p(val|value|adjust|adj)|fdr") is not None:
        raise InputError(
            f"{table.source} is the result of an enrichment test: it has terms and p-values but "
            "no column of genes. Give the annotation that the test used."
        )
    # One value in all of many rows is a species or a database.
    is_constant = others and len(table) > 20 and len(pc.unique(table.text(others[0]))) == 1
    is_constant = is_constant and len(others) > 1
    describing = f"{_EVIDENCE}|qualifier|{_NAMESPACE}|{_NAME}|description"
    if not others or is_constant or is_named(table.names[others[0]], describing):
        raise InputError(
            f"{table.source}: no column is plainly one of genes "
            f"({some(map(table.label, others))}). Name it with --gene-column."
        )
    return others[0]


def _genes(table: InputTable, column: int) -> tuple[pa.ChunkedArray, pa.Table]:
    """The gene of each row; and its synonyms, where they follow it as in UniProt's `Gene Names`."""
    cells = table.genes(column)
    if matches(cells, r"^(?:\d+|nan|)$").all():  # Entrez ids, and the gaps that pandas writes
        cells = without_missing(cells).fill_null("")
    if plain(table.names[column]) != "genenames":
        return cells, ALIASES.empty_table()
    genes = pc.replace_substring_regex(cells, r"([^\s;,/])(?: [^\s;,/]+)+", r"\1")
    names = symbols_and_synonyms(genes, cells)
    return genes, names.filter(pc.field("id_type") == "synonym")


def _aliases(table: InputTable, genes: pa.ChunkedArray, column: int) -> pa.Table:
    name = table.names[column]
    # eggNOG-mapper's preferred name is that of an ortholog.
    if plain(name) in ("preferredname", "locus"):
        return ALIASES.empty_table()
    kind = next((kind for kind, names in _ALIAS_TYPES.items() if is_named(name, names)), "id")
    cells = gene_names(table.text(column), kind)
    if plain(name) == "genenames":
        return symbols_and_synonyms(genes, cells)
    aliases = distinct(alias_table(genes, kind, cells))
    if kind in ("synonym", "locus"):
        is_uniprot = plain(name).startswith("genenames")
        aliases = exploded(aliases, "alias", r";?\s+" if is_uniprot else r"\s*\|\s*")
    return one_id_a_row(aliases, "alias")


def _is_emapper(table: InputTable) -> bool:
    return table.find("seed(eggnog)?ortholog") is not None


def _emapper_lists(pairs: pa.Table, column: str) -> pa.Table:
    """Split the lists whose items are no accessions: `Pkinase,SH2`, and COG's letters `KL`."""
    if is_named(column, "cog(functional)?cat(egory)?"):
        letters = pc.replace_substring_regex(pairs["term"], r"(\w)\W*", r"\1,")
        pairs = pairs.set_column(pairs.column_names.index("term"), "term", letters)
    elif not is_named(column, "pfams|(eggnog)?ogs|biggreactions?"):
        return pairs
    return exploded(pairs, "term", ",").filter(pc.field("term") != "")


def _term_cells(table: InputTable, column: int) -> pa.ChunkedArray:
    # Affymetrix writes `0006355 // name // evidence /// ...`.
    return by_value(
        table.text(column),
        lambda cells: pc.replace_substring_regex(cells, r"(^|/// )(\d{7}) // ", r"\1GO:\2 // "),
    )


def _term_columns(
    table: InputTable, parameters: AnnotationInput, kegg: bool
) -> dict[int, str | None]:
    """The one column of terms; or with their namespaces, GO's three where each has its own."""
    if parameters.term_column:
        return {table.position(parameters.term_column, "--term-column"): None}
    first = _term_column(table, kegg)
    by_namespace: dict[str, int] = {}
    for column in table.data_columns():
        name = plain(table.names[column])
        for namespace, word in _NAMESPACE_WORDS.items():
            if re.search(word, name) and _share(table.text(column), _GO) > 0.5:
                by_namespace.setdefault(namespace, column)
    if first not in by_namespace.values():
        return {first: None}
    return {column: namespace for namespace, column in by_namespace.items()}


def _term_column(table: InputTable, kegg: bool) -> int:
    columns = table.data_columns()
    named = [n for pattern in _TERM for n in columns if is_named(table.names[n], pattern)]
    order = [*named, *columns[1:], *columns[:1]]
    for wanted in (r"\bK\d{5}\b" if kegg else _GO, HAS_ACCESSION):
        for column in order:
            is_id = is_named(table.names[column], _GENE.replace("|id|", "|"))
            if not is_id and _share(table.text(column), wanted) > 0.5:
                return column
    unnamed = [n for n in columns if not is_named(table.names[n], f"{_GENE}|names?")]
    if named:
        return named[0]
    second = unnamed[0] if len(unnamed) == 1 else columns[1]
    if (len(columns) == 2 or not table.has_header) and table.number_share(second) != 1:
        return second
    raise InputError(
        f"{table.source}: no column is plainly one of terms ({some(map(table.label, columns))}). "
        "Name it with --term-column."
    )


def _described_by(table: InputTable, columns: list[int]) -> dict[str, int]:
    """The columns that qualify a pair or describe its term."""
    name = _NAME if _is_emapper(table) or len(table.names) > 4 else f"{_NAME}|name|description"
    roles = {"evidence": _EVIDENCE, "qualifier": "qualifier", "name": name}
    roles |= {"namespace": _NAMESPACE, "direct": "direct"}
    found: dict[str, int] = {}
    for column in columns:
        for role, pattern in roles.items():
            if is_named(table.names[column], pattern):
                found.setdefault(role, column)
        if not table.has_header:
            codes = _share(table.text(column), "^(?:I[A-Z]{2}|H[A-Z]{2}|EXP|[TN]AS|ND|IC|RCA)$")
            if codes > 0.9:
                found.setdefault("evidence", column)
            elif matches(table.text(column), r"^NOT(?:$|\|| [a-z])").any():
                found.setdefault("qualifier", column)
            elif len(table.names) <= 4 and _share(table.text(column), "[a-z] ") > 0.3:
                found.setdefault("name", column)
    return found


def _share(cells: pa.ChunkedArray, pattern: str) -> float:
    for top in cells[:2000], cells:
        if len(present := top.filter(pc.invert(pc.is_in(top, NO_TERM)))[:1000]) == 1000:
            break
    return float(pc.mean(pc.match_substring_regex(present, pattern)).as_py() or 0)
