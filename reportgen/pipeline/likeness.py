"""Which rows two sets of runs have in common."""

import functools
import zlib
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from reportgen.core.arrays import Bools, Floats
from reportgen.core.runs import Recording, Run
from reportgen.core.variables import Variable, is_permutation

Keys = NDArray[np.uint64]  # a hash for each row
IGNORED_BITS = 12  # leaves twelve digits, which survive being saved again by a spreadsheet
LONGEST_STRETCH = 4


@dataclass(frozen=True)
class RowChanges:
    added: int = 0
    removed: int = 0
    corrected: int = 0

    def __add__(self, other: "RowChanges") -> "RowChanges":
        return RowChanges(
            self.added + other.added, self.removed + other.removed, self.corrected + other.corrected
        )


class Likeness:
    """Of each old run to each new one, in the variables that both have."""

    def __init__(self, old: Recording, new: Recording) -> None:
        self.old, self.new = old, new
        # Earlier releases stored a permutation as separate variables, under other names.
        self._by_place = is_permutation(old.variables) or is_permutation(new.variables)
        self._common = set(self._names(old)) & set(self._names(new))
        self.has_same_variables = len(self._common) == len(old.variables) == len(new.variables)
        self._is_continuous = all(map(_is_continuous, (old, new)))
        self._positions = [
            [self._position(run, each, self._common) for run in each.runs] for each in (old, new)
        ]
        self._rows = [
            [position + _result(run, each) for run, position in zip(each.runs, positions, strict=True)]
            for each, positions in zip((old, new), self._positions, strict=True)
        ]

    def share(self, olds: Iterable[int], news: Iterable[int], of_positions: bool = False) -> float:
        """How much of the smaller set of runs the other holds too."""
        keys = self._positions if of_positions else self._rows
        before, now = (
            np.unique(np.concatenate([self._stretches(side[index]) for index in chosen]))
            for side, chosen in zip(keys, (olds, news), strict=True)
        )
        return len(np.intersect1d(before, now, assume_unique=True)) / min(len(before), len(now))

    @functools.cached_property
    def shares(self) -> Floats:
        """`share` for each old run and each new one."""
        from scipy.sparse import csr_array

        keys = [np.unique(self._stretches(rows)) for side in self._rows for rows in side]
        sizes, split = np.array([len(each) for each in keys]), len(self.old.runs)
        _, columns = np.unique(np.concatenate(keys), return_inverse=True)
        holds = csr_array((np.ones(len(columns)), columns, np.append(0, sizes.cumsum())))
        shared = (holds[:split] @ holds[split:].T).toarray()
        return np.asarray(shared / np.minimum.outer(sizes[:split], sizes[split:]))

    def has_grown(self, old: int, new: int) -> bool:
        """Whether the new run holds every row of the old one."""
        return self._holds(self._whole(self.new, new), self._whole(self.old, old))

    def has_shrunk(self, old: int, new: int) -> bool:
        return self._holds(self._whole(self.old, old), self._whole(self.new, new))

    def changes(self, old: int, new: int) -> RowChanges:
        """A row that kept its position, or its result, was corrected."""
        runs = self.old.runs[old], self.new.runs[new]
        positions = self._positions[0][old], self._positions[1][new]
        results = self._rows[0][old] - positions[0], self._rows[1][new] - positions[1]
        rows = [self._rows[0][old], self._rows[1][new]]
        if (before := runs[0].violation) is not None and (now := runs[1].violation) is not None:
            rows = [rows[0] + _column(before, "violation"), rows[1] + _column(now, "violation")]
        gone, come = _unmatched(rows[0], rows[1]), _unmatched(rows[1], rows[0])
        differing = int(gone.sum())
        for first, second in (positions, results) if self._is_continuous else (positions,):
            left, right = first[gone], second[come]
            gone[gone.copy()], come[come.copy()] = _unmatched(left, right), _unmatched(right, left)
        return RowChanges(int(come.sum()), int(gone.sum()), differing - int(gone.sum()))

    def _names(self, recording: Recording) -> list[str]:
        return [str(place) if self._by_place else each.name for place, each in enumerate(recording.variables)]

    def _position(self, run: Run, recording: Recording, wanted: Collection[str]) -> Keys:
        keys = np.zeros(len(run.x), np.uint64)
        for name, variable, values in zip(self._names(recording), recording.variables, run.x.T, strict=True):
            if name in wanted:
                keys += _column(_decoded(values, variable), f"x {name}")
        return keys

    def _whole(self, recording: Recording, index: int) -> tuple[Run, Keys]:
        run = recording.runs[index]
        if self.has_same_variables:
            return run, self._rows[recording is self.new][index]
        return run, self._position(run, recording, self._names(recording)) + _result(run, recording)

    def _holds(self, longer: tuple[Run, Keys], shorter: tuple[Run, Keys]) -> bool:
        (long, many), (short, few) = longer, shorter
        if len(few) >= len(many) or np.array_equal(many[: len(few)], few):
            return np.array_equal(many[: len(few)], few)
        # A trial that was still running has since taken its place between the others.
        if self._is_continuous:
            return not _unmatched(few, many).any()
        if long.trials is None or short.trials is None:
            return False
        return not _unmatched(
            few + _column(short.trials, "trial"), many + _column(long.trials, "trial")
        ).any()

    @functools.cached_property
    def _stretch(self) -> int:
        """Unrelated runs in a small space meet the same solutions, but not in the same order."""
        rows = min(np.median([len(run.x) for run in each.runs]) for each in (self.old, self.new))
        return 1 if self._is_continuous else int(np.clip(rows // 5, 1, LONGEST_STRETCH))

    def _stretches(self, rows: Keys) -> Keys:
        """A hash of each row with those just before it."""
        keys = rows
        for _ in range(self._stretch - 1):
            keys = rows + _mixed(np.concatenate([np.zeros(1, np.uint64), keys[:-1]]))
        return keys


def _is_continuous(recording: Recording) -> bool:
    """Whether some variable takes so many values that two runs would not share one by chance."""
    x = np.unique(np.nan_to_num(max(recording.runs, key=lambda run: len(run.x)).x[:1000]), axis=0)
    return any(
        2 * len(np.unique(values)) > len(x) and (values != values.round(2)).any()
        for values in x.T.astype(np.float64)
    )


def _decoded(values: Floats, variable: Variable) -> Floats:
    """A choice's index depends on what else the log held, so its label stands for it."""
    if not variable.choices:
        return values
    codes = np.array([*_label_numbers(variable.choices), np.nan])
    return np.asarray(codes[np.nan_to_num(values.astype(np.float64), nan=-1).astype(np.intp)])


def _label_numbers(labels: Sequence[str]) -> Iterable[float]:
    for label in labels:
        try:
            yield float(label)
        except ValueError:
            yield zlib.crc32(label.encode(errors="replace")) + 0.5


def _result(run: Run, recording: Recording) -> Keys:
    if run.objectives is None or not recording.objectives:
        return _column(run.fitness, "fitness")
    columns = zip(run.objectives.T, recording.objectives, strict=True)
    return np.asarray(np.sum([_column(values, goal.name) for values, goal in columns], axis=0), np.uint64)


def _column(values: NDArray[np.number], name: str) -> Keys:
    """0 for a blank, so that a variable which comes up later leaves earlier rows as they were."""
    numbers = values.astype(np.float64) + 0.0  # -0 becomes 0
    rounded = (numbers.view(np.uint64) + np.uint64(1 << IGNORED_BITS - 1)) >> np.uint64(IGNORED_BITS)
    salt = np.uint64(zlib.crc32(name.encode(errors="replace")))
    return np.where(np.isnan(numbers), np.uint64(0), _mixed(_mixed(rounded) + salt))


def _mixed(keys: Keys) -> Keys:
    """Spreads each bit over the others, so that sums of keys do not collide."""
    for _ in range(2):
        keys = (keys ^ (keys >> np.uint64(32))) * np.uint64(0x9E3779B97F4A7C15)
    return keys ^ (keys >> np.uint64(32))


def _unmatched(keys: Keys, others: Keys) -> Bools:
    """Each of `others` matches one equal key."""
    order, others = np.argsort(keys, kind="stable"), np.sort(others)
    ordered = keys[order]
    repeat = np.arange(len(keys)) - np.searchsorted(ordered, ordered)
    available = np.searchsorted(others, ordered, "right") - np.searchsorted(others, ordered)
    unmatched = np.empty(len(keys), bool)
    unmatched[order] = repeat >= available
    return unmatched
