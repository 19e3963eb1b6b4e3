"""The CPU time of `reportgen explain` on the slowest of a folder's logs, against that on a small log.

python benchmarks/real_logs.py [FOLDER]

Every log of up to 1,000 rows is first analysed in this process. The slowest then get the whole command.
"""

import argparse
import subprocess
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import Any

import psutil
from common import REPORTGEN, describe_machine
from waits import write_log

from reportgen.core.errors import InputError
from reportgen.core.questions import Question, flags
from reportgen.core.read_options import ReadOptions
from reportgen.core.runs import Recording
from reportgen.core.study import AnalysisSettings
from reportgen.pipeline.importing import Import, import_recordings
from reportgen.pipeline.stored import Stored
from reportgen.read.sources import read_paths
from reportgen.store.folder import Folder

SHARED = Path(__file__).resolve().parents[2] / "shared"
PARTS = ("cases", "logs", "measured")
MOST_ROWS = 1000
SLOWEST = 5
REPEATS = 3  # of the small log, on which every ratio rests
YIELD_AND_PURITY = {"objectives": ("yield:max", "purity:max")}
# The ways in which a log is read, where that takes flags.
OPTIONS: dict[str, list[dict[str, Any]]] = {
    "alexnet.csv": [{"fitness": "top_1", "maximise": True}, {"objectives": ("top_1:max", "seconds:min")}],
    "backslash_in_a_name.csv": [{"objectives": ("loss:min", "$\\xi$:min")}],
    "dakota_three_responses.dat": [{"fitness": "sag"}],
    "final_front_unordered.csv": [{"objectives": ("mass", "sag")}],
    "foreign_generation_column.csv": [{"fitness": "best_val"}],
    "lab_rounds": [{"fitness": "yield"}],
    "list_and_its_copies.csv": [{"fitness": "best_score"}],
    "long_part_numbers.csv": [{"choices": ("part",)}],
    "noisy_repeats.csv": [{"maximise": True}],
    "objectives_agree.csv": [{"objectives": ("mae", "rmse")}],
    "pending_scope.csv": [YIELD_AND_PURITY],
    "pending_scope_small.csv": [YIELD_AND_PURITY],
    "release_numbers.csv": [{"choices": ("solver_release",), "maximise": False}],
    "translation.csv": [
        {"fitness": "dev_bleu", "maximise": True},
        {"objectives": ("dev_bleu:max", "dev_gpu_time:min")},
    ],
}


@dataclass(frozen=True)
class Log:
    path: Path
    options: dict[str, Any]

    def __str__(self) -> str:
        return " ".join([self.path.name, *flags(self.options)])


def logs_in(folder: Path) -> Iterator[Log]:
    """Those of its `PARTS` if it has any, and else its own files and folders."""
    for part in [folder / name for name in PARTS if (folder / name).is_dir()] or [folder]:
        for path in sorted(part.iterdir()):
            if path.suffix != ".md" and not (path / "study.toml").exists():
                yield from (Log(path, options) for options in OPTIONS.get(path.name, [{}]))


def read(log: Log) -> tuple[Log, list[Recording]]:
    """A question is answered with the flags that the command proposes."""
    try:
        return log, read_paths([log.path], ReadOptions(**log.options))
    except Question as question:
        if question.proposal is None:
            raise
        log = Log(log.path, log.options | dict(question.proposal.options))
        return log, read_paths([log.path], ReadOptions(**log.options))


def rows_of(recordings: list[Recording]) -> int:
    return sum(len(run.fitness) for recording in recordings for run in recording.runs)


def analysis_seconds(log: Log, scratch: Path) -> tuple[Log, float | None]:
    """The log as it was read, and the CPU time to read, store and analyse it; None if it is too long."""
    start = time.process_time()
    log, recordings = read(log)
    if rows_of(recordings) > MOST_ROWS:
        return log, None
    folder = Folder(Path(tempfile.mkdtemp(dir=scratch)))
    import_recordings(folder, Stored.of(folder), recordings, Import(AnalysisSettings(), ""))
    return log, time.process_time() - start


def command_seconds(log: Log, scratch: Path) -> float:
    """The CPU time of the command and of the processes that it waits for. Windows and macOS give none."""

    def spent() -> float:
        times = psutil.Process().cpu_times()
        return times.children_user + times.children_system

    out, before = tempfile.mkdtemp(dir=scratch), spent()
    command = [*REPORTGEN, "explain", str(log.path), *flags(log.options), "--out", out]
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, encoding="utf-8")
    if done.returncode:
        raise SystemExit(f"{log} failed: {done.stderr}")
    return spent() - before


def main(folder: Path = SHARED) -> None:
    if not folder.is_dir():
        print(f"Real logs: skipped, since there is no folder {folder}.")
        return
    with tempfile.TemporaryDirectory() as name:
        scratch, screened = Path(name), []
        small = Log(write_log(scratch / "small.csv"), {})
        analysis_seconds(small, scratch)  # imports what the analyses need
        for log in logs_in(folder):
            try:
                as_read, seconds = analysis_seconds(log, scratch)
            except InputError as error:
                print(f"Refused {log}: {str(error).splitlines()[0]}", flush=True)
            else:
                screened += [] if seconds is None else [(seconds, as_read)]
        command_seconds(small, scratch)  # fills the cache
        unit = median(command_seconds(small, scratch) for _ in range(REPEATS))
        print(f"The slowest of {len(screened)} logs of up to {MOST_ROWS:,} rows, in CPU time", flush=True)
        print(f"  the small log: {unit:.1f} s", flush=True)
        for seconds, log in sorted(screened, key=lambda each: -each[0])[:SLOWEST]:
            ratio = command_seconds(log, scratch) / unit
            print(f"  {ratio:.1f} times that, with {seconds:.1f} s of analysis: {log}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, nargs="?", default=SHARED)
    describe_machine()
    main(parser.parse_args().folder)
