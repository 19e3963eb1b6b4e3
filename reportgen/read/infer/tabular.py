"""Turns a table with a row per solution into logs, one for each algorithm and problem in it."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from reportgen.core.arrays import Bools, Floats
from reportgen.core.errors import InputError
from reportgen.core.read_options import ReadOptions
from reportgen.core.words import count
from reportgen.numerics.sampling import is_constant
from reportgen.read import names
from reportgen.read.infer.baselines import labelled_rows, marked
from reportgen.read.infer.costs import read_durations
from reportgen.read.infer.curves import is_curve, side_by_side_curves, varying_amounts
from reportgen.read.infer.evidence import table_columns
from reportgen.read.infer.feasibility import read_constraints, read_flag
from reportgen.read.infer.learning_curves import add_curves
from reportgen.read.infer.measure_column import named_measure
from reportgen.read.infer.objective_columns import objective_names
from reportgen.read.infer.order_columns import split_cells
from reportgen.read.infer.positions import Positions
from reportgen.read.infer.reading import Roles
from reportgen.read.infer.readouts import label_pairs
from reportgen.read.infer.replicates import has_no_time, repeat_columns, repeat_names, seed_codes
from reportgen.read.infer.roles import assign_roles
from reportgen.read.infer.settings import sort_columns
from reportgen.read.infer.shapes import Shape
from reportgen.read.infer.timeline import RunRows, compact, counts, find_runs, indices, row_at, split_by
from reportgen.read.limits import MAX_PAIRS
from reportgen.read.logs import Log, Trace
from reportgen.read.objectives import state_objectives
from reportgen.read.parsing.columns import Column, ListColumn, Rows
from reportgen.read.parsing.table import Table
from reportgen.read.parsing.trials import PRUNED, left_out_notes
from reportgen.read.phrases import quoted, were

_FAILURE = re.compile(r"(?i)[-+]?(nan|inf(inity)?)|error|fail(ed|ure)?|crash(ed)?|timeout")


def table_logs(table: Table, path: Path | None, options: ReadOptions) -> list[Log]:
    if curves := side_by_side_curves(table, path, options):
        return curves
    as_given = replace(table, columns=dict(table.columns), notes=list(table.notes))
    roles = label_pairs(table, assign_roles(table, options))
    logs = _pair_logs(table, roles, path, options)
    # Only now are the settings known, and so whether they recur.
    if repeats := repeat_columns(table, roles, logs, options):
        roles = label_pairs(as_given, assign_roles(as_given, options, repeats))
        return _pair_logs(as_given, roles, path, options)
    return logs


def _pair_logs(table: Table, roles: Roles, path: Path | None, options: ReadOptions) -> list[Log]:
    if roles.repeats and not options.restarts:
        options = replace(options, restarts="ignore")  # a count starts again with each repeat
    read_durations(table, roles)
    split_cells(table, roles.named or roles.rest, roles.ordered, options)
    groups: list[tuple[dict[str, str], Rows]] = [({}, slice(0, table.rows))]
    for name in filter(None, (roles.algorithm, roles.problem, *roles.instances)):
        groups = [
            ({**labels, name: label}, members)
            for labels, rows in groups
            for label, members in split_by(table, name, rows, MAX_PAIRS)
        ]
    varied = [name for name in roles.instances if len({labels[name] for labels, _ in groups}) > 1]
    logs = []
    for labels, rows in groups:
        log = _log(table, roles, rows, options)
        log.path = path
        log.algorithm = labels.get(roles.algorithm or "")
        log.problem = labels.get(roles.problem or "")
        if varied:
            log.problem = _instance_name(log.problem, path, {name: labels[name] for name in varied})
            log.notes.append(f"Each value of {quoted(varied)} was taken as a separate problem.")
        logs.append(log)
    return logs


def _instance_name(problem: str | None, path: Path | None, labels: dict[str, str]) -> str:
    """A number takes its column's initial, as in sphere-d10. A name stands for itself."""
    parts = [names.key(name)[0] * label.isdecimal() + label for name, label in labels.items()]
    if not problem and all(label.isdecimal() for label in labels.values()):
        problem = path.name.split(".")[0] if path else "problem"
    return "-".join(filter(None, [problem, *parts]))


def _log(table: Table, roles: Roles, rows: Rows, options: ReadOptions) -> Log:
    objectives = objective_names(table, roles.objectives, rows, options)
    notes = [*table.notes, roles.sentence(bool(objectives))]
    if roles.empty:
        notes.append(f"{quoted(roles.empty)} {were(len(roles.empty))} empty and left out.")
    runs = find_runs(table, roles, rows, options, notes)
    columns = sort_columns(table, roles, runs, options, notes)
    has_no_settings = is_curve(table, roles, columns.variables, runs, options)
    if has_no_settings:
        columns = replace(columns, results=[*columns.results, *varying_amounts(table, columns.variables)])
    positions = Positions(table, [] if has_no_settings else columns.variables, rows, options, roles.ordered)
    notes += positions.notes
    started = runs
    runs = _tried(table, roles, _finished(table, roles, runs, notes), notes)
    constraints = [name for name in roles.constraints if table.columns[name].filled(rows).any()]
    total = roles.violation if roles.violation and table.columns[roles.violation].filled(rows).any() else None
    if limiting := [*constraints, *filter(None, [total])]:
        notes.append(f"A solution is infeasible where a value of {quoted(limiting)} is above 0.")
    counted = (
        roles.evaluations
        if roles.evaluations and table.scalar(roles.evaluations).filled(rows).any()
        else None
    )
    labelled = (
        None
        if roles.generation and not options.baseline
        else labelled_rows(table, columns.variables, options)
    )
    traces = [
        Trace(
            x=positions.matrix(run.rows),
            fitness=np.empty(0),
            number=int(run.label) if run.label and re.fullmatch("[0-9]{1,9}", run.label) else None,
            generation=counts(table, roles.generation, run.rows) if roles.generation else None,
            evaluations=counts(table, counted, run.rows) if counted else None,
            is_ordered=bool(roles.time or roles.trial or roles.generation or counted),
            trials=_trials(table, roles.trial or counted, run.rows),
            place=_places(table, run.rows),
            results=_results(table, columns.results, run.rows),
            is_baseline=marked(labelled, run.rows),
            seeds=seed_codes(table, roles, run.rows),
        )
        for run in runs
    ]
    for trace, run in zip(traces, runs, strict=True):
        trace.set_scores(_scores(table, roles, len(objectives), run.rows))
        if roles.feasible:
            trace.violation = read_flag(table, roles.feasible, run.rows)
        else:
            trace.violation, trace.constraints = read_constraints(table, constraints, total, run.rows)
    _settle_clocks(traces, roles, options, notes)
    for trace, run in zip(traces, runs, strict=True):
        if trace.generation is None:
            is_shared = trace.trials is None
            _identify(trace, table, roles, positions.chosen, run.rows)
            trace.names = trace.names or (repeat_names(table, roles, run.rows) if is_shared else None)
    if table.stated.curves or table.stated.pruned or roles.failures:
        _add_curves(traces, table, roles, positions, runs, started)
    if (
        not (options.fitness or objectives or has_no_settings)
        and names.key(roles.fitness) in names.FITNESS[-1]
    ):
        _check_own_fitness(traces, table.source, roles.fitness)
    if roles.run and any(trace.number is None for trace in traces) and all(run.label for run in runs):
        notes.append(f"Runs are numbered from 0 in the order {quoted(run.label or '' for run in runs)}.")
    is_design = bool(roles.repeats) and not roles.run and has_no_time(roles, table, rows)
    log = Log(
        table.source,
        positions.names,
        traces,
        fitness_name=roles.fitness,
        choices=positions.choices,
        booleans={title for title, name in positions.columns.items() if table.scalar(name).is_boolean},
        maximise=table.stated.maximise if roles.fitness in table.stated.fitness else None,
        bounds=dict(table.stated.bounds),
        blank_choice=table.stated.blank_choice,
        failures_are_plain=_failures_are_plain(table, roles, rows),
        tool=table.stated.tool,
        conditional=bool(table.stated.settings),
        notes=notes,
        lists=positions.lists,
        columns=positions.columns,
        ordered=positions.titles_of(roles.ordered),
        variable_notes=positions.notes,
        data="curve" if has_no_settings else "design" if is_design else None,
        coverage="best-of-generation" if has_no_settings else None,
        result_names=tuple(columns.results),
        folds=tuple(roles.folds),
        contexts=() if has_no_settings else positions.titles_of(columns.contexts),
        read_as=table_columns(table, roles, columns),
        sorted_as=_sorted_as(table, roles, runs),
        measure=None if objectives else named_measure(table, roles.fitness, rows),
    )
    if objectives:
        titles = roles.objectives if len(roles.objectives) > 1 else list(roles.objectives) * len(objectives)
        stated = [table.stated.maximise if title in table.stated.fitness else None for title in titles]
        state_objectives(log, objectives, stated)
    return log


def _results(table: Table, titles: Sequence[str], rows: Rows) -> Floats | None:
    return np.column_stack([table.scalar(name).numbers[rows] for name in titles]) if titles else None


def _sorted_as(table: Table, roles: Roles, runs: Sequence[RunRows]) -> int:
    """The order of the file's fitness, where a count or a date shows that its rows were moved."""
    column = table.columns[roles.fitness]
    if len(runs) != 1 or table.rows <= 5 or not isinstance(column, Column):
        return 0
    goes_back = np.diff(indices(runs[0].rows)) < 0
    return Shape.of(column).order if goes_back.mean() > 0.2 and not goes_back.all() else 0


def _tried(table: Table, roles: Roles, runs: list[RunRows], notes: list[str]) -> list[RunRows]:
    """Without the rows whose result says that they are still to be run."""
    column = table.columns[roles.fitness]
    if isinstance(column, ListColumn) or not names.UNTRIED & set(map(names.state, column.words)):
        return runs
    untried = [_in_state(table, roles.fitness, run.rows, names.UNTRIED) for run in runs]
    if waiting := sum(int(own.sum()) for own in untried):
        notes.append(f"{count(waiting, 'row')} had not been run yet, and {were(waiting)} left out.")
    return _without(table, runs, untried)


def _without(table: Table, runs: Sequence[RunRows], unfinished: Sequence[Bools]) -> list[RunRows]:
    """`unfinished` marks the rows of each run. A run with no other rows goes too."""
    kept = [
        RunRows(run.label, compact(indices(run.rows)[~own]))
        for run, own in zip(runs, unfinished, strict=True)
        if not own.all()
    ]
    if not kept:
        raise InputError(f"{table.source} has no finished trials. Export it again once some have finished.")
    return kept


def _places(table: Table, rows: Rows) -> Callable[[int], str]:
    bare = replace(table, columns={})  # so that the cells can be freed
    return lambda position: bare.place(row_at(rows, position))


def _trials(table: Table, name: str | None, rows: Rows) -> Floats | None:
    """The log's numbers for its rows, if they are a count and not a clock."""
    numbers = table.scalar(name).numbers[rows] if name else np.array([np.nan])
    is_count = (np.abs(numbers) < 1e9).all() and (numbers % 1 == 0).all() and (np.diff(numbers) > 0).all()
    return numbers if is_count else None


def _identify(trace: Trace, table: Table, roles: Roles, variables: Sequence[str], rows: Rows) -> None:
    """Gives the trials the numbers and names in columns that have no other use."""
    spare = {n: c for n, c in table.columns.items() if n not in variables and isinstance(c, Column)}
    if trace.trials is None:
        counters = (_trials(table, name, rows) for name in roles.rest if name in spare)
        # A clock also rises, but seldom by one.
        own = next((n for n in counters if n is not None and 2 * (np.diff(n) == 1).sum() >= len(n)), None)
        if own is not None and (own != np.arange(1, len(own) + 1)).any():
            trace.trials = own
    for column in (spare[name] for name in roles.naming if name in spare):
        codes, labels = column.labelled(rows)
        is_distinct = len(np.unique(codes[codes >= 0])) == (codes >= 0).sum() > len(codes) / 2
        if is_distinct and (column.words or trace.trials is None):
            texts = [labels[code] if code >= 0 else "" for code in codes.tolist()]
            trace.names = None if texts == [str(n) for n in range(1, len(texts) + 1)] else texts
            return


def _in_state(table: Table, name: str, rows: Rows, states: frozenset[str]) -> Bools:
    column = table.scalar(name)
    wanted = [code for code, word in enumerate(column.words) if names.state(word) in states]
    return np.isin(column.codes[rows], wanted)


def _add_curves(
    traces: list[Trace],
    table: Table,
    roles: Roles,
    positions: Positions,
    runs: list[RunRows],
    started: list[RunRows],
) -> None:
    """`started` are the runs with their unfinished trials too."""
    whole = (indices(run.rows) for run in started)
    for trace, run in zip(traces, runs, strict=True):
        own = indices(run.rows)
        every = next(rows for rows in whole if own[0] in rows)
        if trace.generation is None:
            add_curves(
                trace, table, roles.fitness, positions, own, every[_is_pruned(table, roles, every)], every
            )


def _is_pruned(table: Table, roles: Roles, rows: Rows) -> Bools:
    if roles.failures:
        return _in_state(table, roles.failures.column, rows, frozenset({PRUNED}))
    return np.isin(indices(rows), list(table.stated.pruned))


def _failures_are_plain(table: Table, roles: Roles, rows: Rows) -> bool:
    if roles.failures:
        return bool(_in_state(table, roles.failures.column, rows, roles.failures.failed).any())
    columns = [table.columns[title] for title in roles.objectives if len(roles.objectives) > 1]
    return all(
        column.filled(rows).any()
        and (isinstance(column, ListColumn) or all(map(_FAILURE.fullmatch, column.words)))
        for column in columns or [table.columns[roles.fitness]]
    )


def _finished(table: Table, roles: Roles, runs: list[RunRows], notes: list[str]) -> list[RunRows]:
    if not roles.failures and (table.stated.has_estimates or not table.stated.pruned):
        return runs
    left: Counter[str] = Counter()
    marks = []
    for run in runs:
        if roles.failures:
            column = table.scalar(roles.failures.column)
            unfinished = _in_state(table, roles.failures.column, run.rows, roles.failures.unfinished)
            left.update(names.state(column.words[code]) for code in column.codes[run.rows][unfinished])
        else:
            unfinished = _is_pruned(table, roles, run.rows)
            left.update([PRUNED] * int(unfinished.sum()))
        marks.append(unfinished)
    notes += left_out_notes(left)
    return _without(table, runs, marks)


def _scores(table: Table, roles: Roles, objectives: int, rows: Rows) -> Floats:
    if not objectives:
        scores = plain_numbers(table, roles.fitness, rows)
    elif len(roles.objectives) == 1 and isinstance(lists := table.columns[roles.objectives[0]], ListColumn):
        scores = lists.matrix(rows, objectives)
    else:
        scores = np.column_stack([plain_numbers(table, title, rows) for title in roles.objectives])
    if not roles.failures:
        return scores
    return np.where(_in_state(table, roles.failures.column, rows, roles.failures.failed), np.nan, scores.T).T


def plain_numbers(table: Table, title: str, rows: Rows) -> Floats:
    column = table.scalar(title)
    # A word such as "error" is a failed evaluation; one with digits is a number that must not be lost.
    mangled = [code for code, word in enumerate(column.words) if re.search(r"\d", word) and word[0] != "#"]
    mangled += [code for code, word in enumerate(column.words) if word.startswith("##")]
    if mangled and (wrong := np.isin(column.codes[rows], mangled)).any():
        row = row_at(rows, wrong.argmax())
        raise InputError(
            f"{table.place(row, title)} holds {column.text(row)!r}, which is not a plain number. "
            "Correct it, leave it blank if the evaluation failed, or give the decimal mark with --decimal."
        )
    return column.numbers[rows]


def _settle_clocks(traces: list[Trace], roles: Roles, options: ReadOptions, notes: list[str]) -> None:
    """Counters are not always what their names say."""
    spent = [trace.evaluations for trace in traces if trace.evaluations is not None]
    if roles.generation and any((np.diff(values) < 0).any() for values in spent):
        notes.append(f'"{roles.evaluations}" is not a running total, so it was not used.')
        spent = []
        for trace in traces:
            trace.evaluations = None
    if roles.generation is None:
        if (
            spent
            and not options.population
            and all(2 * len(np.unique(values)) <= len(values) for values in spent)
        ):
            notes.append(f'Rows with the same "{roles.evaluations}" were taken as one generation.')
            for trace in traces:
                trace.generation = trace.evaluations
    elif names.key(roles.generation) in names.STEP and not options.generation:
        steps = [trace.generation for trace in traces if trace.generation is not None]
        # The epochs of settings that stand still are stages of one test, and no evaluations of their own.
        is_training = names.key(roles.generation) in ("epoch", "step") and all(
            trace.x.size and is_constant(trace.x) for trace in traces
        )
        if not is_training and all((np.diff(values) > 0).all() for values in steps):
            # One row an iteration is how annealing, hill climbing and Bayesian search log each evaluation.
            notes.append(f'"{roles.generation}" has one row for each value, so it gives only their order.')
            for trace in traces:
                trace.trials = trace.generation if trace.trials is None else trace.trials
                trace.generation = None


def _check_own_fitness(traces: list[Trace], source: str, name: str) -> None:
    """A column of the best so far, beside the current position, would credit gains to the wrong moves."""
    tied = [trace.fitness[1:] == trace.fitness[:-1] for trace in traces]
    moved = [
        (trace.x[1:] != trace.x[:-1]).any(axis=1)[ties] for trace, ties in zip(traces, tied, strict=True)
    ]
    if (moves := np.concatenate(moved)).sum() >= 5 and moves.mean() > 0.9:
        raise InputError(
            f'{source}: "{name}" stands still while the variables move, so it seems to be the best so far. '
            f'Log each solution\'s own fitness, or give --fitness "{name}" if that is what it is.'
        )
