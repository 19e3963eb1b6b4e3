"""Does each page agree with its own data?

Reads the sentences and the charts' queries off a built site, and works their claims out again from `runs` and
`solutions` alone, with none of the analysis's code. To audit a further claim, add a function to a list below.
"""

import argparse
import html
import re
import sys
from collections import Counter
from pathlib import Path

import numpy as np

from reportgen.present.report import Report
from reportgen.store.folder import Folder
from reportgen.warehouse.connection import open_warehouse, where_pair
from reportgen.warehouse.schema import literal

NUMBER = r"−?\d[\d,]*(?:\.\d+)?(?:e[−-]?\d+)?"


def value(printed):
    return float(printed.replace("−", "-").replace(",", ""))


class Page:
    def __init__(self, report, out, path):
        self.rows, self.path = report.rows, path.removesuffix(".md") + ".html"
        self.source = (out / "site" / self.path).read_text(encoding="utf-8")
        prose = re.sub(r"(?s)<(script|pre)\b.*?</\1>", "", self.source)
        self.text = " ".join(html.unescape(re.sub(r"<[^>]+>", "", prose)).split())

    def chart(self, name):
        found = re.search(rf'(?s)id="figure-{name}".*?class="rg-sql">(.*?)</code>', self.source)
        return self.rows(html.unescape(found[1])) if found else []

    def facts(self, table, where, topic):
        return self.rows(f"FROM {table} WHERE {where} AND topic = '{topic}' ORDER BY position")


class PairPage(Page):
    def __init__(self, report, out, pair):
        names = pair["algorithm"], pair["problem"]
        super().__init__(report, out, report.pair_path(*names))
        self.pair, self.where, self.sign = pair, where_pair(*names), -1 if pair["maximise"] else 1
        self.feasible = f"{self.where} AND fitness IS NOT NULL AND coalesce(violation, 0) <= 0"
        bests = self.rows(
            f"""SELECT run, generation, min({self.sign} * fitness) AS cost FROM solutions
            WHERE {self.feasible} GROUP BY ALL"""
        )
        runs = sorted(row["run"] for row in self.rows(f"SELECT run FROM runs WHERE {self.where}"))
        costs = np.full((len(runs), 1 + max((row["generation"] for row in bests), default=0)), np.inf)
        for row in bests:
            costs[runs.index(row["run"]), row["generation"]] = row["cost"]
        self.best_so_far = np.minimum.accumulate(costs, axis=1)
        self.finals = self.best_so_far[np.isfinite(self.best_so_far[:, -1]), -1]


def rounded_results(page):
    """A printed result is near the true one, and never better."""
    for pattern, work_out in (
        (rf"the median best .*? went from {NUMBER} to ({NUMBER})", np.median),
        (rf"the best run reached ({NUMBER})", np.min),
    ):
        if found := re.search(pattern, page.text):
            true = float(work_out(page.finals))
            excess = page.sign * value(found[1]) - true
            yield -1e-12 * abs(true) <= excess <= 0.011 * abs(true), f"'{found[0]}', but {page.sign * true}"


def best_trial(page):
    """The number of trials, and the best one's value."""
    found = re.search(rf"The best of ({NUMBER}) (\w+ )?trials was .*?, with .*? ({NUMBER}):", page.text)
    if not found:
        return
    true = float(page.finals.min())
    excess = page.sign * value(found[3]) - true
    yield -1e-7 * abs(true) <= excess <= 0.011 * abs(true), f"'{found[0]}', but {page.sign * true}"
    if not found[2]:
        (row,) = page.rows(f"SELECT count(*) AS trials FROM solutions WHERE {page.where}")
        yield value(found[1]) == row["trials"], f"'{found[0]}', but there are {row['trials']}"


def milestones(page):
    """The sentence and the dashed lines both follow the curve that is drawn."""
    found = re.search(r"had made ([\d.]+% of its gain by generation .*?)\.(?!\d)", page.text)
    if not found:
        return
    median = np.median(page.best_so_far, axis=0)
    start = int(np.isfinite(median).argmax())
    made = (median[start] - median[start:]) / ((median[start] - median[-1]) or 1)
    said = re.findall(rf"([\d.]+)%(?: of its gain)? by (?:generation )?({NUMBER})", found[1])
    drawn = [
        (share[:-1], str(row["generation"]))
        for row in page.chart("convergence")
        for share in (row["reached"] or "").split(", ")
        if share
    ]
    yield set(drawn) >= {(share, str(int(value(at)))) for share, at in said}, f"'{found[0]}' is not drawn"
    for share, at in drawn:
        first, last = (start + int((made >= float(share) / 100 + e).argmax()) for e in (-1e-9, 1e-9))
        yield first <= int(at) <= last, f"{share}% is marked at {at}, but the curve passes it at {first}"


def directions(page):
    """What the runs "mostly" did, over half of them did."""
    whole = page.facts("findings", f"{page.where} AND threshold - from_threshold = 1", "credit")
    if "the runs mostly" not in page.text or not whole:
        return
    names = [v["variable"] for v in page.rows(f"FROM variables WHERE {page.where} ORDER BY position")]
    ends = page.rows(
        f"""SELECT first(x ORDER BY generation, {page.sign} * fitness) AS start,
          first(x ORDER BY {page.sign} * fitness, generation) AS finish
        FROM solutions WHERE {page.feasible} GROUP BY run"""
    )
    moves = np.array([np.array(r["finish"], float) - np.array(r["start"], float) for r in ends])
    moves = moves[np.nan_to_num(moves).any(axis=1)]
    for key, sign in (("rose", 1), ("fell", -1)):
        for name in whole[0]["facts"][key]:
            did = int((sign * moves[:, names.index(name)] > 0).sum())
            yield 2 * did > len(moves), f"{name} mostly {key}, but only in {did} of {len(moves)} runs"


def peak(page):
    """The chart holds the generations in which learning is said to peak."""
    found = re.search(r"(?:learned fastest in|one step to) generations? (\d+)(?:–(\d+))?", page.text)
    if found and (drawn := {row["generation"] for row in page.chart("learning")}):
        yield {int(end) for end in found.groups() if end} <= drawn, f"'{found[0]}' is not in the chart"


def ranking(page, problem):
    """Win and tie rates, and who is the closest rival."""
    found = re.search(r"A run of it beats .*? (\d+)% of the time(?: and ties with it .*?(\d+)%)?", page.text)
    if not found:
        return
    where = f"problem = {literal(problem)}"
    facts = page.facts("problem_findings", where, "ranking")[0]["facts"]
    costs = {
        row["algorithm"]: np.array(row["costs"])
        for row in page.rows(
            f"""SELECT algorithm, list(coalesce(if(maximise, -1, 1) * best_fitness, 1e308)) AS costs
            FROM runs JOIN pairs USING (algorithm, problem) WHERE {where} GROUP BY ALL"""
        )
    }
    rates = {}
    for other in facts["beaten"]:
        leads = costs[other] - costs[facts["best"]][:, None]
        rates[other] = (leads > facts["precision"]).mean(), (abs(leads) <= facts["precision"]).mean()
    for printed, true, word in zip(found.groups("0"), rates[facts["closest"]], ("wins", "ties"), strict=True):
        yield abs(int(printed) - 100 * true) <= 1, f"{word} are printed as {printed}%, but are {true:.1%}"
    scores = {other: wins + ties / 2 for other, (wins, ties) in rates.items()}
    yield scores[facts["closest"]] <= min(scores.values()) + 1e-9, f"{facts['closest']} is not the closest"


PAIR_CLAIMS = [rounded_results, best_trial, milestones, directions, peak]
PROBLEM_CLAIMS = [ranking]


def audit(out):
    """How many claims of each kind were checked, and the disagreements as (kind, page, complaint)."""
    results = []
    with open_warehouse(Folder(out).warehouse) as connection:
        report = Report(connection)
        for pair in report.pairs.values():
            page = PairPage(report, out, pair)
            results += [(c.__name__, page.path, *result) for c in PAIR_CLAIMS for result in c(page)]
        for problem in report.problems:
            if (out / "site" / report.problem_path(problem)).with_suffix(".html").exists():
                page = Page(report, out, report.problem_path(problem))
                results += [(c.__name__, page.path, *r) for c in PROBLEM_CLAIMS for r in c(page, problem)]
    faults = [(kind, path, complaint) for kind, path, holds, complaint in results if not holds]
    return Counter(kind for kind, *_ in results), faults


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path, help="an output folder with its site built")
    checked, faults = audit(parser.parse_args().out)
    for _, path, complaint in faults:
        print(f"{path}: {complaint}")
    print(f"{len(faults)} disagreements in {checked.total()} claims: {dict(checked)}")
    sys.exit(bool(faults))
