"""What a page may say, as typed records. Templates only word them."""

import dataclasses
import functools
import inspect
import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np
from pydantic import TypeAdapter

from reportgen.warehouse.connection import Row

_COLUMNS = ("kind", "variables", "from_threshold", "threshold")


@dataclass(frozen=True, kw_only=True)
class Finding:
    """A subclass's fields are its facts, and its properties the decisions that follow from them.

    Both are stored. Findings of earlier releases are read back too, so a new field needs a default.
    """

    topic: ClassVar[str]  # its name in SQL
    order: ClassVar[int] = 1000  # among a page's findings in SQL

    kind: str
    variables: tuple[str, ...] = ()
    from_threshold: float = 0.0
    threshold: float = 1.0

    def __post_init__(self) -> None:
        for field in dataclasses.fields(self):
            object.__setattr__(self, field.name, _plain(getattr(self, field.name)))

    def checked(self) -> Self:
        """As a page will read it back. It raises if a fact is not of its type, or not finite."""
        return self.from_row(
            json.loads(json.dumps(self.as_row(), default=dataclasses.asdict, allow_nan=False))
        )

    def as_row(self, columns: Sequence[str] = _COLUMNS) -> Row:
        values = _adapter(type(self)).dump_python(self)
        decisions = inspect.getmembers(type(self), lambda member: isinstance(member, property))
        left_out = {*columns, "from_threshold", "threshold"}
        facts = {key: value for key, value in values.items() if key not in left_out}
        facts |= {name: _plain(getattr(self, name)) for name, _ in decisions}
        return {"topic": self.topic, "facts": facts} | {key: values[key] for key in columns}

    @classmethod
    def from_row(cls, row: Row) -> Self:
        known = row["facts"] | {key: row[key] for key in _COLUMNS if key in row}
        fields = {field.name: known[field.name] for field in dataclasses.fields(cls) if field.name in known}
        finding: Self = _adapter(cls).validate_python(fields)
        return finding


def _plain(value: Any) -> Any:
    """With Python's own numbers in place of NumPy's, which JSON cannot hold."""
    if isinstance(value, np.generic | np.ndarray):
        value = value.tolist()
    if isinstance(value, tuple | list):
        return tuple(map(_plain, value))
    if isinstance(value, dict):
        return {_plain(key): _plain(each) for key, each in value.items()}
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return type(value)(**{f.name: _plain(getattr(value, f.name)) for f in dataclasses.fields(value)})
    return value


_adapter: Callable[[type], TypeAdapter[Any]] = functools.cache(TypeAdapter)
