"""Is a design ever told as a search, and is a search known for one?"""

import argparse
import re
from collections.abc import Callable

import numpy as np
import optuna
from common import own_runs

import reportgen
from reportgen.core.runs import Run
from reportgen.core.variables import numbered
from reportgen.topics.sampling import sampling_pattern
from reportgen.topics.subject import Subject

ROWS = (30, 50, 100)
SHAPES = ("log", "levels", "sorted", "replicated", "runs", "front", "permutation")
STORY = re.compile(
    r"so far|still improving|stopped improving|converged|stagnated|levelled off|rose from|fell from"
    r"|narrowed around|search went|search began|twice as long|twice the budget"
    r"|longer search|by generation|What to change"
)


def problem(generator: np.random.Generator) -> tuple[int, Callable]:
    """A bowl in the unit cube of 2 to 8 variables, whose weights differ widely; half of them are noisy."""
    size = int(generator.integers(2, 9))
    centre, weights = generator.uniform(0.1, 0.9, size), generator.uniform(0, 1, size) ** 3
    noise = generator.choice([0, 0.01])
    return size, lambda x: (x - centre) ** 2 @ weights / weights.sum() + noise * generator.normal(size=len(x))


def searched(kind: str, seed: int) -> tuple[np.ndarray, np.ndarray]:
    size, function = problem(np.random.default_rng(seed))
    if kind != "tpe":
        (run,) = own_runs(function, numbered(size, "real", 0, 1), kind, 1, 10, 10, seed).runs
        return run.x, run.fitness
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    study = optuna.create_study(sampler=optuna.samplers.TPESampler(seed=seed))
    study.optimize(
        lambda trial: function(np.array([[trial.suggest_float(str(j), 0, 1) for j in range(size)]]))[0],
        n_trials=max(ROWS),
    )
    trials = study.trials
    return np.array([list(t.params.values()) for t in trials]), np.array([t.value for t in trials])


def is_recognised(x: np.ndarray, fitness: np.ndarray) -> bool:
    """As a plain log of trials, with no generations to give it away."""
    run = Run(0, np.arange(len(x)) // 10, x, fitness)
    subject = Subject([run], 1, run.generations, numbered(x.shape[1], "real", 0, 1), by_trial=True)
    return sampling_pattern(subject).kind == "search"


def design(shape: str, seed: int) -> tuple[np.ndarray, np.ndarray, dict]:
    """Positions, fitness and options for `explain`, where nothing steered the rows."""
    generator = np.random.default_rng([seed, SHAPES.index(shape)])
    (size, function), rows = problem(generator), int(generator.choice([12, *ROWS]))
    x = generator.random((rows, size))
    if shape == "runs":
        x = generator.random((6, 8, 10, size))
        return x, function(x.reshape(-1, size)).reshape(6, 8, 10), {}
    if shape == "front":
        return x, np.column_stack([function(x), function(1 - x)]), {"objectives": ["cost:min", "mass:min"]}
    if shape == "permutation":
        x = x.argsort(axis=1) if size > 4 else generator.random((rows, 7)).argsort(axis=1)
        return (
            x,
            np.abs(np.diff(generator.random(x.shape[1])[x], axis=1)).sum(axis=1),
            {"permutation": "order"},
        )
    if shape == "levels":  # with ties
        x = (3 * x).round() / 3
        return x, function(x).round(1), {}
    if shape == "sorted":
        x = x[x[:, 0].argsort()]
    if shape == "replicated":
        x = x.repeat(3, axis=0)
    return x, function(x), {}


def told(x: np.ndarray, fitness: np.ndarray, options: dict) -> tuple[list[str], dict | None]:
    """The words of a search on the page, above its provenance; and the best solution."""
    result = reportgen.explain(
        x, fitness, **(options if "objectives" in options else options | {"maximise": False})
    )
    with result._page(None) as page:
        text = page.markdown.partition("How this page was made")[0]
    text = re.sub(r"(?s)<pre.*?</pre>|\]\([^)]*\)|<[^>]*>", " ", text)
    best = None if fitness.ndim == x.ndim else dict(result.best())
    return STORY.findall(text), best


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=20, help="of each kind")
    parser.add_argument("--seed", type=int, default=1000)
    arguments = parser.parse_args()
    seeds = range(arguments.seed, arguments.seed + arguments.count)
    silent, same = [], []
    for shape in SHAPES:
        for seed in seeds:
            x, fitness, options = design(shape, seed)
            story, best = told(x, fitness, options)
            silent.append(not story)
            if story:
                print(f"  {shape} {seed}: {sorted(set(story))}", flush=True)
            if shape == "levels":
                order = np.random.default_rng(seed).permutation(len(x))
                same.append(told(x[order], fitness[order], options)[1] == best)
    print(f"Pages of designs with no story of a search: {np.mean(silent):.1%} of {len(silent)} (target 98%)")
    print(f"The same best after shuffling: {np.mean(same):.1%} of {len(same)} (target 98%)")
    for shape in ("log", "levels", "sorted", "replicated"):
        many = range(arguments.seed, arguments.seed + 25 * arguments.count)
        rate = np.mean([not is_recognised(*design(shape, seed)[:2]) for seed in many])
        print(f"The test alone, {shape}: {rate:.1%} of {len(many)} are designs (target 98%)", flush=True)
    for kind in ("tpe", "ga", "cma-es"):
        logs = [searched(kind, seed) for seed in range(arguments.seed, arguments.seed + 3 * arguments.count)]
        rates = (f"{np.mean([is_recognised(x[:n], f[:n]) for x, f in logs]):.0%} at {n} rows" for n in ROWS)
        print(f"{kind} is known for a search: {', '.join(rates)}, of {len(logs)}", flush=True)


if __name__ == "__main__":
    main()
