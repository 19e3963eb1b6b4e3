"""Do the verdicts hold for populations, which are cut at half their length, and for noise alone?"""

import argparse
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd
from common import own_runs

from reportgen.core.runs import Run
from reportgen.core.variables import numbered
from reportgen.topics.analysis import analyse
from reportgen.topics.convergence import forecast
from reportgen.topics.convergence.forecast.findings import Forecast
from reportgen.topics.subject import Subject

FUNCTIONS = {
    "bowl": lambda x: 10 + ((x - 1) ** 2).sum(axis=1),
    "valley": lambda x: 10 + (100 * (x[:, 1:] - x[:, :-1] ** 2) ** 2 + (1 - x[:, :-1]) ** 2).sum(axis=1),
    "dips": lambda x: 10 + ((x - 1) ** 2 + 10 - 10 * np.cos(2 * np.pi * (x - 1))).sum(axis=1),
}
GENERATIONS = (20, 60, 180)


def verdict(subject: Subject) -> Forecast:
    return next(
        answer.result for answer in analyse(subject, [forecast.TOPIC]) if answer.topic is forecast.TOPIC
    )


def populations(seed: int, runs: int) -> Iterator[dict]:
    for function in FUNCTIONS.values():
        for kind in ("ga", "de", "pso", "cma-es"):
            whole = own_runs(function, numbered(5, "real", -5, 5), kind, runs, 2 * max(GENERATIONS), 20, seed)
            for run in whole.runs:
                for length in GENERATIONS:
                    rows = run.generation < length
                    stop = run.stop if rows.all() else None
                    cut = Run(0, run.generation[rows], run.x[rows], run.fitness[rows], stop=stop)
                    found = verdict(replace(whole, runs=[cut], count=1, length=length, objective=None))
                    gained = cut.fitness.min() - run.fitness[run.generation < 2 * length].min()
                    yield {
                        "verdict": found.kind,
                        "passed": np.nan if found.high is None else float(gained > found.high),
                        "gained over 1%": gained > 0.01 * cut.fitness.min(),
                    }


def on_noise(seed: int, rows: int = 60) -> Forecast:
    """Each design is tested twice, and the settings do nothing."""
    generator = np.random.default_rng(seed)
    x = generator.random((rows, 3)).repeat(2, axis=0)
    run = Run(0, np.arange(2 * rows) // 10, x, 10 + generator.normal(size=2 * rows))
    return verdict(
        Subject([run], 1, run.generations, numbered(3, "real", 0, 1), by_trial=True, data="design")
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=6)
    parser.add_argument("--seed", type=int, default=1000)
    arguments = parser.parse_args()
    print(pd.DataFrame(populations(arguments.seed, arguments.runs)).groupby("verdict").agg(["count", "sum"]))
    seeds = range(arguments.seed, arguments.seed + 10 * arguments.runs)
    print(
        f"Go on, on noise alone: {sum(on_noise(seed).kind == 'continue' for seed in seeds)} of {len(seeds)}"
    )


if __name__ == "__main__":
    main()
