"""Two algorithms whose runs have one distribution: how often is there no winner, and no reason for losing?

The real runs of two algorithms on the 24 BBOB functions are dealt out between them at random, and the
pages' answers are read. Simulated results then give the same tests many more cases.
"""

import argparse
import itertools
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import duckdb
import numpy as np
import pyarrow as pa

from reportgen.narrate.leagues import League, Medians
from reportgen.narrate.problem_page import ProblemPage
from reportgen.narrate.study_pages import HomePage
from reportgen.pipeline.jobs import do_step
from reportgen.pipeline.problem_topics import renew_problems
from reportgen.pipeline.update import update_study
from reportgen.present.report import Report
from reportgen.store.folder import Folder
from reportgen.study.load import load_study
from reportgen.topics.comparison.ranking.tests import compare
from reportgen.topics.comparison.searches.losses import mismatch_of, reason
from reportgen.topics.convergence.diagnosis.vitals import NOVELTY_RUNS

SIZES = (2, 3, 6, 12, 24)
RUNS = 12
STUDY = f"""runs = {RUNS}\ngenerations = 40\npopulation = 10\nextra_evaluations = 0
[[problems]]\nsuite = "bbobtorch"\nfunctions = {list(range(1, 25))}\ndimension = 2
[[algorithms]]\nkind = "de"\n[[algorithms]]\nkind = "ga"
"""
Cases = Iterator[tuple[str, bool]]  # what was looked at, and whether it named no winner and no reason


def simulated(count: int, seed: int) -> Cases:
    random = np.random.default_rng(seed)
    for _ in range(count):
        medians, beaten_by, runs = {}, {}, random.choice([5, 10, 30])
        for problem in map(str, range(max(SIZES))):
            # Rounding makes ties, and how a run ended goes with its result.
            decimals = random.choice([0, 9])
            costs = {name: random.lognormal(size=runs).round(decimals) for name in "ab"}
            winner = compare(costs)[1][0].winner
            beaten_by |= {(name, problem): {winner} - {name, None} for name in costs}
            medians[problem] = Medians(np.array([np.median(own) for own in costs.values()]), problem)
            yield "a problem", winner is None
            if winner:
                ends = {name: np.where(costs[name] > 1, "stalled", "improving").tolist() for name in costs}
                winner = reason(ends["a" if winner == "b" else "b"], ends[winner])
            yield "a reason for losing", winner is None
        league = League(["a", "b"], medians, beaten_by)
        for size in SIZES:
            yield f"{size} problems", not league.on(league.problems[:size]).winner


def summaries(count: int, seed: int) -> Cases:
    """One result for each algorithm and problem. Is no winner named, and no difference found?"""
    random = np.random.default_rng(seed)
    for algorithms, size in itertools.product((2, 4, 9), (4, 6, 12, 28)):
        for _ in range(count):
            costs = random.lognormal(size=(size, algorithms)) * 10 ** random.uniform(0, 6, (size, 1))
            medians = {str(n): Medians(row, str(n), has_runs=False) for n, row in enumerate(costs)}
            league = League(list("abcdefghi"[:algorithms]), medians, defaultdict(set))
            yield f"no winner of {algorithms} on {size}", not league.winner
            yield f"no difference of {algorithms} on {size}", not league.test.is_significant


def simulated_moves(count: int, seed: int) -> Cases:
    """As if one had lost by chance, and runs differed widely in how many variables they change at once."""
    random = np.random.default_rng(seed)
    for _ in range(count):
        loser, winner = random.beta(0.5, 0.5, (2, random.integers(3, NOVELTY_RUNS + 1))).tolist()
        yield "a way of moving", mismatch_of(loser, winner, {bool(random.integers(2))}) is None


def _deal(connection: duckdb.DuckDBPyConnection, problems: list[str], random: np.random.Generator) -> None:
    runs = connection.sql("SELECT problem, algorithm, run FROM runs ORDER BY ALL").to_arrow_table()
    order = np.concatenate([2 * RUNS * n + random.permutation(2 * RUNS) for n in range(len(problems))])
    new = {f"new_{key}": runs[key].take(order) for key in ("algorithm", "run")}
    connection.register("dealt", pa.table({key: runs[key] for key in runs.column_names} | new))
    for table in ("runs", "diagnoses"):
        connection.execute(
            f"""UPDATE {table} AS t SET algorithm = new_algorithm, run = new_run FROM dealt AS d
            WHERE t.problem = d.problem AND t.algorithm = d.algorithm AND t.run = d.run"""
        )
    renew_problems(connection, problems)


def _is_silent(page: HomePage | ProblemPage) -> bool:
    said = " ".join(page.answer.plain())
    return "No algorithm did clearly best" in said and "unlike those" not in said and "losers" not in said


def _execute(jobs: list) -> list:
    for job in jobs:
        do_step(job, None)
    return []


def on_pages(count: int, seed: int) -> Cases:
    random = np.random.default_rng(seed)
    with tempfile.TemporaryDirectory() as name:
        study, folder = Path(name, "study.toml"), Folder(Path(name, "out"))
        study.write_text(STUDY, encoding="utf-8")
        update_study(load_study(str(study)), folder, _execute, lambda message: None)
        with duckdb.connect(folder.warehouse) as connection:
            problems = list(Report(connection).problems)
            for _ in range(count):
                _deal(connection, problems, random)
                report = Report(connection)
                yield from (("a problem", _is_silent(ProblemPage(report, p))) for p in problems)
                for size in SIZES:
                    homes = (HomePage(report, problems[n : n + size]) for n in range(0, len(problems), size))
                    yield from ((f"{size} problems", _is_silent(home)) for home in homes)


def rates(cases: Cases) -> dict[str, list[bool]]:
    found = defaultdict(list)
    for subject, is_silent in cases:
        found[subject].append(is_silent)
    return found


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=25, help="deals; 20 times as many studies are simulated")
    parser.add_argument("--seed", type=int, default=1000)
    arguments = parser.parse_args()
    for source, times in ((simulated, 20), (summaries, 40), (simulated_moves, 80), (on_pages, 1)):
        for subject, silent in rates(source(times * arguments.count, arguments.seed)).items():
            print(
                f"{source.__name__}, {subject}: {np.mean(silent):.1%} of {len(silent)} (target 95%)",
                flush=True,
            )
