"""Counts and lists in words, for messages and pages alike."""

import json
from collections.abc import Iterable

LISTED = 12


def count(number: int, noun: str, plural: str | None = None) -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def listing(items: Iterable[str], most: int = LISTED) -> str:
    """As in "a, b and c", cut short where there are many."""
    words = list(items)
    if len(words) > most + 1:
        words = [*words[:most], f"{len(words) - most:,} more"]
    return f"{', '.join(words[:-1])} and {words[-1]}" if len(words) > 1 else "".join(words)


def label(value: object) -> str:
    """A setting's value as a study writes it, without quotes."""
    return value if isinstance(value, str) else json.dumps(value)
