"""Gene tables: ids with their symbols, positions and other ids, from a table, a GTF or a GFF3."""

from collections import Counter
from pathlib import Path
from typing import NamedTuple

import polars as pl
import pyarrow as pa

from netstore.errors import InputError
from netstore.formats.annotation.gene_rows import ALIASES, BOUNDS, COLUMNS, GeneRows, frame_of
from netstore.formats.annotation.gtf import is_gtf, read_features
from netstore.formats.annotation.id_columns import KNOWN, IdColumns, find_id_columns
from netstore.formats.annotation.platform import assigned, is_soft, platform_rows
from netstore.formats.expression.repeats import damage_notes
from netstore.formats.table.arrays import matches
from netstore.formats.table.gene_columns import gene_names
from netstore.formats.table.input_table import InputTable
from netstore.formats.table.number_ids import without_number_format
from netstore.formats.table.numbers import MISSING
from netstore.formats.table.reader import Source, open_source, read_table
from netstore.formats.table.rows import Rows
from netstore.formats.table.words import plain
from netstore.parameters.ingest import GenesInput
from netstore.wording import counted, listed, some

_BETWEEN_IDS = r"\s*(?:///|[|;,])\s*"
_STRANDS = {
    **dict.fromkeys(("+", "1", "+1", "(+)", "plus", "forward"), "+"),
    **dict.fromkeys(("-", "-1", "(-)", "minus", "reverse", "(1)", "1-"), "-"),
}
_IN_WORDS = {"assignment": "symbol", "entrez": "Entrez id"}
_ASSIGNED = {"symbol": 1, "description": 2, "entrez": 4}


class GeneTable(NamedTuple):
    """The rows of the tables `genes` and `gene_aliases`, sorted, and what to tell the user."""

    genes: pa.Table
    aliases: pa.Table
    format: str
    notes: list[str]


def read_genes(source: Source, parameters: GenesInput) -> GeneTable:
    rows = open_source(source, parameters.worksheet)
    key_type: str | None
    if isinstance(rows, Rows) and is_gtf(rows):
        format, key_type, species, notes = "GTF or GFF3", "id", None, []
        found = read_features(Path(source))
    else:
        format, species, header = "table", None, parameters.header
        if isinstance(rows, Rows) and is_soft(rows):
            format, (rows, species), header = "GEO platform", platform_rows(rows), True
        table = read_table(rows, header=header, known=KNOWN, ragged=True)
        table.require_rows("genes")
        columns = find_id_columns(table, parameters.gene_column, format != "table")
        notes = list(table.notes)
        if "species" in columns.described:
            table, species = _of_one_species(table, columns.described["species"], parameters, notes)
        found = _from_table(table, columns, notes)
        key_type = "id" if columns.key_type == "locus tag" else columns.key_type
    genes, aliases = one_row_each(found, key_type == "probe", notes)
    genes = genes.with_columns(
        id_type=pl.lit(key_type, pl.String),
        species=pl.lit(parameters.species or species, pl.String),
    )
    notes += damage_notes(
        [*genes["symbol"], *genes["entrez"].filter(genes["entrez"].str.contains("E"))]
    )
    return GeneTable(_as_arrow(genes), _as_arrow(aliases), format, notes)


def one_row_each(found: GeneRows, are_probes: bool, notes: list[str]) -> GeneRows:
    """A gene spans its rows on its first chromosome. A probe with several genes keeps them all."""
    names = {name: pl.col(name).drop_nulls().unique(maintain_order=True) for name in COLUMNS[1:]}
    is_home = pl.col("chromosome").eq_missing(
        pl.col("chromosome").drop_nulls().first().over("gene")
    )
    rows = found.rows.with_columns(
        pl.when(is_home).then(pl.min_horizontal(BOUNDS)).alias(BOUNDS[0]),
        pl.when(is_home).then(pl.max_horizontal(BOUNDS)).alias(BOUNDS[1]),
        pl.when(is_home).then(_strand(pl.col("strand"))).alias("strand"),
        pl.col("description").str.replace(r" *\[Source:.*\]$", ""),
    )
    if are_probes:
        for name in ("symbol", "entrez"):
            listed_ids = pl.col(name).str.replace_all(_BETWEEN_IDS, "\t").str.split("\t")
            rows = rows.with_columns(listed_ids).explode(name)
            rows = rows.with_columns(_filled(pl.col(name)))
    several = ["symbol", "entrez", "biotype"]
    grouped = rows.group_by("gene").agg(
        *(names[name] for name in several),
        *(pl.col(name).drop_nulls().first() for name in ("chromosome", "strand", "description")),
        pl.col(BOUNDS[0]).min(),
        pl.col(BOUNDS[1]).max(),
    )
    grouped = grouped.sort("gene")
    aliases = [found.aliases]
    for name, id_type in zip(several, ("synonym", "entrez", None), strict=True):
        if are_probes and id_type:
            grouped = grouped.with_columns(pl.col(name).list.join(" /// ").replace("", None))
            continue
        repeated = grouped.filter(pl.col(name).list.len() > 1)
        if len(repeated):
            notes.append(
                f"Kept the first {name} of {counted(len(repeated), 'gene')} with several: "
                f"{some(repeated['gene'], 3)}.{' The others join ids too.' * bool(id_type)}"
            )
        if id_type:
            further = repeated.select(
                "gene", id_type=pl.lit(id_type), alias=pl.col(name).list.slice(1)
            )
            aliases.append(further.explode("alias"))
        grouped = grouped.with_columns(pl.col(name).list.first())
    others = pl.concat(aliases).drop_nulls().unique().sort(ALIASES)
    is_repeat = pl.col("id_type").is_in(["id", "synonym"]) & (pl.col("alias") == pl.col("gene"))
    return GeneRows(grouped.select(COLUMNS), others.filter(~is_repeat))


def _of_one_species(
    table: InputTable, column: int, parameters: GenesInput, notes: list[str]
) -> tuple[InputTable, str | None]:
    """The rows of one species, as symbols would join those of two. NCBI adds a few of relatives."""
    cells = table.optional_text(column).to_pylist()
    counts = Counter(filter(None, cells))
    if len(counts) < 2:
        return table, next(iter(counts), None)
    ((kept, most),) = counts.most_common(1)
    asked = next((name for name in counts if plain(name) == plain(parameters.species or "")), None)
    if asked is None and most < 0.9 * counts.total():
        raise InputError(
            f"{table.source} has genes of several species: {some(dict(counts.most_common()))}. "
            "Choose one with --species."
        )
    kept = asked or kept
    others = counted(counts.total() - counts[kept], "row")
    notes.append(f"Set aside {others} of other species than {kept}; --species chooses another.")
    return table.where(pl.Series([cell in (kept, None) for cell in cells]).to_numpy()), kept


def _from_table(table: InputTable, columns: IdColumns, notes: list[str]) -> GeneRows:
    def text(column: int, role: str = "symbol") -> pl.Series:
        cells = table.text(column) if role == "strand" else gene_names(table.text(column), role)
        return pl.Series(cells, dtype=pl.String)

    described = {role: n for role, n in columns.described.items() if role != "species"}
    if not described and not columns.aliases:
        raise InputError(
            f"{table.source} has no column of symbols, biotypes or Entrez ids beside its gene ids "
            f"({some(map(table.label, range(len(table.names))))}), nor of positions or other ids. "
            "Name them symbol, biotype, entrez, transcript, protein or probe."
        )
    key = _keys(table, columns)
    rows = pl.DataFrame({"gene": pl.Series(key, dtype=pl.String).replace("", None)})
    rows = rows.with_columns(**{role: text(column, role) for role, column in described.items()})
    if "assignment" in described:
        rows = rows.with_columns(
            pl.Series(role, [assigned(cell, at) for cell in rows["assignment"]], pl.String)
            for role, at in _ASSIGNED.items()
            if role not in described
        )
    rows = rows.with_columns(
        pl.lit(None, pl.String).alias(name) for name in COLUMNS if name not in rows
    )
    rows = rows.with_columns(_filled(pl.col("symbol", "biotype", "entrez", "description")))
    rows = rows.drop_nulls("gene")
    if not len(rows):
        raise InputError(
            f"{table.source}: {table.label(columns.key)} is empty. Name the ids with --gene-column."
        )
    what = "Probes" if columns.key_type == "probe" else "Gene ids"
    notes.append(f"{what} are from {table.label(columns.key)}; --gene-column overrides.")
    uses = {
        column: _IN_WORDS.get(role, role.removesuffix("_position"))
        for role, column in described.items()
    }
    uses = {n: use for n, use in sorted((uses | columns.aliases).items()) if n != columns.key}
    if renamed := [
        f"{table.label(n)} as {use}"
        for n, use in uses.items()
        if plain(table.label(n)) != plain(use)
    ]:
        notes.append(f"Read {listed(renamed)}.")
    if len(rows) < len(table):
        notes.append(f"Set aside {counted(len(table) - len(rows), 'row')} with no gene id.")
    aliases = [
        _aliases(
            pl.DataFrame({"gene": pl.Series(key, dtype=pl.String), "alias": text(column)}), kind
        )
        for column, kind in columns.aliases.items()
    ]
    return GeneRows(_placed(rows, notes), pl.concat([frame_of(ALIASES), *aliases]))


def _keys(table: InputTable, columns: IdColumns) -> pa.ChunkedArray:
    """The ids, of which whole numbers may have been saved in a format for amounts."""
    cells = table.text(columns.key)
    are_whole = columns.key_type == "entrez" or matches(cells, r"^(?:\d+(?:\.00?)?)?$").all()
    cells = without_number_format(cells, bool(are_whole))
    formatted = matches(cells, r"^\d+(?:[.,\s]\d+)+(?:[eE][-+]?\d+)?$")
    if columns.key_type == "entrez" and formatted.any():
        raise InputError(
            f"{table.cell(int(formatted.argmax()), columns.key)} is no Entrez id. If a spreadsheet "
            "formatted the column as numbers, set it to text and save it again."
        )
    return cells


def _strand(cells: pl.Expr) -> pl.Expr:
    """`+` or `-`, and null for anything else."""
    spelled = cells.str.to_lowercase().str.replace("\u2212", "-").str.replace(r"1[.,]0+", "1")
    return spelled.replace_strict(_STRANDS, default=None)


def _filled(cells: pl.Expr) -> pl.Expr:
    """Null for `/`, `---` and whatever else has no letter or digit."""
    return pl.when(cells.str.contains(r"[\pL\pN]")).then(cells)


def _aliases(pairs: pl.DataFrame, kind: str) -> pl.DataFrame:
    alias = pl.col("alias")
    listed_ids = alias.str.replace_all(_BETWEEN_IDS, "\t").str.split("\t")
    pairs = pairs.filter(pl.col("gene") != "").with_columns(listed_ids).explode("alias")
    pairs = pairs.with_columns(_filled(alias), id_type=pl.lit(kind))
    if kind == "other ids":
        # NCBI writes `Ensembl:ENSG...`, `HGNC:HGNC:5` and `MIM:138670`. A number needs its prefix.
        source, id = alias.str.extract("^([^:]*):"), alias.str.replace("^[^:]*:", "")
        pairs = pairs.with_columns(
            id_type=source.replace("Ensembl", "id").fill_null("id"),
            alias=pl.when(id.str.contains(r"^\d+$")).then(alias).otherwise(id),
        )
    return pairs.select(ALIASES)


def _placed(rows: pl.DataFrame, notes: list[str]) -> pl.DataFrame:
    """`COLUMNS`, with positions as numbers. featureCounts lists a gene's exons: each gets a row."""
    place = ["chromosome", *BOUNDS, "strand"]
    pieces = pl.max_horizontal(pl.col(BOUNDS).str.count_matches(";")).fill_null(0) + 1
    rows = rows.with_columns(piece=pl.int_ranges(pieces)).explode("piece")
    rows = rows.with_columns(
        pl.col(name)
        .str.split(";")
        .list.get(pl.col("piece") * pl.col(name).str.contains(";"), null_on_oob=True)
        for name in place
    )
    strand = pl.col("strand")
    is_stated = strand.str.contains(r"[\pL1-9]") & ~strand.is_in(MISSING)
    if len(unread := rows.filter(is_stated & _strand(strand).is_null())["strand"]):
        notes.append(f"Left out {counted(len(unread), 'unreadable strand')}: {some(unread, 3)}.")
    numbers = {}
    for name in BOUNDS:
        cell = pl.col(name)
        is_grouped = cell.str.contains(r"^\d{1,3}([\s,.'\u2019]\d{3})+$")
        digits = (
            pl.when(is_grouped)
            .then(cell.str.replace_all(r"\D", ""))
            .otherwise(cell.str.replace(",", "."))
        )
        number = digits.cast(pl.Float64, strict=False)
        numbers[name] = pl.when(number == number.round()).then(number.cast(pl.Int64, strict=False))
        unread = rows.filter(numbers[name].is_null() & cell.str.contains(r"\d"))[name]
        if len(unread):
            notes.append(
                f"Left out {counted(len(unread), 'unreadable position')}: {some(unread, 3)}."
            )
    rows = rows.with_columns(
        pl.when(number > 0).then(number).alias(name) for name, number in numbers.items()
    )
    return rows.select(COLUMNS)


def _as_arrow(frame: pl.DataFrame) -> pa.Table:
    types = [(name, pa.int64() if name in BOUNDS else pa.string()) for name in frame.columns]
    return frame.to_arrow().cast(pa.schema(types))
