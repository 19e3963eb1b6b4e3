"""Keeping a fault in one part of a report from costing the others."""

import logging
import os
from types import TracebackType
from typing import Self

from reportgen.core.errors import InputError, StartOver

STRICT = "REPORTGEN_STRICT"
log = logging.getLogger("reportgen")


def is_damage(error: BaseException | None) -> bool:
    """DuckDB finds a bad block only when it reads it, and raises errors of several types."""
    text = str(error)
    return "Corrupt database file" in text or ("Could not read enough bytes" in text and '.duckdb"' in text)


class Contained:
    """A block whose exception is logged and goes no further, unless the environment sets `STRICT`.

    Bad input, a damaged warehouse and trouble with the disk are no faults of the block, and pass.
    """

    def __init__(self, what: str) -> None:
        self.what, self.failed = what, False

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> bool:
        is_fault = isinstance(error, Exception) and not isinstance(error, InputError | OSError | StartOver)
        if not is_fault or os.environ.get(STRICT) or is_damage(error):
            return False
        log.error("%s failed: %s: %s", self.what, type(error).__name__, error, exc_info=error)
        self.failed = True
        return True
