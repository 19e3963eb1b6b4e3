"""The windows' generations, and what led the path in them."""

import numpy as np

from claims.claim import Checks, claim, equal, near
from claims.pages import PairPage
from claims.printed import numbers, rounds_to


@claim(PairPage, "path")
def window_ends(page: PairPage) -> Checks:
    """A window ends in the mean generation in which the runs had made that share of their gain."""
    gained = page.finals < page.starts
    curves = page.best_so_far[np.isfinite(page.best_so_far[:, -1])][gained]
    made = (page.starts[gained, None] - curves) / (page.starts - page.finals)[gained, None]
    for f in page.findings("path"):
        true = np.mean((made >= f.threshold - 1e-12).argmax(axis=1))
        yield near(f"the end of the window to {f.threshold:.0%}", f.last, true, 1)


@claim(PairPage, "path")
def printed_windows(page: PairPage) -> Checks:
    """Both tables print the stored figures, and no share beyond the whole or from a broken constraint."""
    column, is_constrained = "Gain from moving only them", page.runs[0]["least_violation"] is not None
    shares = []
    for table in page.tables("Generations"):
        for row, f in zip(table, page.findings("path"), strict=True) if "Window" in table[0] else ():
            ends = numbers(row["Generations"])
            yield equal(f"the window {row['Window']}", (ends[0], ends[-1]), (f.first, f.last))
            shares.append((row.get(column, "–"), f.recovered and f.recovered["value"]))
    stored = page.stored("verdicts", "true ORDER BY threshold - from_threshold = 1, threshold")
    for table in page.tables("Earned by"):
        shares += [(row[column], each["recovered"]) for row, each in zip(table, stored, strict=True)]
    for printed, share in (entry for entry in shares if entry[0] != "–"):
        words = {"none": share < 0, "under 1%": 0 <= share < 0.01, "all": share >= 0.995}
        holds = words[printed] if printed in words else share < 1 and rounds_to(share, numbers(printed)[0])
        yield holds and not is_constrained, f"a share of {share} is printed as {printed}"


@claim(PairPage, "path", "overtaking")
def path_leaders(page: PairPage) -> Checks:
    for f in page.findings("path"):
        if f.kind == "drove":
            yield f.recovered["value"] >= 0.5, f"{f.variables} drove a window, but give {f.recovered}"
        if f.variables:
            rows = page.stored("contributions", f"component = 1 AND threshold = {f.threshold}")
            sizes = {row["variable"]: abs(row["contribution"]) for row in rows}
            least = min(sizes[name] for name in f.variables)
            ahead = [name for name in sizes if name not in f.variables and sizes[name] > least + 1e-9]
            yield not ahead, f"{f.variables} led the window to {f.threshold:.0%}, but {ahead} are ahead"
    for f in page.findings("overtaking"):
        rows = page.stored("alignment", f"generation BETWEEN {f.first} AND {f.last}")
        first, other = (
            np.mean([row["all_variables"] for row in rows if row["component"] == component])
            for component in (1, f.component)
        )
        yield other > first, f"component {f.component} is not ahead in generations {f.first}–{f.last}"
