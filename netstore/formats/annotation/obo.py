"""Ontologies in OBO format."""

import re
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from netstore.errors import InputError
from netstore.formats.annotation.ontology import Ontology
from netstore.formats.table.arrays import as_mask, matches
from netstore.formats.table.rows import Rows
from netstore.formats.table.text import read_blocks
from netstore.model import Integers, Mask

_TAGS = (
    *("id", "name", "namespace", "is_a", "relationship", "alt_id", "is_obsolete", "replaced_by"),
    *("default-namespace", "data-version", "date"),
)
_PART_OF = r"^(?:part_of|BFO:0000050) \s*"
_TRAILER = re.compile(r"\s(!\s|\{[^{}=]*=).*")
_MARKED = r"[!{\\]"
_BLANKS = {"W": " ", "n": " ", "t": " "}


def is_obo(rows: Rows) -> bool:
    return any(row.cells[0].startswith(("[Term]", "format-version:")) for row in rows.body)


def read_obo(path: Path) -> Ontology:
    lines = _Lines(path)
    if not len(lines.terms):
        raise InputError(f"{path} has no [Term]. Give the ontology in OBO format: go-basic.obo.")
    replacements = defaultdict(list)
    for term, replacement in lines.pairs("replaced_by"):
        replacements[term].append(replacement)
    obsolete = {
        term: replacements[term] for term, said in lines.pairs("is_obsolete") if said == "true"
    }
    terms, namespaces = lines.terms.to_pylist(), lines.namespaces()
    ontology = Ontology(
        str(path),
        lines.release(),
        dict(zip(terms, lines.names(), strict=True)),
        dict(zip(terms, namespaces.to_pylist(), strict=True)),
        {id: term for term, id in lines.pairs("alt_id")},
        obsolete,
    )
    for term in obsolete:
        del ontology.names[term]
    current = lines.terms.filter(
        pc.invert(pc.is_in(lines.terms, pa.array([*obsolete], pa.string())))
    )
    parents, wholes = (_to_current(ontology, current, links) for links in lines.links())
    # As in go-basic: a function that is part of a process does not give its genes that process.
    own, other = (namespaces.take(pc.index_in(ids, lines.terms)) for ids in wholes.columns)
    ontology.links = pa.concat_tables(
        [parents, wholes.filter(pc.equal(own, other).fill_null(True))]
    )
    return ontology


def _to_current(ontology: Ontology, current: pa.Array, links: pa.Table) -> pa.Table:
    is_current = pc.is_in(links["parent"], current)
    mended = [
        {"term": link["term"], "parent": parent}
        for link in links.filter(pc.invert(is_current)).to_pylist()
        for parent in ontology.current(link["parent"])
    ]
    return pa.concat_tables([links.filter(is_current), pa.Table.from_pylist(mended, links.schema)])


class _Lines:
    """The lines of a file that have one of `_TAGS` and a value, or start a stanza."""

    def __init__(self, path: Path) -> None:
        blocks = [*map(_tagged, read_blocks(path))] or [_tagged("")]
        tags, values = zip(*blocks, strict=True)
        self._values = pc.utf8_trim_whitespace(pa.concat_arrays(values))
        self._tags = np.where(as_mask(pc.equal(self._values, "")), -1, np.concatenate(tags))
        is_stanza = self._tags == len(_TAGS)
        is_stanza[is_stanza] = matches(self._values.filter(is_stanza), r"^\[\w+\]")
        self._stanza = _latest(is_stanza)
        is_term = np.append(as_mask(pc.starts_with(self._values, "[Term]")), False)
        self._is_id = self._have("id") & is_term[self._stanza]
        coded = self._words(self._is_id).dictionary_encode()
        self.terms, term = (
            coded.dictionary,
            np.append(-1, coded.indices.to_numpy())[self._is_id.cumsum()],
        )
        # Of each line, the place of its stanza's term, or -1.
        self._term = np.where(_latest(self._is_id) > self._stanza, term, -1)

    def pairs(self, tag: str) -> Iterable[tuple[str, str]]:
        """The term of each such line, and the first word of its value."""
        terms, values = self._of_terms(tag)
        return zip(terms.to_pylist(), _first_words(values).to_pylist(), strict=True)

    def links(self) -> list[pa.Table]:
        """Those by `is_a`, and those by `part_of`."""
        terms, values = self._of_terms("relationship")
        is_part = matches(values, _PART_OF)
        wholes = pc.replace_substring_regex(values.filter(is_part), _PART_OF, "")
        return [
            pa.table({"term": below, "parent": _first_words(above)})
            for below, above in (self._of_terms("is_a"), (terms.filter(is_part), wholes))
        ]

    def names(self) -> list[str | None]:
        names = self._values_at(self._last(self._have("name")))
        texts = names.to_pylist()
        for at in np.flatnonzero(matches(names.fill_null(""), _MARKED)):
            texts[at] = _name(texts[at])
        return texts

    def namespaces(self) -> pa.Array:
        own = self._last(self._have("namespace"))
        default = _latest(self._have("default-namespace"))[self._last(self._is_id)]
        coded = self._values_at(np.where(own < 0, default, own)).dictionary_encode()
        return _first_words(coded.dictionary).take(coded.indices)

    def release(self) -> str | None:
        versions, dates = (
            self._words(self._have(tag) & (self._stanza < 0)).to_pylist()
            for tag in ("data-version", "date")
        )
        return next(map(_release, versions[-1:] or dates), None)

    def _have(self, tag: str) -> Mask:
        return self._tags == _TAGS.index(tag)

    def _words(self, lines: Mask) -> pa.Array:
        return _first_words(self._values.filter(lines))

    def _of_terms(self, tag: str) -> tuple[pa.Array, pa.Array]:
        lines = np.flatnonzero(self._have(tag) & (self._term >= 0))
        return self.terms.take(self._term[lines]), self._values.take(lines)

    def _last(self, lines: Mask) -> Integers:
        """Each term's last of these lines, or -1."""
        last = np.full(len(self.terms) + 1, -1)
        np.maximum.at(last, self._term[lines], np.flatnonzero(lines))
        return last[:-1]

    def _values_at(self, lines: Integers) -> pa.Array:
        return self._values.take(pa.array(lines, mask=lines < 0))


def _tagged(text: str) -> tuple[Integers, pa.Array]:
    """The tags' places in `_TAGS`, and the values. A stanza's start has the place after those."""
    lines = pc.ascii_ltrim(pc.split_pattern(pa.array([text]), "\n").flatten(), " \t")
    parts = pc.split_pattern(lines, ":", max_splits=1)
    cells, starts = parts.flatten(), parts.offsets.to_numpy()
    tags = pc.index_in(cells.take(starts[:-1]), pa.array(_TAGS)).fill_null(-1).to_numpy()
    is_stanza = as_mask(pc.starts_with(lines, "["))
    (kept,) = (is_stanza | (tags >= 0) & (np.diff(starts) == 2)).nonzero()
    return np.where(is_stanza, len(_TAGS), tags)[kept], cells.take(starts[kept] + ~is_stanza[kept])


def _latest(is_mark: Mask) -> Integers:
    """For each line, the last one up to it that is marked, or -1."""
    return np.maximum.accumulate(np.where(is_mark, np.arange(len(is_mark)), -1))


def _first_words(values: pa.Array) -> pa.Array:
    return pc.list_element(pc.ascii_split_whitespace(values, max_splits=1), 0)


def _name(text: str) -> str:
    """Without its comment, its modifiers and its escapes."""
    text = _TRAILER.sub("", text)
    return re.sub(r"\\(.)", lambda found: _BLANKS.get(found[1], found[1]), text).strip()


def _release(version: str) -> str:
    """The day in `releases/2024-01-17` or in OBO's own `17:01:2024`; else the version as it is."""
    version = re.sub(r"^(\d\d):(\d\d):(\d{4})$", r"\3-\2-\1", version)
    return day[0] if (day := re.search(r"\d{4}-\d\d-\d\d", version)) else version
