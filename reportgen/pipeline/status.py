"""How far a step has got. It goes by a file, which reaches the command from local and Dask workers alike."""

import json
import time
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path

SAVE_SECONDS = 0.5


@dataclass
class Status:
    evaluations: int = 0
    replayed: int = 0  # of those, from the journal
    notices: list[str] = field(default_factory=list)


def read_status(path: Path) -> Status | None:
    with suppress(OSError, ValueError):  # not written yet, or being written
        return Status(**json.loads(path.read_bytes()))
    return None


class Reporter:
    def __init__(self, path: Path) -> None:
        self._path, self.status, self._saved = path, Status(), 0.0

    def advance(self, evaluations: int, is_replayed: bool) -> None:
        self.status.evaluations += evaluations
        self.status.replayed += evaluations * is_replayed
        if time.monotonic() - self._saved >= SAVE_SECONDS:
            self.save()

    def say(self, notice: str) -> None:
        self.status.notices.append(notice)
        self.save()

    def save(self) -> None:
        self._saved = time.monotonic()
        with suppress(OSError):  # no result depends on it
            self._path.write_text(json.dumps(asdict(self.status)), encoding="utf-8")
