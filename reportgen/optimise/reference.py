"""The reference engine: pymoo itself, one run at a time."""

import inspect
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pymoo.algorithms.soo.nonconvex.cmaes import CMAES
from pymoo.core.algorithm import Algorithm
from pymoo.core.problem import Problem

from reportgen.core.arrays import Floats
from reportgen.core.errors import ObjectiveError, suggestion
from reportgen.core.objective import Evaluation, Objective
from reportgen.core.runs import Run, Stop
from reportgen.core.study import AlgorithmSpec, Pair
from reportgen.optimise.registry import algorithm_class
from reportgen.optimise.space import Space
from reportgen.optimise.streams import run_seed, seeded_globals
from reportgen.problems.code import blamed, load

PYCMA_RULES: dict[Stop, tuple[str, ...]] = {
    "flat_fitness": ("tolfun", "tolfunhist", "tolfunrel", "tolflatfitness"),
    "stagnation": ("tolstagnation",),
    "tiny_steps": ("tolx", "tolxstagnation", "noeffectaxis", "noeffectcoord"),
    "huge_steps": ("tolfacupx", "tolupsigma"),
    "ill_conditioned": ("tolconditioncov",),
}


class _CubeProblem(Problem):  # type: ignore[misc]
    """Our objective as pymoo sees it. Each individual carries its true outcome beside its cost."""

    def __init__(self, pair: Pair, objective: Objective) -> None:
        super().__init__(n_var=len(pair.problem.variables), n_obj=1, xl=0.0, xu=1.0)
        self.space, self.objective = Space(pair.problem), objective
        self.failed = 0

    def _evaluate(self, x: Floats, out: dict[str, Any], *args: Any, **kwargs: Any) -> None:
        result = self.objective(self.space.decode(x))
        self.failed += int(np.isnan(result.fitness).sum())
        out["F"] = self.space.cost(result)
        out["outcome"] = result.columns()


def import_algorithm(spec: AlgorithmSpec, population: int) -> Any:
    """A pymoo algorithm named by its import path. pymoo would swallow a misspelt option, so check them."""
    assert spec.code is not None
    maker = load(spec.code)
    makers = [cls.__init__ for cls in maker.__mro__] if isinstance(maker, type) else [maker]  # type: ignore[misc]
    with blamed(f"{spec.code.reference} cannot be created"):
        known = {name for each in makers for name in inspect.signature(each).parameters} - {
            "self",
            "args",
            "kwargs",
        }
        for key in spec.options.keys() - known:
            raise ObjectiveError(
                f"{spec.code.reference} has no option {key!r}. {suggestion(key, sorted(known))}"
            )
        algorithm = maker(**({"pop_size": population} if "pop_size" in known else {}) | spec.options)
    if not isinstance(algorithm, Algorithm):
        raise ObjectiveError(
            f"{spec.code.reference} is not a pymoo algorithm. Name one of its algorithm classes."
        )
    return algorithm


def _create(pair: Pair, start: Floats) -> Any:
    if pair.algorithm.kind == "pymoo":
        return import_algorithm(pair.algorithm, pair.population)
    cls = algorithm_class(pair.algorithm.kind)
    return cls.in_pymoo(cls.options_type(**pair.algorithm.options), pair.population, start)


def _why_pycma_stopped(algorithm: Any) -> Stop:
    """pymoo keeps the strategy only in the frame of its suspended generator."""
    met = algorithm.es.gi_frame.f_locals["es"].stop(check=False)
    return next((stop for stop, rules in PYCMA_RULES.items() if set(rules).intersection(met)), "own_rule")


def run_reference(pair: Pair, objective: Objective, number: int) -> Run:
    generator = np.random.default_rng(run_seed(pair.seed, f"pymoo {pair.algorithm.kind}", number))
    seed = int(generator.integers(1, 2**31 - 1000))  # pycma reads 0 as "seed from the clock"
    problem = _CubeProblem(pair, objective)
    algorithm = _create(pair, generator.uniform(*problem.space.start_box, len(pair.problem.variables)))
    is_cma = isinstance(algorithm, CMAES)
    populations: list[tuple[NDArray[Any], Floats, int]] = []
    stop: Stop = "own_rule"
    with seeded_globals(seed), np.errstate(all="ignore"):
        algorithm.setup(problem, seed=seed, termination=("n_gen", 2 * pair.generations + 2))
        if is_cma:
            algorithm.next()  # the start point is no generation
        while len(populations) < pair.generations and algorithm.has_next():
            algorithm.next()
            stop = _why_pycma_stopped(algorithm) if is_cma and algorithm.es.gi_frame else stop
            # pycma ends by evaluating its mean alone. An end without that is an exception that pymoo hid.
            if is_cma and len(algorithm.pop) == 1:
                continue
            if is_cma and algorithm.next_X is None:
                raise RuntimeError(f"pycma failed in generation {len(populations)} of run {number}.")
            unit, outcome = algorithm.pop.get("X", "outcome")
            populations.append((unit, outcome, algorithm.evaluator.n_eval))
    units, outcomes, spent = zip(*populations, strict=True)
    sizes = [len(unit) for unit in units]
    fitness, violation, constraints = Evaluation.of_columns(np.concatenate(outcomes).reshape(sum(sizes), -1))
    x: NDArray[Any] = problem.space.decode(np.concatenate(units).astype(np.float64)).astype(
        objective.precision
    )
    generations = np.repeat(np.arange(len(sizes), dtype=np.int32), sizes)
    return Run(
        number,
        generations,
        x,
        fitness,
        violation,
        np.repeat(spent, sizes),
        problem.failed,
        constraints=constraints,
        stop="budget" if len(sizes) == pair.generations else stop,
    )
