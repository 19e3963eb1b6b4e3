"""What a log was read as: each column's role, and on what evidence."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

Evidence = Literal["stated", "evident", "guessed"]  # by the tool or the user; from the data; or neither
Role = Literal["setting", "fitness", "result", "constraint", "context", "repeat", "order", "note"]


@dataclass(frozen=True)
class LogColumn:
    name: str
    role: Role
    evidence: Evidence


@dataclass(frozen=True)
class Reading:
    """The kind of data and the direction stand beside it, since our own runs have those too."""

    columns: tuple[LogColumn, ...]
    kind: Evidence = "evident"
    direction: Evidence = "evident"
    baseline: Evidence = "evident"

    def having(self, role: Role) -> tuple[LogColumn, ...]:
        return tuple(column for column in self.columns if column.role == role)

    @classmethod
    def from_plain(cls, values: Mapping[str, Any]) -> "Reading":
        return cls(**{**values, "columns": tuple(LogColumn(**column) for column in values["columns"])})
