"""The store: find, query, add and remove artifacts."""

import json
import logging
import os
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, closing, suppress
from difflib import get_close_matches
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import pyarrow as pa

from netstore import __version__
from netstore.errors import ConflictError, NotFoundError, StoreError
from netstore.parameters.base import DEFAULT_STORE, STORE_VARIABLE
from netstore.parameters.resources import ResourceParameters
from netstore.storage import atomic, catalog, integrity, manifests, staging, version
from netstore.storage.artifact import Artifact, without_manifest
from netstore.storage.draft import Draft
from netstore.storage.layout import Layout, check_name, joined_name, safe_name
from netstore.storage.parquet import coded
from netstore.storage.queries import call_of
from netstore.storage.recipe import Recipe, digest
from netstore.storage.schema import kind_named, kinds
from netstore.wording import some
from netstore.workers import Workers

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


class Store:
    """A folder of results. The first write creates it.

    `path` defaults to `$NETSTORE_STORE`, else `./store`. `resources` are `threads`, `memory` and
    `scheduler`; see `ResourceParameters`.
    """

    def __init__(self, path: str | Path | None = None, **resources: Any) -> None:
        self.path = self.default_path() if path is None else Path(path).expanduser().resolve()
        self.workers = Workers.of(ResourceParameters.of(resources))
        self._layout = Layout(self.path)
        if version.is_store(self._layout):
            # A copy's catalog would otherwise go on answering from the original. A store that is
            # read-only, or on a full disk, can still be read without it.
            with suppress(OSError):
                self._refresh_catalog()

    def __repr__(self) -> str:
        return f"Store({str(self.path)!r})"

    @staticmethod
    def default_path() -> Path:
        return Path(os.environ.get(STORE_VARIABLE) or DEFAULT_STORE).expanduser().resolve()

    def names(self, kind: str) -> list[str]:
        """The names of the artifacts of a kind, sorted."""
        return self._layout.names(kind_named(kind))

    def find(self, kind: str, name: str) -> Artifact | None:
        """The artifact of this kind and name, if there is one."""
        location = self._layout.locate(kind_named(kind), name)
        return None if location is None else Artifact(location)

    def get(self, kind: str, name: str | Artifact) -> Artifact:
        """The artifact of this kind and name. `name` may be what an earlier step returned."""
        self.require()
        kind = kind_named(kind).name
        if isinstance(name, Artifact):
            if name.kind != kind:
                raise NotFoundError(f"Expected a result of kind {kind}, not the {name}.")
            name = name.name
        if found := self.find(kind, name):
            return found
        if name in (names := self.names(kind)):
            raise without_manifest(kinds()[kind], name)
        shown = ", ".join(get_close_matches(name, names, 8, cutoff=0))
        hint = f"It has: {shown}{', ...' * (len(names) > 8)}." if names else "It has none yet."
        raise NotFoundError(f"The store has no {kind} named {name!r}. {hint}")

    def named(self, name: str) -> list[Artifact]:
        """The artifacts of any kind that have this name."""
        self.require()
        if found := [one for kind in kinds() if (one := self.find(kind, name))]:
            return found
        raise NotFoundError(f"Nothing in the store is named {name!r}. See `netstore list`.")

    def input_of(self, artifact: Artifact, kind: str) -> Artifact | None:
        """The first artifact of this kind that `artifact` was made from, as it was then."""
        for record in artifact.manifest["inputs"]:
            if record["kind"] == kind:
                if found := self._unchanged(record):
                    return found
                raise ConflictError(
                    f"The {artifact} was made from an earlier {kind} {record['name']!r}. "
                    "Compute it again with --replace first."
                )
        return None

    def dependants(self, artifact: Artifact) -> list[Artifact]:
        """All that was made from an artifact, at any remove; each comes before its own inputs."""
        rows = self.query("dependants", artifact.kind, artifact.name).to_pylist()
        return [found for row in rows if (found := self.find(row["kind"], row["name"]))]

    def sql(
        self,
        query: str,
        arguments: Sequence[Any] | Mapping[str, Any] | None = None,
        *,
        pinned: Sequence[Artifact] = (),
        tables: Mapping[str, pa.Table] | None = None,
    ) -> pa.Table:
        """The rows of a query over the store, with `arguments` for its `?` or `$name`.

        A kind with an artifact in `pinned` shows only those, in those revisions. `tables` can be
        used in the query by their names.
        """
        return self.stream(
            query, lambda rows: rows.read_all(), arguments, pinned=pinned, tables=tables
        )

    def stream(
        self,
        query: str,
        consume: Callable[[pa.RecordBatchReader], Result],
        arguments: Sequence[Any] | Mapping[str, Any] | None = None,
        *,
        pinned: Sequence[Artifact] = (),
        tables: Mapping[str, pa.Table] | None = None,
    ) -> Result:
        """Like `sql`, but `consume` gets the rows in batches.

        It is called afresh if a replace takes a file away meanwhile.
        """
        from netstore.storage import session

        self.require()
        return session.run(
            self._layout,
            query,
            arguments,
            consume,
            workers=self.workers,
            pinned=[one.location for one in pinned],
            tables=tables,
        )

    def query(self, name: str, /, *arguments: Any, **options: Any) -> pa.Table:
        """The rows of a named view or macro, with its arguments in order or by name."""
        return self.sql(*call_of(name, arguments, options))

    def commit(
        self, recipe: Recipe, build: Callable[[Draft], None], *, replace: bool = False
    ) -> Artifact:
        """Store what `build` writes, whole or not at all.

        If the same recipe is already stored under the name, `build` is not called.
        """
        check_name(recipe.name)
        version.check_can_hold_store(self._layout)
        self._check_inputs(recipe)
        if current := self._up_to_date(recipe, replace):
            return current
        version.check_writable(self._layout)
        try:
            with ExitStack() as cleanup, self.workers.running():
                verify = partial(integrity.verify, self._layout)
                list(self.workers.mapper("Verifying")(verify, dict.fromkeys(recipe.inputs)))
                draft = Draft(recipe, lambda: self._claim_folder(cleanup))
                with closing(draft):
                    build(draft)
                    draft.seal()
                return self._publish(recipe, draft, replace)
        except OSError as error:
            raise StoreError(f"Could not store {recipe.kind} {recipe.name!r}: {error}") from error

    def remove(self, kind: str, name: str, *, cascade: bool = False) -> None:
        """Delete an artifact. With `cascade`, all that was made from it goes too."""
        self.get(kind, name)
        version.check_writable(self._layout)
        with atomic.locked(self._layout):
            self._check_lineage_is_known()
            artifact = self.get(kind, name)
            dependants = self.dependants(artifact)
            if dependants and not cascade:
                raise ConflictError(
                    f"The {artifact} is an input of: {some(dependants)}. Remove those first, "
                    "or all at once with --cascade."
                )
            for one in [*dependants, artifact]:
                atomic.discard(self._layout, one.location.folder)
                log.info("Removed %s.", one)

    def require(self) -> None:
        """Raise `NotFoundError` unless the store exists."""
        if not version.is_store(self._layout):
            raise NotFoundError(
                f"There is no store at {self.path}. Name yours with --store, or start one with "
                "`netstore run`, `netstore ingest` or `netstore demo`."
            )

    def _up_to_date(self, recipe: Recipe, replace: bool) -> Artifact | None:
        """The artifact that makes the work needless, if any. Refuses a name that is taken."""
        for other in (names := self.names(recipe.kind)):
            if other != recipe.name and other.lower() == recipe.name.lower():
                raise ConflictError(
                    f"The name {recipe.name!r} differs only by case from the {recipe.kind} "
                    f"{other!r}, which some file systems cannot tell apart. Choose another --name."
                )
        current = self.find(recipe.kind, recipe.name)
        if current and _is_result_of(current, recipe):
            if replace:
                is_old = json.loads(current.manifest["versions"])["netstore"] != __version__
                if is_old or integrity.damage_to(self._layout, current.location.kind, current.name):
                    return None
            elif (
                not integrity.has_its_files(current)
                and self.find(recipe.kind, recipe.name) == current
            ):
                raise StoreError(f"The {current} is damaged. Make it again with --replace.")
            log.info("Already up to date: %s.", current)
            return current
        if not replace and recipe.name in names:
            raise ConflictError(
                f"The store already has {recipe.kind} {recipe.name!r}, made from other inputs or "
                "options. Keep both with another --name, or overwrite it with --replace."
            )
        return None

    def _check_lineage_is_known(self) -> None:
        """Refuse to remove what something may have been made from, for all that can be told."""
        if newer := self._layout.newer_kinds():
            raise StoreError(
                f"The store has results that only a newer netstore knows ({some(newer)}), and they "
                "may depend on this one. Remove it with that netstore."
            )
        if unknown := manifests.unreadable_manifests(self._layout):
            raise StoreError(
                f"Nothing can be removed while a manifest cannot be read: that of "
                f"{some([f'{kind} {name!r}' for kind, name in unknown])}. See `netstore check`."
            )

    def _check_inputs(self, recipe: Recipe) -> None:
        """Refuse to overwrite one's own ancestor, and say which inputs are stale."""
        waiting, seen = list(recipe.inputs), set()
        while waiting:
            one = waiting.pop()
            if (one.kind, one.name) == (recipe.kind, recipe.name):
                raise ConflictError(
                    f"The result is made from the {one}, so it cannot replace it. "
                    "Choose another --name."
                )
            if (one.kind, one.name) not in seen:
                seen.add((one.kind, one.name))
                records = one.manifest["inputs"]
                found = [self.find(record["kind"], record["name"]) for record in records]
                waiting.extend(filter(None, found))
                if not all(map(self._unchanged, records)):
                    log.warning("The %s is stale: an input of it has since been replaced.", one)

    def _unchanged(self, record: dict[str, str]) -> Artifact | None:
        found = self.find(record["kind"], record["name"])
        return found if found and found.revision == record["revision"] else None

    def _publish(self, recipe: Recipe, draft: Draft, replace: bool) -> Artifact:
        with atomic.locked(self._layout):
            # Asked again, as another command may have taken the name while this one worked.
            if current := self._up_to_date(recipe, replace):
                return current
            for record in recipe.input_records:
                source = f"{record['kind']} {record['name']!r}"
                if not self.find(record["kind"], record["name"]):
                    raise ConflictError(f"Nothing was stored: the {source} was removed meanwhile.")
                if not self._unchanged(record):
                    log.warning("The %s was replaced meanwhile, so this result is stale.", source)
            old = self.find(recipe.kind, recipe.name)
            atomic.publish(self._layout, kinds()[recipe.kind], recipe.name, draft.folder)
            new = self.get(recipe.kind, recipe.name)
            log.info("%s %s.", "Replaced" if old else "Stored", new)
        # One write in sixteen keeps the index near enough, and the others need not list the store.
        if new.revision.endswith("0"):
            manifests.update_index(self._layout)
        if old and old.revision != new.revision and (stale := self.dependants(new)):
            log.warning("Now stale, until computed again with --replace: %s.", some(stale))
        return new

    def _claim_folder(self, cleanup: ExitStack) -> Path:
        self.path.mkdir(parents=True, exist_ok=True)
        with atomic.locked(self._layout):
            if not version.is_store(self._layout):
                version.mark_as_store(self._layout)
            folder = cleanup.enter_context(staging.claimed_folder(self._layout))
        self._refresh_catalog()
        return folder

    def _refresh_catalog(self) -> None:
        if catalog.is_current(self._layout):
            return
        with atomic.locked(self._layout):
            if catalog.is_being_written(self._layout):
                log.warning(
                    "%s is out of date, but a client has changes to it in a .wal file. Close "
                    "that client, and the next command renews it.",
                    self._layout.catalog,
                )
            elif not catalog.is_current(self._layout):
                catalog.rebuild(self._layout)


def _is_result_of(artifact: Artifact, recipe: Recipe) -> bool:
    with suppress(StoreError):  # one whose manifest is damaged is nobody's
        return artifact.manifest["fingerprint"] == recipe.fingerprint
    return False
