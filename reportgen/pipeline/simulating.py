"""Joins recorded runs to a function that returns named outputs."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from reportgen.core.arrays import Floats
from reportgen.core.errors import InputError
from reportgen.core.runs import Recording, pair_label
from reportgen.core.words import count, listing
from reportgen.problems.measured import MOST_OUTPUTS
from reportgen.problems.outputs import Columns, Outputs
from reportgen.problems.own import OwnObjective
from reportgen.read.output_limits import goal_names, lacking_outputs, output_names

SAME = 1e-3  # a log may have rounded its values


@dataclass(frozen=True)
class Simulation:
    make: Callable[[Recording, Outputs], OwnObjective]
    fitness: str | None  # as the user named it
    has_constraint_function: bool
    most: int | None  # evaluations

    def objective(self, recording: Recording) -> OwnObjective:
        goals = (self.fitness,) if self.fitness else goal_names(recording)
        # Where the records have constraints that no function gives, its limits alone would pass for them all.
        is_whole = self.has_constraint_function or not any(
            run.violation is not None for run in recording.runs
        )
        return self.make(
            recording, Outputs(goals, recording.limits if is_whole else (), bool(recording.limits))
        )

    def completed(self, recording: Recording) -> Recording:
        """With the limited outputs that the records lack, from one call for each distinct solution."""
        where, lacking = pair_label((recording.algorithm, recording.problem)), lacking_outputs(recording)
        if self.fitness and self.fitness in recording.units:  # a tool may call it something else
            recording = replace(recording, fitness_name=self.fitness)
        x = np.concatenate([run.x for run in recording.runs])
        fitness = np.concatenate([run.fitness for run in recording.runs])
        if not lacking or not (rows := np.isfinite(fitness)).any():
            return recording
        # As bytes, so that rows with a variable that does not apply are equal too.
        keys = np.ascontiguousarray(x[rows]).view(np.dtype((np.void, x.itemsize * x.shape[1]))).ravel()
        _, first, places = np.unique(keys, return_index=True, return_inverse=True)
        if self.most is not None and len(first) > self.most:
            raise InputError(
                f"{where}: the records lack {listing(lacking)}, which takes {len(first):,} calls to find, "
                f"but extra_evaluations allows {self.most:,}. Raise it, or record those outputs."
            )
        needed = tuple(dict.fromkeys(limit.output for limit in recording.limits))
        columns = self.make(recording, Outputs(needed, (), True)).outputs_at(x[rows][first])
        if not recording.objectives:
            name = self.fitness or _fitness_among(
                columns, recording.fitness_name, fitness[rows][first], where
            )
            recording = replace(recording, fitness_name=name)
        held = output_names(recording)
        new = [name for name in dict.fromkeys([*lacking, *columns]) if name not in held][:MOST_OUTPUTS]
        values = np.full((len(x), len(new)), np.nan)
        for j, name in enumerate(new):
            values[rows, j] = columns[name][places]
        parts = np.split(values, np.cumsum([len(run.x) for run in recording.runs])[:-1])
        runs = (
            replace(run, results=part if run.results is None else np.hstack([run.results, part]))
            for run, part in zip(recording.runs, parts, strict=True)
        )
        note = f"The objective gave the outputs of {count(len(first), 'distinct recorded solution')}."
        return replace(
            recording,
            runs=tuple(runs),
            result_names=(*recording.result_names, *new),
            notes=(*recording.notes, note),
        )


def _fitness_among(columns: Columns, name: str, recorded: Floats, where: str) -> str:
    """The output of that name, or else the one that gives the recorded values."""
    alike = (n for n, values in columns.items() if np.allclose(values, recorded, rtol=SAME, atol=0))
    if found := name if name in columns else next(alike, None):
        return found
    raise InputError(
        f"{where}: the objective returned {listing(map(repr, columns))}, and none of these is the recorded "
        f"{name}. Return that too, under the name {name!r}."
    )
