"""The waits for a first answer, as ratios measured in one run.

python benchmarks/waits.py [--baseline FOLDER] [--repeats N]
"""

import argparse
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import median

import numpy as np
from common import REPORTGEN, describe_machine, users_environment

ROWS = 300
REPEATS = 5
IMPORTS = "import duckdb, jinja2, pyarrow, sklearn.svm"


@dataclass(frozen=True)
class Release:
    """This checkout, or the one whose package `unpacked` has laid out at `packages`."""

    packages: Path | None = None


def unpacked(checkout: Path, scratch: Path) -> Release:
    """Laid out as in a wheel, so that its workers also import it before the installed release."""
    package = scratch / "packages" / "reportgen"
    shutil.copytree(checkout / "reportgen", package)
    for name in ("flows", "site_src", "templates"):
        shutil.copytree(checkout / name, package / name)
    shutil.copyfile(checkout / "mkdocs.yml", package / "site_src" / "mkdocs.yml")
    return Release(package.parent)


def waited(release: Release, place: Path, *command: object) -> float:
    environment = users_environment() | ({"PYTHONPATH": str(release.packages)} if release.packages else {})
    start = time.perf_counter()
    ended = subprocess.run(list(map(str, command)), cwd=place, env=environment, capture_output=True)
    if ended.returncode:
        raise SystemExit(f"{command} failed: {ended.stderr.decode(errors='replace')}")
    return time.perf_counter() - start


def write_log(path: Path, seed: int = 0) -> Path:
    """A hill climber's trials on six variables."""
    generator, centre, best, rows = np.random.default_rng(seed), np.full(6, 3.0), np.inf, []
    for _ in range(ROWS):
        x = centre + generator.normal(scale=0.5, size=6)
        if (loss := float(x**2 @ np.arange(1, 7))) < best:
            centre, best = x, loss
        rows.append([*x, loss])
    np.savetxt(path, rows, delimiter=",", header="a,b,c,d,e,f,loss", comments="")
    return path


def small_log(release: Release, scratch: Path) -> float:
    place = Path(tempfile.mkdtemp(dir=scratch))
    return waited(release, place, *REPORTGEN, "explain", write_log(place / "log.csv"))


def starter(release: Release, scratch: Path) -> float:
    place = Path(tempfile.mkdtemp(dir=scratch))
    waited(release, place, *REPORTGEN, "init")
    return waited(release, place, *REPORTGEN, "run", "study.toml")


def twice_at_once(measure: Callable[[], float]) -> float:
    with ThreadPoolExecutor(2) as pool:
        return max(pool.map(lambda _: measure(), range(2)))


def in_turn(measures: Sequence[Callable[[], float]], repeats: int) -> list[float]:
    """Each one's median. They take turns, since a machine's speed drifts. A first round fills the cache."""
    rounds = [[measure() for measure in measures] for _ in range(1 + repeats)][1:]
    return [median(seconds) for seconds in zip(*rounds, strict=True)]


def print_waits(scratch: Path, baseline: Path | None, repeats: int = REPEATS) -> None:
    old = [unpacked(baseline, scratch)] if baseline else []
    importing = partial(waited, Release(), scratch, sys.executable, "-c", IMPORTS)
    for name, measure in ((f"A log of {ROWS} rows", small_log), ("The starter study", starter)):
        one = partial(measure, Release(), scratch)
        measures = [one, importing, partial(twice_at_once, one), *(partial(measure, r, scratch) for r in old)]
        ours, imports, both, *before = in_turn(measures, repeats)
        print(f"{name}: {ours:.2f} s, {ours / imports:.2f} x the {imports:.2f} s of `{IMPORTS}`")
        for seconds in before:
            print(
                f"  {ours / seconds:.2f} x the baseline's {seconds:.2f} s ({seconds / imports:.2f} x those)"
            )
        print(f"  two at once: {both / ours:.2f} x one", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--baseline", type=Path, metavar="FOLDER", help="another checkout, to time in turn")
    parser.add_argument("--repeats", type=int, default=REPEATS, metavar="N")
    arguments = parser.parse_args()
    describe_machine()
    with tempfile.TemporaryDirectory() as scratch:
        print_waits(Path(scratch), arguments.baseline, arguments.repeats)


if __name__ == "__main__":
    main()
