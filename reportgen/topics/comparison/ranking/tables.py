"""Ranks, tests and targets as rows."""

from collections.abc import Iterator
from dataclasses import asdict

import numpy as np

from reportgen.present.report import best_informed
from reportgen.topics.comparison.ranking.standing import Standing
from reportgen.topics.topic import ProblemInputs, Rows, Tables
from reportgen.warehouse.connection import Row

TARGETS = 51
BUDGETS = np.unique(np.round(10 ** np.arange(0, 12, 0.1)).astype(np.int64))


def tables(standing: Standing, inputs: ProblemInputs) -> Tables:
    yield Rows("rankings", _rankings(standing))
    yield Rows("comparisons", (asdict(duel) | {"effect": duel.effect} for duel in standing.comparisons))
    yield Rows("targets", _targets(inputs))


def _rankings(standing: Standing) -> Iterator[Row]:
    for position, (name, mean_rank) in enumerate(standing.mean_ranks.items(), 1):
        beaten_by = sum(
            c.winner is not None and c.winner != name
            for c in standing.comparisons
            if name in (c.algorithm, c.other)
        )
        yield {"algorithm": name, "rank": 1 + beaten_by, "position": position, "mean_rank": mean_rank}


def _targets(inputs: ProblemInputs) -> Iterator[Row]:
    pairs, sign = inputs.rivals, -1.0 if inputs.rivals[0]["maximise"] else 1.0
    curves = inputs.rows(
        f"SELECT algorithm, list(evaluations ORDER BY generation) AS spent, "
        f"list(coalesce({sign} * best_fitness, 'inf') ORDER BY generation) AS cost "
        f"FROM progress WHERE {inputs.where} GROUP BY algorithm, run ORDER BY algorithm, run",
    )
    feasible = [known for curve in curves if (known := [cost for cost in curve["cost"] if cost < np.inf])]
    if not feasible:
        return
    informed = best_informed(pairs)
    optimum = informed["optimum"]
    if informed["suite"] in ("bbobtorch", "bbob"):
        targets = optimum + np.logspace(-8, 2, TARGETS)
    else:
        best = min(costs[-1] for costs in feasible) if optimum is None else sign * optimum
        targets = np.linspace(best, np.median([costs[0] for costs in feasible]), TARGETS)
    for pair in pairs:
        own = [curve for curve in curves if curve["algorithm"] == pair["algorithm"]]
        if not own:
            continue
        least, most = min(c["spent"][0] for c in own), max(c["spent"][-1] for c in own)
        budgets = BUDGETS[np.searchsorted(BUDGETS, least) : np.searchsorted(BUDGETS, most) + 1]
        reached = np.zeros(len(budgets))
        for curve in own:
            cost = np.array([np.inf, *curve["cost"]])[np.searchsorted(curve["spent"], budgets, side="right")]
            reached += (cost[:, None] <= targets).mean(axis=1)
        for budget, share in zip(budgets.tolist(), reached / pair["runs"], strict=True):
            yield {"algorithm": pair["algorithm"], "evaluations": budget, "share": share}
