"""Follows one run from its first generation, whether a loop or a callback feeds it."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from reportgen.core.variables import Variable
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


class Track:
    def __init__(self, setup: Setup) -> None:
        self.setup = setup
        self.file: RunFile | None = None

    def record(self, x: object, fitness: object, violation: object = None, spent: int | None = None) -> None:
        setup = self.setup
        scores = np.atleast_1d(as_floats(fitness, "fitness"))
        names = self.file.heading.names if self.file else setup.names
        positions, names = to_matrix(x, len(scores), names, setup.declared)
        scores = one_each(scores, len(positions), "fitness")
        excess = None
        if violation is not None:
            parts = as_floats(violation, "violation")
            if parts.ndim == 2 or len(positions) == 1:
                parts = np.maximum(np.atleast_2d(parts), 0).sum(axis=1)
            excess = np.maximum(one_each(parts, len(positions), "violation"), 0)
        if self.file is None:
            heading = Heading(
                setup.algorithm, setup.problem, setup.maximise, names, setup.declared, setup.notes
            )
            self.file = RunFile(setup.folder, heading, positions, scores)
        self.file.append(positions, scores, excess, spent)
