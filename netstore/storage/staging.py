"""Folders in which results are written before they are published, and what dead writers leave."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from netstore.storage.layout import Layout, entries, folders_in
from netstore.storage.schema import kinds


@contextmanager
def claimed_folder(layout: Layout) -> Iterator[Path]:
    """A new staging folder, which is known to be in use for as long as this process lives.

    Enter it under the store's lock, so that no repair sees it before it is claimed.
    """
    from filelock import FileLock

    folder = layout.new_staging_folder()
    try:
        with FileLock(_claim(folder), thread_local=False):
            yield folder
    finally:
        _delete(folder)


def litter(layout: Layout) -> list[Path]:
    """What killed commands left in `.staging` and `.trash`. Needs the store's lock."""
    from filelock import FileLock, Timeout

    dead = []
    claims = [name.removesuffix(".lock") for name in entries(layout.staging) if ".lock" in name]
    for name in sorted({*folders_in(layout.staging), *claims}):
        folder = layout.staging / name
        try:
            with FileLock(_claim(folder), blocking=False):
                dead.append(folder)
        except Timeout:
            pass  # its writer is at work
    set_aside = {kind.folder for kind in kinds().values()}
    return dead + [layout.trash / one for one in folders_in(layout.trash) if one not in set_aside]


def clear(folders: list[Path]) -> None:
    for folder in folders:
        _delete(folder)


def _claim(folder: Path) -> Path:
    return folder.with_name(f"{folder.name}.lock")


def _delete(folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    _claim(folder).unlink(missing_ok=True)
