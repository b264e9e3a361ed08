"""An annotation ready to store: filtered, mapped to current terms, and with their ancestors."""

import re
from collections.abc import Iterable
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from netstore.errors import InputError
from netstore.formats.annotation import kegg
from netstore.formats.annotation.associations import read_associations
from netstore.formats.annotation.gene_ids import without_ambiguous_synonyms
from netstore.formats.annotation.obo import is_obo, read_obo
from netstore.formats.annotation.ontology import Ontology
from netstore.formats.annotation.pairs import Associations
from netstore.formats.expression.repeats import damage_notes
from netstore.formats.table.arrays import as_lists, as_mask, by_value, distinct, encode, matches
from netstore.formats.table.input_table import InputTable
from netstore.formats.table.reader import Source, open_source, read_table
from netstore.formats.table.rows import Rows
from netstore.formats.table.words import plain, spelling_notes
from netstore.model import Integers, Mask
from netstore.parameters.ingest import AnnotationInput
from netstore.wording import counted, some

_NAMESPACES = {
    short: namespace
    for namespace, shorts in {
        "biological_process": ("p", "bp", "process"),
        "molecular_function": ("f", "mf", "function"),
        "cellular_component": ("c", "cc", "component"),
    }.items()
    for short in (*shorts, plain(namespace))
}
# So many stated pairs are given their ancestors at a time, which then fit the processor's cache.
_STATED_AT_ONCE = 8192


class Annotation(NamedTuple):
    """The tables of an annotation, each sorted by its columns."""

    pairs: pa.Table  # gene, term, direct
    terms: pa.Table  # term, name, namespace
    ancestors: pa.Table  # term, ancestor
    aliases: pa.Table  # gene, id_type, alias
    format: str
    notes: list[str]
    releases: dict[str, str]  # `release` and `ontology_release`, where the files state them


def read_annotation(
    source: Source, parameters: AnnotationInput, **tables: InputTable
) -> Annotation:
    """`tables` stand for the files of the options that they are named after."""
    options = {name: given for name, given in vars(parameters).items() if given} | tables
    stated = read_associations(source, parameters, "pathways" in options)
    notes = stated.notes
    pairs = _supported(stated, parameters)
    names, namespaces = _described(pairs, "name"), _described(pairs, "namespace")
    spelled = {name: name and _namespace(name) for name in set(namespaces.values())}
    namespaces = {term: spelled[name] for term, name in namespaces.items()}
    written, term_codes = encode(pairs["term"])

    # Each term as written stands for some direct terms, and implies their ancestors.
    direct = {term: [term] for term in written}
    if "pathways" in options:
        direct = kegg.pathways_of(written, open_source(options["pathways"]), names, notes)
    direct = kegg.without_twins(direct)
    releases = {"release": stated.release}
    if parameters.ontology:
        ontology = read_obo(parameters.ontology)
        releases["ontology_release"] = ontology.release
        direct = _current(direct, ontology, notes)
        reached, above = ontology.lineages(chain.from_iterable(direct.values()))
        names, namespaces = names | ontology.names, namespaces | ontology.namespaces
    else:
        reached = sorted({*chain.from_iterable(direct.values())})
        above = pa.array([[]] * len(reached), pa.list_(pa.int32()))
        if any(term.startswith("GO:") for term in written[:100]):
            notes.append(
                "No --ontology was given, so GO terms do not pass genes to their ancestors."
            )
    if "term_names" in options:
        names |= _read_names(options["term_names"])
    kept = _kept_terms({*reached}, namespaces, options, notes)
    if not (terms := [term for term in reached if term in kept]):
        raise InputError(f"No annotation of {stated.source} is left. {' '.join(notes)}".strip())

    # From here on a term is its place among the reached, and then among the kept or -1.
    is_kept = np.fromiter(map(kept.__contains__, reached), bool, len(reached))
    code = np.where(is_kept, np.cumsum(is_kept, dtype=np.int32) - 1, -1)
    narrow, broad = pc.list_parent_indices(above).to_numpy(), code[above.flatten().to_numpy()]
    narrow, broad = narrow[broad >= 0], broad[broad >= 0]
    place = {term: at for at, term in enumerate(reached)}
    meant = pa.array([[place[id] for id in direct[term]] for term in written], pa.list_(pa.int32()))
    meant = meant.take(term_codes)
    rows = pc.list_parent_indices(meant).to_numpy()
    genes = pc.unique(pairs["gene"]).sort()
    is_inherited = np.zeros(len(pairs), bool)
    if "direct" in pairs.column_names:  # an exported annotation says which rows were inherited
        is_inherited = as_mask(pc.equal(pc.utf8_lower(pairs["direct"]), "false"))
    gene_codes, codes, is_direct = _expand(
        pc.index_in(pairs["gene"], genes).to_numpy()[rows],
        meant.flatten().to_numpy(),
        is_inherited[rows],
        code,
        as_lists(narrow, broad, len(reached)),
    )

    used = genes.take(pc.unique(gene_codes))
    aliases = without_ambiguous_synonyms(stated.aliases)
    aliases = aliases.filter(pc.is_in(aliases["gene"], used))
    is_other = pc.not_equal(aliases["alias"], aliases["gene"])
    aliases = aliases.filter(pc.and_(is_other, pc.not_equal(aliases["alias"], "")))
    ids, is_of_kept = pa.array(terms), is_kept[narrow]
    return Annotation(
        pa.table(
            {"gene": _coded(genes, gene_codes), "term": _coded(ids, codes), "direct": is_direct}
        ),
        _text_table(
            term=terms, name=kegg.named(terms, names), namespace=map(namespaces.get, terms)
        ),
        pa.table(
            {"term": ids.take(code[narrow[is_of_kept]]), "ancestor": ids.take(broad[is_of_kept])}
        ),
        aliases.sort_by([(name, "ascending") for name in aliases.column_names]),
        stated.format,
        notes + damage_notes(used.to_pylist()) + spelling_notes("Terms", terms),
        {key: release for key, release in releases.items() if release},
    )


def _coded(names: pa.Array, positions: Integers) -> pa.DictionaryArray:
    return pa.DictionaryArray.from_arrays(positions.astype(np.int32, copy=False), names, safe=False)


def _text_table(**columns: Iterable[str | None]) -> pa.Table:
    return pa.table({name: pa.array(list(cells), pa.string()) for name, cells in columns.items()})


def _expand(
    genes: Integers, terms: Integers, is_inherited: Mask, code: Integers, above: pa.ListArray
) -> tuple[Integers, Integers, pa.Array]:
    """The distinct, sorted pairs of each gene with the `code` of its terms and those `above`."""
    order, parts = np.argsort(genes, kind="stable"), []
    cuts = np.searchsorted(genes[order], genes[order[::_STATED_AT_ONCE]])
    for rows in np.split(order, cuts[1:]):
        # A pair is one integer, whose lowest bit is 0 if it is direct, so that it sorts first.
        of_genes = genes[rows].astype(np.int64) << 32
        own, up = code[terms[rows]], above.take(terms[rows])
        stated = (of_genes | 2 * own | is_inherited[rows])[own >= 0]
        implied = (
            np.repeat(of_genes | 1, up.value_lengths().to_numpy()) | 2 * up.flatten().to_numpy()
        )
        keys = np.sort(np.concatenate([stated, implied]))
        keys = keys.compress(np.diff(keys >> 1, prepend=-1) > 0)
        codes = keys.astype(np.int32)
        parts.append(((keys >> 32).astype(np.int32), codes >> 1, codes & 1 == 0))
    genes, terms, is_direct = map(np.concatenate, zip(*parts, strict=True))
    return genes, terms, pa.array(is_direct)


def _supported(stated: Associations, parameters: AnnotationInput) -> pa.Table:
    """The pairs that are asserted, and by evidence that the user accepts."""
    pairs = stated.pairs
    kept, dropped = _codes(parameters.evidence), _codes(parameters.drop_evidence)
    tests = {}
    if "qualifier" in pairs.column_names:
        tests["qualified NOT"] = matches(pairs["qualifier"], r"(?i)(?:^|\|)NOT\b")
    if "evidence" in pairs.column_names:
        evidence = by_value(pairs["evidence"], pc.utf8_upper)
        present = sorted(pc.unique(evidence).to_pylist())
        if absent := sorted((kept | dropped) - set(present)):
            stated.notes.append(
                f"No row has evidence {some(absent)}; there are {some(present, 30)}."
            )
        if kept:
            tests[f"with evidence other than {some(sorted(kept))}"] = ~as_mask(
                pc.is_in(evidence, pa.array(kept))
            )
        for code in sorted(dropped | ({"ND"} - kept)):
            tests[f"with evidence {code}"] = as_mask(pc.equal(evidence, code))
    elif kept or dropped:
        raise InputError(f"{stated.source} has no column of evidence codes to filter by.")
    is_dropped = np.zeros(len(pairs), bool)
    for reason, fails in tests.items():
        if count := int(np.count_nonzero(fails & ~is_dropped)):
            stated.notes.append(f"Dropped {counted(count, 'row')} {reason}.")
        is_dropped |= fails
    return pairs.filter(~is_dropped)


def _codes(given: tuple[str, ...]) -> set[str]:
    return set(re.findall(r"[^\s,;]+", " ".join(given).upper()))


def _described(pairs: pa.Table, column: str) -> dict[str, str | None]:
    """What a column says of each term, if it says one thing; else it describes the genes."""
    if column not in pairs.column_names:
        return {}
    said = distinct(pairs.select(["term", column]).filter(~pc.field(column).isin(["", "NA"])))
    described = dict(zip(said["term"].to_pylist(), said[column].to_pylist(), strict=True))
    return described if len(said) <= 1.1 * len(described) else {}


def _namespace(name: str) -> str:
    return _NAMESPACES.get(plain(name), name)


def _current(
    direct: dict[str, list[str]], ontology: Ontology, notes: list[str]
) -> dict[str, list[str]]:
    every = {*chain.from_iterable(direct.values())}
    ids = sorted(every.difference(ontology.names))
    now = {term: ontology.current(term) if term in ontology else [term] for term in ids}
    unknown = [term for term in ids if term not in ontology]
    if ids and len(unknown) == len(every):
        raise InputError(
            f"None of the terms ({some(ids, 3)}) is in {ontology.source} "
            f"({some(ontology.names, 3)}). Give their own ontology, or leave out --ontology."
        )
    for terms, note in (
        ([term for term in ids if now[term] and now[term] != [term]], "Mapped {} to current ids"),
        ([term for term in ids if not now[term]], "Dropped {}, obsolete with no replacement"),
        (unknown, "Kept {} unknown to the ontology, without ancestors"),
    ):
        if terms:
            notes.append(f"{note.format(counted(len(terms), 'term'))}: {some(terms, 3)}.")
    return direct | {
        term: [new for old in terms for new in now.get(old, [old])]
        for term, terms in direct.items()
        if not now.keys().isdisjoint(terms)
    }


def _read_names(source: Source) -> dict[str, str | None]:
    table = read_table(source, header=False, ragged=True)
    if len(table.names) < 2:
        raise InputError(f"{table.source} needs two columns: a term and its name.")
    terms = map(kegg.without_database, table.text(0).to_pylist())
    return dict(zip(terms, table.optional_text(1).to_pylist(), strict=True))


def _kept_terms(
    terms: set[str],
    namespaces: dict[str, str | None],
    options: dict[str, Any],
    notes: list[str],
) -> set[str]:
    kept = terms
    if "namespace" in options:
        wanted = set(map(_namespace, options["namespace"]))
        present = {namespaces.get(term) or "" for term in terms} - {""}
        if wanted - present:
            raise InputError(
                f"No term has the namespace {some(sorted(wanted - present))}. "
                + (f"There are {some(sorted(present))}." if present else "Add --ontology.")
            )
        kept = {term for term in kept if namespaces.get(term) in wanted}
    if "terms" in options:
        kept = _among(kept, _read_terms(options["terms"]))
    if "drop_terms" in options:
        kept = kept - _among(kept, _read_terms(options["drop_terms"]))
    if options.keys() & {"namespace", "terms", "drop_terms"}:
        notes.append(f"The filters kept {len(kept):,} of {counted(len(terms), 'term')}.")
    return kept


def _among(terms: set[str], listed: set[str]) -> set[str]:
    listed = set(map(kegg.reference_map, listed))
    return {term for term in terms if kegg.reference_map(term) in listed}


def _read_terms(source: Source) -> set[str]:
    """The terms of a slim in OBO format, or of a list. A header or a name matches no term."""
    rows = open_source(source)
    if isinstance(rows, Rows) and is_obo(rows):
        return set(read_obo(source).names)
    records = [row.cells for row in rows.records()]
    whole = [(rows.separator or " ").join(cells) for cells in records]
    return {kegg.without_database(cell) for cells in (*records, whole) for cell in cells}
