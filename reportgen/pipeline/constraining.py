"""Gives recorded runs the values of the user's constraint function, and checks it against the records."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from reportgen.core.arrays import Bools, Floats
from reportgen.core.constraints import summed
from reportgen.core.errors import InputError
from reportgen.core.objective import Objective
from reportgen.core.runs import Recording, Run, pair_label
from reportgen.core.words import count

CHECKED_ROWS = 50  # of a pair whose records hold the values already, besides each run's best
ROUNDING = 1e-3  # of a constraint's typical size, which a log's printed digits may lose
_SIGN = "It must return values that are at most 0 where they hold, so negate any that hold from 0 up."


@dataclass(frozen=True)
class ConstraintFunction:
    limits: Callable[[Recording], Objective]  # only its constraints count
    names: tuple[str, ...]
    warn: Callable[[str], None]

    def __call__(self, recording: Recording) -> Recording:
        limits, runs = self.limits(recording), recording.runs
        rows = [_worth_evaluating(run) for run in runs]
        if not any(each.any() for each in rows):
            return recording
        is_complete = all(
            run.constraints is not None and not np.isnan(run.constraints[each]).any()
            for run, each in zip(runs, rows, strict=True)
        )
        if is_complete and _confirms(limits, recording, rows):
            assert runs[0].constraints is not None
            names = self._names(limits, recording, runs[0].constraints.shape[1])
            return replace(recording, constraint_names=names or recording.constraint_names)
        values, distinct = _evaluated(limits, runs, rows)
        width = values[0].shape[1]
        notes = [
            f"The constraint function was evaluated for {count(distinct, 'distinct recorded solution')}."
        ]
        if is_complete:
            notes.append(
                "It gives other values than the recorded ones, or another order, so its own are used."
            )
        pairs = zip(values, rows, strict=True)
        if unknown := sum(int((each & ~np.isfinite(summed(part))).sum()) for part, each in pairs):
            notes.append(f"It gave no finite value for {count(unknown, 'solution')}, taken as infeasible.")
        names = self._names(limits, recording, width)
        if doubt := _doubt(runs, values, rows):
            notes.append(doubt)
            self.warn(f"{pair_label((recording.algorithm, recording.problem))}: {doubt}")
        return replace(
            recording,
            runs=tuple(map(_with_values, runs, values)),
            constraint_names=names,
            notes=(*recording.notes, *notes),
        )

    def _names(self, limits: Objective, recording: Recording, width: int) -> tuple[str, ...]:
        if self.names and len(self.names) != width:
            raise InputError(
                f"{pair_label((recording.algorithm, recording.problem))}: the constraint function returns "
                f"{count(width, 'value')}, but {count(len(self.names), 'constraint name')} came with it. "
                "Give one name for each value, in their order."
            )
        own = limits.constraint_names
        return own if not self.names or set(own) == set(self.names) else self.names


def _worth_evaluating(run: Run) -> Bools:
    """The function may fail where the objective did. Some tools give an infeasible solution no fitness."""
    succeeded = np.isfinite(run.fitness)
    return succeeded if run.violation is None or run.failed else succeeded | (run.violation > 0)


def _values(limits: Objective, x: Floats) -> Floats:
    values = limits(x).constraints
    if values is None or not values.shape[1]:
        raise InputError("The constraint function returned no values. Return one for each constraint.")
    return values


def _confirms(limits: Objective, recording: Recording, rows: Sequence[Bools]) -> bool:
    """Whether a sample, with each run's best, gets the recorded values and the recorded feasibility."""
    sample = []
    for run, wanted in zip(recording.runs, rows, strict=True):
        assert run.constraints is not None and run.violation is not None
        if len(usable := np.flatnonzero(wanted)):
            scores = run.fitness[:, None] if run.objectives is None else run.objectives
            maximise = [goal.maximise for goal in recording.objectives] or [recording.maximise]
            costs = np.where(maximise, -scores[usable], scores[usable])
            best = [np.lexsort((cost, run.violation[usable]))[0] for cost in costs.T]
            spread = np.linspace(0, len(usable) - 1, max(1, CHECKED_ROWS // len(rows))).astype(np.intp)
            chosen = usable[np.union1d(spread, best)]
            sample.append((run.x[chosen], run.constraints[chosen], run.violation[chosen]))
    x, recorded, violation = map(np.concatenate, zip(*sample, strict=True))
    values = _values(limits, x)
    if values.shape != recorded.shape or ((summed(values) <= 0) != (violation <= 0)).any():
        return False
    size = np.median(np.abs(np.nan_to_num(recorded)), axis=0)
    return bool(np.isclose(values, recorded, rtol=ROUNDING, atol=ROUNDING * size, equal_nan=True).all())


def _evaluated(limits: Objective, runs: Sequence[Run], rows: Sequence[Bools]) -> tuple[list[Floats], int]:
    """Each run's values, and the number of distinct solutions. Survivors recur in every generation."""
    x = np.concatenate([run.x[each] for run, each in zip(runs, rows, strict=True)])
    # As bytes, so that rows with a variable that does not apply are equal too.
    keys = np.ascontiguousarray(x).view(np.dtype((np.void, x.itemsize * x.shape[1]))).ravel()
    _, first, places = np.unique(keys, return_index=True, return_inverse=True)
    found = _values(limits, x[first])
    values = np.full((sum(map(len, rows)), found.shape[1]), np.nan)
    values[np.concatenate(rows)] = found[places]
    return np.split(values, np.cumsum([len(each) for each in rows])[:-1]), len(first)


def _with_values(run: Run, values: Floats) -> Run:
    violation = summed(values)
    known = np.isfinite(violation)
    violation[~known] = violation[known].max(initial=0.0) or 1.0
    if run.violation is not None:
        # The records may know of a constraint that the function leaves out.
        violation = np.where(violation > 0, violation, run.violation)
    return replace(run, violation=violation, constraints=values)


def _doubt(runs: Sequence[Run], values: Sequence[Floats], rows: Sequence[Bools]) -> str | None:
    found = np.concatenate([part[each] for part, each in zip(values, rows, strict=True)])
    recorded = np.concatenate(
        [
            np.full(each.sum(), np.nan) if run.violation is None else run.violation[each]
            for run, each in zip(runs, rows, strict=True)
        ]
    )
    violation = summed(found)
    rejected, accepted = (recorded <= 0) & (violation > 0), (recorded > 0) & (violation <= 0)
    if not rejected.any() and not accepted.any():
        is_turned = np.isnan(recorded).all() and (violation > 0).all() and (found >= 0).all(axis=1).any()
        return f"The constraint function finds no recorded solution feasible. {_SIGN}" if is_turned else None
    cases = []
    if rejected.any():
        cases.append(
            f"it rejects {count(int(rejected.sum()), 'solution')} recorded as feasible (by up to "
            f"{violation[rejected].max():.2g})"
        )
    if accepted.any():
        cases.append(f"it accepts {count(int(accepted.sum()), 'solution')} recorded as infeasible")
    remedy = "Check that it is the search's own, and that the variables were recorded with all their digits."
    if rejected.any() and (found[recorded <= 0] >= 0).all():
        remedy = _SIGN
    return (
        f"The constraint function disagrees with the records: {', and '.join(cases)}. A solution counts as "
        f"feasible only where both agree. {remedy}"
    )
