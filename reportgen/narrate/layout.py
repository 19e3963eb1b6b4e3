"""The terms in which `outline` describes a page."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from reportgen.topics.finding import Finding
from reportgen.topics.topic import Topic


def _always(*arguments: object) -> bool:
    return True


@dataclass(frozen=True)
class Say:
    """A sentence that an answer may hold: the macro of that name in its line's file in `templates/answers`.

    It is about the first finding of the type `about` for which `when(finding, page)` holds. Without a type,
    `when` is given None.
    """

    macro: str
    about: type[Finding] | None = None
    when: Callable[[Any, Any], object] = _always
    once: bool = False  # it is left out if another sentence tells the same finding
    leads: bool = False  # the first of the later candidates that applies follows it, if there is room


@dataclass(frozen=True)
class Section:
    """A macro in a topic's template, or in a file of `templates/overview`. Absent if it prints nothing."""

    source: Topic | str
    macro: str = "section"
    when: Callable[[Any], object] = _always  # of the page
    fold: str = ""  # the title of the fold that holds it


FirstOf = Sequence[Say]
Line = Sequence[FirstOf]  # The first gives a sentence on every page, and the others do while there is room.


@dataclass(frozen=True, kw_only=True)
class Outline:
    headline: Line = ()
    result: Line
    why: Line
    sure: Line
    next: Line
    chart: Sequence[Section]  # the first that has anything to draw
    sections: Sequence[Section]
    detail: Sequence[Section] = ()
