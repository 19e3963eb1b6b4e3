"""Joining newly read runs with those already stored under the same name."""

import dataclasses
from collections.abc import Sequence

import numpy as np

from reportgen.core.constraints import by_name, in_order, numbered, stated
from reportgen.core.grids import finer_step
from reportgen.core.runs import Run
from reportgen.core.variables import TRUTH_LABELS, Variable, is_permutation, short_label


def common_variables(old: Sequence[Variable], new: Sequence[Variable]) -> tuple[Variable, ...] | None:
    """Variables that describe both sets of runs, in the new order; None if there are none."""
    if is_permutation(new):
        # Earlier releases stored a permutation as separate variables, whose values `as_order` checks.
        fits = len(old) == len(new) and (
            not is_permutation(old) or set(old[0].choices) == set(new[0].choices)
        )
        return tuple(new) if fits else None
    if is_permutation(old):
        return None
    known = {variable.name: variable for variable in old}
    if known.keys() != {variable.name for variable in new}:
        return None
    merged = []
    for variable in new:
        earlier = known[variable.name]
        if bool(earlier.choices) != bool(variable.choices):
            return None
        same_bounds = (earlier.low, earlier.high) == (variable.low, variable.high)
        merged.append(
            dataclasses.replace(
                variable,
                kind=min(earlier.kind, variable.kind, key=["real", "integer", "binary", "choice"].index),
                choices=tuple(dict.fromkeys(variable.choices + earlier.choices)),
                log=variable.log and earlier.log,
                low=variable.low if same_bounds else None,
                high=variable.high if same_bounds else None,
                step=finer_step(variable, earlier) if same_bounds else None,
            )
        )
    return tuple(merged)


def relabelled(old: Variable, new: Sequence[Variable]) -> Variable:
    """With its choices as they are now read. Earlier releases kept class paths, and 1 for True."""
    now = {label for variable in new if variable.name == old.name for label in variable.choices}
    truths = TRUTH_LABELS if now <= set(TRUTH_LABELS.values()) else {}
    labels = tuple(truths.get(label) or short_label(label) for label in old.choices)
    is_renamed = now & set(labels) and now.isdisjoint(set(old.choices) - set(labels))
    return dataclasses.replace(old, choices=labels) if is_renamed and len(set(labels)) == len(labels) else old


def recoded(run: Run, old: Sequence[Variable], new: Sequence[Variable]) -> Run:
    """The run with its columns, and the indices of its choices, in the order of `new`."""
    names = [variable.name for variable in old]
    x = run.x[:, [names.index(variable.name) for variable in new]]
    for column, variable in enumerate(new):
        if variable.choices:
            codes = np.array([*map(variable.choices.index, old[names.index(variable.name)].choices), np.nan])
            x[:, column] = codes[np.nan_to_num(x[:, column], nan=-1).astype(np.intp)]
    return dataclasses.replace(run, x=x)


def as_order(run: Run, old: Sequence[Variable], items: Sequence[str]) -> Run | None:
    """The run with indices into `items`; None unless each of its solutions is a permutation of them."""
    index, x = {item: place for place, item in enumerate(items)}, np.nan_to_num(run.x, nan=-1)
    for variable, values in zip(old, x.T, strict=True):
        used, which = np.unique(values, return_inverse=True)
        labels = [variable.choices[int(v)] if variable.choices and v >= 0 else f"{v:.15g}" for v in used]
        values[:] = np.array([index.get(label, -1) for label in labels])[which]
    return dataclasses.replace(run, x=x) if (np.sort(x, axis=1) == np.arange(len(items))).all() else None


def reordered(run: Run, old: Sequence[str], new: Sequence[str]) -> Run:
    """The run with its objectives in the order of `new`."""
    if run.objectives is None:
        return run
    values = run.objectives[:, [old.index(name) for name in new]]
    return dataclasses.replace(run, objectives=values, fitness=values[:, 0].copy())


def common_constraints(
    old: Sequence[Run], old_names: Sequence[str], new: Sequence[Run], new_names: Sequence[str]
) -> tuple[list[Run], list[Run], tuple[str, ...]]:
    """Both sets of runs with their constraints in one order, and the names. What a run lacks is NaN."""
    before, now = _constraint_names(old, old_names), _constraint_names(new, new_names)
    if len(before) == len(now) and not (stated(before) and stated(now)):
        return list(old), list(new), stated(now) or stated(before)
    names = tuple(dict.fromkeys((*now, *before)))

    def ordered(runs: Sequence[Run], own: Sequence[str]) -> list[Run]:
        return [
            run
            if run.constraints is None
            else dataclasses.replace(run, constraints=in_order(by_name(run.constraints, own), names))
            for run in runs
        ]

    return ordered(old, before), ordered(new, now), stated(names)


def with_results(runs: Sequence[Run], own: Sequence[str], names: Sequence[str]) -> list[Run]:
    """The runs with their results, which are `own`, in the order of `names`. What a run lacks is NaN."""
    return [
        run
        if run.results is None
        else dataclasses.replace(run, results=in_order(by_name(run.results, own), names))
        for run in runs
    ]


def _constraint_names(runs: Sequence[Run], names: Sequence[str]) -> tuple[str, ...]:
    width = next((run.constraints.shape[1] for run in runs if run.constraints is not None), 0)
    return tuple(names) if len(names) == width else numbered(width)


def numbered_after(kept: Sequence[Run], added: Sequence[Run]) -> list[Run]:
    """All the runs; an added one whose number is taken gets the next that is free."""
    taken = {run.number for run in kept}
    free = max(run.number for run in (*kept, *added)) + 1
    runs = list(kept)
    for run in added:
        if run.number in taken:
            run, free = dataclasses.replace(run, number=free), free + 1
        taken.add(run.number)
        runs.append(run)
    return sorted(runs, key=lambda run: run.number)
