"""A table's constraints, from a column for each, a list in a cell, their sum, or a flag."""

import re
from collections.abc import Sequence

import numpy as np

from reportgen.core.arrays import Floats
from reportgen.core.constraints import by_name, numbered, summed
from reportgen.core.errors import InputError
from reportgen.read import names
from reportgen.read.infer.timeline import row_at
from reportgen.read.parsing.columns import ListColumn, Rows
from reportgen.read.parsing.table import Table
from reportgen.read.tools.optuna import constraint_name

_SINGLE = re.compile(r"(g|constr|cons|con|ineq)\d+|.*constraint.*")
_PRINTED = 1e-3  # the share by which rounding may set a sum apart from its parts


def parts_of(table: Table, violation: str, titles: Sequence[str]) -> list[str]:
    """The columns that look like constraints, if they add up to the violation, which settles their sign."""
    found = [
        title
        for title in titles
        if _SINGLE.fullmatch(key := names.key(title))
        and "violation" not in key
        and title not in table.stated.settings
    ]
    rows = slice(0, table.rows)
    try:
        parts = [_values(table, title, rows) for title in found]
        total = summed(_values(table, violation, rows))
    except InputError:
        return []  # nobody asked for these columns, so their faults stop nothing
    is_telling = (total > 0).any() or set(found) <= set(table.stated.optional)
    return found if parts and is_telling and _add_up(np.hstack(parts), total) else []


def _add_up(parts: Floats, total: Floats) -> bool:
    own = summed(parts)
    known = np.isfinite(own) & np.isfinite(total)
    return bool(known.any()) and np.allclose(own[known], total[known], rtol=_PRINTED, atol=1e-9)


def read_constraints(
    table: Table, singles: Sequence[str], violation: str | None, rows: Rows
) -> tuple[Floats | None, dict[str, Floats]]:
    """The summed violation, and each constraint's values by its name."""
    parts = [_values(table, title, rows) for title in singles]
    total = summed(_values(table, violation, rows)) if violation else None
    if not parts:
        return total, {}
    values = np.hstack(parts)
    if total is None:
        total = summed(values)
    elif not np.isnan(values).all() and not _add_up(values, total):
        total = total + summed(values)  # it sums other constraints
    if np.isnan(values).all():
        return total, {}
    called = [
        name
        for title, part in zip(singles, parts, strict=True)
        for name in _names(table, title, part.shape[1])
    ]
    return total, by_name(values, called if len(set(called)) == len(called) else ())


def _names(table: Table, title: str, width: int) -> Sequence[str]:
    name = constraint_name(title)
    if name == "constraints":
        return numbered(width)
    if isinstance(table.columns[title], ListColumn):
        return [f"{name} {number}" for number in range(1, width + 1)]
    return [name]


def _values(table: Table, title: str, rows: Rows) -> Floats:
    cells = table.columns[title]
    if isinstance(cells, ListColumn):
        lengths = cells.lengths(rows)
        if len(set(lengths[lengths > 0].tolist())) > 1:
            raise InputError(
                f'{table.source}: the lists in "{title}" differ in length. Give each row every constraint.'
            )
        return cells.matrix(rows, max(1, int(lengths.max())))
    if (wordy := cells.codes[rows] >= 0).any():
        row = row_at(rows, wordy.argmax())
        raise InputError(
            f"{table.place(row, title)} holds {cells.text(row)!r}. A constraint must be a number."
        )
    return cells.numbers[rows][:, None]


def read_flag(table: Table, title: str, rows: Rows) -> Floats:
    """A violation of 1 where the column says that a solution is not feasible."""
    codes, labels = table.scalar(title).labelled(rows)
    meanings = {"1": 0.0, "yes": 0.0, "y": 0.0, "0": 1.0, "no": 1.0, "n": 1.0}
    if odd := [label for label in labels if label.casefold() not in meanings]:
        raise InputError(
            f'{table.source}: column "{title}" holds {odd[0]!r}, not true or false. Correct it, or '
            "leave the column out with --ignore."
        )
    return np.array([*(meanings[label.casefold()] for label in labels), np.nan])[codes]
