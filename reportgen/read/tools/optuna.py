"""Optuna's `trials_dataframe()`. Its `number` and `state` are common names, which the inference knows."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from reportgen.core.read_options import ReadOptions
from reportgen.read import names
from reportgen.read.durations import DURATION
from reportgen.read.tools.base import Amendable, Stated, Tool

_SETTING = re.compile(r"(?i)^params[_ ](?=.)")
_VALUE = re.compile(r"(?i)values?(_|$)")
_KEY = re.compile(r"""['"]([^'"]+)['"]: """)  # of a dictionary, as Python or JSON prints it
_METRIC = re.compile(r"(?i)values_(?!\d+$)(.+)")
_REPORT = re.compile(r"intermediate_values_(\d+)")
_CONSTRAINT = re.compile(r"(?i)system[_ ]attrs[_ ]constraints(?::(.+))?")


def constraint_name(title: str) -> str:
    """A column's title without Optuna's marker."""
    found = _CONSTRAINT.fullmatch(title)
    return (found[1] or "constraints") if found else title


def objective_name(title: str) -> str:
    """The metric's name, if the study gave it one."""
    found = _METRIC.fullmatch(title)
    return found[1] if found else title


def _states(titles: Sequence[str]) -> Stated | None:
    settings = tuple(filter(_SETTING.match, titles))
    constraints = tuple(title for title in titles if names.key(title).startswith("systemattrsconstraints"))
    if not settings:
        # The user may have renamed the settings.
        return Stated(constraints=constraints) if constraints else None
    return Stated(
        tool="Optuna",
        fitness=tuple(filter(_VALUE.match, titles)),
        objectives=tuple(title for title in titles if title.lower().startswith("values_")),
        settings=settings,
        constraints=constraints,
        blank_choice="Optuna also writes the choice None as a blank.",
        results=tuple(title for title in titles if title.casefold() == DURATION),
        amend=_amend,
    )


def are_listed(enqueued: Sequence[bool]) -> bool:
    """Most trials were enqueued, so the first is only the head of a list."""
    return 2 * sum(enqueued) > len(enqueued)


def _amend(table: Amendable, options: ReadOptions) -> None:
    _sum_named_constraints(table, options)
    _gather_reports(table)
    title = next((title for title in table.titles if names.key(title) == "systemattrsfixedparams"), None)
    if not title or are_listed(table.filled(title).tolist()):
        return
    for row in np.flatnonzero(table.numbers_in("number") == 0).tolist():
        fixed = set(_KEY.findall(table.texts_in(title)[row] or ""))
        if fixed >= {_SETTING.sub("", name) for name in table.stated.settings if table.filled(name)[row]}:
            table.stated = replace(table.stated, baseline=row)


def _gather_reports(table: Amendable) -> None:
    """With `attrs=("intermediate_values", ...)` there is a column for each step."""
    curves: list[dict[float, float]] = [{} for _ in range(table.rows)]
    for found in filter(None, map(_REPORT.fullmatch, table.titles)):
        values = table.numbers_in(found[0])
        for row in np.flatnonzero(~np.isnan(values)).tolist():
            curves[row][float(found[1])] = values[row]
        table.drop(found[0])
    if any(curves):
        table.stated = replace(table.stated, curves=dict.fromkeys(table.stated.fitness, curves))


def _sum_named_constraints(table: Amendable, options: ReadOptions) -> None:
    """A constraint that a trial never set is blank, and Optuna takes it as met."""
    values = np.array([table.numbers_in(title) for title in table.stated.constraints if ":" in title])
    is_ours = not (options.constraints or options.violation or "violation" in table.titles)
    if is_ours and np.isnan(values).any() and not set(options.ignore) & set(table.stated.constraints):
        table.set_numbers("violation", np.nansum(np.maximum(values, 0), axis=0))
        table.stated = replace(table.stated, optional=table.stated.constraints)


TOOL = Tool(_states, marker=_SETTING)
