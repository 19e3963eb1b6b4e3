"""Does advice that helped help again on new seeds, and is none given where no candidate differs?

Runs `reportgen advise` on the 96 pairs of the BBOB study.
"""

import argparse
import dataclasses
import tempfile
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
from common import describe_machine, timed
from scipy.stats import mannwhitneyu
from threadpoolctl import threadpool_limits

from reportgen.core.study import Pair
from reportgen.optimise.engines import optimise, pieces
from reportgen.pipeline.experiments.advising import DEFAULT_RUNS
from reportgen.pipeline.experiments.proposals import Proposal
from reportgen.pipeline.experiments.race import Allotment, Race
from reportgen.pipeline.experiments.trials import pair_for
from reportgen.problems.build import build_objective
from reportgen.store.folder import Folder
from reportgen.study.load import PRESETS, load_study
from reportgen.warehouse.connection import fetch, open_warehouse

NEW_RUNS, NEW_SEED = 50, 2024
NULL_GENERATIONS = 30


def finals(pair: Pair, runs: int, seed: int) -> np.ndarray:
    pair, objective = dataclasses.replace(pair, seed=seed), build_objective(pair.problem)
    with threadpool_limits(1):
        parts = (optimise(pair, objective, piece) for piece in pieces(pair, list(range(runs))))
        return np.array([np.nanmin(run.fitness) for part in parts for run in part])


def helps_again(pair: Pair, entries: list[dict]) -> list[bool]:
    """By SciPy's test, at 5%, and with a better median."""
    before = finals(pair, NEW_RUNS, NEW_SEED) if entries else None
    afters = (finals(pair_for(pair, entry), NEW_RUNS, NEW_SEED + 1) for entry in entries)
    return [bool(mannwhitneyu(a, before).pvalue < 0.05 and np.median(a) < np.median(before)) for a in afters]


def advises_the_same(pair: Pair) -> bool:
    """Ten candidates, of all three families, whose runs are all the pair's own algorithm's."""
    pool = iter(finals(dataclasses.replace(pair, generations=NULL_GENERATIONS), 300, NEW_SEED).tolist())

    def run(entry: dict, purpose: str, runs: int) -> list[dict]:
        return [{"best_fitness": next(pool)} for _ in range(runs)]

    moves = ["longer", *["setting"] * 6, *["algorithm"] * 3]
    proposals = [Proposal(move, f"candidate {n}", {}) for n, move in enumerate(moves)]
    race = Race(run, {}, np.array([next(pool) for _ in range(30)]), 0.0, False)
    return any(
        change.outcome == "helps"
        for change in race.judge(proposals, Allotment.of(proposals, DEFAULT_RUNS[1]))
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=30, help="of each pair in the study itself")
    parser.add_argument("--out", type=Path, help="keep the report here")
    arguments = parser.parse_args()
    describe_machine()
    with tempfile.TemporaryDirectory() as scratch, ProcessPoolExecutor() as pool:
        study, out = Path(scratch, "study.toml"), arguments.out or Path(scratch, "out")
        study.write_text(f"runs = {arguments.runs}\n" + (PRESETS / "bbob.toml").read_text())
        print(f"advise took {timed('advise', study, '--out', out).seconds:.0f} s with the study", flush=True)
        with open_warehouse(Folder(out).warehouse) as connection:
            rows = fetch(connection, "FROM advice")
        pairs, helping = load_study(str(study)).pairs, [row for row in rows if row["outcome"] == "helps"]
        print("Outcomes:", dict(Counter(row["outcome"] for row in rows)))
        for moves in (("setting", "starts", "larger", "smaller", "fixed"), ("algorithm",), ("longer",)):
            found = {(row["algorithm"], row["problem"]) for row in helping if row["move"] in moves}
            print(f"{len(found)} pairs are helped by: {', '.join(moves)}")
        entries = [
            [r["settings"] for r in helping if (r["algorithm"], r["problem"]) == p.names] for p in pairs
        ]
        for problem in ("F3", "F10"):
            helping_de = [r for r in helping if (r["algorithm"], r["problem"]) == ("DE", problem)]
            print(f"DE on {problem}:", [r["change"] for r in helping_de])
        again = [outcome for outcomes in pool.map(helps_again, pairs, entries) for outcome in outcomes]
        print(
            f"{sum(map(bool, entries))} of {len(pairs)} advised; {sum(again)} of {len(again)} help again",
            flush=True,
        )
        print(
            f"With equal candidates {sum(pool.map(advises_the_same, pairs))} of {len(pairs)} pairs get advice"
        )


if __name__ == "__main__":
    main()
