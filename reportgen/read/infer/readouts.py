"""Tells what an algorithm reports about itself from the settings that it tries."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from reportgen.core.arrays import Bools
from reportgen.read import contests, names
from reportgen.read.infer import meanings
from reportgen.read.infer.reading import Roles
from reportgen.read.infer.shapes import Shape
from reportgen.read.parsing.columns import Column
from reportgen.read.parsing.table import Table

_READOUTS = names.words(
    "accept accepted acceptance improved improvement improvements stagnation diversity convergence norm grad "
    "gradient trust residual evaluations evals nevals feasible entropy species selected"
)
_SCHEDULES = names.words("temperature temp t sigma inertia epsilon stepsize")  # if they only ever shrink
_MANY = 3


def are_readouts(table: Table, titles: Sequence[str]) -> bool:
    """Of the columns beside a clock and a fitness: none is a setting."""
    columns = {name: table.columns[name] for name in titles}
    if any(not isinstance(c, Column) or names.NUMBERED.fullmatch(names.key(n)) for n, c in columns.items()):
        return False
    shapes = {name: Shape.of(table.scalar(name)) for name in titles}
    varied = [name for name in titles if len(shapes[name].levels) > 1]
    plain = [name for name in varied if _READOUTS.intersection(meanings.split(name))]
    unknown = [name for name in varied if name not in plain and not _is_measured(name, shapes[name])]
    # A solver that prints its step norms and trust radius prints much else that no list of words holds.
    return not unknown or (len(plain) >= _MANY and len(unknown) <= 2 * len(plain))


def _is_measured(name: str, shape: Shape) -> bool:
    if names.key(name) in _SCHEDULES:
        steps = np.diff(shape.known)
        return bool(10 * (steps > 0).sum() < (steps < 0).sum())
    if names.key(name) in ("bestpenalty", "bestviolation"):
        return True
    is_named = meanings.leaning(name, "fitness", ()) > 0 and not shape.is_chosen
    return is_named or meanings.is_timer(name) or bool(names.STATISTIC.fullmatch(names.key(name)))


def label_pairs(table: Table, roles: Roles) -> Roles:
    """A column that changes between runs but never within one gives the problem, or names a curve."""
    clock = roles.generation or roles.evaluations
    starts = np.zeros(table.rows - 1, bool)
    if clock:
        starts |= table.scalar(clock).numbers[1:] < table.scalar(clock).numbers[:-1]
    if roles.run:
        starts |= np.diff(table.scalar(roles.run).labelled()[0]) != 0
    if not starts.any() or starts.mean() > 1 / 3:
        return roles
    labels = [
        name for name in roles.rest if name not in table.stated.settings and _labels(table, name, starts)
    ]
    is_curve = are_readouts(table, [name for name in roles.rest if name not in labels])
    variants = [name for name in labels if not contests.names_problems(name)]
    problems = [name for name in labels if name not in variants]
    if problems and table.scalar(problems[0]).words and not roles.problem:
        roles = replace(roles, problem=problems[0])
    instances = [*roles.instances, *(name for name in problems if name != roles.problem)]
    if variants and is_curve and not (roles.algorithm or roles.named):
        roles = replace(roles, algorithm=(title := ", ".join(variants)))
        table.columns[title] = _joined(table, variants, starts)
        problems = labels
    return replace(roles, instances=instances, rest=[name for name in roles.rest if name not in problems])


def _labels(table: Table, name: str, starts: Bools) -> bool:
    column = table.columns[name]
    if not isinstance(column, Column) or names.key(name) in names.REPEAT or contests.names_runs(name):
        return False
    if not (column.words or contests.names_problems(name) or Shape.of(column).is_round):
        return False
    changes = np.diff(column.labelled()[0]) != 0
    return bool(column.filled().all() and changes.any() and not (changes & ~starts).any())


def _joined(table: Table, titles: Sequence[str], starts: Bools) -> Column:
    """A label such as "elitist, rate = 0.1" for each run's rows."""
    columns = {name: table.scalar(name) for name in titles}
    labels = [
        ", ".join(c.text(row) if c.words else f"{name} = {c.text(row)}" for name, c in columns.items())
        for row in np.flatnonzero(np.r_[True, starts]).tolist()
    ]
    words, codes = np.unique(labels, return_inverse=True)
    return Column(np.full(table.rows, np.nan), codes[np.r_[0, np.cumsum(starts)]], tuple(words.tolist()))
