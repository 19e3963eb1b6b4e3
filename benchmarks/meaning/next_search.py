"""Is a search ever told to go past an edge in vain, to narrow on noise, or to break a limit?"""

import argparse

import numpy as np

from reportgen.core.runs import Run
from reportgen.core.variables import numbered
from reportgen.topics.advice import next_search
from reportgen.topics.analysis import analyse
from reportgen.topics.subject import Subject

# The cost along the first variable, which runs from 2 to 8.
SHAPES = {
    "rising": lambda a: -a / 6,
    "levelled off": lambda a: -np.minimum(a, 6) / 4,
    "peak inside": lambda a: ((a - 6.5) / 4.5) ** 2,
    "noise": lambda a: 0 * a,
}


def advice(shape: str, seed: int, is_grid: bool) -> dict:
    """The findings by topic, on 60 trials of three variables. Only the first is ever open at an edge."""
    generator = np.random.default_rng(seed)
    x = generator.uniform(2, 8, (60, 3))
    if is_grid:
        x = np.stack(np.meshgrid(*(np.linspace(2, 8, n) for n in (5, 3, 4))), axis=-1).reshape(-1, 3)
    cost = SHAPES[shape](x[:, 0]) + (shape != "noise") * ((x[:, 1] - 5) / 6) ** 2
    run = Run(0, np.arange(60) // 10, x, cost + 0.03 * generator.normal(size=60))
    known = {"by_trial": True, "settings_known": True, "data": "design"}
    *_, answer = analyse(Subject([run], 1, 6, numbered(3, "real", None, None), **known), [next_search.TOPIC])
    return {found.topic: found for found in answer.findings()}


def proposals(seed: int) -> np.ndarray:
    """Whether each proposed trial meets the limits: a plane that cuts off the optimum, a ball, a window."""
    generator = np.random.default_rng(seed)
    size, count = int(generator.integers(2, 7)), int(generator.integers(40, 200))
    normal, other = generator.dirichlet(np.ones(size), 2)

    def excesses(x: np.ndarray) -> np.ndarray:
        ball = ((x - 0.5) ** 2).mean(axis=1) - 0.1
        return np.column_stack([0.45 - x @ normal, ball, np.abs(x @ other - 0.5) - 0.15])[:, : 1 + seed % 3]

    x = generator.uniform(size=(count, size))
    cost, values = (x - 0.1) ** 2 @ generator.uniform(0.5, 2, size), excesses(x)
    run = Run(0, np.arange(count) // 10, x, cost, values.clip(0).sum(axis=1), constraints=values)
    known = {"by_trial": True, "settings_known": True, "data": "design"}
    subject = Subject([run], 1, run.generations, numbered(size, "real", 0, 1), **known)
    *_, answer = analyse(subject, [next_search.TOPIC])
    found = answer.result
    return (excesses(np.vstack([found.probes, found.batch]) if found else x[:0]) <= 0).all(axis=1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=50, help="of each shape; half are grids")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    seeds = range(arguments.seed, arguments.seed + arguments.studies)
    for shape in SHAPES:
        found = [advice(shape, seed, seed % 2 == 0) for seed in seeds]
        edges, spaces = (sum(topic in own for own in found) for topic in ("edges", "next_space"))
        print(f"{shape}: of {len(found)} studies, {edges} are sent past an edge, and {spaces} get a space")
    met = [proposals(seed) for seed in seeds]
    every, studies = np.concatenate(met), sum(len(own) > 0 for own in met)
    print(f"with limits: {studies} studies get {len(every)} trials, of which {(~every).sum()} break one")


if __name__ == "__main__":
    main()
