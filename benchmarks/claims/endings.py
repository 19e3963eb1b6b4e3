"""Where the runs ended."""

import re
from collections import Counter, defaultdict

import numpy as np

from claims.claim import Checks, claim, equal, near
from claims.pages import PairPage
from claims.printed import NUMBER, last_place, value
from reportgen.core.arrays import Floats

SAME_PLACE = 0.05 + 1e-9  # of a variable's range


def _scaled_ends(page: PairPage) -> Floats:
    """The final solutions in shares of each range, in which any two choices are far apart."""
    ends = page.final_x.copy()
    for j, variable in enumerate(page.variables):
        if variable["kind"] in ("binary", "choice"):
            continue
        low, high = variable["lower_bound"], variable["upper_bound"]
        if low is None or high is None:
            (seen,) = page.rows(
                f"""SELECT min(x[{j + 1}]) AS low, max(x[{j + 1}]) AS high FROM solutions
                WHERE {page.where} AND isfinite(x[{j + 1}])"""
            )
            low, high = seen["low"] or 0, seen["high"] or 0
        scale = np.log if variable["log_scaled"] else np.asarray
        ends[:, j] = scale(ends[:, j]) / ((scale(high) - scale(low)) or 1)
    return np.nan_to_num(ends, nan=1e9)


@claim(PairPage, "ending")
def places(page: PairPage) -> Checks:
    """The counts add up, and each place holds the runs that ended near its best run."""
    for f in page.findings("ending"):
        yield near("the runs' best", page.sign * sum(r["best_fitness"] for r in page.ended), sum(page.finals))
        members = defaultdict(list)
        for index in np.argsort(page.finals, kind="stable"):
            members[page.ended[index]["ending"]].append(index)
        yield equal("the number of runs that ended", f.runs, len(page.finals))
        yield equal("the number of places", f.count, len(members))
        true = [(len(runs), page.sign * np.median(page.finals[runs])) for runs in members.values()]
        for group in f.groups:
            yield (group["runs"], group["median"]) in true, f"no place has {group}"
        ends = _scaled_ends(page)
        apart = np.abs(ends - ends[page.finals.argmin()]).max(axis=0) > SAME_PLACE
        uneven = {name for name, is_apart in zip(page.names, apart, strict=True) if is_apart}
        yield equal("the contested variables", sorted({*f.differing, *f.drifting}), sorted(uneven))
        counted = ends[:, ~np.isin(page.names, f.drifting)]
        contested = ends[:, np.isin(page.names, f.differing)]
        for number, runs in members.items():
            reach = np.abs(contested[runs] - contested[runs[0]]).max(initial=0)
            yield reach <= SAME_PLACE, f"the runs of place {number} lie {reach:.0%} of a range apart"
        centres = counted[[runs[0] for runs in members.values()]]
        alike = (np.abs(centres[:, None] - centres).max(axis=2, initial=0) < SAME_PLACE - 2e-9).sum()
        yield alike == len(centres), "two of the different places are the same"
        for name in f.on_bounds:
            j = page.names.index(name)
            low, high = page.variables[j]["lower_bound"], page.variables[j]["upper_bound"]
            column, scale = page.final_x[:, j], np.log if page.variables[j]["log_scaled"] else np.asarray
            reach = SAME_PLACE * (scale(high) - scale(low))
            there = max((np.abs(scale(column) - scale(bound)) <= reach).sum() for bound in (low, high))
            yield 2 * there >= len(column), f"{name} ended on a bound in only {there} of {len(column)} runs"


@claim(PairPage, "ending")
def printed_places(page: PairPage) -> Checks:
    sizes = Counter(run["ending"] for run in page.ended)
    if found := re.search(rf"({NUMBER}) different places", page.text):
        yield equal("the printed places", value(found[1]), len(sizes))
    if found := re.search(rf"commonest holds (\d+) runs, with median (.+?) ({NUMBER})\. ", page.text):
        yield equal("the runs in the commonest place", int(found[1]), max(sizes.values()))
        optimum = page.pair["optimum"] if found[2] == "gap to the optimum" else 0
        medians = [
            np.median([run["best_fitness"] for run in page.ended if run["ending"] == place]) - optimum
            for place in sizes
            if sizes[place] == int(found[1])
        ]
        within = last_place(found[3]) if value(found[3]) else 1e-3
        yield any(abs(value(found[3]) - m) <= within for m in medians), f"'{found[0]}', but {medians}"
    if found := re.search(r"All (\d+) runs ended in the same place", page.text):
        yield equal("the runs in the one place", int(found[1]), sum(r["ending"] == 1 for r in page.ended))
    if found := re.search(r"All agree on (\d+) of the", page.text):
        yield equal("the settled bits", int(found[1]), (np.ptp(page.final_x, axis=0) == 0).sum())
