"""How often a penalty, a small grid's effect, or an effect within contexts is told where there is none."""

import argparse
import itertools
from collections.abc import Callable, Iterator

import numpy as np

from reportgen.core.arrays import Floats
from reportgen.core.runs import Run
from reportgen.core.variables import numbered
from reportgen.topics.analysis import analyse
from reportgen.topics.attribution import importance
from reportgen.topics.attribution.importance.findings import ImportanceFinding
from reportgen.topics.attribution.importance.penalised import find_region
from reportgen.topics.convergence.trials.penalties import Penalty, find_penalty
from reportgen.topics.convergence.trials.sample import draw_sample
from reportgen.topics.subject import Subject

Generator = np.random.Generator
SMOOTH: dict[str, Callable[[Floats, Generator], Floats]] = {
    "normal noise": lambda x, g: g.normal(size=len(x)),
    "Cauchy noise": lambda x, g: g.standard_cauchy(len(x)),
    "log-normal noise, rounded": lambda x, g: np.exp(3 * g.normal(size=len(x))).round(1),
    "twelve orders of magnitude": lambda x, g: 10 ** (12 * x[:, 0]),
    "a saturating error": lambda x, g: (1 / (1 + np.exp(20 * (0.6 - x[:, 0]))) + 0.02 * x[:, 1]).round(2),
}


def subject_of(x: Floats, cost: Floats, contexts: tuple[str, ...] = ()) -> Subject:
    run, variables = Run(0, np.arange(len(x)) // 4, x, cost), numbered(x.shape[1], "real", None, None)
    return Subject(
        [run],
        1,
        run.generations,
        variables,
        by_trial=True,
        is_unordered=True,
        settings_known=True,
        contexts=contexts,
    )


def penalty_in(x: Floats, cost: Floats) -> Penalty | None:
    subject = subject_of(x, cost)
    (run,) = subject.runs
    return find_penalty(draw_sample(subject, run, False), subject, run)


def named(x: Floats, cost: Floats, contexts: tuple[str, ...] = ()) -> set[str]:
    *_, answer = analyse(subject_of(x, cost, contexts), [importance.TOPIC])
    if answer.failed:
        raise RuntimeError("The analysis failed.")
    return {name for f in answer.findings() if isinstance(f, ImportanceFinding) for name in f.variables}


def names_any(x: Floats, cost: Floats, contexts: tuple[str, ...] = ()) -> bool:
    return bool(named(x, cost, contexts))


def false_claims(generator: Generator) -> Iterator[tuple[str, bool]]:
    x = generator.random((int(generator.choice([15, 30, 100, 300])), 4))
    for name, cost in SMOOTH.items():
        yield f"A penalty, in {name}", penalty_in(x, cost(x, generator)) is not None
    penalty = penalty_in(x, np.where(generator.random(len(x)) < 0.25, 1e6, x[:, 0]))
    is_placed = bool(penalty and find_region(penalty, numbered(4, "real", None, None)))
    yield "A place, for penalties that fall at random", is_placed
    for shape in ((2, 2), (3, 3), (2, 2, 2)):
        grid = np.array(list(itertools.product(*map(range, shape))), float)
        yield f"An effect, in a grid {shape} of noise", names_any(grid, generator.normal(size=len(grid)))
    for name, x in (("one", [[0], [1], [2], [2], [2], [2]]), ("two", [[0, 0], [0, 1], [1, 0], [1, 1]] * 2)):
        cost = generator.normal(size=len(x))
        yield f"An effect, in noisy repeats of {name}", names_any(np.array(x, float), cost)
    x = generator.integers(3, size=(48, 4)).astype(float)
    cost = 20 * x[:, 0] + 2 * x[:, 0] * x[:, 1] + generator.normal(size=len(x))
    yield (
        "An idle setting, beside one that turns with the context",
        bool({"x3", "x4"} & named(x, cost, ("x1",))),
    )
    for count, size in ((3, 12), (8, 4), (10, 3), (15, 2)):
        context, levels = np.repeat(np.arange(count), size), generator.normal(size=count)
        x = np.column_stack([context, generator.random((count * size, 3))])
        x[:, 1] += levels[context] / 4  # it goes with the level, and does nothing
        cost = 20 * levels[context] + generator.normal(size=len(x))
        yield f"An effect, in {count} contexts of {size} trials of noise", names_any(x, cost, ("x1",))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", type=int, default=200, help="of each kind")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    seeds = range(arguments.seed, arguments.seed + arguments.tables)
    found = [dict(false_claims(np.random.default_rng(seed))) for seed in seeds]
    for name in found[0]:
        print(f"| {name} | {np.mean([each[name] for each in found]):.1%} |")


if __name__ == "__main__":
    main()
