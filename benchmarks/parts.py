"""Are planted groups and directions named, and no others?

A problem with groups is a sum of rotated bowls and lone variables, shuffled. One with a direction is steep
along it, and gentle across it. Noise has no structure at all.
"""

import argparse
from collections import Counter
from concurrent.futures import ProcessPoolExecutor

import numpy as np
from common import describe_machine, own_runs
from scipy.stats import ortho_group
from threadpoolctl import threadpool_limits

from reportgen.core.variables import numbered
from reportgen.topics.analysis import analyse
from reportgen.topics.attribution import parts

LEAST_COSINE = 0.95
SHAPES = (np.square, np.abs, lambda z: np.log1p(z**2), lambda z: z**2 + 2 * (1 - np.cos(3 * z)))


def planted_groups(generator):
    sizes = [*generator.integers(2, 5, generator.integers(2, 4)), *[1] * generator.integers(0, 3)]
    groups = np.split(generator.permutation(sum(sizes)), np.cumsum(sizes)[:-1])
    maps = [
        ortho_group.rvs(n, random_state=generator) * generator.uniform(0.5, 2, n) if n > 1 else [[1.0]]
        for n in sizes
    ]
    centre, shape = generator.uniform(-3, 3, sum(sizes)), SHAPES[generator.integers(len(SHAPES))]

    def function(x):
        return sum(shape((x - centre)[:, g] @ m).sum(axis=1) for g, m in zip(groups, maps, strict=True))

    return function, sum(sizes), {frozenset(g.tolist()) for g in groups if len(g) > 1}


def planted_direction(generator):
    size, steepness = int(generator.integers(4, 13)), 10 ** generator.uniform(1.5, 4)
    axis, centre = generator.normal(size=size), generator.uniform(-3, 3, size)
    axis /= np.linalg.norm(axis)
    shape = SHAPES[generator.integers(2)]

    def function(x):
        return steepness * shape((x - centre) @ axis) + 1e-3 * ((x - centre) ** 2).sum(axis=1)

    return function, size, axis


def named(function, size: int, seed: int):
    """The groups, and the directions' weights."""
    kind, runs = ("de", "ga", "pso", "cma-es")[seed % 4], (1, 10, 20)[seed % 3]
    subject = own_runs(function, numbered(size, "real", -5, 5), kind, runs, 120, 50, seed)
    with threadpool_limits(1):
        *_, answer = analyse(subject, [parts.TOPIC])
    if answer.topic is not parts.TOPIC or not (found := answer.result):
        return set(), []
    groups = found.grouping.groups if found.grouping and found.grouping.is_split else []
    axes = found.directions.axes[: found.directions.named] if found.directions else []
    return {frozenset(g.tolist()) for g in groups if len(g) > 1}, list(axes)


def group_trial(seed: int) -> Counter:
    function, size, true = planted_groups(np.random.default_rng(seed))
    groups, axes = named(function, size, seed)
    return Counter(named=len(groups) + len(axes), true=len(groups & true), planted=len(true))


def direction_trial(seed: int) -> Counter:
    function, size, true = planted_direction(np.random.default_rng(seed))
    groups, axes = named(function, size, seed)
    right = sum(abs(axis @ true) >= LEAST_COSINE for axis in axes)
    return Counter(named=len(groups) + len(axes), true=int(right), planted=1)


def noise_trial(seed: int) -> bool:
    """Half give another value each time, and half a fixed one that is unrelated to its neighbours'."""
    generator = np.random.default_rng(seed)
    weights = generator.uniform(1e4, 1e5, generator.integers(4, 13))
    noise = (
        (lambda x: generator.normal(size=len(x))) if seed % 2 else (lambda x: 1e3 * np.sin(x @ weights) % 1)
    )
    return any(named(noise, len(weights), seed // 2))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--problems", type=int, default=60, help="of each kind")
    seeds = range(parser.parse_args().problems)
    describe_machine()
    with ProcessPoolExecutor() as pool:
        for kind, trial in (("groups", group_trial), ("directions", direction_trial)):
            c = sum(pool.map(trial, seeds), Counter())
            print(
                f"{kind}: {c['true']} of {c['named']} named are true, of {c['planted']} planted", flush=True
            )
        print(f"{sum(pool.map(noise_trial, seeds))} of {len(seeds)} noise problems get any")


if __name__ == "__main__":
    main()
