"""Running the queries of `sql/`, in the very words that the page shows."""

import re
from dataclasses import dataclass
from importlib.resources import files
from typing import Any, TypeAlias

import pyarrow as pa

from netstore.storage.views import literal
from netstore.store import Artifact, Store

Row: TypeAlias = dict[str, Any]

MOST_ROWS = 1000


class Remembering(Store):
    """A store that runs each query once, since a finding, a plot and a table often share one."""

    def __init__(self, store: Store) -> None:
        vars(self).update(vars(store))
        self._answers: dict[str, pa.Table] = {}

    def sql(self, query: str, arguments: Any = None, **options: Any) -> pa.Table:
        if arguments is not None:
            return super().sql(query, arguments, **options)
        if query not in self._answers:
            self._answers[query] = super().sql(query, **options)
        return self._answers[query]


@dataclass(frozen=True)
class Statement:
    """A file of `sql/`: the first line of its header, the rest of that, and runnable SQL."""

    title: str
    note: str
    sql: str


def statement(file: str, /, **values: Any) -> Statement:
    """The query with each `$name` written out, so that what a reader is shown is what ran."""
    lines = (files("netstore.report") / "sql" / f"{file}.sql").read_text("utf-8").splitlines()
    title, *note = (line.removeprefix("-- ") for line in lines if line.startswith("--"))
    body = "\n".join(line for line in lines if not line.startswith("--"))
    sql = re.sub(r"\$(\w+)", lambda found: _written(values[found[1]]), body)
    return Statement(title, " ".join(note), sql)


def _written(value: str | int | list[str]) -> str:
    if isinstance(value, list):
        return f"({', '.join(map(literal, value))})"
    return literal(value) if isinstance(value, str) else str(value)


def fetch(store: Store, file: str, about: Artifact, /, **values: Any) -> list[Row]:
    """The rows of a query about one result, which it knows as `$name`."""
    query = statement(file, **{"name": about.name, "top": MOST_ROWS} | values)
    return store.sql(query.sql, pinned=[about]).to_pylist()
