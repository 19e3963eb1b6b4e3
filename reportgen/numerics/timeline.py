"""A run made ready for analysis: without its failed rows, as a minimisation, at the pair's length."""

import functools
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reportgen.core.arrays import Floats, Ints
from reportgen.core.runs import Run


@dataclass(frozen=True)
class Timeline:
    x: Floats  # (rows, variables)
    cost: Floats  # (rows,) the fitness, negated when it is maximised
    feasible_cost: Floats  # (rows,) infinity where infeasible
    starts: Ints  # (populations,) the first row of each generation that has any
    sizes: Ints  # (populations,)
    generation: Ints  # (populations,) the number of each of those generations
    population_at: Ints  # (length,) the population that stands for each generation of the pair
    repeats: int  # how often the last population is repeated, for a run that stopped early

    @classmethod
    def of(cls, run: Run, maximise: bool, length: int) -> "Timeline | None":
        """None for a run in which every evaluation failed."""
        usable = np.isfinite(run.fitness)
        if not usable.any():
            return None
        rows = slice(None) if usable.all() else usable
        cost = -run.fitness[rows] if maximise else run.fitness[rows]
        feasible_cost = cost if run.violation is None else np.where(run.violation[rows] > 0, np.inf, cost)
        generation = run.generation[rows]
        starts = np.flatnonzero(np.append(True, generation[1:] != generation[:-1]))
        numbers = generation[starts]
        standing = np.maximum(np.searchsorted(numbers, np.arange(length), side="right") - 1, 0)
        sizes = np.diff(starts, append=len(cost))
        return cls(
            run.x[rows], cost, feasible_cost, starts, sizes, numbers, standing, length - 1 - int(numbers[-1])
        )

    def means(self, values: NDArray[Any]) -> Floats:
        """(..., rows) averaged within each population, as (..., populations)."""
        size = self.sizes[0]
        if (self.sizes == size).all():  # the usual case, and several times faster
            blocks = values.reshape(*values.shape[:-1], -1, size)
            if values.dtype == bool:
                return np.asarray((blocks.astype(np.float32) @ np.ones(size, np.float32)) / np.float64(size))
            return np.asarray(np.einsum("...s->...", blocks, dtype=np.float64) / size)
        dtype = np.int32 if values.dtype == bool else np.float64
        return np.asarray(np.add.reduceat(values, self.starts, axis=-1, dtype=dtype) / self.sizes)

    def extended_sum(self, values: NDArray[Any]) -> Floats:
        """The sum over the last axis, which counts the repeats of the last population."""
        return np.asarray(values.sum(axis=-1) + self.repeats * values[..., self.starts[-1] :].sum(axis=-1))

    @functools.cached_property
    def improvements(self) -> Ints:
        """The feasible rows that are better than all before them."""
        record = np.minimum.accumulate(self.feasible_cost)
        return np.flatnonzero(record < np.concatenate([[np.inf], record[:-1]]))

    def best_rows(self) -> Ints:
        """(length,) the row of the best feasible solution so far; -1 before there is one."""
        so_far = np.searchsorted(self.improvements, self.starts + self.sizes)
        rows = np.append(-1, self.improvements)[so_far[self.population_at]]
        rows[: self.generation[0]] = -1
        return rows
