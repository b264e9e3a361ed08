"""A file as blocks of lines, whatever its compression, encoding and line ends."""

import codecs
import io
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, NamedTuple

import numpy as np
import pyarrow as pa

from netstore.errors import InputError, NetstoreError
from netstore.formats.table import limits
from netstore.formats.table.r_data import refuse_r_data
from netstore.formats.table.words import regular
from netstore.model import Integers
from netstore.system.desktop import is_desktop_file
from netstore.system.files import close_it
from netstore.workers.lanes import current_lane

# A block and its cells stay in the processor's cache while they are split and transposed.
BLOCK_BYTES = 4 * 2**20
# The most lines that quoted cells may spread a row over. Past these, a quote is a stray one.
CELL_LINES = 20
_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "cp1252"]


class Lines(NamedTuple):
    """Lines that keep their line feed, the number of each in the file, and all of them joined."""

    numbers: Integers
    text: pa.StringArray
    whole: bytes


def signature(path: Path) -> bytes:
    """The first bytes of a file, which tell its container."""
    if path.is_dir():
        raise InputError(f"{path} is a folder. Name the files in it, as in {path}/*.tsv")
    if not path.is_file():
        reason = "is a pipe or a device. Save it as a file" if path.exists() else "does not exist"
        raise InputError(f"{path} {reason}.")
    with _reading(path), path.open("rb") as stream:
        return stream.read(8)


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except PermissionError as error:
        raise InputError(f"{path} cannot be read: permission denied.{close_it()}") from error
    except (NetstoreError, MemoryError):
        raise
    except Exception as error:  # each decompressor has errors of its own
        raise damaged(path, error) from error


def damaged(path: Path, error: BaseException) -> InputError:
    """The refusal of a file that a library could not take apart."""
    return InputError(f"{path} is damaged or cut off ({error}). Copy it again.")


def read_blocks(path: Path) -> Iterator[str]:
    """Blocks of whole lines, each line ending in a line feed."""
    rest = ""
    for piece in _decoded(path):
        current_lane().stop_if_cancelled()
        if "\0" in piece:
            raise _not_text(path)
        text = rest + piece
        limits.check_line(str(path), len(text) - text.rfind("\n"))
        # A short piece ends the file, so it is kept whole even with no final line feed.
        cut = _last_row_end(text) if len(text) >= BLOCK_BYTES // 4 else 0
        rest = text[cut:]
        if cut:
            yield regular(text[:cut])
    if rest:
        yield regular(rest.removesuffix("\n")) + "\n"


def _last_row_end(text: str) -> int:
    """A quoted cell may hold line breaks, and must not straddle two blocks."""
    cut = end = text.rfind("\n") + 1
    quotes = text.count('"', 0, end) if '"' in text else 0
    for _ in range(CELL_LINES):
        if quotes % 2 == 0:
            return cut
        above = text.rfind("\n", 0, cut - 1) + 1
        quotes, cut = quotes - text.count('"', above, cut), above
    return end


def _decoded(path: Path) -> Iterator[str]:
    """Pieces of text. ASCII reads alike in any encoding, so the first piece that is not decides."""
    line_ends = io.IncrementalNewlineDecoder(None, translate=True)
    decoder = None
    try:
        for piece in _unpacked(path):
            if decoder is None and not piece.isascii():
                decoder = codecs.getincrementaldecoder(encoding_of(piece))()
            yield line_ends.decode(decoder.decode(piece) if decoder else piece.decode())
        yield line_ends.decode(decoder.decode(b"", final=True) if decoder else "", final=True)
    except UnicodeError as error:
        raise _not_text(path) from error


def encoding_of(content: bytes) -> str:
    if content.isascii():
        return "utf-8"
    import chardet

    guess = chardet.detect(content, max_bytes=len(content), include_encodings=_ENCODINGS)
    return guess["encoding"] or "utf-8"


def _not_text(path: Path) -> InputError:
    return InputError(
        f"{path} is not text in UTF-8, UTF-16 or Windows-1252. Save it as UTF-8 text; "
        "from R, with write.csv."
    )


def _unpacked(path: Path) -> Iterator[bytes]:
    """Pieces of a file that may be in gzip, bzip2, xz, Zstandard or zip."""
    from xopen import xopen

    is_zip = signature(path).startswith(b"PK\x03\x04")
    with (
        _reading(path),
        path.open("rb") as named,
        # Given a file's name, xopen would trust its ending over its content.
        open(named.fileno(), "rb", closefd=False) as file,
        _only_member(file, path) if is_zip else xopen(file, "rb", threads=0) as stream,
    ):
        limits.check_size(str(path), path.stat().st_size, path.stat().st_size)
        size = 0
        while piece := stream.read(BLOCK_BYTES):
            if piece[-1] > 127:  # half a character would mislead chardet
                piece += stream.readline(limits.LINE_BYTES)
            if not size:
                refuse_r_data(path, piece)
            size += len(piece)
            limits.check_size(str(path), size, file.tell())
            yield piece


def _only_member(file: IO[bytes], path: Path) -> IO[bytes]:
    archive = zipfile.ZipFile(file)
    files = (member.filename for member in archive.infolist() if not member.is_dir())
    names = [name for name in files if not is_desktop_file(name.rpartition("/")[2])]
    if len(names) != 1 or archive.getinfo(names[0]).flag_bits & 1:
        raise InputError(f"{path} is an archive of several files, or locked. Unpack it first.")
    return archive.open(names[0])


def read_lines(path: Path) -> Iterator[Lines]:
    """The lines of a file, a block at a time."""
    first = 1
    for block in map(str.encode, read_blocks(path)):
        ends = np.flatnonzero(np.frombuffer(block, np.uint8) == ord("\n")) + 1
        offsets = pa.py_buffer(np.concatenate([[0], ends]).astype(np.int32))
        text = pa.StringArray.from_buffers(len(ends), offsets, pa.py_buffer(block))
        yield Lines(np.arange(first, first + len(ends)), text, block)
        first += len(ends)
