"""Opens text files, compressed or not, in the encodings that people save them in."""

import codecs
import gzip
import io
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from reportgen.core.errors import InputError
from reportgen.core.text import decode
from reportgen.read.logs import NotALogError

HEAD_BYTES = 1 << 18
_SAMPLE_BLOCKS = 16


def open_bytes(path: Path) -> io.BufferedReader | gzip.GzipFile:
    with path.open("rb") as file:
        compressed = file.read(2) == b"\x1f\x8b"
    return gzip.GzipFile(path) if compressed else path.open("rb")


def open_text(path: Path, encoding: str) -> io.TextIOWrapper:
    return io.TextIOWrapper(open_bytes(path), "utf-8-sig" if encoding == "utf-8" else encoding)


def encoding_of(path: Path, given: str | None, blocks: int = _SAMPLE_BLOCKS) -> str:
    if given:
        try:
            "".encode(given)
            return codecs.lookup(given).name
        except LookupError:
            raise InputError(f"--encoding {given} is unknown. Try utf-8, utf-16 or cp1252.") from None
    with open_bytes(path) as file:
        sample = b"".join(islice(_telling_blocks(file), blocks))
    if decoded := decode(sample):
        return decoded.encoding
    if b"\0" in sample:
        raise NotALogError(f"{path.name} is not text, Parquet or an xlsx workbook. Save the log as CSV.")
    raise unknown_encoding(path)


def unknown_encoding(path: Path) -> NotALogError:
    return NotALogError(f"{path.name} is not text in the encoding tried. Give its encoding with --encoding.")


def _telling_blocks(file: io.BufferedIOBase) -> Iterator[bytes]:
    """The first block and those that are not ASCII, since a log may be too large to hold whole."""
    yield _block(file)
    while block := _block(file):
        if not block.isascii():
            yield block


def _block(file: io.BufferedIOBase) -> bytes:
    """Ends between characters, which four bytes of ASCII ensure in any encoding."""
    block = bytearray(file.read(HEAD_BYTES))
    while not block[-4:].isascii() and len(block) < 2 * HEAD_BYTES and (more := file.read(4)):
        block += more
    return bytes(block)


def first_lines(path: Path, given: str | None, number: int) -> list[str]:
    """Enough to recognise a format by, without a pass over the whole file."""
    with open_text(path, encoding_of(path, given, blocks=1)) as file:
        file.reconfigure(errors="replace")
        return file.read(HEAD_BYTES).split("\n")[:number]


def head_lines(path: Path, encoding: str) -> list[str]:
    """The first whole lines."""
    with open_text(path, encoding) as file:
        text = file.read(HEAD_BYTES)
        return io.StringIO(text + file.readline(16 * HEAD_BYTES)).readlines()
