"""A problem's algorithms in the order of their results."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from reportgen.numerics.resampling import Estimate
from reportgen.topics.comparison.tests import Comparison, compare
from reportgen.topics.topic import Contest
from reportgen.warehouse.connection import Row


@dataclass(frozen=True)
class Entrant:
    name: str
    runs: int
    budget: int  # evaluations a run
    has_results: bool  # any feasible solution
    family: str | None  # the kind, for algorithms that differ by their selection
    last_window: Estimate | None


@dataclass(frozen=True)
class Standing:
    entrants: tuple[Entrant, ...]  # by mean rank
    mean_ranks: Mapping[str, float]
    comparisons: tuple[Comparison, ...]


def compute(contest: Contest) -> Standing:
    pairs = {pair["algorithm"]: pair for pair in sorted(contest.rivals, key=lambda pair: pair["algorithm"])}
    sign = -1.0 if contest.rivals[0]["maximise"] else 1.0
    runs = contest.by_algorithm(
        f"SELECT algorithm, best_fitness, evaluations FROM runs WHERE {contest.where} ORDER BY run"
    )
    windows = contest.by_algorithm(f"FROM windows WHERE {contest.where} ORDER BY threshold")
    costs = {
        name: np.array(
            [np.inf if r["best_fitness"] is None else sign * r["best_fitness"] for r in runs[name]]
        )
        for name in pairs
    }
    mean_ranks, comparisons = compare(costs)
    entrants = tuple(_entrant(pairs[name], runs[name], windows[name]) for name in mean_ranks)
    return Standing(entrants, mean_ranks, tuple(comparisons))


def _entrant(pair: Row, runs: list[Row], windows: list[Row]) -> Entrant:
    budget = max(run["evaluations"] for run in runs)
    if pair["kind"] == "cma-es":  # it stops by itself once it has converged, which is no smaller budget
        budget = pair["population"] * pair["planned_generations"]
    return Entrant(
        name=pair["algorithm"],
        runs=pair["runs"],
        budget=budget,
        has_results=any(run["best_fitness"] is not None for run in runs),
        family=pair["kind"] if "selection" in pair["settings"].get("algorithm", {}) else None,
        last_window=Estimate(*(windows[-1][key] for key in ("generation", "low", "high")))
        if windows
        else None,
    )
