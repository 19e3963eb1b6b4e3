"""The BBOB functions: bbobtorch's, which the BBOB paper used, and the official ones from ioh."""

import warnings

import numpy as np

from reportgen.core.arrays import Floats, Ints
from reportgen.core.objective import Evaluation, Objective

# Values in a batch. Functions with large intermediate tensors are faster when those stay in the cache.
BATCH_VALUES = 25_000
SMALL_BATCH_VALUES = {16: 12_500, 21: 12_500, 22: 12_500, 23: 12_500}


class BbobTorch(Objective):
    precision = np.float32

    def __init__(self, function: int, dimension: int, instance: int) -> None:
        import bbobtorch
        import torch

        torch.set_num_threads(1)
        # Seeding an instance reseeds torch's global generator, and calls the deprecated torch.qr.
        with torch.random.fork_rng(devices=[]), warnings.catch_warnings():
            warnings.simplefilter("ignore")
            self._function = getattr(bbobtorch, f"create_f{function:02d}")(dimension, seed=instance)
        self.optimum = float(self._function.f_opt)
        self._batch_rows = max(50, SMALL_BATCH_VALUES.get(function, BATCH_VALUES) // dimension)

    def _evaluate(self, x: Floats, slots: Ints | None) -> Evaluation:
        size = self._batch_rows
        if slots is None:
            return Evaluation(np.concatenate([self._batch(x[i : i + size]) for i in range(0, len(x), size)]))
        padded = np.zeros(((slots[-1] // size + 1) * size, x.shape[1]), np.float32)
        padded[slots] = x
        fitness = np.empty(len(padded))
        for start in np.flatnonzero(np.bincount(slots // size)) * size:
            fitness[start : start + size] = self._batch(padded[start : start + size])
        return Evaluation(fitness[slots])

    def _batch(self, x: Floats) -> Floats:
        import torch

        with torch.inference_mode():
            fitness = self._function(torch.from_numpy(np.array(x, np.float32, order="C")))
        return np.asarray(fitness.numpy(), np.float64)


class OfficialBbob(Objective):
    def __init__(self, function: int, dimension: int, instance: int) -> None:
        import ioh

        self._function = ioh.get_problem(function, instance, dimension, ioh.ProblemClass.BBOB)
        self.optimum = float(self._function.optimum.y)

    def _evaluate(self, x: Floats, slots: Ints | None) -> Evaluation:
        return Evaluation(np.asarray(self._function(np.asarray(x, np.float64).tolist()), np.float64))
