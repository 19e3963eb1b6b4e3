"""The figures in the lines that open a page."""

import re

import numpy as np

from claims.claim import Checks, claim, equal
from claims.pages import PairPage, ProblemPage, plain
from claims.printed import NUMBER, value

STATES = {
    "still improving": "improving",
    "had converged": "finished",
    "converged prematurely": "collapsed",
    "stagnated": "stalled",
    "had levelled off": "unknown",
}
ORDINALS = ["first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth"]
RUNS = rf"(?:(The run)|(Both) runs|All ({NUMBER}) runs|({NUMBER}) of {NUMBER} runs)"


def _lines(page: PairPage | ProblemPage) -> dict[str, str]:
    found = re.findall(r'(?s)<p class="rg-line rg-(\w+)">.*?<span>(.*?)</span></p>', page.source)
    return {line: plain(said) for line, said in found}


def _runs(match: re.Match[str]) -> float:
    return 1 if match[1] else 2 if match[2] else value(match[3] or match[4])


def _no_better(what: str, printed: str, cost: float, sign: int, digits: int = 4) -> tuple[bool, str]:
    excess = sign * value(printed) - cost
    holds = -1e-12 * abs(cost) <= excess <= 10.0 ** (1 - digits) * abs(cost)
    return holds, f"{what} is given as {printed}, but is {sign * cost}"


@claim(PairPage)
def four_lines(page: PairPage) -> Checks:
    lines = _lines(page)
    yield equal("the lines", [n for n in lines if n != "headline"], ["result", "why", "sure", "next"])
    yield len(" ".join(lines.values()).split()) + 5 <= 80, "the answer is over 80 words"


@claim(PairPage)
def result_line(page: PairPage) -> Checks:
    said, optimum = _lines(page)["result"], page.pair["optimum"]
    if found := re.search(rf"^The (lowest|highest) .*? is ({NUMBER})(?:, at trial|\.( |$))", said):
        yield equal("whether the highest is best", found[1] == "highest", page.pair["maximise"])
        yield _no_better("the best", found[2], page.finals.min(), page.sign)
    if found := re.search(rf"\(({NUMBER}) trials? in all\)", said):
        yield equal("the trials", value(found[1]), sum(run["evaluations"] for run in page.runs))
    if found := re.search(rf"\(({NUMBER}) trials, of which ({NUMBER}) w\w+ pruned\)", said):
        pruned, rows = page.stored("pruned_trials"), sum(run["evaluations"] for run in page.runs)
        yield equal("the pruned trials", value(found[2]), len(pruned))
        # A pruned trial has a row only if its result was estimated.
        yield value(found[1]) in (rows, rows + len(pruned)), f"'{found[0]}', but {rows} have rows"
    if found := re.search(rf"(?:median of \d+ runs|[Tt]he median run|^The run) reached ({NUMBER})", said):
        yield _no_better("the median", found[1], float(np.median(page.finals)), page.sign)
    if (found := re.search(rf"run ended ({NUMBER}) above", said)) and optimum is not None:
        yield _no_better("the median gap", found[1], float(np.median(page.finals)) - optimum, 1, 3)
    if found := re.search(rf"{RUNS} reached the optimum", said):
        gaps = np.sort(page.finals - page.sign * optimum)
        at_least, at_most = (gaps <= 0).sum(), (gaps <= 1e-8 + 1e-7 * abs(optimum)).sum()
        yield at_least <= _runs(found) <= at_most, f"'{found[0]}', but {at_least} to {at_most} did"
    if found := re.search(r"ranks (\w+) of", said):
        (row,) = page.stored("rankings")
        yield row["rank"] > 10 or found[1] == ORDINALS[row["rank"] - 1], f"'{found[0]}', but {row['rank']}"


@claim(PairPage)
def sure_line(page: PairPage) -> Checks:
    said, states = _lines(page)["sure"], [row["state"] for row in page.stored("diagnoses")]
    for f in page.findings("course"):  # curves have no diagnosis, and only their commonest course is told
        states = states or [{"level": "unknown"}.get(f.kind, f.kind)] * f.runs
    words = "|".join(STATES)
    if found := re.search(rf"{RUNS} (?:was |were )?({words})(?:; (\d+) (?:was |were )?({words}))?", said):
        yield equal(f"the runs that are {found[5]}", _runs(found), states.count(STATES[found[5]]))
        if found[6]:
            yield equal(f"the runs that are {found[7]}", int(found[6]), states.count(STATES[found[7]]))
    if found := re.search(rf"{RUNS} came within ({NUMBER}) of the best", said):
        gaps, tolerance = page.finals - page.finals.min(), value(found[5])
        low, high = (gaps <= 0.95 * tolerance).sum(), (gaps <= 1.05 * tolerance).sum()
        yield low <= _runs(found) <= high, f"'{found[0]}', but {low} to {high} did"


@claim(PairPage)
def why_line(page: PairPage) -> Checks:
    said = _lines(page)["why"]
    if found := re.search(r"Changing just [^.]*? gives (?:only )?(\d+)% of", said):
        first = next(f for f in page.findings("path") if not f.from_threshold)
        yield equal("the leaders' share", int(found[1]), round(100 * first.recovered["value"]))
    if found := re.search(r"^(.*?) mattered most, accounting for (\d+)% of", said):
        shares = sorted((row["share"] for row in page.stored("importance", "named")), reverse=True)
        total = sum(shares[: len(re.split(", | and ", found[1]))])
        yield equal("the leaders' share", int(found[2]), round(100 * total))


@claim(ProblemPage)
def problem_answer(page: ProblemPage) -> Checks:
    said = _lines(page)["result"]
    ranks = {row["algorithm"]: row["rank"] for row in page.stored("rankings")}
    if found := re.search(r"^(.*?) did best, with a median", said):
        yield equal("the winner", [found[1]], [name for name, rank in ranks.items() if rank == 1])
    if found := re.search(rf"^The (lowest|highest) .*? is ({NUMBER})(?:, at trial|\.( |$))", said):
        runs, sign = page.stored("runs", "best_fitness IS NOT NULL"), -1 if found[1] == "highest" else 1
        best = min(sign * run["best_fitness"] for run in runs if run["algorithm"] in ranks)
        yield _no_better("the best of all", found[2], best, -1 if found[1] == "highest" else 1)
