"""Where things are in a store's folder, and finding the current revision of an artifact."""

import os
import re
import unicodedata
import uuid
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

from netstore.errors import ParameterError
from netstore.storage.schema import Kind, kinds
from netstore.system import on_windows
from netstore.system.desktop import is_desktop_file
from netstore.wording import counted

# Holds a zero-row file of each table, since DuckDB cannot make a view over an empty glob.
PLACEHOLDER = "_empty"

_NAME_LENGTH = 120
_NAME = re.compile(rf"[A-Za-z0-9][A-Za-z0-9_.+-]{{0,{_NAME_LENGTH - 1}}}(?<!\.)")
# Windows takes these for devices, with any ending.
_DEVICE = re.compile(r"(?i)^(con|prn|aux|nul|com[0-9]|lpt[0-9])(?=\.|$)")
# The most characters in a path that every Windows program can open.
_WINDOWS_PATH = 259
_MANIFEST = re.compile(r"manifest\.([0-9a-f]+)\.parquet")


def check_name(name: str) -> None:
    """Refuse a name that would not be the same plain folder on every system."""
    if not isinstance(name, str) or not _NAME.fullmatch(name):
        raise ParameterError(
            f"{name!r} cannot name a result. Give --name up to {_NAME_LENGTH} letters, digits and "
            f"'_.+-', starting with a letter or digit, such as {safe_name(str(name))!r}."
        )
    if _DEVICE.match(name):
        raise ParameterError(
            f"{name!r} cannot name a result, as no folder can have that name on Windows. Give "
            f"another --name, such as {safe_name(name)!r}."
        )


def check_path_length(layout: "StoreLayout", kind: Kind, name: str) -> None:
    """Refuse before the work a result with a file that Windows would not find again."""
    file = file_name(max("manifest", *kind.tables, key=len), "0" * 16)
    folders = layout.staging / ("0" * 32), *(parent / name for parent in layout.search_order(kind))
    excess = max(len(str(folder / file)) for folder in folders) - _WINDOWS_PATH
    if on_windows() and excess > 0:
        raise ParameterError(
            f"The files of the {kind.name} {name!r} would have paths that are "
            f"{counted(excess, 'character')} too long for Windows. Move the store to a folder with "
            "a shorter path, or give a shorter --name."
        )


def check_root(root: Path) -> None:
    """Refuse a folder that DuckDB cannot reach: it takes a backslash for a slash everywhere."""
    path = root.as_posix()
    if "\\" in path:
        raise ParameterError(
            f"A store's path cannot have a backslash: {path}. Separate its folders with '/'."
        )
    if (shown := path.encode(errors="replace").decode()) != path:
        raise ParameterError(f"A store's path must be UTF-8 text: rename the folder in {shown}.")


def safe_name(text: str) -> str:
    """A valid name that resembles `text`, for use as a default."""
    plain = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode()
    name = re.sub(r"[^\w.+-]+", "_", plain)[:_NAME_LENGTH].strip("_.+-") or "data"
    return _DEVICE.sub(r"\1_", name)[:_NAME_LENGTH].rstrip(".")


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
    # As text with `/`, since Path objects cost too much in a large store.
    folder_text: str
    # The store as it was seen when this was found, which a run may have a private layer of.
    layout: "StoreLayout" = field(compare=False)

    @property
    def folder(self) -> Path:
        return Path(self.folder_text)

    def file(self, table: str) -> Path:
        return Path(self.file_text(table))

    def file_text(self, table: str) -> str:
        return f"{self.folder_text}/{file_name(table, self.revision)}"


@dataclass(frozen=True)
class StoreLayout:
    """`held` is where the replacements of a run wait for its end. Only that run sees them."""

    root: Path
    held: Path | None = None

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

    @property
    def reports(self) -> Path:
        return self.root / "reports"

    @property
    def rescued(self) -> Path:
        """Where users' files go when the artifact's folder that held them does."""
        return self.root / "rescued"

    def live(self, kind: Kind) -> Path:
        """The folder of a kind's artifacts."""
        return self.root / kind.folder

    def aside(self, kind: Kind) -> Path:
        """Where the old revision waits between the two renames of a replace."""
        return self.trash / kind.folder

    def placeholder(self, kind: Kind) -> Location:
        return Location(kind, PLACEHOLDER, "0", (self.live(kind) / PLACEHOLDER).as_posix(), self)

    def new_staging_folder(self) -> Path:
        # Not mkdtemp: its mode 0700 would hide the artifact from the rest of the lab.
        folder = self.staging / uuid.uuid4().hex
        folder.mkdir(parents=True)
        return folder

    def names(self, kind: Kind) -> list[str]:
        """The artifacts of a kind, sorted."""
        folders = {
            name
            for parent in self.search_order(kind)
            for name in (self.set_aside(kind) if parent == self.aside(kind) else folders_in(parent))
        }
        return sorted(filter(_NAME.fullmatch, folders))

    def set_aside(self, kind: Kind) -> list[str]:
        """The old revisions in `aside`, and not what a user may have had in a `.trash`."""
        folder = self.aside(kind)
        return [
            name
            for name in folders_in(folder)
            if any(map(_MANIFEST.fullmatch, entries(folder / name)))
        ]

    def misnamed(self, kind: Kind) -> list[str]:
        """Folders that the catalog's patterns match, though no artifact can have their names."""
        others = set(folders_in(self.live(kind))) - {PLACEHOLDER}
        return sorted(
            name
            for name in others
            if not _NAME.fullmatch(name)
            and any(file.endswith(".parquet") for file in entries(self.live(kind) / name))
        )

    def newer_kinds(self) -> list[str]:
        """The folders of kinds that only a later release knows, if they hold anything."""
        unknown = set(folders_in(self.root)) - {kind.folder for kind in kinds().values()}
        held = {name: set(entries(self.root / name)) for name in sorted(unknown)}
        return [name for name, inside in held.items() if inside > {PLACEHOLDER}]

    def locate(self, kind: Kind, name: str) -> Location | None:
        """The current revision of an artifact, if there is one."""
        parents = (parent for parent in _parents(self, kind.name) if _is_spelled_so(parent, name))
        return _first_in(self, parents, kind, name) if _NAME.fullmatch(name) else None

    def locate_all(self, kind: Kind) -> dict[str, Location | None]:
        """Each artifact of a kind by name; None for a folder that shows no manifest."""
        parents = _parents(self, kind.name)
        located = {name: _first_in(self, parents, kind, name) for name in self.names(kind)}
        live = self.live(kind)
        return {name: place for name, place in located.items() if place or (live / name).exists()}

    def search_order(self, kind: Kind) -> tuple[Path, ...]:
        # The live folder comes twice: a replace may finish between the first two looks.
        shared = self.live(kind), self.aside(kind), self.live(kind)
        return (self.held / kind.folder, *shared) if self.held else shared


@lru_cache(maxsize=256)
def _parents(layout: StoreLayout, kind: str) -> list[str]:
    return [parent.as_posix() for parent in layout.search_order(kinds()[kind])]


def _is_spelled_so(parent: str, name: str) -> bool:
    """False where macOS or Windows would open `liver` for `Liver`. Elsewhere nothing is listed."""
    return not os.path.lexists(f"{parent}/{name.swapcase()}") or name in entries(parent)


def _first_in(
    layout: StoreLayout, parents: Iterable[str], kind: Kind, name: str
) -> Location | None:
    for parent in parents:
        folder = f"{parent}/{name}"
        manifests = [*filter(None, map(_MANIFEST.fullmatch, entries(folder)))]
        if len(manifests) > 1:  # a backup that was copied over an older one
            manifests.sort(key=lambda match: Path(folder, match[0]).stat().st_mtime_ns)
        if manifests:
            return Location(kind, name, manifests[-1][1], folder, layout)
    return None


def entries(folder: Path | str) -> list[str]:
    """The names in a folder, but for a desktop's files; none if it is not there, or closed."""
    try:
        names = os.listdir(folder)
    except (FileNotFoundError, NotADirectoryError, PermissionError):
        return []
    return [name for name in names if not is_desktop_file(name)]


def folders_in(folder: Path) -> list[str]:
    """The names of a folder's folders, and so not of the files that desktops leave."""
    try:
        with os.scandir(folder) as listing:
            return [entry.name for entry in listing if entry.is_dir()]
    except (FileNotFoundError, NotADirectoryError):
        return []
