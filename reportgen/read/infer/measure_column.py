"""Finds the measure behind a fitness that is only called "value", where a column of text names it."""

import numpy as np

from reportgen.read import names
from reportgen.read.infer.meanings import direction_in, split
from reportgen.read.parsing.columns import Column, Rows
from reportgen.read.parsing.table import Table

_EMPTY = names.words("value metric score result objective fitness measure target best final mean val test cv")
_NAMING = names.words("metric scoring scorer measure monitor objective")
_FILLERS = names.words("name key used type main primary target eval evaluation optimized optimised score")
_OF_TRAINING = names.words("objective eval")  # a booster's own loss, which need not be what was scored


def named_measure(table: Table, fitness: str, rows: Rows) -> tuple[str, bool] | None:
    """The column, and whether its measure is maximised. None where columns or the results' sign disagree."""
    scores = table.columns[fitness]
    if not isinstance(scores, Column) or not set(split(fitness)) <= _EMPTY:
        return None
    values, found = scores.numbers[rows], []
    for title, column in table.columns.items():
        words = set(split(title))
        if not (isinstance(column, Column) and words & _NAMING and words <= _NAMING | _FILLERS):
            continue
        codes = np.unique(column.codes[rows][column.filled(rows)])
        if len(codes) != 1 or codes[0] < 0 or title in table.stated.settings:
            continue
        measure = column.words[codes[0]]
        sign, is_firm = (1, True) if measure.casefold() == "f1" else direction_in(measure)
        is_negated = bool({"neg", "negative"}.intersection(split(measure))) and sign > 0
        is_turned = (values > 0).any() if is_negated else (values < 0).any() and not (values > 0).any()
        is_training = sign < 0 and words & _OF_TRAINING and "score" in split(fitness)
        if is_firm and not is_turned and not is_training:
            found.append((title, sign > 0))
    return found[0] if len({maximise for _, maximise in found}) == 1 else None
