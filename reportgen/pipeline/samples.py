"""A few stored solutions of a user's objective, and calling it at them again."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice, zip_longest
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from reportgen.core.arrays import Floats, Ints
from reportgen.core.errors import ObjectiveError
from reportgen.core.objective import Evaluation, Objective
from reportgen.core.study import ProblemSpec
from reportgen.problems.build import build_objective
from reportgen.problems.journal import solutions_in
from reportgen.problems.own import UsersObjective
from reportgen.problems.sameness import REPEATS, has_changed, in_order
from reportgen.problems.supervised import Helpers, Supervised
from reportgen.store.experiments import Shelf
from reportgen.store.trajectories import footer, is_intact, read_runs

SECONDS = 10  # for all the calls, unless that allows fewer than the least
CALLS = (16, 256)
LEAST_SOLUTIONS = 4
MOST_FILES = MOST_RUNS = 8


def means(seconds: float) -> tuple[int, int]:
    """The solutions to try, and the most calls at each, where a call takes this long."""
    calls = int(np.clip(SECONDS / max(seconds, 1e-9), *CALLS))
    solutions = max(LEAST_SOLUTIONS, calls // REPEATS)
    return solutions, min(REPEATS, calls // solutions)


@dataclass
class Holdings:
    """Where a folder has values of one objective."""

    files: set[Path] = field(default_factory=set)
    journals: list[Path] = field(default_factory=list)
    shelves: list[Shelf] = field(default_factory=list)


@dataclass(frozen=True, eq=False)
class Sample:
    x: Floats
    values: Evaluation
    unselected: NDArray[np.bool_]
    constraint_names: tuple[str, ...]
    seconds: float  # for a call; 0 if it is quick

    def is_outdated(self, problem: ProblemSpec, helpers: Helpers | None) -> bool:
        """Raises ObjectiveError where a search would."""
        objective = _Asked(problem, helpers)
        verdict = has_changed(
            objective,
            self.x,
            self.values,
            unselected=self.unselected,
            constraint_names=self.constraint_names,
            repeats=means(self.seconds)[1],
        )
        if objective.skipped == objective.calls:  # a licence server that is down is no new objective
            raise ObjectiveError(
                f"all {objective.calls:,} evaluations at stored solutions failed. "
                f"The first: {objective.first_skipped}"
            )
        return verdict


class _Asked(Objective):
    """Under `time_limit` and `on_error`, and with no journal to answer in its place."""

    def __init__(self, problem: ProblemSpec, helpers: Helpers | None) -> None:
        objective = build_objective(problem)
        assert isinstance(objective, UsersObjective)
        self._problem, self._objective, self._helpers = problem, objective, helpers
        self.calls, self.skipped, self.first_skipped = 0, 0, ""

    def _evaluate(self, x: Floats, slots: Ints | None) -> Evaluation:
        watched = Supervised(self._problem, self._objective, None, self._helpers, lambda *_: None)
        evaluation = watched(x)
        self.calls, self.skipped = self.calls + len(x), self.skipped + watched.skipped
        self.first_skipped = self.first_skipped or watched.first_skipped
        self.constraint_names = watched.constraint_names
        return evaluation


class _Solution(NamedTuple):
    x: Floats
    columns: Floats  # of an `Evaluation`
    is_unselected: bool
    names: tuple[str, ...] = ()
    seconds: float = 0.0


def sample_of(holdings: Holdings, objectives: int) -> Sample | None:
    """From as many files as can be, since an earlier release may have mixed two objectives' runs."""
    sources = [list(_journalled(path)) for path in _spread(sorted(holdings.journals))]
    intact = filter(is_intact, _spread(sorted(holdings.files), len(holdings.files)))
    sources += [list(_from_runs(path)) for path in islice(intact, MOST_FILES)]
    if not any(sources):
        sources = [list(_advised(shelf)) for shelf in holdings.shelves]
    in_turn = filter(None, chain.from_iterable(zip_longest(*sources)))
    found = list({each.x.tobytes(): each for each in reversed(list(in_turn))}.values())[::-1]
    found = [each for each in found if np.isfinite(each.columns[0])] or found
    if not found:
        return None
    seconds = float(np.median([each.seconds for each in found]))
    wanted = means(seconds)[0]
    late = [each for each in found if not each.is_unselected][: wanted // 4]
    chosen = [each for each in found if each.is_unselected][: wanted - len(late)] + late
    names, first = next((each.names for each in chosen if each.names), ()), objectives + 1
    columns = np.full((len(chosen), max(first, *(len(each.columns) for each in chosen))), np.nan)
    columns[:, objectives] = 0  # the violation, where there were no constraints
    for row, each in zip(columns, chosen, strict=True):
        row[: len(each.columns)] = each.columns
        row[first:] = in_order(row[None, first:], each.names, names)[0]
    return Sample(
        np.array([each.x for each in chosen]),
        Evaluation.of_columns(columns, objectives),
        np.array([each.is_unselected for each in chosen]),
        names,
        seconds,
    )


def _spread(paths: Sequence[Path], most: int = MOST_FILES) -> list[Path]:
    """The first and the last, then others from all over."""
    between = paths[1:-1]
    order = np.random.default_rng(0).permutation(len(between))
    return [*paths[:1], *paths[1:][-1:], *(between[index] for index in order)][:most]


def _journalled(path: Path) -> Iterator[_Solution]:
    for x, entry in solutions_in(path):
        yield _Solution(x, np.array(entry.result, np.float64), True, entry.constraint_names, entry.seconds)


def _from_runs(path: Path) -> Iterator[_Solution]:
    """Only a first generation has been through no selection. Its rows may be sorted, so they are drawn."""
    about, generator, lacking = footer(path), np.random.default_rng(0), means(0)[0]
    names, seconds = tuple(about.get("constraint_names", ())), about.get("seconds", 0.0)
    for run in islice(read_runs(path), MOST_RUNS):
        fitness = run.fitness if run.objectives is None else run.objectives
        columns = Evaluation(fitness, run.violation, run.constraints).columns()
        usable = np.isfinite(run.fitness) | np.isnan(run.fitness).all()
        first = generator.permutation(np.flatnonzero(usable & (run.generation == 0)))[:lacking]
        later = np.flatnonzero(usable & (run.generation > 0))
        for row in (*first, *later[-1:], *generator.choice(later, min(len(later), REPEATS), replace=False)):
            x = run.x[row].astype(np.float64)
            yield _Solution(x, columns[row].copy(), not run.generation[row], names, seconds)
        if (lacking := lacking - len(first)) <= 0:
            return


def _advised(shelf: Shelf) -> Iterator[_Solution]:
    """For a pair whose runs are lost. These are best values, so noise may look like a change."""
    for path in sorted(shelf.path.glob("runs-*.json")):
        for row in shelf.read(path.stem) or ():
            if row["best_x"]:
                yield _Solution(np.array(row["best_x"]), np.array([row["best_fitness"]]), True)
