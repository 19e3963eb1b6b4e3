"""Dakota's tabular file: a count, an interface, the variables, and then the responses, objectives first."""

import re
from pathlib import Path

import numpy as np

from reportgen.core.errors import InputError
from reportgen.core.read_options import ReadOptions
from reportgen.core.shell import command_line
from reportgen.read import names
from reportgen.read.formats import csv
from reportgen.read.formats.base import Format
from reportgen.read.objectives import named_columns
from reportgen.read.parsing.responses import count_inputs
from reportgen.read.parsing.table import Table
from reportgen.read.parsing.text import first_lines
from reportgen.read.phrases import quoted
from reportgen.read.tools.base import Stated

_OBJECTIVE = re.compile(r"(?i)(obj_fn|response_fn|least_sq_term)(_\d+)?")
_CONSTRAINT = re.compile(r"(?i)nln_(in)?eq_con_\d+")
_SQUARES = "sum_of_squares"
_TOLERANCE = 1e-3  # of the size of an equality's larger values


def _recognises(path: Path, options: ReadOptions) -> bool:
    try:
        return first_lines(path, options.encoding, 1)[0].lstrip(' "').lower().startswith("%eval_id")
    except (InputError, UnicodeError):
        return False  # a binary format's file, or one that its reader will refuse


def _read(path: Path, options: ReadOptions) -> Table:
    table = csv.read_table(path, options)
    labels = [title for title in table.columns if names.key(title) == "interface"]
    titles = [title for title in list(table.columns)[1:] if title not in labels]
    named = _first_response(titles, options)
    if not named:
        example = f", as in --fitness {command_line([titles[-1]])}" if titles else ""
        raise InputError(
            f"{path.name} (from Dakota) does not say where its variables end and its responses begin, "
            f"among {quoted(titles)}. Name the first response with --fitness{example}."
        )
    start = named
    if not _OBJECTIVE.fullmatch(titles[named]):
        start = count_inputs(np.column_stack([table.numbers_in(title) for title in titles[:named]]))
    responses = titles[start:]
    table.notes.append(
        f'This is a Dakota file, whose responses were taken to start at "{responses[0]}". It does not give '
        "the limits of constraints."
    )
    objectives = tuple(filter(_OBJECTIVE.fullmatch, responses)) or (titles[named],)
    terms = [title for title in objectives if title.lower().startswith("least_sq_term")]
    if terms and not named_columns(options, terms):
        table.set_numbers(_SQUARES, np.sum([table.numbers_in(title) ** 2 for title in terms], axis=0))
        table.notes.append(f'"{_SQUARES}" is the unweighted sum of the squares of {quoted(terms)}.')
        objectives = (_SQUARES,)
    constraints = tuple(title for title in responses if title.lower().startswith("nln_ineq_con"))
    if not options.constraints:
        equalities = (title for title in responses if title.lower().startswith("nln_eq_con"))
        constraints += tuple(title for title in equalities if _as_inequality(table, title))
    table.stated = Stated(
        tool="Dakota",
        fitness=objectives,
        settings=tuple(titles[:start]),
        results=(*labels, *(title for title in responses if title not in (*objectives, *constraints))),
        constraints=constraints,
        maximise=False if objectives == (_SQUARES,) else None,
    )
    return table


def _as_inequality(table: Table, title: str) -> bool:
    """Rewrites an equality as its distance from 0, less a tolerance, unless it has another target."""
    distance = np.abs(table.numbers_in(title))
    known = distance[np.isfinite(distance)]
    tolerance = max(float(f"{_TOLERANCE * np.quantile(known, 0.9):.1g}"), 1e-6) if len(known) else 0.0
    if not (known <= tolerance).any():
        table.notes.append(
            f'The equality "{title}" never comes near 0, Dakota\'s usual target, and was not used.'
        )
        return False
    table.set_numbers(title, distance - tolerance)
    table.notes.append(
        f'The equality "{title}" was taken as met within {tolerance:g} of 0, and is given as its '
        "excess over that."
    )
    return True


def _first_response(titles: list[str], options: ReadOptions) -> int | None:
    given = named_columns(options, titles)
    sure = [index for index, title in enumerate(titles) if _OBJECTIVE.fullmatch(title) or title in given]
    # A name such as "cost" is a weaker sign than Dakota's own, since a variable may have it too.
    likely = [
        index
        for index, title in enumerate(titles)
        if index and any(names.key(title) in group for group in names.FITNESS)
    ]
    if not sure and not likely:
        return None
    constraints = [index for index, title in enumerate(titles) if _CONSTRAINT.fullmatch(title)]
    return min((sure or likely) + constraints)


FORMAT = Format(recognises=_recognises, read=_read)
