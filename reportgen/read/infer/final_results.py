"""Tables with a score for each algorithm, problem and run, and no settings."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from reportgen.core.arrays import Floats
from reportgen.core.errors import InputError
from reportgen.core.read_options import ReadOptions
from reportgen.core.reading import LogColumn, Role
from reportgen.read import contests, names
from reportgen.read.infer import meanings
from reportgen.read.infer.fitness import choose_fitness, unnamed_fitness
from reportgen.read.infer.result_layout import CLOCKS, MEANS, STATISTICS, Layout, find_layout, is_position
from reportgen.read.infer.shapes import shapes_of
from reportgen.read.infer.tabular import plain_numbers
from reportgen.read.infer.timeline import indices, split_by
from reportgen.read.infer.wide_results import lengthened
from reportgen.read.limits import MAX_PAIRS, MAX_RUNS
from reportgen.read.logs import Log, Trace
from reportgen.read.parsing.columns import Column, Rows
from reportgen.read.parsing.table import Table
from reportgen.read.phrases import quoted, were
from reportgen.read.tools import lookup

_TINY = 1e-8
# What the value of a function is called.
_PLAIN = names.words("fitness fit value val result objective obj function f fx fval y final found")


def final_results(table: Table, path: Path | None, options: ReadOptions) -> list[Log]:
    """A log for each algorithm and problem, with a run for each score. None for another kind of table."""
    if options.data != "final_results" and (options.data or _is_a_search(table, options)):
        return []
    as_given = table
    if wide := lengthened(table, _columns(table, options), options):
        table = wide
    elif not any(_may_label(name) for name in table.columns) and not (
        options.data or options.algorithm_column
    ):
        return []
    columns = _columns(table, options)
    if not (layout := find_layout(table, columns, options, is_certain=bool(options.data or wide))):
        return []
    for name in options.ignore:
        lookup.find(name, list(as_given.columns), table.source, "--ignore")
    fitness = _fitness(table, layout, options)
    scores = plain_numbers(table, fitness, slice(0, table.rows))
    results = [
        name
        for name in layout.measures
        if name not in (fitness, *table.stated.settings)
        and not is_position(name)
        and np.isfinite(columns[name].numbers).any()
    ]
    notes = [*table.notes, _sentence(layout, fitness)]
    if left := [name for name in table.columns if name not in (fitness, *results, *_keys(layout))]:
        notes.append(f"{quoted(left)} {were(len(left))} left out.")
    maximise = None
    if options.maximise is None and not meanings.direction_in(fitness)[1]:
        maximise = _direction(columns, layout, fitness, notes)
    measured = np.column_stack([columns[name].numbers for name in results]) if results else None
    read_as = _read_as(as_given, table, layout, fitness, results, options)
    logs = []
    for labels, rows in _pairs(table, layout):
        numbers = columns[layout.run].numbers if layout.run else None
        traces = [_trace(row, scores, numbers, measured) for row in indices(rows).tolist()]
        logs.append(
            Log(
                table.source,
                (),
                traces,
                path,
                algorithm=labels.get(layout.algorithm or ""),
                problem=_problem_name(labels, layout, columns),
                maximise=maximise,
                coverage="full",
                fitness_name=fitness,
                notes=list(notes),
                data="final_results",
                read_as=read_as,
                result_names=tuple(results),
            )
        )
    return logs


def _is_a_search(table: Table, options: ReadOptions) -> bool:
    return bool(
        table.stated.tool or options.objectives or options.variables or options.permutation
        or options.generation or options.evaluations or options.population or options.coverage
        or options.constraints or options.violation or table.rows > 10 * MAX_RUNS
    )  # fmt: skip


def _may_label(name: str) -> bool:
    is_variant = names.key(name) in contests.VARIANT
    return is_variant or contests.names_algorithms(name) or contests.names_problems(name)


def _columns(table: Table, options: ReadOptions) -> dict[str, Column]:
    ignored = {lookup.matching(name, list(table.columns)) for name in options.ignore}
    return {
        name: column
        for name, column in table.columns.items()
        if isinstance(column, Column) and name not in ignored and column.filled().any()
    }


def _fitness(table: Table, layout: Layout, options: ReadOptions) -> str:
    if options.fitness:
        return lookup.find(options.fitness, list(table.columns), table.source, "--fitness")
    offered = [name for name in layout.measures if names.key(name) not in CLOCKS and not is_position(name)]
    if "bestx" in map(names.key, layout.measures) and len(offered) > 1:
        offered = [name for name in offered if names.key(name) != "besty"]
    if not offered:
        raise InputError(f"{table.source} has no column of scores. Name it with --fitness.")
    untimed = [name for name in offered if not meanings.is_timer(name)] or offered
    if len(untimed) == 1:
        return untimed[0]
    # Of the statistics of several runs, the mean is what they are compared by.
    means = [name for name in untimed if MEANS.intersection(meanings.split(name))]
    if bare := [name for name in means if names.key(name) in MEANS]:
        return bare[0]
    if not (found := choose_fitness(table, offered)):
        raise unnamed_fitness(table, offered)
    return next((name for name in means if _stem(name) == _stem(found)), found)


def _stem(name: str) -> list[str]:
    return [word for word in meanings.split(name) if word not in STATISTICS]


def _direction(columns: dict[str, Column], layout: Layout, fitness: str, notes: list[str]) -> bool | None:
    """Whether higher is better, where the table shows it."""
    akin = [name for name in layout.measures if _stem(name) == _stem(fitness)]
    bests, others = (
        [name for name in akin if words.intersection(meanings.split(name))]
        for words in ({"best"}, MEANS | {"worst"})
    )
    if bests and others:
        best, other = columns[bests[0]].numbers, columns[others[0]].numbers
        if (is_above := bool((best > other).any())) != (best < other).any():
            way, side = ("Higher", "below") if is_above else ("Lower", "above")
            notes.append(f'{way} is better, since "{bests[0]}" is never {side} "{others[0]}".')
            return is_above
    scores = columns[fitness].numbers[np.isfinite(columns[fitness].numbers)]
    if (meanings.direction_in(fitness)[0] > 0 and names.key(fitness) != "score") or not (scores > 1).any():
        return None  # it may be a function's negative, or its reciprocal
    labels = [word for name in layout.problems for word in columns[name].words]
    if labels and 2 * sum(map(contests.is_a_test_function, labels)) >= len(labels):
        notes.append("Lower was taken as better, as it is on these test problems.")
        return False
    if _are_function_values(fitness, scores) and _are_numbered_functions(columns, layout):
        notes.append("Lower was taken as better, as it is on numbered benchmark functions.")
        return False
    if len(np.unique(scores[(scores > 0) & (scores < _TINY)])) >= 3:
        notes.append("Lower was taken as better, since some results close in on 0.")
        return False
    return None


def _are_function_values(fitness: str, scores: Floats) -> bool:
    """Whole numbers may be counts, or come from problems on bits, which are maximised."""
    is_plain = _PLAIN.issuperset(_stem(fitness))
    return is_plain and bool(2 * np.count_nonzero(scores % 1) > np.count_nonzero(scores))


def _are_numbered_functions(columns: dict[str, Column], layout: Layout) -> bool:
    for name in layout.problems:
        labels = columns[name].labelled()[1]
        if len(labels) > 1 and all(contests.is_a_numbered_function(name, label) for label in labels):
            return True
    return False


def _read_as(
    as_given: Table, table: Table, layout: Layout, fitness: str, results: list[str], options: ReadOptions
) -> list[LogColumn]:
    roles: dict[str | None, Role] = dict.fromkeys([layout.algorithm, *layout.problems], "context")
    roles |= {layout.run: "repeat", fitness: "fitness"}
    roles.update(dict.fromkeys(results, "result"))
    for name, shape in shapes_of(as_given, as_given.columns.keys() - table.columns.keys()).items():
        roles[name] = "context" if shape.is_text else "fitness"  # of a wide table
    flags = (options.fitness, options.run, options.algorithm_column, options.problem_column)
    titles = list(as_given.columns)
    told = {lookup.matching(name, titles) for name in (*flags, *options.context, *options.results) if name}
    ignored = {lookup.matching(name, titles) for name in options.ignore}
    return [
        LogColumn(name, roles.get(name, "note"), "stated" if name in told else "evident")
        for name in titles
        if name not in ignored
    ]


def _keys(layout: Layout) -> list[str]:
    return [name for name in (layout.algorithm, *layout.problems, layout.run) if name]


def _sentence(layout: Layout, fitness: str) -> str:
    roles: dict[str, Sequence[str | None]] = {
        "algorithm": [layout.algorithm],
        "problem": layout.problems,
        "run": [layout.run],
    }
    parts = [f"{quoted(filter(None, titles))} the {role}" for role, titles in roles.items() if any(titles)]
    return ", ".join([f'Each row is a final result: "{fitness}" gives the fitness', *parts]) + "."


def _pairs(table: Table, layout: Layout) -> list[tuple[dict[str, str], Rows]]:
    groups: list[tuple[dict[str, str], Rows]] = [({}, slice(0, table.rows))]
    for name in filter(None, (layout.algorithm, *layout.problems)):
        groups = [
            ({**labels, name: label}, members)
            for labels, rows in groups
            for label, members in split_by(table, name, rows, MAX_PAIRS)
        ]
    return groups


def _problem_name(labels: dict[str, str], layout: Layout, columns: dict[str, Column]) -> str | None:
    varied = [name for name in layout.problems[1:] if np.ptp(columns[name].labelled()[0])]
    parts = [
        labels[name] if re.search(r"[^\W\d]", labels[name]) else f"{name} {labels[name]}"
        for name in (*layout.problems[:1], *varied)
    ]
    return ", ".join(parts) or None


def _trace(row: int, scores: Floats, numbers: Floats | None, measured: Floats | None) -> Trace:
    number = numbers[row] if numbers is not None else np.nan
    return Trace(
        np.empty((1, 0)),
        scores[row : row + 1],
        number=int(number) if 0 <= number < 1e9 and number % 1 == 0 else None,
        generation=np.zeros(1),
        results=None if measured is None else measured[row : row + 1],
    )
