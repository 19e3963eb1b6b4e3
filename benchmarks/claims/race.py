"""The race between the leaders."""

import re

from claims.claim import Checks, claim, equal, near
from claims.pages import PairPage
from claims.printed import NUMBER, last_place, value


@claim(PairPage, "race")
def race_winner(page: PairPage) -> Checks:
    """Its calls are not stored, so the page is held to the tables, and to the count of evaluations."""
    for f in page.findings("race"):
        (winner,) = page.stored("candidates", "recommended")
        yield near("the winner's mean", f.mean, winner["expected"], 1e-9 * abs(f.mean))
        yield f.calls < f.spent <= page.pair["extra_evaluations"], f"the race took {f.spent} calls"
        for printed in re.findall(rf"(?:raced in|That took) ({NUMBER}) calls", page.text):
            yield equal("the race's calls", value(printed), f.spent)
        pattern = rf"({NUMBER}) \(95% interval ({NUMBER}) to ({NUMBER})\) over ({NUMBER}) fresh"
        for said in re.findall(pattern, page.text):
            for printed, true in zip(said, (f.mean, f.low, f.high, f.calls), strict=True):
                yield near("a figure of the winner", value(printed), true, last_place(printed))
