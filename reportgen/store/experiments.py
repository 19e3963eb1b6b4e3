"""Runs that test advice or bias. They lie apart from the study's, as each run's result without its path."""

import json
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any

from reportgen.core.names import digest
from reportgen.store.atomic import write_bytes
from reportgen.store.folder import Folder

CONCLUSIONS = ("advice", "bias")


@dataclass(frozen=True)
class Shelf:
    """One pair's experiments. Its name holds the key of the pair's runs, so a changed pair starts afresh."""

    path: Path

    @classmethod
    def beside(cls, folder: Folder, trajectories: str) -> "Shelf":
        return cls(folder.experiments.joinpath(*PurePosixPath(trajectories).parts[1:]))

    def file(self, name: str) -> Path:
        return self.path / f"{name}.json"

    def read(self, name: str) -> Any:
        """None if it is missing or damaged."""
        try:
            stored = json.loads(self.file(name).read_bytes())
            return stored["value"] if stored["digest"] == digest(stored["value"]) else None
        except (FileNotFoundError, ValueError, KeyError, TypeError):
            return None

    def write(self, name: str, value: Any) -> None:
        write_bytes(self.file(name), json.dumps({"digest": digest(value), "value": value}).encode())

    @property
    def digest(self) -> str:
        """Of its conclusions; empty without any."""
        conclusions = [self.read(name) for name in CONCLUSIONS]
        return digest(conclusions) if any(conclusions) else ""

    def lost(self, expected: str) -> list[Path]:
        """What is damaged or missing, given the digest that it once had. It may also have gained since."""
        if not expected or expected == self.digest:
            return []
        unread = [self.file(name) for name in CONCLUSIONS if self.read(name) is None]
        if damaged := [path for path in unread if path.exists()]:
            return damaged
        if len(unread) == len(CONCLUSIONS):
            return [self.path]
        return [path for path in unread if path == self.file("advice")]  # other advice may be newer advice
