"""The views and macros of `netstore.queries`, and which of them a piece of SQL needs."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cache, cached_property
from importlib.resources import files
from typing import Any

from netstore.errors import NotFoundError, ParameterError
from netstore.storage.schema import comment_text, is_sql_file, kinds

_DEFINITION = re.compile(
    r"(?P<header>(?:--.*\n)*)\s*"
    r"(?P<statement>CREATE (?P<type>VIEW|MACRO) \w+(?:\((?P<parameters>(?s:.*?))\))?\s+AS\s+"
    r"(?P<table>TABLE\b)?(?s:.*))"
)
_COMMENT_OR_TEXT = re.compile(r"--.*|'[^']*'")


@dataclass(frozen=True)
class Query:
    """A view or macro. One whose name starts with `_` is a part of others, and is not listed."""

    name: str
    header: str
    statement: str
    is_view: bool
    gives_table: bool
    parameters: tuple[str, ...]  # as written, such as `top := 10`

    @property
    def purpose(self) -> str:
        """The header's first sentence."""
        return re.split(r"(?<=\.)\s", self.header, maxsplit=1)[0].replace("\n", " ")

    @property
    def parameter_names(self) -> list[str]:
        return [parameter.split()[0] for parameter in self.parameters]

    @property
    def signature(self) -> str:
        return self.name if self.is_view else f"{self.name}({', '.join(self.parameters)})"

    @cached_property
    def words(self) -> set[str]:
        return words_of(_COMMENT_OR_TEXT.sub(" ", self.statement))


@cache
def queries() -> dict[str, Query]:
    """Every view and macro, by name."""
    by_name = {}
    topics = [entry for entry in files("netstore.queries").iterdir() if entry.is_dir()]
    in_topics = (file for topic in topics for file in topic.iterdir())
    for file in sorted(in_topics, key=lambda file: file.name):
        if is_sql_file(file.name):
            name = file.name.removesuffix(".sql")
            parts = _DEFINITION.fullmatch(file.read_text("utf-8"))
            if parts is None:
                raise ValueError(f"{file} is not a header and one CREATE VIEW or CREATE MACRO")
            is_view = parts["type"] == "VIEW"
            by_name[name] = Query(
                name,
                comment_text(parts["header"]),
                parts["statement"],
                is_view,
                is_view or bool(parts["table"]),
                tuple(
                    part.strip() for part in (parts["parameters"] or "").split(",") if part.strip()
                ),
            )
    return by_name


def words_of(sql: str) -> set[str]:
    """Every word that could name a table, view or macro."""
    return set(re.findall(r"\w+", sql.lower()))


def needed_by(words: Iterable[str], given: Iterable[str] = ()) -> list[Query]:
    """The queries with these names and those that they use, each after all that it uses.

    Those `given` are left out, with what only they use.
    """
    known = queries()
    ordered: list[Query] = []
    seen = set(given)

    def visit(names: Iterable[str]) -> None:
        for name in sorted(known.keys() & names):
            if name not in seen:
                seen.add(name)
                visit(known[name].words)
                ordered.append(known[name])

    visit(words)
    return ordered


def query_named(name: str) -> Query:
    known = queries()
    if not isinstance(name, str) or name not in known:
        close = get_close_matches(str(name), known, n=1)
        hint = f"Did you mean {close[0]!r}? " if close else ""
        raise NotFoundError(f"There is no query {name!r}. {hint}`netstore query` lists them.")
    return known[name]


def call_of(
    name: str,
    arguments: Sequence[Any],
    options: Mapping[str, Any],
    convert: Callable[[Any, str | None], Any] = lambda value, _: value,
) -> tuple[str, list[Any]]:
    """The SQL that calls a view or macro, and the values to bind to it.

    Each value goes through `convert`, with the kind of artifact that it is to name, if any.
    """
    query = query_named(name)
    names = query.parameter_names
    given = dict(zip(names, arguments, strict=False)) | dict(options)
    required = {parameter for parameter in query.parameters if ":=" not in parameter}
    if len(given) < len(arguments) + len(options) or not required <= given.keys() <= set(names):
        if query.is_view:
            raise ParameterError(
                f"{name} is a view, and takes no arguments. Filter it with `netstore sql`."
                f"\n{query.header}"
            )
        raise ParameterError(f"Those arguments do not fit {query.signature}.\n{query.header}")
    if query.is_view:
        return f"FROM {name}", []
    call = f"{name}({', '.join(f'{parameter} := ?' for parameter in given)})"
    values = [convert(value, kind_of(parameter)) for parameter, value in given.items()]
    return f"FROM {call}" if query.gives_table else f"SELECT {call} AS {name}", values


@cache
def kind_of(parameter: str) -> str | None:
    """The kind that `dataset_name` or `first_network` names: the one with that first column."""
    by_column = {
        table.columns[0].name: kind.name
        for kind in kinds().values()
        for table in kind.tables.values()
    }
    column = re.sub(r"_names?$", "", parameter)
    return by_column.get(column) or by_column.get(column.partition("_")[2])
