"""Opens text files, compressed or not, in the encodings that people save them in."""

import codecs
import gzip
import io
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path

from reportgen.core.errors import InputError
from reportgen.core.text import detect
from reportgen.read.limits import MAX_LINE_BYTES, check_size
from reportgen.read.logs import NotALogError
from reportgen.read.parsing.growing import open_plain

HEAD_BYTES = 1 << 18
_SAMPLE_BLOCKS = 16


def open_bytes(path: Path) -> io.BufferedReader | gzip.GzipFile:
    with path.open("rb") as file:
        compressed = file.read(2) == b"\x1f\x8b"
    return gzip.GzipFile(path) if compressed else open_plain(path)


@contextmanager
def open_text(path: Path, encoding: str, errors: str = "strict") -> Iterator[io.TextIOWrapper]:
    """The text after any byte-order mark."""
    with io.TextIOWrapper(open_bytes(path), encoding, errors) as file:
        if file.read(1) != "\ufeff":
            file.seek(0)
        yield file


def encoding_of(path: Path, given: str | None, blocks: int = _SAMPLE_BLOCKS) -> str:
    if given:
        try:
            "".encode(given)
            return codecs.lookup(given).name
        except LookupError:
            raise InputError(f"--encoding {given} is unknown. Try utf-8, utf-16 or cp1252.") from None
    with open_bytes(path) as file:
        sample = b"".join(islice(_telling_blocks(file), blocks))
    if encoding := detect(sample):
        # Arrow reads UTF-8 directly, and transcodes under any other name.
        return "utf-8" if encoding in ("ascii", "utf-8-sig") else encoding
    raise NotALogError(
        f"{path.name} is not text, Parquet or an xlsx workbook. Save the log as CSV, or give --encoding."
    )


def unknown_encoding(path: Path) -> NotALogError:
    return NotALogError(f"{path.name} is not text in the encoding tried. Give its encoding with --encoding.")


def _telling_blocks(file: io.BufferedIOBase) -> Iterator[bytes]:
    """The first block and those that are not ASCII, since a log may be too large to hold whole."""
    yield file.read(HEAD_BYTES)
    while block := file.read(HEAD_BYTES):
        if not block.isascii():
            yield block


def first_lines(path: Path, given: str | None, number: int) -> list[str]:
    """Enough to recognise a format by, without a pass over the whole file."""
    with open_text(path, encoding_of(path, given, blocks=1), errors="replace") as file:
        return file.read(HEAD_BYTES).split("\n")[:number]


def count_lines(path: Path) -> int:
    """A quick pass that refuses too many lines, or too long a one, before any is parsed."""
    lines = length = 0
    with open_bytes(path) as file:
        while block := file.read(HEAD_BYTES):
            end = b"\n" if b"\n" in block else b"\r"
            first = block.find(end)
            length += len(block) if first < 0 else first
            if length > MAX_LINE_BYTES:
                raise NotALogError(
                    f"{path.name}, line {lines + 1} is longer than {MAX_LINE_BYTES >> 20} MB. Remove it, or "
                    "give each solution a line of its own."
                )
            if first >= 0:
                lines += block.count(end)
                length = len(block) - block.rfind(end) - 1
                check_size(path.name, lines - 1, 1)
    return lines


def head_lines(path: Path, encoding: str) -> list[str]:
    """The first whole lines."""
    with open_text(path, encoding) as file:
        text = file.read(HEAD_BYTES)
        return io.StringIO(text + file.readline(16 * HEAD_BYTES)).readlines()
