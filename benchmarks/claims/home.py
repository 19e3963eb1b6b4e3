"""The home page's counts, and its overall best."""

import re
from collections import defaultdict

import numpy as np

from claims.claim import Checks, claim, equal, near
from claims.pages import HomePage
from claims.printed import NUMBER, numbers, value


def _ranks(page: HomePage, among: set[str] | None = None) -> dict[str, dict[str, int]]:
    """By problem and algorithm: 1 plus the number of algorithms that tested better."""
    ranks: dict[str, dict[str, int]] = defaultdict(dict)
    for duel in page.stored("comparisons"):
        if among and not among >= {duel["algorithm"], duel["other"]}:
            continue
        own = ranks[duel["problem"]]
        for name in (duel["algorithm"], duel["other"]):
            own.setdefault(name, 1)
        if duel["adjusted_p"] < 0.05:
            own[duel["other"] if duel["a12"] > 0.5 else duel["algorithm"]] += 1
    return ranks


@claim(HomePage)
def study_size(page: HomePage) -> Checks:
    if found := re.search(r"This report explains (.*? problems?)\.", page.text):
        (true,) = page.rows(
            "SELECT count(*) AS n, count(DISTINCT algorithm) AS a, count(DISTINCT problem) AS p FROM runs"
        )
        yield equal("the runs, algorithms and problems", numbers(found[1]), list(true.values()))


@claim(HomePage)
def overall_best(page: HomePage) -> Checks:
    """The mean ranks, their stars, and the sentence that names the best."""
    said = re.findall(rf"\. ((?:(?!\. ).)*?) (?:has|share) the best mean rank, ({NUMBER})", page.text)
    for table in page.tables("Problems"):
        (_, heading), *cells = table[0].items()
        algorithms = {name for name, _ in cells}
        contests = [own for own in _ranks(page, algorithms).values() if set(own) == algorithms]
        yield equal("the number of contested problems", numbers(heading)[0], len(contests))
        means = {name: np.mean([own[name] for own in contests]) for name in algorithms}
        best = {name for name in algorithms if means[name] == min(means.values())}
        for name, cell in cells:
            yield near(f"{name}'s mean rank", numbers(cell)[0], means[name], 0.005)
        if best != algorithms:
            is_said = any(
                set(re.split(", | and ", names)) == best and abs(value(rank) - min(means.values())) < 0.0051
                for names, rank in said
            )
            yield is_said, f"{best} did best overall, but the page says {said}"
        for row in table:
            printed = {name: numbers(row[name])[0] for name in algorithms}
            lowest = {name for name in algorithms if printed[name] == min(printed.values())}
            yield equal(f"the stars of {row['Problems']}", {n for n in algorithms if "★" in row[n]}, lowest)
    pattern = r"\. (\S+) won most often, beating .*? on (\d+) of"
    for name, count in re.findall(pattern, page.text.replace(" What stands out ", ". ")):
        beat_all = page.rows(
            """SELECT problem, if(a12 > 0.5, algorithm, other) AS winner, count(*) AS beaten
            FROM comparisons WHERE adjusted_p < 0.05 GROUP BY ALL"""
        )
        rivals = {problem: len(own) - 1 for problem, own in _ranks(page).items()}
        wins = sum(row["winner"] == name and row["beaten"] == rivals[row["problem"]] for row in beat_all)
        yield equal(f"{name}'s outright wins", int(count), wins)
