"""The verdict on stopping, against its row, the diagnosis and the runs."""

import re

from claims.claim import Checks, claim, equal, near
from claims.pages import PairPage
from claims.printed import NUMBER, value


@claim(PairPage, "forecast")
def verdict(page: PairPage) -> Checks:
    for f in page.findings("forecast"):
        (row,), states = page.stored("forecasts"), [run["state"] for run in page.stored("diagnoses")]
        said = {
            {"Go on": "continue"}.get(w, "stop")
            for w in re.findall(r"(Stop|Go on|Change the search):", page.text)
        }
        yield said <= {row["verdict"]}, f"the page says {said}, but the verdict is {row['verdict']}"
        if f.gain is not None:
            yield 0 <= f.gain <= f.high, f"a gain of {f.gain} lies outside 0 to {f.high}"
        if any(best.is_optimal for best in page.findings("best_order")):
            yield equal("the verdict on an order that none beats", f.kind, "stop")
        elif f.reason not in ("complete", "contexts") and 2 * states.count("improving") > len(states):
            yield equal("the verdict on runs that were improving", f.kind, "continue")
        if found := re.search(rf"would gain under ({NUMBER})", page.text):
            yield f.high * (1 - 1e-9) <= value(found[1]) <= 1.1 * f.high, f"'{found[0]}', but it is {f.high}"
        if found := re.search(rf"would gain about ({NUMBER})", page.text):
            yield near("the gain to expect", value(found[1]), f.gain, 0.05 * f.gain)
        if found := re.search(rf"({NUMBER}) more (?:trials|evaluations) would", page.text):
            rows, pruned = (
                {(t["run"], t["trial"]) for t in page.stored(n)} for n in ("trials", "pruned_trials")
            )
            started = sum(run["evaluations"] for run in page.ended) + len(pruned - rows)
            yield equal("as many trials again", value(found[1]), started)
        if f.reason == "agreed":
            yield equal("the distinct ends", len(set(page.finals)), 1)
        if f.reason == "idle":
            (last,) = page.rows(f"SELECT max(evaluations) AS at FROM solutions WHERE {page.feasible}")
            yield f.last_gain <= last["at"], f"nothing was logged at evaluation {f.last_gain}"
