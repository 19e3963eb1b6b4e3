"""The best solution, and how the trials went."""

import re

import numpy as np

from claims.claim import Checks, claim, equal, near
from claims.pages import PairPage
from claims.printed import NUMBER, value


@claim(PairPage, "best")
def best_trial(page: PairPage) -> Checks:
    """The printed number of trials, and the best one's value."""
    pattern = rf"The best (?:feasible one )?of ({NUMBER}) (\w+ )?trials (?:in {NUMBER} runs )?was "
    found = re.search(rf"{pattern}.*?, with .*? ({NUMBER}):", page.text)
    if not found:
        return
    true = float(page.finals.min())
    excess = page.sign * value(found[3]) - true
    yield -1e-7 * abs(true) <= excess <= 0.011 * abs(true), f"'{found[0]}', but {page.sign * true}"
    if not found[2]:
        (row,) = page.rows(f"SELECT count(*) AS trials FROM solutions WHERE {page.where}")
        yield value(found[1]) == row["trials"], f"'{found[0]}', but there are {row['trials']}"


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


@claim(PairPage, "trial_progress", "sampling")
def trial_counts(page: PairPage) -> Checks:
    for f in page.findings("trial_progress"):
        yield near("the median best trial", f.best, page.sign * np.median(page.finals))
        rows = page.rows(f"SELECT run, fitness FROM solutions WHERE {page.feasible}")  # in recorded order
        firsts = {row["run"]: row["fitness"] for row in reversed(rows)}
        yield near("the median first trial", f.start, np.median(list(firsts.values())))
        if len(page.runs) == 1:
            costs = [row["fitness"] for row in page.stored("solutions")]
            yield equal("the number of trials up to and after the best", f.ordinal + f.after, len(costs))
            yield equal(f"the value of trial {f.trial}", [f.best], costs[f.ordinal - 1 : f.ordinal])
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
