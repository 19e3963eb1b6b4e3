"""The waits for a first answer, each beside that of an older checkout if one is given.

python benchmarks/waits.py [--report FOLDER] [--baseline FOLDER] [--repeats N]
"""

import argparse
import os
import shutil
import subprocess
import tempfile
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import median

import numpy as np
from common import REPORTGEN, describe_machine

ROWS = 300
OPENING = "The best of"
REPEATS = 7
# What commit 06a345a takes on the two cores that the targets were set on.
REFERENCE_SECONDS = {"small_log": 7.4, "starter": 21, "tour": 96}


@dataclass(frozen=True)
class Release:
    """This checkout, or the one whose package `unpacked` has laid out at `packages`."""

    packages: Path | None = None


@dataclass(frozen=True)
class Wait:
    opening: float | None  # seconds; None if none was printed
    site: float


def unpacked(checkout: Path, scratch: Path) -> Release:
    """Laid out as in a wheel, so that its workers also import it before the installed release."""
    package = scratch / "packages" / "reportgen"
    shutil.copytree(checkout / "reportgen", package)
    for name in ("flows", "site_src", "templates"):
        shutil.copytree(checkout / name, package / name)
    shutil.copyfile(checkout / "mkdocs.yml", package / "site_src" / "mkdocs.yml")
    return Release(package.parent)


def waited(release: Release, place: Path, *arguments: object) -> Wait:
    environment = os.environ | ({"PYTHONPATH": str(release.packages)} if release.packages else {})
    command, opening = [*REPORTGEN, *map(str, arguments)], None
    with tempfile.TemporaryFile() as errors:
        start = time.perf_counter()
        with subprocess.Popen(
            command, cwd=place, env=environment, stdout=subprocess.PIPE, stderr=errors, encoding="utf-8"
        ) as process:
            for line in process.stdout or ():
                if opening is None and OPENING in line:
                    opening = time.perf_counter() - start
        if process.returncode:
            errors.seek(0)
            raise SystemExit(f"reportgen {arguments} failed: {errors.read().decode(errors='replace')}")
    return Wait(opening, time.perf_counter() - start)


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


def small_log(release: Release, scratch: Path) -> Wait:
    place = Path(tempfile.mkdtemp(dir=scratch))
    return waited(release, place, "explain", write_log(place / "log.csv"))


def starter(release: Release, scratch: Path) -> Wait:
    place = Path(tempfile.mkdtemp(dir=scratch))
    waited(release, place, "init")
    return waited(release, place, "run", "study.toml")


def copied_report(report: Path, scratch: Path) -> Path:
    """Brought up to date, so that what is timed on it is no upgrade."""

    def link_or_copy(source: str, target: str) -> None:
        if source.endswith(".parquet"):  # large, and never changed in place
            with suppress(OSError):
                return os.link(source, target)
        shutil.copy2(source, target)

    copy = Path(tempfile.mkdtemp(dir=scratch), "report")
    shutil.copytree(report, copy, copy_function=link_or_copy)
    waited(Release(), copy.parent, "site", "--out", copy)
    return copy


def added_log(copy: Path) -> Wait:
    """`copy` comes from `copied_report`. An older release cannot read it, so its baseline is `small_log`."""
    seed = len(list(copy.parent.glob("*.csv")))
    log = write_log(copy.parent / f"added-{seed}.csv", seed)
    return waited(Release(), copy.parent, "explain", log, "--out", copy)


def in_turn(measures: Sequence[Callable[[], Wait]], repeats: int, warm_up: int = 1) -> list[Wait]:
    """Each one's median. They take turns, since a machine's speed drifts. Warming up fills the cache."""
    rounds = [[measure() for measure in measures] for _ in range(warm_up + repeats)][warm_up:]
    medians = []
    for waits in zip(*rounds, strict=True):
        openings = [wait.opening for wait in waits if wait.opening is not None]
        medians.append(Wait(median(openings) if openings else None, median(wait.site for wait in waits)))
    return medians


def in_words(wait: Wait, scale: float = 1) -> str:
    opening = "" if wait.opening is None else f"opening {wait.opening * scale:.1f} s, "
    return f"{opening}site {wait.site * scale:.1f} s"


def print_beside(name: str, waits: Sequence[Wait], reference_seconds: float) -> None:
    """`waits` are ours and, if there is one, the baseline's."""
    print(f"{name}: {in_words(waits[0])}", flush=True)
    for old in waits[1:]:
        scaled = in_words(waits[0], reference_seconds / old.site)
        print(f"  baseline {old.site:.1f} s; where that takes {reference_seconds:g} s: {scaled}", flush=True)


def print_waits(scratch: Path, report: Path | None, baseline: Path | None, repeats: int = REPEATS) -> None:
    old = [unpacked(baseline, scratch)] if baseline else []
    for name, measure in ((f"A log of {ROWS} rows", small_log), ("The starter study", starter)):
        measures = [partial(measure, release, scratch) for release in (Release(), *old)]
        print_beside(name, in_turn(measures, repeats), REFERENCE_SECONDS[measure.__name__])
    if report:
        measures = [partial(added_log, copied_report(report, scratch))]
        measures += [partial(small_log, release, scratch) for release in old]
        waits = in_turn(measures, repeats)
        print_beside(f"One log added to {report.name}", waits, REFERENCE_SECONDS["small_log"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--report", type=Path, metavar="FOLDER", help="add a log to a copy of this report")
    parser.add_argument("--baseline", type=Path, metavar="FOLDER", help="an older checkout")
    parser.add_argument("--repeats", type=int, default=REPEATS, metavar="N")
    arguments = parser.parse_args()
    describe_machine()
    with tempfile.TemporaryDirectory() as scratch:
        print_waits(Path(scratch), arguments.report, arguments.baseline, arguments.repeats)


if __name__ == "__main__":
    main()
