"""The batched engine: many runs of a pair advance together as arrays."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from reportgen.core.objective import Objective
from reportgen.core.runs import Run
from reportgen.core.study import Pair
from reportgen.optimise.algorithm import Setup
from reportgen.optimise.population import Population
from reportgen.optimise.registry import algorithm_class
from reportgen.optimise.space import Space
from reportgen.optimise.streams import Streams

BLOCK = 100  # a run's rows always take the same place in a batch of this many runs


def run_batched(pair: Pair, objective: Objective, numbers: range) -> list[Run]:
    """The runs with these numbers, which must lie within one block."""
    size, dimension = pair.population, len(pair.problem.variables)
    space = Space(pair.problem)
    cls = algorithm_class(pair.algorithm.kind)
    setup = Setup(size, dimension, cls.options_type(**pair.algorithm.options), space.start_box)
    algorithm = cls(setup, Streams.for_runs(pair.seed, pair.algorithm.kind, numbers))
    x = np.empty((len(numbers), pair.generations, size, dimension), objective.precision)
    outcomes = np.empty((len(numbers), pair.generations, size, 2))
    lengths, failed = np.zeros(len(numbers), np.intp), np.zeros(len(numbers), np.intp)
    slots = np.arange(len(numbers) * size).reshape(-1, size) + numbers.start % BLOCK * size
    live = np.arange(len(numbers))
    constrained = False

    def evaluate(unit: NDArray[Any]) -> Population:
        nonlocal constrained
        result = objective(space.decode(unit).reshape(-1, dimension), slots[live].ravel())
        constrained = result.violation is not None
        outcome = np.empty((len(live), size, 2))
        outcome[..., 0] = result.fitness.reshape(-1, size)
        outcome[..., 1] = 0 if result.violation is None else result.violation.reshape(-1, size)
        failed[live] += np.isnan(outcome[..., 0]).sum(axis=1)
        return Population(unit, space.cost(result).reshape(-1, size), outcome)

    population = evaluate(algorithm.start())
    for generation in range(pair.generations):
        if generation:
            population = algorithm.tell(population, evaluate(algorithm.ask(population)))
        x[live, generation], outcomes[live, generation] = space.decode(population.x), population.outcome
        lengths[live] += 1
        finished = algorithm.drop_finished(population)
        if finished is not None and finished.any():
            population, live = population.only(np.flatnonzero(~finished)), live[~finished]
            if not len(live):
                break

    runs = []
    generations = np.repeat(np.arange(pair.generations, dtype=np.int32), size)
    spent = (generations + 1).astype(np.int64) * size
    for index, (number, length) in enumerate(zip(numbers, lengths, strict=True)):
        rows = slice(length * size)
        fitness, violation = outcomes[index, :length].reshape(-1, 2).T
        solutions: NDArray[Any] = x[index, :length].reshape(-1, dimension)
        runs.append(
            Run(
                number,
                generations[rows],
                solutions,
                fitness,
                violation if constrained else None,
                spent[rows],
                int(failed[index]),
            )
        )
    return runs
