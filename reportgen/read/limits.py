"""How much the readers take on."""

from reportgen.core.errors import InputError
from reportgen.core.variables import MAX_VARIABLES

MAX_ROWS = 100_000_000
MAX_VALUES = 1_000_000_000
MAX_COLUMNS = 2 * MAX_VARIABLES
MAX_RUNS = 100_000
MAX_PAIRS = 1000
MAX_CHOICES = 100
MAX_LINE_BYTES = 1 << 22


def check_size(source: str, rows: int, columns: int) -> None:
    if columns > MAX_COLUMNS:
        raise InputError(
            f"{source} has {columns:,} columns; the limit is {MAX_COLUMNS:,}, of which {MAX_VARIABLES:,} "
            "may be variables. Keep one row per solution, and only the columns that matter."
        )
    if rows > MAX_ROWS or rows * columns > MAX_VALUES:
        raise InputError(
            f"{source} is too large: the limits are {MAX_ROWS:,} rows and {MAX_VALUES:,} values. "
            "Keep fewer runs, or split it by algorithm or problem."
        )


def check_variables(source: str, variables: int) -> None:
    if variables > MAX_VARIABLES:
        raise InputError(
            f"{source} has {variables:,} variables; the limit is {MAX_VARIABLES:,}. "
            "Keep only those that matter."
        )
