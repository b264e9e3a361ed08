"""The store: find, query, add and remove artifacts."""

import logging
import os
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from dataclasses import replace as changed
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Never, Self, TypeVar

import pyarrow as pa

from netstore.display import html_table, html_view
from netstore.errors import ConflictError, NotFoundError, ParameterError, QueryError
from netstore.formats.writing.target import new_file
from netstore.model import Expression
from netstore.parameters.base import DEFAULT_STORE, STORE_VARIABLE
from netstore.parameters.resources import ResourceParameters
from netstore.public import public
from netstore.storage import (
    atomic,
    catalog,
    holding,
    integrity,
    lookup,
    removal,
    reports,
    version,
)
from netstore.storage.artifact import Artifact, find, find_unchanged
from netstore.storage.commit import commit
from netstore.storage.draft import Draft
from netstore.storage.layout import (
    Location,
    StoreLayout,
    check_name,
    check_root,
    joined_name,
    safe_name,
)
from netstore.storage.manifests import Manifests
from netstore.storage.parquet import coded
from netstore.storage.queries import call_of
from netstore.storage.recipe import Recipe, digest
from netstore.storage.schema import kind_named, kinds
from netstore.storage.staleness import stale_among
from netstore.wording import some
from netstore.workers.pool import Workers

if TYPE_CHECKING:
    import polars

    from netstore.storage.standing import StandingSession

__all__ = [
    "Artifact",
    "Draft",
    "Recipe",
    "Store",
    "check_name",
    "coded",
    "digest",
    "joined_name",
    "safe_name",
]

log = logging.getLogger(__name__)
Result = TypeVar("Result")


@dataclass(frozen=True)
class _Access:
    """How a `Store` reaches its folder. A store that is derived from another changes a part."""

    layout: StoreLayout
    workers: Workers
    verified: dict[str, tuple[int, int]] = field(default_factory=dict)
    is_quiet: bool = False
    # What gives the rows of `sql`, in a store that is `answered_by` it.
    answer: Callable[..., pa.Table] | None = None
    # The fingerprint stored under each kind and name, in a store that is `naming_once`.
    made: dict[tuple[str, str], str] | None = None


@public
class Store:
    """A folder of results. The first write creates it.

    `path` defaults to `$NETSTORE_STORE`, else `./store`. `threads` defaults to all cores. `memory`
    is a size to work within, such as "8GB", and `scheduler` the address of a Dask scheduler.

    A method that takes a result takes its name or its `Artifact`. An `Artifact` of another store,
    or one that has since been replaced or removed, is refused.
    """

    def __init__(
        self,
        path: str | os.PathLike[str] | None = None,
        *,
        threads: int | None = ResourceParameters.threads,
        memory: str | None = ResourceParameters.memory,
        scheduler: str | None = ResourceParameters.scheduler,
        **unknown: Never,  # taken only to be refused with a ParameterError
    ) -> None:
        resources = {"threads": threads, "memory": memory, "scheduler": scheduler, **unknown}
        if not isinstance(path, str | os.PathLike | None) or "\0" in str(path):
            raise ParameterError(f"A store is opened by the path of its folder, not by {path!r}.")
        root = self.default_path() if path is None else Path(path).expanduser().resolve()
        check_root(root)
        self._access = _Access(StoreLayout(root), Workers.of(ResourceParameters.of(resources)))
        self._renew_catalog()

    def _renew_catalog(self) -> None:
        if version.is_store(self._layout):
            # The catalog follows a new place or version. A store that is read-only, or on a full
            # disk, can still be read without that.
            with suppress(OSError):
                catalog.refresh(self._layout)

    def _derived(self, **changes: Any) -> Self:
        store = object.__new__(type(self))
        store._access = changed(self._access, **changes)
        return store

    @property
    def path(self) -> Path:
        return self._layout.root

    @property
    def workers(self) -> Workers:
        return self._access.workers

    @property
    def _layout(self) -> StoreLayout:
        return self._access.layout

    def __repr__(self) -> str:
        return f"Store({str(self.path)!r})"

    def _repr_html_(self) -> str:
        rows = [(kind, names) for kind in kinds() if (names := self.names(kind))]
        title = f"Store at {self.path}{'' if rows else ', with no results yet'}"
        return html_view(title, html_table(rows, ("kind", "names")))

    @staticmethod
    def default_path() -> Path:
        return Path(os.environ.get(STORE_VARIABLE) or DEFAULT_STORE).expanduser().resolve()

    def names(self, kind: str) -> list[str]:
        """The names of the artifacts of a kind, sorted."""
        return self._layout.names(kind_named(kind))

    def find(self, kind: str, name: str | Artifact) -> Artifact | None:
        """The artifact of this kind and name, if there is one."""
        if isinstance(name, Artifact):
            return self.get(kind, name)
        return find(self._layout, kind, lookup.as_name(name))

    def get(self, kind: str, name: str | Artifact) -> Artifact:
        """The artifact of this kind and name. `name` may be what an earlier step returned."""
        self.require()
        return lookup.of_kind(self._layout, kind, name)

    def named(self, result: str | Artifact, name: str | Artifact | None = None) -> list[Artifact]:
        """The artifacts of any kind that have a name; or, given a kind and a name, that one."""
        self.require()
        return lookup.matching(self._layout, result, *([] if name is None else [name]))

    def matrix(self, dataset: str | Artifact) -> Expression:
        """A data set's values, with its traits and all else that is stored about it."""
        from netstore.storage.matrix import read_expression

        source = self.get("expression", dataset)
        self.verify(source)
        self.warn_if_stale([source])
        return read_expression(source)

    def input_of(self, artifact: str | Artifact, kind: str) -> Artifact | None:
        """The first artifact of this kind that `artifact` was made from, as it was then."""
        artifact, kind = lookup.only(self.named(artifact)), kind_named(kind).name
        for record in artifact.manifest["inputs"]:
            if record["kind"] == kind:
                if source := find_unchanged(self._layout, record):
                    return source
                raise ConflictError(
                    f"The {artifact} was made from an earlier {kind} {record['name']!r}. "
                    "Compute it again with --replace first."
                )
        return None

    def dependants(
        self, artifact: str | Artifact, name: str | Artifact | None = None
    ) -> list[Artifact]:
        """All that was made from a result, directly or not; each comes before its own inputs.

        Where results of several kinds share the name, give the kind and then the name.
        """
        return self._made_from(lookup.only(self.named(artifact, name)))

    def verify(self, artifact: str | Artifact, name: str | Artifact | None = None) -> None:
        """Raise `StoreError` unless the files of all that is `named` so have their checksums."""
        for stored in self.named(artifact, name):
            integrity.verify(self._layout, stored)

    def warn_if_stale(self, artifacts: Iterable[str | Artifact]) -> None:
        """Name those of them that are stale, for a caller that passes on their rows."""
        # An artifact is taken as it is: its rows may have been read just before a replace.
        meant = (
            [given] if isinstance(given, Artifact) else self.named(given) for given in artifacts
        )
        self._warn_if_stale(artifact.location for matches in meant for artifact in matches)

    def _warn_if_stale(
        self, locations: Iterable[Location], manifests: Manifests | None = None
    ) -> None:
        if self._access.is_quiet:
            return
        if stale := stale_among(self._layout, dict.fromkeys(locations), manifests):
            log.warning(
                "Stale, as an input has since been replaced: %s. `netstore list` marks what to "
                "compute again with --replace.",
                some([Artifact(location) for location in stale]),
            )

    def quietly(self) -> Self:
        """This store, for a caller that speaks of stale results itself, or passes no rows on."""
        return self._derived(is_quiet=True)

    def answered_by(self, answer: Callable[..., pa.Table]) -> Self:
        """This store, whose `sql` hands a query, its arguments and what is pinned to `answer`."""
        return self._derived(answer=answer)

    def naming_once(self) -> Self:
        """This store, for a study, whose steps cannot give two results the same name.

        With --replace they would overwrite each other on every run.
        """
        return self._derived(made={})

    @property
    def is_naming_once(self) -> bool:
        return self._access.made is not None

    def sql(
        self,
        query: str,
        arguments: Sequence[Any] | Mapping[str, Any] | None = None,
        *,
        pinned: Sequence[str | Artifact] = (),
        tables: Mapping[str, Any] | None = None,
    ) -> pa.Table:
        """The rows of a query over the store, with `arguments` for its `?` or `$name`.

        A kind with an artifact in `pinned` shows only those, in those revisions. `tables` can be
        used in the query by their names. Unless something is pinned, a warning names the stale
        artifacts that were read.
        """
        if self._access.answer and not tables:
            return self._access.answer(query, arguments, pinned)
        return self.stream(query, _read_all, arguments, pinned=pinned, tables=tables)

    def polars(
        self,
        query: str,
        arguments: Sequence[Any] | Mapping[str, Any] | None = None,
        *,
        pinned: Sequence[str | Artifact] = (),
        tables: Mapping[str, Any] | None = None,
    ) -> "polars.DataFrame":
        """Like `sql`, as a polars frame."""
        import polars

        rows = self.sql(query, arguments, pinned=pinned, tables=tables)
        try:
            return polars.DataFrame(rows)
        except (polars.exceptions.PolarsError, polars.exceptions.PanicException) as error:
            raise QueryError(
                f"polars cannot hold these columns: {error}\nGive each its own name with AS, and "
                "cast any of an unusual type."
            ) from None

    def stream(
        self,
        query: str,
        consume: Callable[[pa.RecordBatchReader], Result],
        arguments: Sequence[Any] | Mapping[str, Any] | None = None,
        *,
        pinned: Sequence[str | Artifact] = (),
        tables: Mapping[str, Any] | None = None,
    ) -> Result:
        """Like `sql`, but `consume` gets the rows in batches.

        It is called afresh if a replace takes a file away meanwhile. It must neither write to the
        store nor keep the reader.
        """
        from netstore.storage import session

        self.require()
        session.check_call(query, arguments, consume, tables)
        pinned = pinned if isinstance(pinned, list | tuple) else [pinned]  # type: ignore[list-item]
        manifests = Manifests(self._layout)
        result, read = session.run(
            self._layout,
            query,
            lookup.with_names(self._layout, arguments),
            consume,
            workers=self.workers,
            verified=self._access.verified,
            manifests=manifests,
            pinned=[lookup.only(self.named(given)).location for given in pinned],
            tables=tables,
        )
        if not pinned:
            self._warn_if_stale(read, manifests)
        return result

    def standing(self, held: Collection[str] = ()) -> "StandingSession":
        """A session for many quick queries, which keeps the tables and views `held` in memory."""
        from netstore.storage.standing import StandingSession

        self.require()
        return StandingSession(self._layout, self.workers, held)

    def query(self, name: str, /, *arguments: Any, **options: Any) -> pa.Table:
        """The rows of a named view or macro, with its arguments in order or by name."""
        return self.sql(
            *call_of(name, arguments, options, partial(lookup.with_names, self._layout))
        )

    def commit(
        self, recipe: Recipe, build: Callable[[Draft], None], *, replace: bool = False
    ) -> Artifact:
        """Store what `build` writes, whole or not at all.

        If the same recipe is already stored under the name, `build` is not called.
        """
        for source in recipe.inputs:
            lookup.check_is_own(self._layout, source)
        made, key = self._access.made, (recipe.kind, recipe.name)
        # A similarity or a sample sheet is meant to be added to.
        is_growing = recipe.kind in ("similarity", "samples")
        if made and key in made and made[key] != recipe.fingerprint and not is_growing:
            raise ConflictError(
                f"An earlier part of the study made the {recipe.kind} {recipe.name!r}. "
                "Give this step another --name."
            )
        stored, has_replaced = commit(self._layout, self.workers, recipe, build, replace)
        if made is not None:
            made[key] = recipe.fingerprint
        if has_replaced:
            self._warn_of_stale([stored])
        return stored

    @contextmanager
    def replacing_together(self) -> Iterator[Self]:
        """This store, in which nothing is replaced unless the whole block succeeds.

        The block sees its own results. Look them up again after it, as their files move.
        """
        layout = self._layout
        if layout.held or not (version.is_store(layout) and atomic.can_lock(layout)):
            yield self
            return
        with holding.held_back(layout) as pending:
            try:
                yield self._derived(layout=pending)
            except BaseException:
                if holding.held_in(pending):
                    log.info("Nothing was replaced: the stored results are as they were.")
                raise
            replaced = holding.release(pending)
        self._warn_of_stale(replaced)

    def remove(
        self, kind: str | Artifact, name: str | Artifact | None = None, *, cascade: bool = False
    ) -> None:
        """Delete a result, and the store's reports that show it.

        The kind can be left out before an `Artifact`, or a name that only one result has. With
        `cascade`, all that was made from it goes too.
        """
        if not isinstance(cascade, bool):
            raise ParameterError(f"`cascade` must be True or False, not {cascade!r}.")
        removal.remove(
            self._layout, lambda: lookup.only(self.named(kind, name)), self._made_from, cascade
        )

    def keep_report(self, name: str, page: bytes, shown: Sequence[Artifact]) -> Path:
        """Put a page in `reports/`, where it stays until something in `shown` is removed."""
        version.check_writable(self._layout)
        with atomic.locked(self._layout):
            if gone := [result for result in shown if not self.find(result.kind, result.name)]:
                raise ConflictError(f"No report was written: {some(gone)} was removed meanwhile.")
            path = reports.place_for(self._layout, name)
            with new_file(path, replace=True) as partial:
                partial.write_bytes(reports.labelled(page, path, shown))
        return path

    def require(self) -> None:
        """Raise `NotFoundError` unless the store exists."""
        if not version.is_store(self._layout):
            raise NotFoundError(
                f"There is no store at {self.path}. Name yours with --store, or start one with "
                "`netstore run`, `netstore ingest` or `netstore demo`."
            )

    def _made_from(self, artifact: Artifact) -> list[Artifact]:
        rows = self.query("dependants", artifact.kind, artifact.name).to_pylist()
        return [made for row in rows if (made := self.find(row["kind"], row["name"]))]

    def _warn_of_stale(self, replaced: list[Artifact]) -> None:
        # A sheet can outdate what was made from its matrix before there was a sheet.
        sources = (
            self.find("expression", new.name) if new.kind == "samples" else new for new in replaced
        )
        made_from = (made for source in sources if source for made in self._made_from(source))
        doubtful = dict.fromkeys(made.location for made in made_from if made not in replaced)
        if stale := [*map(Artifact, stale_among(self._layout, doubtful))]:
            log.warning("Now stale, until computed again with --replace: %s.", some(stale))


class UntouchedStore(Store):
    """A store that is opened without renewing its catalog, for a reader that writes nothing."""

    def _renew_catalog(self) -> None:
        pass


def _read_all(rows: pa.RecordBatchReader) -> pa.Table:
    return rows.read_all()
