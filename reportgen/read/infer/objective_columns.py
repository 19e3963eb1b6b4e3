"""A table's several objectives, from a column for each or a list in each cell."""

from collections.abc import Sequence

import numpy as np

from reportgen.core.arrays import Floats
from reportgen.core.errors import InputError
from reportgen.core.read_options import ReadOptions
from reportgen.read import names
from reportgen.read.logs import NotALogError
from reportgen.read.objectives import bare_names, check_objectives, named_columns, numbered_objectives
from reportgen.read.parsing.columns import ListColumn, Rows
from reportgen.read.parsing.table import Table
from reportgen.read.phrases import quoted
from reportgen.read.tools import lookup
from reportgen.read.tools.optuna import objective_name

_LISTS = names.FITNESS[0] | names.words("objectives values f fitnesses costs")


def objective_columns(table: Table, options: ReadOptions) -> list[str]:
    """Those that the user names, or that the tool states. A lone one holds lists."""
    titles = list(table.columns)
    lists = [t for t in titles if isinstance(table.columns[t], ListColumn) and names.key(t) in _LISTS]
    if not options.objectives:
        stated = [] if options.fitness else table.stated.objectives
        ignored = [lookup.matching(name, titles) for name in options.ignore]
        found = [title for title in stated if title not in ignored]
        if len(found) < 2:
            return [title for title in found if title in lists]
        check_objectives(found, table.source)
        return found
    metrics = {objective_name(title): title for title in table.stated.objectives}
    wanted = [name if name in titles else metrics.get(name, name) for name in bare_names(options, titles)]
    if not named_columns(options, [*titles, *metrics]):
        if len(lists) == 1 and len(wanted) > 1:
            return lists  # the names are for the lists' items
        if not any(map(names.is_known, titles)):
            raise NotALogError(
                f"{table.source} has no column {wanted[0]!r}, which --objectives names. It has "
                f"{quoted(titles)}."
            )
    found = [lookup.find(name, titles, table.source, "--objectives") for name in wanted]
    if len(found) > 1 or not isinstance(table.columns[found[0]], ListColumn):
        check_objectives(found, table.source)
    if empty := [title for title in found if not table.columns[title].filled().any()]:
        raise InputError(f'{table.source}: column "{empty[0]}" is empty. Leave it out of --objectives.')
    return found


def objective_names(table: Table, columns: Sequence[str], rows: Rows, options: ReadOptions) -> list[str]:
    """None for a pair with one objective, in an export that also holds pairs with several."""
    cells = table.columns[columns[0]] if len(columns) == 1 else None
    if not isinstance(cells, ListColumn):
        short = [objective_name(title) if title in table.stated.objectives else title for title in columns]
        return short if len(set(short)) == len(short) else list(columns)
    widths = set(np.unique(cells.lengths(rows)).tolist()) - {0}
    if not widths and "fitness" in table.columns:
        return []
    if len(widths) != 1 or widths == {1}:
        raise InputError(
            f'{table.source}: the lists in "{columns[0]}" must all hold the same number of objectives, and '
            "at least two. Leave a cell blank where the evaluation failed."
        )
    width = widths.pop()
    called = bare_names(options) if len(options.objectives) > 1 else list(numbered_objectives(width))
    if len(called) != width:
        raise InputError(
            f'{table.source}: the lists in "{columns[0]}" hold {width} objectives, but --objectives has '
            f"{len(called)} names. Give one for each, in their order."
        )
    check_objectives(called, table.source)
    return called


def leading_values(table: Table, title: str) -> Floats:
    """A column's numbers, or the first of each of its lists."""
    cells = table.columns[title]
    if not isinstance(cells, ListColumn):
        return cells.numbers
    return np.where(cells.filled(), np.append(cells.values, np.nan)[cells.offsets[:-1]], np.nan)
