"""What only the user can say about a table."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from reportgen.core.errors import InputError
from reportgen.core.reading import Evidence
from reportgen.core.shell import command_line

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


@dataclass(frozen=True)
class Proposal:
    """The options that settle every doubt in the likeliest way, and the reading that they give."""

    options: Mapping[str, Value]
    parts: Sequence[Part] = ()


class Question(InputError):
    """Reading stopped at a guess that could reverse the answer. The likeliest reply comes first."""

    def __init__(
        self, message: str, asks: str = "", replies: Sequence[Reply] = (), parts: Sequence[Part] = ()
    ) -> None:
        super().__init__(message)
        self.doubt, self.asks, self.replies, self.parts = message, asks, replies, parts
        self.proposal: Proposal | None = None

    def __str__(self) -> str:
        if self.proposal is None:
            return self.doubt
        return f"{self.doubt} A guess, to check and correct: {command_line(flags(self.proposal.options))}"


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
