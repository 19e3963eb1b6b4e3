"""Finds the solutions in a call of an objective, and puts other solutions in their place."""

import inspect
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from numbers import Real
from typing import Any, Literal

import numpy as np

from reportgen.core.errors import InputError

Form = Literal["one", "rows", "columns", "mapping", "arguments"]
# Hyperopt counts a loss only under "ok". The first four are its other statuses.
_NO_RESULT = ("fail", "new", "running", "suspended", "failed", "error", "crashed", "timeout")
_FITNESS_KEYS = ("loss", "objective")  # Hyperopt's and DeepHyper's


def is_sequence(value: object) -> bool:
    return isinstance(value, list | tuple) or bool(getattr(value, "ndim", 0))


def copied(value: Any) -> Any:
    """Copies containers only: a choice may be any object, even one that cannot be copied."""
    if isinstance(value, Mapping):
        return {key: copied(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return (tuple if isinstance(value, tuple) else list)(map(copied, value))
    if hasattr(value, "detach"):  # a torch tensor
        value = value.detach().cpu().numpy()
    if isinstance(value, np.ma.MaskedArray) and np.ma.is_masked(value):
        value = np.where(value.mask, np.nan, value.data)
    return np.array(value) if is_sequence(value) or isinstance(value, np.ndarray) else value


def leaves(value: Any, name: str = "") -> Iterator[tuple[str, Any]]:
    """Each plain value with its name: `x1` in a bare array, `rate`, `layer.size` or `weights2` by key."""
    if isinstance(value, Mapping):
        for key, item in value.items():
            yield from leaves(item, f"{name}.{key}" if name else str(key))
    elif is_sequence(value):
        items = value.ravel().tolist() if isinstance(value, np.ndarray) else value
        for number, item in enumerate(items, 1):
            place = f"{name or 'x'}{number}"
            if type(item) is float:
                yield place, item
            else:
                yield from leaves(item, f"{place}_" if is_sequence(item) else place)
    else:
        yield name or "x1", value.item() if isinstance(value, np.generic | np.ndarray) else value


def refilled(example: Any, values: Iterator[Any]) -> Any:
    """A solution built like `example`, whose leaves are `values`."""
    if isinstance(example, Mapping):
        return {key: refilled(item, values) for key, item in example.items()}
    if isinstance(example, list | tuple):
        return type(example)([refilled(item, values) for item in example])
    if isinstance(example, np.ndarray):
        items = [refilled(item, values) for item in example.ravel().tolist()]
        is_float = example.dtype.kind == "f"
        kind = example.dtype if is_float or example.dtype == object else None
        return np.array(items, kind).reshape(example.shape)
    value = next(values)
    if isinstance(example, int | np.integer | np.bool_) and isinstance(value, float) and value.is_integer():
        return type(example)(value)
    return value


def plain(value: Any) -> float | str:
    """A number, or else a label that is the same in every process."""
    if isinstance(value, Real):
        return value if isinstance(value, bool) else float(value)
    return str(getattr(value, "__name__", value))


@dataclass(frozen=True)
class Call:
    """A copy of what was being optimised, and the arguments around it."""

    x: Any
    before: tuple[Any, ...] = ()
    after: tuple[Any, ...] = ()
    keywords: Mapping[str, Any] | None = None
    positional: int | None = None  # set if `x` is the arguments by name: how many went by position

    def apply(self, function: Callable[..., Any], x: Any) -> Any:
        if self.positional is None:
            return function(*self.before, x, *self.after, **(self.keywords or {}))
        items = list(x.items())
        return function(*(value for _, value in items[: self.positional]), **dict(items[self.positional :]))


def parse(args: tuple[Any, ...], kwargs: dict[str, Any], parameters: list[str]) -> Call:
    """`parameters` are the names of the function's positional parameters."""
    if len(args) == 3 and any(base.__module__.startswith("pygad") for base in type(args[0]).__mro__):
        return Call(copied(args[1]), args[:1], args[2:], kwargs)
    if args and (is_sequence(args[0]) or isinstance(args[0], Mapping)):
        return Call(copied(args[0]), (), args[1:], kwargs)
    if not (args or kwargs) or (args and type(args[0]).__module__.startswith("optuna")):
        raise InputError(
            "watch(): the call holds no solution. Pass numbers, an array or a dictionary first; with Optuna, "
            "pass callbacks=[recorder.optuna()] instead."
        )
    names = [*parameters, *(f"x{number + 1}" for number in range(len(parameters), len(args)))]
    return Call(copied(dict(zip(names, args, strict=False)) | kwargs), positional=len(args))


def _is_failure(value: Any) -> bool:
    if isinstance(value, Mapping):
        return str(value.get("status")).lower() in _NO_RESULT
    if isinstance(value, str):
        return value.startswith("F")  # DeepHyper's mark
    if isinstance(value, float | np.floating):
        return not np.isfinite(value)
    return value is None or value is np.ma.masked or isinstance(value, Exception)


def _score(value: Any) -> Any:
    """What is left without Hyperopt's or DeepHyper's dictionary, a gradient or SMAC's notes; or None."""
    if isinstance(value, Mapping) and not _is_failure(value):
        value = value.get("loss", value.get("objective", value))
    if isinstance(value, tuple) and any(is_sequence(item) or isinstance(item, Mapping) for item in value[1:]):
        value = value[0]
    return None if _is_failure(value) else value


def outputs(result: Any) -> list[dict[str, float]]:
    """For each solution, the numbers in a returned dictionary, apart from a tool's own fitness."""
    if not isinstance(result, Mapping) or _is_failure(result):
        return []
    columns = {}
    for name, value in result.items():
        with suppress(TypeError, ValueError):
            array = np.asarray(copied(value))
            if name not in _FITNESS_KEYS and array.dtype.kind in "biuf" and array.ndim <= 1:
                columns[str(name)] = array.astype(np.float64).ravel().tolist()
    rows = min(map(len, columns.values()), default=0)  # a longer array is a curve or a field
    return [{name: own[row] for name, own in columns.items() if len(own) == rows} for row in range(rows)]


def names_no_fitness(result: Any) -> bool:
    return isinstance(result, Mapping) and not any(key in result for key in _FITNESS_KEYS)


def scores(result: Any, objectives: Sequence[str] = ()) -> list[Any] | None:
    """Each solution's fitness, or its objectives. None if the whole call failed."""
    if objectives:
        return _several_scores(result, objectives)
    if (value := _score(result)) is None:
        return None
    try:
        array = np.asarray(copied(list(map(_score, value)) if isinstance(value, list) else value))
        if array.dtype.kind in "USc":
            raise TypeError
        return list(array.astype(np.float64).ravel().tolist())
    except (TypeError, ValueError):
        raise InputError(
            f"watch(): the objective returned {repr(result)[:80]}. Return a real number for each solution."
        ) from None


def _several_scores(result: Any, objectives: Sequence[str]) -> list[Any] | None:
    """A tuple, or a dictionary by name, has an item for each objective; a table a row for each solution."""
    value, width = copied(result), len(objectives)
    if isinstance(value, tuple) and len(value) == 2 and isinstance(value[1], Mapping):  # SMAC's notes
        value = value[0]
    if isinstance(value, Mapping) and "objective" in value and "objective" not in objectives:  # DeepHyper's
        value = value["objective"]
    if _is_failure(value):
        return None
    if isinstance(value, Mapping) and set(objectives) <= set(value):
        value = tuple(value[name] for name in objectives)
    if isinstance(value, list | tuple):
        blank = [None] * width if isinstance(value, list) and any(map(is_sequence, value)) else None
        value = type(value)(blank if _is_failure(item) else item for item in value)
    with suppress(TypeError, ValueError):
        array = np.asarray(value)
        if array.dtype.kind not in "USc":
            array = array.astype(np.float64)
            if not array.ndim and not np.isfinite(array):  # one NaN stands for them all
                array = np.full(width, np.nan)
            array = np.atleast_2d(array.T if isinstance(value, tuple) else array)
            if array.shape[1:] == (width,):
                return list(array.tolist())
    raise InputError(
        f"watch(): the objective returned {repr(result)[:80]}, but the recorder has {width} objectives. "
        "Return a real number for each, in their order, and for a batch a row for each solution."
    )


def form_of(call: Call, values: int | None, last: Form | None) -> Form:
    """How the call holds its solutions. `values` is how many came back, or None if it raised."""
    x = call.x
    is_table = is_sequence(x) and len(x) > 0 and (is_sequence(x[0]) or isinstance(x[0], Mapping))
    if values == 1 or (values is None and (not is_table or last == "one")):
        if call.positional is not None:
            return "arguments"
        return "mapping" if isinstance(x, Mapping) else "one"
    if is_table:
        by_row = values in (None, len(x))
        by_column = isinstance(x, np.ndarray) and x.ndim == 2 and values in (None, x.shape[1])
        if by_row and by_column:
            return last if last in ("rows", "columns") else "columns" if _called_by_scipy() else "rows"
        if by_row or by_column:
            return "rows" if by_row else "columns"
    raise InputError(
        f"watch(): the objective returned {values} numbers, which is not one for each solution. If these are "
        "several objectives, name them with Recorder(objectives=[...]). Otherwise return only the value to "
        "explain, and give a batch a row for each solution."
    )


def _called_by_scipy() -> bool:
    """A square batch does not show its orientation, and only SciPy puts solutions in columns."""
    frame = inspect.currentframe()
    while frame and frame.f_globals.get("__name__") != "scipy.optimize._differentialevolution":
        frame = frame.f_back
    return frame is not None


def solutions(x: Any, form: Form) -> list[Any]:
    return list(x.T) if form == "columns" else list(x) if form == "rows" else [x]
