"""What is said of a front's designs, against the designs that its page lists."""

from types import SimpleNamespace

import numpy as np

from claims.claim import Checks, claim, equal
from claims.pages import PairPage

EXACT = 1e-6  # of a column's extent, where a rule is given with no tolerance


def listed(page: PairPage) -> SimpleNamespace:
    """The front's designs as columns by name, with each one's extent."""
    rows = page.rows(
        f"""SELECT x, objectives, constraints FROM (FROM shortlist WHERE {page.where} AND on_front)
        LEFT JOIN (SELECT run, x, last(constraints) AS constraints FROM solutions WHERE {page.feasible}
          GROUP BY ALL) USING (run, x)"""
    ) or page.stored("joint_front")
    values = np.array([row["objectives"] for row in rows], float)
    columns = dict(zip(page.pair["objectives"], values.T, strict=True))
    columns |= zip(page.names, np.array([row["x"] for row in rows], float).T, strict=True)
    extents = {name: np.abs(np.nan_to_num(column)).max() for name, column in columns.items()}
    for own in page.variables:
        if None not in (own["lower_bound"], own["upper_bound"]):
            extents[own["variable"]] = own["upper_bound"] - own["lower_bound"]
    constraints = [row.get("constraints") for row in rows]
    return SimpleNamespace(values=values, columns=columns, extents=extents, constraints=constraints)


def breaking(statement: dict, designs: SimpleNamespace) -> np.ndarray:
    """Which designs it is false of."""
    kind, names, within = statement["kind"], statement["names"], statement["within"]
    if kind == "constraint":
        slack = np.array([own[statement["constraint"]] if own else np.nan for own in designs.constraints])
        return ~(np.abs(slack) <= (within or 1e-3))
    a, b = (*statement["coefficients"], None)[:2]
    y, room = designs.columns[names[0]], within or 2 * EXACT * designs.extents[names[0]]
    if kind in ("constant", "bound") and b is not None:
        return ~((a <= y) & (y <= b))
    if kind in ("constant", "bound"):
        return ~np.all([np.abs(designs.columns[name] - a) <= room for name in names], axis=0)
    z = designs.columns[names[1]]
    with np.errstate(all="ignore"):
        given = a + b * z if kind == "linear" else a * z ** (b or 1)
        errors = np.abs(y - given)
        return ~(errors / np.abs(given) <= (within or EXACT) if statement["is_relative"] else errors <= room)


def rule_checks(f: SimpleNamespace, designs: SimpleNamespace) -> Checks:
    first = designs.values[:, 0]
    inside = ((first >= f.low) | (f.kind in ("whole", "start"))) & (
        (first <= f.high) | (f.kind in ("whole", "end"))
    )
    yield equal("the designs on a stretch", f.designs, int(inside.sum()))
    for statement in f.statements:
        misses = int(breaking(statement, designs)[inside].sum())
        yield equal(f"the designs that break the rule on {statement['names']}", statement["misses"], misses)


@claim(PairPage, "stretch")
def rules_in_the_listed_designs(page: PairPage) -> Checks:
    for f in page.findings("stretch"):
        yield from rule_checks(f, listed(page))
        for statement in f.statements if 'id="rules"' in page.source else ():
            count = f"in {f.designs - statement['misses']:,} of {f.designs:,} designs"
            yield not statement["misses"] or count in page.text, f"the page does not say {count}"


@claim(PairPage, "jump")
def jumps(page: PairPage) -> Checks:
    for f in page.findings("jump"):
        designs, (low, high) = listed(page), sorted((f.before[f.objective], f.after[f.objective]))
        along = designs.values[:, f.objective]
        if f.kind == "gap":
            yield equal("the designs inside a gap", 0, int(((low < along) & (along < high)).sum()))
        for side in ("before", "after"):
            is_there = (designs.values == getattr(f, side)).all(axis=1)
            yield is_there.any(), f"the design {side} a jump is not listed"
            for change in (change for change in f.changes if change["kind"] != "limit"):
                values = designs.columns[change["name"]][is_there]
                yield change[side] in values, f"{change['name']} is not {change[side]} {side} a jump"


@claim(PairPage, "trend")
def trends(page: PairPage) -> Checks:
    """Pair by pair."""
    for f in page.findings("trend"):
        designs, shares = listed(page), []
        first = designs.values[:, 0]
        for name in f.variables:
            own = designs.columns[name] * (1 if name in f.rising else -1)
            signs = (np.sign(first - first[row]) * np.sign(own - own[row]) for row in range(len(own)))
            agree, differ = np.sum([((each > 0).sum(), (each < 0).sum()) for each in signs], axis=0)
            shares.append(agree / (agree + differ))
        yield abs(min(shares) - f.share) < 1e-9, f"{min(shares)} of the pairs agree, and not {f.share}"
        yield equal("whether a trend has exceptions", f.kind == "mostly", min(shares) < 1)


@claim(PairPage, "drivers")
def drivers(page: PairPage) -> Checks:
    """The strongest one goes the stated way in the designs themselves, with no model."""
    for f in (f for f in page.findings("drivers") if f.tendencies[0] != "varies"):
        j, k = page.names.index(f.variables[0]) + 1, page.pair["objectives"].index(f.objective) + 1
        source = {
            "front": f"shortlist WHERE {page.where} AND on_front",
            "correlated": f"shortlist WHERE {page.where} AND on_front",
            "design": f"solutions WHERE {page.feasible}",
            "search": f"""solutions WHERE {page.feasible} QUALIFY
              rank() OVER (PARTITION BY run ORDER BY generation) <= {max(40, 400 // len(page.runs))}""",
        }[f.kind]
        (row,) = page.rows(
            f"""SELECT corr(one, other) AS r FROM (SELECT rank() OVER (ORDER BY x) AS one,
              rank() OVER (ORDER BY y) AS other FROM (SELECT x[{j}] AS x, objectives[{k}] AS y FROM {source})
              WHERE x IS NOT NULL)"""
        )
        yield equal(
            f"how {f.objective} goes with {f.variables[0]}",
            f.tendencies[0],
            "rises" if row["r"] > 0 else "falls",
        )
