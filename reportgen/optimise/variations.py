"""What any algorithm can be given: several starts within one run, and variables that it leaves alone."""

import dataclasses
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from reportgen.core.arrays import Floats, Ints
from reportgen.core.objective import Evaluation, Objective
from reportgen.core.runs import Run
from reportgen.core.study import Pair
from reportgen.optimise.streams import other_seed

Optimise = Callable[[Pair, Objective, range], list[Run]]


def with_starts(optimise: Optimise, pair: Pair, objective: Objective, numbers: range) -> list[Run]:
    once = dataclasses.replace(pair.algorithm, starts=1)
    searches = [
        optimise(
            dataclasses.replace(
                pair, algorithm=once, generations=len(share), seed=other_seed(pair.seed, f"start {start}")
            ),
            objective,
            numbers,
        )
        for start, share in enumerate(np.array_split(np.arange(pair.generations), pair.algorithm.starts))
    ]
    return [_joined(parts) for parts in zip(*searches, strict=True)]


def _joined(parts: Sequence[Run]) -> Run:
    def column(name: str) -> Any:
        values = [getattr(part, name) for part in parts]
        return None if values[0] is None else np.concatenate(values)

    def counting_on(counts: list[Ints], step: int) -> Ints:
        before = np.cumsum([0, *(each[-1] + step for each in counts[:-1])])
        return np.concatenate([each + offset for each, offset in zip(counts, before, strict=True)])

    spent = [
        np.arange(1, len(part.x) + 1) if part.evaluations is None else part.evaluations for part in parts
    ]
    return dataclasses.replace(
        parts[-1],
        generation=counting_on([part.generation for part in parts], 1).astype(np.int32),
        evaluations=counting_on(spent, 0),
        failed=sum(part.failed for part in parts),
        **{name: column(name) for name in ("x", "fitness", "violation", "constraints", "objectives")},
    )


class _Partial(Objective):
    """The objective as a function of the variables that are not fixed."""

    def __init__(self, pair: Pair, whole: Objective) -> None:
        fixed, variables = pair.algorithm.fixed, pair.problem.variables
        self._whole, self.precision, self.objectives = whole, whole.precision, whole.objectives
        self._free = [j for j, variable in enumerate(variables) if variable.name not in fixed]
        self.variables = tuple(variables[j] for j in self._free)
        self._values = np.zeros(len(variables))
        for j, variable in enumerate(variables):
            if (value := fixed.get(variable.name)) is not None:
                self._values[j] = variable.choices.index(str(value)) if variable.choices else value

    def filled(self, x: Floats) -> Floats:
        full = np.tile(self._values.astype(x.dtype), (len(x), 1))
        full[:, self._free] = x
        return full

    def _evaluate(self, x: Floats, slots: Ints | None) -> Evaluation:
        return self._whole(self.filled(x), slots)


def with_fixed(optimise: Optimise, pair: Pair, objective: Objective, numbers: range) -> list[Run]:
    partial = _Partial(pair, objective)
    smaller = dataclasses.replace(
        pair,
        algorithm=dataclasses.replace(pair.algorithm, fixed={}),
        problem=dataclasses.replace(pair.problem, variables=partial.variables),
    )
    return [dataclasses.replace(run, x=partial.filled(run.x)) for run in optimise(smaller, partial, numbers)]
