"""The reference engine: pymoo itself, one run at a time."""

import inspect
import math
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pymoo.algorithms.soo.nonconvex.brkga import BRKGA
from pymoo.algorithms.soo.nonconvex.cmaes import CMAES
from pymoo.algorithms.soo.nonconvex.ga import GA
from pymoo.core.algorithm import Algorithm
from pymoo.core.problem import Problem
from pymoo.operators.crossover.ox import OrderCrossover
from pymoo.operators.mutation.inversion import InversionMutation
from pymoo.operators.sampling.rnd import PermutationRandomSampling
from pymoo.util.ref_dirs import get_reference_directions

from reportgen.core.arrays import Floats
from reportgen.core.errors import ObjectiveError, suggestion
from reportgen.core.objective import Evaluation, Objective
from reportgen.core.runs import Run, Stop
from reportgen.core.study import AlgorithmSpec, Pair
from reportgen.core.variables import is_permutation
from reportgen.optimise.registry import algorithm_class
from reportgen.optimise.space import Space
from reportgen.optimise.streams import run_seed, seeded_globals
from reportgen.problems.code import blamed, load
from reportgen.problems.from_pymoo import instantiate

FAILED = 1e30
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
        # Sorting fronts and measuring crowding need true values, so constraints and failures go apart.
        count, self.failed = objective.objectives, 0
        limits = int(count > 1 and _has_constraints(pair))
        super().__init__(n_var=len(pair.problem.variables), n_obj=count, n_ieq_constr=limits, xl=0.0, xu=1.0)
        self.space, self.objective = Space(pair.problem), objective
        self._worst = np.full(count, -np.inf)

    def as_searched(self, x: NDArray[Any]) -> NDArray[Any]:
        """Keys lie in the unit cube, so only a permutation itself can reach 2."""
        return x.astype(np.intp if self.space.is_order and x.max() > 1.5 else np.float64)

    def _evaluate(self, x: Floats, out: dict[str, Any], *args: Any, **kwargs: Any) -> None:
        result = self.objective(self.space.decode(self.as_searched(x)))
        out["outcome"] = result.columns()
        has_failed = np.isnan(out["outcome"][:, 0])
        self.failed += int(has_failed.sum())
        if self.n_obj == 1:
            out["F"] = self.space.cost(result)
            return
        costs = self.space.sign * result.fitness
        self._worst = np.fmax(self._worst, np.fmax.reduce(costs))
        behind = np.where(np.isfinite(self._worst), self._worst + np.abs(self._worst) + 1, FAILED)
        out["F"] = np.where(has_failed[:, None], behind, costs)
        if self.n_ieq_constr:
            out["G"] = np.where(has_failed, FAILED, 0 if result.violation is None else result.violation)


def _has_constraints(pair: Pair) -> bool:
    problem = pair.problem
    if problem.suite == "pymoo" and problem.code:
        return bool(instantiate(problem.code, problem.options).has_constraints())
    return "constraints" in problem.options


def _directions(objectives: int, population: int) -> Floats:
    """Das and Dennis's, as many as the population holds."""
    partitions = 1
    while math.comb(partitions + objectives, objectives - 1) <= population:
        partitions += 1
    return np.asarray(get_reference_directions("das-dennis", objectives, n_partitions=partitions))


def _brkga_shares(population: int, options: dict[str, Any]) -> dict[str, int]:
    """BRKGA sums its size from three parts. Those not given get pymoo's shares, and offspring the rest."""
    if "pop_size" in options:
        raise ObjectiveError("BRKGA takes no 'pop_size'. Give 'population' beside 'pymoo' instead.")
    elites = options.get("n_elites", max(1, round(population / 5)))
    mutants = options.get("n_mutants", max(1, round(population / 10)))
    offspring = options.get("n_offsprings", population - elites - mutants)
    if offspring < 1:
        raise ObjectiveError(
            f"BRKGA's {elites} elites and {mutants} mutants leave no offspring in a population of "
            f"{population}. Lower them, or raise 'population'."
        )
    return {"n_elites": elites, "n_mutants": mutants, "n_offsprings": offspring}


def import_algorithm(spec: AlgorithmSpec, population: int, objectives: int = 1) -> Any:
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
        own, given = (
            inspect.signature(maker).parameters,
            {"pop_size": population} if "pop_size" in known else {},
        )
        given = {} if "ref_dirs" in own and "pop_size" not in own else given  # it has a member for each
        if "n_elites" in own and isinstance(maker, type) and issubclass(maker, BRKGA):
            given = _brkga_shares(population, spec.options)
        arguments: dict[str, Any] = given | spec.options
        if "ref_dirs" in own:
            arguments["ref_dirs"] = np.array(
                spec.options.get("ref_dirs") or _directions(objectives, population)
            )
        algorithm = maker(**arguments)
    if not isinstance(algorithm, Algorithm):
        raise ObjectiveError(
            f"{spec.code.reference} is not a pymoo algorithm. Name one of its algorithm classes."
        )
    return algorithm


def _create(pair: Pair, start: Floats) -> Any:
    if pair.algorithm.kind == "pymoo":
        algorithm = import_algorithm(pair.algorithm, pair.population, len(pair.problem.objectives) or 1)
        if is_permutation(pair.problem.variables) and type(algorithm) is GA:
            operators = PermutationRandomSampling(), OrderCrossover(), InversionMutation()
            given = dict(zip(("sampling", "crossover", "mutation"), operators, strict=True))
            return GA(**{"pop_size": pair.population, **given, **pair.algorithm.options})
        return algorithm
    cls = algorithm_class(pair.algorithm.kind)
    return cls.in_pymoo(cls.options_type(**pair.algorithm.options), pair.population, start)


def _why_pycma_stopped(algorithm: Any) -> Stop:
    """pymoo keeps the strategy only in the frame of its suspended generator."""
    met = algorithm.es.gi_frame.f_locals["es"].stop(check=False)
    return next((stop for stop, rules in PYCMA_RULES.items() if set(rules).intersection(met)), "own_rule")


def _advance(algorithm: Any) -> None:
    """By a whole iteration: for a loopwise algorithm, `next` is one evaluation."""
    iteration = algorithm.n_iter
    algorithm.next()
    while algorithm.n_iter == iteration and algorithm.has_next():
        algorithm.next()


def run_reference(pair: Pair, objective: Objective, number: int) -> Run:
    generator = np.random.default_rng(run_seed(pair.seed, f"pymoo {pair.algorithm.kind}", number))
    seed = int(generator.integers(1, 2**31 - 1000))  # pycma reads 0 as "seed from the clock"
    problem = _CubeProblem(pair, objective)
    algorithm = _create(pair, generator.uniform(*problem.space.start_box, len(pair.problem.variables)))
    is_cma = isinstance(algorithm, CMAES)
    populations: list[tuple[NDArray[Any], Floats, int]] = []
    stop: Stop = "own_rule"
    with seeded_globals(seed), np.errstate(all="ignore"):
        with blamed(f"{pair.algorithm.name} cannot run on {pair.problem.name}"):
            algorithm.setup(problem, seed=seed, termination=("n_gen", 2 * pair.generations + 2))
        if is_cma:
            algorithm.next()  # the start point is no generation
        while len(populations) < pair.generations and algorithm.has_next():
            _advance(algorithm)
            stop = _why_pycma_stopped(algorithm) if is_cma and algorithm.es.gi_frame else stop
            # pycma ends by evaluating its mean alone. An end without that is an exception that pymoo hid.
            if is_cma and len(algorithm.pop) == 1:
                continue
            if is_cma and algorithm.next_X is None:
                if problem.n_var == 1:  # it copes until the steps grow to a third of the range
                    raise ObjectiveError(
                        f"{pair.algorithm.name} cannot run on {pair.problem.name}: pycma does not support "
                        'a search of one variable. Use kind = "cma-es" on the batched engine (without '
                        "restarts, bipop or CMA_active), or another algorithm."
                    )
                raise RuntimeError(f"pycma failed in generation {len(populations)} of run {number}.")
            unit, outcome = algorithm.pop.get("X", "outcome")
            populations.append((unit, outcome, algorithm.evaluator.n_eval))
    units, outcomes, spent = zip(*populations, strict=True)
    sizes = [len(unit) for unit in units]
    found = Evaluation.of_columns(np.concatenate(outcomes).reshape(sum(sizes), -1), objective.objectives)
    x: NDArray[Any] = problem.space.decode(problem.as_searched(np.concatenate(units))).astype(
        objective.precision
    )
    generations = np.repeat(np.arange(len(sizes), dtype=np.int32), sizes)
    return Run(
        number,
        generations,
        x,
        evaluations=np.repeat(spent, sizes),
        failed=problem.failed,
        stop="budget" if len(sizes) == pair.generations else stop,
        **found.recorded(),
    )
