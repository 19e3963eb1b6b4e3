"""The rows that have the settings which --baseline spells out, as in lr=0.01,depth=3."""

import math
import re
from collections.abc import Sequence

import numpy as np

from reportgen.core.arrays import Bools, Floats
from reportgen.core.errors import InputError
from reportgen.core.runs import Run
from reportgen.core.variables import Variable
from reportgen.read.phrases import quoted
from reportgen.read.tools import lookup

_WORDS = {"true": 1.0, "false": 0.0, "": math.nan, "none": math.nan, "blank": math.nan}
_ROUNDING = 1e-6  # as of a value that was kept in single precision


def rows_with(text: str, runs: Sequence[Run], variables: Sequence[Variable], where: str) -> list[Bools]:
    """For each run. Settings may be left out while those that are given leave one design."""
    titles, x = [variable.name for variable in variables], np.vstack([run.x for run in runs]).astype(float)
    rows = np.ones(len(x), bool)
    for part in re.split(r",(?=[^,=]*=)", text):  # a value may hold commas
        name, _, value = (piece.strip() for piece in part.partition("="))
        j = titles.index(lookup.find(name, titles, where, "--baseline"))
        matching = rows & _has(x[:, j], variables[j], value)
        if not matching.any():
            beside = "" if rows.all() else "Beside the settings before it, "
            tried = _tried(x[rows, j], variables[j], value)
            raise InputError(
                f"{where} has no trial with {text}, which --baseline names. {beside}{titles[j]} was "
                f"tried at {tried}. Give settings that were tried, or a trial's number."
            )
        rows = matching
    own = np.nan_to_num(x[rows], nan=np.inf)
    if differing := [
        title for title, values in zip(titles, own.T, strict=True) if (values != values[0]).any()
    ]:
        raise InputError(
            f"{where}: trials with {text} differ in {quoted(differing)}. Add that to --baseline."
        )
    return np.split(rows, np.cumsum([len(run.x) for run in runs])[:-1])


def _number(text: str) -> float | None:
    try:
        return float(text)
    except ValueError:
        return _WORDS.get(text.casefold())


def _has(values: Floats, variable: Variable, text: str) -> Bools:
    number = _number(text)
    if text in variable.choices:
        return np.asarray(values == variable.choices.index(text))
    if number is not None and math.isnan(number) and np.isnan(values).any():
        return np.isnan(values)
    if variable.choices:
        alike = [
            place
            for place, choice in enumerate(variable.choices)
            if choice.casefold() == text.casefold() or (number is not None and _number(choice) == number)
        ]
        return np.isin(values, alike)
    if number is None:
        return np.zeros(len(values), bool)
    is_rounded = variable.kind == "real" and not (values == number).any()
    return np.isclose(values, number, rtol=_ROUNDING * is_rounded, atol=0)


def _tried(values: Floats, variable: Variable, text: str) -> str:
    """The five nearest."""
    levels = np.unique(values[~np.isnan(values)])
    near = np.sort(levels[np.argsort(np.abs(levels - (_number(text) or 0)), kind="stable")[:5]])
    shown = [variable.choices[int(level)] if variable.choices else f"{level:.8g}" for level in near]
    return (", ".join(shown) or "no value") + " and others" * (len(levels) > len(near))
