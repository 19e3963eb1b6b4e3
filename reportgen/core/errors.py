"""Errors that the user can act on."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """Bad input. The message names the place, the cause and the remedy."""


class ObjectiveError(InputError):
    """The user's objective raised, returned the wrong shape or could not be imported."""


class AlgorithmError(ObjectiveError):
    """The user's algorithm raised, or asked for something that cannot be evaluated."""


class StartOver(Exception):
    """No fault: what a call of the objective showed means that the work must be planned again."""


def suggestion(word: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known word, or lists them all."""
    by_folded = {name.casefold(): name for name in known}
    nearest = get_close_matches(word.casefold(), by_folded, n=1)
    if nearest:
        return f"Did you mean {by_folded[nearest[0]]!r}?"
    return f"Choose from: {', '.join(by_folded.values())}."
