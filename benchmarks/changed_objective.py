"""How often an objective is taken to have changed: when it has not, and by how much it must.

python benchmarks/changed_objective.py [CASES] [FIRST_SEED]
"""

import sys
from collections.abc import Callable

import numpy as np

from reportgen.core.arrays import Floats
from reportgen.core.objective import Evaluation
from reportgen.core.variables import numbered
from reportgen.pipeline.samples import means
from reportgen.problems.own import OwnObjective
from reportgen.problems.sameness import has_changed

Noise = Callable[[np.random.Generator, Floats], Floats]
NOISES: dict[str, Noise] = {
    "normal": lambda g, f: f + g.normal(size=len(f)),
    "proportional": lambda g, f: f * (1 + 0.1 * g.normal(size=len(f))),
    "skewed": lambda g, f: f + g.lognormal(size=len(f)),
    "heavy tails": lambda g, f: f + g.standard_t(2, len(f)),
    "counts": lambda g, f: g.binomial(10, f / (f + 20)).astype(float),
    "rare outliers": lambda g, f: f + 10 * (g.random(len(f)) < 0.05),
    "rare luck": lambda g, f: f - 10 * (g.random(len(f)) < 0.05),
    "flaky": lambda g, f: np.where(g.random(len(f)) < 0.2, np.nan, f),
}
PACES = {"quick": 0.0, "slow": 60.0}


def is_flagged(
    seed: int, seconds: float, noise: Noise, change: Callable[[Floats], Floats] = lambda f: f
) -> bool:
    """On a bowl. A quarter of the stored values are the luckiest of 100, as a search's survivors are."""
    generator, (solutions, repeats) = np.random.default_rng(seed), means(seconds)
    unselected = np.arange(solutions) >= solutions // 4
    x = generator.uniform(-5, 5, (solutions, 3)) * np.where(unselected, 1, 0.05)[:, None]
    draws = noise(generator, np.repeat((x**2).sum(axis=1), 100)).reshape(solutions, 100)
    first = draws[np.arange(solutions), np.isfinite(draws).argmax(axis=1)]
    stored = Evaluation(np.where(unselected, first, np.nanmin(draws, axis=1)))
    objective = OwnObjective(
        lambda rows: noise(generator, change((rows**2).sum(axis=1))),
        numbered(3, "real", -5, 5),
        vectorised=True,
    )
    return has_changed(objective, x, stored, unselected=unselected, repeats=repeats)


def main(cases: int = 400, first: int = 200_000) -> None:
    def show(label: str, cases: int, *how: Callable[..., Floats]) -> None:
        seeds = range(first, first + cases)
        counts = (
            f"{pace} {sum(is_flagged(seed, seconds, *how) for seed in seeds)}"
            for pace, seconds in PACES.items()
        )
        print(f"{label}, of {cases}: {', '.join(counts)}", flush=True)

    for name, noise in NOISES.items():
        show(f"unchanged, {name}", cases, noise)
    for shift in (0.5, 1, 1.5, 3, 5, 10):
        show(f"shifted by {shift} sd", cases // 4, NOISES["normal"], lambda f, by=shift: f + by)
    for share in (1e-7, 1e-5):
        show(f"no noise, scaled by 1 + {share}", cases // 4, lambda g, f: f, lambda f, by=share: f * (1 + by))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
