"""How fast is reportgen? Every figure comes from this one run, on an otherwise idle machine.

Parts: engines, bbob, waits, logs, tour, peer, scaling. `bbob` needs `engines`, and `peer` needs evosax.
"""

import argparse
import dataclasses
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from importlib.util import find_spec
from pathlib import Path
from statistics import geometric_mean

import real_logs
import scaling
import waits
from common import describe_machine, load_kernels, size_gb, timed
from threadpoolctl import threadpool_limits

from reportgen.core.cores import usable_cores
from reportgen.optimise.engines import optimise
from reportgen.problems.build import build_objective
from reportgen.study.load import load_study

PARTS = ("engines", "bbob", "waits", "logs", "tour", "peer", "scaling")


def time_pair(pair) -> tuple[float, float]:
    """Core-seconds a run, for pymoo and for the batched engine. Both have the fast objective."""
    objective, reference = build_objective(pair.problem), dataclasses.replace(pair, engine="pymoo")
    seconds = []
    with threadpool_limits(1):
        optimise(dataclasses.replace(reference, generations=2), objective, range(1))  # imports are not timed
        load_kernels(pair)
        for timed_pair, runs in ((reference, 1), (pair, 100)):
            start = time.process_time()
            optimise(timed_pair, objective, range(runs))
            seconds.append((time.process_time() - start) / runs)
    return seconds[0], seconds[1]


def engines() -> float:
    """The core-seconds that pymoo needs for the BBOB study's runs."""
    pairs = load_study("bbob").pairs
    with ProcessPoolExecutor(usable_cores()) as pool:  # every core is busy, as in a real study
        seconds = list(pool.map(time_pair, pairs))
    print("Runs a core-second, as geometric means")
    for name in ("GA", "DE", "PSO", "CMA-ES", "all"):
        own = [both for pair, both in zip(pairs, seconds, strict=True) if name in (pair.names[0], "all")]
        slow, fast = (1 / geometric_mean(values) for values in zip(*own, strict=True))
        print(f"  {name}: pymoo {slow:.2f}, batched {fast:.0f}, {fast / slow:.0f} x", flush=True)
    return 100 * sum(slow for slow, _ in seconds)


def whole_study(out: Path, pymoo_seconds: float) -> None:
    usage, pymoo = timed("run", "bbob", "--out", out), pymoo_seconds / usable_cores()
    print(f"run bbob: {usage.seconds:.0f} s, {usage.peak_gb:.2f} GB a process, {size_gb(out):.2f} GB on disk")
    print(f"  pymoo would need {pymoo:.0f} s for the runs alone: {pymoo / usage.seconds:.1f} x")
    print(f"  again, with nothing to do: {timed('run', 'bbob', '--out', out).seconds:.1f} s")
    print(f"  the rest of paper: {timed('run', 'paper', '--out', out).seconds:.0f} s", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=PARTS)
    parser.add_argument("--keep", type=Path, help="an empty folder in which to leave the reports")
    parser.add_argument("--baseline", type=Path, help="another checkout, to time in turn")
    arguments = parser.parse_args()
    parts, baseline = arguments.parts, arguments.baseline
    describe_machine()
    print(f"Compiled kernels: {'numba' if find_spec('numba') else 'none'}")
    with tempfile.TemporaryDirectory() as scratch:
        root = (arguments.keep or Path(scratch)).resolve()
        if "engines" in parts:
            pymoo_seconds = engines()
        if "bbob" in parts:
            whole_study(root / "paper", pymoo_seconds)
        if "waits" in parts:
            waits.print_waits(Path(scratch), baseline)
        if "logs" in parts:
            real_logs.main()
        if "tour" in parts:
            print(f"run tour: {timed('run', 'tour', '--out', root / 'tour').seconds:.0f} s", flush=True)
    if "peer" in parts and find_spec("evosax"):  # in a process of its own, since it pins itself to one core
        subprocess.run([sys.executable, Path(__file__).with_name("peer.py")], check=True)
    elif "peer" in parts:
        print("evosax is not installed.")
    if "scaling" in parts:
        scaling.main()


if __name__ == "__main__":
    main()
