"""Turns bytes into text, for logs and studies alike."""

from typing import NamedTuple

import chardet

_ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be", "cp1252"]


class Decoded(NamedTuple):
    text: str
    encoding: str


def detect(data: bytes) -> str | None:
    """The name of the codec, or None if the bytes are not text. They may end within a character."""
    found = chardet.detect(data, max_bytes=len(data) + 1, include_encodings=_ENCODINGS, compat_names=False)
    return found["encoding"]


def decode(data: bytes) -> Decoded | None:
    """The text without its byte-order mark, or None if the bytes are not text."""
    encoding = detect(data)
    try:
        return Decoded(data.decode(encoding).removeprefix("\ufeff"), encoding) if encoding else None
    except UnicodeDecodeError:
        return None
