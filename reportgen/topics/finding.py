"""What a page may say, as typed records. Templates only word them."""

import dataclasses
import functools
import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Self, TypeVar

from pydantic import TypeAdapter

from reportgen.warehouse.connection import Row

F = TypeVar("F", bound="Finding")
_COLUMNS = ("kind", "variables", "from_threshold", "threshold")


@dataclass(frozen=True, kw_only=True)
class Finding:
    """A subclass's fields are its facts, and its properties the decisions that follow from them.

    Both are stored. Findings of earlier releases are read back too, so a new field needs a default.
    """

    topic: ClassVar[str]  # its name in SQL
    order: ClassVar[int] = 1000  # among a page's findings in SQL
    dispensable: ClassVar[int] = 0  # from a full opening, the highest goes first

    kind: str
    variables: tuple[str, ...] = ()
    from_threshold: float = 0.0
    threshold: float = 1.0

    def lead(self, setting: "Setting") -> int | None:
        """Its place in the page's opening, lowest first; None keeps it out."""
        return None

    def verdict(self, setting: "Setting") -> tuple[str, tuple[str, ...]] | None:
        """The pair's answer in a word, and the variables that it names, if this finding gives it."""
        return None

    def length(self) -> int:
        """The sentences that it takes in the opening."""
        return 1

    def as_row(self, columns: Sequence[str] = _COLUMNS) -> Row:
        values = _adapter(type(self)).dump_python(self)
        decisions = inspect.getmembers(type(self), lambda member: isinstance(member, property))
        left_out = {*columns, "from_threshold", "threshold"}
        facts = {key: value for key, value in values.items() if key not in left_out}
        facts |= {name: getattr(self, name) for name, _ in decisions}
        return {"topic": self.topic, "facts": facts} | {key: values[key] for key in columns}

    @classmethod
    def from_row(cls, row: Row) -> Self:
        known = row["facts"] | {key: row[key] for key in _COLUMNS if key in row}
        fields = {field.name: known[field.name] for field in dataclasses.fields(cls) if field.name in known}
        finding: Self = _adapter(cls).validate_python(fields)
        return finding


_adapter: Callable[[type], TypeAdapter[Any]] = functools.cache(TypeAdapter)


@dataclass(frozen=True)
class Setting:
    """What a finding may consider in deciding whether it opens the page."""

    is_benchmark: bool
    is_bits: bool
    findings: Sequence[Finding]

    def first(self, kind: type[F]) -> F | None:
        return next((finding for finding in self.findings if isinstance(finding, kind)), None)
