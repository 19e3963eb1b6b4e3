"""Are the variables that a page names the true drivers?

Runs optimisers on random problems in which only a few planted variables matter, and on pure noise. Counts
what is named for the whole run by the objective, by the surrogate, and by the paper's measure as a baseline.
"""

import argparse
from collections import Counter, defaultdict
from concurrent.futures import ProcessPoolExecutor

import numpy as np
from common import describe_machine
from threadpoolctl import threadpool_limits

from reportgen.core.study import PAPER_THRESHOLDS, AlgorithmSpec, Pair, ProblemSpec
from reportgen.core.variables import numbered
from reportgen.numerics.encoding import Encoding
from reportgen.numerics.surrogate import Surrogate
from reportgen.optimise.engines import optimise, pieces
from reportgen.problems.own import OwnObjective
from reportgen.study.algorithms import default_options
from reportgen.topics.analysis import analyse
from reportgen.topics.attribution.credit.spans import assign_credit, spans
from reportgen.topics.meter import Meter
from reportgen.topics.subject import Subject
from reportgen.topics.summary import summarise
from reportgen.topics.trajectory import path

RUNS, GENERATIONS, POPULATION = 30, 40, 30
TRUTH_RUNS = 400  # further runs, whose shares stand for the true ones when intervals are checked
SHAPES = {
    "bowl": lambda z: z**2,
    "cone": lambda z: 4 * np.abs(z),
    "rippled": lambda z: z**2 + 2 * (1 - np.cos(3 * z)),
    "saturating": lambda z: 20 * np.tanh(z**2 / 12),
}


def planted_problem(seed: int) -> tuple[int, set[int], object]:
    """The dimension, the drivers and a function. In half of them the other variables matter a little."""
    generator = np.random.default_rng(seed)
    dimension = int(generator.choice([6, 8, 10, 12, 20]))
    drivers = generator.choice(
        dimension, generator.integers(1, min(5, int(0.4 * dimension)) + 1), replace=False
    )
    weights = np.zeros(dimension)
    weights[drivers] = generator.uniform(1, 2, len(drivers))
    centre = generator.uniform(-4, 4, dimension)
    shape = list(SHAPES.values())[generator.integers(len(SHAPES))]
    coupling = generator.uniform(-0.8, 0.8) * generator.integers(2) * (len(drivers) > 1)

    def function(x):
        z = x - centre
        return shape(z) @ weights + coupling * z[:, drivers[0]] * z[:, drivers[-1]]

    # Together they are worth up to a tenth of what the drivers leave to gain after a first population.
    first_populations = generator.uniform(-5, 5, (50, POPULATION, dimension))
    to_gain = np.mean([function(population).min() for population in first_populations])
    minor = generator.uniform(size=dimension) * (weights == 0)
    minor *= to_gain / np.mean(shape(first_populations - centre) @ minor)
    weights += minor * generator.uniform(0, 0.1) * generator.integers(2)
    return dimension, set(drivers.tolist()), function


def noise_problem(seed: int) -> tuple[int, set[int], object]:
    """Fresh noise at each call for even seeds; for odd ones, noise that is fixed for each solution."""
    generator = np.random.default_rng(seed)
    key = generator.uniform(1e5, 1e6, 10)
    return (
        10,
        set(),
        (lambda x: np.sin(x @ key) * 1e4 % 1) if seed % 2 else (lambda x: generator.normal(size=len(x))),
    )


def trial(seed: int, is_noise: bool, run_count: int) -> dict[str, Counter]:
    dimension, truth, function = (noise_problem if is_noise else planted_problem)(seed)
    variables = numbered(dimension, "real", -5, 5)
    objective, encoding = OwnObjective(function, variables, vectorised=True), Encoding(variables)
    kind = ("ga", "de", "pso", "cma-es")[seed // 2 % 4]
    algorithm = AlgorithmSpec(kind, kind, default_options(kind))
    pair = Pair(
        algorithm,
        ProblemSpec("planted", "objective", "", variables),
        1,
        GENERATIONS,
        POPULATION,
        seed,
        "batched",
    )

    def whole_run(numbers: range, by_objective: bool):
        runs = [run for piece in pieces(pair, list(numbers)) for run in optimise(pair, objective, piece)]
        subject = Subject(runs, len(runs), GENERATIONS, variables)
        meter = Meter(objective, False, None) if by_objective else None
        (credit,) = assign_credit(
            spans(summarise(subject).runs, PAPER_THRESHOLDS)[:1],
            {},
            meter,
            lambda: Surrogate(runs, len(runs), encoding, False),
        )
        return credit.verdict, subject

    with threadpool_limits(1):
        exact, subject = whole_run(range(run_count), True)
        modelled, _ = whole_run(range(run_count), False)
        # A lone driver's share is always about 1, which would flatter the intervals.
        has_intervals = len(truth) > 1 and run_count >= 5
        true_shares = whole_run(range(100, 100 + TRUTH_RUNS), True)[0].shares if has_intervals else []

    def score(named) -> Counter:
        return Counter(
            cases=1, naming=bool(named), named=len(named), true=len(truth), hits=len(truth & set(named))
        )

    results = {}
    for name, verdict in (("objective", exact), ("surrogate", modelled)):
        results[f"{name}, drivers"] = score(verdict.drivers)
        results[f"{name}, all named"] = score(verdict.drivers + verdict.contributors)
        for j in truth if true_shares and verdict.shares else ():
            covered = verdict.shares[j].low - 1e-9 <= true_shares[j].value <= verdict.shares[j].high + 1e-9
            results[f"{name}, drivers"].update(intervals=1, covered=covered)
    (answer,) = analyse(subject, [path.TOPIC])
    shape = next(iter(answer.result.shapes), None)
    sizes = [-estimate.value for estimate in shape.contributions[0]] if shape else []
    results["paper's measure, top four"] = score(np.argsort(sizes)[:4].tolist())
    results["paper's measure, stable set"] = score(shape.leaders[0].members if shape else ())
    return results


def totals(pool: ProcessPoolExecutor, count: int, is_noise: bool, runs: int) -> dict[str, Counter]:
    summed = defaultdict(Counter)
    for results in pool.map(trial, range(count), [is_noise] * count, [runs] * count):
        for name, counts in results.items():
            summed[name].update(counts)
    return summed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--problems", type=int, default=200)
    parser.add_argument("--runs", type=int, default=RUNS)
    arguments = parser.parse_args()
    describe_machine()
    with ProcessPoolExecutor() as pool:
        planted = totals(pool, arguments.problems, False, arguments.runs)
        noise = totals(pool, arguments.problems // 2, True, arguments.runs)
    print(
        f"{arguments.problems} planted and {arguments.problems // 2} noise problems, "
        f"{arguments.runs} runs each"
    )
    print(f"{'':30}{'named are true':>16}{'true are named':>16}{'named in noise':>16}{'intervals cover':>17}")
    for name, c in planted.items():
        cover = f"{c['covered'] / c['intervals']:.1%}" if c["intervals"] else "-"
        in_noise = noise[name]["naming"] / noise[name]["cases"]
        precision, recall = c["hits"] / max(1, c["named"]), c["hits"] / c["true"]
        print(f"{name:30}{precision:16.1%}{recall:16.1%}{in_noise:16.1%}{cover:>17}")


if __name__ == "__main__":
    main()
