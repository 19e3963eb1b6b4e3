"""Curves whose names do not say which column is the fitness, though their course does."""

from dataclasses import replace

import numpy as np

from reportgen.core.read_options import ReadOptions
from reportgen.read import names
from reportgen.read.infer import meanings
from reportgen.read.infer.shapes import Shape, agreement, shapes_of
from reportgen.read.parsing.table import Table

_STEADY = 0.7  # a rank correlation with time
_PLAIN = 3.0  # standard errors
_MOST_CURVES, _ENOUGH_ROWS = 3, 50


def numbered_curve(table: Table, options: ReadOptions) -> ReadOptions:
    """The options that read a file without names as a curve, if it is one."""
    if not all(name.isdecimal() or name == "Unnamed: 0" for name in table.columns):
        return options
    if options.data not in (None, "curve") or options.variables or options.objectives or options.generation:
        return options
    shapes = shapes_of(table, table.columns)
    if len(table.columns) == 1 == len(shapes):
        return replace(options, data="curve", fitness=options.fitness or next(iter(shapes)))
    if len(shapes) < len(table.columns) or len(shapes) > 1 + _MOST_CURVES:
        return options
    (clock, time), *curves = shapes.items()
    steps = np.diff(time.values)
    # Seconds rise unevenly, unlike a swept setting. In a sorted front, the second column would be in order.
    is_elapsed = len(steps) >= _ENOUGH_ROWS and time.values[0] >= 0 and (steps > 0).all()
    is_elapsed = is_elapsed and not np.allclose(steps[1:] / steps[:-1], steps[1] / steps[0], rtol=0.05)
    if is_elapsed and len(curves) == 1 and not curves[0][1].order and options.fitness != clock:
        return replace(options, data="curve", generation=clock, fitness=curves[0][0])
    if not (time.values[0] % 1 == 0 and len(set(steps)) == 1 and steps[0] >= 1):
        return options
    leans = [shape.order or agreement(shape, time) for _, shape in curves]
    if min(leans) < _STEADY and max(leans) > -_STEADY:
        return options
    if leans[0] > 0 and any(len(set(np.diff(shape.values))) == 1 for _, shape in curves):
        return options  # a second count
    # The best of a generation lies beyond its mean and its worst.
    best = max(curves, key=lambda curve: np.sign(leans[0]) * curve[1].known.mean())[0]
    if len(curves) > 1 and leans[0] > 0 and not options.fitness:
        spans = [shape.levels for _, shape in curves]
        if max(span[0] for span in spans) > min(span[-1] for span in spans):
            return options  # not one measure: a clock also rises
    return replace(options, data="curve", generation=clock, fitness=options.fitness or best)


def state_logbook(table: Table, options: ReadOptions) -> None:
    """Beside a population's min and max, as in DEAP's logbook, the trend of its mean shows which counts."""
    clock = next((name for name in table.columns if names.key(name) in names.GENERATION | names.STEP), None)
    if not clock or table.stated.fitness or options.objectives:
        return
    found: dict[str, list[str]] = {}
    for name in table.columns:
        words = [word for word in meanings.split(name) if word not in ("fitness", "fit")]
        found.setdefault(" ".join(words), []).append(name)
    mean = found.get("avg") or found.get("mean") or found.get("average")
    if not (mean and "min" in found and "max" in found) or "best" in found or "" in found:
        return
    shapes = shapes_of(table, [clock, mean[0]])
    if len(shapes) < 2:
        return
    seen = _lean(shapes[mean[0]], shapes[clock])
    maximise = options.maximise if isinstance(options.maximise, bool) else seen > 0 if seen else None
    column = found["max" if maximise else "min"][0]
    if maximise is not None and options.fitness in (None, column):
        is_shown = options.maximise is None
        table.stated = replace(table.stated, fitness=(column,), maximise=maximise if is_shown else None)
        if is_shown:
            way, course = ("Higher", "rises") if maximise else ("Lower", "falls")
            table.notes.append(
                f'{way} was taken as better, since "{mean[0]}" {course} as the search goes on.'
            )


def _lean(shape: Shape, time: Shape) -> int:
    correlation = agreement(shape, time)
    sign = int(np.sign(correlation))
    # Selection soon leaves the first, random generation behind, even in a short run.
    has_left = len(shape.known) >= 5 and (sign * (shape.known[1:] - shape.known[0]) > 0).all()
    is_plain = abs(correlation) * np.sqrt(len(shape.known)) >= _PLAIN
    return sign if is_plain or (has_left and abs(correlation) >= _STEADY) else 0
