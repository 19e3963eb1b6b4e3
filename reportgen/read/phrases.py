"""Small pieces of the readers' notes and messages."""

import re
from collections.abc import Iterable

HOW_TO_RECORD = (
    "Log each solution's variables beside its fitness, one column each, or record them with "
    "reportgen.Recorder."
)


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}" if number == 1 else f"{number:,} {noun}s"


def were(number: int) -> str:
    return "was" if number == 1 else "were"


def listing(names: Iterable[str], most: int = 12) -> str:
    """'a, b and c', cut short where there are many."""
    items = list(names)
    if len(items) > most:
        items = [*items[: most - 2], f"{len(items) - most + 2:,} more"]
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def quoted(names: Iterable[str]) -> str:
    return listing(f'"{name}"' for name in names)


def number_label(value: float) -> str:
    return str(int(value)) if float(value).is_integer() else repr(float(value))


def natural(text: str) -> list[tuple[int, str]]:
    """A sort key that puts run2 before run10."""
    pieces = re.split(r"([0-9]{1,30})", text.casefold())
    return [(int(piece), "") if index % 2 else (0, piece) for index, piece in enumerate(pieces)] + [(0, text)]
