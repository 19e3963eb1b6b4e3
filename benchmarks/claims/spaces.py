"""What is said of two studies' search spaces, against their stored solutions."""

from claims.claim import Checks, claim, equal
from claims.pages import ProblemPage
from reportgen.warehouse.schema import literal


def _results(page: ProblemPage, name: str, trials: int) -> list[float | None]:
    """Of the first trials, with None for one that gave nothing."""
    own = f"algorithm = {literal(name)}"
    results = {
        row["trial"]: row["fitness"] if row["feasible"] else None for row in page.stored("trials", own)
    }
    results |= {row["trial"]: None for row in page.stored("pruned_trials", own)}
    return [results[trial] for trial in sorted(results)[:trials]]


@claim(ProblemPage, "space_change")
def space_change(page: ProblemPage) -> Checks:
    for f in page.findings("space_change"):
        sign = -1 if page.stored("pairs", f"algorithm = {literal(f.base)}")[0]["maximise"] else 1
        for change in f.changes:
            held = {
                row["algorithm"]
                for row in page.stored("variables", f"variable = {literal(change['variable'])}")
            }
            wanted = (change["kind"] != "added", change["kind"] != "dropped")
            yield equal(f"who has {change['variable']}", wanted, (f.base in held, f.study in held))
        if not f.trials or not f.is_ordered:
            continue
        results = {name: _results(page, name, f.trials) for name in (f.study, f.base)}
        bests = {name: min(sign * r for r in own if r is not None) for name, own in results.items()}
        yield equal("the bests", (sign * f.best, sign * f.base_best), (bests[f.study], bests[f.base]))
        if f.winner:
            ahead = {r for r in results[f.winner][: f.among] if r is not None and sign * r < bests[f.loser]}
            yield equal("the trials that lead", f.ahead, len(ahead))
