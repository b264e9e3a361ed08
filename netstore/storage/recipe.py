"""What a result is made from. Two equal recipes give the same result."""

import dataclasses
import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from netstore.errors import InputError
from netstore.parameters.base import Parameters
from netstore.storage.artifact import Artifact


@dataclass(frozen=True)
class Recipe:
    """A request for an artifact.

    `inputs` are the stored artifacts and `sources` the user's files that it is made from. A file
    named by a field of `parameters` is a source too. `details` holds whatever else decides the
    result, such as a digest of data that was passed from Python.
    """

    kind: str
    name: str
    parameters: Parameters
    inputs: Sequence[Artifact] = ()
    sources: Sequence[Path] = ()
    details: Mapping[str, Any] = field(default_factory=dict)

    @cached_property
    def settings(self) -> dict[str, Any]:
        """The parameters and details, as the manifest shows them."""
        return json.loads(to_json(self._requested))

    @cached_property
    def source_records(self) -> list[dict[str, Any]]:
        """Each source's name, size and hash. Its folder stays out, as stores get passed on."""
        return [describe_file(path) for path in self._source_paths]

    @cached_property
    def input_records(self) -> list[dict[str, str]]:
        return [
            {"kind": source.kind, "name": source.name, "revision": source.revision}
            for source in dict.fromkeys(self.inputs)
        ]

    @cached_property
    def fingerprint(self) -> str:
        """A hash of the request. A source counts by its content, whatever it is called.

        An option that is off by default counts only if it is set, so that a release can add one
        and still recognise the results of the last.
        """
        hashes = {
            path: record["sha256"]
            for path, record in zip(self._source_paths, self.source_records, strict=True)
        }
        off = [
            (option.name, option.default)
            for option in self.parameters.settings()
            if not option.default
        ]
        chosen = dict(item for item in self._requested.items() if item not in off)
        request = [self.kind, chosen, self.input_records, list(self.sources)]
        return digest(json.dumps(request, sort_keys=True, default=hashes.__getitem__))

    @cached_property
    def _requested(self) -> dict[str, Any]:
        return dataclasses.asdict(self.parameters) | dict(self.details)

    @cached_property
    def _source_paths(self) -> list[Path]:
        values = self._requested.values()
        flat = (item for value in values for item in (value if type(value) is tuple else [value]))
        return [*self.sources, *(item for item in flat if isinstance(item, Path))]


def describe_file(path: Path) -> dict[str, Any]:
    if not path.is_file():
        problem = "is not a regular file" if path.exists() else "does not exist"
        raise InputError(f"{path} {problem}.")
    return {"file": path.name, "bytes": path.stat().st_size, "sha256": sha256_of(path)}


def sha256_of(path: Path | str) -> str:
    # Not `hashlib.file_digest`, whose new buffer takes longer than the hash of a small file.
    hash = hashlib.sha256()
    with open(path, "rb", buffering=0) as file:
        while block := file.read(2**18):
            hash.update(block)
    return hash.hexdigest()


def revision_of(fingerprint: str, tables: list[dict[str, Any]]) -> str:
    """An artifact's revision, from its request and the manifest's records of its tables."""
    return digest(to_json([fingerprint, tables]))


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def to_json(value: Any) -> str:
    """JSON in which a path is its last part and NumPy values are plain ones."""
    return json.dumps(
        value, default=lambda item: item.name if isinstance(item, Path) else item.tolist()
    )
