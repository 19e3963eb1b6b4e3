"""Limits on a log's results, as constraints of its runs."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from reportgen.core.arrays import Floats
from reportgen.core.constraints import numbered, stated, violation
from reportgen.core.outputs import OutputLimit
from reportgen.core.runs import Recording, Run, pair_label
from reportgen.core.words import count
from reportgen.read.phrases import were
from reportgen.read.tools import lookup


def goal_names(recording: Recording) -> tuple[str, ...]:
    return tuple(goal.name for goal in recording.objectives) or (recording.fitness_name,)


def output_names(recording: Recording) -> tuple[str, ...]:
    return *goal_names(recording), *recording.result_names


def lacking_outputs(recording: Recording) -> list[str]:
    """Those with a limit that the records do not hold."""
    return [
        each.output for each in recording.limits if not lookup.matching(each.output, output_names(recording))
    ]


def with_limits(recording: Recording) -> Recording:
    """With the stated limits as its first constraints, and its units under the records' own spelling."""
    names, where = output_names(recording), pair_label((recording.algorithm, recording.problem))
    source = f"What was measured in {where}"
    columns = [
        names.index(lookup.find(limit.output, names, source, "--limits")) for limit in recording.limits
    ]
    settings = [variable.name for variable in recording.variables]
    units = {
        lookup.find(name, [*names, *settings], where, "--units"): u for name, u in recording.units.items()
    }
    recording = replace(
        recording,
        variables=tuple(replace(each, unit=units.get(each.name, each.unit)) for each in recording.variables),
        units={name: unit for name, unit in units.items() if name in names},
    )
    if not (limits := recording.limits):
        return recording
    width = next((run.constraints.shape[1] for run in recording.runs if run.constraints is not None), 0)
    runs, unknown = [], 0
    for run in recording.runs:
        outputs = _outputs(run, len(names))
        own = np.column_stack([limit.excess(outputs[:, j]) for limit, j in zip(limits, columns, strict=True)])
        others = np.full((len(own), width), np.nan) if run.constraints is None else run.constraints
        total = _violation(limits, own) + (0 if run.violation is None else run.violation)
        runs.append(replace(run, violation=total, constraints=np.hstack([own, others])))
        unknown += int((np.isnan(own).any(axis=1) & np.isfinite(run.fitness)).sum())
    note = f"{count(unknown, 'solution')} with no value for a limit {were(unknown)} taken as infeasible."
    return replace(
        recording,
        runs=tuple(runs),
        constraint_names=(
            *(limit.name for limit in limits),
            *(recording.constraint_names or numbered(width)),
        ),
        notes=(*recording.notes, *[note] * bool(unknown)),
    )


def without_limits(recording: Recording) -> Recording:
    """Undoes that for stored runs, so that they can be held to other limits."""
    if not (first := len(recording.limits)):
        return recording

    def freed(run: Run) -> Run:
        if run.constraints is None or run.violation is None:
            return run
        rest = run.violation - _violation(recording.limits, run.constraints[:, :first])
        others = run.constraints[:, first:] if run.constraints.shape[1] > first else None
        return replace(run, violation=rest if others is not None or rest.any() else None, constraints=others)

    runs = tuple(map(freed, recording.runs))
    return replace(recording, runs=runs, constraint_names=stated(recording.constraint_names[first:]))


def _violation(limits: Sequence[OutputLimit], excesses: Floats) -> Floats:
    return np.nan_to_num(violation(limits, excesses), nan=1.0, posinf=1.0)


def _outputs(run: Run, width: int) -> Floats:
    goals = run.fitness[:, None] if run.objectives is None else run.objectives
    unknown = np.full((len(goals), width - goals.shape[1]), np.nan)
    return np.hstack([goals, unknown if run.results is None else run.results])
