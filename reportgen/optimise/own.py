"""The user's own algorithm: a class with `ask` and `tell`, or a function that is handed the objective."""

import inspect
import traceback
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NoReturn

import numpy as np

from reportgen.core.arrays import Floats
from reportgen.core.errors import AlgorithmError
from reportgen.core.objective import Evaluation, Objective
from reportgen.core.runs import Run
from reportgen.core.study import AlgorithmSpec, Pair
from reportgen.optimise.space import Space
from reportgen.optimise.streams import run_seed, seeded_globals
from reportgen.problems.code import blamed, defined_at, last_own_line, load

CLASS_ARGUMENTS = ("low", "high", "population", "rng")
FUNCTION_ARGUMENTS = ("objective", "low", "high", "budget", "rng")
ROUNDING = 1e-12  # of the range: a library's own rescaling may overstep a bound by this much


class _Leave(BaseException):
    """Ends the user's code from within the objective, past any `except Exception` of theirs."""


def import_own(spec: AlgorithmSpec) -> Any:
    assert spec.code is not None
    maker = load(spec.code)
    is_class = isinstance(maker, type)
    if not callable(maker) or (is_class and not (hasattr(maker, "ask") and hasattr(maker, "tell"))):
        raise AlgorithmError(
            f"{spec.code.reference} is no algorithm. Name a function, or a class with ask and tell."
        )
    arguments = CLASS_ARGUMENTS if is_class else FUNCTION_ARGUMENTS
    try:
        inspect.signature(maker).bind(*arguments, **spec.options)
    except TypeError as error:
        wanted = ", ".join([*arguments, *spec.options])
        raise AlgorithmError(
            f"{defined_at(maker.__init__ if is_class else maker)}{spec.code.reference} cannot be called "
            f"({error}). Let it take ({wanted}), or correct the study's options."
        ) from None
    return maker


class _Ledger:
    """Checks, evaluates and keeps what the algorithm asks for, up to its budget."""

    def __init__(self, pair: Pair, objective: Objective) -> None:
        self._objective, self._variables = objective, pair.problem.variables
        self.space, self.left = Space(pair.problem), pair.generations * pair.population
        self.x: list[Floats] = []
        self.outcomes: list[Floats] = []
        self.error: Exception | None = None

    def costs(self, asked: Any, place: Callable[[], str]) -> Floats:
        try:
            x = self.space.snapped(self._checked(asked, place))[: self.left]
            result = self._objective(x)
        except Exception as error:  # which is no fault of the code that is now running
            self.error = error
            raise _Leave from None
        self.x.append(x)
        self.outcomes.append(result.columns())
        self.left -= len(x)
        if not self.left:
            raise _Leave
        return self.space.cost(result)

    def _checked(self, asked: Any, place: Callable[[], str]) -> Floats:
        low, high = self.space.low, self.space.high

        def refuse(cause: str) -> NoReturn:
            raise AlgorithmError(f"{place()}the algorithm asked for {cause}")

        try:
            x = np.array(asked, np.float64, ndmin=2)
        except (TypeError, ValueError):
            x = np.empty(0)
        if asked is None or x.ndim != 2 or x.shape[1] != len(low) or not len(x):
            given = f"shape {np.shape(asked)}" if asked is not None and x.ndim > 1 else repr(asked)[:80]
            refuse(f"{given}. Give a row of {len(low)} numbers for each solution.")
        margin = ROUNDING * (high - low)
        for row, j in np.argwhere(~((low - margin <= x) & (x <= high + margin)))[:1]:
            refuse(
                f"{self._variables[j].name} = {x[row, j]:g}, outside its bounds of "
                f"{low[j]:g} and {high[j]:g}. Keep solutions within them, as with np.clip(x, low, high)."
            )
        for row in x if self.space.is_order else ():
            if missing := sorted(set(range(len(low))) - set(row.tolist())):
                refuse(f"{row.tolist()}, which lacks the item {missing[0]}. Give each index exactly once.")
        return np.clip(x, low, high)


def run_own(pair: Pair, objective: Objective, number: int) -> Run:
    """Every `population` evaluations count as a generation, however they were asked for."""
    maker, ledger = import_own(pair.algorithm), _Ledger(pair, objective)
    generator = np.random.default_rng(run_seed(pair.seed, "own", number))
    bounds, options = (ledger.space.low.copy(), ledger.space.high.copy()), pair.algorithm.options

    def handed(x: Any) -> Any:
        costs = ledger.costs(x, lambda: last_own_line(traceback.extract_stack()))
        return costs if np.ndim(x) == 2 else costs[0]

    with (
        suppress(_Leave),
        seeded_globals(int(generator.integers(2**32))),
        blamed("the algorithm failed", AlgorithmError),
        np.errstate(all="ignore"),
    ):
        if isinstance(maker, type):
            search = maker(*bounds, pair.population, generator, **options)
            while True:
                asked = search.ask()
                search.tell(asked, ledger.costs(asked, lambda: defined_at(search.ask)))
        maker(handed, *bounds, ledger.left, generator, **options)
    if ledger.error:
        raise ledger.error
    if not ledger.x:
        raise AlgorithmError(
            f"{defined_at(maker)}the algorithm returned without calling the objective. Call it."
        )
    x = np.concatenate(ledger.x).astype(objective.precision)
    outcome = Evaluation.of_columns(np.concatenate(ledger.outcomes), objective.objectives).recorded()
    return Run(
        number,
        np.arange(len(x), dtype=np.int32) // pair.population,
        x,
        failed=int(np.isnan(outcome["fitness"]).sum()),
        stop="own_rule" if ledger.left else "budget",
        **outcome,
    )
