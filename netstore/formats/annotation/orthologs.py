"""Orthologs: a column of genes for each species, BioMart's exports and OrthoFinder's tables."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import combinations, product
from typing import NamedTuple

from netstore.errors import InputError, LimitError, ParameterError
from netstore.formats.annotation.families import FAMILY, IF_LONG, read_families, refuse_labels
from netstore.formats.expression.repeats import damage_notes
from netstore.formats.table import words
from netstore.formats.table.input_table import InputTable
from netstore.formats.table.numbers import is_missing
from netstore.formats.table.reader import Source, read_table
from netstore.formats.table.words import is_named, plain
from netstore.parameters.ingest import OrthologsInput
from netstore.spelling import either
from netstore.wording import counted, some

MOST_PAIRS = 20_000_000

_GROUP = "orthogroups?(id)?|hog|og|genetreeparentclade"
_REMARK = "(remark|note|comment|description|annotation|function)s?"
_TYPE = ".*(homology|orthology)type|onetoone"
# BioMart's column for the species that was searched, and its ending for the others.
_BIOMART = (
    ("genestableid|ensemblgeneid", "gene stable id|ensembl gene id|homolog ensembl gene"),
    ("genestableidversion|ensemblgeneidversion", "gene stable id|homolog ensembl gene"),
    ("(associated|external)?genename", "(homolog )?(associated )?gene name"),
)
# Tables that name the species in each row: netstore's own, and Ensembl Compara's.
_BY_ROW = (
    ("speciesa", "genea", "speciesb", "geneb"),
    ("species", "genestableid", "homologyspecies", "homologygenestableid"),
)
_SPECIES_OF_PREFIX = {"ENSG": "Human", "ENSMUSG": "Mouse", "ENSRNOG": "Rat", "ENSDARG": "Zebrafish"}
_COMMON_SPECIES = (
    "human|mouse|chimp(anzee)?|zebrafish|yeast|arabidopsis|rice|maize|homosapiens|musmusculus"
)
_KNOWN = (
    f"{words.ANY_GENE}|{_GROUP}|{FAMILY}|{_TYPE}|{_COMMON_SPECIES}|(gene|species)[ab12]"
    "|.*(genes?|geneids?|stableid|symbols?|(ortho|homo)log(ue)?s?)"
)
_LIST = re.compile(r"\s*[,;]\s*")
_ACCESSION = re.compile(r"\d{4}")


class OrthologGroup(NamedTuple):
    """Each gene of `a` is an ortholog of each gene of `b`. `single` is False if the file says
    that there are further orthologs."""

    a: list[str]
    b: list[str]
    single: bool


@dataclass
class Orthologs:
    """What a file holds: groups of genes for each two species."""

    source: str
    format: str
    notes: list[str]
    size: int = 0
    n_families: int | None = None
    groups: dict[tuple[str, str], list[OrthologGroup]] = field(
        default_factory=lambda: defaultdict(list)
    )

    def pairs(self, species: tuple[str, str]) -> Iterator[tuple[str, str, bool]]:
        for a, b, single in self.groups[species]:
            yield from ((gene_a, gene_b, single) for gene_a, gene_b in product(a, b))

    def add(self, first: str, second: str, group: OrthologGroup) -> None:
        self.size += len(group.a) * len(group.b)
        if self.size > MOST_PAIRS:
            way_out = (
                "Choose the species that you need with --gene-columns."
                if self.n_families is None
                else "Keep the species that you need with --species."
            )
            raise LimitError(
                f"{self.source} gives more than {MOST_PAIRS:,} pairs of genes, the limit for one "
                f"set of orthologs. {way_out}"
            )
        if (second, first) in self.groups:
            first, second, group = second, first, OrthologGroup(group.b, group.a, group.single)
        self.groups[first, second].append(group)


class _SpeciesColumns(NamedTuple):
    """The columns of genes, by species. With `star`, the first is paired with each of the others,
    and those are not paired among themselves."""

    format: str
    positions: list[int]
    species: list[str]
    star: bool = False


def read_orthologs(source: Source, parameters: OrthologsInput) -> Orthologs:
    table = read_table(
        source, header=parameters.header, known=_KNOWN, ragged=True, worksheet=parameters.worksheet
    )
    table.require_rows("orthologs")
    is_chosen = parameters.gene_columns or parameters.family_column or parameters.species_column
    orthologs = None if is_chosen else _by_row(table, parameters)
    orthologs = orthologs or _by_family(table, parameters) or _by_column(table, parameters)
    if not orthologs.groups:
        raise InputError(
            f"{table.source}: no row has orthologous genes of two species. {orthologs.notes[-1]}"
        )
    genes = {gene for groups in orthologs.groups.values() for a, b, _ in groups for gene in a + b}
    orthologs.notes += damage_notes(sorted(genes))
    return orthologs


def _by_row(table: InputTable, parameters: OrthologsInput) -> Orthologs | None:
    """The orthologs of a table that has columns of species, if this is one."""
    layouts = ([table.find(name) for name in names] for names in _BY_ROW)
    if positions := next((layout for layout in layouts if None not in layout), None):
        cells = [table.ids(at, "species or gene").to_pylist() for at in positions if at is not None]
        first, a, second, b = cells
        orthologs = Orthologs(table.source, "species in each row", [*table.notes])
        genes_a, genes_b = [[gene] for gene in a], [[gene] for gene in b]
    elif [*map(plain, table.names[:2] + table.names[3:])] == ["orthogroup", "species", "orthologs"]:
        first, second = [table.names[2]] * len(table), table.ids(1, "species").to_pylist()
        orthologs = Orthologs(table.source, "OrthoFinder", [*table.notes])
        genes_a, genes_b = (_genes(table, column, orthologs.notes) for column in (2, 3))
    else:
        return None
    if parameters.species:
        raise ParameterError(f"{table.source} names the species in each row. Leave out --species.")
    kinds = _kinds(table, table.find(_TYPE))
    for x, in_x, y, in_y, kind in zip(first, genes_a, second, genes_b, kinds, strict=True):
        if x != y and in_x and in_y and kind is not None:
            orthologs.add(x, y, OrthologGroup(in_x, in_y, kind))
    unused = len(table) - sum(map(len, orthologs.groups.values()))
    if unused:
        orthologs.notes.append(f"Set aside {counted(unused, 'row')} of paralogs or of one species.")
    return orthologs


def _by_family(table: InputTable, parameters: OrthologsInput) -> Orthologs | None:
    """Every two genes of different species in a family, if the table is a long one."""
    if (families := read_families(table, parameters)) is None:
        return None
    shared = [genes for genes in families.members.values() if len(genes) > 1]
    orthologs = Orthologs(table.source, "gene families", [*table.notes], n_families=len(shared))
    for genes in shared:
        for x, y in combinations(sorted(genes), 2):
            orthologs.add(x, y, OrthologGroup(genes[x], genes[y], True))
    if alone := len(families.members) - len(shared):
        orthologs.notes.append(f"Families of one species, set aside: {alone:,}.")
    orthologs.notes += families.notes
    return orthologs


def _by_column(table: InputTable, parameters: OrthologsInput) -> Orthologs:
    columns = _find_columns(table, parameters)
    refuse_labels(table, columns.positions)
    species = _species(table, columns, parameters)
    orthologs = Orthologs(table.source, columns.format, [*table.notes])
    genes = [_genes(table, position, orthologs.notes) for position in columns.positions]
    used = set()
    for x, y in combinations(range(len(species)), 2):
        if columns.star and x:
            break
        kinds = _kinds(table, _type_column(table, columns, y))
        for row, (a, b, kind) in enumerate(zip(genes[x], genes[y], kinds, strict=True)):
            if a and b and kind is not None:
                orthologs.add(species[x], species[y], OrthologGroup(a, b, kind))
                used.add(row)
    if unused := len(table) - len(used):
        orthologs.notes.append(f"Set aside {counted(unused, 'row')} with no pair of orthologs.")
    labels = (
        name if name == table.label(at) else f"{name} from {table.label(at)}"
        for name, at in zip(species, columns.positions, strict=True)
    )
    orthologs.notes.append(f"The genes are {some(labels)}; --gene-columns and --species override.")
    return orthologs


def _find_columns(table: InputTable, parameters: OrthologsInput) -> _SpeciesColumns:
    biomart = _biomart(table)
    if len(parameters.gene_columns) == 1:
        raise ParameterError(
            either(
                "Give --gene-columns at least twice, once for each species. ",
                "Give gene_columns= at least two columns, one for each species. ",
            )
            + IF_LONG
        )
    if parameters.gene_columns:
        positions = [table.position(name, "--gene-columns") for name in parameters.gene_columns]
        if len(set(positions)) < len(positions):
            raise ParameterError("--gene-columns names a column twice. Name each once.")
        known = dict(zip(biomart.positions, biomart.species, strict=True)) if biomart else {}
        return _SpeciesColumns(
            "table", positions, [known.get(at, table.names[at]) for at in positions]
        )
    if biomart:
        return biomart
    groups = [at for at, name in enumerate(table.names) if is_named(name, _GROUP)]
    is_numbered = not table.names[0] and re.fullmatch(r"OG\d{7}", table.row(0, 1)[0])
    if is_numbered or is_named(table.names[0], FAMILY):
        groups.append(0)
    others = [*groups, table.find(_TYPE), 0 if table.has_row_numbers() else None]
    others += [at for at, name in enumerate(table.names) if is_named(name, _REMARK)]
    positions = [at for at in range(len(table.names)) if at not in others]
    if groups and table.find("total") is not None:
        raise InputError(
            f"{table.source} holds counts of genes. Give OrthoFinder's Orthogroups.tsv."
        )
    if len(positions) < 2:
        raise InputError(
            f"{table.source} needs a column of genes for each of two species, or a column each of "
            "families, species and genes."
        )
    if any("paralog" in plain(table.names[at]) for at in positions):
        raise InputError(
            f"{table.source} lists paralogs within a species. Export the orthologs of another."
        )
    of_genes = table.find(words.TRANSCRIPT, words.SYMBOL, words.ENTREZ) is None
    of_genes = of_genes or table.find(words.GENE_ID) is None
    # Numbers beside other ids are more likely sizes or scores than a species' genes.
    is_mixed = len({table.number_share(at) == 1 for at in positions}) > 1
    if (len(positions) > 2 and (is_mixed or not groups)) or not of_genes:
        raise InputError(
            f"{table.source}: it is not plain which columns hold the genes of two species "
            f"({some(map(table.label, positions), 12)}). Name each with --gene-columns. {IF_LONG}"
        )
    names = [table.names[at] for at in positions]
    return _SpeciesColumns("OrthoFinder" if groups else "two columns", positions, names)


def _biomart(table: InputTable) -> _SpeciesColumns | None:
    """Columns such as `Gene stable ID` and `Mouse gene stable ID`, however R has respelt them."""
    for searched, ending in _BIOMART:
        first = table.find(searched)
        if first is None:
            continue
        others = {}
        for at, name in enumerate(table.names):
            match = re.fullmatch(f"(?i)(.+?) ({ending})", re.sub(r"[\W_]+", " ", name).strip())
            if at != first and match and "paralog" not in plain(name):
                others[at] = match[1]
        # biomaRt's getLDS repeats the header for the second species.
        again = table.find(plain(table.names[first]) + "1")
        others = others or ({} if again is None else {again: ""})
        if others:
            return _SpeciesColumns("BioMart", [first, *others], ["", *others.values()], star=True)
    return None


def _species(table: InputTable, columns: _SpeciesColumns, parameters: OrthologsInput) -> list[str]:
    if len(parameters.species) > len(columns.positions):
        raise ParameterError(
            f"--species is given {len(parameters.species)} times, for {len(columns.positions)} "
            f"columns of genes ({some(map(table.label, columns.positions))})."
        )
    species = list(parameters.species)
    for at, name in list(zip(columns.positions, columns.species, strict=True))[len(species) :]:
        if not name or columns.species.count(name) > 1:
            ids = filter(None, table.text(at)[:1000].to_pylist())
            prefix = re.sub(r"\d{11}.*", "", next(ids, ""))
            name = _SPECIES_OF_PREFIX.get(prefix, "")
        taken = not name or plain(name) in map(plain, species)
        species.append(f"species {len(species) + 1}" if taken else name)
    if len(set(map(plain, species))) < len(species):
        raise ParameterError(f"--species must differ for each column, not be {some(species)}.")
    return species


def _genes(table: InputTable, column: int, notes: list[str]) -> list[list[str]]:
    """The genes in each cell of a column."""
    cells = table.genes(column).to_pylist()
    markers = Counter(cell for cell in cells if cell and is_missing(cell))
    # R writes NA for no ortholog, but among symbols a lone `NA` or `nan` may be a gene.
    if markers and not all(_ACCESSION.search(cell) for cell in cells if not is_missing(cell)):
        markers = Counter({cell: n for cell, n in markers.items() if n > 1 or not cell.isalpha()})
    if markers:
        notes.append(f"In {table.label(column)}, {some(markers)} is read as no ortholog.")
    return [[] if cell in markers else [*filter(None, _LIST.split(cell))] for cell in cells]


def _type_column(table: InputTable, columns: _SpeciesColumns, other: int) -> int | None:
    """The column that says how the species at `other` is related to the first."""
    if len(columns.positions) == 2 and sum(is_named(name, _TYPE) for name in table.names) == 1:
        return table.find(_TYPE)
    species = re.escape(plain(columns.species[other]))
    return table.find(f"{species}(homolog)?(homology|orthology)type") if columns.star else None


def _kinds(table: InputTable, column: int | None) -> list[bool | None]:
    """For each row: False if it is said not to be one-to-one, and None if it is no orthology."""
    if column is None:
        return [True] * len(table)
    cells = table.text(column).to_pylist()
    kinds = {
        cell: None
        if re.search("paralog|split|allele", plain(cell))
        else not re.search("many|^(false|f|0)$", plain(cell))
        for cell in set(cells)
    }
    return [kinds[cell] for cell in cells]
