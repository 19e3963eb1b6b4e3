"""Calls a watched function again for exact checks, as its optimiser did, without recording."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import numpy as np

from reportgen.core.arrays import Floats, Ints
from reportgen.core.constraints import violation
from reportgen.core.objective import Evaluation, Objective
from reportgen.core.runs import Recording
from reportgen.core.threads import users_threads
from reportgen.core.variables import is_permutation
from reportgen.read.formats.recorder_trials import entries
from reportgen.read.orders import as_logged, items_of
from reportgen.record.calls import Call, Form, copied, names_no_fitness, refilled, scores, solutions
from reportgen.record.watch import Watched


def number_or_label(text: str) -> float | str:
    for kind in (int, float):
        with suppress(ValueError):
            return kind(text)
    return text


class Replay(Objective):
    def __init__(self, watched: Watched, recording: Recording, beside_function: bool = False) -> None:
        self._watched, self._variables = watched, recording.variables
        self._returned = watched.journal.setup.objectives
        # The recording may hold only some of the objectives, or have them in another order.
        wanted = [goal.name for goal in recording.objectives] or [recording.fitness_name]
        self._columns = [self._returned.index(name) for name in wanted if name in self._returned] or [0]
        self.objectives = len(self._columns)
        if not self._returned and recording.fitness_name != "fitness":  # these are a dictionary's outputs
            self._returned, self._columns = tuple(wanted), list(range(len(wanted)))
            self.objectives = len(wanted)
        # Where the records have constraints of their own, the limits alone would pass for them all.
        self._limits = recording.limits if beside_function or recording.runs[0].violation is None else ()
        self.constraint_names = tuple(limit.name for limit in self._limits)
        self._call, self._form = watched.example or _example_from_workers(watched)
        self._example = solutions(self._call.x, self._form)[0]
        self._names = watched.names_in(self._example)
        self._items = items_of(recording) if is_permutation(self._variables) else None
        self._as_logged = as_logged(list, recording)

    def _evaluate(self, x: Floats, slots: Ints | None) -> Evaluation:
        size = max(len(x), 1) if self._form in ("rows", "columns") else 1
        fitness = np.full((len(x), len(self._returned) or 1), np.nan)
        excesses = np.full((len(x), len(self._limits)), np.nan)
        for start in range(0, len(x), size):
            # As in the search, an exception is a failed evaluation.
            with suppress(Exception), np.errstate(all="ignore"), users_threads():
                rows = slice(start, start + size)
                result = self._result(x[rows])
                if found := self._scores(result):
                    fitness[rows] = np.reshape(found, (-1, fitness.shape[1]))
                    for j, limit in enumerate(self._limits):
                        excesses[rows, j] = limit.excess(self._output(result, limit.output, fitness[rows]))
        chosen = fitness[:, self._columns if self.objectives > 1 else self._columns[0]]
        return (
            Evaluation(chosen, violation(self._limits, excesses), excesses)
            if self._limits
            else Evaluation(chosen)
        )

    def _scores(self, result: Any) -> list[Any] | None:
        if not self._returned and names_no_fitness(result) and "fitness" in result:
            result = result["fitness"]
        return scores(result, self._returned)

    def _output(self, result: Any, name: str, fitness: Floats) -> Floats:
        if isinstance(result, Mapping) and name in result:
            return np.asarray(copied(result[name]), np.float64)
        return fitness[:, (self._returned or ("fitness",)).index(name)]

    def _result(self, x: Floats) -> Any:
        built = [self._solution(row) for row in x.tolist()]
        given: Any = built[0]
        if self._form in ("rows", "columns"):
            given = np.array(built) if isinstance(self._call.x, np.ndarray) else built
        return self._call.apply(self._watched.function, given.T if self._form == "columns" else given)

    def _solution(self, row: list[float]) -> Any:
        if self._items is not None:
            objects = {text: value for (_, text), value in self._watched.labelled.items()}
            items = self._as_logged(self._items[np.array(row, np.intp)])
            return refilled(
                self._example, (objects.get(i, i) if isinstance(i, str) else int(i) for i in items)
            )
        values: dict[str, Any] = {}
        for variable, value in zip(self._variables, row, strict=True):
            values[variable.name] = value
            if variable.choices:
                text = variable.choices[int(value)]
                values[variable.name] = self._watched.labelled.get(
                    (variable.name, text), number_or_label(text)
                )
        return refilled(self._example, iter([values[name] for name in self._names]))

    def reproduces(self, recording: Recording) -> bool:
        """Whether it gives the recorded value for the best solution. This costs one evaluation."""
        runs = [run for run in recording.runs if np.isfinite(run.fitness).any()]
        if self.objectives != (len(recording.objectives) or 1):
            return False
        if not runs or any(np.isnan(run.x).any() for run in runs):
            return False
        sign = -1 if recording.maximise else 1
        run = min(runs, key=lambda run: float(np.nanmin(sign * run.fitness)))
        row = int(np.nanargmin(sign * run.fitness))
        recorded = run.fitness if run.objectives is None else run.objectives
        return bool(np.allclose(self(run.x[[row]]).fitness[0], recorded[row], rtol=1e-6, atol=0))


def has_run(watched: Watched) -> bool:
    return watched.example is not None or any(path.exists() for path in watched.journal.paths)


def _example_from_workers(watched: Watched) -> tuple[Call, Form]:
    """Only other processes saw the calls, so their form is known, but not their extra arguments."""
    path = next(path for path in watched.journal.paths if path.exists())
    trials = entries(path, b'{"x"')[0]
    trial: Mapping[str, Any] = next((each for each in trials if not each.get("raised")), trials[0])
    form, x = trial["form"], trial["x"]
    if form in ("mapping", "arguments"):
        return Call(x, positional=0 if form == "arguments" else None), form
    row = np.zeros(len(x), object if any(isinstance(value, str) for value in x.values()) else np.float64)
    return Call(row if form == "one" else row[None] if form == "rows" else row[:, None]), form
