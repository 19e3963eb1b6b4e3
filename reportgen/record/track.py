"""Follows one run from its first generation, whether a loop or a callback feeds it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from reportgen.core.arrays import Floats
from reportgen.core.constraints import summed
from reportgen.core.errors import InputError
from reportgen.core.goals import MAX_OBJECTIVES
from reportgen.core.variables import Variable
from reportgen.core.words import count
from reportgen.read.arrays import as_floats, one_each, scores_of
from reportgen.read.formats.recorder import Heading
from reportgen.read.objectives import numbered_objectives
from reportgen.read.orders import BY_INDEX
from reportgen.record.guard import Guard
from reportgen.record.population import is_by_index, to_matrix
from reportgen.record.run_file import RunFile


@dataclass(frozen=True)
class Setup:
    """What is known about a run before it starts. None means not stated."""

    folder: Path
    algorithm: str | None
    problem: str | None
    maximise: bool | tuple[bool, ...] | None
    names: tuple[str, ...] | None
    declared: tuple[Variable, ...] | None
    notes: tuple[str, ...] = ()
    constraint_names: tuple[str, ...] = ()
    objectives: tuple[str, ...] = ()  # if there are several

    def seeing(self, x: object) -> "Setup":
        """Notes how a permutation's items are given, so that an objective is later handed the same."""
        if BY_INDEX in self.notes or not is_by_index(x, self.declared):
            return self
        return replace(self, notes=(*self.notes, BY_INDEX))

    def with_objectives(self, names: Sequence[str], place: str) -> "Setup":
        """For a tool that tells its objectives. The user's names for them are kept."""
        if self.objectives and len(self.objectives) != len(names):
            raise InputError(
                f"{place} has {count(len(names), 'objective')}, but the recorder has {len(self.objectives)}. "
                "Give objectives= and maximise= an item for each, or leave them out."
            )
        if len(names) > MAX_OBJECTIVES:
            raise InputError(
                f"{place} has {len(names)} objectives, and the limit is {MAX_OBJECTIVES}. Pass at most that "
                "many to recorder.record() yourself, and name them with objectives=."
            )
        if len(names) == 1:
            return self
        maximise = (self.maximise,) * len(names) if isinstance(self.maximise, bool) else self.maximise
        return replace(self, objectives=self.objectives or tuple(names), maximise=maximise)


class Track:
    def __init__(self, setup: Setup) -> None:
        self.setup = setup
        self.file: RunFile | None = None
        self._guard = Guard()

    def record(
        self,
        x: object,
        fitness: object,
        violation: object = None,
        spent: int | None = None,
        constraints: Floats | None = None,
    ) -> None:
        """`constraints` is for a tool that gives the single values beside a sum of its own."""
        scores = np.atleast_1d(as_floats(fitness, "fitness"))
        if self.file is None:
            self.setup = _as_deap_weighs(self.setup, x, scores).seeing(x)
        setup = self.setup
        names = self.file.heading.names if self.file else setup.names
        positions, names = to_matrix(
            x, 1 if setup.objectives and scores.ndim == 1 else len(scores), names, setup.declared
        )
        scores = scores_of(scores, len(positions), setup.objectives, "fitness", "Recorder(")
        excess = None
        if violation is not None and constraints is not None:
            excess = one_each(violation, len(positions), "violation")
        elif violation is not None:
            excess, constraints = _sum_and_parts(violation, len(positions), setup.constraint_names)
        with self._guard(OSError):
            self.file = self.file or RunFile(setup.folder, _heading(setup, names), positions, scores)
            self.file.append(positions, scores, excess, spent, constraints)


def _heading(setup: Setup, names: tuple[str, ...]) -> Heading:
    return Heading(
        setup.algorithm,
        setup.problem,
        setup.maximise,
        names,
        setup.declared,
        setup.notes,
        setup.constraint_names,
        setup.objectives,
    )


def _as_deap_weighs(setup: Setup, x: Any, scores: Floats) -> Setup:
    """DEAP's individuals tell their objectives' directions, if their own values are what is recorded."""
    first = x[0] if scores.ndim == 2 and isinstance(x, list | tuple) and x else x
    fitness: Any = getattr(first, "fitness", None)
    weights = getattr(fitness, "weights", ())
    if len(weights) < 2 or len(weights) != scores.shape[-1] or not scores.size:
        return setup
    own = np.array(fitness.values, np.float64)
    if own.shape != scores.shape[-1:] or not np.allclose(own, np.atleast_2d(scores)[0], equal_nan=True):
        return setup
    if setup.maximise is None:
        setup = replace(setup, maximise=tuple(bool(weight > 0) for weight in weights))
    return setup.with_objectives(numbered_objectives(len(weights)), "record(): DEAP's fitness")


def _sum_and_parts(violation: object, rows: int, names: tuple[str, ...]) -> tuple[Floats, Floats | None]:
    parts = as_floats(violation, "violation")
    if parts.ndim == 2 or rows == 1:
        parts = np.atleast_2d(parts)
    else:
        parts = one_each(parts, rows, "violation")[:, None]
    excess = one_each(summed(parts), rows, "violation")
    parts = parts.reshape(rows, -1)
    if names and parts.shape[1] != len(names):
        raise InputError(
            f"record(): violation has {count(parts.shape[1], 'value')} for each solution, but "
            f"constraint_names has {count(len(names), 'name')}. Give a row for each solution, with a value "
            "for each name."
        )
    # A lone value without a name may be a sum.
    return excess, parts if names or parts.shape[1] > 1 else None
