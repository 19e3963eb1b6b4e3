"""Whether the runs had finished, why an algorithm lost, what to change, and which settings matter."""

import re
from collections import Counter

import numpy as np

from claims.claim import Checks, claim, equal, near
from claims.pages import PairPage, ProblemPage
from claims.printed import NUMBER, value

WORDS = {
    "improving": "(?:was|were) still improving",
    "finished": "had converged",
    "collapsed": "converged prematurely",
    "stalled": "stagnated",
    "unknown": "had levelled off",
}


@claim(PairPage, "diagnosis")
def states(page: PairPage) -> Checks:
    for f in page.findings("diagnosis"):
        rows = {row["run"]: row for row in page.stored("diagnoses", "tolerance IS NOT NULL")}
        counts = {group["state"]: group["runs"] for group in f.groups}
        yield equal("the states", counts, dict(Counter(row["state"] for row in rows.values())))
        yield equal("the wasted evaluations", f.wasted, sum(row["wasted"] for row in rows.values()))
        for run, curve in zip(page.runs, page.best_so_far, strict=True):
            if (row := rows.get(run["run"])) is None or row["state"] == "improving":
                continue
            level = int((curve <= curve[-1] + f.tolerance).argmax())
            yield equal(f"where run {run['run']} levelled off", row["level_from"], level)
            behind = curve[-1] - page.finals.min()
            if row["evidence"] == "other_runs":
                yield near(f"how far run {run['run']} is behind", row["shortfall"], behind)
            if row["state"] == "finished":
                yield (
                    behind <= f.tolerance or row["evidence"] == "optimum",
                    f"another run beats run {run['run']}",
                )
        if f.enough:
            lost = page.best_so_far[:, f.enough - 1] - page.best_so_far[:, -1]
            yield not (lost > f.tolerance).any(), f"{f.enough} generations were not enough for every run"
        for state, words in WORDS.items():
            own = [row for row in rows.values() if row["state"] == state]
            yield from _said_of(own, words, page.text.partition("Had it converged?")[2])


def _said_of(rows: list[dict], words: str, text: str) -> Checks:
    """Each figure holds for every run of the group."""
    found = re.search(rf"(?:(\d+) of \d+ runs|runs?) {words}(.*?)\.(?!\d)", text)
    if not found:
        return
    if found[1]:
        yield equal(f"the runs that {words}", int(found[1]), len(rows))
    for pattern, column, sign in (
        (rf"by generation ({NUMBER})", "level_from", -1),
        (rf"({NUMBER}) short of", "shortfall", 1),
        (rf"({NUMBER}) in the last", "late_gain", 1),
    ):
        if figure := re.search(pattern, found[2]):
            least = min(sign * row[column] for row in rows)
            yield (
                0 <= least * (1 + sign * 1e-12) - sign * value(figure[1]) <= 0.1 * abs(least),
                f"'{found[0]}'",
            )


@claim(PairPage, "advice", "suggestions")
def tested_changes(page: PairPage) -> Checks:
    for f in page.findings("suggestions"):
        yield (
            "untested" in page.text or "What to change" not in page.text,
            "a suggestion is not marked as untested",
        )
        yield all(change["outcome"] == "untested" for change in f.changes), "a suggestion has an outcome"
    for f in page.findings("advice"):
        rows = page.stored("advice_runs")
        yield equal("the evaluations spent", f.spent, sum(row["evaluations"] for row in rows))
        if found := re.search(rf"The tests spent ({NUMBER})", page.text):
            yield equal(f"'{found[0]}'", value(found[1]), f.spent)
        yield f.spent <= f.budget, "the tests spent more than their budget"
        for change in (change for change in f.changes if change["outcome"] == "helps"):
            for key, name in (("before", "no change"), ("after", change["change"])):
                fresh = [
                    row["best_fitness"] for row in rows if (row["change"], row["stage"]) == (name, "fresh")
                ]
                yield equal(f"the fresh runs of {name}", change["runs"], len(fresh))
                if None not in fresh:
                    yield near(f"the median with {name}", change[key], np.median(fresh))


@claim(ProblemPage, "loss")
def losers(page: ProblemPage) -> Checks:
    for f in page.findings("loss"):
        medians = [np.median(page.costs[name]) for name in (f.winner, f.algorithm)]
        beats = (page.costs[f.winner][:, None] < page.costs[f.algorithm]).mean()
        loses = (page.costs[f.winner][:, None] > page.costs[f.algorithm]).mean()
        yield beats > loses or medians[0] < medians[1], f"{f.algorithm} did not lose to {f.winner}"


@claim(ProblemPage, "grid")
def best_values(page: ProblemPage) -> Checks:
    """The best value of a setting is the one whose runs beat the grid's other runs most often."""
    for f in page.findings("grid"):
        grids = {
            pair["algorithm"]: pair["settings"].get("grid", {}) for pair in page.stored("pairs", "listed")
        }
        cells = {name: grid["cell"] for name, grid in grids.items() if grid.get("name") == f.grid}
        yield equal("the combinations", f.cells, len(cells))
        everyone = np.concatenate([page.costs[name] for name in cells])
        for effect in (effect for effect in f.effects if effect["best"]):
            scores = Counter()
            for name, cell in cells.items():
                scores[str(cell[effect["settings"][0]]).lower()] += np.sign(
                    everyone - page.costs[name][:, None]
                ).mean()
            yield near(
                f"the score of {effect['best']}", scores[effect["best"].lower()], max(scores.values()), 0.05
            )
