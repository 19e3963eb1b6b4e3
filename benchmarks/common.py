"""What the benchmarks share."""

import os
import platform
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from reportgen.core.arrays import Floats
from reportgen.core.goals import Goal
from reportgen.core.study import AlgorithmSpec, Pair, ProblemSpec
from reportgen.core.variables import Variable
from reportgen.optimise.engines import optimise, pieces
from reportgen.problems.build import build_objective
from reportgen.problems.own import OwnObjective
from reportgen.study.algorithms import default_options
from reportgen.topics.subject import Subject

REPORTGEN = [sys.executable, "-m", "reportgen.flows"]


def describe_machine() -> None:
    print(f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}", flush=True)


def users_environment() -> dict[str, str]:
    """Without limits on threads, which few users set, and with Python's cache of compiled modules."""
    unwanted = ("_NUM_THREADS", "PYTHONDONTWRITEBYTECODE")
    return {name: value for name, value in os.environ.items() if not name.endswith(unwanted)}


@dataclass(frozen=True)
class Usage:
    seconds: float
    peak_gb: float  # of the largest process


def timed(*arguments: object) -> Usage:
    """Run a reportgen command, watching the memory of all its processes."""
    start, peak = time.perf_counter(), 0
    process = psutil.Popen(
        [*REPORTGEN, *map(str, arguments)],
        env=users_environment(),
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    while process.poll() is None:
        with suppress(psutil.Error):
            peak = max(peak, *(p.memory_info().rss for p in (process, *process.children(recursive=True))))
        time.sleep(0.2)
    if process.returncode:
        raise SystemExit(f"reportgen {arguments} ended with status {process.returncode}")
    return Usage(time.perf_counter() - start, peak / 1e9)


_loaded: set[str] = set()


def load_kernels(pair: Pair) -> None:
    """Runs the first pair of each algorithm once, untimed, which loads its kernels if numba is installed."""
    if pair.algorithm.kind not in _loaded:
        _loaded.add(pair.algorithm.kind)
        optimise(pair, build_objective(pair.problem), range(pair.runs))


def size_gb(folder: Path) -> float:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file()) / 1e9


def own_runs(
    function: Callable[[Floats], Floats],
    variables: tuple[Variable, ...],
    kind: str,
    runs: int,
    generations: int,
    population: int,
    seed: int,
    objectives: int = 1,
    constraints: Callable[[Floats], Floats] | None = None,
    **options: object,
) -> Subject:
    """Runs on a vectorised function, ready to be analysed as a user's own problem."""
    objective = OwnObjective(
        function, variables, vectorised=True, objectives=objectives, constraints=constraints
    )
    goals = tuple(Goal(f"f{n + 1}") for n in range(objectives)) if objectives > 1 else ()
    algorithm = AlgorithmSpec(kind, kind, default_options(kind) | options)
    problem = ProblemSpec("planted", "objective", "", variables, objectives=goals)
    pair = Pair(algorithm, problem, runs, generations, population, seed, "batched")
    made = [run for piece in pieces(pair, list(range(runs))) for run in optimise(pair, objective, piece)]
    return Subject(made, runs, generations, variables, objective=objective, objectives=goals)
