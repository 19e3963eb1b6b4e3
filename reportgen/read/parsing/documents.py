"""JSON files: one document, or one after another as in JSON Lines."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from reportgen.core.errors import InputError
from reportgen.core.read_options import ReadOptions
from reportgen.read.logs import NotALogError
from reportgen.read.parsing.text import encoding_of, first_lines, open_bytes, open_text

MAX_CHARACTERS = 500_000_000  # a document is held whole
_GAP = re.compile(r"[\s\ufeff]*")
_START = re.compile(r'\s*(\[\s*)?\{\s*"')


@dataclass
class Documents:
    values: list[Any] = field(default_factory=list)
    lines: list[int] = field(default_factory=list)  # where each starts
    notes: list[str] = field(default_factory=list)


def opening(path: Path, options: ReadOptions) -> str:
    """The start of a file that opens with a JSON object or a list of them; nothing for any other."""
    with open_bytes(path) as file:
        if b"{" not in file.read(256):
            return ""
    try:
        text = "\n".join(first_lines(path, options.encoding, 10_000))
    except NotALogError:
        return ""
    return text if _START.match(text) else ""


def read_documents(path: Path, options: ReadOptions) -> Documents:
    with open_text(path, encoding_of(path, options.encoding)) as file:
        text = file.read(MAX_CHARACTERS + 1)
    if len(text) > MAX_CHARACTERS:
        raise InputError(
            f"{path.name} is too large: the limit for JSON is {MAX_CHARACTERS:,} characters. Save it as "
            "CSV or Parquet."
        )
    found, decoder = Documents(), json.JSONDecoder()
    line, start, end = 1, 0, 0
    while (gap := _GAP.match(text, end)) and gap.end() < len(text):
        line += text.count("\n", start, gap.end())
        start = gap.end()
        try:
            value, end = decoder.raw_decode(text, start)
        except (ValueError, RecursionError) as error:
            if line > 1 and found.values and text[start] == "{" and text.find("\n", start) < 0:
                found.notes.append(f"The last line of {path.name} was cut off, and was left out.")
                break
            if not found.values:
                line = getattr(error, "lineno", line)
            cause = getattr(error, "msg", "too deeply nested, or too long a number").removesuffix(" at")
            raise (InputError if found.values else NotALogError)(
                f"{path.name}, line {line} is not valid JSON ({cause}). Correct it, or copy the whole file "
                "again."
            ) from None
        found.values.append(value)
        found.lines.append(line)
    if not found.values:
        raise NotALogError(f"{path.name} is empty. Give a log with a record per solution.")
    return found


@contextmanager
def laid_out_by(tool: str, place: str) -> Iterator[None]:
    """Any part of a tool's document may be missing or of another type, and the remedy is always the same."""
    try:
        yield
    except InputError:
        raise
    except (LookupError, TypeError, ValueError, AttributeError, OverflowError, RecursionError) as error:
        cause = f"{error} is missing" if isinstance(error, KeyError) else str(error)
        raise InputError(
            f"{place} is not as {tool} writes it ({cause[:120]}). Give an unedited copy, or save the trials "
            "as CSV with a row for each."
        ) from None
