"""NSGA-II: the genetic algorithm's operators, with selection by Pareto rank and crowding.

Deb, Pratap, Agarwal and Meyarivan (2002), A fast and elitist multiobjective genetic algorithm.
"""

import dataclasses
from typing import Any

import moocore
import numpy as np

from reportgen.core.arrays import Floats, Ints
from reportgen.core.study import ProblemSpec
from reportgen.optimise.ga import GeneticAlgorithm, Options
from reportgen.optimise.population import Population

WORST = 1e300  # a failed evaluation, which must stay finite to be sorted


def _order(costs: Floats) -> Ints:
    """From (runs, members, objectives), each run's members from the best to the worst."""
    costs = np.minimum(costs, WORST)
    ranks = np.array([moocore.pareto_rank(each) for each in costs])
    crowding = np.zeros(ranks.shape)
    for values in costs.transpose(2, 0, 1):
        order = np.lexsort((values, ranks), axis=1)
        value, rank = (np.take_along_axis(each, order, axis=1) for each in (values, ranks))
        is_first = np.diff(rank, axis=1, prepend=-1) != 0
        is_last = np.roll(is_first, -1, axis=1)
        extent = np.repeat(
            value[is_last] - value[is_first], np.diff(np.flatnonzero(is_first), append=rank.size)
        )
        gaps = (np.roll(value, -1, axis=1) - np.roll(value, 1, axis=1)) * ~(is_first | is_last)
        room = np.where(
            is_first | is_last, np.inf, gaps / np.where(extent > 0, extent, 1).reshape(rank.shape)
        )
        crowding[np.arange(len(order))[:, None], order] += room
    return np.lexsort((-crowding, ranks), axis=1)


class Nsga2(GeneticAlgorithm):
    name = "NSGA-II"
    description = "A genetic algorithm for several objectives, which keeps undominated, uncrowded solutions"
    needs = "a problem with several objectives"
    default_generations = 200
    default_population = 100

    @classmethod
    def suits(cls, problem: ProblemSpec) -> bool:
        return bool(problem.objectives)

    @classmethod
    def in_pymoo(cls, options: Options, size: int, start: Floats) -> Any:
        from pymoo.algorithms.moo.nsga2 import NSGA2

        return NSGA2(**cls.pymoo_arguments(options, size))

    def ask(self, population: Population) -> Floats:
        places = _order(population.cost).argsort(axis=1).astype(np.float64)
        return super().ask(dataclasses.replace(population, cost=places))

    def tell(self, population: Population, offspring: Population) -> Population:
        return population.survivors(
            offspring, _order(np.hstack([population.cost, offspring.cost]))[:, : self.size]
        )
