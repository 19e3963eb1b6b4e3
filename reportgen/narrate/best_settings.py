"""The best solution as it stands beside an answer."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from reportgen.core.words import listing
from reportgen.present import text
from reportgen.present.chart_context import PairContext
from reportgen.present.notation import Notation

MOST_ROWS = 10
MOST_ITEMS = 30
SHOWN_DIGITS = 5
MOST_OUTPUTS, OUTPUT_DIGITS = 6, 3


@dataclass(frozen=True)
class BestSettings:
    caption: str
    rows: list[tuple[str, str]]
    json: str  # with every digit, unless fewer were evaluated and found as good
    outputs: str = ""  # what else it gives, as in "stress 160 MPa and sag 2 mm"
    robust: "BestSettings | None" = None  # with the same rows
    objectives: Sequence[tuple[str, str]] = ()  # of a design on a front, which stand above its settings


def of_solution(
    caption: str, notation: Notation, x: Sequence[float | None], by_importance: Sequence[str] = ()
) -> BestSettings:
    contexts = notation.pair["contexts"] or ()
    values = {name: value for name, value in notation.solution(x).items() if name not in contexts}
    if held := [f"{name} = {_printed(notation, name, x)}" for name in contexts]:
        caption += f", for {listing(held)}"
    as_json = json.dumps(values, ensure_ascii=False, indent=None if len(values) > 2 * MOST_ROWS else 2)
    if notation.is_bits and notation.is_numbered:
        bits = "".join(str(int(value or 0)) for value in x)
        fives = [bits[start : start + 5] for start in range(0, len(bits), 5)]
        return BestSettings(caption, [("bits", _cut(fives, " "))], as_json)
    varying = [v["variable"] for v in notation.varying if v["variable"] in values] or list(values)
    shown = set(sorted(varying, key=lambda name: name not in by_importance)[:MOST_ROWS])
    rows = [(name, _printed(notation, name, x)) for name in varying if name in shown]
    more = [(f"and {len(varying) - len(rows):,} more", "")] * (len(varying) > len(rows))
    return BestSettings(caption, rows + more, as_json)


def results_of(context: PairContext, run: int, fitness: float, trial: int | None = None) -> dict[str, float]:
    """What else was measured for a solution. A result is left out if rows that look alike differ in it."""
    if not context.pair["result_names"]:
        return {}
    rows = context.rows(
        f"""SELECT name, min(value) AS value FROM results
        WHERE {context.where} AND run = {run:d} AND fitness = '{fitness!r}'::DOUBLE
          AND trial = {"trial" if trial is None else int(trial)}
        GROUP BY name HAVING min(value) = max(value) ORDER BY min(position)"""
    )
    return {row["name"]: row["value"] for row in rows}


def with_outputs(best: BestSettings, notation: Notation, results: Mapping[str, float]) -> BestSettings:
    """Those with limits come first. A log's results are shown only if the user gave them limits or units."""
    pair = notation.pair
    limited = {limit["output"].casefold() for limit in pair.get("limits") or ()}
    names = [name for name in results if pair["engine"] != "recorded" or limited or notation.unit_of(name)]
    said = (
        f"{name} {notation.measured(name, text.number(results[name], None, OUTPUT_DIGITS))}"
        for name in sorted(names, key=lambda name: name.casefold() not in limited)
    )
    return replace(best, outputs=listing(said, MOST_OUTPUTS))


def with_objectives(best: BestSettings, notation: Notation, values: Sequence[float]) -> BestSettings:
    named = enumerate(zip(notation.pair["objectives"], values, strict=True))
    return replace(best, objectives=[(name, notation.objective(j, value)) for j, (name, value) in named])


def with_robust(best: BestSettings, notation: Notation, x: Sequence[float | None]) -> BestSettings:
    """Its values keep every digit, since those are what was tried."""
    places = {variable["variable"]: variable["position"] - 1 for variable in notation.variables}
    values = ((name, x[places[name]] if name in places else None) for name, _ in best.rows)
    rows = [
        (name, "" if v is None else notation.quantity(name, notation.exact(name, v))) for name, v in values
    ]
    return replace(best, robust=replace(of_solution("Robust settings", notation, x), rows=rows))


def of_order(caption: str, items: Sequence[str]) -> BestSettings:
    return BestSettings(caption, [("order", _cut(items, ", "))], json.dumps(items, ensure_ascii=False))


def _printed(notation: Notation, name: str, x: Sequence[float | None]) -> str:
    variable = notation.variable(name)
    value = x[variable["position"] - 1]
    is_real = variable["kind"] == "real"
    return notation.quantity(
        name, text.number(value, None, SHOWN_DIGITS) if is_real else notation.value(name, value)
    )


def _cut(items: Sequence[str], separator: str) -> str:
    return separator.join([*items[:MOST_ITEMS], *["…"] * (len(items) > MOST_ITEMS)])
