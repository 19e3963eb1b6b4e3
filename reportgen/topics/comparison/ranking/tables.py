"""Ranks and tests as rows."""

import math
from collections.abc import Iterator
from dataclasses import asdict

from reportgen.topics.comparison.ranking.standing import Standing
from reportgen.topics.topic import ProblemInputs, Rows, Tables
from reportgen.warehouse.connection import Row


def tables(standing: Standing, inputs: ProblemInputs) -> Tables:
    yield Rows("rankings", _rankings(standing))
    yield Rows("comparisons", (asdict(duel) | {"effect": duel.effect} for duel in standing.comparisons))


def _rankings(standing: Standing) -> Iterator[Row]:
    medians = {e.name: e.median_cost if math.isfinite(e.median_cost) else None for e in standing.entrants}
    for position, (name, mean_rank) in enumerate(standing.mean_ranks.items(), 1):
        beaten_by = sum(
            c.winner is not None and c.winner != name
            for c in standing.comparisons
            if name in (c.algorithm, c.other)
        )
        yield {
            "algorithm": name,
            "rank": 1 + beaten_by,
            "position": position,
            "mean_rank": mean_rank,
            "median_cost": medians[name],
        }
