"""Decides which of a pair's stored runs the newly read ones replace, and says what changed."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from reportgen.core.runs import Origin, Recording, Run
from reportgen.core.words import count, listing
from reportgen.pipeline.likeness import Likeness, RowChanges
from reportgen.pipeline.origins import MOST, file_of, is_same_experiment, runs_by_file

_WORTH_COMPARING = 1 / 3  # of two runs' rows


@dataclass(frozen=True)
class Succession:
    read: list[Run]  # the new runs to use; one that replaces another has that one's number
    kept: list[Run]  # the stored runs that stay
    has_strangers: bool  # some new run is neither from a known source nor a stored run carried on
    changes: list[str]


def succeed(old: Recording, new: Recording, adding: bool, may_join: bool) -> Succession:
    """`adding` if the user asked to keep both sets; `may_join` also for a study's entries."""
    if not old.runs:
        return Succession(list(new.runs), [], False, [])
    match = _Match(Likeness(old, new), adding)
    match.same_sources()
    match.carried_on()
    match.without_origin()
    match.cut_short(may_join)
    return match.outcome()


class _Match:
    def __init__(self, likeness: Likeness, adding: bool) -> None:
        self.likeness, self.adding = likeness, adding
        self.old, self.new = likeness.old.runs, likeness.new.runs
        self.kept = dict(enumerate(self.old))
        self.earlier: dict[int, int] = {}  # each new run's stored self
        self.known: set[int] = set()  # new runs from a source that was read before
        self.repeats: set[int] = set()  # new runs that a kept one holds
        self.removed: list[int] = []
        self.doubles = 0

    def same_sources(self) -> None:
        stored = runs_by_file(self.likeness.old)
        for file, news in runs_by_file(self.likeness.new).items():
            if not (olds := stored.get(file)):
                continue
            if not is_same_experiment(self.likeness, olds, news, self.adding):
                self.kept |= {old: replace(self.old[old], origin=Origin()) for old in olds}
                continue
            self.known.update(news)
            # Runs without labels of their own are numbered by place, which shifts when one is deleted.
            alike = [(old, new) for old, new in self._alike(olds) if new in news]
            labelled = [
                (old, new) for old in olds for new in news if _label(self.old[old]) == _label(self.new[new])
            ]
            for old, new in (*alike, *labelled):
                self._pair(old, new)
            self.removed += [old for old in olds if self.kept.pop(old, None)]

    def carried_on(self) -> None:
        """Wherever it came from, nothing is lost with a run whose every row a new one holds."""
        for old, new in self._alike(list(self.kept)):
            if new not in self.earlier and old in self.kept and self.likeness.has_grown(old, new):
                self._pair(old, new)

    def without_origin(self) -> None:
        """Formats 1 and 2 did not keep it, and may hold a run several times, as it was at each reading."""
        for old, new in self._alike([old for old, run in self.kept.items() if run.origin is None]):
            file = file_of(self.new[new])
            is_named = any(f" {Path(file).name}" in note for note in self.likeness.old.notes[:1])
            may_differ = bool(file) and (is_named or not self.adding)
            if old in self.kept and (
                (may_differ and self.likeness.shares[old, new] > MOST) or self.likeness.has_grown(old, new)
            ):
                self.doubles += new in self.earlier
                self.earlier.setdefault(new, old)
                del self.kept[old]

    def cut_short(self, may_join: bool) -> None:
        for old, new in self._alike(list(self.kept)):
            if new in self.earlier or old not in self.kept or not self.likeness.has_shrunk(old, new):
                continue
            if may_join or new in self.known:
                self.repeats.add(new)
            elif not file_of(self.new[new]) and not file_of(self.kept[old]):
                self._pair(old, new)

    def outcome(self) -> Succession:
        fresh = [new for new in range(len(self.new)) if new not in self.earlier and new not in self.repeats]
        read = [replace(self.new[new], number=self.old[old].number) for new, old in self.earlier.items()]
        return Succession(
            read + [self.new[new] for new in fresh],
            list(self.kept.values()),
            not self.known.issuperset(fresh),
            list(self._changes(fresh)),
        )

    def _alike(self, olds: Sequence[int]) -> list[tuple[int, int]]:
        """Most alike first, and then nearest in length."""
        if not olds:
            return []
        shares = self.likeness.shares
        found = [(old, int(new)) for old in olds for new in np.flatnonzero(shares[old] > _WORTH_COMPARING)]
        return sorted(
            found, key=lambda at: (-shares[at], abs(len(self.old[at[0]].x) - len(self.new[at[1]].x)))
        )

    def _pair(self, old: int, new: int) -> None:
        if old in self.kept and new not in self.earlier:
            self.earlier[new] = old
            del self.kept[old]

    def _changes(self, fresh: Sequence[int]) -> Iterator[str]:
        rows = sum((self.likeness.changes(old, new) for new, old in self.earlier.items()), RowChanges())
        parts = [f"{count(number, 'row')} {verb}" for verb, number in vars(rows).items() if number]
        for verb, runs in (
            ("added", [self.new[new] for new in fresh]),
            ("removed", [self.old[old] for old in self.removed]),
        ):
            if runs:
                parts.append(
                    f"{count(len(runs), 'run')} {verb} ({count(sum(len(r.x) for r in runs), 'row')})"
                )
        if self.earlier and not self.likeness.has_same_variables:
            parts.append("other variables")
        if parts:
            yield f"Since the last reading: {listing(parts)}."
        if self.doubles:
            yield f"Left out {count(self.doubles, 'stored run')} that had been counted twice."
        if self.repeats:
            yield f"Left out {count(len(self.repeats), 'run')} whose rows a longer stored run already holds."
        if rows.removed or rows.corrected or self.removed or self.doubles:
            yield "What was replaced stays on disk until `reportgen prune --yes`."


def _label(run: Run) -> tuple[str, str] | None:
    return (run.origin.study, run.origin.run) if run.origin else None
