"""The best solution as it stands beside an answer."""

import json
from collections.abc import Sequence
from dataclasses import dataclass

from reportgen.core.words import listing
from reportgen.present import text
from reportgen.present.notation import Notation

MOST_ROWS = 10
MOST_ITEMS = 30
SHOWN_DIGITS = 5


@dataclass(frozen=True)
class BestSettings:
    caption: str
    rows: list[tuple[str, str]]
    json: str  # with every digit, unless fewer were evaluated and found as good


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
