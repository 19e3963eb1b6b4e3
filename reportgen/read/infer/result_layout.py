"""Tells a table of final results from a sweep or a search, and finds what labels its scores."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from reportgen.core.arrays import Floats, Ints
from reportgen.core.read_options import ReadOptions
from reportgen.read import contests, names
from reportgen.read.infer import meanings
from reportgen.read.infer.shapes import Shape
from reportgen.read.parsing.columns import Column
from reportgen.read.parsing.table import Table
from reportgen.read.tools import lookup

CLOCKS = names.GENERATION | names.STEP | names.EVALUATIONS
MEANS = names.words("mean avg ave average median")
STATISTICS = MEANS | names.words("best worst std sd stdev min max")
_FEWEST_COUNTED, _MOST_TESTED = 5, 100


@dataclass(frozen=True)
class Layout:
    algorithm: str | None
    problems: list[str]
    run: str | None
    measures: list[str]


def find_layout(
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
    if algorithm and not run and (is_named or is_certain):
        left = [name for name in free if name not in (algorithm, *problems)]
        runs = _run_counters(table, left, measured, groups_of(table, [algorithm, *problems]))[:1]
        run = next(iter(runs), None)
    rest = [
        name
        for name in columns
        if name not in (algorithm, run, *runs, *problems) and not names.ROW_INDEX.fullmatch(names.key(name))
    ]
    keys = [*filter(None, [algorithm]), *problems]
    if not is_certain and not (keys and all(columns[name].filled().all() for name in keys)):
        return None
    pairs = groups_of(table, keys)
    each = groups_of(table, [*keys, *filter(None, [run])])
    is_once = each.max() + 1 == table.rows
    # Every algorithm met the same numbered runs, so whatever goes with the number belongs to the problem.
    instances = groups_of(table, [*problems, *runs[:1]])
    is_matched = bool(runs and is_once and algorithm and 2 * (instances.max() + 1) <= table.rows)
    if is_matched:
        for name in [name for name in rest if name not in measured and not _is_result(name)]:
            split = groups_of(table, [*keys, name])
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
    if algorithm and problems and groups_of(table, problems).max() == pairs.max() and not runs:
        return None  # no two algorithms met
    if not algorithm and not any(map(contests.can_only_be_a_problem, problems)) and not runs:
        return None
    # A tuner's trials are often called runs.
    is_tuned = any(
        meanings.leaning(name, "fitness", ()) < 0
        and not is_position(name)
        and not _goes_with(table, name, pairs)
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
    is_timed = any(names.key(name) in CLOCKS and _advances(columns[name].numbers, pairs) for name in rest)
    is_curve = not runs and any(_advances(columns[name].numbers, pairs) for name in layout.measures)
    return None if is_timed or is_curve else layout


def _run_counters(table: Table, titles: list[str], measured: list[str], pairs: Ints) -> list[str]:
    """Columns of unknown name that count each pair's rows, and are neither a clock nor a setting."""
    numbers = {name: table.numbers_in(name) for name in (*measured, *titles)}
    varied = [name for name, own in numbers.items() if len(np.unique(own[np.isfinite(own)])) > 1]
    found = []
    for name in (name for name in titles if name in varied and names.key(name) not in CLOCKS):
        counts = np.unique(own := numbers[name])
        is_count = counts[0] in (0, 1) and (np.diff(counts) == 1).all() and 2 * len(counts) <= table.rows
        if not is_count or len(np.unique(pairs * (len(counts) + 1) + own)) < table.rows:
            continue
        scores = [other for other in varied if other != name]
        is_plain = len(counts) >= _FEWEST_COUNTED and not meanings.is_familiar(name) and not is_position(name)
        is_plain &= all(other in measured or _is_result(other) for other in scores) or len(scores) == 1
        order = np.argsort(own, kind="stable")
        if contests.may_name_runs(name) or is_plain:
            is_curve = any(_advances(numbers[other][order], pairs[order]) for other in scores)
            is_swept = not contests.may_name_runs(name) and any(
                _drifts(numbers[other][order], pairs[order]) for other in scores
            )
            if not (is_swept or (is_curve and len(counts) >= _FEWEST_COUNTED)):
                found.append(name)
    return found


def _drifts(values: Floats, groups: Ints) -> bool:
    """Within its groups, neighbours are more alike than independent runs are: von Neumann's ratio is low."""
    own = [values[(groups == group) & np.isfinite(values)] for group in np.unique(groups)[:_MOST_TESTED]]
    own = [each for each in own if len(each) > 2 and np.ptp(each)]
    shortfall = sum(2 - np.mean(np.diff(each) ** 2) / each.var(ddof=1) for each in own)
    variance = sum(4 * (len(each) - 2) / (len(each) ** 2 - 1) for each in own)
    return bool(shortfall > 2.33 * np.sqrt(variance))  # independent runs exceed it one time in a hundred


def _is_label(column: Column) -> bool:
    return Shape.of(column).is_text or bool((np.nan_to_num(column.numbers, posinf=0.5) % 1 == 0).all())


def _is_result(name: str) -> bool:
    is_statistic = (
        bool(STATISTICS.intersection(meanings.split(name))) and meanings.leaning(name, "fitness", ()) >= 0
    )
    is_named = names.is_known(name) or meanings.is_timer(name) or names.key(name) in STATISTICS
    return is_named or is_statistic or meanings.leaning(name, "fitness", ()) > 0


def is_position(name: str) -> bool:
    key = names.key(name)
    return bool(names.NUMBERED.fullmatch(key.removeprefix("best"))) or key in ("bestx", "bestz")


def groups_of(table: Table, titles: Sequence[str]) -> Ints:
    """Numbers the combinations of these columns' values from 0."""
    groups = np.zeros(table.rows, np.int64)
    for name in titles:
        codes, labels = table.scalar(name).labelled()
        groups = np.unique(groups * (len(labels) + 1) + codes + 1, return_inverse=True)[1]
    return groups


def _goes_with(table: Table, name: str, groups: Ints) -> bool:
    return len(np.unique(groups * (table.rows + 1) + groups_of(table, [name]))) == int(groups.max()) + 1


def _advances(values: Floats, groups: Ints) -> bool:
    """Within its groups it moves mostly one way, as a clock or a best so far does."""
    order = np.argsort(groups, kind="stable")
    own, is_inside = values[order], np.diff(groups[order]) == 0
    rises, falls = ((own[1:] > own[:-1]) & is_inside).sum(), ((own[1:] < own[:-1]) & is_inside).sum()
    return bool(rises + falls >= 5 and 5 * min(rises, falls) <= max(rises, falls))
