"""The recommended design, its noise, its ties and its baseline, against the stored solutions."""

import re

import numpy as np

from claims.claim import Checks, claim, equal, near
from claims.pages import PairPage
from claims.printed import NUMBER, value


def _results(page: PairPage, x: list[float | None]) -> list[float]:
    rows = page.stored("solutions", "fitness IS NOT NULL")
    return [row["fitness"] for row in rows if list(row["x"]) == list(x)]


@claim(PairPage, "recommended")
def recommended_design(page: PairPage) -> Checks:
    for f in page.findings("recommended"):
        (row,) = page.stored("candidates", "recommended")
        yield equal("the recommended trial", (f.run, f.trial), (row["run"], row["trial"]))
        yield f.low <= f.expected <= f.high, f"{f.expected} is outside its interval"
        if f.kind == "design" and f.repeats == len(row["tests"]):
            yield equal("its results", set(row["tests"]), set(_results(page, f.x)))
            yield near("its mean", f.observed, float(np.mean(row["tests"])))
        if f.fluke:
            yield near("the best single result", f.fluke["fitness"], page.sign * page.finals.min())
        if found := re.search(rf"xpect about ({NUMBER}) \(", page.text):
            yield near("the expected value", value(found[1]), f.expected, 0.06 * (f.high - f.low))


@claim(PairPage, "noise")
def noise_of_repeats(page: PairPage) -> Checks:
    for f in page.findings("noise"):
        (row,) = page.stored("noise")
        yield equal("the source of noise", f.kind, row["source"])
        yield near("the noise", f.sd, row["sd"])
        if f.kind == "repeats":
            differing = page.rows(
                f"SELECT 1 FROM solutions WHERE {page.where} GROUP BY x HAVING min(fitness) < max(fitness)"
            )
            yield bool(differing), "repeats are said to differ, but none do"


@claim(PairPage, "ties")
def tied_designs(page: PairPage) -> Checks:
    for f in page.findings("ties"):
        rows = page.stored("candidates", "tied")
        yield equal("the ties", min(f.others + 1, 600), len(rows))
        for trait in f.traits:
            values = [row["x"][page.names.index(trait["variable"])] for row in rows]
            yield trait["low"] <= min(values) <= max(values) <= trait["high"], f"not every tie has {trait}"
        if f.cheapest and f.others < 600:
            least = min(row["cost"] for row in rows if row["cost"] is not None)
            yield near("the least cost", f.cheapest["cost"], least)


@claim(PairPage, "baseline")
def baseline(page: PairPage) -> Checks:
    for f in page.findings("baseline"):
        (row,), (best,) = (page.stored("candidates", which) for which in ("baseline", "recommended"))
        yield near("the baseline's fitness", f.fitness, row["observed"])
        if f.kind == "beaten":
            yield page.sign * (row["observed"] - best["observed"]) > 0, "the baseline did no worse"


@claim(PairPage, "duplicates")
def duplicates(page: PairPage) -> Checks:
    for f in page.findings("duplicates"):
        (row,) = page.rows(
            f"""SELECT count(*) - count(DISTINCT x) AS n FROM solutions
            WHERE {page.where} AND fitness IS NOT NULL"""
        )
        yield equal("the trials that repeat another", f.count, row["n"])
