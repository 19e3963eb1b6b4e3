"""Learning curves in tables: a row for each trial and step, with the settings or in a file beside them."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from reportgen.core.arrays import Bools, Floats, Ints
from reportgen.core.learning_curves import Curve, learning_curves
from reportgen.core.read_options import ReadOptions
from reportgen.core.words import count
from reportgen.read import names
from reportgen.read.infer import meanings
from reportgen.read.infer.positions import Positions
from reportgen.read.logs import Log, Trace
from reportgen.read.parsing.columns import Column, ListColumn
from reportgen.read.parsing.table import Table
from reportgen.read.parsing.trials import plain_settings
from reportgen.read.tools import lookup
from reportgen.read.tools.budgets import scheduler_maximises

_TRAINING = ("epoch", "trainingiteration", "globalstep")
_STEPS = (*_TRAINING, "step", "iteration", "iter")
_MODELS = names.RUN[0] | names.words(  # trials, if each has its own settings
    "config configid configuration id model modelid name experiment experimentid"
)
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
    if not (found := _trials_of(table, keys, step)):
        return options
    trial, order, is_same = found
    steps, is_training = table.numbers_in(step), names.key(step) in _TRAINING
    cells = {title: _cell_codes(table.columns[title]) for title in table.titles if title not in (trial, step)}
    moving = [title for title, own in cells.items() if np.diff(own[order])[is_same].any()]
    is_validated = any(map(meanings.is_held_out, moving))
    asked = (options.fitness, *options.results, *options.ignore)
    told = {lookup.matching(name, table.titles) for name in asked if name}
    told.update(table.stated.fitness, table.stated.results, [table.stated.order])
    named = {lookup.matching(name, table.titles) for name in options.variables}
    spare = [t for t in moving if names.key(t) in _SCHEDULED or names.ROW_INDEX.fullmatch(names.key(t))]
    unknown = [title for title in moving if not (title in told or title in spare or _is_read(title))]
    if named.intersection(moving) or any(isinstance(table.columns[t], ListColumn) for t in moving):
        return options
    if unknown and not named and (not is_validated or any(map(_is_coordinate, unknown))):
        return options
    if trial and len(moving) == len(cells) and is_training:
        return replace(options, run=trial, generation=step)
    fixed = [
        t for t in cells if t not in moving and (t in named or names.key(t) not in _LABELS | names.STATE)
    ]
    trials = sorted(np.split(order, np.flatnonzero(~is_same) + 1), key=lambda rows: rows[-1])
    lasts = np.array([rows[-1] for rows in trials])
    designs = len({tuple(cells[title][row] for title in fixed) for row in lasts})
    if 2 * designs <= len(trials) and not ((is_training or is_validated) and designs >= _LEAST_TRIALS):
        return options
    if not trial or names.key(trial) not in names.TRIAL:
        # Iterations may be an optimiser's or a benchmark's, and a lone label only names the curves.
        differing = [t for t in fixed if np.ptp(cells[t]) and not _is_read(t)]
        is_label = len(differing) < 2 and all(table.columns[t].words for t in differing)
        if not (is_training or is_validated or names.key(step) == "step") or (is_label and not named):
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
    table.stated = replace(table.stated, results=(*table.stated.results, *unknown))
    each = f'"{trial}"' if trial else "trial"
    table.notes.append(f'Each {each} has a row for each "{step}", and its last is its result.')
    settings = [{title: table.numbers_in(title)[row] for title in fixed} for row in range(table.rows)]
    _state_curves(table, curves, settings, options)
    return options


def _trials_of(table: Table, keys: dict[str, str], step: str) -> tuple[str | None, Ints, Bools] | None:
    """The identifier, if any; the rows by trial and step; and whether each next row is of the same trial."""
    steps = table.numbers_in(step)
    if not np.isfinite(steps).all():
        return None
    ids: list[str | None] = [keys[key] for key in sorted(names.TRIAL & keys.keys())]
    for trial in ids or [*(keys[key] for key in sorted(_MODELS & keys.keys())), None]:
        # Without an identifier, a trial begins where the count starts again.
        codes = _cell_codes(table.columns[trial]) if trial else np.r_[0, np.cumsum(np.diff(steps) <= 0)]
        order = np.lexsort((steps, codes))
        is_same = np.diff(codes[order]) == 0
        is_counted = codes.min() >= 0 and (np.diff(steps[order])[is_same] > 0).all()
        if not is_counted or not _LEAST_TRIALS <= (~is_same).sum() + 1 <= table.rows / 2:
            continue
        if trial or not np.ptp(steps[np.r_[True, ~is_same]]):
            return trial, order, is_same
    return None


def _cell_codes(column: Column | ListColumn) -> Ints:
    """Equal where the cells are."""
    if isinstance(column, Column):
        return column.labelled()[0]
    seen: dict[bytes, int] = {}
    cells = np.split(column.values, column.offsets[1:-1])
    return np.array([seen.setdefault(cell.tobytes(), len(seen)) for cell in cells])


def _is_coordinate(title: str) -> bool:
    return names.key(title) in names.POSITION or bool(names.NUMBERED.fullmatch(names.key(title)))


def _is_read(title: str) -> bool:
    """Something that a trial reports, and no coordinate of a solution that moves."""
    key = names.key(title)
    is_known = key in names.STATE or key in _STEPS or any(key in group for group in names.FITNESS)
    return is_known or meanings.is_measure(title) or meanings.is_timer(title) or bool(names.TIME.match(key))


def _number_trials(table: Table, trial: str | None, starts: Sequence[int]) -> None:
    if not trial:
        table.set_numbers(_NUMBER, np.arange(1.0, table.rows + 1))
    elif not ((numbers := table.numbers_in(trial)) % 1 == 0).all():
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
