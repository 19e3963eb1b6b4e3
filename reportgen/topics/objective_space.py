"""A pair with several objectives: its runs' fronts, and the scale on which they are judged."""

import dataclasses
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from reportgen.core.arrays import Floats, Ints
from reportgen.core.goals import Goal
from reportgen.core.runs import Run
from reportgen.numerics.fronts import evenly, fan, nondominated, proper, tchebycheff
from reportgen.numerics.magnitude import held_ratio
from reportgen.numerics.sampling import first_of_each, ranks
from reportgen.topics.repeated_designs import Pool, averaged

FEW_OBJECTIVES = 3  # beyond them, nearly every solution is undominated
MOST_POINTS, MOST_POINTS_OF_MANY = 500, 200
LATEST_ROWS = 3_000
JOINT_POINTS = 4_000
EARLY_ROWS = 200
AGREE = 0.95  # as a rank correlation
LEAST_POINTS = 10  # for a correlation to be told
NO_EXTENT = 1e-4  # of the distance that the search came


@dataclass(frozen=True)
class Front:
    """Feasible solutions of which none dominates another."""

    run: Ints
    x: Floats
    values: Floats  # (solutions, objectives) in the user's own signs
    constraints: Floats  # (solutions, constraints)

    def __len__(self) -> int:
        return len(self.run)

    def only(self, rows: Ints) -> "Front":
        return Front(self.run[rows], self.x[rows], self.values[rows], self.constraints[rows])


def feasible_rows(run: Run) -> Ints:
    return np.flatnonzero(np.isfinite(run.fitness) & (run.violation is None or ~(run.violation > 0)))


def front_rows(run: Run, rows: Ints, signs: Floats, latest: int = LATEST_ROWS) -> Ints:
    assert run.objectives is not None
    if len(signs) > FEW_OBJECTIVES and len(rows) > latest:
        recent = rows[: -10 * latest - 1 : -1]
        rows = np.sort(recent[first_of_each(run.objectives[recent])[:latest]])
    return np.asarray(rows[nondominated(signs * run.objectives[rows])])


def joined(fronts: Sequence[Front], signs: Floats) -> Front:
    width = max(front.constraints.shape[1] for front in fronts)
    constraints = [
        f.constraints if f.constraints.shape[1] else np.full((len(f), width), np.nan) for f in fronts
    ]
    whole = Front(
        np.concatenate([front.run for front in fronts]),
        np.concatenate([front.x for front in fronts]),
        np.concatenate([front.values for front in fronts]),
        np.concatenate(constraints),
    )
    return whole.only(joint_rows(signs * whole.values))


def _front_of_pool(pool: Pool, signs: Floats, constraints: int) -> Front:
    """Runs that are the seeds of one table share their designs, and the luckiest seed must not decide."""
    run = averaged(pool.run)
    assert run.objectives is not None
    if len(rows := feasible_rows(run)):
        rows = rows[joint_rows(signs * run.objectives[rows])]
    unknown = np.full((len(rows), constraints), np.nan)
    return Front(pool.numbers[rows], run.x[rows].astype(np.float64), run.objectives[rows], unknown)


def joint_rows(costs: Floats) -> Ints:
    """The front of several fronts together."""
    rows = np.arange(len(costs))
    if costs.shape[1] > FEW_OBJECTIVES and len(costs) > JOINT_POINTS:
        rows = np.union1d(rows[:: len(costs) // JOINT_POINTS + 1], costs.argmin(axis=0))
    return np.asarray(rows[proper(costs[rows])])


@dataclass(frozen=True)
class ObjectiveSpace:
    signs: Floats
    fronts: dict[int, Front]  # of the runs with a feasible solution
    joint: Front | None
    ideal: Floats  # as costs
    scale: Floats  # from the ideal to the nadir
    is_constant: tuple[bool, ...]
    is_point: bool  # the objectives do not conflict
    usual_slack: Floats  # of each constraint, in early solutions that meet it
    pool: Pool | None = None  # all the tests, where those of one design differ

    @classmethod
    def of(cls, runs: Iterable[Run], goals: Sequence[Goal], pool: Pool | None = None) -> "ObjectiveSpace":
        signs, count = np.where([goal.maximise for goal in goals], -1.0, 1.0), len(goals)
        most = MOST_POINTS if count <= FEW_OBJECTIVES else MOST_POINTS_OF_MANY
        fronts, early, slacks, extremes = {}, [], [], []
        for run in runs:
            assert run.objectives is not None
            if len(known := run.objectives[np.isfinite(run.fitness)]):
                extremes += [known.min(axis=0), known.max(axis=0)]
            if len(feasible := feasible_rows(run)):
                rows = front_rows(run, feasible, signs)
                rows = rows[evenly(signs * run.objectives[rows], most)]
                limits = np.empty((len(run.x), 0)) if run.constraints is None else run.constraints
                x = run.x[rows].astype(np.float64)
                fronts[run.number] = Front(
                    np.full(len(rows), run.number), x, run.objectives[rows], limits[rows]
                )
                early.append(signs * run.objectives[feasible[:EARLY_ROWS]])
                slacks += [-limits[:EARLY_ROWS]] if limits.shape[1] else []
        if not fronts:
            return cls(signs, {}, None, np.zeros(count), np.ones(count), (False,) * count, False, np.empty(0))
        joint = joined(list(fronts.values()), signs)
        if pool and pool.is_whole and len(fronts) > 1:
            joint = _front_of_pool(pool, signs, joint.constraints.shape[1]) or joint
        ideal, extent = (signs * joint.values).min(axis=0), np.ptp(joint.values, axis=0)
        journey = np.abs(np.median(np.concatenate(early), axis=0) - ideal)
        is_flat = extent <= NO_EXTENT * journey
        scale = np.where(is_flat, np.where(journey > 0, journey, 1), extent)
        is_constant = tuple((np.ptp(extremes, axis=0) == 0).tolist())
        columns = np.concatenate(slacks).T if slacks else ()
        usual = np.array([np.median(each[each > 0]) if (each > 0).any() else 0.0 for each in columns])
        return cls(signs, fronts, joint, ideal, scale, is_constant, bool((~is_flat).sum() < 2), usual, pool)

    def agrees(self, runs: Iterable[Run]) -> bool:
        """All objectives rank the solutions alike, and leave hardly any front.

        Far from a long front, objectives that conflict on it rank solutions alike too.
        """
        if not self.joint or not (self.is_point or len(self.joint) < LEAST_POINTS):
            return False
        known = [
            run.objectives[feasible_rows(run)[:LATEST_ROWS]] for run in runs if run.objectives is not None
        ]
        costs = self.signs * np.concatenate(known)
        if len(costs) < max(LEAST_POINTS, 2 * len(self.joint)) or not np.ptp(costs, axis=0).all():
            return False
        return bool(np.corrcoef([ranks(column) for column in costs.T]).min() >= AGREE)

    def unit(self, values: Floats) -> Floats:
        """Costs, from 0 at the ideal to 1 at the nadir."""
        return held_ratio(self.signs * values - self.ideal, self.scale)

    @property
    def middle(self) -> Floats:
        return np.ones(len(self.signs))

    def progress(self, run: Run, length: int) -> Floats:
        """(length,) the best Tchebycheff cost so far, averaged over a fan of weights."""
        assert run.objectives is not None
        rows, weights = feasible_rows(run), fan(len(self.signs))
        unit, total = np.asfortranarray(self.unit(run.objectives[rows])), np.zeros(len(rows))
        for each in weights:
            total += np.minimum.accumulate(tchebycheff(unit, each / each.max()))
        seen = np.searchsorted(run.generation[rows], np.arange(length), side="right")
        return np.concatenate([[np.inf], total / len(weights)])[seen]


@dataclass(frozen=True)
class Scalarised:
    """The runs with one set of weights' Tchebycheff cost as their fitness."""

    runs: Iterable[Run]
    space: ObjectiveSpace
    weights: Floats

    def __iter__(self) -> Iterator[Run]:
        for run in self.runs:
            assert run.objectives is not None
            cost = tchebycheff(self.space.unit(run.objectives), self.weights)
            yield dataclasses.replace(run, fitness=np.where(np.isfinite(run.fitness), cost, np.nan))
