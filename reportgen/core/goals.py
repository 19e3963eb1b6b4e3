"""The objectives of a problem that has several."""

from collections.abc import Sequence
from dataclasses import dataclass

from reportgen.core.errors import InputError

MAX_OBJECTIVES = 10


@dataclass(frozen=True)
class Goal:
    name: str
    maximise: bool = False


def goals(names: Sequence[str], maximise: bool | Sequence[bool], place: str) -> tuple[Goal, ...]:
    """One direction stands for all."""
    directions = [maximise] * len(names) if isinstance(maximise, bool) else list(maximise)
    if not 2 <= len(names) <= MAX_OBJECTIVES:
        raise InputError(
            f"{place} has {len(names)}, and must have 2 to {MAX_OBJECTIVES}. For one, leave it out."
        )
    if len(set(names)) < len(names):
        raise InputError(f"{place} has a name twice. Name each objective differently.")
    if len(directions) != len(names):
        raise InputError(
            f"{place} has {len(names)}, but 'maximise' has {len(directions)} values. "
            "Give one for each, or one for all."
        )
    return tuple(map(Goal, names, map(bool, directions)))
