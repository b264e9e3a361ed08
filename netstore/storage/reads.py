"""Verifying the files that a query reads, as DuckDB reads a flipped bit without a word.

DuckDB's log tells which those are, so a query pays for no file that it does not open.
"""

import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TypeAlias, TypeVar

import duckdb
import pyarrow as pa

from netstore.storage.recipe import sha256_of
from netstore.storage.snapshot import Snapshot
from netstore.workers import Workers

# Files that were found whole, each with the time of its last change before that.
Verified: TypeAlias = dict[Path, int]
Result = TypeVar("Result")

START_LOG = "CALL enable_logging('FileSystem', storage = 'memory')"
# Neither JSON nor duckdb_logs_parsed reads this, as a quote in the store's path is not escaped.
_READ = re.compile(r'.*/([^/]+/[^/]+)","op":"READ","bytes":"(\d+)","pos":"(\d+)"}', re.DOTALL)
_WORTH_A_THREAD = 500_000  # bytes a file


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
        self._unseen = {f"{one.location.name}/{one.path.name}": one for one in snapshot.files}
        self._n_messages = 0
        self._ends: dict[str, int] = {}  # of the first read of each file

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

    def verify(self, *, glanced_too: bool = False) -> None:
        """Raise an `OSError` that names a file which was read, and differs from its checksum.

        A twin view glances at the footer of every artifact's file. Those that have nothing to do
        with the query are many, and are left out unless `glanced_too`.
        """
        if not self._unseen:
            return
        names = self._newly_read() + ([*self._ends] if glanced_too else [])
        fresh = (self._unseen.pop(name) for name in names if name in self._unseen)
        doubtful = [
            (file, status)
            for file in fresh
            if (status := file.path.stat()).st_ctime_ns != self._verified.get(file.path)
        ]
        are_large = sum(status.st_size for _, status in doubtful) > _WORTH_A_THREAD * len(doubtful)
        each = self._workers.mapper(None) if are_large else map
        found = each(sha256_of, [file.path for file, _ in doubtful])
        for (file, status), checksum in zip(doubtful, found, strict=True):
            if (expected := self._snapshot.checksum(file)) is None:
                raise OSError(f"{file.path.name} cannot be verified: its manifest is unreadable.")
            if checksum != expected:
                raise OSError(f"{file.path.name} does not have the checksum in its manifest.")
            self._verified[file.path] = status.st_ctime_ns

    def _newly_read(self) -> list[str]:
        """The files that were read since the last look at the log, and not just glanced at."""
        logged = f"SELECT message FROM duckdb_logs() OFFSET {self._n_messages}"
        messages = [message for (message,) in self._log.execute(logged).fetchall()]
        self._n_messages += len(messages)
        names = set()
        for read in filter(None, (_READ.match(one) for one in messages if '"READ"' in one)):
            name, length, start = read[1], int(read[2]), int(read[3])
            if file := self._unseen.get(name):
                # Every read of a footer ends at the file's end. A small file is read in one piece.
                is_footer = self._ends.setdefault(name, start + length) == start + length and start
                if not (is_footer and self._snapshot.can_do_without(file)):
                    names.add(name)
        return sorted(names)
