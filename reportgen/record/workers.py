"""Keeps a spawned worker, which runs a module's top level again, writing to its parent's run."""

import hashlib
import multiprocessing
import os
from pathlib import Path
from types import FrameType

from reportgen.record.journal import Journal


def key_of(caller: FrameType | None) -> str | None:
    """The environment variable for a watch() at a module's top level; None for any other."""
    if caller is None or caller.f_code.co_name != "<module>":
        return None
    place = f"{Path(caller.f_code.co_filename).resolve()}:{caller.f_lineno}"
    return f"REPORTGEN_RUN_{hashlib.sha256(place.encode()).hexdigest()[:12].upper()}"


def share(key: str, journal: Journal) -> None:
    """The parent states its run's file, and a worker takes it up."""
    # A worker is named before the main module is imported, but learns of its parent only afterwards.
    if multiprocessing.current_process().name != "MainProcess" and key in os.environ:
        journal.path = Path(os.environ[key])
    else:
        os.environ[key] = str(journal.path)
