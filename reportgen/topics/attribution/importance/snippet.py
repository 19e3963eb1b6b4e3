"""The suggested search space as code: for a study file, for Optuna, or as a plain dictionary."""

from collections.abc import Sequence

from reportgen.present.notation import Notation
from reportgen.topics.convergence.trials.figures import python_literal as code
from reportgen.warehouse.connection import Row

REMARKS = {
    "narrow": "narrowed",
    "raise": "reaches higher",
    "lower": "reaches lower",
    "fix": "no effect shows",
    "keep": "as tried",
}


def snippet(rows: Sequence[Row], notation: Notation) -> str:
    if notation.pair["engine"] != "recorded":
        return "\n".join(["[problems.variables]", *_study_lines(rows, notation)])
    if notation.pair["tool"] == "Optuna":
        return "\n".join(["params = {}", *(_optuna_line(row, notation) for row in _parents_first(rows))])
    lines = (
        f"    {code(row['variable'])}: {_plain(row, notation)},  # {_remark(row, notation)}" for row in rows
    )
    return "\n".join(["search_space = {", *lines, "}"])


def _values(row: Row, notation: Notation) -> list[object]:
    name, variable = row["variable"], notation.variable(row["variable"])
    if row["choices"] and not variable["choices"]:
        return [int(value) for value in row["choices"]]
    numbers = (
        [variable["choices"].index(c) for c in row["choices"]]
        if row["choices"]
        else [row["low"], row["high"]]
    )
    return [notation.plain(name, number) for number in dict.fromkeys(numbers)]


def _listed(values: Sequence[object]) -> str:
    return f"[{', '.join(map(code, values))}]"


def _remark(row: Row, notation: Notation) -> str:
    is_log = bool(notation.variable(row["variable"])["log_scaled"] and row["low"] != row["high"])
    return REMARKS[row["action"]] + ", on a logarithmic scale" * is_log


def _plain(row: Row, notation: Notation) -> str:
    values = _values(row, notation)
    return _listed(values) if row["choices"] or len(values) == 1 else f"({values[0]!r}, {values[1]!r})"


def _parents_first(rows: Sequence[Row]) -> list[Row]:
    parents = {row["variable"]: row["parent"] for row in rows}

    def depth(name: str | None) -> int:
        return 0 if name is None else 1 + depth(parents.get(name))

    return sorted(rows, key=lambda row: depth(row["variable"]))


def _optuna_line(row: Row, notation: Notation) -> str:
    name, values, variable = code(row["variable"]), _values(row, notation), notation.variable(row["variable"])
    if len(values) == 1:
        call = code(values[0])
    elif row["choices"]:
        call = f"trial.suggest_categorical({name}, {_listed(values)})"
    else:
        kind, log = "float" if variable["kind"] == "real" else "int", ", log=True" * variable["log_scaled"]
        call = f"trial.suggest_{kind}({name}, {values[0]!r}, {values[1]!r}{log})"
    line = f"params[{name}] = {call}  # {REMARKS[row['action']]}"
    if row["parent"] is None:
        return line
    applying = [notation.plain(row["parent"], value) for value in row["parent_values"]]
    return f"if params.get({code(row['parent'])}) in {_listed(applying)}:\n    {line}"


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
        if row["choices"]:
            written = [str(value).lower() if isinstance(value, bool) else code(value) for value in values]
            fields = [f"choices = [{', '.join(written)}]"]
        else:
            fields = ['kind = "integer"'] * (variable["kind"] != "real") + [
                f"bounds = {_listed([values[0], values[-1]])}"
            ]
        fields += ["log = true"] * variable["log_scaled"] + [f"unit = {code(variable['unit'])}"] * bool(
            variable["unit"]
        )
        lines.append(f"{code(name)} = {{ {', '.join(fields)} }}  # {REMARKS[row['action']]}")
    return lines
