"""Gene families in a long table, as PLAZA and OrthoDB give them: a row for each gene."""

import re
from collections import Counter, defaultdict
from typing import NamedTuple

from netstore.errors import InputError, ParameterError
from netstore.formats.table import words
from netstore.formats.table.input_table import InputTable
from netstore.formats.table.numbers import is_missing
from netstore.formats.table.words import is_named, plain
from netstore.parameters.ingest import OrthologsInput
from netstore.wording import counted, some

FAMILY = "(orthogroups?|orthologgroup|(gene)?family|fam|gf|hog|og|omagroup|cluster|group)(id|name)?"
_SPECIES = "(species|organism|org|genome|taxon|tax|ncbitax(on)?)(id|name|code)?"
_GENE = f"{words.ANY_GENE}|(protein|member|sequence|seq)s?(id)?"
IF_LONG = (
    "If a row is one gene of a family, name the columns with --family-column and --species-column."
)


class Families(NamedTuple):
    """The genes of each family by species, and notes for the user."""

    members: dict[str, dict[str, list[str]]]
    notes: list[str]


def read_families(table: InputTable, parameters: OrthologsInput) -> Families | None:
    """None unless the table has a column of families and one of species."""
    family, species = table.find(FAMILY), table.find(_SPECIES)
    if parameters.family_column:
        family = table.position(parameters.family_column, "--family-column")
    if parameters.species_column:
        species = table.position(parameters.species_column, "--species-column")
    is_asked = parameters.family_column or parameters.species_column
    if family is None or species is None or family == species:
        if is_asked:
            raise ParameterError("Give --family-column and --species-column a column each.")
        return None
    if len(parameters.gene_columns) > 1 and not is_asked:
        return None
    gene = _gene_column(table, parameters, [family, species])
    labels = table.ids(species, "species").to_pylist()
    # Under two spellings, a species' paralogs would be paired as orthologs.
    usual = {plain(label): label for label, _ in Counter(labels).most_common()[::-1]}
    spelled = {label: usual[plain(label)] for label in set(labels)}
    labels = [spelled[label] for label in labels]
    wanted = _wanted(table, parameters, sorted(set(labels)))
    members: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    families, genes = table.text(family).to_pylist(), table.genes(gene).to_pylist()
    incomplete = 0
    for name, label, cell in zip(families, labels, genes, strict=True):
        if is_missing(name) or not cell:
            incomplete += 1
        elif label in wanted:
            members[name][label] += filter(None, re.split(r"\s*,\s*|;\s+", cell))
    notes = [f"Set aside {counted(incomplete, 'row')} with no family or gene."] * bool(incomplete)
    notes += words.spelling_notes("Families", members)
    notes.append(
        f"Families are from {table.label(family)}, species from {table.label(species)} and genes "
        f"from {table.label(gene)}; --family-column, --species-column and --gene-columns override."
    )
    return Families(members, notes)


def refuse_labels(table: InputTable, columns: list[int]) -> None:
    """Refuse to take the species or the families of a long table for one species' genes."""
    rows = set(zip(*(table.text(at).to_pylist() for at in columns), strict=True))
    values = [set(cells) - {""} for cells in zip(*rows, strict=True)]
    has_genes = len(table.names) > 2 and len(rows) >= 9 and max(map(len, values)) > 0.9 * len(rows)
    for at, own in zip(columns, values, strict=True):
        # No species has so few genes, each with so many orthologs.
        is_few = has_genes and 1 < len(own) <= len(rows) ** 0.5
        is_filled = all(row[columns.index(at)] for row in rows)
        is_few = is_few and is_filled and not any(re.search(r"\d{4}", cell) for cell in own)
        if is_few or is_named(table.names[at], f"{FAMILY}|{_SPECIES}"):
            raise InputError(
                f"{table.source}: {table.label(at)} holds no genes, but {some(sorted(own), 3)}. "
                + IF_LONG
            )


def _gene_column(table: InputTable, parameters: OrthologsInput, taken: list[int]) -> int:
    others = [at for at in table.data_columns() if at not in taken]
    found = [table.position(name, "--gene-columns") for name in parameters.gene_columns]
    found = found or [at for at in others if is_named(table.names[at], _GENE)] or others
    if len(found) != 1 or found[0] in taken:
        raise InputError(
            f"{table.source} has a row for each gene of a family, and it is not plain which column "
            f"holds the gene ({some(map(table.label, others))}). Name one with --gene-columns."
        )
    return found[0]


def _wanted(table: InputTable, parameters: OrthologsInput, present: list[str]) -> set[str]:
    chosen = set(map(plain, parameters.species))
    if absent := [name for name in parameters.species if plain(name) not in map(plain, present)]:
        raise InputError(
            f"{table.source} has no species {some(absent)}. --species can keep: "
            f"{some(present, 30)}."
        )
    return {label for label in present if not chosen or plain(label) in chosen}
