"""Do importance, fronts and rankings allow for noise?

Idle settings are constant within a design, so they share whatever its repeats share. The measured tables are
read from the folder that --measured names.
"""

import argparse
import itertools
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from reportgen.core.goals import Goal
from reportgen.core.runs import Run
from reportgen.core.variables import numbered
from reportgen.problems.own import OwnObjective
from reportgen.topics.analysis import analyse
from reportgen.topics.attribution import importance
from reportgen.topics.comparison import retests
from reportgen.topics.comparison.ranking.tests import compare
from reportgen.topics.fronts import front
from reportgen.topics.sampling import sampling_pattern
from reportgen.topics.subject import Subject

IDLE = 4
TABLES = {"barrel.csv": True, "nanoparticles.csv": False}  # whether higher is better
Cases = Iterator[tuple[str, bool]]


def table(x, values, runs=1, function=None, **options) -> Subject:
    """A log of trials, cut into equal runs."""
    several, variables = (
        values.ndim > 1,
        numbered(x.shape[1], "real", 0, 1),
    )
    made = [
        Run(
            n,
            np.arange(len(own)) // 10,
            own,
            found[:, 0] if several else found,
            objectives=found if several else None,
        )
        for n, (own, found) in enumerate(zip(np.split(x, runs), np.split(values, runs), strict=True))
    ]
    if function:
        options["objective"] = OwnObjective(function, variables, vectorised=True, objectives=1 + several)
    goals = (Goal("f1"), Goal("f2")) if several else ()
    return Subject(
        made,
        runs,
        made[0].generations,
        variables,
        by_trial=True,
        settings_known=True,
        objectives=goals,
        **options,
    )


def answer(subject, topic):
    return next(found for found in analyse(subject, [topic]) if found.topic is topic)


def _named(label, subject, real) -> Cases:
    found = answer(subject, importance.TOPIC).result
    for j in range(len(subject.variables)):
        yield f"{label}: {'a true' if j < real else 'an idle'} setting is named", j in found.weights.named
    if subject.objective:
        yield f"{label}: a sum is said to interact", found.pair is not None


def _sum(x):
    return 2 * x[:, 0] + 4 * (x[:, 1] - 0.5) ** 2


def planted(generator) -> Cases:
    designs, repeats = int(generator.choice([30, 60])), int(generator.choice([3, 8]))
    x = generator.random((designs, 2 + IDLE))
    means = _sum(x) + 0.2 * generator.normal(size=designs)
    design = np.repeat(np.arange(designs), repeats)
    for label, rows, runs in (
        ("repeats", design, 1),
        ("seeds as runs", np.tile(np.arange(designs), repeats), repeats),
    ):
        values = means[rows] + 0.1 * generator.normal(size=len(rows))
        yield from _named(label, table(x[rows], values, runs, data="design"), 2)

    def noisy(x):
        return _sum(x) + 0.3 * generator.normal(size=len(x))

    yield from _named("noisy objective", table(x, noisy(x), function=noisy, data="design"), 2)


def grids(generator) -> Cases:
    x = np.array(list(itertools.product([0, 0.5, 1], repeat=2))).repeat(5, axis=0)
    shared = generator.choice([0, 0.05, 0.2]) * generator.normal(size=9).repeat(5)
    values = 2 * x[:, 0] + shared + 0.1 * generator.normal(size=45)
    yield from _named("small grid", table(x, values, data="design"), 1)


def measured(generator, frame, name) -> Cases:
    design = frame.groupby(list(frame.columns[:-1])).ngroup().to_numpy()
    rows = np.isin(design, generator.choice(design.max() + 1, generator.choice([40, 100]), replace=False))
    idle = generator.random((design.max() + 1, IDLE))[design]
    x, values = np.hstack([frame.to_numpy()[:, :-1], idle])[rows], frame.to_numpy()[rows, -1]
    yield from _named(name, table(x, values, data="design", maximise=TABLES[name]), frame.shape[1] - 1)


def steering(generator) -> Cases:
    x = generator.random((40, 3)).repeat(generator.choice([1, 2, 3, 12], 40), axis=0)
    values = _sum(x) + 0.1 * generator.normal(size=len(x))
    yield "uneven repeats are taken for a search", sampling_pattern(table(x, values)).kind == "search"


def two_aims(x):
    return np.column_stack([x[:, 0], 1 - np.sqrt(x[:, 0]) + x[:, 1]])


def fronts(generator) -> Cases:
    x = generator.random((60, 2)).repeat(3, axis=0)
    for label, sd in (("an exact", 0), ("a noisy", 0.05)):

        def function(x, sd=sd):
            return two_aims(x) + sd * generator.normal(size=(len(x), 2))

        for how, subject in (
            ("repeats", table(x, function(x))),
            ("calls", table(x[::3], function(x[::3]), function=function)),
        ):
            yield (
                f"{label} front is called noisy, by {how}",
                bool(answer(subject, front.TOPIC).findings()[0].noise),
            )


def contest(generator) -> Cases:
    """Both algorithms end at solutions of one distribution, which one tests 5 times and the other 100."""

    def noisy(x):
        return x[:, 0] + 0.5 * generator.normal(size=len(x))

    seen, fresh = {}, {}
    for name, stay in (("brief", 5), ("long", 100)):
        x = generator.random((10, 1)).repeat(stay, axis=0)
        values = noisy(x)
        seen[name] = values.reshape(10, stay).min(axis=1)
        rows = answer(table(x, values, 10, noisy, data="design"), retests.TOPIC).result
        fresh[name] = np.array([row["fitness"] for row in rows])
    for label, costs in (("best values", seen), ("fresh evaluations", fresh)):
        yield f"equal algorithms have no winner, by {label}", compare(costs)[1][0].winner is None


def rates(source, seeds, *more) -> dict[str, list[bool]]:
    found = defaultdict(list)
    for seed in seeds:
        for label, holds in source(np.random.default_rng(seed), *more):
            found[label].append(holds)
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=50, help="cases; six times as many of the quick kinds")
    parser.add_argument("--seed", type=int, default=1000, help="the first; those below 1000 were tuned on")
    parser.add_argument("--measured", type=Path, help="the folder with barrel.csv and nanoparticles.csv")
    arguments = parser.parse_args()
    sources = [(planted, 1), (grids, 6), (steering, 6), (fronts, 1), (contest, 6)]
    if arguments.measured:
        sources += [(measured, 1, pd.read_csv(arguments.measured / name), name) for name in TABLES]
    for source, times, *more in sources:
        seeds = range(arguments.seed, arguments.seed + times * arguments.count)
        for label, held in rates(source, seeds, *more).items():
            print(f"{label}: {np.mean(held):.1%} of {len(held)}", flush=True)


if __name__ == "__main__":
    main()
