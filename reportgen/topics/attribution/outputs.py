"""Variables that look like results of the others, as a simulator's stress is.

A table's reading settles that. This is for what has had none: arrays, and logs stored before format 3.
"""

import itertools
import re
from collections.abc import Sequence

import numpy as np

from reportgen.core.arrays import Floats
from reportgen.numerics.dependence import EARLY_ROWS, LEAST_ROWS, MOST_COLUMNS, unexplained
from reportgen.numerics.sampling import first_of_each
from reportgen.numerics.surrogate import Surrogate
from reportgen.topics.subject import Subject
from reportgen.topics.topic import Inputs

UNEXPLAINED = 0.05  # of a column's variance from one solution to the next
UNEXPLAINED_IF_NAMED = 0.4
UNEXPLAINED_IF_COMPUTED = 0.9
MOST_RUNS, LEAST_STEPS, MOST_TURNS = 10, 10, 0.1
_PHYSICAL = re.compile(
    r"(?i)stress|strain|deflection|displacement|mass|weight$|volume|drag|lift|efficiency|cost"
)


def computed_columns(subject: Subject) -> list[int]:
    """Those that are functions of the fitness, as an error is of an accuracy.

    So is a setting that alone decides the fitness, but the other columns cannot predict a setting.
    """
    if subject.settings_known or subject.objective:
        return []
    count = min(subject.count, MOST_RUNS)
    tables = (np.column_stack([r.x[:5000], r.fitness[:5000]]) for r in itertools.islice(subject.runs, count))
    usable = [table[np.isfinite(table[:, -1])] for table in tables]
    table = np.vstack([own[first_of_each(own)[: 2 * EARLY_ROWS // count]] for own in usable])
    table = table[first_of_each(table)]
    x, found = table[:, :-1], list[int]()
    by_fitness = x[np.unique(table[:, -1], return_index=True)[1]]
    if len(x) < LEAST_ROWS:
        return []
    varying = [j for j, own in enumerate(x.T) if len(np.unique(own)) > 1]
    for j in reversed(varying):
        steps = np.sign(np.diff(by_fitness[:, j]))
        steps, variable = steps[steps != 0], subject.variables[j]
        if variable.low is None and not variable.choices and len(steps) >= LEAST_STEPS:
            found += [j] * bool(np.mean(steps[1:] != steps[:-1]) <= MOST_TURNS)
    if len(found) > 1 and not subject.has_populations:
        return []  # along a path of best solutions, settings may move steadily too
    others = [j for j in varying if j not in found]
    return [j for j in found if others and _unexplained(x, j, others, subject) < UNEXPLAINED_IF_COMPUTED]


def surrogate_without(computed: Sequence[int], inputs: Inputs) -> Surrogate:
    subject = inputs.subject
    if not computed:
        return inputs.shared.surrogate
    return Surrogate(subject.runs, subject.count, subject.encoding, subject.maximise, computed)


def likely_results(
    subject: Subject, x: Floats, varying: Sequence[int], known: Sequence[int]
) -> tuple[int, ...]:
    """`known` follow from the others by a quadratic.

    Where a result follows from a setting, the setting often follows from the result too. So they are taken
    one at a time, those with a result's name first, and then from the right, where logs put their results.
    """
    x, left, found = x[:EARLY_ROWS], list(varying), list[int]()
    if len(x) < LEAST_ROWS or len(left) > MOST_COLUMNS:
        return tuple(known[-1:])
    is_named = [bool(_PHYSICAL.search(variable.name)) for variable in subject.variables]
    for j in sorted(varying, key=lambda j: (not is_named[j], -j)):
        variable, others = subject.variables[j], [other for other in left if other != j]
        is_amount = not np.isnan(x[:, j]).any() and len(np.unique(x[:, j])) > len(x) / 4
        if not others or variable.low is not None or variable.choices or not is_amount:
            continue
        # With one other column, a sweep and its result cannot be told apart.
        share = _unexplained(x, j, others, subject) if len(others) > 1 or is_named[j] else 1
        if share < (UNEXPLAINED_IF_NAMED if is_named[j] else UNEXPLAINED) or (j in known and not found):
            found.append(j)
            left = others
    return tuple(sorted(found))


def _unexplained(x: Floats, j: int, others: list[int], subject: Subject) -> float:
    return unexplained(x[:, j], x[:, others], subject.encoding.is_choice[others])
