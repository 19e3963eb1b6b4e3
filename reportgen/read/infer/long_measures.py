"""Gives each measure a column of its own, in a table that names it in one column and holds it in another."""

import re
from dataclasses import replace

import numpy as np

from reportgen.core.arrays import Ints
from reportgen.core.questions import Part, Question, Reply
from reportgen.core.read_options import ReadOptions
from reportgen.read import contests, names
from reportgen.read.infer import meanings
from reportgen.read.infer.result_layout import STATISTICS, groups_of
from reportgen.read.infer.shapes import Shape
from reportgen.read.limits import check_size
from reportgen.read.logs import NotALogError
from reportgen.read.parsing.columns import Column
from reportgen.read.parsing.table import Table
from reportgen.read.phrases import quoted, were
from reportgen.read.tools import lookup

_MEASURE = r"(quality|performance)?(metrics?|indicator|measure|measurement|statistic|stat|kpi|criterion)"
_NAMING = re.compile(rf"{_MEASURE}(name|key|type|id)?")
_MAY_NAME = names.words("tag key name variable quantity")
_VALUE = re.compile(rf"({_MEASURE})?(values?|val|score|result)")
# What "metric" and "criterion" hold where they are a model's settings.
_SETTINGS = names.words(
    "euclidean manhattan minkowski cosine chebyshev gini entropy friedmanmse squarederror"
)
_REMARKS = names.words("unit units direction std sd stdev sem")
_MOST_OFFERED = 9


def spread_measures(table: Table, options: ReadOptions) -> ReadOptions:
    """Changes such a table, and returns the options with its measures as results."""
    if not (found := _long_columns(table, options)):
        return options
    naming, value = found
    if not (has_name := table.filled(naming)).all():
        table.keep_rows(has_name)
        table.notes.append(f'Rows with a blank in "{naming}" were left out.')
    codes, labels = table.scalar(naming).labelled()
    values = table.scalar(value)
    titles = [f"{naming} {label}" if label in table.columns else label for label in labels]
    is_chosen = _is_among(value, table, options.fitness, *options.objectives)
    if len(titles) == 1:
        # Beside other scores, "metric" may be a model's own setting, and say nothing of this one.
        is_alone = not any(meanings.is_measure(title) for title in table.columns if title != value)
        if is_alone and not is_chosen and not _is_turned(titles[0], values):
            table.drop(naming)
            table.columns = {titles[0] if t == value else t: c for t, c in table.columns.items()}
            table.stated = replace(table.stated, fitness=(titles[0],))
        return options
    if _goes_with_the_problem(table, naming):
        return options
    _spread(table, naming, value, codes, titles)
    is_named = bool(_NAMING.fullmatch(names.key(naming)))
    measures = [title for title in titles if is_named or _is_a_measure(title)]
    are_rivals = len(measures) > 1 and not STATISTICS.issuperset(map(names.key, measures))
    if is_chosen or (are_rivals and not (options.fitness or options.objectives)):
        raise _which_counts(table, naming, value, measures)
    goals = [name for given in options.objectives for name in (given, given.rpartition(":")[0])]
    told = (
        options.fitness,
        *goals,
        *options.variables,
        *options.ignore,
        *options.constraints,
        options.violation,
    )
    results = [title for title in measures if are_rivals and not _is_among(title, table, *told)]
    return replace(options, results=tuple(dict.fromkeys((*options.results, *results))))


def _long_columns(table: Table, options: ReadOptions) -> tuple[str, str] | None:
    """The column of the measures' names, and that of their values."""
    columns = {title: column for title, column in table.columns.items() if isinstance(column, Column)}
    values = [
        t for t, c in columns.items() if _VALUE.fullmatch(names.key(t)) and np.isfinite(c.numbers).any()
    ]
    if table.stated.tool or len(values) != 1:
        return None
    roles = (
        options.run,
        options.algorithm_column,
        options.problem_column,
        *options.context,
        *options.variables,
    )
    for title in sorted(columns, key=lambda title: names.key(title) in _MAY_NAME):
        key, column = names.key(title), columns[title]
        if not (_NAMING.fullmatch(key) or key in _MAY_NAME) or not Shape.of(column).is_text:
            continue
        if title in table.stated.settings or _is_among(title, table, *roles):
            continue
        known = sum(map(_is_a_measure, column.words))
        if key in _MAY_NAME:
            is_long = known > 0 and 3 * known >= len(column.words)
        else:
            is_long = not _SETTINGS.intersection(map(names.key, column.words))
        if is_long and columns[values[0]].filled()[column.filled()].any():
            return title, values[0]
    return None


def _is_among(title: str, table: Table, *given: str | None) -> bool:
    return any(lookup.matching(name, table.titles) == title for name in given if name)


def _is_a_measure(label: str) -> bool:
    return meanings.is_measure(label) or meanings.is_timer(label) or meanings.ends_in_a_goal(label)


def _is_turned(label: str, values: Column) -> bool:
    """The values' sign belies the name, as where a library negates an error to maximise it."""
    if {"neg", "negative"}.intersection(meanings.split(label)):
        return bool((values.numbers > 0).any())
    return bool((values.numbers < 0).any() and not (values.numbers > 0).any())


def _goes_with_the_problem(table: Table, naming: str) -> bool:
    """Each problem has one measure, so none are pooled."""
    problems = [t for t, c in table.columns.items() if isinstance(c, Column) and contests.names_problems(t)]
    return bool(groups_of(table, problems).max() == groups_of(table, [*problems, naming]).max())


def _spread(table: Table, naming: str, value: str, codes: Ints, titles: list[str]) -> None:
    values = table.scalar(value)
    others = [title for title in table.columns if title not in (naming, value)]
    asides = [title for title in others if _is_aside(table, title)]
    firsts, places = np.unique(
        _first_rows(table, [t for t in others if t not in asides], codes), return_inverse=True
    )
    if len(firsts) == 1:
        raise NotALogError(
            f'{table.source} has one value for each measure in "{naming}", so there is nothing to compare. '
            "Give a table with the measures of several runs or trials."
        )
    check_size(table.source, len(firsts), len(others) + len(titles))
    left = [t for t in asides if ((own := groups_of(table, [t])) != own[firsts][places]).any()]
    for title in (naming, value, *left):
        table.drop(title)
    table.keep_rows(np.isin(np.arange(table.rows), firsts))
    for code, title in enumerate(titles):
        rows = np.flatnonzero(codes == code)
        numbers, words = np.full(len(firsts), np.nan), np.full(len(firsts), -1)
        numbers[places[rows]], words[places[rows]] = values.numbers[rows], values.codes[rows]
        table.columns[title] = Column(numbers, words, values.words if (words >= 0).any() else ())
    table.notes.append(f'"{value}" was read as a column for each measure in "{naming}".')
    if left:
        table.notes.append(f"{quoted(left)} {were(len(left))} left out.")


def _is_aside(table: Table, title: str) -> bool:
    """It may differ between the measures of one run."""
    if not isinstance(table.columns[title], Column):
        return False
    if names.IDENTIFIER.fullmatch(key := names.key(title)):
        return bool(groups_of(table, [title]).max() + 1 == table.rows)
    return key in _REMARKS or meanings.is_timer(title)


def _first_rows(table: Table, keys: list[str], codes: Ints) -> Ints:
    """For each row, the first with the same keys. Where those recur, the measures pair up in order."""
    rows = np.arange(table.rows)
    if not all(isinstance(table.columns[title], Column) for title in keys):
        return rows
    groups = groups_of(table, keys)
    cells = groups * (codes.max() + 1) + codes
    order = np.argsort(cells, kind="stable")
    turns = np.empty_like(rows)
    turns[order] = rows - np.searchsorted(cells[order], cells[order])
    _, firsts, places = np.unique(groups * table.rows + turns, return_index=True, return_inverse=True)
    return firsts[places]


def _which_counts(table: Table, naming: str, value: str, measures: list[str]) -> Question:
    offered = sorted(measures, key=lambda t: (meanings.is_timer(t), not meanings.direction_in(t)[1]))
    return Question(
        f'{table.source} holds several measures in "{value}", which "{naming}" names: {quoted(measures)}. '
        "Choose one with --fitness. Where its name does not say which way is better, add --maximise or "
        "--minimise.",
        "Which result counts?",
        [Reply(title, {"fitness": title}) for title in offered[:_MOST_OFFERED]],
        [Part("results", tuple(measures), "evident")],
    )
