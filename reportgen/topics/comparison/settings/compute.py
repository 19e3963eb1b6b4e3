"""The variance in the runs' ranks, shared out among a grid's settings and the seeds."""

import itertools
from collections import defaultdict
from dataclasses import dataclass, replace

import numpy as np

from reportgen.core.arrays import Floats
from reportgen.core.words import label
from reportgen.numerics.factorial import effects
from reportgen.numerics.rank_tests import holm
from reportgen.numerics.sampling import ranks
from reportgen.topics.comparison.ranking.basis import basis_of, ranked_runs
from reportgen.topics.comparison.ranking.standing import are_unequal, final_costs, runs_by
from reportgen.topics.comparison.settings.findings import GridFinding, SettingEffect
from reportgen.topics.comparison.settings.removals import removals
from reportgen.topics.topic import ProblemInputs, Rows, Tables, interval
from reportgen.warehouse.connection import Row

LEAST_RUNS = 3
SURE = 0.01  # after Holm's correction
LEAST_SHARE = 0.01


@dataclass(frozen=True)
class Weighed:
    finding: GridFinding
    levels: tuple[Row, ...] = ()


def compute(inputs: ProblemInputs) -> list[Weighed]:
    grids = defaultdict(list)
    for pair in inputs.rivals:
        if pair["listed"] and (grid := pair["settings"].get("grid")):
            grids[grid["name"]].append(pair)
    if not grids:
        return []
    basis = basis_of(inputs)
    costs, precision = final_costs(inputs, runs_by(basis, inputs))
    is_fitness = not inputs.rivals[0]["objectives"] and not inputs.rows(
        f"FROM {ranked_runs(str(basis == 'fresh'))} WHERE {inputs.where} AND best_fitness IS NULL"
    )
    sign = (-1.0 if inputs.rivals[0]["maximise"] else 1.0) if is_fitness else None
    return [
        _weighed(name, pairs, costs, precision, sign)
        for name, pairs in sorted(grids.items())
        if len(pairs) > 1
    ]


def _weighed(
    name: str, pairs: list[Row], costs: dict[str, Floats], precision: float, sign: float | None
) -> Weighed:
    cells = [pair["settings"]["grid"]["cell"] for pair in pairs]
    found = GridFinding(
        kind="incomplete", grid=name, cells=len(pairs), runs=min(pair["runs"] for pair in pairs)
    )
    if any(cell.keys() != cells[0].keys() for cell in cells):
        return Weighed(found)
    every = {
        key: sorted({cell[key] for cell in cells}, key=lambda v: (isinstance(v, str), v)) for key in cells[0]
    }
    levels = {key: values for key, values in every.items() if len(values) > 1}
    by_cell = {
        tuple(cell[key] for key in levels): pair["algorithm"] for cell, pair in zip(cells, pairs, strict=True)
    }
    combinations = list(itertools.product(*levels.values()))
    if len(by_cell) < len(combinations):
        return Weighed(found)
    if found.runs < LEAST_RUNS:
        return Weighed(replace(found, kind="too_few_runs"))
    table = np.array([costs[by_cell[cell]][: found.runs] for cell in combinations]).T
    ranked = ((ranks(table.ravel(), precision) - 0.5) / table.size).reshape(
        found.runs, *map(len, levels.values())
    )
    if not np.ptp(ranked):
        return Weighed(replace(found, kind="equal"))
    rows: list[Row] = [
        {"grid": name, "setting": key, "value": label(value), "position": n + 1}
        | {"mean_rank": float(ranked.take(n, axis).mean())}
        for axis, (key, values) in enumerate(levels.items(), 1)
        for n, value in enumerate(values)
    ]
    *tested, noise = effects(ranked)
    weighed = []
    for effect, p in zip(tested, holm([1.0 if e.p is None else e.p for e in tested]), strict=True):
        keys = tuple(list(levels)[axis] for axis in effect.axes)
        best = min(
            (row for row in rows if (row["setting"],) == keys), key=lambda row: row["mean_rank"], default=None
        )
        is_named = p < SURE and effect.share.value >= LEAST_SHARE
        weighed.append(
            SettingEffect(keys, effect.share, p, is_named, best["value"] if best and is_named else None)
        )
    found = replace(
        found,
        kind="some" if any(effect.named for effect in weighed) else "none",
        effects=tuple(sorted(weighed, key=lambda effect: -effect.share.value)),
        noise=noise.share,
        removals=tuple(removals(cells, [costs[pair["algorithm"]] for pair in pairs], precision, sign)),
        unequal_budgets=are_unequal([pair["population"] * pair["planned_generations"] for pair in pairs]),
    )
    return Weighed(found, tuple(rows))


def tables(grids: list[Weighed], inputs: ProblemInputs) -> Tables:
    rows = []
    for found in (grid.finding for grid in grids):
        rows += [
            {"grid": found.grid, "setting": " × ".join(effect.settings), **interval("share", effect.share)}
            | {"kind": "setting" if len(effect.settings) == 1 else "interaction"}
            | {"named": effect.named, "p": effect.p, "best": effect.best}
            for effect in found.effects
        ]
        if found.noise:
            rows.append(
                {"grid": found.grid, "setting": "noise", "kind": "noise", "named": False}
                | interval("share", found.noise)
            )
    yield Rows("setting_effects", rows)
    yield Rows("setting_levels", (row for grid in grids for row in grid.levels))
