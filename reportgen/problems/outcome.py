"""One call of the user's code, in a form that can cross between processes."""

import time
from collections.abc import Callable, Sequence
from typing import NamedTuple

from reportgen.core.arrays import Floats
from reportgen.core.errors import ObjectiveError
from reportgen.core.objective import Objective
from reportgen.core.study import ProblemSpec
from reportgen.problems.measured import Measured
from reportgen.problems.own import UsersObjective


class Outcome(NamedTuple):
    seconds: float
    result: Floats | ObjectiveError  # the columns of an `Evaluation`, or why there are none
    constraint_names: tuple[str, ...] = ()


class MeasuredOutcome(Outcome):
    """One whose function returned further outputs, which are nothing to the search."""

    measured: Measured


Receive = Callable[[int, Outcome], None]
# Evaluates each batch in another process, and passes on its index and outcome as soon as it ends.
Spread = Callable[[ProblemSpec, Sequence[Floats], Receive], None]


def attempt(objective: Objective, x: Floats) -> Outcome:
    started = time.perf_counter()
    try:
        result: Floats | ObjectiveError = objective(x).columns()
    except ObjectiveError as error:
        result = error
    outcome = Outcome(time.perf_counter() - started, result, objective.constraint_names)
    if isinstance(objective, UsersObjective) and objective.latest and not isinstance(result, ObjectiveError):
        outcome = MeasuredOutcome(*outcome)
        outcome.measured = objective.latest
    return outcome
