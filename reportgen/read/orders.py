"""What the readers and the recorder share about permutations: their faults, and how a log wrote them."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from reportgen.core.read_options import ReadOptions
from reportgen.core.runs import Recording
from reportgen.core.variables import LEAST_ITEMS, is_permutation
from reportgen.read.phrases import shortlist
from reportgen.read.tools import lookup

# `as_logged` looks for these among a recording's notes.
CLOSED = "Each order ends with its first item again, which is counted once."
BY_INDEX = "The items were recorded by their indices, from 0."

WHOLE = re.compile(r"0|-?[1-9][0-9]{0,14}")


def is_refused(options: ReadOptions) -> bool:
    return options.permutation == ("none",)


def asked_for(options: ReadOptions) -> tuple[str, ...]:
    return () if is_refused(options) else options.permutation


def families(titles: Iterable[str]) -> dict[str, list[str]]:
    """Names that differ only in a final number, by what they share, in the order of that number."""
    found = defaultdict(list)
    for title in titles:
        if parts := re.fullmatch(r"(.*?)[\W_]*([0-9]{1,9})[\])]?", title):
            found[parts[1]].append((int(parts[2]), title))
    return {
        stem: [title for _, title in sorted(own)] for stem, own in found.items() if len(own) >= LEAST_ITEMS
    }


def named_columns(titles: Sequence[str], source: str, options: ReadOptions) -> list[str]:
    """Those that --permutation names. A lone `stop` stands for stop1, stop2, ..."""
    asked = asked_for(options)
    if len(asked) == 1 and not lookup.matching(asked[0], titles) and asked[0] in (stems := families(titles)):
        return stems[asked[0]]
    return list(dict.fromkeys(lookup.find(name, titles, source, "--permutation") for name in asked))


def fault(order: Sequence[str], items: Sequence[str]) -> str:
    """Why this is no permutation of the items, as in 'repeats "Ayr" and lacks "Oban"'."""
    times = Counter(order)
    unknown = [item for item in times if item not in items]
    wrong = {
        "repeats": [item for item in items if times[item] > 1],
        "has the unknown item" + "s" * (len(unknown) > 1): unknown,
        "lacks": [item for item in items if item not in times],
    }
    quoted = {verb: shortlist((f'"{item}"' for item in some), 5) for verb, some in wrong.items() if some}
    return " and ".join(f"{verb} {some}" for verb, some in quoted.items())


def items_of(recording: Recording) -> np.ndarray:
    """A permutation's items, as whole numbers where they all are."""
    labels = recording.variables[0].choices
    is_whole = all(map(WHOLE.fullmatch, labels))
    return np.array([int(label) for label in labels]) if is_whole else np.array(labels, object)


def as_logged(function: Callable[[Any], Any], recording: Recording) -> Callable[[Any], Any]:
    """Takes each item once, and hands the user's function a closed tour or indices if the log holds those."""
    is_closed, by_index = CLOSED in recording.notes, BY_INDEX in recording.notes
    if not is_permutation(recording.variables) or not (is_closed or by_index):
        return function
    indices = {item: index for index, item in enumerate(items_of(recording).tolist())}
    return _Handed(function, is_closed, indices if by_index else {})


@dataclass(frozen=True)
class _Handed:
    function: Callable[[Any], Any]
    is_closed: bool
    indices: dict[Any, int]

    def __call__(self, x: Any) -> Any:
        if self.indices:
            x = np.array([self.indices[item] for item in x.ravel().tolist()]).reshape(x.shape)
        return self.function(np.concatenate([x, x[..., :1]], axis=-1) if self.is_closed else x)

    @property
    def __code__(self) -> object:
        """So that messages point at the user's function."""
        return getattr(self.function, "__code__", None)
