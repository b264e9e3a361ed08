"""Verifying the files that a query reads, as DuckDB does not notice a flipped bit.

DuckDB's log tells which those are, so a query pays for no file that it does not open. The log is
not a stable interface. So a file counts as read if a message that names it is not understood, and
all files do if the log does not show a trial read.
"""

import glob
import os
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import chain
from typing import TypeAlias, TypeVar

import duckdb
import pyarrow as pa

from netstore.storage.layout import Location
from netstore.storage.recipe import sha256_of
from netstore.storage.snapshot import Snapshot, TableFile
from netstore.system.files import last_change
from netstore.workers.pool import Workers

# Files that were found whole, each with the time of its last change before that.
Verified: TypeAlias = dict[str, tuple[int, int]]
Result = TypeVar("Result")

START_LOG = "CALL enable_logging('FileSystem', storage = 'memory')"
# Neither JSON nor duckdb_logs_parsed reads this, as a quote in the store's path is not escaped.
_FILE = re.compile(r"/([\w.+-]++/\w++\.[0-9a-f]+\.parquet)")
_OPERATION = re.compile(r'"op":"(?:OPEN|CLOSE|READ","bytes":"(\d+)","pos":"(\d+))"}$')
_WORTH_A_THREAD = 200_000  # bytes a file
_TASKS_A_THREAD = 16


class Reads:
    """What one connection has read of a snapshot."""

    def __init__(
        self,
        connection: duckdb.DuckDBPyConnection,
        snapshot: Snapshot,
        verified: Verified,
        workers: Workers,
    ) -> None:
        self._log = connection.cursor()
        self._snapshot, self._verified, self._workers = snapshot, verified, workers
        self._unread = {_logged_as(file.path): file for file in snapshot.files}
        self._footer_only: set[str] = set()
        self._read: list[TableFile] = []
        self._n_messages = 0
        self._is_logged = not snapshot.files or self._log_shows_a_read()

    def artifacts(self) -> list[Location]:
        """Those that the rows so far may have come from."""
        files = (file for file in self._read if not self._snapshot.is_looked_up(file))
        return [*dict.fromkeys(file.location for file in files)]

    def hand_on(
        self, rows: pa.RecordBatchReader, consume: Callable[[pa.RecordBatchReader], Result]
    ) -> Result:
        """Give `consume` the rows, each held back until the files read so far are verified."""
        failures: list[BaseException] = []

        def batches() -> Iterator[pa.RecordBatch]:
            # One batch behind, so that a short result takes one look at the log.
            held: list[pa.RecordBatch] = []
            try:
                for batch in rows:
                    if held:
                        self.verify()
                        yield held.pop()
                    held.append(batch)
                self.verify()
            except (Exception, KeyboardInterrupt) as error:
                failures.append(error)
                raise
            yield from held

        try:
            return consume(pa.RecordBatchReader.from_batches(rows.schema, batches()))
        finally:
            if failures:  # another library would raise it as an error of its own
                raise failures[0]

    def verify(self, *, footers_too: bool = False) -> None:
        """Raise an `OSError` that names a file which was read, and differs from its checksum.

        A twin view reads the Parquet footer of every artifact's file. Files of which the query
        needs no more than that are many, and are verified only with `footers_too`.
        """
        if not self._unread:
            return
        names = self._newly_read() if self._is_logged else set(self._unread)
        names |= self._footer_only if footers_too else set()
        fresh = [self._unread.pop(name) for name in sorted(self._unread.keys() & names)]
        self._read += fresh
        doubtful = [
            (file, status)
            for file in fresh
            if last_change(status := os.stat(file.path)) != self._verified.get(file.path)
        ]
        files = [file for file, _ in doubtful]
        found = self._hashed(files, sum(status.st_size for _, status in doubtful))
        for (file, status), checksum, expected in zip(
            doubtful, found, self._snapshot.checksums(files), strict=True
        ):
            name = file.path.rpartition("/")[2]
            if expected is None:
                raise OSError(f"{name} cannot be verified: its manifest is unreadable.")
            if checksum != expected:
                raise OSError(f"{name} does not have the checksum in its manifest.")
            self._verified[file.path] = last_change(status)

    def _hashed(self, files: list[TableFile], n_bytes: int) -> list[str]:
        def hashed(part: list[TableFile]) -> list[str]:
            return [sha256_of(file.path) for file in part]

        if n_bytes <= _WORTH_A_THREAD * len(files):
            return hashed(files)
        step = len(files) // (_TASKS_A_THREAD * self._workers.threads) + 1
        parts = [files[start : start + step] for start in range(0, len(files), step)]
        return [*chain.from_iterable(self._workers.mapper(None)(hashed, parts))]

    def _newly_read(self) -> set[str]:
        """The files that were read since the last look at the log, beyond their footers."""
        messages, names = self._messages(self._n_messages), set[str]()
        self._n_messages += len(messages)
        for message in messages:
            for name in _FILE.findall(message):
                if name in names or not (file := self._unread.get(name)):
                    continue
                is_footer = self._snapshot.can_do_without(file) and _is_footer(message, file.path)
                (self._footer_only if is_footer else names).add(name)
        return names

    def _log_shows_a_read(self) -> bool:
        """Whether a file of this store, read as a table is, comes out of the log as read."""
        path = self._snapshot.empty_file()
        with suppress(duckdb.Error, OSError):
            # As a parameter, or a log of queries would name it too.
            self._log.execute("FROM read_parquet(?)", [glob.escape(path)]).fetchall()
            return any(
                _logged_as(path) in _FILE.findall(message) and not _is_footer(message, path)
                for message in self._messages()
            )
        return False

    def _messages(self, start: int = 0) -> list[str]:
        logged = self._log.execute(f"SELECT message FROM duckdb_logs() OFFSET {start}")
        return [message for (message,) in logged.fetchall()]


def _logged_as(path: str) -> str:
    return "/".join(path.rsplit("/", 2)[1:])


def _is_footer(message: str, path: str) -> bool:
    """Whether the message is known to be of no more than the file's footer."""
    if (operation := _OPERATION.search(message)) is None:
        return False
    if operation[1] is None:
        return True
    # A small file is read in one piece, rows and all.
    length, start = map(int, operation.groups())
    return start > 0 and start + length == os.stat(path).st_size
