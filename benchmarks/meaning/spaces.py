"""How often one of two single studies is named the winner, with and without a real difference."""

import argparse
import itertools
from collections.abc import Callable

import numpy as np
import optuna

from reportgen.core.arrays import Floats
from reportgen.topics.comparison.spaces.duel import duel, explores

Search = tuple[Floats, bool]  # its costs, and whether it still explores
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


def search(function: str, space: Floats, sampler: str, trials: int, seed: int) -> Search:
    generator = np.random.default_rng(seed)

    def cost(x: Floats) -> float:
        return FUNCTIONS[function](x - OPTIMUM, generator)

    if sampler == "random":
        x = generator.uniform(*space.T, (trials, len(space)))
        return np.array(list(map(cost, x))), explores(x.T)
    if sampler == "hill climbing":
        points = list(generator.uniform(*space.T, (10, len(space))))
        costs = list(map(cost, points))
        for step in 0.1 * 0.95 ** np.arange(trials - 10):
            moved = generator.normal(points[np.argmin(costs)], step * np.ptp(space, axis=1))
            points.append(np.clip(moved, *space.T))
            costs.append(cost(points[-1]))
        return np.array(costs), explores(np.array(points).T)
    study = optuna.create_study(sampler=optuna.samplers.TPESampler(seed=seed))
    study.optimize(
        lambda trial: cost(np.array([trial.suggest_float(f"x{n}", *ends) for n, ends in enumerate(space)])),
        trials,
    )
    x = np.array([list(trial.params.values()) for trial in study.trials])
    return np.array([trial.value for trial in study.trials]), explores(x.T)


def wins(one: Search, other: Search) -> bool:
    return duel(one[0], other[0], one[1] and other[1]) is not None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=12, help="with TPE, for each function and space")
    parser.add_argument("--trials", type=int, default=40)
    args, seeds = parser.parse_args(), itertools.count(10_000)
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    for sampler, function in itertools.product(("random", "hill climbing", "TPE"), FUNCTIONS):
        count = args.studies * (1 if sampler == "TPE" else 3)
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
