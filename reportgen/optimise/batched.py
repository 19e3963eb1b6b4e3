"""The batched engine: many runs of a pair advance together as arrays."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from reportgen.core.objective import Evaluation, Objective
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
    algorithm = cls(setup, Streams.for_runs(pair.seed, pair.algorithm.kind, numbers, cls.draws_ahead))
    x = np.empty((len(numbers), pair.generations, size, dimension), objective.precision)
    lengths, failed = np.zeros(len(numbers), np.intp), np.zeros(len(numbers), np.intp)
    slots = np.arange(len(numbers) * size).reshape(-1, size) + numbers.start % BLOCK * size
    live, stops = np.arange(len(numbers)), np.full(len(numbers), "budget", object)

    def evaluate(unit: NDArray[Any]) -> Population:
        result = objective(space.decode(unit).reshape(-1, dimension), slots[live].ravel())
        outcome = result.columns().reshape(len(live), size, -1)
        failed[live] += np.isnan(outcome[..., 0]).sum(axis=1)
        cost = space.cost(result)
        return Population(unit, cost.reshape(-1, size, *cost.shape[1:]), outcome)

    population = evaluate(algorithm.start())
    outcomes = np.empty((len(numbers), pair.generations, *population.outcome.shape[1:]))
    for generation in range(pair.generations):
        if generation:
            population = algorithm.tell(population, evaluate(algorithm.ask(population)))
        at = slice(None) if len(live) == len(numbers) else live, generation
        x[at], outcomes[at] = space.decode(population.x), population.outcome
        lengths[live] += 1
        met = algorithm.drop_finished(population)
        if met is not None and (finished := met != "").any():
            stops[live[finished]] = met[finished]
            population, live = population.only(np.flatnonzero(~finished)), live[~finished]
            if not len(live):
                break

    runs = []
    generations = np.repeat(np.arange(pair.generations, dtype=np.int32), size)
    spent = (generations + 1).astype(np.int64) * size
    for index, (number, length) in enumerate(zip(numbers, lengths, strict=True)):
        rows = slice(length * size)
        outcome = Evaluation.of_columns(
            outcomes[index, :length].reshape(length * size, -1), objective.objectives
        )
        solutions: NDArray[Any] = x[index, :length].reshape(-1, dimension)
        runs.append(
            Run(
                number,
                generations[rows],
                solutions,
                evaluations=spent[rows],
                failed=int(failed[index]),
                stop="budget" if length == pair.generations else stops[index],
                **outcome.recorded(),
            )
        )
    return runs
