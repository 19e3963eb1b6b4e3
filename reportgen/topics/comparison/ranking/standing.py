"""A problem's algorithms in the order of their results."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from reportgen.core.arrays import Floats
from reportgen.core.study import BBOB_PRECISION
from reportgen.numerics.resampling import Estimate
from reportgen.topics.comparison.ranking.basis import Basis, basis_of, ranked_runs
from reportgen.topics.comparison.ranking.tests import Comparison, compare
from reportgen.topics.comparison.ranking.volumes import Arena
from reportgen.topics.topic import ProblemInputs
from reportgen.warehouse.connection import Row

UNEQUAL_BUDGETS = 1.2
VOLUME_PRECISION = 1e-9
ROUNDINGS = 4  # steps of the arithmetic that a few operations can lose


@dataclass(frozen=True)
class Entrant:
    name: str
    runs: int
    budget: int  # evaluations a run
    stopped_early: bool  # a typical run ended by itself, well inside its budget
    median_cost: float  # only its order counts
    has_results: bool  # any feasible solution
    family: str | None  # the kind, for algorithms that differ by their selection
    last_window: Estimate | None
    violations: tuple[float, ...]  # the least of each run that was never feasible


@dataclass(frozen=True)
class Standing:
    entrants: tuple[Entrant, ...]  # by mean rank
    mean_ranks: Mapping[str, float]
    comparisons: tuple[Comparison, ...]
    precision: float
    basis: Basis


def runs_by(basis: Basis, inputs: ProblemInputs) -> dict[str, list[Row]]:
    runs = ranked_runs(str(basis == "fresh"))
    return inputs.by_algorithm(
        f"SELECT algorithm, best_fitness, least_violation, evaluations FROM {runs} "
        f"WHERE {inputs.where} ORDER BY run"
    )


def final_costs(inputs: ProblemInputs, runs: Mapping[str, list[Row]]) -> tuple[dict[str, Floats], float]:
    """Each rival's, of which only the order counts; and the precision within which they tie."""
    sign = -1.0 if inputs.rivals[0]["maximise"] else 1.0
    costs = {
        name: np.array(
            [np.inf if r["best_fitness"] is None else sign * r["best_fitness"] for r in runs[name]]
        )
        for name in sorted(pair["algorithm"] for pair in inputs.rivals)
    }
    if inputs.rivals[0]["objectives"] and (arena := Arena.of(inputs)):
        volumes = arena.volumes()
        costs = {name: np.where(np.isfinite(costs[name]), -volumes[name], np.inf) for name in costs}
        return with_infeasible(costs, runs, VOLUME_PRECISION), VOLUME_PRECISION
    precision = precision_of(inputs.rivals, np.concatenate(list(costs.values())))
    return with_infeasible(costs, runs, precision), precision


def compute(inputs: ProblemInputs) -> Standing:
    pairs, basis = {pair["algorithm"]: pair for pair in inputs.rivals}, basis_of(inputs)
    runs = runs_by(basis, inputs)
    windows = inputs.by_algorithm(f"FROM windows WHERE {inputs.where} ORDER BY threshold")
    costs, precision = final_costs(inputs, runs)
    mean_ranks, comparisons = compare(costs, precision)
    entrants = tuple(_entrant(pairs[name], runs[name], costs[name], windows[name]) for name in mean_ranks)
    return Standing(entrants, mean_ranks, tuple(comparisons), precision, basis)


def _missed_by(run: Row) -> float:
    """Rounded, so that the order of a sum decides nothing."""
    return float(f"{run['least_violation']:.12g}")


def with_infeasible(
    costs: Mapping[str, Floats], runs: Mapping[str, list[Row]], precision: float
) -> dict[str, Floats]:
    """Stand-in costs that put infeasible runs behind all feasible ones, in the order of their violation."""
    known = np.concatenate([each[np.isfinite(each)] for each in costs.values()])
    worst = float(known.max(initial=0.0))
    step = 2 * max(worst, precision, 1.0)  # the precision is the fitness's, and must tie none of them
    levels = sorted({_missed_by(run) for name in costs for run in runs[name] if run["least_violation"]})
    behind = {level: worst + step * place for place, level in enumerate(levels, 1)}
    return {
        name: np.array(
            [
                behind[_missed_by(run)] if run["least_violation"] else cost
                for run, cost in zip(runs[name], each, strict=True)
            ]
        )
        for name, each in costs.items()
    }


def precision_of(pairs: Sequence[Row], costs: Floats) -> float:
    """The largest that a study stated; else what the objective's arithmetic can resolve."""
    stated = [pair["settings"].get("analysis", {}).get("precision") for pair in pairs]
    if given := [float(value) for value in stated if value is not None]:
        return max(given)
    for pair in pairs:
        if pair["suite"] == "bbob":
            return BBOB_PRECISION
        if pair["suite"] == "bbobtorch":  # which computes in single precision
            return max(BBOB_PRECISION, ROUNDINGS * abs(float(np.spacing(np.float32(pair["optimum"])))))
    known = costs[np.isfinite(costs)]
    return ROUNDINGS * abs(float(np.spacing(known.min()))) if len(known) else 0.0


def budget_of(pair: Row, most_spent: int) -> int:
    if pair["kind"] == "cma-es":  # it stops by itself once it has converged, which is no smaller budget
        return max(most_spent, int(pair["population"] * pair["planned_generations"]))
    return most_spent


def are_unequal(budgets: Sequence[int]) -> bool:
    return max(budgets) > UNEQUAL_BUDGETS * min(budgets)


def _entrant(pair: Row, runs: list[Row], costs: Floats, windows: list[Row]) -> Entrant:
    spent = [run["evaluations"] for run in runs]
    budget = budget_of(pair, max(spent))
    return Entrant(
        name=pair["algorithm"],
        runs=pair["runs"],
        budget=budget,
        stopped_early=pair["kind"] == "cma-es" and bool(UNEQUAL_BUDGETS * np.median(spent) < budget),
        median_cost=float(np.median(costs)),
        has_results=any(run["best_fitness"] is not None for run in runs),
        family=pair["kind"] if "selection" in pair["settings"].get("algorithm", {}) else None,
        last_window=Estimate(*(windows[-1][key] for key in ("generation", "low", "high")))
        if windows
        else None,
        violations=tuple(_missed_by(run) for run in runs if run["least_violation"]),
    )
