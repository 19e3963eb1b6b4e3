"""Finished evaluations on disk. The engines repeat themselves, so a resumed step asks for them again."""

import hashlib
import json
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np

from reportgen.core.arrays import Floats

SPELT_OUT = 64  # lines that hold their solution, by which a change of the objective is noticed


class Entry(NamedTuple):
    seconds: float
    result: list[float] | str  # a row of an `Evaluation`'s columns, or why it was skipped
    constraint_names: tuple[str, ...]


class Journal:
    """A line for each evaluation. A skipped one counts only under the `policy` that skipped it."""

    def __init__(self, path: Path, policy: str) -> None:
        self._path, self._policy = path, policy
        # Each entry is handed out once, since a noisy objective is asked about one input several times.
        self._entries: dict[str, deque[Entry]] = defaultdict(deque)
        self._spelt_out = 0
        for key, written_under, entry, _ in _lines(path):
            if written_under == policy or not isinstance(entry.result, str):
                self._entries[key].append(entry)

    def __bool__(self) -> bool:
        return bool(self._entries)

    def take(self, row: Floats) -> Entry | None:
        key = _key(row)
        if key not in self._entries:
            return None
        entry = self._entries[key].popleft()
        if not self._entries[key]:
            del self._entries[key]
        return entry

    def add(self, x: Floats, entries: Iterable[Entry]) -> None:
        lines = []
        for row, entry in zip(x, entries, strict=True):
            is_spelt = self._spelt_out < SPELT_OUT and not isinstance(entry.result, str)
            self._spelt_out += is_spelt
            lines.append(json.dumps([_key(row), self._policy, *entry, row.tolist() if is_spelt else None]))
        self._path.parent.mkdir(parents=True, exist_ok=True)
        with self._path.open("a", encoding="utf-8") as file:
            file.write("".join(f"\n{line}" for line in lines))  # the break first, to end a torn line

    def discard(self) -> None:
        self._path.unlink(missing_ok=True)


def solutions_in(path: Path) -> Iterator[tuple[Floats, Entry]]:
    return ((np.array(x, np.float64), entry) for _, _, entry, x in _lines(path) if x)


def _lines(path: Path) -> Iterator[tuple[str, str, Entry, list[float] | None]]:
    for line in path.read_bytes().splitlines() if path.exists() else ():
        with suppress(ValueError, TypeError):  # a crash may have cut it short
            key, policy, seconds, result, names, *x = json.loads(line)  # format 2 has no solutions
            yield key, policy, Entry(seconds, result, tuple(names)), x[0] if x else None


def _key(row: Floats) -> str:
    return hashlib.blake2b(np.asarray(row, np.float64).tobytes(), digest_size=16).hexdigest()
