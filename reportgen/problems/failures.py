"""Evaluations that gave no result, and the input that they were given."""

from collections.abc import Sequence

import numpy as np

from reportgen.core.arrays import Floats
from reportgen.core.errors import ObjectiveError
from reportgen.core.variables import Variable

MOST_NAMED = 50


class EvaluationFailed(ObjectiveError):
    """The user's code raised, hung or crashed. Unlike a result of the wrong shape, this can be skipped."""

    names_input = False

    def at(self, row: Floats, variables: Sequence[Variable]) -> "EvaluationFailed":
        if self.names_input:
            return self
        values = [f"{v.name} = {_shown(v, value)}" for v, value in zip(variables, row, strict=True)]
        more = f", and {len(values) - MOST_NAMED:,} more" if len(values) > MOST_NAMED else ""
        located = type(self)(f"{self}\nThe input was {', '.join(values[:MOST_NAMED])}{more}.")
        located.names_input = True
        return located


class OutputMissing(EvaluationFailed):
    """A result lacks an output that the study names. If every result does, the name is at fault."""


def _shown(variable: Variable, value: float) -> str:
    """With every digit, so that the failure can be repeated."""
    if variable.kind == "real" or np.isnan(value):
        return repr(float(value))
    return variable.choices[int(value)] if variable.choices else str(int(value))
