"""A text file or a worksheet as rows of cells, of any length. `reader.py` finds the table in them.

Cells are unquoted, trimmed and rid of the guard of `formulas.py`, and otherwise exactly as written.
Blank rows are left out.
"""

import csv
import io
import itertools
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from netstore.errors import InputError
from netstore.formats.table.arrays import matches
from netstore.formats.table.text import CELL_LINES, Lines, read_lines, signature
from netstore.formats.table.workbook import is_workbook, read_worksheet
from netstore.formats.writing.formulas import MAY_HAVE_GUARD, unguarded
from netstore.model import Integers, Mapper, Mask

_HEAD_ROWS = 200
_HEAD_CELLS = 20_000
# A spreadsheet may put quotes around GEO's keys too.
_COMMENT = r'^\s*(?:[#!]|"!(?i:series|sample)[_ ])'
_SPACE = r"\s\p{Z}\v\x1c-\x1f\x85"
# Code fences come with a table that was pasted, and `sep=` is a hint for Excel.
_BLANK = rf'^(?:(?:(?:"[{_SPACE}]*")?[{_SPACE},;])*|```\w*\s*|"?sep=."?\s*)$'
_QUOTED = r'"(?:[^"]|"")*"'
_INSIDE = '(?:[^"\n]|"")*'
# Each cell in quotes, and one of them with a quote inside that is not doubled.
_AS_GEO_QUOTES = r'^![^\t]*(?:\t"[^\t]*")*\t"(?:[^"\t]|"")*"(?:[^"\t][^\t]*)?"(?:\t"[^\t]*")*\s*$'
_CELLS = pa.list_(pa.string())


class Row(NamedTuple):
    """One row, with its line number. `marked` says that it starts with `#` or `!`."""

    line: int
    cells: list[str]
    marked: bool


class RowBlock(NamedTuple):
    """Many rows: the same three fields as arrays."""

    lines: Integers
    cells: pa.ListArray
    marked: Mask

    def where(self, keep: Mask) -> "RowBlock":
        start = len(keep) - int(keep.sum())
        if keep[start:].all():
            return RowBlock(self.lines[start:], self.cells[start:], self.marked[start:])
        return RowBlock(self.lines[keep], self.cells.filter(keep), self.marked[keep])

    def starts(self) -> Integers:
        """Where each row begins in `cells.values`."""
        return np.asarray(self.cells.offsets.to_numpy()[:-1])

    def lengths(self) -> Integers:
        return np.diff(self.cells.offsets.to_numpy())

    def rows(self) -> Iterator[Row]:
        for line, cells, marked in zip(self.lines, self.cells, self.marked, strict=True):
            yield Row(int(line), cells.as_py(), bool(marked))


@dataclass
class Rows:
    """The rows of a file. `head` can be looked at freely; the rest can be read once."""

    source: str
    separator: str | None
    _first: list[RowBlock]
    _rest: Iterator[RowBlock]
    notes: list[str] = field(default_factory=list)

    @cached_property
    def head(self) -> list[Row]:
        """The first rows: all leading comments, and enough others to tell the format."""
        head: list[Row] = []
        rows = cells = 0
        for row in itertools.chain.from_iterable(block.rows() for block in self._first):
            head.append(row)
            if not row.marked:
                rows, cells = rows + 1, cells + len(row.cells)
            if (
                rows >= _HEAD_ROWS
                or (rows >= 30 and cells >= _HEAD_CELLS)
                or cells >= 50 * _HEAD_CELLS
            ):
                break
        return head

    @cached_property
    def body(self) -> list[Row]:
        """The rows of `head` that are not comments."""
        return [row for row in self.head if not row.marked]

    def has_ending(self, ending: str) -> bool:
        """For the formats that content cannot tell apart."""
        return ending in map(str.lower, Path(self.source).suffixes)

    def blocks(self) -> Iterator[RowBlock]:
        return itertools.chain(self._first, self._rest)

    def after(self, line: int) -> "Rows":
        """The rows below a line of the head."""
        first = [block.where(block.lines > line) for block in self._first]
        return Rows(self.source, self.separator, first, self._rest, self.notes)

    def records(self) -> Iterator[Row]:
        """The rows that are not comments, one at a time."""
        for block in self.blocks():
            yield from block.where(~block.marked).rows()


def read_rows(
    path: Path, *, worksheet: str | None = None, separator: str | None = None, mapper: Mapper = map
) -> Rows:
    """Open a text file or a workbook. The separator is found from the lines unless given.

    `mapper` splits the further blocks of a large file.
    """
    if is_workbook(path, signature(path)):
        return _worksheet_rows(path, worksheet)
    blocks = read_lines(path)
    first: list[Lines] = []
    sample: list[str] = []
    top: list[str] = []
    for lines in blocks:
        filled = lines.text.filter(~matches(lines.text, _BLANK))
        first += [lines] if len(filled) else []
        top = top or filled[:100].to_pylist()
        plain = np.flatnonzero(~matches(filled, _COMMENT))
        sample += filled[plain[0] :][:100].to_pylist() if len(plain) else []
        if len(sample) >= 30:
            break
    if not first:
        raise InputError(f"{path} is empty.")
    separator = separator or _find_separator(sample or top)
    split = partial(_split, separator=separator)

    def rest() -> Iterator[RowBlock]:
        if (following := next(blocks, None)) is not None:
            yield from mapper(split, itertools.chain([following], blocks))

    return Rows(str(path), separator, [*map(split, first)], rest())


def _worksheet_rows(path: Path, worksheet: str | None) -> Rows:
    lines, cells, notes = read_worksheet(path, worksheet)
    marked = np.array([row[0].startswith(("#", "!")) for row in cells], bool)
    block = RowBlock(np.array(lines), pa.array(cells, _CELLS), marked)
    return Rows(str(path), None, [block], iter(()), notes)


def _find_separator(sample: list[str]) -> str:
    """A tab if most lines have one; else what most lines have, and have equally often."""
    text = re.sub(rf"(?<![^\s,;]){_QUOTED}", "x", "".join(sample))
    lines = [line.strip(" ") for line in text.split("\n") if line]
    # Comments are dropped second, since a line inside a quoted cell may look like one.
    lines = [line for line in lines if not re.match(_COMMENT, line)] or lines
    # A title may fill the top of a short file, so the bottom half decides.
    bottom = lines[len(lines) // 2 :]
    if 2 * sum("\t" in line.strip() for line in bottom) >= len(bottom):
        return "\t"
    counts = {mark: [line.count(mark) for line in lines] for mark in ";,"}
    counts[" "] = [len(re.sub(r" *([,;]) *", r"\1", line).split()) - 1 for line in lines]
    scores = {"\t": 0}
    for mark, found in counts.items():
        if 2 * sum(count > 0 for count in found[-len(bottom) :]) > len(bottom):
            present = Counter(count for count in found if count)
            scores[mark] = present.total() + max(present.values())
    return max(scores, key=scores.__getitem__)


def _split(lines: Lines, separator: str) -> RowBlock:
    """Arrow splits the lines, but for those whose quotes matter, which the csv module reads."""
    text = plain = lines.text
    keep = ~matches(text, _BLANK)
    quoted = np.zeros(len(text), bool)
    if b'"' in lines.whole:
        # Quotes that protect nothing, as R writes them, are dropped from all lines at once.
        cell = f' *"[^"{separator}]{"+" if separator == " " else "*"}" *|[^"{separator}\n]*'
        quoted = ~matches(text, f"^(?:(?:{cell}){separator})*(?:{cell})\n$")
        plain = pc.replace_substring(text, '"', "")
        if separator == "\t" and quoted.any():
            text = _with_quotes_doubled(text, quoted & matches(text, _AS_GEO_QUOTES))
    if separator == " ":
        cells = pc.ascii_split_whitespace(pc.ascii_trim_whitespace(plain))
    else:
        cells = _padded_cells(plain, separator)
    if quoted.any():
        records, order = _read_quoted(text, quoted, separator)
        keep &= order >= 0
        cells = pa.concat_arrays([cells, pa.array(records, _CELLS)]).take(order[keep])
    elif not keep.all():
        cells = cells.filter(keep)
    trimmed = pc.utf8_trim_whitespace(cells.values)
    if b"'" in lines.whole and matches(text, MAY_HAVE_GUARD).any():
        trimmed = pc.utf8_trim_whitespace(unguarded(trimmed))
    cells = pa.ListArray.from_arrays(cells.offsets, trimmed)
    return RowBlock(lines.numbers[keep], cells, matches(text, _COMMENT)[keep])


def _padded_cells(text: pa.StringArray, separator: str) -> pa.ListArray:
    """The cells of each line where they lie, each with white space for the mark that ended it."""
    line_ends = np.frombuffer(text.buffers()[1], np.int32, len(text) + 1)
    data = np.frombuffer(text.buffers()[2], np.uint8, line_ends[-1])
    is_mark = data == ord(separator)
    if not separator.isspace():
        data = data - is_mark * np.uint8(ord(separator) - ord(" "))
    is_mark[line_ends[1:] - 1] = True
    ends = np.concatenate([[-1], np.flatnonzero(is_mark)], dtype=np.int32) + 1
    cells = pa.StringArray.from_buffers(len(ends) - 1, pa.py_buffer(ends), pa.py_buffer(data))
    return pa.ListArray.from_arrays(np.searchsorted(ends, line_ends).astype(np.int32), cells)


def _with_quotes_doubled(text: pa.StringArray, chosen: Mask) -> pa.StringArray:
    """In its `!` lines, GEO puts quotes around each cell and leaves those inside as they are."""
    lines = text.filter(chosen).to_pylist()
    doubled = [re.sub(r'(?<=[^\t])"(?=[^\t\n])', '""', line) for line in lines]
    return pc.replace_with_mask(text, chosen, pa.array(doubled, pa.string())) if lines else text


def _read_quoted(
    text: pa.StringArray, quoted: Mask, separator: str
) -> tuple[list[list[str]], Integers]:
    """The cells of the `quoted` lines, and where each line's cells are once these are appended.

    A line that continues the one above gets -1.
    """
    may_run_on = matches(text, f'(?:^|{separator}) *"{_INSIDE}\n')
    chosen = np.flatnonzero(quoted | np.convolve(may_run_on, [True] * CELL_LINES)[: len(text)])
    escaped = _escape_strays("".join(text.take(chosen).to_pylist()), separator)
    csv.field_size_limit(max(csv.field_size_limit(), len(escaped)))
    lines = io.StringIO(re.sub(" +\n", "\n", escaped) if separator == " " else escaped)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, escapechar="\0")
    records, ends = zip(*((cells, reader.line_num) for cells in reader), strict=True)
    order = np.arange(len(text))
    order[chosen] = -1
    order[chosen[[0, *ends[:-1]]]] = len(text) + np.arange(len(records))
    return list(records), order


def _escape_strays(text: str, separator: str) -> str:
    """Put a NUL before each quote that opens no cell, as in `"5 prime`, lest it swallow rows.

    A cell may hold line breaks only in a row that has no stray quote.
    """
    pad = "" if separator == " " else " *"
    cell = f'(?>{pad}"{_INSIDE}(?:\n{_INSIDE}){{0,{CELL_LINES - 1}}}"{pad}|[^"\n{separator}]*)'
    sound = f'^{cell}(?:{separator}{cell})*$|{pad}"{_INSIDE}"{pad}(?=[{separator}\n])'
    pattern = f'(?m)(?<![^{separator}\n])(?:({sound})|{pad}")'
    return re.sub(pattern, lambda match: '\0"' if match[1] is None else match[1], text)
