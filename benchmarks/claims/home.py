"""The home page's counts, and its overall best."""

import re
from collections import defaultdict

import numpy as np
from scipy import stats

from claims.claim import Checks, claim, equal, near
from claims.comparison import LEAST_GAP
from claims.pages import HomePage, plain
from claims.printed import NUMBER, last_place, numbers, value
from reportgen.topics.comparison.ranking.basis import RANKED_RUNS
from reportgen.warehouse.schema import literal


def _ranks(page: HomePage, among: set[str] | None = None) -> dict[str, dict[str, int]]:
    """By problem and algorithm: 1 plus the number of algorithms that tested better."""
    ranks: dict[str, dict[str, int]] = defaultdict(dict)
    unranked = "SELECT problem FROM problem_findings WHERE topic = 'ranking' AND kind = 'no_results'"
    for duel in page.stored("comparisons", f"problem NOT IN ({unranked})"):
        if among and not among >= {duel["algorithm"], duel["other"]}:
            continue
        own = ranks[duel["problem"]]
        for name in (duel["algorithm"], duel["other"]):
            own.setdefault(name, 1)
        if duel["adjusted_p"] < 0.05:
            own[duel["other"] if duel["a12"] > 0.5 else duel["algorithm"]] += 1
    return ranks


def _ranks_by_median(page: HomePage, problem: str, among: set[str]) -> dict[str, float]:
    rows = page.rows(
        f"""SELECT algorithm, coalesce(median_cost, 1e300) AS cost, suite LIKE 'bbob%' AS is_bbob,
          coalesce((facts ->> 'precision')::DOUBLE, 0) AS precision
        FROM rankings JOIN pairs USING (algorithm, problem) JOIN problem_findings USING (problem)
        WHERE topic = 'ranking' AND problem = {literal(problem)} ORDER BY cost"""
    )
    rows = [row for row in rows if row["algorithm"] in among]
    costs = np.array([row["cost"] for row in rows])
    if problem.upper().startswith("BBOB") or any(row["is_bbob"] for row in rows):
        costs = costs.round(8)
    levels = np.cumsum([0, *(costs[1:] > costs[:-1] + rows[0]["precision"])])
    return dict(zip((row["algorithm"] for row in rows), stats.rankdata(levels), strict=True))


@claim(HomePage)
def study_size(page: HomePage) -> Checks:
    if found := re.search(r"(\d+ problems · \d+ algorithms?) · made on", page.text):
        (true,) = page.rows("SELECT count(DISTINCT problem) AS p, count(DISTINCT algorithm) AS a FROM runs")
        yield equal("the problems and algorithms", numbers(found[1]), list(true.values()))


@claim(HomePage)
def medians(page: HomePage) -> Checks:
    """The cells of the table of results that are about one problem."""
    rows = page.rows(
        f"""SELECT algorithm, problem, coalesce(100 * median(share), median(best_fitness)) AS result
        FROM {RANKED_RUNS} LEFT JOIN hypervolumes USING (algorithm, problem, run) GROUP BY ALL"""
    )
    true = {(row["algorithm"], row["problem"]): row["result"] for row in rows}
    optima = {row["problem"]: row["optimum"] for row in page.stored("pairs", "suite LIKE 'bbob%'")}
    for line in re.findall(r"(?s)<tr.*?</tr>", page.source.partition('id="map"')[2]):
        if found := re.search(r'href="problems/[^"]*">(.*?)</a>', line):
            problem = plain(found[1])
            own = sorted(result for (_, p), result in true.items() if p == problem and result is not None)
            for printed in re.findall(rf'href="pairs/[^>]*>({NUMBER})[^†<]*<', line):
                gaps = [max(0, r - optima[problem]) for r in own] if problem in optima else own
                within = last_place(printed) if value(printed) else LEAST_GAP
                nearest = min(gaps, key=lambda result: abs(result - value(printed)))
                yield near(f"a median on {problem}", value(printed), nearest, within)


@claim(HomePage)
def overall_best(page: HomePage) -> Checks:
    """The mean ranks, their stars, the sentences that name the best, and the chart of wins."""
    for place, table in enumerate(page.tables("Problems")):
        (_, heading), *cells, (_, p) = table[0].items()
        algorithms = {name for name, _ in cells}
        contests = {p: own for p, own in _ranks(page, algorithms).items() if set(own) == algorithms}
        yield equal("the number of contested problems", numbers(heading)[0], len(contests))
        stored = page.rows(f"FROM friedman WHERE scope = 'all' AND league = {place + 1}")
        means = {row["algorithm"]: row["mean_rank"] for row in stored}
        yield near("the sum of the mean ranks", sum(means.values()), sum(range(len(cells) + 1)), 1e-6)
        if stored[0]["blocks"] == len(contests):  # nothing was pooled
            ranks = [_ranks_by_median(page, problem, algorithms) for problem in contests]
            means = {name: np.mean([own[name] for own in ranks]) for name in algorithms}
        yield near("Friedman's p", numbers(p)[0], stored[0]["p"], 0.0051)
        for name, cell in cells:
            yield near(f"{name}'s mean rank", numbers(cell)[0], means[name], 0.0051)
            is_best = all(means[name] < means[other] for other in algorithms - {name})
            yield is_best or "★" not in cell, f"{name} has a star, but not the best mean rank"
        ahead = next((name for name, cell in cells if "★" in cell), "No algorithm")
        said = f"{ahead} is clearly ahead over {len(contests)} "
        yield said in page.text, f"the page does not say '{said}'"
        if place == 0:
            for printed in re.findall(rf"It has the best mean rank, ({NUMBER})", page.text):
                yield near("the best mean rank", value(printed.rstrip(",")), min(means.values()), 0.0051)
            drawn = {(row["problem"], row["algorithm"]): row["rank"] for row in page.chart("wins")}
            true = {(problem, name): own[name] for problem, own in contests.items() for name in own}
            yield equal("the tiers in the chart", drawn, true)
