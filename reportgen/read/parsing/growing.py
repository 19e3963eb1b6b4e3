"""Reading files that are still being written: each as far as its last whole line when it was first opened.

A line that is cut in the middle of its last number would otherwise pass for a whole one.
"""

import codecs
import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from reportgen.read.limits import MAX_LINE_BYTES

# JSON and XML show by themselves where they are cut, and need no line end.
_DOCUMENT = re.compile(rb"(\xef\xbb\xbf)?\s*([{<]|\[\s*[\[{])")


@dataclass
class Ends:
    lengths: dict[Path, int] = field(default_factory=dict)
    cut: list[Path] = field(default_factory=list)  # the files that had more


_ends: ContextVar[Ends | None] = ContextVar("ends", default=None)


@contextmanager
def whole_lines_only() -> Iterator[Ends]:
    token = _ends.set(ends := Ends())
    try:
        yield ends
    finally:
        _ends.reset(token)


def open_plain(path: Path) -> io.BufferedReader:
    if (ends := _ends.get()) is None:
        return path.open("rb")
    if path not in ends.lengths:
        ends.lengths[path], rest = _split(path)
        ends.cut += [path] if rest.strip() else []
    return io.BufferedReader(_Beginning(path, ends.lengths[path]))


def _split(path: Path) -> tuple[int, bytes]:
    """The length of the whole lines, and what follows them."""
    with path.open("rb") as file:
        head, size = file.read(256), file.seek(0, io.SEEK_END)
        is_utf16 = head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        if _DOCUMENT.match(head) or (b"\0" in head and not is_utf16):
            return size, b""
        start = file.seek(max(0, size - MAX_LINE_BYTES))
        tail = file.read(size - start)
    end = max(tail.rfind(b"\n"), tail.rfind(b"\r")) + 1
    end += (start + end) % 2 if is_utf16 else 0
    return start + end, tail[end:]


class _Beginning(io.RawIOBase):
    def __init__(self, path: Path, length: int) -> None:
        self._file, self._length = io.FileIO(path), length

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        return self._file.readinto(memoryview(buffer)[: max(0, self._length - self._file.tell())])

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        if whence == io.SEEK_END:
            return self._file.seek(self._length + offset)
        return self._file.seek(offset, whence)

    def close(self) -> None:
        self._file.close()
        super().close()
