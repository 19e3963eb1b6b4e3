"""jMetal's last population: objectives in FUN, and variables on the same lines of VAR. It minimises."""

import re
from pathlib import Path

import numpy as np

from reportgen.core.arrays import Floats
from reportgen.core.errors import InputError
from reportgen.core.read_options import ReadOptions
from reportgen.core.words import count
from reportgen.read.formats.base import Format
from reportgen.read.limits import check_variables
from reportgen.read.logs import Log, NotALogError, Trace
from reportgen.read.objectives import numbered_objectives, state_objectives
from reportgen.read.parsing.matrices import parse_lines
from reportgen.read.parsing.text import encoding_of, open_text

_NAME = re.compile(r"(FUN|VAR)(?![A-Za-z])")


def _pair(path: Path) -> list[Path]:
    """FUN and VAR, if both are there."""
    files = (
        [path.with_name(kind + path.name[3:]) for kind in ("FUN", "VAR")] if _NAME.match(path.name) else []
    )
    return files if all(file.is_file() for file in files) else []


def _read(path: Path, options: ReadOptions) -> list[Log]:
    if not (pair := _pair(path)):
        raise InputError(f"{path.name} is not one of jMetal's FUN and VAR files. Put both in one folder.")
    fun, var = pair
    scores, x = _numbers(fun, options), _numbers(var, options, may_be_bits=True)
    if len(scores) != len(x):
        raise InputError(
            f"{fun.name} has {count(len(scores), 'solution')}, but {var.name} has {len(x)}. Give the two "
            "files that one run of jMetal wrote."
        )
    check_variables(var.name, x.shape[1])
    trace = Trace.of(x, scores)
    trace.is_ordered = False
    log = Log(
        fun.name,
        tuple(f"x{number}" for number in range(1, x.shape[1] + 1)),
        [trace],
        path=fun.parent if fun.name in ("FUN", "FUN.tsv", "FUN.csv") else fun,
        coverage="full",
        tool="jMetal",
        data="final_set",
        notes=["These are jMetal's final solutions. Objectives count from f1, and variables from x1."],
    )
    state_objectives(log, numbered_objectives(scores.shape[1]), [False] * scores.shape[1])
    return [log]


def _numbers(path: Path, options: ReadOptions, may_be_bits: bool = False) -> Floats:
    with open_text(path, encoding_of(path, options.encoding)) as file:
        text = file.read().replace("True", "1").replace("False", "0")
    rows = [re.findall(r"[^\s,;\[\]]+", line) for line in text.splitlines()]
    cells = [cell for row in rows for cell in row]
    if not cells:
        raise NotALogError(f"{path.name} is empty. Give the files of a run that has ended.")
    # Whole numbers such as 10 and 11 also look like bits, but long ones seldom do.
    if may_be_bits and all(re.fullmatch("[01]{4,}", cell) for cell in cells):
        rows = [list("".join(row)) for row in rows]
    lines = [" ".join(row) + "\n" for row in rows]
    return np.ascontiguousarray(parse_lines(lines, path.name, 1, len(next(filter(None, rows)))))


FORMAT = Format(
    recognises=lambda path, options: bool(_pair(path)),
    read=_read,
    leads=lambda path: path in _pair(path)[:1],
    parts=lambda path: _pair(path)[1:],
)
