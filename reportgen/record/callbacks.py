"""Callbacks for pymoo and SciPy. Both take any callable, so neither library is imported up front."""

import inspect
from dataclasses import replace
from typing import Any, Self

import numpy as np

from reportgen.core.arrays import Floats
from reportgen.core.errors import InputError
from reportgen.core.variables import Kind, Variable
from reportgen.core.words import count
from reportgen.read.arrays import check_names
from reportgen.read.objectives import numbered_objectives
from reportgen.record.guard import Guard
from reportgen.record.track import Setup, Track

_UNNAMED_PROBLEMS = {"Problem", "ElementwiseProblem", "FunctionalProblem"}
_PYMOO_KINDS: dict[str, Kind] = {"Real": "real", "Integer": "integer", "Binary": "binary", "Choice": "choice"}


def _minimising(setup: Setup, tool: str, *notes: str) -> Setup:
    """Both tools minimise, so a maximised objective reaches them negated."""
    if np.any(setup.maximise or False):
        what = "each maximised objective negated" if setup.objectives else "the negated objective"
        notes += (f"{tool} minimised {what}; its sign was turned back.",)
    return replace(setup, maximise=setup.maximise or False, notes=notes)


def _own_sign(setup: Setup, fitness: Any) -> Any:
    return np.where(setup.maximise, -fitness, fitness) if setup.maximise else fitness


class PymooCallback:
    """Records `algorithm.pop`, or `algorithm.off`, after each generation."""

    def __init__(self, setup: Setup, offspring: bool = False) -> None:
        held = "offspring before" if offspring else "population after"
        self._setup = _minimising(setup, "pymoo", f"Each generation is pymoo's {held} selection.")
        self._offspring = offspring
        self._runs: dict[int, tuple[Track, int]] = {}
        self._guard = Guard()

    def __call__(self, algorithm: Any) -> None:
        with self._guard():
            self._record(algorithm)

    def _record(self, algorithm: Any) -> None:
        track, last = self._runs.get(id(algorithm), (None, 0))
        # Python reuses ids, so a count that does not rise also means a new run.
        if track is None or algorithm.n_iter <= last:
            track = Track(self._described(algorithm))
        self._runs[id(algorithm)] = track, algorithm.n_iter
        population = algorithm.off if self._offspring else algorithm.pop
        if self._offspring and not hasattr(population, "__len__"):
            raise InputError(
                f"recorder.pymoo(): {type(algorithm).__name__} does not show a generation's offspring. "
                "Leave offspring= out."
            )
        if population is None or not len(population):
            return
        if algorithm.n_iter == 1 and len(population) == 1 and hasattr(algorithm, "sigma"):
            return  # CMA-ES's start point is not a generation
        x = population.get("X")
        if isinstance(x[0], dict):
            x = [[solution[name] for name in algorithm.problem.vars] for solution in x]
        violation = population.get("CV") if algorithm.problem.has_constraints() else None
        spent = _innermost(algorithm.evaluator, "wrapped").n_eval
        limits = None if violation is None else _limits(population, len(track.setup.constraint_names))
        track.record(x, _own_sign(self._setup, population.get("F")), violation, spent, limits)

    def update(self, algorithm: Any) -> None:
        """What a `CallbackCollection` calls."""
        self(algorithm)

    def __deepcopy__(self, memo: object) -> Self:
        return self

    def _described(self, algorithm: Any) -> Setup:
        problem = algorithm.problem
        setup = self._setup.with_objectives(
            numbered_objectives(problem.n_obj), "recorder.pymoo(): the problem"
        )
        declared = setup.declared or _pymoo_variables(problem)
        if setup.names and not setup.declared:
            names = check_names(setup.names, len(declared))
            if set(names) != {variable.name for variable in declared}:
                declared = tuple(
                    replace(variable, name=name) for variable, name in zip(declared, names, strict=True)
                )
        if mixed := getattr(problem, "vars", None):
            by_name = {variable.name: variable for variable in declared}
            if set(by_name) == set(mixed):
                declared = tuple(by_name[name] for name in mixed)
        own_name = type(problem).__name__
        return replace(
            setup,
            algorithm=setup.algorithm
            or type(_innermost(algorithm, "__object__")).__name__.replace("CMAES", "CMA-ES"),
            problem=setup.problem or (None if own_name in _UNNAMED_PROBLEMS else own_name),
            names=tuple(variable.name for variable in declared),
            declared=declared,
            constraint_names=_limit_names(problem, setup.constraint_names),
        )


def _limit_names(problem: Any, given: tuple[str, ...]) -> tuple[str, ...]:
    from reportgen.problems.from_pymoo import limit_names

    needed = problem.n_ieq_constr + problem.n_eq_constr
    if given and needed and len(given) != needed:
        raise InputError(
            f"recorder.pymoo(): constraint_names has {count(len(given), 'name')}, but the problem has "
            f"{count(needed, 'constraint')}. Name each: the inequalities, then the equalities."
        )
    return limit_names(problem, given) if needed else ()


def _limits(population: Any, width: int) -> Floats:
    """An equality counts as two limits, one on each side. NaN where pymoo has not kept the values."""
    from reportgen.problems.from_pymoo import EQUALITY_TOLERANCE

    g, h = (np.asarray(population.get(key), np.float64).reshape(len(population), -1) for key in "GH")
    values = np.hstack([g, h - EQUALITY_TOLERANCE, -h - EQUALITY_TOLERANCE])
    return values if values.shape[1] == width else np.full((len(population), width), np.nan)


def _innermost(wrapper: Any, attribute: str) -> Any:
    """pymoo's wrappers have names and counters of their own, which say nothing of the search."""
    while (inner := getattr(wrapper, attribute, wrapper)) is not wrapper:
        wrapper = inner
    return wrapper


def _bound(value: Any) -> float | None:
    return float(value) if value is not None and np.isfinite(value) else None


def _pymoo_variables(problem: Any) -> tuple[Variable, ...]:
    if mixed := getattr(problem, "vars", None):
        return tuple(_mixed_variable(str(name), variable) for name, variable in mixed.items())
    kinds: dict[str, Kind] = {"b": "binary", "i": "integer", "u": "integer"}
    kind = kinds.get(np.dtype(problem.vtype).kind, "real")
    low, high = (np.broadcast_to(bound, problem.n_var) for bound in (problem.xl, problem.xu))
    return tuple(
        Variable(f"x{index + 1}", kind, _bound(low[index]), _bound(high[index]))
        for index in range(problem.n_var)
    )


def _mixed_variable(name: str, variable: Any) -> Variable:
    kinds = [_PYMOO_KINDS[base.__name__] for base in type(variable).__mro__ if base.__name__ in _PYMOO_KINDS]
    kind: Kind = kinds[0] if kinds else "real"
    if kind == "choice":
        return Variable(name, kind, choices=tuple(map(str, variable.options)))
    low, high = getattr(variable, "bounds", (None, None))
    return Variable(name, kind, _bound(low), _bound(high))


class ScipyCallback:
    """Records the population of `differential_evolution` after each generation."""

    def __init__(self, setup: Setup) -> None:
        setup = setup.with_objectives(["fitness"], "recorder.scipy(): differential_evolution")
        note = "SciPy reports neither its initial population nor its polishing; generation 0 is iteration 1."
        setup = replace(setup, constraint_names=())  # SciPy shows no member's constraints
        self._setup = replace(_minimising(setup, "SciPy", note), algorithm=setup.algorithm or "DE")
        self._track = Track(self._setup)
        self._last, self._guard = 0, Guard()
        # SciPy hands over the population only to a lone parameter of this name.
        only = inspect.Parameter("intermediate_result", inspect.Parameter.POSITIONAL_OR_KEYWORD)
        self.__signature__ = inspect.Signature([only])

    def __call__(self, intermediate_result: Any, *of_other_methods: Any) -> None:
        with self._guard():
            self._record(intermediate_result)

    def _record(self, result: Any) -> None:
        if not hasattr(result, "population"):
            raise InputError(
                "recorder.scipy() works only with differential_evolution. With other methods, leave the "
                "callback out and minimise recorder.watch(objective)."
            )
        if result.nit <= self._last:
            self._track = Track(self._setup)
        self._last = result.nit
        energies = result.population_energies
        # SciPy does not evaluate infeasible members, and does not say by how much they miss.
        violation = np.isposinf(energies) if "constr" in result else None
        spent = result.nfev
        if spent == result.nit + 1:
            # With vectorized=True SciPy counts calls. Under constraints their sizes are unknown.
            spent = spent * len(energies) if violation is None else None
        self._track.record(result.population, _own_sign(self._setup, energies), violation, spent)
