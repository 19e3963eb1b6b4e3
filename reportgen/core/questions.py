"""What only the user can say about a table."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from reportgen.core.errors import InputError

Evidence = Literal["stated", "evident", "guessed"]  # by the tool or the user; from the data; or neither
Value = str | bool | tuple[str, ...]


@dataclass(frozen=True)
class Part:
    """A line of a reading: the columns that share a role."""

    role: str
    columns: tuple[str, ...]
    evidence: Evidence


@dataclass(frozen=True)
class Reply:
    label: str
    options: Mapping[str, Value]  # of `ReadOptions`


class Question(InputError):
    """Reading stopped at a guess that could reverse the answer. The likeliest reply comes first."""

    def __init__(
        self, message: str, asks: str = "", replies: Sequence[Reply] = (), parts: Sequence[Part] = ()
    ) -> None:
        super().__init__(message)
        self.asks, self.replies, self.parts = asks, replies, parts


def flags(options: Mapping[str, Value]) -> list[str]:
    """As they are typed."""
    words = []
    for name, value in options.items():
        if isinstance(value, bool):
            words.append("--maximise" if value else "--minimise")
        else:
            text = value if isinstance(value, str) else ",".join(value)
            words += [f"--{name}={text}"] if text.startswith("-") else [f"--{name}", text]
    return words
