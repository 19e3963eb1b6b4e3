"""What do ten times the runs, generations, variables or pairs cost, from the command to the built site?"""

import tempfile
from pathlib import Path

import numpy as np
from common import Usage, describe_machine, timed

STUDY = """runs = {runs}
generations = {generations}
[[problems]]
suite = "bbobtorch"
functions = [3]
dimension = {variables}
instances = {instances}
[[algorithms]]
kind = "de"
"""
BASE = {"runs": 30, "generations": 100, "variables": 10, "pairs": 2}


def of_study(runs: int, generations: int, variables: int, pairs: int) -> Usage:
    with tempfile.TemporaryDirectory() as scratch:
        path, instances = Path(scratch, "study.toml"), list(range(pairs))
        path.write_text(
            STUDY.format(runs=runs, generations=generations, variables=variables, instances=instances)
        )
        return timed("run", path, "--out", Path(scratch, "out"))


def of_log(variables: int) -> Usage:
    """6,000 rows of an evolution strategy on a bowl."""
    generator, rows = np.random.default_rng(0), []
    mean = generator.uniform(-4, 4, variables)
    for generation in range(120):
        x = mean + 0.3 * generator.normal(size=(50, variables))
        fitness = x**2 @ (1 / np.arange(1, variables + 1))
        mean = x[fitness.argsort()[:10]].mean(axis=0)
        rows.append(np.column_stack([np.full(len(x), generation), fitness, x]))
    header = ",".join(["generation", "fitness", *(f"x{n + 1}" for n in range(variables))])
    with tempfile.TemporaryDirectory() as scratch:
        np.savetxt(path := Path(scratch, "log.csv"), np.vstack(rows), "%.6g", ",", header=header, comments="")
        return timed("explain", path, "--out", Path(scratch, "out"))


def show(name: str, usage: Usage, smaller: Usage) -> None:
    print(
        f"  {name}: {usage.seconds:.1f} s, {usage.seconds / smaller.seconds:.1f} x, {usage.peak_gb:.2f} GB",
        flush=True,
    )


def main() -> None:
    base = of_study(**BASE)
    print(f"DE on F3 with {BASE}: {base.seconds:.1f} s")
    for name, value in BASE.items():
        show(f"ten times the {name}", of_study(**BASE | {name: 10 * value}), base)
    wide = BASE | {"runs": 10, "pairs": 1}
    show(
        "1,000 variables against 100",
        of_study(**wide | {"variables": 1000}),
        of_study(**wide | {"variables": 100}),
    )
    show("a log of 1,000 variables against 100", of_log(1000), of_log(100))


if __name__ == "__main__":
    describe_machine()
    main()
