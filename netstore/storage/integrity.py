"""Finding what is damaged in a store, and setting it aside."""

import os
import uuid
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from netstore.errors import InputError, StoreError
from netstore.storage.artifact import Artifact, damaged, later_sheet
from netstore.storage.layout import Location, StoreLayout, entries
from netstore.storage.recipe import describe_file, revision_of
from netstore.storage.schema import Kind
from netstore.system.files import last_change, rename
from netstore.workers.sharing import shared


def damage_to(layout: StoreLayout, kind: Kind, name: str) -> list[str]:
    """What is wrong with an artifact's folder; nothing if it is whole, or has just been removed."""
    while True:
        location = layout.locate(kind, name)
        if location is None:
            return _unlocated(layout, kind, name)
        faults = [*_faults_of_own_files(location)] or [
            f"has a file that is not its own, which the catalog may read too: {file}"
            for file in _foreign_files(location)
        ]
        # A replace meanwhile would look like damage.
        if not faults or layout.locate(kind, name) == location:
            return faults


def verify(layout: StoreLayout, artifact: Artifact) -> None:
    """Raise unless its files have their checksums, and those of a data set's later sheet."""
    if fault := next(_faults_of_own_files(artifact.location), None):
        if layout.locate(artifact.location.kind, artifact.name) != artifact.location:
            raise StoreError(
                f"Another command has just changed the {artifact}. Run this one again."
            )
        raise damaged(artifact.location, f"It {fault}.")
    if artifact.kind == "expression" and (sheet := later_sheet(artifact)):
        verify(layout, sheet)


def has_its_files(artifact: Artifact) -> bool:
    """Whether every file is there, and of its size: a check that reads none of them."""
    sizes = {
        artifact.location.file(table["name"]): table["bytes"]
        for table in artifact.manifest["tables"]
    }
    return all(file.is_file() and file.stat().st_size == size for file, size in sizes.items())


def is_closed(layout: StoreLayout, kind: Kind, name: str) -> bool:
    """Whether permissions keep this user from an artifact, which may well be whole."""
    folder = layout.live(kind) / name
    return folder.exists() and not (
        os.access(folder, os.R_OK | os.X_OK)
        and all(os.access(folder / file, os.R_OK) for file in entries(folder))
    )


def set_aside(layout: StoreLayout, kind: Kind, name: str) -> tuple[Path, bool]:
    """Move a damaged artifact to `.damaged/`; of a whole one, only the files that are not its own.

    Returns their new folder, and whether the artifact has stayed. Needs the lock.
    """
    target = layout.damaged / uuid.uuid4().hex[:8] / kind.folder / name
    target.parent.mkdir(parents=True)
    location = layout.locate(kind, name)
    if location is None or any(_faults_of_own_files(location)):
        return rename(layout.live(kind) / name, target), False
    target.mkdir()
    for file in _foreign_files(location):
        rename(location.folder / file, target / file)
    return target, True


def _unlocated(layout: StoreLayout, kind: Kind, name: str) -> list[str]:
    if name in layout.misnamed(kind):
        return ["has a name that no result can have: it was renamed or copied by hand"]
    return ["has no manifest"] if (layout.live(kind) / name).is_dir() else []


def _faults_of_own_files(location: Location) -> Iterator[str]:
    try:
        manifest = Artifact(location).manifest
    except StoreError:
        yield "has a manifest that cannot be read"
        return
    claimed = manifest["kind"], manifest["name"], manifest["revision"]
    if claimed != (location.kind.name, location.name, location.revision):
        yield f"has the manifest of {claimed[0]} {claimed[1]!r}: it was renamed or copied by hand"
    if revision_of(manifest["fingerprint"], manifest["tables"]) != location.revision:
        yield "has a manifest that was altered"
        return
    expected = {location.file(table["name"]).name: table for table in manifest["tables"]}
    for file, table in expected.items():
        try:
            path = location.folder / file
            state = path, last_change(path.stat())
            if shared(file, state, partial(describe_file, path))["sha256"] != table["sha256"]:
                yield f"has a file that differs from its checksum: {file}"
        except (InputError, OSError):
            yield f"has a file that is missing or cannot be read: {file}"


def _foreign_files(location: Location) -> list[str]:
    ending = f".{location.revision}.parquet"
    tables = {"manifest", *location.kind.tables}
    return sorted(
        file
        for file in entries(location.folder)
        if file.endswith(".parquet") and not file.startswith(".")
        if file.removesuffix(ending) not in tables
    )
