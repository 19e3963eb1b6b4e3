"""Positions and fitness given as arrays, or as lists of arrays of unequal length."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from reportgen.core.arrays import Floats
from reportgen.core.errors import InputError
from reportgen.core.read_options import ReadOptions
from reportgen.core.words import count
from reportgen.read.limits import check_size, check_variables
from reportgen.read.logs import Log, Trace
from reportgen.read.objectives import bare_names, check_objectives, state_objectives

_SOURCE = "the arrays"
_SHAPES = "(evaluations, d), (generations, population, d) or (runs, generations, population, d)"


def as_floats(values: object, what: str) -> Floats:
    """A float64 copy."""
    try:
        if np.iscomplexobj(np.asarray(values)):
            raise TypeError
        return np.array(values, dtype=np.float64, order="C")
    except (TypeError, ValueError):
        raise InputError(f"{what} must hold only real numbers, in rows of equal length.") from None


def one_each(values: object, rows: int, what: str, remedy: str = "Give one for each.") -> Floats:
    """One number for each solution, from a flat array or a column."""
    array = as_floats(values, what)
    if array.ndim == 2 and len(array) == rows and array.shape[1] > 1:
        raise InputError(f"{what} has {array.shape[1]} values for each solution. {remedy}")
    if array.size != rows or array.squeeze().ndim > 1:
        raise InputError(
            f"{what} has shape {array.shape}, but x has {count(rows, 'solution')}. Give one for each."
        )
    return array.reshape(rows)


def scores_of(values: object, rows: int, objectives: Sequence[str], what: str, taker: str) -> Floats:
    """A number for each solution, or a row of them if there are several objectives."""
    if not objectives:
        remedy = f"If these are several objectives, name them, as in {taker}objectives=['cost', 'mass'])."
        return one_each(values, rows, what, remedy)
    array = np.atleast_2d(as_floats(values, what))
    if array.shape != (rows, len(objectives)):
        raise InputError(
            f"{what} has shape {np.shape(np.asarray(values))}, but there are {len(objectives)} objectives "
            f"and x has {count(rows, 'solution')}. Give a row for each solution, with a value for each "
            "objective."
        )
    return array


def check_names(names: Sequence[str], width: int) -> tuple[str, ...]:
    if isinstance(names, str) or len(names) != width:
        raise InputError(
            f"x has {count(width, 'variable')}, so it needs a list of as many names, not {names!r}."
        )
    titles = tuple(str(name) for name in names)
    if len(set(titles)) < width or not all(title.strip() for title in titles):
        raise InputError(f"Every variable needs a name of its own, but the names are {titles!r}.")
    return titles


def array_log(x: Any, fitness: Any, names: Sequence[str] | None, options: ReadOptions) -> Log:
    objectives = bare_names(options)
    if len(objectives) == 1:
        raise InputError("explain: objectives has one name. Name at least two, or leave it out for one.")
    check_objectives(objectives, _SOURCE)
    if objectives and set(objectives) <= set(getattr(fitness, "columns", ())):
        fitness = np.column_stack([fitness[name] for name in objectives])
    if names is None and hasattr(x, "columns") and all(isinstance(name, str) for name in x.columns):
        names = list(x.columns)
    depth = _depth(x)
    if depth == 2:
        traces, read = (
            [Trace.of(*_block(x, fitness, objectives, ""))],
            "one run with a row for each evaluation",
        )
    elif depth == 3:
        traces, read = [_run(x, fitness, objectives, "")], "one run, by generation, solution and variable"
    elif depth == 4:
        traces = [_run(*run, objectives, f"[{index}]") for index, run in enumerate(_paired(x, fitness, ""))]
        read = "runs, by generation, solution and variable"
    else:
        raise InputError(f"x must be shaped {_SHAPES}, and must not be empty.")
    width = _one_width([trace.x for trace in traces], "")
    check_size(_SOURCE, sum(len(trace.x) for trace in traces), width)
    titles = [f"x{number}" for number in range(1, width + 1)] if names is None else names
    log = Log(_SOURCE, check_names(titles, width), traces, notes=[f"x was read as {read}."])
    log.is_minimised_by_default = True
    if objectives:
        state_objectives(log, objectives, [None] * len(objectives))
    return log


def _depth(values: Any) -> int:
    if getattr(values, "dtype", None) != np.dtype(object) and hasattr(values, "shape"):
        return len(values.shape) if all(values.shape) else 0
    if isinstance(values, str | dict) or not hasattr(values, "__len__") or not len(values):
        return 0
    return 1 + _depth(next(iter(values)))


def _paired(x: Any, fitness: Any, at: str) -> list[tuple[Any, Any]]:
    if not _depth(x) or not _depth(fitness) or len(x) != len(fitness):
        raise InputError(
            f"x{at} and fitness{at} need one length, above 0. Shape fitness like x without its last axis."
        )
    return list(zip(x, fitness, strict=True))


def _block(x: Any, fitness: Any, objectives: Sequence[str], at: str) -> tuple[Floats, Floats]:
    positions = as_floats(x, f"x{at}")
    if positions.ndim != 2 or not positions.size:
        raise InputError(f"x{at} has shape {positions.shape}. It needs a row for each solution.")
    check_variables(_SOURCE, positions.shape[1])
    return positions, scores_of(fitness, len(positions), objectives, f"fitness{at}", "explain(x, fitness, ")


def _run(x: Any, fitness: Any, objectives: Sequence[str], at: str) -> Trace:
    blocks = [
        _block(*pair, objectives, f"{at}[{index}]") for index, pair in enumerate(_paired(x, fitness, at))
    ]
    positions, scores = zip(*blocks, strict=True)
    _one_width(positions, at)
    trace = Trace.of(np.concatenate(positions), np.concatenate(scores))
    trace.generation = np.repeat(np.arange(len(blocks), dtype=np.float64), [len(block) for block in scores])
    return trace


def _one_width(blocks: Sequence[Floats], at: str) -> int:
    width = int(blocks[0].shape[1])
    for index, block in enumerate(blocks):
        if block.shape[1] != width:
            raise InputError(
                f"x{at}[{index}] has {count(block.shape[1], 'variable')}, but x{at}[0] has {width}. Every "
                "solution needs the same variables."
            )
    return width
