"""Reading typed values from a TOML table, with messages that name the place."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from reportgen.core.errors import InputError, suggestion

MAX_NAME_LENGTH = 200


@dataclass(frozen=True)
class Fields:
    values: Mapping[str, Any]
    place: str

    def __contains__(self, key: str) -> bool:
        return key in self.values

    def error(self, message: str) -> InputError:
        return InputError(f"{self.place}: {message}")

    def allow(self, keys: Iterable[str]) -> None:
        known = list(keys)
        for key in self.values:
            if key not in known:
                raise self.error(f"unknown key {key!r}. {suggestion(key, known)}")

    def _get(self, key: str, default: Any) -> Any:
        value = self.values.get(key, default)
        if value is None:
            raise self.error(f"{key!r} is missing. Add it.")
        return value

    def _wrong(self, key: str, expected: str) -> InputError:
        return self.error(f"{key!r} must be {expected}, not {self.values[key]!r}.")

    def text(self, key: str, default: str | None = None) -> str:
        value = self._get(key, default)
        if not isinstance(value, str):
            raise self._wrong(key, "text in quotes")
        return value.strip()

    def name(self, key: str, default: str | None = None) -> str:
        value = self.text(key, default)
        if not 0 < len(value) <= MAX_NAME_LENGTH:
            raise self._wrong(key, f"1 to {MAX_NAME_LENGTH} characters long")
        return value

    def choice(self, key: str, known: Iterable[str], default: str | None = None) -> str:
        value, known = self.text(key, default), list(known)
        for candidate in known:
            if candidate.casefold() == value.casefold():
                return candidate
        raise self.error(f"unknown {key} {value!r}. {suggestion(value, known)}")

    def flag(self, key: str, default: bool = False) -> bool:
        value = self._get(key, default)
        if not isinstance(value, bool):
            raise self._wrong(key, "true or false")
        return value

    def integer(self, key: str, default: int | None = None, low: int = 0, high: int = 2**63 - 1) -> int:
        value = self._get(key, default)
        if not is_number(value) or value != int(value) or not low <= value <= high:
            span = f"{low} or more" if high == 2**63 - 1 else f"from {low} to {high:,}"
            raise self._wrong(key, f"a whole number, {span}")
        return int(value)

    def number(self, key: str, low: float = 0, high: float = math.inf) -> float:
        value = self._get(key, None)
        if not is_number(value) or not low <= value <= high:
            span = f"{low:g} or more" if high == math.inf else f"from {low:g} to {high:g}"
            raise self._wrong(key, f"a number, {span}")
        return float(value)

    def items(self, key: str, default: list[Any] | None = None) -> list[Any]:
        """A list that is not empty; a lone value counts as a list of one."""
        value = self._get(key, default)
        if key in self and value == []:
            raise self._wrong(key, "a list of at least one item")
        return list(value) if isinstance(value, list | tuple) else [value]

    def each(self, key: str, default: list[Any] | None = None) -> list["Fields"]:
        """Each item of a list, ready to be read under the list's key."""
        return [Fields({key: item}, self.place) for item in self.items(key, default)]

    def table(self, key: str) -> "Fields":
        value = self._get(key, {})
        if not isinstance(value, dict):
            raise self._wrong(key, "a table, such as { name = value }")
        return Fields(value, f"{self.place}, {key}")

    def tables(self, key: str) -> list["Fields"]:
        value = self._get(key, [])
        if not isinstance(value, list) or not all(isinstance(item, dict) for item in value):
            raise self.error(f"write each entry of {key!r} under a line [[{key}]], with double brackets.")
        return [Fields(item, f"{self.place}, [[{key}]] entry {n}") for n, item in enumerate(value, 1)]


def is_number(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool) and math.isfinite(value)
