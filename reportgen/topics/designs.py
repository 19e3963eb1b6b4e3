"""A pair's distinct settings, each with its repeats, and the noise that those or its folds show."""

import functools
import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass, fields, replace
from typing import Literal

import numpy as np

from reportgen.core.arrays import Bools, Floats, Ints
from reportgen.core.runs import Run
from reportgen.numerics.posterior import LEADERS, Posterior
from reportgen.numerics.sampling import by_merit, first_of_each, is_constant
from reportgen.numerics.scatter import Scatter, moderated, trend
from reportgen.topics.shared_seeds import SharedSeeds, shared_seeds
from reportgen.topics.subject import Subject
from reportgen.topics.summary import Summaries

MOST_RUNS = 20
MOST_TESTS = 20_000
NEGLIGIBLE = 1e-3  # of the costs' ordinary range; rounded settings alone make repeats differ so much
COARSE = 0.2  # where this share of results recur at other settings, equal repeats can be chance
BY_CHANCE = 0.05
LEAST_LEADERS = 5
LEAST_MODELLED, LEAST_UNMEASURED = 8, 20  # designs
VAST = 1e100
MOST_COLUMNS = 16  # with more variables, noise is taken to vary only with the cost
_FOLD = re.compile(r"(?i)fold|split|cv")  # other results that stand side by side share no data


@dataclass(frozen=True)
class Tests:
    """Rows that gave a result, in the order of runs and of time."""

    run: Ints
    trial: Ints
    x: Floats
    cost: Floats
    is_feasible: Bools
    results: Floats
    seed: Ints  # -1 where it is not known

    def only(self, rows: Ints | Bools) -> "Tests":
        return Tests(*(getattr(self, field.name)[rows] for field in fields(self)))


@dataclass(frozen=True)
class Measured:
    source: Literal["repeats", "folds"]
    scatter: Scatter  # of one test; with folds, of the part of its mean that other designs do not share


def _groups(x: Floats) -> Ints:
    """A number from 0 for each distinct row."""
    rows = np.ascontiguousarray(np.nan_to_num(x, nan=np.inf) + 0.0)
    return np.unique(rows.view(np.dtype((np.void, 8 * x.shape[1]))).ravel(), return_inverse=True)[1]


def _tests_of(run: Run, subject: Subject, best_x: Floats, most: int) -> Tests:
    """In the best solution's context. Of too many, the best and an even sample, each with all its repeats."""
    cost, usable = subject.sign * run.fitness.astype(np.float64), np.isfinite(run.fitness)
    is_feasible = usable if run.violation is None else ~(run.violation > 0)
    for j in np.flatnonzero(np.isin(subject.labels, subject.contexts)):
        usable = usable & np.isclose(run.x[:, j], best_x[j], rtol=0, atol=0, equal_nan=True)
    if not subject.by_trial and usable.any() and is_constant(run.x):
        # Its generations are stages of one test, such as epochs, and the last is its result.
        usable = usable & (run.generation == run.generation[usable][-1])
    rows, numbers = np.flatnonzero(usable), run.trial_numbers
    if len(rows) > most:
        keys = np.zeros(len(cost))
        for weight, column in zip(np.random.default_rng(0).random(len(best_x)), run.x.T, strict=True):
            keys += weight * np.nan_to_num(column)
        ranked = rows[np.lexsort((cost[rows], ~is_feasible[rows]))]
        wanted = [*ranked[: most // 4], *ranked[:: 4 * len(rows) // most]]
        if subject.baseline and subject.baseline[0] == run.number:
            wanted += [*np.flatnonzero(numbers == subject.baseline[1])]
        rows = rows[np.isin(keys[rows], keys[wanted])]
    results = (
        np.full((len(rows), len(subject.result_names)), np.nan) if run.results is None else run.results[rows]
    )
    x = run.x[rows].astype(np.float64)
    seeds = np.full(len(rows), -1) if run.seeds is None else run.seeds[rows]
    return Tests(
        np.full(len(rows), run.number), numbers[rows], x, cost[rows], is_feasible[rows], results, seeds
    )


def _tests(subject: Subject, summaries: Summaries) -> Iterator[Tests]:
    best_x = summaries.best.best_x
    assert best_x is not None
    leading = sorted(summaries.feasible, key=lambda run: run.best_cost[-1])[:MOST_RUNS]
    wanted = {run.facts.number for run in leading} | set(subject.baseline[:1] if subject.baseline else ())
    for run in itertools.islice((run for run in subject.runs if run.number in wanted), len(wanted)):
        yield _tests_of(run, subject, best_x, MOST_TESTS // len(wanted))


def _one_each(tests: Tests, subject: Subject) -> Tests:
    """A row for each of the repeats that stand side by side."""
    values = tests.results[:, [subject.result_names.index(name) for name in subject.folds]]
    values[:, 0] = np.where(np.isfinite(values).any(axis=1), values[:, 0], subject.sign * tests.cost)
    rows, places = np.nonzero(np.isfinite(values))
    return replace(tests.only(rows), cost=subject.sign * values[rows, places], seed=places)


class Designs:
    """Arrays have a row for each design, best mean first. A copy of a row is no repeat."""

    def __init__(self, subject: Subject, summaries: Summaries) -> None:
        self._subject, parts = subject, list(_tests(subject, summaries))
        self.rows = Tests(*(np.concatenate([getattr(p, f.name) for p in parts]) for f in fields(Tests)))
        self.is_whole = len(self.rows.cost) == sum(f.evaluations - f.failed for f in summaries.facts)
        self._logged, self._has_folds = len(self.rows.cost), any(map(_FOLD.search, subject.folds))
        if subject.folds and not self._has_folds:
            self.rows = _one_each(self.rows, subject)
        group = _groups(self.rows.x)
        kept = self._without_copies(group)
        count = np.bincount(group[kept])
        mean = np.bincount(group[kept], self.rows.cost[kept] / count[group[kept]]).astype(np.float64)
        first = np.unique(group, return_index=True)[1]
        order = np.lexsort((first, mean)) if subject.has_time else by_merit(self.rows.x[first], mean)
        self.design_of_row: Ints = np.argsort(order)[group]
        self.tests, self.design_of = self.rows.only(kept), self.design_of_row[kept]
        self.first = self.rows.only(first[order])  # the test that names each design
        self.x, self.cost, self.count = self.first.x, mean[order], count[order]
        broken = np.bincount(self.design_of, ~self.tests.is_feasible) / self.count
        self.is_feasible: Bools = broken == broken.min()
        ends = np.quantile(self.cost, [0, 0.9], method="higher")
        self.range = float(ends[1] - ends[0])

    def _without_copies(self, group: Ints) -> Ints:
        """Survivors and cached results are copies. Coarse results, such as games won, may agree by chance."""
        cost = self.rows.cost
        distinct = first_of_each(np.column_stack([group, cost + 0.0]))
        _, value, shared = np.unique(cost[distinct], return_inverse=True, return_counts=True)
        self._recurring = float(np.mean(shared[value] > 1))
        if not self._subject.by_trial or self._recurring < COARSE or len(distinct) == group.max() + 1:
            return distinct
        same = _groups(np.column_stack([group, cost]))
        order, sizes = np.argsort(same, kind="stable"), np.bincount(same)
        return np.sort(order[:: np.gcd.reduce(sizes)])  # the whole table may have been copied

    @property
    def baseline(self) -> int | None:
        """The design that tuning had to beat; None too if it failed."""
        run, trial = self._subject.baseline or (None, None)
        rows = np.flatnonzero((self.rows.run == run) & (self.rows.trial == trial))
        return int(self.design_of_row[rows[0]]) if len(rows) else None

    @property
    def variance_of_mean(self) -> Floats:
        assert self.measured
        return self.measured.scatter.variance / self.count

    def model(self) -> Posterior | None:
        """None where there are too few designs to fit one, or they all gave the same."""
        least = LEAST_MODELLED if self.measured else max(LEAST_UNMEASURED, 3 * self.x.shape[1])
        if len(self.cost) < least or not self.range or not self.is_ordinary:
            return None
        wanted = [*np.flatnonzero(self.is_feasible)[:LEADERS].tolist(), self.baseline or 0]
        variance = self.variance_of_mean if self.measured else None
        if self.measured and self.measured.source == "folds":
            # What folds share stays on fresh splits of the same data, so it is no luck to take away.
            size = len(self._subject.folds)
            variance = self.variance_of_mean / (size * fold_factor(size))
        return Posterior(self._subject.encoding, self.x, self.cost, variance, wanted)

    @property
    def is_ordinary(self) -> bool:
        """Variances of its costs neither overflow nor vanish."""
        return bool(1 / VAST < (self.range or np.abs(self.tests.cost).max()) < VAST)

    @property
    def repeated(self) -> int:
        """The rows whose settings an earlier row had."""
        return self._logged - len(self.cost)

    @functools.cached_property
    def spread(self) -> Floats:
        """The standard deviation of its repeats; 0 for a single test."""
        unit = self.range or float(np.abs(self.tests.cost).max()) or 1.0
        misses = np.clip((self.tests.cost - self.cost[self.design_of]) / unit, -1e50, 1e50)
        return unit * np.sqrt(np.bincount(self.design_of, misses**2) / np.maximum(self.count - 1, 1))

    def mean_result(self, name: str) -> Floats:
        values = self.tests.results[:, self._subject.result_names.index(name)]
        known = np.isfinite(values)
        with np.errstate(invalid="ignore"):
            return np.bincount(self.design_of, np.where(known, values, 0)) / np.bincount(
                self.design_of, known
            )

    @functools.cached_property
    def folds(self) -> Floats | None:
        """(designs, folds) costs; NaN where one is unknown."""
        if len(self._subject.folds) < 2 or not self._has_folds:
            return None
        return self._subject.sign * np.column_stack([self.mean_result(name) for name in self._subject.folds])

    @functools.cached_property
    def measured(self) -> Measured | None:
        """None where neither repeats nor folds differ."""
        if not self.is_ordinary:
            return None
        if (self.spread > NEGLIGIBLE * self.range).sum() > BY_CHANCE * self._repeated_designs:
            return Measured("repeats", self._scatter(self.spread**2, self.count - 1.0))
        if self.folds is None or not (whole := np.isfinite(self.folds).all(axis=1)).any():
            return None
        size = self.folds.shape[1]
        centred = np.nan_to_num(self.folds - self.folds.mean(axis=1, keepdims=True))
        leaders = np.flatnonzero(whole)[: max(LEAST_LEADERS, len(centred) // 4)]
        if not np.ptp(self.folds[leaders], axis=1).any():
            return None
        # A hard fold is hard for every design, and does not change their order.
        squares = (centred - centred[leaders].mean(axis=0)).var(axis=1, ddof=1)
        squares = np.maximum(squares, 1e-6 * centred[leaders].var()) * fold_factor(size)
        return Measured("folds", self._scatter(squares, whole * (size - 1.0)))

    @functools.cached_property
    def by_seed(self) -> SharedSeeds | None:
        """Where the designs share seeds that matter. Equal results on two seeds are no copies here."""
        if not self.measured or self.measured.source != "repeats":
            return None
        return shared_seeds(self.design_of_row, self.rows.seed, self.rows.cost)

    @property
    def _repeated_designs(self) -> int:
        """In a population, a survivor's further rows are not tests."""
        return int(((np.bincount(self.design_of_row) if self._subject.by_trial else self.count) > 1).sum())

    @property
    def is_exact(self) -> bool:
        """Some settings were tried again and gave the same, and that is neither chance nor a copied table."""
        again = np.bincount(self.design_of_row) > 1
        if self.measured or not self._subject.by_trial or not again.any() or again.all():
            return False
        return bool(min(self._recurring, 0.5) ** self.repeated < BY_CHANCE)

    def _scatter(self, squares: Floats, freedom: Floats) -> Scatter:
        few = self.x.shape[1] <= MOST_COLUMNS
        places = np.column_stack([self.x[:, : None if few else 0], self.cost])
        is_choice = np.r_[self._subject.encoding.is_choice[: None if few else 0], False]
        return moderated(squares, freedom, trend(places, is_choice, squares, freedom))


def fold_factor(folds: int) -> float:
    """From the variance of folds' scores to that of their mean, with Nadeau and Bengio's correction."""
    return 1 / folds + 1 / (folds - 1)
