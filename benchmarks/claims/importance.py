"""What mattered, and where the good values lie."""

import re
from types import SimpleNamespace

import numpy as np

from claims.claim import Checks, claim, equal
from claims.pages import PairPage
from claims.printed import rounds_to
from reportgen.core.arrays import Bools, Floats

SAMPLED_BEYOND_TRIALS = 6000
SAMPLED_BEYOND_RUNS = 20


@claim(PairPage, "importance")
def important_variables(page: PairPage) -> Checks:
    """Those named lead the stored shares, in their order, and are printed with them."""
    for f in page.findings("importance"):
        if not f.variables:
            continue
        shares = {row["variable"]: row["share"] or 0 for row in page.stored("importance")}
        named = [shares[name] for name in f.variables]
        yield equal("the named shares", [share["value"] for share in f.shares], named)
        yield equal("the order of the named shares", named, sorted(named, reverse=True))
        ahead = [name for name in shares if name not in f.variables and shares[name] > named[0]]
        # A sentence that ranks only the named variables among themselves claims no lead over the rest.
        ceiling = re.search(r"None with a clear effect has a share above (\d+)%", page.text)
        yield (
            f.kind == "spread" or not ahead,
            f"{f.variables[0]} is said to lead, but {ahead} have larger shares",
        )
        if ceiling:
            yield -1e-6 <= int(ceiling[1]) - 100 * min(named[0], 1) <= 1, f"'{ceiling[0]}', but {named[0]}"
        ahead = [name for name in (*f.minor, *f.idle) if shares.get(name, 0) > named[-1]]
        yield not ahead, f"{ahead} mattered little, but have more than {f.variables[-1]}"
        if found := re.search(
            r"^(?:(?!Result).)*\d%\) mattered most.*?(?:\. |\.?$)",
            page.text.replace("What mattered", "\n"),
            re.M,
        ):
            printed = [int(percent) for percent in re.findall(r"\((\d+)%\)", found[0])]
            agrees = len(printed) == len(named) and all(map(rounds_to, np.minimum(named, 1), printed))
            yield agrees, f"'{found[0]}', but the shares are {named}"
        if found := re.search(r"The effects found explain (\d+)%", page.text):
            yield rounds_to(f.explained, int(found[1])), f"'{found[0]}', but {f.explained}"


@claim(PairPage, "importance")
def penalised(page: PairPage) -> Checks:
    """So many trials are that bad, and they lie where is said."""
    for p in filter(None, (getattr(f, "penalised", None) for f in page.findings("importance"))):
        rows = page.rows(f"SELECT DISTINCT run, x, fitness FROM solutions WHERE {page.feasible}")
        rows = [row for row in rows if row["fitness"] is not None]
        if len(rows) != p["among"]:
            continue  # they were counted in a sample
        is_penalised = np.array([page.sign * row["fitness"] >= page.sign * p["fitness"] for row in rows])
        yield equal("the penalised trials", p["count"], is_penalised.sum())
        if p["variable"]:
            column = np.array([row["x"] for row in rows], float)[:, page.names.index(p["variable"])]
            sides = {"above": column > p["values"][0], "below": column < p["values"][0]}
            inside = sides.get(p["side"], np.isin(column, p["values"]))
            counts = inside.sum(), is_penalised[inside].sum()
            yield equal("the trials in the penalised region", (p["inside"], p["penalised_inside"]), counts)


def _inside(page: PairPage, f: SimpleNamespace, x: Floats) -> Bools:
    inside = np.ones(len(x), bool)
    for good in f.ranges:
        column = x[:, page.names.index(good["variable"])]
        if good["low"] is None:
            inside &= np.isin(column, good["choices"])
        else:
            inside &= (column >= good["low"]) & (column <= good["high"])
    return inside


@claim(PairPage, "good_ranges")
def good_ranges(page: PairPage) -> Checks:
    """The ranges hold as many of the best trials as is said. Trials that tie may count either way."""
    for f in page.findings("good_ranges"):
        yield f.among / 2 < f.inside <= f.among, f"the good ranges hold {f.inside} of {f.among}"
        if found := re.search(r"Of the ([\d,]+) best \w+, ([\d,]+) have", page.text):
            yield equal("the printed counts", found.groups(), (f"{f.among:,}", f"{f.inside:,}"))
        longest = max(run["evaluations"] for run in page.runs)
        if len(page.runs) > SAMPLED_BEYOND_RUNS or longest * len(page.runs) > SAMPLED_BEYOND_TRIALS:
            continue
        if page.pair["contexts"]:
            continue  # the best are counted within each
        penalties = (own.penalised for own in page.findings("importance") if getattr(own, "penalised", None))
        rest = "".join(
            f" AND cost < {page.sign * p['fitness']!r}::DOUBLE" for p in penalties if p["is_left_out"]
        )
        among = least = most = 0
        is_averaged = getattr(page.findings("importance")[0], "is_averaged", False)
        if is_averaged and (
            len(page.ended) > 1
            or page.rows(f"FROM solutions WHERE {page.where} AND NOT ({page.feasible}) LIMIT 1")
        ):
            continue  # a design's tests may lie in several runs, or on both sides of a limit
        for run in page.ended:
            rows = page.rows(
                f"""SELECT x, {"avg(cost)" if is_averaged else "cost"} AS cost
                FROM (SELECT x, {page.sign} * fitness AS cost FROM solutions
                  WHERE {page.feasible} AND run = {run["run"]}{rest}) GROUP BY ALL ORDER BY 2"""
            )
            if not rows:
                continue
            costs = np.array([row["cost"] for row in rows])
            inside = _inside(page, f, np.array([row["x"] for row in rows], float))
            count = f.among if len(page.ended) == 1 else max(min(3, len(rows) // 2), round(len(rows) / 10), 1)
            better, level = inside[costs < costs[count - 1]], inside[costs == costs[count - 1]]
            places = count - len(better)
            among += count
            least += better.sum() + max(0, places - (~level).sum())
            most += better.sum() + min(places, level.sum())
        yield equal("the number of best trials", f.among, among)
        yield least <= f.inside <= most, f"the good ranges hold {least} to {most} trials, not {f.inside}"
