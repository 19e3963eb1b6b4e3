"""One quantity has one figure on a page."""

import re
from collections import defaultdict

from claims.claim import Checks, claim
from claims.pages import PairPage
from claims.printed import NUMBER, SAME_SENTENCE


@claim(PairPage)
def one_best_fitness(page: PairPage) -> Checks:
    """The sentences print it alike."""
    name = re.escape(page.pair["fitness_name"])
    patterns = [
        rf"The (?:lowest|highest) (?:feasible )?{name} (?:found )?is ({NUMBER})",
        rf"[Tt]he best {name} went from {NUMBER}{SAME_SENTENCE} to ({NUMBER})",
        rf"the best run reached ({NUMBER})",
    ]
    figures = {figure.rstrip(",") for pattern in patterns for figure in re.findall(pattern, page.text)}
    if figures:
        yield len(figures) == 1, f"the best {page.pair['fitness_name']} is printed as {sorted(figures)}"


@claim(PairPage)
def one_share_for_a_set(page: PairPage) -> Checks:
    """In one span, a set of variables recovers one share, whether it led the path or earned the gain."""
    figures = defaultdict(list)
    for f in page.findings("credit", "path"):
        if not f.recovered:
            continue
        moved = f.variables
        if not moved and f.topic == "credit":
            shares = page.credit(f.from_threshold, f.threshold)
            moved = sorted(shares, key=shares.__getitem__, reverse=True)[: f.tested]
        figures[f.threshold, f.from_threshold, frozenset(moved)].append(round(100 * f.recovered["value"]))
    for (end, _, moved), percents in figures.items():
        if len(percents) > 1:
            yield len(set(percents)) == 1, f"{sorted(moved)} recover {percents}% of the span to {end:.0%}"
