"""How fast is reportgen? Every ratio comes from this one run, on an otherwise idle machine.

Parts: engines, bbob, presets, site, scaling. `bbob` needs `engines`, and `site` needs `bbob`.
"""

import argparse
import dataclasses
import tempfile
import time
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from importlib.util import find_spec
from pathlib import Path
from statistics import geometric_mean

import numpy as np
import rivals
from common import describe_machine, size_gb, timed
from reportgen.flows.pool import usable_cores
from threadpoolctl import threadpool_limits

from reportgen.core.objective import Objective
from reportgen.optimise.engines import optimise, pieces
from reportgen.problems.build import build_objective
from reportgen.study.load import load_study
from reportgen.topics.analysis import analyse
from reportgen.topics.registry import PAIR_TOPICS
from reportgen.topics.subject import Subject

PARTS = ("engines", "bbob", "presets", "site", "scaling")


class Stopwatch(Objective):
    """Times an objective."""

    def __init__(self, inner: Objective) -> None:
        self.inner, self.precision, self.seconds = inner, inner.precision, 0.0

    def _evaluate(self, x, slots):
        start = time.process_time()
        result = self.inner._evaluate(x, slots)
        self.seconds += time.process_time() - start
        return result


def core_seconds(function, *arguments):
    start = time.process_time()
    result = function(*arguments)
    return time.process_time() - start, result


def checking_seconds(pair, objective, runs) -> float:
    """The time that the analysis spends on credit and on what else calls the objective."""
    subject = Subject(
        runs, len(runs), pair.generations, pair.problem.variables, objective=objective, is_cheap=True
    )
    answers, spent = analyse(subject), 0.0
    for topic in PAIR_TOPICS:
        seconds, _ = core_seconds(next, answers)
        spent += seconds * bool(topic.allowance)
    return spent


def time_pair(index: int, pair) -> dict[str, float]:
    """Core-seconds a run, by what ran it. One algorithm on each function, in turn, gets more measures."""
    objective, brief = build_objective(pair.problem), dataclasses.replace(pair, generations=2)
    watch, seconds = Stopwatch(objective), {}
    with threadpool_limits(1):
        # A brief run first, so that imports are not timed.
        for timed_pair in (brief, pair):
            reference = dataclasses.replace(timed_pair, engine="pymoo")
            seconds["pymoo"] = core_seconds(optimise, reference, objective, range(1))[0]
        spent, runs = core_seconds(optimise, pair, watch, range(100))
        seconds |= {"batched": spent / 100, "objective alone": watch.seconds / 100}
        if index % 4 == index // 4 % 4:
            seconds["checking"] = checking_seconds(pair, objective, runs) / 100
            for name, (module, run) in rivals.RIVALS.items():
                for timed_pair in (brief, pair) if find_spec(module) else ():
                    seconds[name] = core_seconds(run, timed_pair, objective)[0]
    return seconds


def engines() -> tuple[float, float]:
    """Core-seconds for the whole BBOB study: by pymoo, and for checking the explanations."""
    pairs = load_study("bbob").pairs
    seconds: dict[str, dict[tuple[str, str], float]] = defaultdict(dict)
    with ProcessPoolExecutor(usable_cores()) as pool:  # every core is busy, as in a real study
        for pair, measured in zip(pairs, pool.map(time_pair, range(len(pairs)), pairs), strict=True):
            for name, value in measured.items():
                seconds[name][pair.names] = value
    checking = 4 * 100 * sum(seconds.pop("checking").values())
    print("Optimising, as geometric means over the pairs measured")
    for name, values in seconds.items():
        ratio = geometric_mean(seconds["pymoo"][names] / value for names, value in values.items())
        print(
            f"  {name:16}{1 / geometric_mean(values.values()):8.1f} runs a core-second, "
            f"{ratio:6.1f} x pymoo, {len(values)} pairs"
        )
    for algorithm in ("GA", "DE", "PSO", "CMA-ES"):
        ratio = geometric_mean(
            seconds["pymoo"][n] / value for n, value in seconds["batched"].items() if n[0] == algorithm
        )
        print(f"  batched {algorithm:8}{ratio:6.1f} x pymoo")
    for name, (module, _) in rivals.RIVALS.items():
        if not find_spec(module):
            print(f"  {name} is not installed")
    return 100 * sum(seconds["pymoo"].values()), checking


def whole_study(out: Path, pymoo_seconds: float, checking: float) -> None:
    usage, cores = timed("run", "bbob", "--out", out), usable_cores()
    print(
        f"run bbob: {usage.seconds:.0f} s, {usage.peak_gb:.2f} GB in the largest process, "
        f"{size_gb(out):.2f} GB on disk"
    )
    print(
        f"  pymoo would need {pymoo_seconds / cores:.0f} s on {cores} cores for the runs alone: "
        f"{pymoo_seconds / cores / usage.seconds:.1f} x"
    )
    print(f"  checking the explanations adds {checking / cores / (usage.seconds - checking / cores):.0%}")
    print(f"  again, with nothing to do: {timed('run', 'bbob', '--out', out).seconds:.1f} s")


def site(out: Path) -> None:
    timed("run", "paper", "--out", out)
    usage = timed("site", "--out", out)
    largest = max(path.stat().st_size for path in (out / "site" / "pairs").rglob("*.html"))
    print(f"site of paper: {usage.seconds:.0f} s; the largest pair's page is {largest / 1000:.0f} kB")


def scaling() -> None:
    base = next(pair for pair in load_study("bbob").pairs if pair.names == ("DE", "F3"))

    def cost(pair) -> float:
        def work():
            objective = build_objective(pair.problem)
            runs = [
                run
                for piece in pieces(pair, list(range(pair.runs)))
                for run in optimise(pair, objective, piece)
            ]
            subject = Subject(
                runs, pair.runs, pair.generations, pair.problem.variables, objective=objective, is_cheap=True
            )
            return list(analyse(subject))

        return core_seconds(work)[0]

    wide = tuple(dataclasses.replace(base.problem.variables[0], name=f"x{n + 1}") for n in range(100))
    variants = {
        "10 x the runs": dataclasses.replace(base, runs=1000),
        "10 x the generations": dataclasses.replace(base, generations=3000),
        "100 variables": dataclasses.replace(base, problem=dataclasses.replace(base.problem, variables=wide)),
    }
    reference = float(np.median([cost(base) for _ in range(3)]))
    print(f"Optimising and analysing DE on F3: {reference:.1f} core-seconds")
    for name, pair in variants.items():
        print(f"  {name}: {cost(pair) / reference:.1f} x")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=PARTS)
    parser.add_argument("--keep", type=Path, help="an empty folder in which to leave the reports")
    arguments = parser.parse_args()
    describe_machine()
    with tempfile.TemporaryDirectory() as scratch, threadpool_limits(1):
        root = arguments.keep or Path(scratch)
        if "engines" in arguments.parts:
            totals = engines()
        if "presets" in arguments.parts:
            for preset in ("tour", "bits"):
                print(
                    f"run {preset}: {timed('run', preset, '--out', root / preset).seconds:.0f} s", flush=True
                )
        if "bbob" in arguments.parts:
            whole_study(root / "paper", *totals)
        if "site" in arguments.parts:
            site(root / "paper")
        if "scaling" in arguments.parts:
            scaling()


if __name__ == "__main__":
    main()
