"""What earlier reports showed, which the runs that are in use cannot give again."""

import json
from dataclasses import dataclass
from typing import Any

from reportgen.core.names import digest
from reportgen.store.atomic import write_bytes
from reportgen.store.folder import Folder


@dataclass(frozen=True)
class History:
    state: str  # a digest of the pairs that it leads up to
    tables: dict[str, list[dict[str, Any]]]  # rows of plain values


def write_history(folder: Folder, history: History) -> None:
    values = vars(history)
    write_bytes(folder.history, json.dumps({"digest": digest(values), **values}).encode())


def read_history(folder: Folder) -> History | None:
    """None if it is missing or damaged; the warehouse's copy then takes its place."""
    try:
        values = dict(json.loads(folder.history.read_bytes()))
        return History(**values) if values.pop("digest") == digest(values) else None
    except (FileNotFoundError, ValueError, KeyError, TypeError):
        return None
