"""How the population learned."""

import numpy as np
from scipy.stats import spearmanr

from claims.claim import Checks, claim, equal, near
from claims.pages import PairPage


@claim(PairPage, "pace")
def pace(page: PairPage) -> Checks:
    """The peak and the plateau are those of the stored curves."""
    for f in page.findings("pace"):
        rows = page.stored("learning", "true ORDER BY generation")
        if f.plateau is not None:
            top = max(row["global_gain"] for row in rows)
            below = [row["generation"] for row in rows if row["global_gain"] < 0.95 * top]
            reached = min(row["generation"] for row in rows if row["generation"] > max(below))
            # A long curve is stored as a sample of its generations.
            yield max(below) < f.plateau <= reached, f"the plateau starts at {reached}, not {f.plateau}"
        if f.peak:
            before = [row for row in rows if f.plateau is None or row["generation"] <= f.plateau]
            at = max(before, key=lambda row: row["local_gain"] or 0)["generation"]
            yield f.peak[0] <= at <= f.peak[1], f"the local gain peaks in generation {at}, not in {f.peak}"


@claim(PairPage, "structure")
def groups(page: PairPage) -> Checks:
    """Correlations between the means of the runs' last populations."""
    for f in page.findings("structure"):
        if f.kind not in ("blocks", "alternating"):
            continue
        last = "generation = max(generation) OVER (PARTITION BY run)"
        earliest = min(run["generations"] for run in page.runs) - 1
        rows = page.stored("solutions", f"generation >= {earliest} QUALIFY {last}")
        x, runs = np.array([row["x"] for row in rows], float), np.array([row["run"] for row in rows])
        is_log = [variable["log_scaled"] for variable in page.variables]
        x[:, is_log] = np.log(x[:, is_log])
        with np.errstate(invalid="ignore", divide="ignore"):
            together = np.corrcoef([x[runs == run].mean(axis=0) for run in np.unique(runs)], rowvar=False)
        if f.kind == "alternating":
            true = np.median(np.nan_to_num(np.diag(together, 1)))
            yield near("the neighbours' correlation", f.correlation, true, 0.005)
        for group in f.groups:
            members = [page.names.index(name) for name in group["members"]]
            weakest = np.abs(together[np.ix_(members, members)]).min()
            yield weakest >= f.correlation - 0.005, f"{group} correlate at {weakest}, not {f.correlation}"
            opposed = [page.names[j] for j in members if together[members[0], j] < 0]
            yield equal("the opposed variables", group["opposed"], opposed)


@claim(PairPage, "probe")
def probe(page: PairPage) -> Checks:
    for f in page.findings("probe"):
        if f.spearman is not None:
            rows = page.stored("loadings", "probe IS NOT NULL")
            true = spearmanr([row["loading"] for row in rows], [row["probe"] for row in rows]).statistic
            yield near("the probe's rank correlation", f.spearman, true, 0.005)
