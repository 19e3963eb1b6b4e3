"""Turns bytes into text, for logs and studies alike."""

import codecs
import math
from typing import NamedTuple

from charset_normalizer import from_bytes

_UNMARKED = ["utf_16_le", "utf_16_be"]
_PREFERRED = ["utf_32", "utf_16", "utf_8", "cp1252", *_UNMARKED]


class Decoded(NamedTuple):
    text: str
    encoding: str


def decode(data: bytes) -> Decoded | None:
    """The text without its byte-order mark, or None if the bytes are not text."""
    # The library scores readings as prose, so its `best()` garbles some tables with a few symbols, even in
    # valid UTF-8. With no threshold it returns every valid reading instead.
    matches = from_bytes(
        data,
        cp_isolation=_PREFERRED,
        threshold=math.inf,
        preemptive_behaviour=False,
    )
    # It files readings with equal hashes under one match, even where their texts differ.
    readings = [reading for match in matches for reading in (match, *match.submatch)]
    for match in sorted(readings, key=lambda match: _PREFERRED.index(match.encoding)):
        text = str(match)
        # Nearly any bytes are valid UTF-16, but only the true reading has lines.
        if "\0" not in text and (match.encoding not in _UNMARKED or "\n" in text or "\r" in text):
            return Decoded(text, codecs.lookup(match.encoding).name)
    return None
