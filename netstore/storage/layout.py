"""Where things are in a store's folder, and finding the current revision of an artifact."""

import os
import re
import unicodedata
import uuid
from dataclasses import dataclass, field
from pathlib import Path

from netstore.errors import ParameterError
from netstore.storage.schema import Kind

# Holds a zero-row file of each table, since DuckDB cannot make a view over an empty glob.
PLACEHOLDER = "_empty"

_NAME_LENGTH = 120
_NAME = re.compile(rf"[A-Za-z0-9][A-Za-z0-9_.+-]{{0,{_NAME_LENGTH - 1}}}(?<!\.)")
_MANIFEST = re.compile(r"manifest\.([0-9a-f]+)\.parquet")


def check_name(name: str) -> None:
    """Refuse a name that would not be the same plain folder on every system."""
    if not _NAME.fullmatch(name):
        raise ParameterError(
            f"{name!r} cannot name a result. Give --name up to {_NAME_LENGTH} letters, digits and "
            f"'_.+-', starting with a letter or digit, such as {safe_name(name)!r}."
        )


def safe_name(text: str) -> str:
    """A valid name that resembles `text`, for use as a default."""
    plain = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode()
    return re.sub(r"[^\w.+-]+", "_", plain)[:_NAME_LENGTH].strip("_.+-") or "data"


def joined_name(*parts: str) -> str:
    """A default name for what is made from several things, without saying a part twice."""
    return safe_name("_".join(dict.fromkeys(parts)))


def file_name(table: str, revision: str) -> str:
    """With the revision in it, a list of files can never mix two revisions."""
    return f"{table}.{revision}.parquet"


@dataclass(frozen=True)
class Location:
    """Where one revision of one artifact is."""

    kind: Kind = field(compare=False)
    name: str
    revision: str
    folder: Path

    def file(self, table: str) -> Path:
        return self.folder / file_name(table, self.revision)


@dataclass(frozen=True)
class Layout:
    root: Path

    @property
    def marker(self) -> Path:
        return self.root / "netstore.json"

    @property
    def catalog(self) -> Path:
        return self.root / "catalog.duckdb"

    @property
    def catalog_stamp(self) -> Path:
        return self.root / ".catalog-stamp"

    @property
    def index(self) -> Path:
        return self.root / ".manifest-index"

    @property
    def lock(self) -> Path:
        return self.root / ".lock"

    @property
    def staging(self) -> Path:
        return self.root / ".staging"

    @property
    def trash(self) -> Path:
        return self.root / ".trash"

    @property
    def damaged(self) -> Path:
        return self.root / ".damaged"

    def live(self, kind: Kind) -> Path:
        """The folder of a kind's artifacts."""
        return self.root / kind.folder

    def aside(self, kind: Kind) -> Path:
        """Where the old revision waits between the two renames of a replace."""
        return self.trash / kind.folder

    def placeholder(self, kind: Kind) -> Location:
        return Location(kind, PLACEHOLDER, "0", self.live(kind) / PLACEHOLDER)

    def new_staging_folder(self) -> Path:
        # Not mkdtemp: its mode 0700 would hide the artifact from the rest of the lab.
        folder = self.staging / uuid.uuid4().hex
        folder.mkdir(parents=True)
        return folder

    def names(self, kind: Kind) -> list[str]:
        """The artifacts of a kind, sorted."""
        found = {name for folder in self._search_order(kind) for name in entries(folder)}
        return sorted(filter(_NAME.fullmatch, found))

    def locate(self, kind: Kind, name: str) -> Location | None:
        """The current revision of an artifact, if there is one."""
        return _first_in(self._search_order(kind), kind, name) if _NAME.fullmatch(name) else None

    def locate_all(self, kind: Kind) -> list[Location]:
        parents = self._search_order(kind)
        return [found for name in self.names(kind) if (found := _first_in(parents, kind, name))]

    def _search_order(self, kind: Kind) -> tuple[Path, ...]:
        # The live folder comes twice: a replace may finish between the first two looks.
        return self.live(kind), self.aside(kind), self.live(kind)


def _first_in(parents: tuple[Path, ...], kind: Kind, name: str) -> Location | None:
    for parent in parents:
        folder = parent / name
        for match in filter(None, map(_MANIFEST.fullmatch, entries(folder))):
            return Location(kind, name, match[1], folder)
    return None


def entries(folder: Path) -> list[str]:
    """The names in a folder; none if it is not there."""
    try:
        return os.listdir(folder)  # noqa: PTH208 (Path objects cost too much in a large store)
    except (FileNotFoundError, NotADirectoryError):
        return []
