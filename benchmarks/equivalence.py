"""Do the batched engine and pymoo run the same algorithms?

For every algorithm and BBOB function, compares the two engines' distributions of final fitness, run length,
window generations and contributions, by Mann-Whitney tests with Holm's correction. A second set of tests
pools each measure over the functions, which finds small but consistent shifts.
"""

import argparse
import dataclasses
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor

import numpy as np
from common import describe_machine
from scipy import stats
from threadpoolctl import threadpool_limits

from reportgen.core.study import PAPER_THRESHOLDS, Pair
from reportgen.numerics.encoding import Encoding
from reportgen.numerics.projection import contributions, project
from reportgen.numerics.rank_tests import holm
from reportgen.numerics.timeline import Timeline
from reportgen.numerics.windows import crossings
from reportgen.optimise.engines import optimise, pieces
from reportgen.problems.build import build_objective
from reportgen.study.load import load_study


def measures(pair: Pair, runs: int) -> dict[str, list[float]]:
    """Each measure's value in each run."""
    objective, encoding = build_objective(pair.problem), Encoding(pair.problem.variables)
    values = defaultdict(list)
    for run in (run for piece in pieces(pair, list(range(runs))) for run in optimise(pair, objective, piece)):
        timeline = Timeline.of(run, False, pair.generations)
        values["final fitness"].append(run.fitness.min())
        values["generations"].append(run.generations)
        reached = crossings(timeline.cost[timeline.best_rows()], PAPER_THRESHOLDS)
        if reached is None:
            continue
        for threshold, generation in zip(PAPER_THRESHOLDS, reached[1:], strict=False):
            values[f"{threshold:.0%} window"].append(generation)
        projection = project(timeline, encoding)
        first = contributions(projection.components, projection.centroids[: reached[1] + 1], encoding)[0]
        for variable, contribution in zip(pair.problem.variables, first, strict=True):
            values[f"contribution of {variable.name}"].append(contribution)
    return values


def z_scores(pair: Pair, reference_runs: int, batched_runs: int) -> dict[str, float]:
    """For each measure that varies, how far the batched engine lies above pymoo."""
    with threadpool_limits(1):
        ours = measures(dataclasses.replace(pair, engine="batched"), batched_runs)
        theirs = measures(dataclasses.replace(pair, engine="pymoo"), reference_runs)
    return compare_measures(ours, theirs)


def compare_measures(ours: dict[str, list[float]], theirs: dict[str, list[float]]) -> dict[str, float]:
    scores = {}
    for name in ours.keys() & theirs.keys():
        ranks = stats.rankdata(ours[name] + theirs[name])
        m, n = len(ours[name]), len(theirs[name])
        if ranks.std():
            scores[name] = (ranks[:m].sum() - m * (m + n + 1) / 2) / np.sqrt(
                m * n * ranks.var(ddof=1) / (m + n)
            )
    return scores


def survivors(scores: dict[str, float]) -> list[str]:
    """The tests that stay significant at 5% after Holm's correction."""
    adjusted = holm([2 * stats.norm.sf(abs(z)) for z in scores.values()])
    return [
        f"{name}: z = {z:+.1f}, corrected p = {p:.2g}"
        for (name, z), p in zip(scores.items(), adjusted, strict=True)
        if p < 0.05
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=12, help="pymoo runs a pair, at about 2 s each")
    arguments = parser.parse_args()
    describe_machine()
    # A seed for each function keeps the functions' results independent, as pooling needs.
    pairs = [dataclasses.replace(pair, seed=int(pair.problem.function)) for pair in load_study("bbob").pairs]
    with ProcessPoolExecutor() as pool:
        results = list(pool.map(z_scores, pairs, [arguments.runs] * len(pairs), [100] * len(pairs)))
    single, by_measure = {}, defaultdict(list)
    for pair, scores in zip(pairs, results, strict=True):
        for name, z in sorted(scores.items()):
            single[f"{pair.algorithm.name} on {pair.problem.name}, {name}"] = z
            by_measure[f"{pair.algorithm.name}, {name}"].append(z)
    pooled = {name: sum(scores) / np.sqrt(len(scores)) for name, scores in by_measure.items()}
    print(f"{arguments.runs} pymoo runs against 100 batched runs in each of {len(pairs)} pairs")
    for title, scores in (("by function", single), ("pooled over functions", pooled)):
        found, uncorrected = survivors(scores), np.mean([abs(z) > 1.96 for z in scores.values()])
        print(
            f"{len(scores)} tests {title}: {uncorrected:.1%} have p < 0.05, "
            f"and {len(found)} survive the correction"
        )
        print(*(f"  {line}\n" for line in found), sep="", end="")


if __name__ == "__main__":
    main()
