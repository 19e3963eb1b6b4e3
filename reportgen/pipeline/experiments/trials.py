"""Making the runs of one candidate on fresh seeds, or reading them if they were made before."""

import dataclasses
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from reportgen.core.arrays import Floats, Ints
from reportgen.core.fields import Fields
from reportgen.core.names import digest
from reportgen.core.objective import Evaluation, Objective
from reportgen.core.runs import Run
from reportgen.core.study import Pair
from reportgen.optimise.engines import optimise, pieces
from reportgen.optimise.space import INFEASIBLE, Space
from reportgen.optimise.streams import other_seed
from reportgen.store.experiments import Shelf
from reportgen.study.algorithms import engine_for, read_algorithm
from reportgen.warehouse.connection import Row

# Takes a label for the work's journal, and does the work with the objective.
WithObjective = Callable[[str, Callable[[Objective], list[Run]]], list[Run]]


def pair_for(pair: Pair, entry: dict[str, Any]) -> Pair:
    """What pasting the entry into the study would run."""
    if "kind" in entry:
        algorithm = read_algorithm(Fields(entry, "advice"), Path())
    else:
        changes = {"options": {}, "starts": 1, "fixed": {}}
        given: dict[str, Any] = {key: entry.get(key, default) for key, default in changes.items()}
        algorithm = dataclasses.replace(pair.algorithm, **given)
    return dataclasses.replace(
        pair,
        algorithm=algorithm,
        population=entry["population"],
        generations=entry["generations"],
        engine=engine_for(algorithm, pair.engine if algorithm.kind == pair.algorithm.kind else "batched"),
    )


def costs_of(results: list[Row], maximise: bool) -> Floats:
    """A run with no feasible solution is behind all others, by its violation."""
    sign = -1 if maximise else 1
    return np.array(
        [
            INFEASIBLE * (1 + (row["least_violation"] or 1e50))
            if row["best_fitness"] is None
            else sign * row["best_fitness"]
            for row in results
        ]
    )


class _Unpadded(Objective):
    """A trial's runs are always made together, so their rows need no fixed places in a larger batch."""

    def __init__(self, objective: Objective) -> None:
        self._objective, self.precision = objective, objective.precision

    def _evaluate(self, x: Floats, slots: Ints | None) -> Evaluation:
        return self._objective(x)


@dataclass(frozen=True)
class Trials:
    pair: Pair
    shelf: Shelf
    with_objective: WithObjective

    def results(self, entry: dict[str, Any], purpose: str, runs: int) -> list[Row]:
        """No two entries or purposes share a seed."""
        seed = other_seed(self.pair.seed, digest([purpose, entry]))
        pair = dataclasses.replace(pair_for(self.pair, entry), seed=seed)
        return [row for piece in pieces(pair, list(range(runs))) for row in self._piece(pair, piece)]

    def _piece(self, pair: Pair, numbers: range) -> list[Row]:
        name = f"runs-{digest([pair.seed, numbers.start, numbers.stop])}"
        if (rows := self.shelf.read(name)) is None:
            runs = self.with_objective(name, lambda objective: optimise(pair, _Unpadded(objective), numbers))
            self.shelf.write(name, rows := [_result(run, Space(pair.problem)) for run in runs])
        return list(rows)


def _result(run: Run, space: Space) -> Row:
    costs = space.cost(Evaluation(run.fitness, run.violation))
    best = int(costs.argmin())
    is_feasible, has_failed = costs[best] < INFEASIBLE, np.isinf(costs[best])
    return {
        "run": run.number,
        "best_fitness": float(run.fitness[best]) if is_feasible else None,
        "least_violation": None if run.violation is None or has_failed else float(run.violation[best]),
        "evaluations": len(run.x) if run.evaluations is None else int(run.evaluations[-1]),
        "best_x": run.x[best].astype(float).tolist() if is_feasible else None,
    }
