"""The fields of an algorithm's options: each has its default, and the rule that a study's value must meet."""

import dataclasses
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from reportgen.core.fields import Fields

T = TypeVar("T")
MAX_COUNT = 10**6


@dataclass(frozen=True)
class Rule:
    default: Any
    read: Callable[[Fields, str], Any]
    batched: bool  # False: any value but the default needs pymoo
    in_entry: bool  # True: a study writes it beside `kind`, not under `options`
    quiet: bool  # True: left out of a pair's options at its default, so that stored runs keep their keys


def option(
    default: T,
    read: Callable[[Fields, str], T],
    *,
    batched: bool = True,
    in_entry: bool = False,
    quiet: bool = False,
) -> T:
    rule = Rule(default, read, batched, in_entry, quiet)
    return dataclasses.field(default=default, metadata={"rule": rule})


def number(default: float, low: float, high: float) -> float:
    # Always a float: 1 and 1.0 would give stored runs different keys.
    return option(float(default), lambda fields, key: fields.number(key, low, high))


def rate(default: float) -> float:
    return number(default, 0, 1)


def count(default: int, low: int, *, batched: bool = True) -> int:
    return option(default, lambda fields, key: fields.integer(key, low=low, high=MAX_COUNT), batched=batched)


def count_or_none(low: int, *, batched: bool = True) -> int | None:
    return option(None, lambda fields, key: fields.integer(key, low=low, high=MAX_COUNT), batched=batched)


def flag(default: bool, *, batched: bool = True, quiet: bool = False) -> bool:
    return option(default, Fields.flag, batched=batched, quiet=quiet)


def word(default: str, known: Sequence[str], *, batched: bool = True) -> str:
    return option(default, lambda fields, key: fields.choice(key, known), batched=batched)


def rules(options: type[Any]) -> dict[str, Rule]:
    return {field.name: field.metadata["rule"] for field in dataclasses.fields(options)}


def stated(options: Any) -> dict[str, Any]:
    """The values that identify an algorithm's runs."""
    known, values = rules(type(options)), dataclasses.asdict(options)
    return {key: v for key, v in values.items() if not (known[key].quiet and v == known[key].default)}
