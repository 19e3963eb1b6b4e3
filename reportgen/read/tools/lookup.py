"""Finds a column or a variable by name, with or without a tool's marker."""

from collections.abc import Sequence

from reportgen.core.errors import InputError, suggestion
from reportgen.read.tools.registry import TOOLS


def variable_name(column: str) -> str:
    """What the page calls a column."""
    for tool in TOOLS:
        if tool.marker and tool.marker.search(column):
            return tool.marker.sub("", column, count=1)
    return column


def matching(wanted: str, names: Sequence[str]) -> str | None:
    """The name that the user means, forgiving case and a marker where that leaves no doubt."""
    if wanted in names:
        return wanted
    folded = variable_name(wanted.strip()).casefold()
    found = [name for name in names if variable_name(name).casefold() == folded]
    return found[0] if len(found) == 1 else None


def find(wanted: str, names: Sequence[str], source: str, flag: str) -> str:
    found = matching(wanted, names)
    if found is None:
        raise InputError(f"{source} has no {wanted!r}, which {flag} names. {suggestion(wanted, names)}")
    return found
