"""A claim: a check of one kind of page, and the findings that it answers for."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from claims.pages import Page

Checks = Iterator[tuple[Any, str]]  # whether it holds, and the complaint if it does not


@dataclass(frozen=True)
class Claim:
    page_type: type[Page]
    findings: tuple[str, ...]  # by their `topic` in SQL
    check: Callable[[Any], Checks]

    @property
    def name(self) -> str:
        return self.check.__name__


def claim(page_type: type[Page], *findings: str) -> Callable[[Callable[[Any], Checks]], Claim]:
    return lambda check: Claim(page_type, findings, check)


def equal(what: str, stated: object, true: object) -> tuple[bool, str]:
    return stated == true, f"{what} is given as {stated}, but is {true}"


def near(what: str, stated: float, true: float, within: float = 0) -> tuple[bool, str]:
    return abs(stated - true) <= within + 1e-9 * abs(true), f"{what} is given as {stated}, but is {true}"
