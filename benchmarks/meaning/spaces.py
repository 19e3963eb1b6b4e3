"""How often one of two single studies is named the winner, with and without a real difference."""

import argparse
import itertools
from collections.abc import Callable

import numpy as np
import optuna

from reportgen.core.arrays import Floats
from reportgen.topics.comparison.spaces.duel import EARLY, LEVEL, lead

OPTIMUM = np.array([1.0, -2.0, 0.5])
FUNCTIONS: dict[str, Callable[[Floats, np.random.Generator], float]] = {
    "bowl": lambda x, g: float(x @ x),
    "noisy bowl": lambda x, g: float(x @ x + g.normal(0, 3)),
    "Rastrigin": lambda x, g: float((x**2 + 10 - 10 * np.cos(2 * np.pi * x)).sum()),
    "noise alone": lambda x, g: float(g.normal()),
}
SPACES = {
    "wide": np.array([[-5.0, 5.0]] * 3),
    "a fifth of each range, round the optimum": OPTIMUM[:, None] + [-0.8, 1.2],
    "a fifth of each range, away from it": OPTIMUM[:, None] + [1.5, 3.5],
}


def search(function: str, space: Floats, sampler: str, trials: int, seed: int) -> Floats:
    generator = np.random.default_rng(seed)

    def cost(x: Floats) -> float:
        return FUNCTIONS[function](x - OPTIMUM, generator)

    if sampler == "random":
        return np.array([cost(generator.uniform(*space.T)) for _ in range(trials)])
    study = optuna.create_study(sampler=optuna.samplers.TPESampler(seed=seed))
    study.optimize(
        lambda trial: cost(np.array([trial.suggest_float(f"x{n}", *ends) for n, ends in enumerate(space)])),
        trials,
    )
    return np.array([trial.value for trial in study.trials])


def wins(costs: Floats, other: Floats) -> bool:
    return lead(costs[:EARLY], other).p < LEVEL


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=12, help="with TPE, for each function and space")
    parser.add_argument("--trials", type=int, default=40)
    args, seeds = parser.parse_args(), itertools.count()
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    for sampler, function in itertools.product(("random", "TPE"), FUNCTIONS):
        count = args.studies * (5 if sampler == "random" else 1)
        runs = {
            name: [search(function, space, sampler, args.trials, next(seeds)) for _ in range(count)]
            for name, space in SPACES.items()
        }
        same = [wins(a, b) or wins(b, a) for own in runs.values() for a, b in itertools.combinations(own, 2)]
        print(f"{sampler}, {function}: the same space has a winner in {np.mean(same):.1%} of {len(same)}")
        for name in list(SPACES)[1:]:
            better, worse = np.mean(
                [(wins(a, b), wins(b, a)) for a in runs[name] for b in runs["wide"]], axis=0
            )
            print(f"  {name}: better {better:.0%}, worse {worse:.0%}")


if __name__ == "__main__":
    main()
