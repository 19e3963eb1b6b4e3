"""Opens text files, compressed or not, in the encodings that people save them in."""

import codecs
import gzip
import io
from pathlib import Path

from reportgen.core.errors import InputError
from reportgen.read.logs import NotALogError

HEAD_BYTES = 1 << 18
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8"),
)


def open_bytes(path: Path) -> io.BufferedReader | gzip.GzipFile:
    with path.open("rb") as file:
        compressed = file.read(2) == b"\x1f\x8b"
    return gzip.GzipFile(path) if compressed else path.open("rb")


def open_text(path: Path, encoding: str) -> io.TextIOWrapper:
    return io.TextIOWrapper(open_bytes(path), "utf-8-sig" if encoding == "utf-8" else encoding)


def encoding_of(path: Path, given: str | None) -> str:
    if given:
        try:
            "".encode(given)
            return codecs.lookup(given).name
        except LookupError:
            raise InputError(f"--encoding {given} is unknown. Try utf-8, utf-16 or cp1252.") from None
    with open_bytes(path) as file:
        head = file.read(HEAD_BYTES)
    for mark, encoding in _MARKS:
        if head.startswith(mark):
            return encoding
    if b"\0" in head:
        for start, encoding in ((1, "utf-16-le"), (0, "utf-16-be")):
            if head[start::2].count(0) > 0.4 * len(head):
                return encoding
        raise NotALogError(f"{path.name} is not text, Parquet or an xlsx workbook. Save the log as CSV.")
    try:
        codecs.getincrementaldecoder("utf-8")().decode(head)
    except UnicodeDecodeError:
        return "cp1252"
    return "utf-8"


def head_lines(path: Path, encoding: str) -> list[str]:
    """The first whole lines."""
    with open_text(path, encoding) as file:
        text = file.read(HEAD_BYTES)
        return io.StringIO(text + file.readline(16 * HEAD_BYTES)).readlines()
