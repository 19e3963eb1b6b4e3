"""Whatever a sentence points to is in the data of the chart beside it."""

import re
from types import SimpleNamespace

from claims.claim import Checks, claim
from claims.pages import PairPage, ProblemPage


@claim(PairPage, "pace")
def peak(page: PairPage) -> Checks:
    found = re.search(r"learned fastest in generations? (\d+)(?:–(\d+))?", page.text)
    if found and (drawn := {row["generation"] for row in page.chart("learning")}):
        yield {int(end) for end in found.groups() if end} <= drawn, f"'{found[0]}' is not in the chart"


@claim(PairPage)
def generations_drawn(page: PairPage) -> Checks:
    """Stretches need only lie within the chart."""
    named = [("learning", f.plateau) for f in page.findings("pace") if f.plateau is not None]
    named += [("alignment", at) for f in page.findings("overtaking") for at in (f.first, f.last)]
    drawn = {name: [row["generation"] for row in page.chart(name)] for name in dict(named)}
    for chart, at in named:
        if drawn[chart]:
            yield min(drawn[chart]) <= at <= max(drawn[chart]), f"generation {at} is not in '{chart}'"
    if page.pair["by_trial"] and (rows := page.chart("convergence")):
        ringed = {(row["run"], row["trial"]) for row in rows if row["is_best"]}
        chosen = [f for f in page.findings("recommended") if f.replaces_best]
        for f in chosen:
            marked = {tuple(row["x"]) for row in rows if row["is_best"]}
            yield marked <= {tuple(f.x)}, f"trial {f.trial} is recommended, but the rings mark {ringed}"
        for f in [] if chosen else page.findings("best"):
            yield ringed == {(f.run, f.trial)}, f"the best is trial {f.trial}, but the ring marks {ringed}"


def _listed(importance: SimpleNamespace) -> list[str]:
    """Where many variables mattered, the sentence names at most the first three."""
    return list(importance.variables[: None if importance.kind == "ranked" else 3])


@claim(PairPage)
def variables_drawn(page: PairPage) -> Checks:
    """Of a set too long to be listed, only those that the sentence names."""
    named = {
        "credit": [
            name
            for f in page.whole_credit
            for name in (*(f.variables if len(f.variables) <= 12 else f.foremost), *f.contributors)
        ],
        "travel": [name for f in page.whole_credit for name in (*f.rose, *f.fell)],
        "importance": [name for f in page.findings("importance") for name in _listed(f)],
        "contributions": [name for f in page.findings("path") for name in f.variables],
        "run_loadings": [name for f in page.findings("structure") for name in f.variables],
    }
    for chart, names in named.items():
        if names and (drawn := {row["variable"] for row in page.chart(chart)}):
            yield drawn >= set(names), f"{sorted(set(names) - drawn)} are named, but not in '{chart}'"


@claim(ProblemPage)
def shares_drawn(page: ProblemPage) -> Checks:
    names = {name for f in page.findings("unused") for case in f.cases for name in case["variables"]}
    names |= {name for f in page.findings("earners") for name in f.variables}
    if names and (drawn := {row["variable"] for row in page.chart("shares")}):
        yield drawn >= names, f"{sorted(names - drawn)} are named, but not in 'shares'"
