"""Learning curves in tables: a row for each trial and step, with the settings or in a file beside them."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from reportgen.core.arrays import Floats, Ints
from reportgen.core.learning_curves import Curve, learning_curves
from reportgen.core.read_options import ReadOptions
from reportgen.core.words import count
from reportgen.read import names
from reportgen.read.infer import meanings
from reportgen.read.infer.positions import Positions
from reportgen.read.logs import Log, Trace
from reportgen.read.parsing.columns import Column
from reportgen.read.parsing.table import Table
from reportgen.read.parsing.trials import plain_settings
from reportgen.read.tools import lookup
from reportgen.read.tools.budgets import scheduler_maximises

_TRAINING = ("epoch", "trainingiteration", "globalstep")
_STEPS = (*_TRAINING, "step", "iteration", "iter")
_MODELS = names.RUN[0] | names.words("config configid")  # trials, where the steps are those of training
_LABELS = names.ALGORITHM[0].union(*names.PROBLEM, *names.RUN, names.INSTANCE, names.REPEAT, names.TRIAL)
_SCHEDULED = names.words("lr learningrate")
_NUMBER = "trial_number"
_LEAST_TRIALS = 3


def keep_last_steps(table: Table, options: ReadOptions) -> ReadOptions:
    """Leaves a row for each trial, if settings stay as they are while a trial's steps go by.

    Returns the options to read it with: without any setting, each trial's curve is a run.
    """
    if options.run or options.generation or options.population or options.data == "curve":
        return options
    keys = {names.key(title): title for title in table.titles if title not in table.stated.settings}
    if not (step := next((keys[key] for key in _STEPS if key in keys), None)):
        return options
    ids = names.TRIAL | (_MODELS if names.key(step) in _TRAINING else frozenset())
    trial = next((keys[key] for key in sorted(ids & keys.keys(), key=lambda k: (k in _MODELS, k))), None)
    if not trial or not all(isinstance(column, Column) for column in table.columns.values()):
        return options
    steps, codes = table.numbers_in(step), table.scalar(trial).labelled()[0]
    order = np.lexsort((steps, codes))
    is_same = np.diff(codes[order]) == 0
    if codes.min() < 0 or not np.isfinite(steps).all() or not (np.diff(steps[order])[is_same] > 0).all():
        return options
    if not _LEAST_TRIALS <= (~is_same).sum() + 1 <= table.rows / 2:
        return options
    cells = {title: table.scalar(title).labelled()[0] for title in table.titles if title not in (trial, step)}
    moving = [title for title, own in cells.items() if np.diff(own[order])[is_same].any()]
    asked = (options.fitness, *options.results, *options.ignore)
    told = {lookup.matching(name, table.titles) for name in asked if name}
    told.update(table.stated.fitness, table.stated.results, [table.stated.order])
    spare = [t for t in moving if names.key(t) in _SCHEDULED or names.ROW_INDEX.fullmatch(names.key(t))]
    if not all(title in told or title in spare or _is_read(title) for title in moving):
        return options
    if len(moving) == len(cells) and names.key(step) in _TRAINING:
        return replace(options, run=trial, generation=step)
    fixed = [t for t in cells if t not in moving and names.key(t) not in _LABELS | names.STATE]
    trials = sorted(np.split(order, np.flatnonzero(~is_same) + 1), key=lambda rows: rows[-1])
    lasts = np.array([rows[-1] for rows in trials])
    designs = {tuple(cells[title][row] for title in fixed) for row in lasts}
    if 2 * len(designs) <= len(trials):
        return options
    curves = {
        title: [dict(zip(steps[rows].tolist(), values[rows].tolist(), strict=True)) for rows in trials]
        for title in moving
        if np.isfinite(values := table.numbers_in(title)).any()
    }
    table.keep_rows(np.isin(np.arange(table.rows), lasts))
    for title in {step, *spare} & {*table.titles}:
        table.drop(title)
    _number_trials(table, trial, [int(rows.min()) for rows in trials])
    table.notes.append(f'Each "{trial}" has a row for each "{step}", and its last is its result.')
    settings = [{title: table.numbers_in(title)[row] for title in fixed} for row in range(table.rows)]
    _state_curves(table, curves, settings, options)
    return options


def _is_read(title: str) -> bool:
    """Something that a trial reports, and no coordinate of a solution that moves."""
    key = names.key(title)
    is_known = key in names.STATE or key in _STEPS or any(key in group for group in names.FITNESS)
    return is_known or meanings.is_measure(title) or meanings.is_timer(title) or bool(names.TIME.match(key))


def _number_trials(table: Table, trial: str, starts: Sequence[int]) -> None:
    numbers = table.numbers_in(trial)
    if not (numbers % 1 == 0).all():
        table.set_numbers(_NUMBER, np.argsort(np.argsort(starts)) + 1.0)
        if names.key(trial) not in names.TRIAL_NAME:
            table.columns.setdefault("trial_name", table.columns.pop(trial))
    elif names.key(trial) not in names.TRIAL:
        table.drop(trial)
        table.set_numbers(_NUMBER, numbers)


def _state_curves(
    table: Table,
    curves: dict[str, list[dict[float, float]]],
    settings: Sequence[dict[str, float]],
    options: ReadOptions,
) -> None:
    """Where no column tells how each trial ended, the curves may show that some were pruned."""
    table.stated = replace(table.stated, curves=curves)
    scores = [t for t in curves if not meanings.is_timer(t) and _is_read(t)]
    scores = [lookup.matching(options.fitness, list(curves)) or ""] if options.fitness else scores
    if any(names.key(title) in names.STATE for title in table.titles):
        return
    for own in filter(None, map(curves.get, scores)):
        if scheduler_maximises(own, settings) is not None:
            top = max(map(max, own))
            pruned = frozenset(row for row, curve in enumerate(own) if max(curve) < top)
            table.stated = replace(table.stated, pruned=pruned)
            table.notes.append(f"Trials that lay behind and ended before step {top:g} were taken as pruned.")
            return


def add_curves(
    trace: Trace, table: Table, fitness: str, positions: Positions, rows: Ints, pruned: Ints, every: Ints
) -> None:
    """`rows` are the trace's, and `every` all of its run's, whatever became of them."""
    curves = table.stated.curves.get(fitness, ())
    if not curves and not len(pruned):
        return
    numbers = _trial_numbers(trace, table, rows, every)
    settings = [
        {
            name: positions.choices[name][int(value)] if name in positions.choices else value
            for name, value in zip(positions.names, x, strict=True)
            if np.isfinite(value)
        }
        for x in (positions.matrix(pruned).tolist() if len(pruned) else ())
    ]
    trace.curves = learning_curves(
        {int(numbers[row]): curves[row] for row in (*rows, *pruned)} if curves else {},
        {int(numbers[row]): plain_settings(own) for row, own in zip(pruned, settings, strict=True)},
    )
    if trace.curves:
        trace.trials = numbers[rows]


def _trial_numbers(trace: Trace, table: Table, rows: Ints, every: Ints) -> Floats:
    """By row: from the column that numbers the trace's trials, or else by counting."""
    for numbers in map(table.numbers_in, table.titles if trace.trials is not None else ()):
        is_whole = (numbers[every] % 1 == 0).all() and len(np.unique(numbers[every])) == len(every)
        if is_whole and trace.trials is not None and np.array_equal(numbers[rows], trace.trials):
            return numbers
    numbers = np.zeros(table.rows)
    numbers[every] = np.arange(1, len(every) + 1)
    return numbers


def with_side_curves(logs: Sequence[Log]) -> list[Log]:
    """Without the tables of curves whose runs are another log's trials, which that log takes in."""
    owners = [log for log in logs if log.names and len(log.traces) == 1 and not log.objectives]
    return [
        log for log in logs if log.data != "curve" or not any(_takes_curves(owner, log) for owner in owners)
    ]


def _takes_curves(owner: Log, side: Log) -> bool:
    """If most trials' results stand on the curves that bear their numbers."""
    (trace,) = owner.traces
    if trace.generation is not None or (trace.curves and len(trace.curves.step)):
        return False
    curves: dict[int, Curve] = {}
    for each in side.traces:
        steps = each.trials if each.generation is None else each.generation
        if each.number is not None and steps is not None:
            curves[each.number] = dict(zip(steps.tolist(), each.fitness.tolist(), strict=True))
    numbers = np.arange(1.0, len(trace.x) + 1) if trace.trials is None else trace.trials
    results = dict(zip(numbers.astype(int).tolist(), trace.fitness.tolist(), strict=True))
    shared = [number for number in results if number in curves and np.isfinite(results[number])]
    agreeing = sum(np.isclose(list(curves[n].values()), results[n], rtol=1e-3).any() for n in shared)
    if agreeing < max(_LEAST_TRIALS, len(shared) / 2):
        return False
    pruned = trace.curves.pruned if trace.curves else {}
    own = {number: curve for number, curve in curves.items() if number in results or number in pruned}
    trace.curves, trace.trials = learning_curves(own, pruned), numbers
    owner.notes.append(f"{side.source} gave the learning curves of {count(len(own), 'trial')}.")
    return True
