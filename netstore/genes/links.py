"""Joining genes to an annotation or a user's list, whatever kind of id each side has.

The join itself is the macro `_possible_links`, so that stored results and live macros agree.
"""

import logging
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial

import numpy as np
import pyarrow as pa

from netstore.errors import InputError
from netstore.model import Integers
from netstore.store import Artifact, Store
from netstore.tables.columns import positions_in
from netstore.tables.network import read_genes, read_origin
from netstore.wording import listed as in_words
from netstore.wording import some
from netstore.workers.sharing import shared

log = logging.getLogger(__name__)

# The way out of every join that finds nothing.
IF_OTHER_IDS = (
    "If they are other ids for the same genes, add a table that has both with "
    "`netstore ingest genes`."
)

# As in the macro `_enough_joined`: the share of the smaller list that chance could match.
CHANCE_SHARE = 0.02

# What `stable_id` and `_possible_links` take apart or pass over.
_MARKED = re.compile(r"[.:|?]|_PAR_Y")
_OUR_GENES = "(SELECT list({scope: '', dataset: $dataset::VARCHAR, gene: gene}) FROM our_ids)"
_THEIR_IDS = "(SELECT list({target: id, id_type: 'gene', id: id, size: 1}) FROM their_list)"


@dataclass(frozen=True)
class Links:
    """The genes at positions `rows` are, on the other side, `targets`.

    Several genes have one target where several probes or versions stand for one gene. `through`
    are the gene tables that translated the ids: they belong among a recipe's inputs. Where the
    other side has several transcripts or proteins of a gene, one is its target; all are `parts`.
    """

    rows: Integers
    targets: list[str]
    through: list[Artifact]
    route: str
    parts: dict[str, list[str]] = field(default_factory=dict)

    def parts_of(self, target: str) -> list[str]:
        """All that the other side has of the gene with this target."""
        return self.parts.get(target, [target])

    def rows_by_target(self) -> dict[str, list[int]]:
        rows: dict[str, list[int]] = {}
        for row, target in zip(self.rows.tolist(), self.targets, strict=True):
            for part in self.parts_of(target):
                rows.setdefault(part, []).append(row)
        return rows

    def report(self, subject: str) -> None:
        """Say how the join went, given what matched, such as '10 of 12 genes are in X'."""
        log.info("%s%s.", subject, self.route)
        if repeats := len(self.targets) - len(set(self.targets)):
            log.info("%s of them stand for the same gene as another.", f"{repeats:,}")

    def report_share(self, n_genes: int, annotation: Artifact) -> None:
        found = len(self.rows)
        self.report(f"{found:,} of {n_genes:,} genes ({found / n_genes:.0%}) are in {annotation}")


def link_network(store: Store, network: Artifact, annotation: Artifact) -> Links:
    """Join a network's genes to an annotation, and say how many were found."""
    genes = read_genes(network)
    links = link_annotation(store, genes, annotation, read_origin(network).dataset)
    links.report_share(len(genes), annotation)
    return links


def link_annotation(
    store: Store, genes: Sequence[str], annotation: Artifact, dataset: str | None = None
) -> Links:
    """Join genes to an annotation. Their `dataset` may hold other ids for them."""
    join = partial(
        store.sql,
        f"FROM _annotation_links({_OUR_GENES}, $annotation) ORDER BY gene",
        {"dataset": dataset, "annotation": annotation.name},
        pinned=[annotation],
        tables={"our_ids": pa.table({"gene": pa.array(genes, pa.string())})},
    )
    sources = [annotation, dataset and store.find("expression", dataset)]
    sources += (store.find("genes", name) for name in store.names("genes"))
    key = frozenset(genes), *(source.revision for source in sources if isinstance(source, Artifact))
    return _links(store, genes, shared("links", key, join))


def link_ids(
    store: Store, genes: Sequence[str], listed: Sequence[str], dataset: str | None = None
) -> Links:
    """Join genes to other ids, which need not match at all."""
    if {*listed} <= {*genes} and not _MARKED.search("\n".join(genes)):
        # Each can only be itself, and planning the macro would take a fifth of a second.
        found = sorted({*listed})
        return Links(positions_in(genes, pa.chunked_array([found], pa.string())), found, [], "")
    rows = store.quietly().sql(
        f"FROM _links({_OUR_GENES}, {_THEIR_IDS}) ORDER BY gene",
        {"dataset": dataset},
        tables={
            "our_ids": pa.table({"gene": pa.array(genes, pa.string())}),
            "their_list": pa.table({"id": pa.array(listed, pa.string())}),
        },
    )
    return _links(store, genes, rows)


def link_list(
    store: Store, genes: Sequence[str], listed: Sequence[str], dataset: str | None = None
) -> Links:
    """Join genes to a user's list, and say how many of the list were found. None is an error."""
    links = link_ids(store, genes, listed, dataset)
    if not links.targets:
        raise InputError(
            f"None of the listed genes ({some(listed, 3)}) is among those stored "
            f"({some(genes, 3)}). {IF_OTHER_IDS}"
        )
    wanted = set(listed)
    missing = sorted(wanted.difference(links.rows_by_target()))
    links.report(f"Found {len(wanted) - len(missing):,} of the {len(wanted):,} listed genes")
    if missing:
        log.warning("Not found, and left out: %s.", some(missing, 10))
    return links


def _links(store: Store, genes: Sequence[str], rows: pa.Table) -> Links:
    if not len(rows):
        return Links(np.empty(0, np.int32), [], [], "")
    in_parts = rows.filter(rows["parts"].is_valid()).select(["target", "parts"]).to_pydict()
    return Links(
        positions_in(genes, rows["gene"]),
        rows["target"].to_pylist(),
        *route_of(store, rows),
        dict(zip(*in_parts.values(), strict=True)),
    )


def route_of(store: Store, rows: pa.Table) -> tuple[list[Artifact], str]:
    """The gene tables that made these links of one scope, and words for the route."""
    ways = rows.group_by(["through", "route"]).aggregate([([], "count_all")])
    words = []
    for way in ways.sort_by([("count_all", "descending"), ("through", "ascending")]).to_pylist():
        names = in_words(repr(source.partition("/")[2]) for source in way["through"].split())
        if way["route"] == "symbol to symbol":
            words.append(f", {way['count_all']:,} by a synonym in {names}")
        elif way["route"]:
            how = f"{way['route']} through {names}" if names else f"by {way['route']}"
            words.append(f", joined {how}")
    return tables_behind(store, rows), "".join(words)


def tables_behind(store: Store, rows: pa.Table) -> list[Artifact]:
    """The gene tables in the column `through` of a join's rows."""
    ways = sorted(rows["through"].drop_null().unique().to_pylist())
    sources = dict.fromkeys(tuple(source.split("/")) for way in ways for source in way.split())
    return [store.get(kind, name) for kind, name in sources if kind == "genes"]
