"""Refusing SQL that would write a file or fetch an extension, so that no query harms the store.

DuckDB's own sandbox cannot do this: a path that it lets a query read, it lets it write. So
statements and table functions are refused unless they are known to be harmless, which also covers
those that a later DuckDB adds.
"""

import re
from functools import cache
from itertools import accumulate
from typing import NamedTuple

import duckdb

from netstore.errors import QueryError
from netstore.storage.queries import queries

# With nothing attached and the configuration locked, these change the query's own memory alone.
_HARMLESS_STATEMENT = re.compile(
    r"(SELECT|FROM|WITH|VALUES|TABLE|PIVOT|UNPIVOT|DESC|DESCRIBE|SUMMARIZE|SHOW|INSERT|DELETE|SET"
    r"|UPDATE(?! EXTENSIONS\b)"
    r"|(CREATE|ALTER|DROP)( OR REPLACE)?( TEMP| TEMPORARY)?"
    r" (TABLE|VIEW|MACRO|FUNCTION|TYPE|SEQUENCE))\b"
)
# Among those left out are the ones that run SQL given as text, which cannot be checked here.
_HARMLESS_FUNCTION = re.compile(
    r"(READ|PARQUET|PRAGMA|DUCKDB(?!_EXTERNAL_RESOURCE))_\w+|GENERATE_SERIES|GLOB|JSON_EACH"
    r"|JSON_TREE|QUERY_TABLE|RANGE|REPEAT|REPEAT_ROW|SNIFF_CSV|SUMMARY|UNNEST"
)
# What most often stands before a bracket, and names no table function. Listing those takes 30 ms.
_NO_FUNCTION = re.compile(
    r"\W?|AND|AS|EXISTS|FILTER|FROM|IN|JOIN|MATERIALIZED|NOT|ON|OR|OVER|SELECT|USING|WHERE"
    r"|ABS|AVG|CAST|COALESCE|COUNT|LIST|MAX|MEDIAN|MIN|ROUND|SUM"
)
_BEFORE_THE_VERB = re.compile(r"(?:EXPLAIN |ANALY[SZ]E |FORMAT \w+ |[(),] )*")
_TOKEN = re.compile(rb"""\w+|"\w+"|'\w+'|.""")
# An expression that can be read neither as a table nor as a statement.
_ONLY_A_VALUE = "CASE WHEN true THEN 0 END"


class _Token(NamedTuple):
    word: str  # its start, in capitals; of a quoted phrase, the quote
    offset: int  # in bytes


def refuse_writes(connection: duckdb.DuckDBPyConnection, sql: str) -> None:
    """Raise `QueryError` unless every statement leaves the disk alone."""
    statements = connection.extract_statements(sql)
    if not statements:
        raise QueryError("The query is empty.")
    for statement in statements:
        if refused := _refused_part(connection, statement.query):
            raise QueryError(
                f"netstore does not run {refused}, as SQL here only reads the store. "
                "To save the rows of a query, use -o FILE."
            )


def _refused_part(connection: duckdb.DuckDBPyConnection, statement: str) -> str | None:
    tokens = _tokens(statement)
    words = [token.word for token in tokens]

    def parses_with(text: str, first: int, last: int) -> bool:
        """Whether the statement is SQL with `text` in place of these tokens."""
        source = statement.encode()
        rest = source[tokens[last + 1].offset :] if last + 1 < len(tokens) else b""
        try:
            connection.extract_statements(
                f"{source[: tokens[first].offset].decode()} {text} {rest.decode()}"
            )
        except duckdb.ParserException:
            return False
        return True

    for at in range(2, len(words)):
        is_cte_body = words[at - 2] in ("AS", "MATERIALIZED") and words[at - 1] == "("
        if is_cte_body and words[at] == "COPY" and not parses_with(_ONLY_A_VALUE, at, at):
            return "COPY statements"
    text = _BEFORE_THE_VERB.sub("", " ".join(words), count=1)
    if not _HARMLESS_STATEMENT.match(text):
        verb = re.match(r"((CREATE|ALTER|DROP|UPDATE|FORCE) )?\S*", text)
        return f"{verb and verb[0]} statements"
    for at in range(len(words) - 1):
        if words[at + 1] == "(" and _is_forbidden(name := words[at].strip("\"'")):
            # DuckDB's parser tells what the name is. Any call can have a sum in its brackets,
            # and a list of columns cannot; and where a value can stand, no table function runs.
            end = _closing_bracket(words, at + 1)
            names_columns = not parses_with("(x + 0)", at + 1, end) and any(
                parses_with(columns, at + 1, end) for columns in ("(x)", "(x INTEGER)")
            )
            if not names_columns and not parses_with(_ONLY_A_VALUE, at, end):
                return f"{name.lower()}()"
    return None


def _is_forbidden(name: str) -> bool:
    if (
        _HARMLESS_FUNCTION.fullmatch(name)
        or _NO_FUNCTION.fullmatch(name)
        or name.lower() in queries()
    ):
        return False
    return name in _table_functions()


def _closing_bracket(words: list[str], opening: int) -> int:
    depths = accumulate((word == "(") - (word == ")") for word in words[opening:])
    return next((at for at, depth in enumerate(depths, opening) if not depth), len(words) - 1)


@cache
def _table_functions() -> set[str]:
    with duckdb.connect(config={"threads": 1}) as connection:
        rows = connection.execute(
            "SELECT upper(function_name) FROM duckdb_functions() WHERE function_type = 'table'"
        )
        return {name for (name,) in rows.fetchall()}


def _tokens(statement: str) -> list[_Token]:
    """The tokens that are not comments."""
    text = statement.encode()
    starts = (
        _TOKEN.match(text, offset)
        for offset, kind in duckdb.tokenize(statement)
        if kind != duckdb.token_type.comment
    )
    return [
        _Token(start[0].decode(errors="replace").upper(), start.start())
        for start in starts
        if start
    ]
