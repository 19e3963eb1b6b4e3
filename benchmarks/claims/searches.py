"""What a problem's page says of the searches is what their own pages say."""

from claims.claim import Checks, claim, equal, near
from claims.pages import ProblemPage


@claim(ProblemPage, "earners", "leaders")
def common_variables(page: ProblemPage) -> Checks:
    named: dict[str, dict[str, set[str]]] = {"earners": {}, "leaders": {}}
    for row in page.stored("findings", "from_threshold = 0"):
        if row["topic"] == "path":
            named["leaders"][row["algorithm"]] = set(row["variables"])
        elif row["topic"] == "credit" and row["threshold"] == 1:
            named["earners"][row["algorithm"]] = {*row["variables"], *row["facts"]["contributors"]}
    for row in page.stored("answers", "by_importance"):
        named["earners"][row["algorithm"]] = set(row["variables"])
    for f in page.findings("earners", "leaders"):
        if f.algorithms:
            common = set.intersection(*(named[f.topic][name] for name in f.algorithms))
            yield equal(f"the common {f.topic}", set(f.variables), common)
            yield equal("'every algorithm'", f.everyone, len(f.algorithms) == len(page.stored("rankings")))


@claim(ProblemPage, "unused")
def unused_variables(page: ProblemPage) -> Checks:
    rows = page.stored("credit", "threshold - from_threshold = 1")
    shares = {(row["algorithm"], row["variable"]): row["share"] for row in rows}
    for f in page.findings("unused"):
        yield equal("the best algorithm", f.best, page.findings("ranking")[0].best)
        for case in f.cases:
            for algorithm, share in ((case["algorithm"], case["share"]), (f.best, case["best_share"])):
                true = sum(shares[algorithm, name] for name in case["variables"])
                yield near(f"{algorithm}'s share from {case['variables']}", share, true)
