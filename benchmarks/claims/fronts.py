"""Fronts, their rules, and their hypervolumes."""

import numpy as np
from pymoo.indicators.hv import HV

from claims.claim import Checks, claim, equal, near
from claims.pages import Page, PairPage, ProblemPage

MOST_EXACT = 5


def _signs(page: Page) -> np.ndarray:
    return np.where(page.stored("pairs")[0]["maximised"], -1, 1)


def _designs(page: PairPage) -> str:
    """The feasible solutions, or where repeats differ their means."""
    if not getattr(page.findings("front")[0], "is_averaged", False):
        return f"(FROM solutions WHERE {page.feasible})"
    means = ", ".join(f"avg(objectives[{j + 1}])" for j in range(len(_signs(page))))
    return f"""(SELECT [{means}] AS objectives FROM solutions WHERE {page.where} AND fitness IS NOT NULL
        GROUP BY x HAVING 2 * count_if({page.feasible}) >= count(*))"""


def _beaten(page: PairPage, values: list[float], margin: np.ndarray) -> int:
    """The feasible solutions that are better in every objective, by more than the margin."""
    better = " AND ".join(
        f"{sign} * objectives[{j}] < {float(sign * value - room)!r}"
        for j, (sign, value, room) in enumerate(zip(_signs(page), values, margin, strict=True), 1)
    )
    return page.rows(f"SELECT count(*) AS n FROM {_designs(page)} WHERE {better}")[0]["n"]


@claim(PairPage, "front", "knee")
def designs(page: PairPage) -> Checks:
    for f in page.findings("front"):
        extent, rows = np.abs(np.subtract(f.best, f.worst)), page.stored("front_designs")
        for row in rows if len(extent) <= 3 else ():
            yield equal(
                f"the solutions that beat the {row['role']}",
                _beaten(page, row["objectives"], 0.01 * extent),
                0,
            )
        for j, sign in enumerate(_signs(page) if f.kind == "front" and len(extent) <= 3 else ()):
            (true,) = page.rows(f"SELECT min({sign} * objectives[{j + 1}]) AS best FROM {_designs(page)}")
            yield near(f"the best of objective {j + 1}", sign * f.best[j], true["best"], 0.05 * extent[j])
        for table in page.tables("Design"):
            for printed, row in zip(table, sorted(rows, key=lambda row: row["position"]), strict=True):
                for name, value in zip(page.pair["objectives"], row["objectives"], strict=True):
                    if name not in ("Design", *page.names):
                        unit = (page.pair["units"] or {}).get(name)
                        cell = printed[f"{name} ({unit})" if unit else name]
                        number = float(cell.replace("−", "-").replace(",", ""))
                        yield near(f"the {name} of a design", number, value, 1e-3 * abs(value))
        for knee in page.findings("knee"):
            yield equal(
                "the knee", [knee.values], [row["objectives"] for row in rows if row["role"] == "knee"]
            )


@claim(PairPage, "front_progress")
def moving(page: PairPage) -> Checks:
    for f in page.findings("front_progress"):
        rows = page.stored("front_runs", "moving IS NOT NULL")
        yield equal(
            "the runs that were moving", (f.moving, f.runs), (sum(row["moving"] for row in rows), len(rows))
        )


@claim(PairPage, "roles")
def roles(page: PairPage) -> Checks:
    for f in page.findings("roles"):
        yield equal(
            "what trades",
            sorted(f.variables),
            sorted(r["variable"] for r in page.stored("front_roles", "role = 'trades'")),
        )


@claim(PairPage, "front_credit")
def credit_at_each_place(page: PairPage) -> Checks:
    for f in page.findings("front_credit"):
        shares = {
            r["variable"]: r["share"] for r in page.stored("front_credit") if r["objective"] == f.objective
        }
        if f.kind != "unclear":
            yield near("the sum of the shares", 1, sum(shares.values()), 1e-6)
            yield all(shares[name] > 0 for name in f.variables), "a driver earned nothing"


@claim(ProblemPage, "lead")
def hypervolumes(page: ProblemPage) -> Checks:
    """By pymoo, on the stated reference point."""
    for row in page.stored("hypervolumes", "run < 3"):
        points = [
            r["objectives"]
            for r in page.stored("front", f"run = {row['run']}")
            if r["algorithm"] == row["algorithm"]
        ]
        if points and len(signs := _signs(page)) <= MOST_EXACT:
            true = HV(ref_point=signs * row["reference"])(signs * np.array(points))
            yield near(f"the hypervolume of {row['algorithm']}", row["hypervolume"], true, 1e-7 * true)
    for f in page.findings("lead"):
        yield f.algorithm in page.costs, f"{f.algorithm} did not run here"
