"""Which columns of a table of trials have an effect that the data support."""

import functools
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import scipy

from reportgen.core.arrays import Bools, Floats
from reportgen.numerics.anova_process import Fitter, Process, Space

SUPPORT = 4.0  # nats of likelihood that one of five columns must add; among more, luck finds more
SOME_SUPPORT = 1.0
DOUBT = 1.5  # nats, on ranks
NEGLIGIBLE = 2e-3  # a variance, of the standardised target
OFFSETS = (np.inf, 0.3, 0.03)  # of the range, under the logarithm; infinity is the plain scale
STRAY = 4.5  # robust deviations
MOST_STRAYS = 0.1

Drop = Callable[[Process, int], Process]  # refits without a column


@dataclass(frozen=True)
class Warp:
    """From costs to a standardised scale on which the model may fit better."""

    low: float
    width: float
    offset: float
    mean: float = 0.0
    deviation: float = 1.0

    @classmethod
    def of(cls, cost: Floats, offset: float) -> "Warp":
        plain = cls(float(cost.min()), float(np.ptp(cost)), offset)
        return cls(plain.low, plain.width, offset, float(plain(cost).mean()), float(plain(cost).std()))

    def __call__(self, cost: Floats) -> Floats:
        unit = (cost - self.low) / self.width
        return ((unit if self.offset == np.inf else np.log(unit + self.offset)) - self.mean) / self.deviation

    def undone(self, warped: Floats) -> Floats:
        """No worse than the worst cost that was seen."""
        value = warped * self.deviation + self.mean
        unit = value if self.offset == np.inf else np.exp(np.minimum(value, 1)) - self.offset
        return np.asarray(self.low + self.width * np.minimum(unit, 1))

    def log_slope(self, cost: Floats) -> float:
        """Summed over the rows, which makes likelihoods on different scales comparable."""
        unit = (cost - self.low) / self.width
        bend = 0 if self.offset == np.inf else np.log(unit + self.offset).sum()
        return float(-bend - len(cost) * np.log(self.deviation))


@dataclass(frozen=True)
class Selection:
    process: Process
    warp: Warp
    doubtful: tuple[int, ...]  # columns with some evidence, but too little

    @property
    def held_out_fit(self) -> float:
        """The share of the variance that it predicts in rows that it has not seen."""
        return float(1 - np.mean(self.process.held_out()[0] ** 2))

    @property
    def held_out_errors(self) -> Floats:
        """As costs."""
        y = self.process.y
        return self.warp.undone(y) - self.warp.undone(y - self.process.held_out()[0])

    def without(self, columns: Sequence[int]) -> "Selection":
        """They become doubtful."""
        kept = [j for j in self.process.columns if j not in columns]
        return replace(self, process=self._refitted(kept), doubtful=(*self.doubtful, *columns))

    def admitting(self, column: int) -> "Selection":
        """With a column for which there is other evidence, provided that it adds to the likelihood too."""
        more = self._refitted(sorted([*self.process.columns, column]))
        return replace(self, process=more) if more.evidence > self.process.evidence + SOME_SUPPORT else self

    def _refitted(self, columns: Sequence[int]) -> Process:
        return Fitter(self.process.space, self.process.x).fit(self.process.y, columns, self.process)


def select(space: Space, x: Floats, cost: Floats, parents: Mapping[int, int], candidates: int) -> Selection:
    """`parents` gives the column that switches a conditional one on. The columns came from `candidates`."""
    columns, fitter, kept = list(range(x.shape[1])), Fitter(space, x), np.ones(len(x), bool)
    warp = Warp.of(cost, np.inf)
    process = fitter.fit(warp(cost), columns, steps=20)
    for _ in range(2):
        strays = _strays(process, int(MOST_STRAYS * len(x)) - int((~kept).sum()))
        if not strays.any() or not np.ptp(cost[kept][~strays]):
            break
        kept[np.flatnonzero(kept)[strays]] = False
        fitter, warp = Fitter(space, x[kept]), Warp.of(cost[kept], np.inf)
        process = fitter.fit(warp(cost[kept]), columns, process, steps=15)
    cost = cost[kept]
    for offset in OFFSETS[1:]:
        other = Warp.of(cost, offset)
        trial = fitter.fit(other(cost), columns, process, steps=15)
        if trial.evidence + other.log_slope(cost) < process.evidence + warp.log_slope(cost):
            break
        process, warp = trial, other

    @functools.cache  # both tests of a column ask for the same fit
    def drop(whole: Process, column: int) -> Process:
        return fitter.fit(whole.y, [j for j in whole.columns if j != column], whole, steps=15)

    process = _stepwise(fitter, drop, process, parents, SUPPORT + np.log(max(1, candidates / 5)))
    confirmed = _confirmed(drop, process, parents)
    doubtful = {*process.columns, *_hinted_by_ranks(fitter, confirmed, cost, parents)}
    return Selection(confirmed, warp, tuple(sorted(doubtful - set(confirmed.columns))))


def _strays(process: Process, most: int) -> Bools:
    """Rows that are far worse than the others predict, as when a trial diverges by chance."""
    errors, deviations = process.held_out()
    z = errors / deviations
    spread = 1.4826 * np.median(np.abs(z - np.median(z)))
    is_stray = (z - np.median(z) > STRAY * spread) & (z > 2.5) & (errors > 1)
    return np.asarray(is_stray & (np.argsort(np.argsort(-z)) < most))


def _with_parents(columns: Sequence[int], parents: Mapping[int, int]) -> list[int]:
    above = {parents[j] for j in columns if j in parents} - set(columns)
    return _with_parents([*columns, *above], parents) if above else sorted(columns)


def _stepwise(
    fitter: Fitter, drop: Drop, full: Process, parents: Mapping[int, int], needed: float
) -> Process:
    """Drop the columns that add too little, weakest first; then give each of those one more chance."""
    y = full.y
    alive = _with_parents([j for j in full.columns if full.amplitude(j) > NEGLIGIBLE], parents)
    process = fitter.fit(y, alive, full)
    for j in sorted(alive, key=lambda j: (j not in parents, process.amplitude(j))):
        if not any(parents.get(other) == j for other in process.columns):
            without = drop(process, j)
            if process.evidence - without.evidence < needed:
                process = without
    for j in full.columns:
        if j not in process.columns:
            more = fitter.fit(y, _with_parents([*process.columns, j], parents), process, steps=10)
            if more.evidence - process.evidence >= needed * (len(more.columns) - len(process.columns)):
                process = more
    return process


def _confirmed(drop: Drop, process: Process, parents: Mapping[int, int]) -> Process:
    """Keep the columns that also improve held-out predictions across the rows.

    At a cliff, a smooth model gains much likelihood by using an idle column to tell two close rows apart.
    """
    for j in sorted(process.columns, key=process.amplitude):
        others = [other for other in process.columns if other != j]
        if others and not any(parents.get(other) == j for other in others):
            without = drop(process, j)
            gains = np.abs(without.held_out()[0]) - np.abs(process.held_out()[0])
            if gains.mean() <= gains.std() / len(gains) ** 0.5:
                process = without
    return process


def _hinted_by_ranks(fitter: Fitter, chosen: Process, cost: Floats, parents: Mapping[int, int]) -> list[int]:
    """The columns left out that add to a model of the costs' ranks, where no long tail hides them.

    That is ground for doubt only. Ranks magnify slight differences among the best trials, where a search
    has moved its idle columns too.
    """
    left_out = [
        j
        for j in range(chosen.x.shape[1])
        if j not in chosen.columns and (j not in parents or parents[j] in chosen.columns)
    ]
    if not chosen.columns or not left_out:
        return []
    ranks = scipy.stats.rankdata(cost)
    y = (ranks - ranks.mean()) / ranks.std()
    process = fitter.fit(y, chosen.columns, chosen, steps=15)
    hopeful = [
        j
        for j in left_out
        if fitter.fit(y, [*chosen.columns, j], process, steps=12).evidence > process.evidence + DOUBT
    ]
    if hopeful:
        process = fitter.fit(y, [*chosen.columns, *hopeful], process, steps=15)
    for j in sorted(hopeful, key=process.amplitude):  # a gain may have come from the further steps alone
        without = fitter.fit(y, [other for other in process.columns if other != j], process, steps=12)
        if process.evidence - without.evidence < SOME_SUPPORT:
            process = without
    return [j for j in hopeful if j in process.columns]
