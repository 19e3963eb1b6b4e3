"""Small pieces of the readers' notes and messages."""

import re
from collections.abc import Iterable

from reportgen.core.words import listing

HOW_TO_RECORD = (
    "Log each solution's variables beside its fitness, one column each, or record them with "
    "reportgen.Recorder."
)


def were(number: int) -> str:
    return "was" if number == 1 else "were"


def shortlist(names: Iterable[str], most: int = 12) -> str:
    """Every name if there are at most so many; otherwise two fewer, and a count of the rest."""
    items = list(names)
    return listing(items, most if len(items) <= most else most - 2)


def quoted(names: Iterable[str]) -> str:
    return shortlist(f'"{name}"' for name in names)


def number_label(value: float) -> str:
    return str(int(value)) if float(value).is_integer() else repr(float(value))


def natural(text: str) -> list[tuple[int, str]]:
    """A sort key that puts run2 before run10."""
    pieces = re.split(r"([0-9]{1,30})", text.casefold())
    return [(int(piece), "") if index % 2 else (0, piece) for index, piece in enumerate(pieces)] + [(0, text)]
