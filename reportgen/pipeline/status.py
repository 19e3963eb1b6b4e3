"""How far a step has got. It goes by a file, which reaches the command from local and Dask workers alike."""

import json
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq

from reportgen.core.arrays import Floats, Ints
from reportgen.core.objective import Evaluation, Objective
from reportgen.core.study import ProblemSpec
from reportgen.problems.supervised import Supervised

SAVE_SECONDS = 0.5


@dataclass
class Status:
    evaluations: int = 0
    replayed: int = 0  # of those, from the journal
    notices: list[str] = field(default_factory=list)
    best: float | None = None  # the search's best feasible fitness, where there is one objective


def read_status(path: Path) -> Status | None:
    with suppress(OSError, ValueError):  # not written yet, or being written
        return Status(**json.loads(path.read_bytes()))
    return None


def best_of(values: Iterable[float | None], maximise: bool) -> float | None:
    return (max if maximise else min)((value for value in values if value is not None), default=None)


def _best_feasible(evaluation: Evaluation, maximise: bool) -> float | None:
    fitness, violation, _ = evaluation
    usable = fitness[np.isfinite(fitness) & (violation is None or violation <= 0)]
    return float(usable.max() if maximise else usable.min()) if usable.size else None


def best_stored(paths: Iterable[Path], maximise: bool) -> float | None:
    tables = (pq.read_table(path, columns=["fitness", "violation"]) for path in paths)
    stored = (Evaluation(t["fitness"].to_numpy(), t["violation"].fill_null(0).to_numpy()) for t in tables)
    return best_of((_best_feasible(each, maximise) for each in stored), maximise)


class _Observed(Objective):
    def __init__(self, objective: Objective, observe: Callable[[Evaluation], None]) -> None:
        self._objective, self._observe = objective, observe
        self.precision, self.optimum = objective.precision, objective.optimum

    def _evaluate(self, x: Floats, slots: Ints | None) -> Evaluation:
        self._observe(evaluation := self._objective(x, slots))
        return evaluation


class Reporter:
    def __init__(self, path: Path) -> None:
        self._path, self.status, self._saved = path, Status(), 0.0

    def advance(self, evaluations: int, is_replayed: bool) -> None:
        self.status.evaluations += evaluations
        self.status.replayed += evaluations * is_replayed
        if time.monotonic() - self._saved >= SAVE_SECONDS:
            self.save()

    def watching(self, objective: Objective, problem: ProblemSpec) -> Objective:
        """The objective for a search whose best is to be reported."""

        def observe(evaluation: Evaluation) -> None:
            found = _best_feasible(evaluation, problem.maximise)
            self.status.best = best_of([self.status.best, found], problem.maximise)
            if not problem.code:  # or else its supervisor advances
                self.advance(0, False)

        if problem.objectives:
            return objective
        if isinstance(objective, Supervised):  # a slow generation's values are told one by one
            objective.observe = observe
            return objective
        return _Observed(objective, observe)

    def say(self, notice: str) -> None:
        self.status.notices.append(notice)
        self.save()

    def save(self) -> None:
        self._saved = time.monotonic()
        with suppress(OSError):  # no result depends on it
            self._path.write_text(json.dumps(asdict(self.status)), encoding="utf-8")
