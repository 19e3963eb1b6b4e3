"""Stop or go on: each rule's verdict, against what as many trials again then gained."""

import warnings
from collections.abc import Iterable, Iterator

import numpy as np
import optuna
import pandas as pd
from optuna.distributions import CategoricalDistribution, FloatDistribution

from replay.studies import SAMPLERS, SIZES, Study, draw, explained
from replay.tables import Table
from reportgen.topics.convergence import forecast

LITTLE = 0.01  # of the distance from the table's median design to its best
MUCH = 0.05
Verdict = tuple[bool, float]  # whether to stop, and the most that going on is said to gain


def by_reportgen(study: Study) -> Verdict:
    (found,) = explained(study, forecast.TOPIC)["forecast"].findings()
    return found.kind == "stop", np.inf if found.high is None else found.high


def by_patience(study: Study) -> Verdict:
    """Nothing improved in the last half. It states no bound, and is held to reportgen's default."""
    cost = study.table.sign * study.fitness
    return bool(cost.argmin() < len(cost) / 2), MUCH * float(np.median(cost) - cost.min())


def by_terminator(study: Study) -> Verdict:
    """Optuna's bound on regret. These tables have no folds, so its error is set to that default too."""
    table, cost = study.table, study.table.sign * study.fitness
    ranges = {
        name: CategoricalDistribution(range(len(table.values[name])))
        if kind == "choice"
        else FloatDistribution(0, 1)
        for name, kind in table.kinds.items()
    }
    trials = [
        optuna.trial.create_trial(
            params={
                name: float(np.clip(table.places[name][row], 0, None if table.kinds[name] == "choice" else 1))
                for name in ranges
            },
            distributions=ranges,
            value=float(value),
        )
        for row, value in zip(study.rows, cost, strict=True)
    ]
    with warnings.catch_warnings(action="ignore"):
        from optuna.terminator import RegretBoundEvaluator

        bound = RegretBoundEvaluator(seed=0).evaluate(trials, optuna.study.StudyDirection.MINIMIZE)
    return bound < MUCH * float(np.median(cost) - cost.min()), bound


RULES = {"reportgen": by_reportgen, "Optuna's terminator": by_terminator, "Patience": by_patience}


def _best_seen(study: Study) -> float:
    """The lowest mean of a design's tests, which is what a user would see."""
    return float(pd.Series(study.table.sign * study.fitness).groupby(study.rows).mean().min())


def verdicts(table: Table, seeds: Iterable[int], rules: Iterable[str] = RULES) -> Iterator[dict]:
    sizes = [size for size in SIZES if 2 * size <= 0.75 * len(table.designs)]
    for sampler in SAMPLERS:
        for seed in seeds if sizes else ():
            whole = draw(table, sampler, 2 * max(sizes), seed)
            for size in sizes:
                study, doubled = whole.first(size), whole.first(2 * size)
                gain = _best_seen(study) - _best_seen(doubled)
                for rule in rules:
                    stops, bound = RULES[rule](study)
                    yield {
                        "rule": rule,
                        "table": table.name,
                        "sampler": sampler,
                        "trials": size,
                        "stops": stops,
                        "exceeded": gain > bound,
                        "bound": bound / table.span,
                        "gained": (study.best - doubled.best) / table.span,
                        "left": (study.best - table.cost.min()) / table.span,
                    }


def _rate(held: pd.Series) -> str:
    return f"{held.sum()} of {len(held)} ({held.mean():.0%})" if len(held) else "none"


def print_rates(said: pd.DataFrame) -> None:
    print("| Rule | Stops | Bound passed after a stop | Stops where under 1% was left |", end=" ")
    print(
        "Stops where doubling gained under 1% | Median bound at a stop | Mean gain after stop | After go on |"
    )
    print("|---" * 8 + "|")
    ours = said[said.rule == "reportgen"]
    parts = (part for column in ("trials", "sampler", "table") for part in ours.groupby(column))
    for label, own in [*said.groupby("rule", sort=False), *parts]:
        stopped = own[own.stops]
        rates = (own.stops, stopped.exceeded, own.stops[own.left < LITTLE], own.stops[own.gained < LITTLE])
        shares = (stopped.bound.median(), stopped.gained.mean(), own.gained[~own.stops].mean())
        print(f"| {label} | {' | '.join([*map(_rate, rates), *(f'{share:.1%}' for share in shares)])} |")


def judge(tables: Iterable[Table], seeds: Iterable[int]) -> None:
    print_rates(pd.DataFrame([row for table in tables for row in verdicts(table, seeds)]))
