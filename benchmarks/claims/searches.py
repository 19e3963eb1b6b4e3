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


@claim(ProblemPage, "loss")
def reasons_separate(page: ProblemPage) -> Checks:
    """A reason for losing is true of most of the loser's runs, and not of most of the winner's."""
    runs = page.rows(f"FROM runs LEFT JOIN diagnoses USING (algorithm, problem, run) WHERE {page.where}")
    for f in page.findings("loss"):
        if f.kind == "moves":
            yield (
                abs(f.changed_at_once - f.winners_at_once) >= 0.25,
                f"{f.algorithm} moves as {f.winner} does",
            )
            continue
        own, theirs = (
            [
                (run["state"] if run["best_fitness"] is not None else "infeasible") == f.kind
                and run["evidence"] != "optimum"
                for run in runs
                if run["algorithm"] == name
            ]
            for name in (f.algorithm, f.winner)
        )
        said = f"{f.ended} of {f.runs} runs of {f.algorithm} "
        yield said in page.text and len(own) == f.runs, f"the page does not say '{said}'"
        yield sum(own) >= f.ended > f.runs / 2, f"{f.kind} is not true of most runs of {f.algorithm}"
        yield sum(theirs) <= f.winners_ended < len(theirs) / 2, f"{f.kind} is true of {f.winner} too"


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
