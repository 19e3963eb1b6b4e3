"""The next space as code, for the tools with which the tests run it."""

import ast
import re
from collections.abc import Iterator, Sequence

from reportgen.present.notation import Notation
from reportgen.topics.convergence.trials.figures import python_literal as code
from reportgen.warehouse.connection import Row

REMARKS = {
    "narrow": "narrowed",
    "raise": "reaches higher",
    "lower": "reaches lower",
    "fix": "one value is left",
    "keep": "as before",
}
MOST_GRIDS = 24
_OBJECT = re.compile(r"(?s)[\w.]+\(.*\)|<.*>")  # as Python prints one
_CONTAINER = re.compile(r"(?s)[(\[{].*[)\]}]")


def snippet(rows: Sequence[Row], notation: Notation) -> tuple[str, str] | None:
    """What it is for, and the code. None if no code would mean the same."""
    if notation.pair["engine"] != "recorded":
        return "study", "\n".join(["[problems.variables]", *_study_lines(rows, notation)])
    rows = _parents_first(rows)
    if any(_OBJECT.fullmatch(choice) for row in rows for choice in row["choices"] or ()):
        return None  # the log holds only how the object prints
    if notation.pair["tool"] == "Optuna":
        return "Optuna", "\n".join(["params = {}", *(_optuna_line(row, notation) for row in rows)])
    if notation.pair["tool"] == "scikit-learn" and len(grids := _grids(rows, notation)) <= MOST_GRIDS:
        return "scikit-learn", _sklearn(grids, notation)
    return None


def numbers(row: Row, notation: Notation) -> list[float]:
    """Its listed values, with a choice as its index, or else its two ends."""
    variable = notation.variable(row["variable"])
    labels = variable["choices"] if row["low"] is None else None
    if row["choices"]:
        return [labels.index(choice) if labels else int(choice) for choice in row["choices"]]
    return [row["low"], row["high"]]


def _value(name: str, number: float, notation: Notation) -> object:
    """Layer sizes such as (50, 50) are a tuple."""
    value = notation.plain(name, number)
    if notation.pair["engine"] == "recorded" and isinstance(value, str) and _CONTAINER.fullmatch(value):
        try:
            value = ast.literal_eval(value)
        except (ValueError, SyntaxError, TypeError):
            return value
    # A table may hold a tuple as a list. scikit-learn takes a tuple for a list, but not always the reverse.
    return tuple(value) if isinstance(value, list) and notation.pair["tool"] == "scikit-learn" else value


def _values(row: Row, notation: Notation) -> list[object]:
    return [_value(row["variable"], number, notation) for number in numbers(row, notation)]


def _listed(values: Sequence[object]) -> str:
    return f"[{', '.join(map(code, values))}]"


def _parents_first(rows: Sequence[Row]) -> list[Row]:
    parents = {row["variable"]: row["parent"] for row in rows}

    def depth(name: str | None) -> int:
        return 0 if name is None else 1 + depth(parents.get(name))

    return sorted(rows, key=lambda row: depth(row["variable"]))


def _optuna_line(row: Row, notation: Notation) -> str:
    name, values, variable = code(row["variable"]), _values(row, notation), notation.variable(row["variable"])
    if row["choices"]:
        call = f"suggest_categorical({name}, {_listed(values)})"
    else:
        kind, step = "float" if variable["kind"] == "real" else "int", variable["step"]
        # Optuna takes a step or a logarithmic scale, and not both.
        more = (
            f", step={notation.plain(row['variable'], step)!r}"
            if step
            else ", log=True" * variable["log_scaled"]
        )
        call = f"suggest_{kind}({name}, {values[0]!r}, {values[1]!r}{more})"
    line = f"params[{name}] = trial.{call}  # {REMARKS[row['action']]}"
    if row["parent"] is None:
        return line
    applying = [_value(row["parent"], value, notation) for value in row["parent_values"]]
    parent = code(row["parent"])
    is_set = f"{parent} in params and " * (None in applying)
    return f"if {is_set}params.get({parent}) in {_listed(applying)}:\n    {line}"


def _grids(rows: Sequence[Row], notation: Notation) -> list[list[Row]]:
    """scikit-learn has no conditions, but takes a list of spaces: here one for each value of a parent."""
    parents = {row["parent"] for row in rows}
    grids: list[tuple[list[Row], dict[str, float]]] = [([], {})]
    for row in rows:
        grown = []
        for held, fixed in grids[: MOST_GRIDS + 1]:
            if row["parent"] is not None and fixed.get(row["parent"]) not in row["parent_values"]:
                grown.append((held, fixed))
            elif row["variable"] in parents:
                grown += [
                    ([*held, one], fixed | {row["variable"]: n}) for n, one in _each(row, rows, notation)
                ]
            else:
                grown.append(([*held, row], fixed))
        grids = grown
    return [held for held, _ in grids]


def _each(row: Row, rows: Sequence[Row], notation: Notation) -> Iterator[tuple[float, Row]]:
    values = numbers(row, notation)
    if row["choices"]:
        yield from ((n, row | {"choices": [label]}) for n, label in zip(values, row["choices"], strict=True))
        return
    switching = {n for child in rows if child["parent"] == row["variable"] for n in child["parent_values"]}
    for n in sorted({*values, *(n for n in switching if values[0] <= n <= values[1])}):
        yield n, row | {"low": n, "high": n}


def _distribution(row: Row, notation: Notation) -> str:
    """To scikit-learn any list or tuple is a set of values, so a range has to be a distribution."""
    values, variable = _values(row, notation), notation.variable(row["variable"])
    if row["choices"] or row["low"] == row["high"]:
        return _listed(values if row["choices"] else values[:1])
    if variable["kind"] != "real":
        return f"stats.randint({values[0]}, {values[1]} + 1)"
    if variable["log_scaled"]:
        return f"stats.loguniform({values[0]!r}, {values[1]!r})"
    return f"stats.uniform(loc={values[0]!r}, scale={row['high'] - row['low']:.12g})"


def _sklearn(grids: Sequence[Sequence[Row]], notation: Notation) -> str:
    def entries(rows: Sequence[Row], indent: str) -> list[str]:
        return [
            f"{indent}{code(row['variable'])}: {_distribution(row, notation)},  # {REMARKS[row['action']]}"
            for row in rows
        ]

    lines = ["param_distributions = {", *entries(grids[0], " " * 4), "}"]
    if len(grids) > 1:
        inner = (line for rows in grids for line in ("    {", *entries(rows, " " * 8), "    },"))
        lines = ["param_distributions = [", *inner, "]"]
    return "\n".join(["from scipy import stats", "", *lines])


def _study_lines(rows: Sequence[Row], notation: Notation) -> list[str]:
    """Every variable, in its place, since the objective takes them by position."""
    suggested, lines = {row["variable"]: row for row in rows}, []
    for variable in notation.variables:
        name = variable["variable"]
        unchanged = {
            "low": variable["lower_bound"],
            "high": variable["upper_bound"],
            "choices": variable["choices"],
        }
        row = suggested.get(name) or unchanged | {"variable": name, "action": "keep"}
        values = _values(row, notation)
        if variable["choices"]:
            written = [str(value).lower() if isinstance(value, bool) else code(value) for value in values]
            fields = [f"choices = [{', '.join(written)}]"]
        elif variable["kind"] == "binary" and values[0] != values[-1]:
            fields = ['kind = "binary"']
        else:
            fields = ['kind = "integer"'] * (variable["kind"] != "real")
            fields.append(f"bounds = {_listed([values[0], values[-1]])}")
        fields += ["log = true"] * variable["log_scaled"]
        fields += [f"unit = {code(variable['unit'])}"] * bool(variable["unit"])
        if variation := variable["variation"]:
            fields.append(f"variation = {code(variation) if '%' in variation else variation}")
        lines.append(f"{code(name)} = {{ {', '.join(fields)} }}  # {REMARKS[row['action']]}")
    return lines
