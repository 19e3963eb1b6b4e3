"""Tables with a score for each algorithm, problem and run, and no settings."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from reportgen.core.arrays import Floats, Ints
from reportgen.core.errors import InputError
from reportgen.core.read_options import ReadOptions
from reportgen.core.reading import LogColumn, Role
from reportgen.read import contests, names
from reportgen.read.infer import meanings
from reportgen.read.infer.fitness import choose_fitness, unnamed_fitness
from reportgen.read.infer.shapes import Shape, shapes_of
from reportgen.read.infer.tabular import plain_numbers
from reportgen.read.infer.timeline import indices, split_by
from reportgen.read.infer.wide_results import lengthened
from reportgen.read.limits import MAX_PAIRS, MAX_RUNS
from reportgen.read.logs import Log, Trace
from reportgen.read.parsing.columns import Column, Rows
from reportgen.read.parsing.table import Table
from reportgen.read.phrases import quoted, were
from reportgen.read.tools import lookup

_CLOCKS = names.GENERATION | names.STEP | names.EVALUATIONS
_MEANS = names.words("mean avg ave average median")
_STATISTICS = _MEANS | names.words("best worst std sd stdev min max")
_TINY = 1e-8


@dataclass(frozen=True)
class Layout:
    algorithm: str | None
    problems: list[str]
    run: str | None
    measures: list[str]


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
    if not (layout := _layout(table, columns, options, is_certain=bool(options.data or wide))):
        return []
    for name in options.ignore:
        lookup.find(name, list(as_given.columns), table.source, "--ignore")
    fitness = _fitness(table, layout, options)
    scores = plain_numbers(table, fitness, slice(0, table.rows))
    results = [
        name
        for name in layout.measures
        if name not in (fitness, *table.stated.settings)
        and not _is_position(name)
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


def _layout(
    table: Table, columns: dict[str, Column], options: ReadOptions, is_certain: bool
) -> Layout | None:
    def given(flag: str, *wanted: str | None) -> list[str]:
        return [lookup.find(name, list(table.columns), table.source, flag) for name in wanted if name]

    measured = given("--results", *options.results)
    if options.fitness:
        if not is_certain and not lookup.matching(options.fitness, list(columns)):
            return None
        measured += given("--fitness", options.fitness)
    problems = given("--problem-column", options.problem_column) + given("--context", *options.context)
    runs, algorithms = given("--run", options.run), given("--algorithm-column", options.algorithm_column)
    if any(name not in columns for name in (*problems, *runs, *algorithms)):
        return None
    free = [name for name in columns if name not in (*measured, *problems, *runs, *algorithms)]
    shapes = {name: Shape.of(column) for name, column in columns.items()}
    texts = [name for name in free if shapes[name].is_text]
    algorithms += [name for name in texts if contests.names_algorithms(name)]
    is_named = bool(algorithms)
    problems += [name for name in free if contests.names_problems(name) and _is_label(columns[name])]
    variants = [name for name in texts if names.key(name) in contests.VARIANT]
    algorithms += variants or [name for name in texts if is_certain and name not in problems]
    runs += sorted(
        (n for n in free if contests.names_runs(n)), key=lambda n: names.key(n) not in names.RUN[0]
    )
    trials = [name for name in free if names.key(name) in names.TRIAL]
    run = next(iter(runs or trials), None)
    others = [name for name in texts if name not in (*problems, *runs)]
    if not algorithms and problems and runs and len(others) == 1:
        algorithms = others  # whatever it is called, nothing else tells the rivals apart
    algorithm = algorithms[0] if algorithms else None
    rest = [
        name
        for name in columns
        if name not in (algorithm, run, *runs, *problems) and not names.ROW_INDEX.fullmatch(names.key(name))
    ]
    keys = [*filter(None, [algorithm]), *problems]
    if not is_certain and not (keys and all(columns[name].filled().all() for name in keys)):
        return None
    pairs = _groups(table, keys)
    each = _groups(table, [*keys, *filter(None, [run])])
    is_once = each.max() + 1 == table.rows
    # Every algorithm met the same numbered runs, so whatever goes with the number belongs to the problem.
    instances = _groups(table, [*problems, *runs[:1]])
    is_matched = bool(runs and is_once and algorithm and 2 * (instances.max() + 1) <= table.rows)
    if is_matched:
        for name in [name for name in rest if name not in measured and not _is_result(name)]:
            split = _groups(table, [*keys, name])
            is_crossed = pairs.max() < split.max() < table.rows / 3
            if is_crossed and _is_label(columns[name]) and _goes_with(table, name, instances):
                keys, problems, pairs = [*keys, name], [*problems, name], split
    rest = [name for name in rest if name not in problems]
    layout = Layout(algorithm, problems, run, [name for name in rest if not shapes[name].is_text])
    if is_certain:
        return layout
    unknown = [name for name in rest if name not in measured and not _is_result(name)]
    unknown = [name for name in unknown if len(shapes[name].levels) > 1]
    if not layout.measures or not pairs.max() or any(names.key(name) in names.VIOLATION for name in rest):
        return None
    is_single = pairs.max() + 1 == table.rows
    if algorithm and problems and _groups(table, problems).max() == pairs.max() and not runs:
        return None  # no two algorithms met
    if not algorithm and not any(map(contests.can_only_be_a_problem, problems)) and not runs:
        return None
    # A tuner's trials are often called runs.
    is_tuned = any(
        meanings.leaning(name, "", ()) < 0 and not _is_position(name) and not _goes_with(table, name, pairs)
        for name in unknown
    )
    if (is_named and is_matched and not is_tuned) or (is_single and (is_named or not (algorithm or runs))):
        return layout
    # Else it may be a sweep or a search, so nothing may look like a setting or a clock.
    lists = [name for name, column in table.columns.items() if not isinstance(column, Column)]
    is_lone_score = len(unknown) == 1 and shapes[unknown[0]].is_varied and not shapes[unknown[0]].is_text
    is_lone_score &= not measured and all(map(meanings.is_timer, set(layout.measures) - set(unknown)))
    if lists or (unknown and not is_lone_score) or (run and not is_once):
        return None
    if not is_named and not (problems or (runs and algorithm)):
        return None
    is_timed = any(names.key(name) in _CLOCKS and _advances(columns[name].numbers, pairs) for name in rest)
    is_curve = not runs and any(_advances(columns[name].numbers, pairs) for name in layout.measures)
    return None if is_timed or is_curve else layout


def _is_label(column: Column) -> bool:
    return Shape.of(column).is_text or bool((np.nan_to_num(column.numbers, posinf=0.5) % 1 == 0).all())


def _is_result(name: str) -> bool:
    is_statistic = (
        bool(_STATISTICS.intersection(meanings.split(name))) and meanings.leaning(name, "", ()) >= 0
    )
    is_named = names.is_known(name) or meanings.is_timer(name) or names.key(name) in _STATISTICS
    return is_named or is_statistic or meanings.leaning(name, "", ()) > 0


def _is_position(name: str) -> bool:
    key = names.key(name)
    return bool(names.NUMBERED.fullmatch(key.removeprefix("best"))) or key in ("bestx", "bestz")


def _groups(table: Table, titles: Sequence[str]) -> Ints:
    """Numbers the combinations of these columns' values from 0."""
    groups = np.zeros(table.rows, np.int64)
    for name in titles:
        codes, labels = table.scalar(name).labelled()
        groups = np.unique(groups * (len(labels) + 1) + codes + 1, return_inverse=True)[1]
    return groups


def _goes_with(table: Table, name: str, groups: Ints) -> bool:
    return len(np.unique(groups * (table.rows + 1) + _groups(table, [name]))) == groups.max() + 1


def _advances(values: Floats, groups: Ints) -> bool:
    """Within its groups it moves mostly one way, as a clock or a best so far does."""
    order = np.argsort(groups, kind="stable")
    own, is_inside = values[order], np.diff(groups[order]) == 0
    rises, falls = ((own[1:] > own[:-1]) & is_inside).sum(), ((own[1:] < own[:-1]) & is_inside).sum()
    return bool(rises + falls >= 5 and 5 * min(rises, falls) <= max(rises, falls))


def _fitness(table: Table, layout: Layout, options: ReadOptions) -> str:
    if options.fitness:
        return lookup.find(options.fitness, list(table.columns), table.source, "--fitness")
    offered = [name for name in layout.measures if names.key(name) not in _CLOCKS and not _is_position(name)]
    if "bestx" in map(names.key, layout.measures) and len(offered) > 1:
        offered = [name for name in offered if names.key(name) != "besty"]
    if not offered:
        raise InputError(f"{table.source} has no column of scores. Name it with --fitness.")
    untimed = [name for name in offered if not meanings.is_timer(name)] or offered
    if len(untimed) == 1:
        return untimed[0]
    # Of the statistics of several runs, the mean is what they are compared by.
    means = [name for name in untimed if _MEANS.intersection(meanings.split(name))]
    if bare := [name for name in means if names.key(name) in _MEANS]:
        return bare[0]
    if not (found := choose_fitness(table, offered)):
        raise unnamed_fitness(table, offered)
    return next((name for name in means if _stem(name) == _stem(found)), found)


def _stem(name: str) -> list[str]:
    return [word for word in meanings.split(name) if word not in _STATISTICS]


def _direction(columns: dict[str, Column], layout: Layout, fitness: str, notes: list[str]) -> bool | None:
    """Whether higher is better, where the table shows it."""
    akin = [name for name in layout.measures if _stem(name) == _stem(fitness)]
    bests, others = (
        [name for name in akin if words.intersection(meanings.split(name))]
        for words in ({"best"}, _MEANS | {"worst"})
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
    if len(np.unique(scores[(scores > 0) & (scores < _TINY)])) >= 3:
        notes.append("Lower was taken as better, since some results close in on 0.")
        return False
    return None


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
    roles = {"algorithm": [layout.algorithm], "problem": layout.problems, "run": [layout.run]}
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
