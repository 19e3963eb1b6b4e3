"""What holds the best solution, and what can be traded."""

import re

import numpy as np

from claims.claim import Checks, claim, equal, near
from claims.pages import PairPage
from claims.printed import NUMBER, last_place, value


def _solutions(page: PairPage, order: str, limit: str = "") -> list[dict]:
    return page.rows(
        f"""SELECT run, generation, x, constraints, coalesce(violation, 0) AS violation FROM solutions
        WHERE {page.where} AND fitness IS NOT NULL ORDER BY {order} {limit}"""
    )


@claim(PairPage, "limits")
def slacks(page: PairPage) -> Checks:
    """Slacks are those of the best recorded solution, and the table prints them."""
    for f in page.findings("limits"):
        (best,) = _solutions(
            page, f"coalesce(violation, 0), {page.sign} * fitness, run, generation", "LIMIT 1"
        )
        yield equal("that no solution is feasible", f.kind == "infeasible", best["violation"] > 0)
        rows = [row for table in page.tables("Slack") for row in table]
        printed = {row["Limit"]: said[0] for row in rows if (said := re.findall(NUMBER, row["Slack"]))}
        for limit in (*f.named, *f.loose):
            name, slack = limit["name"], limit["slack"]
            if limit["kind"] != "constraint":
                bound = page.variables[limit["index"]][limit["kind"].replace(" ", "_")]
                if bound is not None:
                    yield near(f"the slack of {name}", slack, abs(best["x"][limit["index"]] - bound), 1e-9)
            elif best["constraints"] and slack is not None:
                if not f.is_fitted:  # else it is a mean of calls that are not stored
                    yield near(f"the slack of {name}", slack, -best["constraints"][limit["index"]], 1e-6)
                if f.polished:
                    slack = 0 if limit["price"] is not None else limit["polished_slack"]
                if name in printed:
                    yield near(
                        f"the printed slack of {name}", value(printed[name]), slack, last_place(printed[name])
                    )
        if f.kind == "infeasible" and best["constraints"]:
            broken = np.flatnonzero(np.array(best["constraints"], float) > 0).tolist()
            yield equal("the broken constraints", [limit["index"] for limit in f.named], broken)
        if f.has_saving:
            savings = [row["gain"] for row in page.chart("prices")]
            yield near("the greatest saving", f.named[0]["saving"], max(savings), 1e-4 * max(savings))
        for said in re.findall(rf"Relaxing .*? by ({NUMBER}).*? by about \D?({NUMBER})", page.text)[-1:]:
            for printed, key in zip(said, ("step", "saving"), strict=True):
                printed = printed.rstrip(",")
                yield near(f"the printed {key}", value(printed), f.named[0][key], last_place(printed))


@claim(PairPage, "limits")
def limits_in_units(page: PairPage) -> Checks:
    """A limit on an output is printed as it was stated, with its own step and saving."""
    stated = {limit["name"]: limit for limit in page.pair.get("limits") or ()}
    for f in page.findings("limits"):
        for limit in (each for each in f.named if each["name"] in stated and each["saving"]):
            own = stated[limit["name"]]
            said = (
                rf"{re.escape(own['output'])} is at its (?:lower )?limit of \D?({NUMBER})[^;]*; \D?({NUMBER})"
            )
            for bound, step, saving in re.findall(rf"{said}.*? would \D*({NUMBER})", page.text):
                yield equal(f"the limit on {own['output']}", value(bound), own["value"])
                yield equal("its step", value(step), limit["step"])
                yield near("its saving", value(saving), limit["saving"], last_place(saving))


@claim(PairPage, "hurdle")
def longest_broken(page: PairPage) -> Checks:
    """Counted in each generation's least infeasible solution so far."""
    for f in page.findings("hurdle") if not page.pair["by_trial"] else ():
        rows = page.rows(
            f"""SELECT constraints FROM (
              SELECT arg_min(own, least) OVER so_far AS constraints, min(least) OVER so_far AS violation
              FROM (SELECT run, generation, arg_min(constraints, violation) AS own, min(violation) AS least
                FROM solutions WHERE {page.where} AND fitness IS NOT NULL GROUP BY ALL)
              WINDOW so_far AS (PARTITION BY run ORDER BY generation))
            WHERE violation > 0"""
        )
        lengths = (np.array([row["constraints"] for row in rows], float) > 0).sum(axis=0)
        names = [row["name"] for row in page.stored("limits", "kind = 'constraint' ORDER BY position")]
        longest = [name for name, n in zip(names, lengths, strict=True) if n >= 0.9 * lengths.max()]
        yield equal("the constraints that were broken longest", f.constraints, longest)


@claim(PairPage, "trade_off")
def combinations(page: PairPage) -> Checks:
    for f in page.findings("trade_off"):
        best = dict(zip(page.names, page.final_x[page.finals.argmin()], strict=True))
        for combination in f.combinations:
            values = np.array([best[name] for name in combination["variables"]])
            weights = np.array(combination["weights"])
            true = np.prod(values**weights) if f.is_log else values @ weights
            yield near(f"the combination of {combination['variables']}", combination["value"], true, 1e-9)
        for row in page.stored("refitted_leeway") if f.kind == "confirmed" else ():
            if row["variable"] == f.leader:
                margin = 0.02 * (f.high - f.low)
                covers = row["low"] - margin <= f.low and f.high <= row["high"] + margin
                yield covers, f"{f.leader} goes from {f.low} to {f.high}, beyond its refitted leeway"
