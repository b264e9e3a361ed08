"""The rows of a query as text, or as a file."""

import math
import re
from pathlib import Path
from typing import Any, TextIO

import pyarrow as pa

from netstore.formats.writing.target import new_file, open_text
from netstore.formats.writing.values import as_json, python_rows

SHOWN_ROWS = 1000
TABLE_FORMATS = ("tsv", "csv", "json", "parquet", "xlsx")
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f]")


def write_text(rows: pa.RecordBatchReader, out: TextIO, format: str) -> None:
    """Write rows as `csv`, `tsv`, `json` or an aligned `table` of the first `SHOWN_ROWS`."""
    if format == "table":
        _write_table(rows, out)
    elif format == "json":
        names = _distinct(rows.schema.names)
        out.write("[")
        for count, row in enumerate(python_rows(rows)):
            record = dict(zip(names, row, strict=True))
            out.write(",\n " * bool(count) + as_json(record))
        out.write("]\n")
    else:
        from netstore.formats.writing.delimited import write_delimited

        write_delimited(rows, out, "," if format == "csv" else "\t")


def write_file(rows: pa.RecordBatchReader, path: Path, format: str, replace: bool) -> None:
    """Write rows in one of `TABLE_FORMATS`, whole or not at all."""
    with new_file(path, replace) as partial:
        if format == "parquet":
            _write_parquet(rows, partial)
        elif format == "xlsx":
            from netstore.formats.table.workbook import write_worksheet

            write_worksheet(partial, rows.schema.names, python_rows(rows))
        else:
            with open_text(partial) as out:
                write_text(rows, out, format)


def _write_parquet(rows: pa.RecordBatchReader, path: Path) -> None:
    import pyarrow.parquet as pq

    names = _distinct(rows.schema.names)
    schema = rows.schema.empty_table().rename_columns(names).schema
    with (
        pa.OSFile(str(path), "w") as file,
        pq.ParquetWriter(file, schema, compression="zstd") as writer,
    ):
        for batch in rows:
            writer.write_batch(batch.rename_columns(names))


def _distinct(names: list[str]) -> list[str]:
    """A join can give two columns one name, and JSON and Parquet readers would keep only one."""
    taken: dict[str, None] = {}
    for name in names:
        while name in taken:
            name += "_"
        taken[name] = None
    return list(taken)


def aligned(header: list[str], rows: list[tuple[Any, ...]]) -> str:
    """A table for the eye, with numbers to four significant digits and set to the right."""
    cells = [[_for_the_eye(value) for value in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(header, *cells, strict=True)]
    is_text = [not any(_is_number(row[at]) for row in rows) for at in range(len(header))]
    return "\n".join(
        "  ".join(
            cell.ljust(width) if text else cell.rjust(width)
            for cell, width, text in zip(line, widths, is_text, strict=True)
        ).rstrip()
        for line in [header, ["-" * width for width in widths], *cells]
    )


def _write_table(rows: pa.RecordBatchReader, out: TextIO) -> None:
    shown: list[tuple[Any, ...]] = []
    total = 0
    for batch in rows:
        shown.extend(python_rows([batch.slice(0, SHOWN_ROWS - len(shown))]))
        total += len(batch)
    out.write(aligned(rows.schema.names, shown) + "\n")
    if total > len(shown):
        out.write(f"({len(shown):,} of {total:,} rows; --format tsv or -o FILE gives them all)\n")
    elif not total:
        out.write("(no rows)\n")


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def _for_the_eye(value: Any) -> str:
    if isinstance(value, float) and math.isfinite(value):
        return f"{value:.0f}" if 1e4 <= abs(value) < 1e15 else f"{value:.4g}"
    if isinstance(value, bool) or value is None:
        return "" if value is None else str(value).lower()
    # A line break or a colour code in a user's text would otherwise act on the terminal.
    return _CONTROL.sub(lambda found: repr(found[0])[1:-1], str(value))
