"""Files that another program holds open, which Windows will not rename, replace or remove."""

import shutil
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

WINDOWS = sys.platform == "win32"
# A virus scanner or an indexer lets go within these seconds.
PAUSES = (0.01, 0.05, 0.1, 0.3, 0.5, 1.0)


class InUse(PermissionError):
    """Not bad input: the same command works once the file is free."""


def patiently(path: Path, action: Callable[[], object]) -> None:
    """Do something to `path`, waiting briefly for whoever holds it."""
    for pause in (*PAUSES, 0):
        try:
            action()
        except PermissionError:
            if not WINDOWS:
                raise
            time.sleep(pause)
        else:
            return
    raise InUse(
        f"{path} is open in another program, or is read-only. "
        "Close it there or make it writable, then run the same command again."
    )


def discard(folder: Path) -> None:
    """Remove as much of a folder as can be removed. What stays is not worth failing for."""
    with suppress(OSError):
        patiently(folder, lambda: shutil.rmtree(folder))
    shutil.rmtree(folder, ignore_errors=True)
