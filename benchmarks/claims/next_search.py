"""Where to search next."""

import numpy as np

from claims.claim import Checks, claim, equal
from claims.pages import PairPage


@claim(PairPage, "next_space")
def next_space(page: PairPage) -> Checks:
    """The variables said to be narrowed are so in the table, and each next trial is new and in the space."""
    for f in page.findings("next_space"):
        space = page.rows(f"FROM next_space WHERE {page.where}")
        trials = page.rows(f"FROM next_trials WHERE {page.where}")
        cut = {row["variable"] for row in space if row["action"] in ("narrow", "fix")}
        yield equal("the narrowed variables", set(f.variables), cut)
        yield equal("the number of next trials", f.trials, len(trials))
        tried = {tuple(row["x"]) for row in page.rows(f"SELECT x FROM trials WHERE {page.where}")}
        for trial in trials:
            yield tuple(trial["x"]) not in tried, f"next trial {trial['position']} has been tried"
            for row in space:
                j = page.names.index(row["variable"])
                if (value := trial["x"][j]) is not None:
                    labels = page.variables[j]["choices"]
                    is_inside = (
                        labels[int(value)] in row["choices"]
                        if row["low"] is None
                        else row["low"] <= value <= row["high"]
                    )
                    yield is_inside, f"{row['variable']} = {value} lies outside the next space"


@claim(PairPage, "edges")
def edges(page: PairPage) -> Checks:
    """Where the good values lie at an edge, the runs ended in that half of what was tried."""
    for f in page.findings("edges"):
        for name in f.variables:
            j = page.names.index(name)
            scale = np.log if page.variables[j]["log_scaled"] else np.asarray
            (tried,) = page.rows(
                f"""SELECT min(x[{j + 1}]) AS low, max(x[{j + 1}]) AS high FROM solutions
                WHERE {page.where} AND isfinite(x[{j + 1}])"""
            )
            ends = scale(page.final_x[:, j])
            if np.isfinite(ends).any():
                is_high = np.nanmedian(ends) > (scale(tried["low"]) + scale(tried["high"])) / 2
                yield equal(f"whether {name} is best at its upper edge", name in f.upper, is_high)
