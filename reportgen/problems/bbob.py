"""The BBOB functions: bbobtorch's, which the BBOB paper used, and the official ones from ioh."""

import inspect
import warnings
from contextlib import suppress
from importlib.metadata import version
from typing import Any

import numpy as np
from platformdirs import user_cache_path

from reportgen.core.arrays import Floats, Ints
from reportgen.core.objective import Evaluation, Objective
from reportgen.problems.bbob_kernels import Array, gap_function
from reportgen.store.atomic import partial_file

BATCH_VALUES = 25_000  # so that the intermediate arrays stay in the cache
MOST_KEPT_BYTES = 1 << 20  # of an instance


def reference(function: int, dimension: int, instance: int) -> Any:
    """bbobtorch's own problem."""
    import bbobtorch
    import torch

    torch.set_num_threads(1)
    # Seeding an instance reseeds torch's global generator, and calls the deprecated torch.qr.
    with torch.random.fork_rng(devices=[]), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return getattr(bbobtorch, f"create_f{function:02d}")(dimension, seed=instance)


def _made_by_torch(function: int, dimension: int, instance: int) -> dict[str, Array]:
    problem = reference(function, dimension, instance)
    _, *names = inspect.signature(problem._function).parameters
    named = zip((*names, "optimum"), (*problem._parameters, float(problem.f_opt)), strict=True)
    return {name: np.asarray(value.numpy() if hasattr(value, "numpy") else value) for name, value in named}


def _instance(function: int, dimension: int, instance: int) -> dict[str, Array]:
    """Kept in the user's cache folder, since importing torch takes longer than most pairs' runs."""
    makers = f"bbobtorch-{version('bbobtorch')}-torch-{version('torch')}"
    path = user_cache_path("reportgen") / makers / f"{function}-{dimension}-{instance}.npz"
    with suppress(Exception), path.open("rb") as file:  # it is missing, or damaged in one of many ways
        return dict(np.load(file))
    made = _made_by_torch(function, dimension, instance)
    if sum(values.nbytes for values in made.values()) <= MOST_KEPT_BYTES:
        with suppress(OSError), partial_file(path.parent) as partial:
            with partial.open("wb") as draft:
                np.savez(draft, **made)  # type: ignore[arg-type]
            partial.replace(path)
    return made


class BbobTorch(Objective):
    precision = np.float32

    def __init__(self, function: int, dimension: int, instance: int) -> None:
        given = _instance(function, dimension, instance)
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
