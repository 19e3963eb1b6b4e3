"""Gives each score a row of its own, in a table that has a column for each algorithm or for each run."""

import re
from dataclasses import replace

import numpy as np

from reportgen.core.arrays import Ints
from reportgen.core.read_options import ReadOptions
from reportgen.read import contests, names
from reportgen.read.infer import meanings
from reportgen.read.infer.shapes import Shape
from reportgen.read.parsing.columns import Column
from reportgen.read.parsing.table import Table

A_RUN = re.compile(r"(run|seed|rep|trial|exp|experiment)\d+")
_MEANS = names.words("mean avg ave average")
_STATISTICS = _MEANS | names.words("best worst median std sd stdev min max rank")
_SCORE = "result"


def lengthened(table: Table, columns: dict[str, Column], options: ReadOptions) -> Table | None:
    """None if the table is not wide."""
    keys = {name: column for name, column in columns.items() if _is_key(name, column)}
    scores = [name for name in columns if name not in keys and not names.ROW_INDEX.fullmatch(names.key(name))]
    if len(scores) < 2 or options.fitness:
        return None
    rows = np.arange(table.rows)
    if statistic := next((name for name in keys if _holds_statistics(keys[name])), None):
        column = keys.pop(statistic)
        rows = np.flatnonzero(
            np.isin(
                column.codes, [code for code, word in enumerate(column.words) if names.key(word) in _MEANS]
            )
        )
        keys = {name: _filled_down(column) for name, column in keys.items()}
    if keys and all(A_RUN.fullmatch(names.key(name)) or names.key(name) in _STATISTICS for name in scores):
        role, labels = "run", {name: name for name in scores if names.key(name) not in _STATISTICS}
        is_wide = True
    else:
        role, labels = "algorithm", _rivals(scores)
        is_wide = options.data == "final_results" or _are_rivals(labels, keys, columns)
        is_wide &= not any(map(contests.names_algorithms, keys))
    if not is_wide or len(labels) < 2:
        return None
    stacked = {_role(name, role, keys): _taken(c, np.tile(rows, len(labels))) for name, c in keys.items()}
    codes = np.repeat(np.arange(len(labels)), len(rows))
    stacked[role] = Column(np.full(len(codes), np.nan), codes, tuple(labels.values()))
    values = np.concatenate([columns[name].numbers[rows] for name in labels])
    stacked[_SCORE] = Column(values, np.full(len(values), -1))
    filled = np.flatnonzero(np.concatenate([columns[name].filled(rows) for name in labels]))
    what = "means" if statistic or set(labels) != set(labels.values()) else "results"
    return replace(
        table,
        rows=len(filled),
        columns={name: _taken(column, filled) for name, column in stacked.items()},
        notes=[*table.notes, f"Each {role} has a column of {what}."],
    )


def _is_key(name: str, column: Column) -> bool:
    is_run = contests.names_runs(name) or names.key(name) in names.TRIAL
    return is_run or contests.names_problems(name) or Shape.of(column).is_text


def _role(name: str, role: str, keys: dict[str, Column]) -> str:
    """The first labels, whatever they are called, are what the columns are not."""
    column = keys[name]
    is_named = contests.names_algorithms(name) or contests.names_problems(name) or contests.names_runs(name)
    if is_named or name != next(iter(keys)) or not column.words:
        return name
    wanted = "algorithm" if role == "run" and any(map(contests.is_an_algorithm, column.words)) else "problem"
    return name if wanted in keys or (role == "run" and wanted == "problem") else wanted


def _holds_statistics(column: Column) -> bool:
    words = set(map(names.key, column.words))
    return len(words & _MEANS) == 1 and 2 * len(words & _STATISTICS) > len(words)


def _rivals(titles: list[str]) -> dict[str, str]:
    """Each column's algorithm. Of GA_mean and GA_std, only the first counts."""
    parted = [re.fullmatch(r"(.+?)[\W_]+([A-Za-z]+)\W*", title) for title in titles]
    if all(found and found[2].casefold() in _STATISTICS for found in parted):
        return {found[0]: found[1] for found in parted if found and found[2].casefold() in _MEANS}
    return {title: title for title in titles}


def _are_rivals(labels: dict[str, str], keys: dict[str, Column], columns: dict[str, Column]) -> bool:
    clocks = names.GENERATION | names.STEP | names.EVALUATIONS
    if any(
        names.is_known(label) or meanings.is_measure(label) or meanings.is_timer(label)
        or names.key(label) in clocks | _STATISTICS or names.NUMBERED.fullmatch(names.key(label))
        for label in labels.values()
    ):  # fmt: skip
        return False
    if len({tuple(meanings.split(label)[1:] or label) for label in labels.values()}) < len(labels):
        return False  # as GA_cost and GA_steps beside PSO_cost and PSO_steps
    is_curve = not any(map(contests.names_problems, keys)) and any(Shape.of(columns[n]).order for n in labels)
    known = sum(map(contests.is_an_algorithm, labels.values()))
    return not is_curve and known >= 2 and 3 * known >= len(labels)


def _taken(column: Column, rows: Ints) -> Column:
    return replace(column, numbers=column.numbers[rows], codes=column.codes[rows])


def _filled_down(column: Column) -> Column:
    """A merged cell holds its value only in its first row."""
    return _taken(column, np.maximum.accumulate(np.where(column.filled(), np.arange(len(column.codes)), 0)))
