"""How do time and memory grow with the size of a log, from a CSV file to the built site?"""

import argparse
import dataclasses
import tempfile
from pathlib import Path

import pyarrow as pa
import pyarrow.csv
from common import describe_machine, timed
from threadpoolctl import threadpool_limits

from reportgen.optimise.engines import optimise, pieces
from reportgen.problems.build import build_objective
from reportgen.study.load import load_study

ROWS_A_RUN = 15_000


def write_log(path: Path, runs: int) -> None:
    """DE on F3, which no quadratic fits, so that every surrogate is tried."""
    pair = dataclasses.replace(
        next(p for p in load_study("bbob").pairs if p.names == ("DE", "F3")), runs=runs
    )
    objective = build_objective(pair.problem)
    with path.open("wb") as file, threadpool_limits(1):
        for run in (
            run for piece in pieces(pair, list(range(runs))) for run in optimise(pair, objective, piece)
        ):
            columns = {"run": [run.number] * len(run.x), "generation": run.generation, "fitness": run.fitness}
            table = pa.table(columns | {f"x{n + 1}": run.x[:, n] for n in range(run.x.shape[1])})
            pyarrow.csv.write_csv(table, file, pyarrow.csv.WriteOptions(include_header=run.number == 0))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "runs", type=int, nargs="*", default=[1, 100, 1000], help=f"of {ROWS_A_RUN:,} rows each"
    )
    describe_machine()
    for runs in parser.parse_args().runs:
        with tempfile.TemporaryDirectory() as scratch:
            write_log(Path(scratch, "log.csv"), runs)
            usage = timed("explain", Path(scratch, "log.csv"), "--out", Path(scratch, "report"))
        print(f"{runs * ROWS_A_RUN:>12,} rows: {usage.seconds:5.1f} s, {usage.peak_gb:.2f} GB", flush=True)


if __name__ == "__main__":
    main()
