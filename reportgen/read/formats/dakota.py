"""Dakota's tabular file: a count, an interface, the variables, and then the responses, objectives first."""

import re
from pathlib import Path

from reportgen.core.errors import InputError
from reportgen.core.read_options import ReadOptions
from reportgen.core.shell import command_line
from reportgen.read import names
from reportgen.read.formats import csv
from reportgen.read.formats.base import Format
from reportgen.read.objectives import named_columns
from reportgen.read.parsing.table import Table
from reportgen.read.parsing.text import first_lines
from reportgen.read.phrases import quoted
from reportgen.read.tools.base import Stated

_OBJECTIVE = re.compile(r"(?i)(obj_fn|response_fn|least_sq_term)(_\d+)?")
_CONSTRAINT = re.compile(r"(?i)nln_(in)?eq_con_\d+")


def _recognises(path: Path, options: ReadOptions) -> bool:
    try:
        return first_lines(path, options.encoding, 1)[0].lstrip(' "').lower().startswith("%eval_id")
    except (InputError, UnicodeError):
        return False  # a binary format's file, or one that its reader will refuse


def _read(path: Path, options: ReadOptions) -> Table:
    table = csv.read_table(path, options)
    labels = [title for title in table.columns if names.key(title) == "interface"]
    titles = [title for title in list(table.columns)[1:] if title not in labels]
    start = _first_response(titles, options)
    if not start:
        example = f", as in --fitness {command_line([titles[-1]])}" if titles else ""
        raise InputError(
            f"{path.name} (from Dakota) does not say where its variables end and its responses begin, "
            f"among {quoted(titles)}. Name the first response with --fitness{example}."
        )
    responses = titles[start:]
    objectives = tuple(filter(_OBJECTIVE.fullmatch, responses)) or (responses[0],)
    constraints = tuple(title for title in responses if title.lower().startswith("nln_ineq_con"))
    table.stated = Stated(
        tool="Dakota",
        fitness=objectives,
        settings=tuple(titles[:start]),
        results=(*labels, *(title for title in responses if title not in (*objectives, *constraints))),
        constraints=constraints,
    )
    table.notes.append(
        f'This is a Dakota file, whose responses were taken to start at "{responses[0]}". It does not give '
        "the limits of constraints."
    )
    return table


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
