"""Running SQL in a private, in-memory DuckDB that sees one revision of each artifact.

It reads exact lists of files and never opens the catalog, so no client can block it.
"""

import logging
import re
import tempfile
from collections.abc import Callable, Mapping, Sequence
from contextlib import nullcontext
from functools import cache
from typing import Any, TypeVar

import duckdb
import pyarrow as pa

from netstore.errors import InputError, NetstoreError, ParameterError, QueryError, StoreError
from netstore.storage import atomic, views
from netstore.storage.artifact import damaged
from netstore.storage.fetching import Arguments, rows_of
from netstore.storage.guard import refuse_writes
from netstore.storage.layout import Location, StoreLayout
from netstore.storage.manifests import Manifests
from netstore.storage.queries import queries, words_of
from netstore.storage.reads import START_LOG, Reads, Verified
from netstore.storage.schema import kinds
from netstore.storage.snapshot import Snapshot
from netstore.workers.pool import Workers

log = logging.getLogger(__name__)

Result = TypeVar("Result")

# A replace can take files away between listing and reading them. A query that this keeps
# happening to makes the writers wait; one that cannot take their lock gives up in the end.
_ATTEMPTS_WITHOUT_LOCK, _ATTEMPTS = 3, 30
FAILURES = (duckdb.Error, OSError, pa.ArrowException, UnicodeDecodeError)
# What a macro raises with error() is already written for the user.
_FROM_A_MACRO = re.compile(r"(?s)Invalid Input Error: netstore: (.*?)(?:\n\nLINE.*)?$")
_LISTS_THE_CATALOG = re.compile(r"(?i)\b(show|pragma|information_schema|duckdb_|sqlite_|pg_)")


def run(
    layout: StoreLayout,
    sql: str,
    arguments: Arguments,
    consume: Callable[[pa.RecordBatchReader], Result],
    *,
    workers: Workers,
    verified: Verified,
    manifests: Manifests,
    pinned: Sequence[Location] = (),
    tables: Mapping[str, pa.Table] | None = None,
) -> tuple[Result, list[Location]]:
    """Run `sql` and hand its rows to `consume`, again from the start if a file went away.

    Returns what `consume` does, and the artifacts that were read.
    A kind that has an artifact in `pinned` shows those alone. `tables` are visible by name.
    """
    words = _all_names() if _LISTS_THE_CATALOG.search(sql) else words_of(sql)
    attempt, bystanders = 1, set[Location]()
    while True:
        snapshot = Snapshot(layout, manifests, pinned, _names_in(sql, arguments), bystanders)
        needs_lock = attempt > _ATTEMPTS_WITHOUT_LOCK and atomic.can_lock(layout)
        try:
            with (
                atomic.locked(layout) if needs_lock else nullcontext(),
                tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as spill,
                connect(workers, spill, START_LOG) as connection,
            ):
                refuse_writes(connection, sql)
                snapshot.prepare(connection, words)
                for name, table in (tables or {}).items():
                    connection.register(name, table)
                reads = Reads(connection, snapshot, verified, workers)
                try:
                    with rows_of(connection, sql, arguments) as rows:
                        result = reads.hand_on(rows, consume)
                except FAILURES as error:
                    # Damage may be the cause, and DuckDB does not always say to which file.
                    if snapshot.named_in(str(error)) is None:
                        reads.verify(footers_too=not _FROM_A_MACRO.match(str(error)))
                    raise
            for location in bystanders:
                log.warning("%s", damaged(location, "This query was answered without it."))
            return result, reads.artifacts()
        except FAILURES as error:
            if snapshot.has_changed():
                if attempt == _ATTEMPTS or not all(
                    location.file("manifest").exists() for location in pinned
                ):
                    raise StoreError(
                        "Another command changed what this one was reading. Run it again."
                    ) from None
                attempt += 1
            elif (culprit := snapshot.named_in(str(error))) is None:
                raise explained(error, sql) from None
            elif culprit in bystanders or not snapshot.is_bystander(culprit):
                raise damaged(culprit, error) from None
            else:
                bystanders.add(culprit)


def check_call(sql: object, arguments: object, consume: object, tables: object) -> None:
    """Refuse values that `run` cannot take."""
    if not isinstance(sql, str):
        raise ParameterError(f"A query is SQL as text, not a value of type {type(sql).__name__}.")
    if not isinstance(arguments, list | tuple | Mapping | None):
        raise ParameterError("`arguments` must be a list for the `?`, or a dict for the `$name`.")
    if not callable(consume):
        raise ParameterError("`consume` must be a function, which is handed the rows.")
    if tables is not None and not (
        isinstance(tables, Mapping)
        and all(isinstance(name, str) and table is not None for name, table in tables.items())
    ):
        raise ParameterError("`tables` must be a dict with a table under each name.")


def _names_in(sql: str, arguments: Arguments) -> set[str]:
    """Every word in quotes, or among the arguments, that could name an artifact."""
    values = arguments.values() if isinstance(arguments, Mapping) else arguments or ()
    return set(re.findall(r"[\w.+-]+", " ".join([*re.findall(r"'[^']*'", sql), *map(str, values)])))


def connect(workers: Workers, spill: str, setup: str) -> duckdb.DuckDBPyConnection:
    """A database in memory, whose settings are locked once the SQL of `setup` has run."""
    config: dict[str, Any] = {
        "threads": workers.threads,
        # Handing each read to another thread costs more than it saves.
        "async_threads": 0,
        "temp_directory": spill,
        "autoinstall_known_extensions": False,
        "autoload_known_extensions": False,
        "extension_directories": [spill],
        "allow_extension_repositories": "forbidden",
        "allow_persistent_secrets": False,
        "python_enable_replacements": False,
    }
    if workers.memory is not None:
        config["memory_limit"] = f"{workers.memory}B"
    connection = duckdb.connect(config=config)
    return connection.execute(
        f"{setup}; SET enable_progress_bar = false; SET lock_configuration = true"
    )


@cache
def _all_names() -> set[str]:
    return {
        views.MANIFESTS,
        *queries(),
        *(name for kind in kinds().values() for name in kind.tables),
    }


def explained(error: Exception, sql: str) -> NetstoreError:
    from difflib import get_close_matches

    message = str(error)
    if raised := _FROM_A_MACRO.match(message):
        return InputError(raised[1])
    if re.search(r"Can only (delete from|update) base table|is not an? table", message):
        return QueryError("SQL only reads the store. To delete a result, use `netstore remove`.")
    if "Referenced column" in message and '"' in sql:
        message += "\nIf that is text and no column, put it in 'single quotes'."
    # DuckDB can only suggest among the views that were made.
    if unknown := re.search(r'Table (?:Function )?with name "?(\w+)"? does not exist', message):
        if (query := queries().get(unknown[1].lower())) and not query.is_view:
            return QueryError(f"{query.name} is a macro. Call it as {query.signature}.")
        close = get_close_matches(unknown[1].lower(), sorted(_all_names()), n=1)
        return QueryError(
            f"There is no table, view or macro {unknown[1]!r} that can be used this way. "
            + (f"Did you mean {close[0]!r}? " if close else "")
            + "`netstore schema` lists the tables, and `netstore query` the views and macros."
        )
    return QueryError(message)
