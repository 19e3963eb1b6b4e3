"""What differs in how a pair was made in two reports."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

from reportgen.core.privacy import without_places
from reportgen.present.text import exact
from reportgen.topics.study.states import PairState
from reportgen.warehouse.connection import Row

_SHAPE = ("kind", "engine", "population", "planned_generations", "seed")


def causes(old: PairState, new: PairState) -> Iterator[Row]:
    was, now = old.pair, new.pair
    is_recorded = "recorded" in (was["engine"], now["engine"])
    of_runs = [] if is_recorded else list(_unlike("setting", _search(was), _search(now)))
    of_problem = list(_unlike("setting", _options(was, "problem"), _options(now, "problem")))
    of_problem += _unlike("range", _ranges(old), _ranges(new))
    yield from (*of_runs, *of_problem)
    yield from _unlike("runs", {None: was["runs"]}, {None: now["runs"]})
    if is_recorded:
        yield from _unlike("evaluations", {None: was["evaluations"]}, {None: now["evaluations"]})
        if was["evaluations"] == now["evaluations"] and old.runs != new.runs:
            yield {"kind": "log"}
    elif was["problem_key"] != now["problem_key"]:
        if not of_problem:  # else the one digest cannot tell
            yield {"kind": "objective"}
    elif (
        was["trajectory_key"] != now["trajectory_key"]
        and "code" in _options(now, "algorithm")
        and all(row["name"] == "code" for row in of_runs)
    ):
        yield {"kind": "code"}
    for kind, before, after in (
        ("setting", _options(was, "analysis"), _options(now, "analysis")),
        ("version", was["versions"] or {}, now["versions"] or {}),
    ):
        yield from _unlike(kind, *({k: own[k] for k in before if k in after} for own in (before, after)))


def _options(pair: Row, part: str) -> Row:
    return dict((pair["settings"] or {}).get(part) or {})


def _search(pair: Row) -> Row:
    return {key.removeprefix("planned_"): pair[key] for key in _SHAPE} | _options(pair, "algorithm")


def _ranges(state: PairState) -> Row:
    """Only those that were stated: a log's choices are merely those that it has tried so far."""
    found = {}
    for row in state.variables:
        if row["lower_bound"] is not None and row["upper_bound"] is not None and not row["choices"]:
            scale = " (logarithmic)" if row["log_scaled"] else ""
            found[row["variable"]] = f"{exact(row['lower_bound'])} to {exact(row['upper_bound'])}{scale}"
        elif row["choices"] and state.pair["engine"] != "recorded":
            found[row["variable"]] = ", ".join(row["choices"])
        else:
            found[row["variable"]] = ""
    return found


def _unlike(kind: str, before: Mapping[Any, Any], after: Mapping[Any, Any]) -> Iterator[Row]:
    for name in {**before, **after}:
        old, new = before.get(name), after.get(name)
        if old != new and "" not in (old, new):
            yield {"kind": kind, "name": name, "before": _text(old), "after": _text(new)}


def _text(value: Any) -> str | None:
    if value is None:
        return None
    return without_places(value if isinstance(value, str) else json.dumps(value, ensure_ascii=False))
