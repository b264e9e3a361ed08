"""Refusing SQL that would write a file or fetch an extension, so that no query harms the store.

DuckDB's own sandbox cannot do this: a path that it lets a query read, it lets it write. So
statements and table functions are refused unless they are known to be harmless, which also covers
those that a later DuckDB adds.
"""

import re
from functools import cache
from itertools import pairwise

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
_BEFORE_THE_VERB = re.compile(r"(?:EXPLAIN |ANALY[SZ]E |FORMAT \w+ |[(),] )*")
_TOKEN = re.compile(rb"""\w+|"\w+"|'\w+'|.""")


def refuse_writes(connection: duckdb.DuckDBPyConnection, sql: str) -> None:
    """Raise `QueryError` unless every statement leaves the disk alone."""
    statements = connection.extract_statements(sql)
    if not statements:
        raise QueryError("The query is empty.")
    for statement in statements:
        if refused := _refused_part(_words(statement.query)):
            raise QueryError(
                f"netstore does not run {refused}, as SQL here only reads the store. "
                "To save the rows of a query, use -o FILE."
            )


def _refused_part(words: list[str]) -> str | None:
    text = _BEFORE_THE_VERB.sub("", " ".join(words), count=1)
    if re.search(r"\b(AS|MATERIALIZED) \( COPY\b", text):  # as the body of a CTE
        return "COPY statements"
    if not _HARMLESS_STATEMENT.match(text):
        verb = re.match(r"((CREATE|ALTER|DROP|UPDATE|FORCE) )?\S*", text)
        return f"{verb and verb[0]} statements"
    called = {word.strip("\"'") for word, after in pairwise(words) if after == "("}
    doubtful = {name for name in called if not _HARMLESS_FUNCTION.fullmatch(name)}
    doubtful -= {name.upper() for name in queries()}  # spares a named query the look-up
    if doubtful and (refused := doubtful & _table_functions()):
        return f"{min(refused).lower()}()"
    return None


@cache
def _table_functions() -> set[str]:
    with duckdb.connect(config={"threads": 1}) as connection:
        rows = connection.execute(
            "SELECT upper(function_name) FROM duckdb_functions() WHERE function_type = 'table'"
        )
        return {name for (name,) in rows.fetchall()}


def _words(statement: str) -> list[str]:
    """The start of each token, in capitals. Comments give none, and quoted phrases their quote."""
    text = statement.encode()
    tokens = (
        _TOKEN.match(text, start)
        for start, kind in duckdb.tokenize(statement)
        if kind != duckdb.token_type.comment
    )
    return [token[0].decode(errors="replace").upper() for token in tokens if token]
