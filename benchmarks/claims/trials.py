"""The best solution, and how the trials went."""

import re

import numpy as np

from claims.claim import Checks, claim, equal, near
from claims.pages import PairPage
from claims.printed import NUMBER, value
from reportgen.topics.convergence.trials.sample import MOST_RUNS


@claim(PairPage, "best")
def best_trials(page: PairPage) -> Checks:
    """The range of the best few is near the true one, and never better."""
    found = re.search(rf"best \w+ range in .*? from ({NUMBER}) to ({NUMBER})\.", page.text)
    if not found:
        return
    estimates = page.rows(
        f"FROM trials SEMI JOIN pruned_trials USING (algorithm, problem, run, trial) WHERE {page.where}"
    )
    rows = page.rows(
        f"""SELECT {page.sign} * fitness AS cost FROM solutions WHERE {page.feasible} AND fitness IS NOT NULL
        GROUP BY run, x, fitness ORDER BY cost LIMIT 10"""
    )
    ends = (rows[0], rows[-1]) if len(page.runs) <= MOST_RUNS and not estimates else rows[:1]
    for printed, row in zip(found.groups(), ends, strict=False):
        excess, size = page.sign * value(printed) - row["cost"], abs(row["cost"])
        yield -1e-7 * size <= excess <= 0.011 * size, f"'{found[0]}', but {page.sign * row['cost']}"


@claim(PairPage, "best")
def best_solution(page: PairPage) -> Checks:
    """It is the best, and was recorded where it is said to be."""
    for f in page.findings("best"):
        yield near("the best fitness", f.fitness, page.sign * page.finals.min())
        rows = page.stored("solutions", f"run = {f.run} AND generation = {f.generation}")
        is_there = any(
            row["fitness"] == f.fitness
            and np.array_equal(np.array(row["x"], float), np.array(f.x, float), equal_nan=True)
            for row in rows
        )
        yield is_there, f"the best solution is not in generation {f.generation} of run {f.run}"


@claim(PairPage, "sampling")
def far_worse(page: PairPage) -> Checks:
    for f in page.findings("sampling"):
        if f.beyond:
            worse = f"{page.sign} * fitness > {page.sign * f.worst_counted!r}::DOUBLE"
            (row,) = page.rows(f"SELECT count(*) AS n FROM solutions WHERE {page.where} AND {worse}")
            # They are counted in a sample without repeats.
            yield f.beyond <= row["n"], f"{f.beyond} trials are called far worse, but only {row['n']} are"


@claim(PairPage, "shifts")
def shifts(page: PairPage) -> Checks:
    """How often a value was tried among the first and the last trials of a single run."""
    for f in page.findings("shifts"):
        if f.kind != "trials" or len(page.runs) > 1 or not page.pair["by_trial"]:
            continue
        rows = page.stored("solutions", "fitness IS NOT NULL")
        x = np.array([row["x"] for row in rows], float)
        for shift in f.shifts:
            name, column = shift["variable"], x[:, page.names.index(shift["variable"])]
            early, late = column[: f.early], column[-f.late :]
            if shift["kind"] == "gathered":
                for when, part in (("before", early), ("after", late)):
                    yield near(f"{name}'s share {when}", shift[when], (part == shift["value"]).mean())
            elif shift["kind"] == "narrowed":
                is_within = np.nanmin(late) - 1e-9 <= shift["value"] <= np.nanmax(late) + 1e-9
                yield is_within, f"{name} narrowed around {shift['value']}, outside the last trials"
            else:
                way = "rose" if np.nanmedian(late) > np.nanmedian(early) else "fell"
                yield equal(f"the way that {name} went", shift["kind"], way)
