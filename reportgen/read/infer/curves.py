"""Tables of fitness over time, which hold no settings."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from reportgen.core.read_options import ReadOptions
from reportgen.read import names
from reportgen.read.infer import meanings
from reportgen.read.infer.reading import Roles
from reportgen.read.infer.readouts import are_readouts
from reportgen.read.infer.shapes import Shape, shapes_of
from reportgen.read.infer.timeline import RunRows, indices
from reportgen.read.infer.wide_results import A_RUN
from reportgen.read.logs import Log, NotALogError, Trace
from reportgen.read.parsing.columns import Column
from reportgen.read.parsing.table import Table
from reportgen.read.phrases import HOW_TO_RECORD

_FEWEST_POINTS = 3
_CHARTED = re.compile(r"(.+) - (.+)")  # a run and a measure, as Weights & Biases exports a chart
_CLOCKS = names.GENERATION | names.STEP | names.EVALUATIONS


def is_curve(
    table: Table, roles: Roles, variables: Sequence[str], runs: Sequence[RunRows], options: ReadOptions
) -> bool:
    """No setting varies, and the rows follow a clock. Without settings, any other table is refused."""
    if variables and (roles.ordered or roles.named):
        return False
    clock = roles.generation or roles.evaluations
    moments = [table.scalar(clock).numbers[run.rows] for run in runs] if clock else []
    is_single = all((np.diff(own) > 0).all() for own in moments)
    is_timed = bool(moments) and (is_single or max(len(np.unique(own)) for own in moments) >= _FEWEST_POINTS)
    if not clock and isinstance(fitness := table.columns[roles.fitness], Column):
        is_timed = options.data == "curve" or (
            len(runs) == 1 and not variables and Shape.of(fitness).order != 0
        )
    is_timed &= not roles.objectives and max(len(indices(run.rows)) for run in runs) >= _FEWEST_POINTS
    if variables:
        columns = (table.columns[name] for name in variables)
        is_still = all(isinstance(c, Column) and len(Shape.of(c).levels) < 2 for c in columns)
        may_report = is_single and not table.stated.settings and options.data is None
        return is_timed and (is_still or (may_report and are_readouts(table, variables)))
    if not is_timed:
        raise NotALogError(
            f"{table.source} holds fitness but no positions, so there are no variables to explain. "
            f"{HOW_TO_RECORD} If it does hold them, name their columns with --variables. "
            "If each row is an algorithm's final score, give --data final_results."
        )
    return True


def varying_amounts(table: Table, titles: Sequence[str]) -> list[str]:
    return [name for name, s in shapes_of(table, titles).items() if not s.is_text and len(s.levels) > 1]


def keep_best_of_generations(traces: Sequence[Trace], maximise: bool) -> bool:
    """Whether any generation had more than one row."""
    has_populations = False
    for trace in traces:
        if trace.generation is None or (np.diff(trace.generation) > 0).all():
            continue
        cost = np.nan_to_num(-trace.fitness if maximise else trace.fitness, nan=np.inf)
        violation = np.zeros(len(cost)) if trace.violation is None else np.maximum(trace.violation, 0)
        order = np.lexsort((cost, violation, trace.generation))
        firsts = np.unique(trace.generation[order], return_index=True)[1]
        trace.keep(np.isin(np.arange(len(cost)), order[firsts]))
        has_populations = True
    return has_populations


def side_by_side_curves(table: Table, path: Path | None, options: ReadOptions) -> list[Log]:
    """After a column of time, one for each run or algorithm."""
    titles = [name for name in table.columns if not name.endswith(("__MIN", "__MAX", "_step"))]
    columns = {name: column for name in titles if isinstance(column := table.columns[name], Column)}
    if options.fitness or options.objectives or options.variables or not 2 < len(columns) == len(titles):
        return []
    time, curves = columns[titles[0]].numbers, {name: columns[name] for name in titles[1:]}
    if table.rows < _FEWEST_POINTS or not (np.diff(time) > 0).all() or any(c.words for c in curves.values()):
        return []
    charted = [found for name in curves if (found := _CHARTED.fullmatch(name))]
    is_chart = len(charted) == len(curves) and len({found[2] for found in charted}) == 1
    are_runs = all(A_RUN.fullmatch(names.key(name)) for name in curves)
    if not (is_chart or are_runs or (names.key(titles[0]) in _CLOCKS and _are_rivals(curves))):
        return []
    labels = [found[1] for found in charted] if is_chart else list(curves)
    traces = {}
    for label, column in zip(labels, curves.values(), strict=True):
        if (known := np.isfinite(column.numbers)).any():
            traces[label] = Trace(np.empty((known.sum(), 0)), column.numbers[known], generation=time[known])
    groups = {None: list(traces.values())} if are_runs else {label: [t] for label, t in traces.items()}
    note = f'Each column is the curve of one {"run" if are_runs else "algorithm"}, over "{titles[0]}".'
    return [
        Log(
            table.source,
            (),
            own,
            path,
            algorithm=label,
            fitness_name=charted[0][2] if is_chart else "fitness",
            coverage="best-of-generation",
            data="curve",
            notes=[*table.notes, note],
        )
        for label, own in groups.items()
    ]


def _are_rivals(curves: dict[str, Column]) -> bool:
    """All improve steadily over one range, and none is named as a fitness, a statistic or a variable is."""
    keys = [names.key(name) for name in curves]
    is_named = any(
        names.is_known(name) or meanings.is_measure(name) or meanings.is_timer(name) for name in curves
    ) or any(names.STATISTIC.fullmatch(key) or names.NUMBERED.fullmatch(key) for key in keys)
    shapes = [Shape.of(column) for column in curves.values()]
    if is_named or {shape.order for shape in shapes} not in ({1}, {-1}):
        return False
    return bool(max(shape.levels[0] for shape in shapes) < min(shape.levels[-1] for shape in shapes))
