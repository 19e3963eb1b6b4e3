"""Stored results as fingerprints, by table and by the findings' `topic` column."""

import math
from collections import defaultdict

import numpy as np

from reportgen.core.names import digest

PRECISION = 1e-5
# The SVR stops within 1e-3 of its optimum, at a point that the processor's rounding of the fitness decides.
# Its correlation with the loadings inherits that.
LOOSER = {("loadings", "probe"): 1e-3, ("correlations", "pearson"): 1e-3, ("correlations", "pearson_p"): 1e-3}
# These intervals are drawn from a singular covariance, which magnifies the last digits of a library's sums.
LOOSER |= {(table, end): 1e-3 for table in ("effects", "importance") for end in ("low", "high")}
# Of the warehouse's own tables, only what topics fill in is a result.
PARTLY_PINNED = {
    "pairs": "algorithm, problem, evaluations, failed_evaluations, extra_budget, tolerance",
    "variables": "algorithm, problem, variable, constant",
}
FINDINGS = "(FROM findings UNION ALL BY NAME FROM problem_findings)"


def _leaves(value):
    if isinstance(value, dict | list | tuple):
        yield len(value)
        for item in sorted(value.items()) if isinstance(value, dict) else value:
            yield from _leaves(item)
    else:
        yield value


def _is_fraction(leaf):
    return isinstance(leaf, float) and math.isfinite(leaf)


def fingerprint(values):
    """A digest of all that is not a fraction, and sums of the fractions, whose last digits may vary."""
    leaves = list(_leaves(values))
    exact = digest(["fraction" if _is_fraction(leaf) else repr(leaf) for leaf in leaves])[:8]
    numbers = np.arcsinh([leaf for leaf in leaves if _is_fraction(leaf)])
    shifted = np.abs(numbers + 1)
    sums = [np.abs(numbers).sum(), shifted.sum(), shifted @ (np.arange(len(numbers)) % 7)]
    return [exact, *(float(f"{s:.8g}") for s in sums if len(numbers))]


def _by_column(rows):
    columns = defaultdict(list)
    for row in rows:
        for name, value in row.items():
            columns[name].append(value)
    return {"rows": len(rows), "columns": {name: fingerprint(values) for name, values in columns.items()}}


def of_table(report, name):
    return _by_column(report.rows(f"SELECT {PARTLY_PINNED.get(name, '*')} FROM {name} ORDER BY ALL"))


def of_findings(report, topic):
    rows = report.rows(
        f"SELECT * EXCLUDE (position, topic) FROM {FINDINGS} WHERE topic = '{topic}' "
        "ORDER BY problem, algorithm, position"
    )
    return _by_column([{f"facts.{k}": v for k, v in row.pop("facts").items()} | row for row in rows])


def empty(results):
    return [name for name, result in results.items() if not result["rows"]]


def _difference(name, old, new):
    def is_same(column):
        a, b = old["columns"].get(column), new["columns"].get(column)
        precision = LOOSER.get((name, column), PRECISION)
        return a and b and a[0] == b[0] and np.allclose(a[1:], b[1:], rtol=precision)

    if old["rows"] != new["rows"]:
        return f"{old['rows']} rows became {new['rows']}"
    columns = [column for column in old["columns"] | new["columns"] if not is_same(column)]
    return f"changed in {', '.join(columns)}" if columns else None


def differences(pinned, now):
    """How each table, or kind of finding, differs from its pin."""
    found = {
        name: _difference(name, old, now[name]) if name in now else "gone" for name, old in pinned.items()
    }
    return {name: how for name, how in found.items() if how} | {
        n: "not pinned" for n in now if n not in pinned
    }
