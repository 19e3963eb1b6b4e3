"""The BBOB functions: bbobtorch's, which the BBOB paper used, and the official ones from ioh."""

import numpy as np

from reportgen.core.arrays import Floats, Ints
from reportgen.core.objective import Evaluation, Objective
from reportgen.problems.bbob_instances import parameters
from reportgen.problems.bbob_kernels import gap_function

BATCH_VALUES = 25_000  # so that the intermediate arrays stay in the cache


class BbobTorch(Objective):
    precision = np.float32

    def __init__(self, function: int, dimension: int, instance: int) -> None:
        given = parameters(function, dimension, instance)
        self._gap = gap_function(function, given)
        self.optimum = self._least = float(given["optimum"])
        self._batch_rows = max(50, BATCH_VALUES // dimension)

    def _evaluate(self, x: Floats, slots: Ints | None) -> Evaluation:
        size = self._batch_rows
        if slots is None or (slots[-1] + 1 == len(x) and len(x) % size == 0):
            return Evaluation(np.concatenate([self._batch(x[i : i + size]) for i in range(0, len(x), size)]))
        padded = np.zeros(((slots[-1] // size + 1) * size, x.shape[1]), np.float32)
        padded[slots] = x
        fitness = np.empty(len(padded))
        for start in np.flatnonzero(np.bincount(slots // size)) * size:
            fitness[start : start + size] = self._batch(padded[start : start + size])
        return Evaluation(fitness[slots])

    def _batch(self, x: Floats) -> Floats:
        with np.errstate(all="ignore"):
            return (self._gap(np.ascontiguousarray(x.T, np.float32)) + self._least).astype(np.float64)


class OfficialBbob(Objective):
    def __init__(self, function: int, dimension: int, instance: int) -> None:
        import ioh

        self._function = ioh.get_problem(function, instance, dimension, ioh.ProblemClass.BBOB)
        self.optimum = float(self._function.optimum.y)

    def _evaluate(self, x: Floats, slots: Ints | None) -> Evaluation:
        return Evaluation(np.asarray(self._function(np.asarray(x, np.float64).tolist()), np.float64))
