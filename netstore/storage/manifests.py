"""Many manifests at once, quickly in a store of thousands of artifacts.

Decoding a Parquet file costs ten times more than hashing a manifest. So an index keeps decoded
manifests by the hash of their bytes: it can be incomplete, but never wrong, and may be deleted.
"""

import hashlib
from collections import deque
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from typing import Any, TypeAlias

import pyarrow as pa
import pyarrow.parquet as pq

from netstore.storage import atomic
from netstore.storage.artifact import UNREADABLE, Artifact, manifest_in, whole_manifest
from netstore.storage.layout import Location, StoreLayout
from netstore.storage.schema import kinds, manifest_table

# The row of `schema/manifest.sql`, with the `hash` of its file if that was read here.
Manifest: TypeAlias = dict[str, Any]

# Fewer are decoded in a few milliseconds.
_WORTH_INDEXING = 32


class Manifests:
    """Reads each manifest once, for one query or one pass over the store.

    Those of the `opened` artifacts are taken from them.
    """

    def __init__(self, layout: StoreLayout, opened: Iterable[Artifact] = ()) -> None:
        self._layout = layout
        self._read = {artifact.location: whole_manifest(artifact) for artifact in opened}

    def at(self, locations: Iterable[Location]) -> dict[Location, Manifest | None]:
        """Those at these places, or of what has replaced them meanwhile; None if unreadable."""
        found: dict[Location, Manifest | None] = {}
        waiting = deque(locations)
        n_unread = sum(location not in self._read for location in waiting)
        known = self.indexed if n_unread >= _WORTH_INDEXING else {}
        while waiting:
            location = waiting.popleft()
            try:
                manifest = self._read.get(location) or _manifest_at(location, known)
                found[location] = self._read[location] = manifest
            except UNREADABLE:
                now = self._layout.locate(location.kind, location.name)
                if now == location:
                    found[location] = None
                elif now:
                    waiting.appendleft(now)
        return found

    @cached_property
    def indexed(self) -> dict[str, Manifest]:
        """By their hashes."""
        with suppress(*UNREADABLE), pa.OSFile(str(self._layout.index)) as file:
            if (index := _opened(file).read(use_threads=False)).schema == _index_schema():
                return {row["hash"]: row for row in index.to_pylist()}
        return {}


def table_record(manifest: Manifest, table: str) -> dict[str, Any]:
    """What it says of a table's file; nothing if the artifact is older than the table."""
    return next((record for record in manifest["tables"] if record["name"] == table), {})


def update_index(layout: StoreLayout) -> None:
    """Write the index anew if it lacks many manifests."""
    everything, manifests = _everything(layout), Manifests(layout)
    if len(everything) < _WORTH_INDEXING:
        return
    rows = {row["hash"]: row for row in manifests.at(everything).values() if row}
    if len(rows.keys() - manifests.indexed.keys()) >= _WORTH_INDEXING:
        index = pa.Table.from_pylist([*rows.values()], _index_schema())
        with (
            suppress(OSError),
            atomic.locked(layout),
            atomic.staged_file(layout, layout.index) as path,
            pa.OSFile(str(path), "w") as file,
        ):
            pq.write_table(index, file, write_page_checksum=True)


def unreadable_manifests(layout: StoreLayout) -> list[tuple[str, str]]:
    """The kind and name of each artifact of which it cannot be told what it was made from."""
    found = Manifests(layout).at(_everything(layout))
    known = {(location.kind.name, location.name) for location, row in found.items() if row}
    listed = {(kind.name, name) for kind in kinds().values() for name in layout.names(kind)}
    return sorted(listed - known)


def _everything(layout: StoreLayout) -> list[Location]:
    return [
        location
        for kind in kinds().values()
        for location in layout.locate_all(kind).values()
        if location
    ]


def _manifest_at(location: Location, known: dict[str, Manifest]) -> Manifest:
    with open(location.file_text("manifest"), "rb", buffering=0) as file:
        content = file.read()
    hash = hashlib.sha256(content).hexdigest()
    return known.get(hash) or {**manifest_in(_opened(pa.BufferReader(content))), "hash": hash}


def _index_schema() -> pa.Schema:
    return manifest_table().arrow.append(pa.field("hash", pa.string()))


def _opened(file: pa.NativeFile) -> pq.ParquetFile:
    return pq.ParquetFile(file, page_checksum_verification=True)
