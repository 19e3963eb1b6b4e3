"""Does following a page's untested suggestion beat doing nothing?

Each pair is run and diagnosed. Its suggestions are then followed on fresh seeds, beside fresh runs with no
change. The rules in `pipeline/experiments/suggesting.py` were chosen on the problems of `--tuning`.
"""

import argparse
import dataclasses
import json
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from scipy.stats import mannwhitneyu
from threadpoolctl import threadpool_limits

from reportgen.core.fields import Fields
from reportgen.core.study import AnalysisSettings, Pair
from reportgen.optimise.engines import optimise
from reportgen.pipeline.experiments.proposals import propose, study_entry
from reportgen.pipeline.experiments.suggesting import suggest
from reportgen.pipeline.experiments.trials import pair_for
from reportgen.problems.build import build_objective
from reportgen.store.manifest import Manifest
from reportgen.study.algorithms import read_algorithm
from reportgen.study.problems import read_problems
from reportgen.topics.analysis import analyse
from reportgen.topics.attribution import credit
from reportgen.topics.convergence import diagnosis
from reportgen.topics.convergence.diagnosis.findings import DiagnosisFinding
from reportgen.topics.subject import Subject

RUNS, FRESH_RUNS = 10, 15
# Variables, population and generations: a short budget, a fair one, and a small population.
SHAPES = ((10, 30, 40), (5, 24, 120), (5, 10, 200))
BIT_SHAPES = ((60, 50, 20), (40, 50, 80), (40, 12, 150))
ORDER_SHAPES = ((20, 30, 30), (12, 30, 120), (20, 10, 250))
CLEAR = 0.6  # of the pairings of runs, which a change must win


def pair_of(problem: dict, kind: str, population: int, generations: int, runs: int = RUNS, **options) -> Pair:
    (spec,) = read_problems(Fields(problem, "benchmark"), Path())
    algorithm = read_algorithm(Fields({"kind": kind, "options": options}, "benchmark"), Path())
    return Pair(algorithm, spec, runs, generations, population, 1, "batched")


def pairs(is_tuning: bool) -> Iterator[Pair]:
    for function in range(1 + is_tuning, 25, 2):
        for size, *shape in SHAPES:
            problem = {"suite": "bbobtorch", "functions": [function], "dimension": size}
            yield from (pair_of(problem, kind, *shape) for kind in ("ga", "de", "pso", "cma-es"))
    for name in ("onemax", "trap5") if is_tuning else ("checkerboard", "royal-road"):
        for size, *shape in BIT_SHAPES:
            problem = {"suite": "bits", "functions": [name], "length": size}
            yield from (pair_of(problem, kind, *shape) for kind in ("bit-ga", "pbil"))
    for name in ("tour", "circle") if is_tuning else ("flow-shop", "assignment"):
        for size, *shape in ORDER_SHAPES:
            yield pair_of(
                {"suite": "permutations", "functions": [name], "items": size}, "permutation-ga", *shape
            )


def diagnosed(pair: Pair, knows_optimum: bool) -> tuple[Manifest, list]:
    """What a page's suggestions are made from."""
    problem, objective = pair.problem, build_objective(pair.problem)
    runs = optimise(pair, objective, range(pair.runs))
    subject = Subject(runs, pair.runs, pair.generations, problem.variables, problem.maximise, True, objective)
    subject = dataclasses.replace(subject, optimum=objective.optimum if knows_optimum else None)
    settings = {"algorithm": pair.algorithm.options}
    manifest = Manifest(
        algorithm=pair.algorithm.name,
        problem=problem.name,
        directory="",
        files=(),
        variables=problem.variables,
        maximise=problem.maximise,
        imported=False,
        runs=pair.runs,
        length=pair.generations,
        settings=AnalysisSettings(),
        provenance={"kind": pair.algorithm.kind, "population": pair.population, "settings": settings},
    )
    answers = analyse(subject, [credit.TOPIC, diagnosis.TOPIC])
    return manifest, [finding for answer in answers for finding in answer.findings()]


_FRESH: dict[str, np.ndarray] = {}


def fresh_costs(pair: Pair, entry: dict, seed: int) -> np.ndarray:
    key = json.dumps([pair.problem.name, entry, seed], sort_keys=True)
    if key not in _FRESH:
        changed = dataclasses.replace(pair_for(pair, entry), seed=seed)
        runs = optimise(changed, build_objective(pair.problem), range(FRESH_RUNS))
        sign = -1 if pair.problem.maximise else 1
        _FRESH[key] = np.array([np.nanmin(sign * run.fitness) for run in runs])
    return _FRESH[key]


def compared(after: np.ndarray, before: np.ndarray, tolerance: float) -> tuple[str, float]:
    """By SciPy's test at 5%, and the share of pairings won. A gap within the tolerance is half a win."""
    gains = before[:, None] - after
    wins = float(0.5 + 0.5 * np.mean(np.sign(gains) * (np.abs(gains) > tolerance)))
    is_clear = max(wins, 1 - wins) >= CLEAR and mannwhitneyu(after, before).pvalue < 0.05
    return ("same" if not is_clear else "better" if wins > 0.5 else "worse"), wins


def followed(pair: Pair, knows_optimum: bool, with_withheld: bool) -> Iterator[tuple[str, str, float]]:
    """For each row of the table that a change counts in: the row, the outcome, and the pairings won."""
    manifest, findings = diagnosed(pair, knows_optimum)
    found = next((f for f in findings if isinstance(f, DiagnosisFinding)), None)
    budget = pair.population * pair.generations
    suggested = suggest(manifest, findings, budget)
    entries = [proposal.entry for proposal in suggested]
    for proposal in propose(manifest, findings, budget) if with_withheld else suggested:
        before = fresh_costs(pair, study_entry(manifest), 2)
        result = compared(fresh_costs(pair, proposal.entry, 3), before, found.tolerance)
        side = "suggested" if proposal.entry in entries else "withheld"
        rows = [f"{side}: {proposal.move}", f"{side}: {proposal.move}, {found.kind}"]
        rows += [f"{side}: all at the same budget"] * (proposal.move not in ("longer", "shorter"))
        rows += ["the first on a page"] * (proposal.entry in entries[:1])
        yield from ((row, *result) for row in rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--tuning", action="store_true", help="use the problems that the rules were chosen on"
    )
    parser.add_argument("--withheld", action="store_true", help="also follow what only `advise` would try")
    arguments = parser.parse_args()
    outcomes, wins, chosen = defaultdict(Counter), defaultdict(list), list(pairs(arguments.tuning))
    with threadpool_limits(1):
        for number, pair in enumerate(chosen):
            # Half of them know no optimum, like a user's own problem.
            for row, outcome, won in followed(pair, number // 4 % 2 == 0, arguments.withheld):
                outcomes[row][outcome] += 1
                wins[row].append(won)
    print(f"{len(chosen)} pairs")
    for row, counts in sorted(outcomes.items()):
        print(
            f"{row:36} {counts.total():4} made, {counts['better']:3} better, {counts['worse']:3} worse, "
            f"{np.mean(wins[row]):.0%} of pairings won"
        )


if __name__ == "__main__":
    main()
