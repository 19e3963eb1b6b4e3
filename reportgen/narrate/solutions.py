"""The solutions behind a page's dots and table rows, which their queries give in the column `x`."""

import math
from typing import Any

from reportgen.present import text
from reportgen.present.notation import Notation
from reportgen.warehouse.connection import Row

MOST_EXACT = 40_000  # values on a page; more keep only the five digits that a card shows


def holds_solutions(rows: list[Row]) -> bool:
    """In some figures `x` is a plain coordinate."""
    return any(isinstance(row.get("x"), list) for row in rows)


def labelled(notation: Notation, x: list[float | None] | None) -> Row:
    """By each variable's title: a choice's label, or a number with every digit."""
    values = zip(notation.variables, x or [None] * len(notation.variables), strict=True)
    return {_title(variable): _value(variable, value) for variable, value in values}


def _title(variable: Row) -> str:
    """As `Notation.titled`, whose search by name is too slow for every cell of a long log."""
    return f"{variable['variable']} ({variable['unit']})" if variable["unit"] else str(variable["variable"])


def _value(variable: Row, value: float | None) -> Any:
    if value is None or variable["kind"] == "real":
        return value
    return variable["choices"][int(value)] if variable["choices"] else round(value)


def expanded(notation: Notation, row: Row) -> Row:
    """With a column for each objective and variable. One named like another column says what it is."""
    own = {name: value for name, value in row.items() if name not in ("x", "objectives")}
    goals = zip(notation.pair["objectives"] or (), row.get("objectives") or (), strict=False)
    for kind, more in (("objective", dict(goals)), ("variable", labelled(notation, row["x"]))):
        own |= {f"{name} ({kind})" if name in own else name: value for name, value in more.items()}
    return own


class Solutions:
    """Each is held once, however many dots and rows show it. A card is one trial of a solution."""

    def __init__(self) -> None:
        self.offer: dict[str, Any] | None = None  # the designs that a reader may choose from
        self._objectives: list[str] = []
        self._titles: dict[str, None] = {}
        self._values: dict[tuple[Any, ...], int] = {}
        self._cards: dict[tuple[Any, ...], int] = {}
        self._seen: dict[tuple[Any, ...], int] = {}  # several figures show the same trials

    def card(self, notation: Notation, row: Row, shows_gap: bool = False) -> int | None:
        self._objectives = notation.pair["objectives"] or []
        if row["x"] is None:
            return None
        trial = (*map(row.get, ("algorithm", "problem", "run", "trial", "fitness")), shows_gap)
        key = (trial, tuple(row["x"]), tuple(row.get("objectives") or ()))
        if key not in self._seen:
            self._seen[key] = self._new_card(notation, row, shows_gap)
        return self._seen[key]

    def _new_card(self, notation: Notation, row: Row, shows_gap: bool) -> int:
        # The whole page shares the solutions, so a bad value must not join them.
        if not all(value is None or math.isfinite(value) for value in row["x"]):
            raise ValueError("A solution holds a value that is not finite.")
        values = labelled(notation, row["x"])
        self._titles |= dict.fromkeys(values)
        solution = self._values.setdefault(tuple(map(values.get, self._titles)), len(self._values))
        card = (solution, _name(notation, row), _results(notation, row, shows_gap))
        return self._cards.setdefault(card, len(self._cards))

    def for_page(self) -> dict[str, Any]:
        values: list[Any] = list(self._values)
        if len(values) * len(self._titles) > MOST_EXACT:
            values = [[float(f"{v:.5g}") if isinstance(v, float) else v for v in x] for x in values]
        titles = {"objectives": self._objectives, "variables": list(self._titles)}
        return titles | {"values": values, "cards": list(self._cards), "offer": self.offer}


def _name(notation: Notation, row: Row) -> str:
    run, trial = row.get("run"), row.get("trial")
    if trial is not None and notation.pair["by_trial"]:
        name = notation.trial(run, trial) if run is not None else f"trial {trial}"
    else:
        name = f"run {run}" if run is not None and notation.pair["runs"] > 1 else ""
    return ", ".join(filter(None, [row.get("algorithm"), name]))


def _results(notation: Notation, row: Row, shows_gap: bool) -> tuple[tuple[str, str], ...]:
    if row.get("objectives"):
        goals = enumerate(zip(notation.pair["objectives"], row["objectives"], strict=True))
        return tuple((name, notation.objective(index, value)) for index, (name, value) in goals)
    if (fitness := row.get("fitness")) is None:
        return ()
    if shows_gap:
        return (("gap to the optimum", text.no_better(fitness, False)),)
    return ((notation.pair["fitness_name"], notation.fitness(fitness)),)
