"""Which algorithm did best on a problem."""

import re

import numpy as np

from claims.claim import Checks, claim, equal, near
from claims.pages import ProblemPage
from claims.printed import last_place, numbers, value
from reportgen.warehouse.schema import literal

LEAST_GAP = 1e-4  # a smaller one may be printed as 0, in single precision
_RATES = r"(?:Its runs beat those|A run of .*? beats one) of .*? (\d+)% of the time"


def _wins_and_ties(page: ProblemPage, algorithm: str, other: str) -> tuple[float, float]:
    precision = page.findings("ranking")[0].precision or 0
    leads = page.costs[other] - page.costs[algorithm][:, None]
    own, others = page.violations[algorithm][:, None], page.violations[other]
    as_near = np.isclose(own, others, rtol=1e-12, atol=0)
    wins = np.where(as_near, leads > precision, own < others)
    return wins.mean(), (as_near & (abs(leads) <= precision)).mean()


@claim(ProblemPage, "ranking", "selection")
def ranking(page: ProblemPage) -> Checks:
    """Win and tie rates, and who is the closest rival."""
    for f in page.findings("ranking", "selection"):
        if f.closest is None:
            continue
        rates = {other: _wins_and_ties(page, f.best, other) for other in (*f.beaten, *f.level)}
        scores = {other: wins + ties / 2 for other, (wins, ties) in rates.items()}
        yield scores[f.closest] <= min(scores.values()) + 1e-9, f"{f.closest} is not the closest"
        for other in f.beaten:
            yield scores[other] > 0.5, f"{f.best} beats {other}, but scores {scores[other]:.1%}"
        missed = np.concatenate([page.violations[name] for name in (f.best, *rates)])
        yield equal("that no run was feasible", f.by_violation, missed.all())
        yield equal("the infeasible runs", f.infeasible_runs, ((missed > 0) & (missed < 1e300)).sum())
        for printed in re.findall(_RATES, page.text) if f.topic == "ranking" else ():
            yield near("the win rate in percent", int(printed), 100 * rates[f.closest][0], 1)
        if found := re.search(r"no feasible solution \((\d+) here\)", page.text):
            yield equal(
                "the printed infeasible runs", int(found[1]), page.findings("ranking")[0].infeasible_runs
            )


@claim(ProblemPage)
def results(page: ProblemPage) -> Checks:
    """Each algorithm's median, best and worst, as a fitness, a gap, a violation or a hypervolume."""
    pairs = page.stored("pairs", "true ORDER BY optimum")
    for row in (row for table in page.tables("Evaluations") for row in table):
        name, heading = row["Algorithm"], next(key for key in row if key.startswith(("Median", "Best")))
        own = page.stored("runs", f"algorithm = {literal(name)}")
        yield equal(f"the runs of {name}", numbers(row["Runs"])[0], len(own))
        costs, sign = page.costs[name][page.costs[name] < 1e300], -1 if pairs[0]["maximise"] else 1
        if heading == "Median hypervolume":
            shares = page.stored("hypervolumes", f"algorithm = {literal(name)}")
            costs, sign = np.array([-100 * each["share"] for each in shares]), -1
        elif heading.endswith(" violation") and page.findings("ranking")[0].by_violation:
            costs, sign = page.violations[name][page.violations[name] < 1e300], 1
        elif heading.endswith(" gap to the optimum"):
            costs = np.maximum(costs - pairs[0]["optimum"], 0)
        for key, statistic in ((heading, np.median), ("Best", np.min), ("Worst", np.max)):
            if len(costs) and (printed := row.get(key, "").removesuffix("%")):
                within = last_place(printed) if value(printed) else LEAST_GAP
                yield near(f"{key} of {name}", value(printed), sign * statistic(costs), within)


@claim(ProblemPage, "ranking")
def duels(page: ProblemPage) -> Checks:
    """The table of every two algorithms, and the ranks that follow from it."""
    losers = []
    for table in page.tables("Against"):
        for row in table:
            wins, ties = _wins_and_ties(page, row["Algorithm"], row["Against"])
            duel = f"{row['Algorithm']} against {row['Against']}"
            yield near(f"the wins of {duel}", numbers(row["Wins"])[0], 100 * wins, 1)
            yield near(f"the ties of {duel}", numbers(row["Ties"])[0], 100 * ties, 1)
            yield near(f"A12 of {duel}", numbers(row["A12"])[0], wins + ties / 2, 0.005)
            if row["Effect"] != "not significant":
                losers.append(row["Against"] if wins + ties / 2 > 0.5 else row["Algorithm"])
    for table in page.tables("Tier"):
        for row in table:
            name = row["Algorithm"]
            if row["Tier"] != "–":
                yield equal(f"the tier of {name}", int(row["Tier"]), 1 + losers.count(name))


@claim(ProblemPage, "selection")
def selection_speed(page: ProblemPage) -> Checks:
    ends = {row["algorithm"]: row["generation"] for row in page.stored("windows", "true ORDER BY threshold")}
    for f in page.findings("selection"):
        if f.quickest:
            for name, generation in zip((*f.quickest, f.slowest), (*f.quick, f.slow), strict=True):
                yield near(f"the end of {name}'s last window", generation, ends[name])
            family = sorted(ends[name] for name in (f.best, *f.level, *f.beaten) if name in ends)
            yield equal("the soonest and the latest end", (min(f.quick), f.slow), (family[0], family[-1]))
