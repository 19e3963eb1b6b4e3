"""The local log of an output folder, for what a published page must not show."""

import logging
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from logging.handlers import RotatingFileHandler
from pathlib import Path

from reportgen.core.containment import log

MOST_BYTES = 1_000_000


class _Terminal(logging.Handler):
    """One line for each error. Its traceback is in the file."""

    def emit(self, record: logging.LogRecord) -> None:
        with suppress(OSError):  # nobody may be reading
            print(f"reportgen: {record.getMessage()}", file=sys.stderr, flush=True)


@contextmanager
def logging_errors(path: Path) -> Iterator[None]:
    """To the terminal, and to that file."""
    file = RotatingFileHandler(path, maxBytes=MOST_BYTES, backupCount=1, encoding="utf-8", delay=True)
    file.setFormatter(logging.Formatter("%(asctime)s %(message)s"))
    handlers, propagate = log.handlers, log.propagate
    log.handlers, log.propagate = [file, _Terminal()], False
    try:
        with closing(file):
            yield
    finally:
        log.handlers, log.propagate = handlers, propagate
