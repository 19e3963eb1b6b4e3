"""Appends trials to a run's file, from any number of threads and processes."""

import json
import os
import sys
import time
import uuid
from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from dataclasses import asdict
from pathlib import Path
from typing import Any

from filelock import FileLock

from reportgen.core.variables import as_stored
from reportgen.read.formats.recorder_trials import SUFFIX, VERSION
from reportgen.record.guard import Guard
from reportgen.record.track import Setup


class Journal:
    """It holds no lock and no open file, so a forked or pickled copy writes to the same run."""

    def __init__(self, setup: Setup, tool: str | None = None) -> None:
        self.setup, self.tool = setup, tool
        self.guard = Guard()
        self.paths: list[Path] = []
        self.renew()

    def renew(self) -> None:
        """Chooses the next run's file, which is made by its first trial."""
        self.path = self.setup.folder / f"run-{time.time_ns()}-{uuid.uuid4().hex[:4]}{SUFFIX}"
        self.paths.append(self.path)

    def append(self, entries: Sequence[Mapping[str, Any]]) -> None:
        # Only Windows can interleave two appends.
        lock = FileLock(self.path.with_name(".lock")) if sys.platform == "win32" else nullcontext()
        with self.guard(), lock, self.path.open("ab", buffering=0) as file:
            # Writers that start together each add the heading, which does no harm.
            lines = entries if os.fstat(file.fileno()).st_size else [self._heading(), *entries]
            # A leading line break closes whatever a killed writer left unfinished.
            data = "".join("\n" + json.dumps(line, default=float) for line in lines).encode()
            while data:
                data = data[file.write(data) :]

    def _heading(self) -> dict[str, Any]:
        stated = {
            key: value for key, value in asdict(self.setup, dict_factory=as_stored).items() if key != "folder"
        }
        return {"reportgen": VERSION if self.setup.objectives else 1, "tool": self.tool, **stated}
