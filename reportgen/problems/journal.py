"""Finished evaluations on disk. The engines repeat themselves, so a resumed step asks for them again."""

import hashlib
import json
from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np

from reportgen.core.arrays import Floats
from reportgen.problems.measured import Measured, OutputLog

SPELT_OUT = 64  # lines that hold their solution, by which a change of the objective is noticed


class Entry(NamedTuple):
    seconds: float
    result: list[float] | str  # a row of an `Evaluation`'s columns, or why it was skipped
    constraint_names: tuple[str, ...]


class Journal:
    """A line for each evaluation. A skipped one counts only under the `policy` that skipped it."""

    def __init__(self, path: Path, policy: str, log: OutputLog | None = None) -> None:
        """An evaluation's other outputs are taken from `log`, and given back when it is replayed."""
        self._path, self._policy, self._log = path, policy, log or OutputLog()
        # Each entry is handed out once, since a noisy objective is asked about one input several times.
        self._entries: dict[str, deque[tuple[Entry, dict[str, float]]]] = defaultdict(deque)
        self._spelt_out = 0
        for key, written_under, entry, _, outputs in _lines(path):
            if written_under == policy or not isinstance(entry.result, str):
                self._entries[key].append((entry, outputs))

    def __bool__(self) -> bool:
        return bool(self._entries)

    def take(self, row: Floats) -> Entry | None:
        key = _key(row)
        if key not in self._entries:
            return None
        entry, outputs = self._entries[key].popleft()
        columns = {name: np.array([value]) for name, value in outputs.items()}
        if measured := Measured.of(row[None], np.array([_fitness(entry)]), columns):
            self._log.add(measured)
        if not self._entries[key]:
            del self._entries[key]
        return entry

    def add(self, x: Floats, entries: Sequence[Entry]) -> None:
        lines, measured = [], self._log.just_added(x, np.array(list(map(_fitness, entries))))
        for row, entry, outputs in zip(x, entries, measured, strict=True):
            is_spelt = self._spelt_out < SPELT_OUT and not isinstance(entry.result, str)
            self._spelt_out += is_spelt
            solution = row.tolist() if is_spelt else None
            lines.append(json.dumps([_key(row), self._policy, *entry, solution, *filter(None, [outputs])]))
        self._path.parent.mkdir(parents=True, exist_ok=True)
        with self._path.open("a", encoding="utf-8") as file:
            file.write("".join(f"\n{line}" for line in lines))  # the break first, to end a torn line

    def discard(self) -> None:
        self._path.unlink(missing_ok=True)


def solutions_in(path: Path) -> Iterator[tuple[Floats, Entry]]:
    return ((np.array(x, np.float64), entry) for _, _, entry, x, _ in _lines(path) if x)


def _lines(path: Path) -> Iterator[tuple[str, str, Entry, list[float] | None, dict[str, float]]]:
    for line in path.read_bytes().splitlines() if path.exists() else ():
        with suppress(ValueError, TypeError):  # a crash may have cut it short
            key, policy, seconds, result, names, *rest = json.loads(line)  # format 2 has no solutions
            yield (
                key,
                policy,
                Entry(seconds, result, tuple(names)),
                rest[0] if rest else None,
                dict(*rest[1:]),
            )


def _fitness(entry: Entry) -> float:
    return np.nan if isinstance(entry.result, str) else entry.result[0]


def _key(row: Floats) -> str:
    return hashlib.blake2b(np.asarray(row, np.float64).tobytes(), digest_size=16).hexdigest()
