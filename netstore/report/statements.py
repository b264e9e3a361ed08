"""The named queries of `kinds/<kind>.sql` and of `pages/<page>.sql`."""

import re
from dataclasses import dataclass, replace
from functools import cache, partial
from importlib.resources import files
from textwrap import indent
from typing import Any, NamedTuple, TypeAlias

from netstore.storage.views import literal
from netstore.store import Artifact, Store
from netstore.workers.sharing import shared

Row: TypeAlias = dict[str, Any]

MOST_ROWS = 1000


# The form of a query that only picks from the rows of another in its file.
_PART = re.compile(
    r"SELECT (?P<columns>[\w\", ]+)\nFROM \{(?P<whole>\w+)\}"
    r"(?:\nWHERE (?:\w+ IN \$\w+|(?P<not>NOT )?(?P<flag>\w+)))?(?:\nLIMIT \$top)?"
)


class Part(NamedTuple):
    """Some columns of the query `whole`, and its rows that have the values of `where`."""

    whole: str
    columns: list[str]
    where: dict[str, bool]


@dataclass(frozen=True)
class Statement:
    """A query: the first line of its header, the rest of that, and its SQL.

    `if_none` is what the header gives after "If none:", to stand in place of an empty table.
    """

    title: str
    note: str
    sql: str
    if_none: str = ""
    part: Part | None = None

    @property
    def parameters(self) -> set[str]:
        return set(re.findall(r"\$(\w+)", self.sql))


def statement(query: str | Statement, /, **values: Any) -> Statement:
    """The query with each `$name` written out."""
    query = named(query) if isinstance(query, str) else query
    return replace(query, sql=re.sub(r"\$(\w+)", lambda word: _written(values[word[1]]), query.sql))


def named(query: str) -> Statement:
    """`network.hubs` is what follows the line `-- query: hubs` in `kinds/network.sql`."""
    kind, name = query.split(".")
    return _queries_in("kinds", f"{kind}.sql")[name]


def of_pages() -> dict[str, Statement]:
    """The queries that belong to a page and to no kind."""
    sources = sorted(file.name for file in (files("netstore.report") / "pages").iterdir())
    return {
        f"{file.removesuffix('.sql')}.{name}": query
        for file in sources
        if file.endswith(".sql") and not file.startswith(".")
        for name, query in _queries_in("pages", file).items()
    }


@cache
def _queries_in(folder: str, file: str) -> dict[str, Statement]:
    text = (files("netstore.report") / folder / file).read_text("utf-8")
    queries: dict[str, Statement] = {}
    for block in re.split(r"(?m)^-- query: ", text)[1:]:
        name, *lines = block.strip().removesuffix(";").splitlines()
        title, *note = (line.removeprefix("-- ") for line in lines if line.startswith("--"))
        body = "\n".join(line for line in lines if not line.startswith("--"))
        part = None
        if form := _PART.fullmatch(body):
            whole = indent(queries[form["whole"]].sql.removesuffix("\nLIMIT $top"), "    ")
            body = body.replace(f"{{{form['whole']}}}", f"(\n{whole}\n)")
            part = Part(
                f"{file.removesuffix('.sql')}.{form['whole']}",
                re.findall(r"\w+", form["columns"]),
                {form["flag"]: not form["not"]} if form["flag"] else {},
            )
        remark, _, if_none = " ".join(note).partition("If none: ")
        queries[name] = Statement(title, remark.strip(), body, if_none, part)
    return queries


def _written(value: str | int | list[str]) -> str:
    if isinstance(value, list):
        return f"({', '.join(map(literal, value))})"
    return literal(value) if isinstance(value, str) else str(value)


def fetch(store: Store, query: str, about: Artifact, /, **values: Any) -> list[Row]:
    """The rows of a query about one result, whose name fills `$name`."""
    filled = statement(query, **{"name": about.name, "top": MOST_ROWS} | values)
    ask = partial(store.sql, filled.sql, pinned=[about])
    return shared(query, (filled.sql, about.revision), ask).to_pylist()
