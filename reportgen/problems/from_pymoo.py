"""A pymoo problem, named by its import path, as an objective."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from pymoo.core import variable as pymoo_variable
from pymoo.core.problem import Problem

from reportgen.core.arrays import Floats, Ints
from reportgen.core.errors import ObjectiveError
from reportgen.core.goals import MAX_OBJECTIVES
from reportgen.core.objective import Evaluation
from reportgen.core.study import Code
from reportgen.core.threads import users_threads
from reportgen.core.variables import MAX_VARIABLES, Kind, Variable, places
from reportgen.problems.code import blamed, load
from reportgen.problems.failures import EvaluationFailed
from reportgen.problems.own import UsersObjective

EQUALITY_TOLERANCE = 1e-4  # pymoo's own
PERMUTATIONS = ("TravelingSalesman", "FlowshopScheduling")  # pymoo declares their variables as integers


def instantiate(code: Code, options: dict[str, Any]) -> Any:
    problem = load(code)
    if not isinstance(problem, Problem):
        with blamed(f"{code.reference} cannot be created"):
            problem = problem(**options)
    if not isinstance(problem, Problem):
        raise ObjectiveError(
            f"{code.reference} is not a pymoo problem. For a plain function use 'objective'."
        )
    if problem.n_obj > MAX_OBJECTIVES:
        raise ObjectiveError(
            f"{code.reference} has {problem.n_obj} objectives; the limit is {MAX_OBJECTIVES}."
        )
    if problem.n_var > MAX_VARIABLES:
        raise ObjectiveError(
            f"{code.reference} has {problem.n_var:,} variables; the limit is {MAX_VARIABLES:,}."
        )
    return problem


def describe_variables(problem: Any) -> tuple[Variable, ...]:
    if getattr(problem, "vars", None):
        return tuple(_describe(name, variable) for name, variable in problem.vars.items())
    if any(kind.__name__ in PERMUTATIONS for kind in type(problem).__mro__):
        return places("place", [str(index) for index in range(problem.n_var)])
    kinds: dict[Any, Kind] = {int: "integer", bool: "binary"}
    kind = kinds.get(problem.vtype, "real")
    if kind == "binary":
        return tuple(Variable(f"x{n + 1}", kind, 0, 1) for n in range(problem.n_var))
    if not problem.has_bounds() or not np.isfinite(np.array([problem.xl, problem.xu], float)).all():
        raise ObjectiveError("the pymoo problem has no finite bounds. Set its xl and xu.")
    return tuple(
        Variable(f"x{n + 1}", kind, float(problem.xl[n]), float(problem.xu[n])) for n in range(problem.n_var)
    )


def _describe(name: str, variable: Any) -> Variable:
    if isinstance(variable, pymoo_variable.Choice):
        return Variable(name, "choice", choices=tuple(str(option) for option in variable.options))
    if isinstance(variable, pymoo_variable.Binary):
        return Variable(name, "binary", 0, 1)
    if None in variable.bounds:
        raise ObjectiveError(f"the variable {name!r} of the pymoo problem has no bounds. Give it some.")
    kind: Kind = "integer" if isinstance(variable, pymoo_variable.Integer) else "real"
    return Variable(name, kind, float(variable.bounds[0]), float(variable.bounds[1]))


def limit_names(problem: Any, given: Sequence[str] = ()) -> tuple[str, ...]:
    """`given` names the inequalities, then the equalities."""
    count = problem.n_ieq_constr
    names = list(given) or [
        *(f"constraint {n + 1}" for n in range(count)),
        *(f"equality {n + 1}" for n in range(problem.n_eq_constr)),
    ]
    return (*names[:count], *(f"{name} ({side})" for side in ("above", "below") for name in names[count:]))


class PymooObjective(UsersObjective):
    def __init__(self, code: Code, options: dict[str, Any]) -> None:
        self._problem = instantiate(code, options)
        self.constraint_names = limit_names(self._problem)
        self.vectorised = not self._problem.elementwise
        self.objectives = self._problem.n_obj
        self.width = self.objectives + (1 + len(self.constraint_names) if self.constraint_names else 0)

    def _evaluate(self, x: Floats, slots: Ints | None) -> Evaluation:
        problem = self._problem
        if getattr(problem, "vars", None):
            arguments = np.array([self._as_dictionary(row) for row in x])
        else:
            arguments = np.array(x, problem.vtype if problem.vtype in (int, bool) else np.float64)
        with blamed("the objective failed", EvaluationFailed), np.errstate(all="ignore"), users_threads():
            f, g, h = problem.evaluate(arguments, return_values_of=["F", "G", "H"])
        fitness = np.array(f, np.float64).reshape(len(x) if self.objectives == 1 else (len(x), -1))
        if not problem.has_constraints():
            return Evaluation(fitness)
        # An equality counts as two limits, one on each side.
        sides = [g, h - EQUALITY_TOLERANCE, -h - EQUALITY_TOLERANCE]
        return Evaluation.constrained(fitness, np.hstack(sides).astype(np.float64))

    def _as_dictionary(self, row: Floats) -> dict[str, Any]:
        solution = {}
        for (name, variable), value in zip(self._problem.vars.items(), row, strict=True):
            is_choice = isinstance(variable, pymoo_variable.Choice)
            solution[name] = variable.options[int(value)] if is_choice else variable.vtype(value)
        return solution
