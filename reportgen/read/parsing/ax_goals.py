"""Ax's objectives and outcome constraints, each of which is a weighted sum of metrics."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from reportgen.core.errors import InputError
from reportgen.read.phrases import number_label

_NUMBER = r"(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"


@dataclass(frozen=True)
class Sum:
    name: str
    weights: Mapping[str, float]
    offset: float = 0.0

    def of(self, means: Mapping[str, float]) -> float:
        return sum(weight * means[metric] for metric, weight in self.weights.items()) + self.offset


def objectives_of(objective: Any, metrics: Sequence[str], source: str) -> list[tuple[Sum, bool]]:
    """Each with whether it is maximised."""
    if "expression" in objective:
        return [_maximised(weights) for weights in _parsed(objective["expression"], metrics, source)]
    if "objectives" in objective:
        return [found for each in objective["objectives"] for found in objectives_of(each, metrics, source)]
    weights = _weights(objective)
    if objective["__type"] == "MultiObjective":  # before Ax 0.2, each metric held its own direction
        ways = [each.get("lower_is_better") for each in objective["metrics"]]
        return [
            (Sum(name, {name: 1.0}), not (objective["minimize"] if lower is None else lower))
            for name, lower in zip(weights, ways, strict=True)
        ]
    return [(Sum(_written(weights), weights), not objective["minimize"])]


def constraints_of(constraints: Any, status_quo: Mapping[str, float]) -> tuple[list[Sum], list[str]]:
    """Those that can be judged, which are met at or below 0, and notes on the others."""
    found, notes = [], []
    for constraint in constraints:
        weights, bound = _weights(constraint), float(constraint["bound"])
        name = _written(weights)
        if constraint["relative"]:
            if not status_quo.keys() >= weights.keys():
                notes.append(f'The limit on "{name}" was not used, since its status quo was never measured.')
                continue
            usual = Sum(name, weights).of(status_quo)
            bound = usual + abs(usual) * bound / 100
        sign, words = {"LEQ": (1, "at most"), "GEQ": (-1, "at least")}[constraint["op"]["name"]]
        signed = {metric: sign * weight for metric, weight in weights.items()}
        found.append(Sum(f"{name} {words} {bound:.6g}", signed, -sign * bound))
    return found, notes


def _weights(stated: Any) -> dict[str, float]:
    if "metrics" not in stated:
        return {stated["metric"]["name"]: 1.0}
    return {each["name"]: float(w) for each, w in zip(stated["metrics"], stated["weights"], strict=True)}


def _written(weights: Mapping[str, float]) -> str:
    terms = ({1.0: "", -1.0: "-"}.get(w, f"{number_label(w)} * ") + name for name, w in weights.items())
    return " + ".join(terms).replace("+ -", "- ")


def _maximised(weights: Mapping[str, float]) -> tuple[Sum, bool]:
    """Ax maximises "-loss", which is to minimise loss."""
    maximise = max(weights.values()) > 0
    weights = {name: weight if maximise else -weight for name, weight in weights.items()}
    return Sum(_written(weights), weights), maximise


def _parsed(expression: str, metrics: Sequence[str], source: str) -> list[dict[str, float]]:
    """The weights in "2*hits - cost, -mass". A metric's name may itself hold signs, spaces and commas."""
    known = "|".join([*map(re.escape, sorted(metrics, key=len, reverse=True)), r"[^\W\d]\w*"])
    term = re.compile(
        rf"\s*([-+]?)\s*(?:({_NUMBER})\s*\*\s*)?({known})(?:\s*\*\s*({_NUMBER}))?\s*(,|$|(?=[-+]))"
    )
    parts: list[dict[str, float]] = [{}]
    end = 0
    while end < len(expression) and (found := term.match(expression, end)):
        sign, before, name, after, comma = found.groups()
        parts[-1][name] = parts[-1].get(name, 0) + float(f"{sign}{before or 1}") * float(after or 1)
        parts += [{}] if comma else []
        end = found.end()
    if end < len(expression) or not parts[-1]:
        raise InputError(
            f"{source}: the objective {expression[:80]!r} is not a plain sum of weighted metrics. Save Ax's "
            "table of trials as CSV, with a column for the objective."
        )
    return parts
