"""Lines of numbers between spaces, as IOHprofiler and pycma write them."""

from collections.abc import Sequence

import numpy as np

from reportgen.core.arrays import Floats
from reportgen.core.errors import InputError
from reportgen.read.limits import check_size


def parse_lines(lines: Sequence[str], source: str, first: int, width: int) -> Floats:
    """The lines, of which the first has this number in its file, as a matrix of this width."""
    check_size(source, len(lines), width)
    if lines and not lines[-1].endswith("\n"):
        lines = lines[:-1]  # the writer was stopped, perhaps in the middle of a number
    if not any(line.strip() for line in lines):
        return np.empty((0, width))
    if (matrix := _matrix(lines, width)) is not None:
        return matrix
    wrong = next(index for index, line in enumerate(lines) if line.strip() and _matrix([line], width) is None)
    raise InputError(f"{source}, line {first + wrong} is not a row of {width} numbers. Correct or remove it.")


def _matrix(lines: Sequence[str], width: int) -> Floats | None:
    try:
        matrix = np.loadtxt(lines, ndmin=2, comments=None)
    except ValueError:
        return None
    return matrix if matrix.shape[1] == width else None
