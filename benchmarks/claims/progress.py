"""Where the runs started and ended, and how fast."""

import re

import numpy as np

from claims.claim import Checks, claim, equal, near
from claims.pages import PairPage
from claims.printed import NUMBER, value


@claim(PairPage, "outcome", "feasibility", "direction", "course", "members")
def outcome(page: PairPage) -> Checks:
    for f in page.findings("outcome"):
        yield equal("the number of runs with a result", f.runs, len(page.finals))
        if f.runs:
            yield near("the median start", f.start, page.sign * np.median(page.starts))
            yield near("the median result", f.median, page.sign * np.median(page.finals))
    for f in page.findings("feasibility"):
        yield equal("the number of runs never feasible", f.never, len(page.runs) - len(page.finals))
        yield equal("the last generation to turn feasible", f.latest, page.first_feasible.max())
        if found := re.search(rf"became feasible by generation ({NUMBER})", page.text):
            yield equal(f"'{found[0]}'", value(found[1]), page.first_feasible.max())
    for f in page.findings("direction"):
        (row,) = page.rows(
            f"SELECT min(fitness) AS low, max(fitness) AS high FROM solutions WHERE {page.feasible}"
        )
        for end, name in zip(f.ends, ("low", "high"), strict=True):
            yield near(f"the {name}est", end["fitness"], row[name])
    for f in page.findings("course"):
        yield near("the best run's result", f.best, page.sign * page.finals.min())
    for f in page.findings("members"):
        (row,) = page.rows(
            f"SELECT count(DISTINCT x) AS members FROM solutions WHERE isfinite(fitness) AND {page.feasible}"
        )
        yield equal("the number of members", f.count, row["members"])
        yield near("the best member", f.best, page.sign * page.finals.min())


@claim(PairPage)
def milestones(page: PairPage) -> Checks:
    """The sentence and the dashed lines both follow the curve that is drawn."""
    found = re.search(r"([\d.]+% of the gain came by generation .*?)\.(?!\d)", page.text)
    if not found:
        return
    median = np.median(page.best_so_far, axis=0)
    start = int(np.isfinite(median).argmax())
    made = (median[start] - median[start:]) / ((median[start] - median[-1]) or 1)
    said = re.findall(rf"([\d.]+)%(?: of the gain came)? by (?:generation )?({NUMBER})", found[1])
    drawn = [
        (share[:-1], str(row["generation"]))
        for row in page.chart("convergence")
        for share in (row["reached"] or "").split(", ")
        if share
    ]
    yield set(drawn) >= {(share, str(int(value(at)))) for share, at in said}, f"'{found[0]}' is not drawn"
    for share, at in drawn:
        first, last = (start + int((made >= float(share) / 100 + e).argmax()) for e in (-1e-9, 1e-9))
        yield first <= int(at) <= last, f"{share}% is marked at {at}, but the curve passes it at {first}"
