"""Is the best real? What the page promises, against repeats that it never saw, or a planted truth."""

import argparse
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path
from zlib import crc32

import numpy as np
import pandas as pd
from common import own_runs

from reportgen.core.runs import Run
from reportgen.core.variables import Variable, numbered
from reportgen.topics.analysis import analyse
from reportgen.topics.solution import candidates
from reportgen.topics.subject import Subject

ROWS = (60, 150)
TABLES = {"barrel": -1, "nanoparticles": 1}  # the sign that makes the last column a cost
NOISES = (0.1, 0.3, 1.0)  # times the standard deviation of the true costs
FOLDS = 5


@dataclass
class Study:
    """Costs. `design` gives each row's place in `truth` and `fresh`."""

    x: np.ndarray
    cost: np.ndarray
    design: np.ndarray
    truth: np.ndarray  # each design's mean, as well as it is known
    fresh: list[np.ndarray]  # its results that were held back
    more: dict = field(default_factory=dict)  # for the subject
    folds: np.ndarray | None = None


def explained(study: Study) -> tuple[list[dict], dict]:
    """The rows of `candidates`, and the findings by name."""
    rows = np.arange(len(study.x))
    run = Run(0, rows // 10, study.x, study.cost, trials=rows, results=study.folds)
    names = () if study.folds is None else tuple(f"fold {k}" for k in range(FOLDS))
    variables = tuple(Variable(f"x{j}") for j in range(study.x.shape[1]))
    subject = Subject(
        [run], 1, run.generations, variables, by_trial=True, result_names=names, folds=names, **study.more
    )
    answer = next(a for a in analyse(subject, [candidates.TOPIC]) if a.topic is candidates.TOPIC)
    table = next(table for table in answer.tables() if table.table == "candidates")
    return list(table.rows), {finding.topic: finding for finding in answer.findings()}


@cache
def _table(path: Path) -> list[np.ndarray]:
    frame = pd.read_csv(path)
    return [group.to_numpy(float) for _, group in frame.groupby(list(frame)[:-1])]


def measured(path: Path, rows: int, repeats: int, generator: np.random.Generator) -> Study:
    table, sign = _table(path), TABLES[path.stem]
    chosen = [generator.permutation(table[d]) for d in generator.permutation(len(table))[: rows // repeats]]
    seen = np.vstack([tests[:repeats] for tests in chosen])
    truth = np.array([sign * tests[:, -1].mean() for tests in chosen])
    fresh = [sign * tests[repeats:, -1] for tests in chosen]
    return Study(seen[:, :-1], sign * seen[:, -1], np.arange(len(seen)) // repeats, truth, fresh)


def surface(x: np.ndarray, generator: np.random.Generator) -> np.ndarray:
    """A bowl with waves across it, standardised."""
    size = x.shape[1]
    bowl = (x - generator.uniform(0.1, 0.9, size)) ** 2 @ generator.uniform(0.1, 1, size) ** 2
    waves = np.sin(x @ generator.normal(0, 2, (size, 3)) + generator.uniform(0, 6, 3)).sum(axis=1)
    cost = bowl / bowl.std() + generator.uniform(0, 0.6) * waves
    return (cost - cost.mean()) / cost.std()


def planted(sd: float, rows: int, repeats: int, generator: np.random.Generator, effect: float = 1) -> Study:
    x = generator.random((rows // repeats, int(generator.integers(2, 7))))
    truth, design = effect * surface(x, generator), np.arange(len(x)).repeat(repeats)
    fresh = list(truth[:, None] + generator.normal(0, sd, (len(x), 20)))
    return Study(x[design], truth[design] + generator.normal(0, sd, len(design)), design, truth, fresh)


def heavy_tailed(rows: int, generator: np.random.Generator) -> Study:
    """Student's noise with three degrees of freedom, and no roughness."""
    study = planted(0, rows, 1, generator)
    study.cost = study.truth + 0.3 * generator.standard_t(3, rows)
    study.fresh = list(study.truth[:, None] + 0.3 * generator.standard_t(3, (rows, 20)))
    return study


def folded(sd: float, rows: int, generator: np.random.Generator, effect: float = 1) -> Study:
    """Each fold is harder or easier for every design, and by `sd` for each."""
    study = planted(sd, rows, 1, generator, effect)

    def scores() -> np.ndarray:
        return study.truth[:, None] + generator.normal(0, sd, FOLDS) + generator.normal(0, sd, (rows, FOLDS))

    study.folds, study.fresh = scores(), list(np.array([scores().mean(axis=1) for _ in range(20)]).T)
    study.cost = study.folds.mean(axis=1)
    return study


def scored(study: Study) -> dict[str, float]:
    """Where the page says nothing of noise, it promises the best that was seen."""
    rows, found = explained(study)
    best, single = rows[0], int(study.cost.argmin())
    fresh, of_single = (study.fresh[study.design[row]] for row in (best["trial"], single))
    tied = {study.design[row["trial"]] for row in rows if row["tied"]}
    return {
        "found": "noise" in found,
        "seen bias": of_single.mean() - study.cost[single],
        "bias": fresh.mean() - best["expected" if "noise" in found else "observed"],
        "covered": np.mean((best["low"] <= fresh) & (fresh <= best["high"])),
        "holds best": study.truth.argmin() in tied,
        "holds held-back best": np.argmin([tests.mean() for tests in study.fresh]) in tied,
        "tied": len(tied),
        "gain": of_single.mean() - fresh.mean(),
    }


def _rastrigin(x: np.ndarray) -> np.ndarray:
    return ((10 * x - 5) ** 2 - 10 * np.cos(20 * np.pi * x)).sum(axis=1)


def _ackley(x: np.ndarray) -> np.ndarray:
    z = 60 * x - 30
    return -20 * np.exp(-0.2 * np.sqrt((z**2).mean(axis=1))) - np.exp(np.cos(2 * np.pi * z).mean(axis=1))


def _rosenbrock(x: np.ndarray) -> np.ndarray:
    z = 4 * x - 2
    return (100 * (z[:, 1:] - z[:, :-1] ** 2) ** 2 + (1 - z[:, :-1]) ** 2).sum(axis=1)


EXACT: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "bowl": lambda x: ((x - 0.3) ** 2).sum(axis=1),
    "Rosenbrock": _rosenbrock,
    "kinks": lambda x: np.abs(x - 0.4).max(axis=1),
    "well": lambda x: -np.exp(-12 * ((x - 0.6) ** 2).sum(axis=1)),
    "cliff": lambda x: ((x - 0.3) ** 2).sum(axis=1) + 2 * (x[:, 0] + x[:, 1] > 1.1),
    "Rastrigin": _rastrigin,
    "Ackley": _ackley,
}


def exact(function: Callable, is_search: bool, generator: np.random.Generator) -> dict[str, float]:
    size, rows = int(generator.integers(2, 7)), int(generator.choice(ROWS))
    x = generator.random((rows, size))
    if is_search:
        seed = int(generator.integers(1 << 30))
        (run,) = own_runs(function, numbered(size, "real", 0, 1), "de", 1, rows // 10, 10, seed).runs
        x = pd.DataFrame(run.x).drop_duplicates().to_numpy(float)  # repeats would give it away
    cost = function(x)
    table, found = explained(Study(x, cost, np.arange(len(x)), cost, []))
    return {
        "noise suspected": "noise" in found,
        "inexact ties": any(row["tied"] and row["observed"] > cost.min() for row in table),
        "best passed over": table[0]["observed"] > cost.min(),
    }


def beats_baseline(make: Callable[..., Study], generator: np.random.Generator) -> dict[str, float]:
    """The baseline is the first trial. With an effect, it is the median design, or the truly best."""
    said = {}
    for name, effect in {"no effect": 0, "baseline is best": 1, "baseline is median": 1}.items():
        study = make(generator=generator, effect=effect)
        place = np.argsort(study.truth, kind="stable")[len(study.truth) // 2 if "median" in name else 0]
        study.more = {"baseline": (0, int(np.flatnonzero(study.design == place)[0]))}
        said[name] = explained(study)[1]["baseline"].kind == "beaten"
    return said


def noisy_cases(folder: Path | None) -> Iterator[tuple[str, Callable[..., Study]]]:
    for rows in ROWS:
        for name in TABLES if folder else ():
            for repeats in (1, 2):
                yield (
                    f"{name}, {rows} rows, x{repeats}",
                    partial(measured, folder / f"{name}.csv", rows, repeats),
                )
        for sd in NOISES:
            for repeats in (1, 3):
                yield f"planted {sd}, {rows} rows, x{repeats}", partial(planted, sd, rows, repeats)
    yield "planted 0.5, 60 rows, folds", partial(folded, 0.5, 60)
    yield "heavy tails, 60 rows, x1", partial(heavy_tailed, 60)


def show(cases: dict[str, Callable], studies: int, seed: int) -> None:
    for name, case in cases.items():
        scores = pd.DataFrame(
            [case(np.random.default_rng([seed, crc32(name.encode()), n])) for n in range(studies)]
        )
        means = scores.mean()
        if "bias" in means:
            means["share"] = means["bias"] / means["seen bias"]
            means["its error"] = (scores["bias"] - means["share"] * scores["seen bias"]).sem() / abs(
                means["seen bias"]
            )
        print(f"{name}:", ", ".join(f"{key} {value:.3g}" for key, value in means.items()), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--measured", type=Path, help="a folder with barrel.csv and nanoparticles.csv")
    parser.add_argument("--studies", type=int, default=100)
    parser.add_argument("--seed", type=int, default=1000)
    parser.add_argument("--only", default="", help="the cases whose names match this pattern")
    given = parser.parse_args()
    nulls = {
        "baseline, once each": partial(planted, 0.5, 60, 1),
        "baseline, three times each": partial(planted, 0.5, 60, 3),
        "baseline, folds": partial(folded, 0.5, 30),
    }
    noisy = {name: lambda g, make=make: scored(make(g)) for name, make in noisy_cases(given.measured)}
    steady = {
        f"exact {name}, {'DE' if is_search else 'random'}": partial(exact, function, is_search)
        for name, function in EXACT.items()
        for is_search in (False, True)
    }
    baselines = {name: partial(beats_baseline, make) for name, make in nulls.items()}
    for cases, studies in ((noisy, given.studies), (steady, given.studies // 5), (baselines, given.studies)):
        if chosen := {name: case for name, case in cases.items() if re.search(given.only, name)}:
            show(chosen, studies, given.seed)


if __name__ == "__main__":
    main()
