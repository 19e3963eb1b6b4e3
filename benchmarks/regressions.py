"""How often `reportgen compare --check` fails: with only the seed changed, and with a weakened algorithm."""

import argparse
from collections.abc import Callable

import numpy as np
from common import own_runs

from reportgen.core.arrays import Floats
from reportgen.core.runs import Names
from reportgen.core.variables import numbered
from reportgen.topics.study.differences import Samples, judge

RUNS, GENERATIONS, POPULATION = 10, 12, 10
VARIABLES = numbered(4, "real", -5, 5)
# They are alike, and share each run's seed, so that their results are far from independent.
PROBLEMS: dict[str, Callable[[Floats], Floats]] = {
    "sphere": lambda x: (x**2).sum(axis=1),
    "cone": lambda x: np.abs(x).sum(axis=1),
    "ellipsoid": lambda x: x**2 @ np.logspace(0, 2, 4),
    "rastrigin": lambda x: (x**2 + 10 - 10 * np.cos(2 * np.pi * x)).sum(axis=1),
    "rosenbrock": lambda x: (100 * (x[:, 1:] - x[:, :-1] ** 2) ** 2 + (1 - x[:, :-1]) ** 2).sum(axis=1),
    "steps": lambda x: (np.round(x) ** 2).sum(axis=1),
}
WEAKENED = {"F = 1": {"F": 1.0}, "F = 2": {"F": 2.0}}


def finals(kind: str, seed: int, **options: float) -> dict[Names, Floats]:
    made = {
        name: own_runs(function, VARIABLES, kind, RUNS, GENERATIONS, POPULATION, seed, 1, **options)
        for name, function in PROBLEMS.items()
    }
    return {(kind, name): np.array([run.fitness.min() for run in made[name].runs]) for name in made}


def outcomes(before: dict[Names, Floats], after: dict[Names, Floats]) -> dict[str, bool]:
    each, overall = judge({names: Samples(before[names], after[names]) for names in after})
    found = [row["outcome"] for row in (*each.values(), *overall)]
    return {
        "fails": "worse" in found,
        "a pair alone is worse": any(row["outcome"] == "worse" for row in each.values()),
        "something is better": "better" in found,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=100)
    trials = parser.parse_args().trials
    found: dict[str, list[dict[str, bool]]] = {}
    for seed in range(1000, 1000 + 2 * trials, 2):
        before, after = (finals("de", own) | finals("pso", own) for own in (seed, seed + 1))
        found.setdefault("Only the seed", []).append(outcomes(before, after))
        for name, options in WEAKENED.items():
            weaker = after | finals("de", seed + 1, **options)
            found.setdefault(f"The seed, and DE with {name}", []).append(outcomes(before, weaker))
    for change, rows in found.items():
        print(f"{change}:", "; ".join(f"{key} in {sum(r[key] for r in rows)} of {trials}" for key in rows[0]))


if __name__ == "__main__":
    main()
