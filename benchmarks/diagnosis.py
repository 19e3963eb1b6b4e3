"""Do runs whose state was planted get that state, and without the objective no wrong one?

Each plant is run on random problems of 5 to 15 variables.
"""

import argparse
import dataclasses
from collections import Counter, defaultdict
from concurrent.futures import ProcessPoolExecutor

import numpy as np
from common import describe_machine, own_runs
from threadpoolctl import threadpool_limits

from reportgen.core.runs import Run
from reportgen.core.variables import numbered
from reportgen.topics.analysis import analyse
from reportgen.topics.convergence import diagnosis
from reportgen.topics.subject import Subject

PLANTS = {
    "a short budget": "improving",
    "a tiny population": "collapsed",
    "no selection pressure": "stalled",
    "blind sampling": "design",  # which is no search, and has no state
    "a solved problem": "finished",
}


def planted(plant: str, seed: int, runs: int) -> Subject:
    generator = np.random.default_rng(seed)
    size = int(generator.integers(5, 16))
    centre, weights = generator.uniform(-3, 3, size), generator.uniform(1, 10, size)
    turn = np.linalg.qr(generator.normal(size=(size, size)))[0] if seed % 2 else np.eye(size)
    floor, reals, bits = (
        generator.choice([0, 10]),
        numbered(size, "real", -5, 5),
        numbered(60, "binary", 0, 1),
    )
    on_bits = seed % 4 == 3

    def bowl(x):
        return floor + ((x - centre) @ turn) ** 2 @ weights

    def zeros(x):
        return (1.0 - x).sum(axis=1)

    if plant == "a short budget":
        kind = ("de", "ga", "pso", "cma-es")[seed % 4]
        return own_runs(bowl, reals, kind, runs, int(generator.integers(10, 21)), 30, seed)
    if plant == "a tiny population":
        if on_bits:
            return own_runs(zeros, bits, "bit-ga", runs, 100, 6, seed, mutation_rate=0, selection="tour2")
        return own_runs(bowl, reals, "de", runs, 400, 6, seed, prob_mut=0)
    if plant == "a solved problem":
        if on_bits:
            return own_runs(zeros, bits, "bit-ga", runs, 100, 100, seed, selection="trunc20")
        return own_runs(bowl, reals, ("de", "cma-es", "cma-es")[seed % 4], runs, 600, 50, seed)
    if plant == "no selection pressure":
        return own_runs(zeros, bits, "bit-ga", runs, 100, 100, seed, selection="tour1", mutation_rate=0.05)
    made = own_runs(bowl, reals, "de", 1, 100, 30, seed)
    samples = generator.uniform(-5, 5, (runs, 3000, size))
    blind = [Run(n, np.arange(3000) // 30, x, bowl(x)) for n, x in enumerate(samples)]
    return dataclasses.replace(made, runs=blind, count=runs)


def _judged(case, plant: str, subject: Subject) -> str:
    """Drift alone can find a new best late in a run, and such a run has not stagnated."""
    run = next(run for run in subject.runs if run.number == case.run)
    is_lucky = (
        plant == "no selection pressure" and run.generation[run.fitness.argmin()] >= 0.75 * subject.length
    )
    return (
        {"improving": "stalled", "stalled": "wrongly stalled"}.get(case.state, case.state)
        if is_lucky
        else case.state
    )


def states(plant: str, seed: int, runs: int) -> dict[str, Counter]:
    found = {}
    with threadpool_limits(1):
        subject = planted(plant, seed, runs)
        for way, objective in (("with", subject.objective), ("without", None)):
            *_, answer = analyse(dataclasses.replace(subject, objective=objective), [diagnosis.TOPIC])
            cases = answer.result.cases
            found[way] = Counter(_judged(case, plant, subject) for case in cases) or Counter(design=runs)
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--problems", type=int, default=24, help="for each plant; they get 1 or 10 runs")
    seeds = range(parser.parse_args().problems)
    describe_machine()
    with ProcessPoolExecutor() as pool:
        for plant, state in PLANTS.items():
            totals = defaultdict(Counter)
            for found in pool.map(states, [plant] * len(seeds), seeds, [10 if s % 3 else 1 for s in seeds]):
                for way, counts in found.items():
                    totals[way].update(counts)
            for way, counts in totals.items():
                right, unknown = counts[state] / counts.total(), counts["unknown"] / counts.total()
                print(
                    f"{plant:22} {way:8} right {right:.1%} wrong {1 - right - unknown:.1%} {dict(counts)}",
                    flush=True,
                )


if __name__ == "__main__":
    main()
