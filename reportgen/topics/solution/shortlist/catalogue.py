"""Distinct feasible designs, each with the means of its tests."""

from collections.abc import Sequence
from dataclasses import dataclass, fields

import numpy as np

from reportgen.core.arrays import Bools, Floats, Ints
from reportgen.core.runs import Run
from reportgen.numerics.design_means import DesignMeans
from reportgen.numerics.magnitude import overflowed
from reportgen.numerics.sampling import is_constant


@dataclass(frozen=True)
class Catalogue:
    run: Ints
    trial: Ints
    x: Floats
    objectives: Floats  # (designs, objectives) in the user's own signs; the fitness, if there is only one
    results: Floats  # (designs, results); NaN where one is unknown
    is_feasible: Bools

    def __len__(self) -> int:
        return len(self.run)

    def only(self, rows: Ints | Bools) -> "Catalogue":
        return Catalogue(*(getattr(self, field.name)[rows] for field in fields(self)))

    @classmethod
    def joined(cls, parts: Sequence["Catalogue"]) -> "Catalogue":
        return cls(*(np.concatenate([getattr(part, field.name) for part in parts]) for field in fields(cls)))

    def distinct(self) -> "Catalogue":
        """One row for each feasible design, which is judged as the pages judge it."""
        if not len(self):
            return self
        tests = DesignMeans(self.x, self.objectives)
        first, results = self.only(tests.first), self.results[tests.first]
        if results.shape[1]:
            known = np.isfinite(self.results)
            with np.errstate(invalid="ignore"):
                results = tests.mean_of(np.where(known, self.results, 0)) / tests.mean_of(known * 1.0)
        if self.objectives.shape[1] > 1:
            is_feasible = tests.mostly(self.is_feasible)
        else:
            is_feasible = np.bincount(tests.design, ~self.is_feasible) == 0
        return Catalogue(first.run, first.trial, first.x, tests.means, results, is_feasible).only(is_feasible)


def tests_of(run: Run, results: int, by_trial: bool) -> Catalogue:
    """The rows that gave a result."""
    values = (run.fitness[:, None] if run.objectives is None else run.objectives).astype(np.float64)
    usable = np.isfinite(run.fitness) & ~overflowed(values).any(axis=1)
    if not by_trial and run.objectives is None and usable.any() and is_constant(run.x):
        # Its generations are stages of one test, such as epochs, and the last is its result.
        usable &= run.generation == run.generation[usable][-1]
    rows = len(values)
    return Catalogue(
        np.full(rows, run.number),
        run.trial_numbers,
        run.x.astype(np.float64),
        values,
        np.full((rows, results), np.nan) if run.results is None else run.results,
        np.ones(rows, bool) if run.violation is None else ~(run.violation > 0),
    ).only(usable)
