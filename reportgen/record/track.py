"""Follows one run from its first generation, whether a loop or a callback feeds it."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from reportgen.core.arrays import Floats
from reportgen.core.constraints import summed
from reportgen.core.errors import InputError
from reportgen.core.variables import Variable
from reportgen.core.words import count
from reportgen.read.arrays import as_floats, one_each
from reportgen.read.formats.recorder import Heading
from reportgen.record.population import to_matrix
from reportgen.record.run_file import RunFile


@dataclass(frozen=True)
class Setup:
    """What is known about a run before it starts. None means not stated."""

    folder: Path
    algorithm: str | None
    problem: str | None
    maximise: bool | None
    names: tuple[str, ...] | None
    declared: tuple[Variable, ...] | None
    notes: tuple[str, ...] = ()
    constraint_names: tuple[str, ...] = ()


class Track:
    def __init__(self, setup: Setup) -> None:
        self.setup = setup
        self.file: RunFile | None = None

    def record(
        self,
        x: object,
        fitness: object,
        violation: object = None,
        spent: int | None = None,
        constraints: Floats | None = None,
    ) -> None:
        """`constraints` is for a tool that gives the single values beside a sum of its own."""
        setup = self.setup
        scores = np.atleast_1d(as_floats(fitness, "fitness"))
        names = self.file.heading.names if self.file else setup.names
        positions, names = to_matrix(x, len(scores), names, setup.declared)
        scores = one_each(scores, len(positions), "fitness")
        excess = None
        if violation is not None and constraints is not None:
            excess = one_each(violation, len(positions), "violation")
        elif violation is not None:
            excess, constraints = _sum_and_parts(violation, len(positions), setup.constraint_names)
        if self.file is None:
            heading = Heading(
                setup.algorithm,
                setup.problem,
                setup.maximise,
                names,
                setup.declared,
                setup.notes,
                setup.constraint_names,
            )
            self.file = RunFile(setup.folder, heading, positions, scores)
        self.file.append(positions, scores, excess, spent, constraints)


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
