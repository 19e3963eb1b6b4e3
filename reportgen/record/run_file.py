"""Appends one run to a file of its own."""

import os
from itertools import count
from pathlib import Path

import numpy as np

from reportgen.core.arrays import Floats
from reportgen.core.errors import InputError
from reportgen.read.formats.recorder import SUFFIX, Heading, encode, first_generation
from reportgen.read.phrases import shortlist

_REMEDY = "Give this one another problem= name or another path, or delete the old runs."


class RunFile:
    """The file is open only while a generation is written, so nothing waits in a buffer."""

    def __init__(self, folder: Path, heading: Heading, x: Floats, fitness: Floats) -> None:
        self.heading = heading
        self.schema = heading.schema()
        earlier = sorted(folder.glob(f"*{SUFFIX}"))
        for path in earlier:
            _check_same_problem(path, heading, x, fitness)
        for number in count(len(earlier)):
            self.path = folder / f"run-{number:04}{SUFFIX}"
            try:
                # Exclusive creation lets several processes share a folder.
                with self.path.open("xb") as file:
                    file.write(self.schema.serialize())
            except FileExistsError:
                continue
            except OSError:
                self.path.unlink(missing_ok=True)
                raise
            break

    def append(
        self,
        x: Floats,
        fitness: Floats,
        violation: Floats | None,
        spent: int | None,
        constraints: Floats | None,
    ) -> None:
        whole = self.path.stat().st_size
        try:
            with self.path.open("ab") as file:
                file.write(encode(self.schema, x, fitness, violation, spent, constraints))
        except OSError:
            os.truncate(self.path, whole)  # half a generation would hide all that follow
            raise


def _check_same_problem(path: Path, heading: Heading, x: Floats, fitness: Floats) -> None:
    earlier = first_generation(path)
    if earlier is None or earlier[0].problem != heading.problem:
        return
    other, other_x, other_fitness = earlier
    if other.names != heading.names:
        difference = f"the variables {shortlist(other.names)}"
    elif other.declared != heading.declared and other.algorithm == heading.algorithm:
        difference = "other bounds or kinds of variable"
    elif other.objectives != heading.objectives:
        difference = f"the objectives {shortlist(other.objectives)}" if other.objectives else "one objective"
    elif None not in (other.maximise, heading.maximise) and other.maximise != heading.maximise:
        difference = "the opposite direction"
    elif (
        len(x) > 1
        and np.array_equal(x, other_x)
        and not np.allclose(fitness, other_fitness, atol=0, equal_nan=True)
    ):
        difference = "other fitness for the very same solutions"
    else:
        return
    raise InputError(f"{path} holds a run with {difference}, so it seems to be another problem. {_REMEDY}")
