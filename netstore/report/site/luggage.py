"""The answers that the offline file holds, cut to fit its room.

A query about a gene, module or term is answered for all of them at once, and the page picks its
rows from that. What is cut is marked, so that the page can say so. `pages/lib/file.js` reads this.
"""

import base64
import math
from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from contextvars import copy_context
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby, starmap
from typing import Any, Self

import numpy as np
import pyarrow as pa

from netstore.report import registry
from netstore.report.reading import shown_as
from netstore.report.site.answers import Answers
from netstore.report.site.asking import KEYS, questions, tables_of
from netstore.report.site.outline import FEW, facts_of
from netstore.report.site.packing import NO_WORDS, packed, packed_rows

# The most and the fewest rows that are kept: for each gene, module or term, or of a whole table.
_TOPS = {"genes": (50, 5), "modules": (100_000, 5), "terms": (1000, 5), None: (250_000, 20)}
# The names of genes and terms stand once, in these answers.
_SHARED = ("search.genes", "search.terms")
# The groups of answers in turn, each with what it may take of the room that is left by then.
_SHARES = {
    "names": 0.5,
    "modules": 0.3,
    "sections": 0.25,
    "genes": 0.6,
    "edges": 0.35,
    "expression": 0.75,
    "terms": 1.0,
}
_BULKY = {
    "prediction.new": "genes",
    "module.edges": "edges",
    "by_sample.gene": "expression",
    "by_group.gene": "expression",
}
# Small but slow, and so begun first: the threads then end together.
_SLOW = ("enrichment.regulators",)
# Of one network: they take about a quarter of the file.
_MOST_NEIGHBORS = 520_000
_PLOT_SHARE = 0.2
_BYTES_AN_ENTRY = 40


@dataclass
class _Item:
    """Rows that can be cut: to fewer for each key if the query has a `$top`, else to fewer keys."""

    address: str
    rows: pa.Table
    key: str | None
    top: int | None
    fewest: int
    shared: pa.Array
    is_partial: bool = False

    def __post_init__(self) -> None:
        data, self.words = packed_rows(self.rows, self.shared)
        self.text = _text(data)
        self.size = len(self.text) + len(self.address) + _BYTES_AN_ENTRY

    def cut_to(self, room: float) -> bool:
        """Returns whether it now fits."""
        while self.size > room:
            ranks, share = self._ranks(), 0.97 * room / self.size
            if ranks.max(initial=0) <= self.fewest:
                return False
            fitting = np.bincount(ranks).cumsum().searchsorted(share * len(ranks)) - 1
            kept = max(self.fewest, int(fitting))
            # A row past `top` tells the page that there are more.
            self.rows = self.rows.filter(ranks <= kept)
            self.top, self.is_partial = (kept, False) if self.top else (None, True)
            self.__post_init__()
        return True

    @cached_property
    def least_size(self) -> float:
        """Below this it is hardly worth its room, and better gives way to the answers before it."""
        if not self.top:
            return self.size / 4
        return (
            1.5 * self.size * np.count_nonzero(self._ranks() <= self.fewest) / (len(self.rows) or 1)
        )

    def _ranks(self) -> np.ndarray:
        """From 0: each row's place among those of its key or, with no `$top`, that of its key."""
        if self.key is None:
            return np.arange(len(self.rows))
        keys = self.rows[self.key].combine_chunks()
        keys = keys.indices if pa.types.is_dictionary(keys.type) else keys
        codes = keys.dictionary_encode().indices.to_numpy()
        if not self.top:
            return codes
        order, ranks = np.argsort(codes, kind="stable"), np.empty(len(codes), int)
        ranks[order] = np.arange(len(codes)) - np.searchsorted(codes[order], codes[order])
        return ranks


class Luggage:
    """From the start, other threads fetch the rows of the main results. The caller meanwhile words
    the findings and draws the plots, and then takes on what they have not begun.
    """

    def __init__(self, answers: Answers, threads: int) -> None:
        self._answers, self._scope, self._room = answers, answers.scope, 0.0
        self._held: dict[str, dict[str, Any]] = {}
        self._index = [self._item(name, {}, NO_WORDS) for name in _SHARED]
        self._asked = sorted(self._questions(), key=lambda one: [*_SHARES].index(_group(one[0])))
        self._share_words(self._index)
        self._pool = ThreadPoolExecutor(max(threads - 1, 1))
        self._begun: dict[str, Future[_Item]] = {}
        main = dict(reversed(self._asked)) if threads > 1 else {}
        for name, values in sorted(main.items(), key=lambda one: one[0] not in _SLOW):
            work = self._pool.submit(copy_context().run, self._item, name, values, self._shared)
            self._begun[_address(name, values)] = work

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *failure: object) -> None:
        self._pool.shutdown(cancel_futures=True)

    def filled(self, documents: Mapping[str, Any], room: int) -> dict[str, Any]:
        """Each answer by its address. Of the `documents`, the answers are at hand already."""
        self._room = room
        for name, document in {"outline": self._answers.answer("outline", {}), **documents}.items():
            self._add_document(name, {}, document, -math.inf)
        plots, spare = self._add_sections(), self._room * (1 - _PLOT_SHARE)
        for values in plots:
            self._add_document("plot", values, self._answers.answer("plot", values), spare)
        self._add(self._index, _SHARES["names"])
        index = [item for item in self._index if item.address in self._held]
        self._share_words(index)
        groups = {
            group: [*asked] for group, asked in groupby(self._asked, lambda one: _group(one[0]))
        }
        for at, (group, asked) in enumerate(groups.items(), 1):
            self._add(starmap(self._taken, asked), 1 if at == len(groups) else _SHARES[group])
        return {"answers": self._held, "shared": [item.address for item in index]}

    def _share_words(self, index: list[_Item]) -> None:
        self._shared = pa.concat_arrays([NO_WORDS, *(item.words for item in index)]).unique()

    def _taken(self, name: str, values: dict[str, Any]) -> _Item:
        work = self._begun.pop(_address(name, values), None)
        if work is None or work.cancel():
            return self._item(name, values, self._shared)
        item = work.result()
        # The index may have been cut since.
        return item if len(item.shared) == len(self._shared) else replace(item, shared=self._shared)

    def _add_sections(self) -> list[dict[str, str]]:
        """Returns the plots that are worth holding."""
        plots, room = [], self._room * (1 - _SHARES["sections"])
        for kind, section in registry.sections().items():
            results = self._scope.of_kind(section.about)
            names = [""] * bool(results) + [result.name for result in results if section.finding]
            for at, name in enumerate(names):
                values = {"kind": kind, "name": name}
                document = self._answers.answer("section", values)
                self._add_document("section", values, document, room)
                if at <= FEW:
                    plots += [values | {"command": plot["command"]} for plot in document["plots"]]
        return plots

    def _add_document(self, name: str, values: dict[str, str], document: Any, spare: float) -> None:
        """Hold it, unless less than `spare` would be left."""
        address, text = _address(name, values), _text(packed(document))
        size = len(address) + len(text) + _BYTES_AN_ENTRY
        if self._room - size >= spare:
            self._held[address] = {"data": text}
            self._room -= size

    def _questions(self) -> Iterator[tuple[str, dict[str, Any]]]:
        """Every query that a page can ask, with its values; those of the main results first."""
        sections, seen = registry.sections(), set(_SHARED)
        joint = {
            name: [result.name for result in self._scope.current(section.about)]
            for kind, section in sections.items()
            for name in tables_of(kind, section, "joint_tables")
        }
        yield from ((name, {"names": names}) for name, names in joint.items() if len(names) > 1)
        yield "methods.contents", {"names": [f"{one.kind}/{one.name}" for one in self._scope.used]}
        for result in self._scope.shown:
            if (kind := shown_as(result)) not in sections:
                continue
            about = self._scope.about(result)
            if result in self._scope.stale:  # its annotation may not fit today's network
                about.pop("annotation", None)
            for name, question in questions().items():
                known = about | ({"name": result.name} if question.kind == kind else {})
                known |= {own: result.name for own, of in question.subjects.items() if of == kind}
                wanted = question.statement.parameters - {"top", question.key}
                is_whole = not question.statement.part
                if is_whole and wanted <= known.keys() and self._is_used(name, known):
                    values = {parameter: known[parameter] for parameter in wanted}
                    if (address := _address(name, values)) not in seen:
                        seen.add(address)
                        yield name, values

    def _is_used(self, name: str, about: dict[str, str]) -> bool:
        if name.startswith(("by_sample.", "by_group.")) and "dataset" in about:
            facts = facts_of(self._scope.named("expression", about["dataset"]))
            return facts["is_grouped"] == name.startswith("by_group.")
        return True

    def _add(self, asked: Iterable[_Item], share: float) -> None:
        """Those that are small stay whole, and the others get equal parts of what is left."""
        room, items = self._room * share, list[_Item]()
        for item in asked:
            items.append(item)
            is_tight = len(items) > 1 and sum(one.size for one in items) > room
            if is_tight and sum(one.least_size for one in items) > room:
                items.pop()
                break
        for at, item in enumerate(sorted(items, key=lambda item: item.size)):
            if item.cut_to(room / (len(items) - at)) or item.cut_to(room):
                room, self._room = room - item.size, self._room - item.size
                entry = {"data": item.text, "top": item.top, "partial": item.is_partial}
                self._held[item.address] = {key: value for key, value in entry.items() if value}

    def _item(self, name: str, values: dict[str, Any], shared: pa.Array) -> _Item:
        question = questions()[name]
        most, fewest = _TOPS[question.key]
        if name == "gene.neighbors":
            n_genes = self._scope.named("network", values["network"]).summary["genes"]
            most = max(fewest, min(most, _MOST_NEIGHBORS // max(n_genes, 1)))
        top = most if "top" in question.statement.parameters else None
        rows = self._answers.for_every_key(name, values | ({"top": top + 1} if top else {}))
        key = question.key and KEYS[question.key]
        return _Item(_address(name, values), rows, key, top, fewest, shared)


def _group(name: str) -> str:
    question = questions()[name]
    return _BULKY.get(name) or question.key or ("sections" if question.kind else "names")


def _address(name: str, values: Mapping[str, Any]) -> str:
    """A query's name and its values of text, in the order of their names."""
    return "/".join(
        [name, *(values[key] for key in sorted(values) if isinstance(values[key], str))]
    )


def _text(data: bytes) -> str:
    return base64.b64encode(data).decode()
