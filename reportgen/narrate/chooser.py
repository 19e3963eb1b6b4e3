"""The designs among which a page's reader chooses, as its script takes them and as tables."""

import functools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from reportgen.core.arrays import Floats
from reportgen.narrate.exhibits import Table
from reportgen.numerics.fronts import evenly
from reportgen.present import text
from reportgen.present.chart_context import ChartContext
from reportgen.present.notation import Notation
from reportgen.present.precision import digits_for_range
from reportgen.topics.solution.shortlist.catalogue import Catalogue
from reportgen.topics.solution.shortlist.compute import Offer
from reportgen.topics.solution.shortlist.selection import REACHES, Reach, select
from reportgen.warehouse.connection import Row

FEW_DESIGNS = 7
FEW_COLUMNS = 9


@dataclass(frozen=True)
class Column:
    name: str
    unit: str
    role: str  # objective, result, variable or algorithm
    digits: int
    sign: int = 0  # of an objective: it turns a value into a cost
    labels: Sequence[str] | None = None  # of a choice, whose value is an index into them
    values: Sequence[Any] | None = None  # what a program calls those
    is_shown: bool = True
    is_copied: bool = False

    @property
    def title(self) -> str:
        return f"{self.name} ({self.unit})" if self.unit else self.name

    def printed(self, value: float | None) -> str:
        if value is None:
            return "–"
        if self.labels:
            return self.labels[int(value)]
        if self.sign:
            return text.no_better(value, self.sign < 0, None, self.digits)
        return text.fixed(value, 0) if value.is_integer() else text.number(value, None, self.digits)


class Chooser:
    """Of one pair, or of a problem's rivals together. It holds at most `room` values."""

    def __init__(self, context: ChartContext, room: int) -> None:
        self._context, self._notation, self._pair = context, context.notation, context.pair
        rows = context.rows(f"FROM shortlist WHERE {context.where} ORDER BY algorithm, position")
        self.algorithms = list(dict.fromkeys(row["algorithm"] for row in rows))
        self._notations = [context.report.notation(name, self._pair["problem"]) for name in self.algorithms]
        self.is_directed = all(own.pair["direction_known"] is not False for own in self._notations)
        self._signs = np.where(self._pair["maximised"] or [self._pair["maximise"]], -1.0, 1.0)
        self._results = [n for n in self._pair["result_names"] or () if n not in (self._pair["folds"] or ())]
        self._labels = self._joint_labels()
        self.count = len(rows)
        if rows:
            self._select(rows, room)

    def _joint_labels(self) -> dict[str, dict[str, Any]]:
        """By variable, each choice's label and value. Each algorithm numbers them in its own way."""
        found: dict[str, dict[str, Any]] = {}
        for notation in self._notations:
            for variable in notation.variables:
                name, choices = variable["variable"], variable["choices"] or ()
                own = {label: notation.plain(name, index) for index, label in enumerate(choices)}
                found[name] = found.get(name, {}) | own
        return found

    def _catalogue(self, notation: Notation, rows: list[Row], first: int) -> Catalogue:
        """In the columns that all the algorithms share. Its `run` is a row's number, from `first`."""

        def by_name(key: str, names: Sequence[str]) -> dict[str, Floats]:
            return dict(zip(names, np.array([row[key] for row in rows], float).T, strict=True))

        def stacked(columns: dict[str, Floats], names: Sequence[str]) -> Floats:
            blank = np.full(len(rows), np.nan)
            return np.array([columns.get(name, blank) for name in names]).reshape(len(names), len(rows)).T

        x = by_name("x", [variable["variable"] for variable in notation.variables])
        for variable in (variable for variable in notation.variables if variable["choices"]):
            name = variable["variable"]
            joint = [*map(list(self._labels[name]).index, variable["choices"]), np.nan]
            x[name] = np.array(joint)[np.nan_to_num(x[name], nan=-1).astype(np.intp)]
        return Catalogue(
            np.arange(first, first + len(rows)),
            np.array([row["trial"] for row in rows]),
            stacked(x, list(self._labels)),
            np.array([row["objectives"] for row in rows]),
            stacked(by_name("results", notation.pair["result_names"] or ()), self._results),
            np.ones(len(rows), bool),
        )

    def _select(self, rows: list[Row], room: int) -> None:
        parts: list[Catalogue] = []
        for name, notation in zip(self.algorithms, self._notations, strict=True):
            own = [row for row in rows if row["algorithm"] == name]
            parts.append(self._catalogue(notation, own, sum(map(len, parts))))
        is_choice = [bool(labels) for labels in self._labels.values()]
        found = select(Catalogue.joined(parts).distinct(), self._signs, is_choice, room)
        offers = self._context.rows(f"FROM findings WHERE {self._context.where} AND topic = '{Offer.topic}'")
        self.reach: Reach = max([found.reach, *(row["kind"] for row in offers)], key=REACHES.index)
        self._designs, self._on_front, self.count = found.designs, found.on_front, len(found.designs)
        self._sources = [rows[place] for place in found.designs.run]

    @functools.cached_property
    def columns(self) -> list[Column]:
        """The objectives, the other results, the variables, and among rivals the algorithm."""
        notation, designs, pair = self._notation, self._designs, self._pair
        goals = zip(pair["objectives"] or [pair["fitness_name"]], notation.digits, self._signs, strict=True)
        found = [Column(n, notation.unit_of(n), "objective", digits, int(s)) for n, digits, s in goals]
        for name, values in zip(self._results, designs.results.T, strict=True):
            is_known = bool(np.isfinite(values).any())
            found.append(Column(name, notation.unit_of(name), "result", _digits(values), is_shown=is_known))
        for (name, labels), values in zip(self._labels.items(), designs.x.T, strict=True):
            own = next(n for n in self._notations if any(v["variable"] == name for v in n.variables))
            found.append(
                Column(
                    name,
                    own.variable(name)["unit"] or "",
                    "variable",
                    _digits(values),
                    labels=list(labels) or None,
                    values=list(labels.values()) or None,
                    is_shown=len(np.unique(values)) > 1 and not pair["permutation"],
                    is_copied=name not in (pair["contexts"] or ()),
                )
            )
        rivals = [Column("algorithm", "", "algorithm", 0, labels=self.algorithms)]
        return found + rivals * self.is_pooled

    @property
    def is_pooled(self) -> bool:
        return len(self.algorithms) > 1

    @functools.cached_property
    def _cells(self) -> list[list[float | None]]:
        designs = self._designs
        owners = [[self.algorithms.index(row["algorithm"]) for row in self._sources]] * self.is_pooled
        cells = np.column_stack([designs.objectives, designs.results, designs.x, *owners])
        return [[None if math.isnan(cell) else cell for cell in row] for row in cells.tolist()]

    @functools.cached_property
    def _marks(self) -> dict[int, Row]:
        """By place, the designs that stand for a pair's front."""
        query = f"FROM front_designs WHERE {self._context.where} ORDER BY position DESC"
        named = {} if self.is_pooled else {tuple(row["x"]): row for row in self._context.rows(query)}
        found = ((place, named.get(tuple(row["x"]))) for place, row in enumerate(self._sources))
        return {place: {"role": row["role"], "label": row.get("label")} for place, row in found if row}

    def for_page(self) -> dict[str, Any]:
        """By column, which is shorter and packs better. Every number keeps all its digits."""
        notations = dict(zip(self.algorithms, self._notations, strict=True))
        is_search = any(own.pair["data"] == "search" for own in self._notations)
        return {
            "columns": [vars(column) | {"title": column.title} for column in self.columns],
            "cells": [list(map(_shortest, column)) for column in zip(*self._cells, strict=True)],
            "names": [_name(notations[row["algorithm"]], row) for row in self._sources],
            "on_front": self._on_front.astype(int).tolist(),
            "marks": self._marks,
            "is_directed": self.is_directed,
            "hides_beaten": self.is_directed and is_search and len(self._signs) > 1,
        }

    def table(self) -> Table:
        """Its rows are the whole front, or with one objective every design. Its cells are of a few."""
        is_front = len(self._signs) > 1
        listed = np.flatnonzero(self._on_front | (not is_front))
        if is_front:
            few = listed[evenly(self._signs * self._designs.objectives[listed], FEW_DESIGNS)]
        else:
            few = listed[:FEW_DESIGNS]
        shown = [(j, column) for j, column in enumerate(self.columns) if column.is_shown]
        shown = shown[: max(FEW_COLUMNS, len(self._signs))]
        cells = [[column.printed(self._cells[place][j]) for j, column in shown] for place in few]
        return Table(list(map(self._exported, listed.tolist())), [column.title for _, column in shown], cells)

    def _exported(self, place: int) -> Row:
        source = self._sources[place]
        row = {"run": source["run"], "trial": source["trial"]}
        for column, value in zip(self.columns, self._cells[place], strict=True):
            key = f"{column.title} ({column.role})" if column.title in row else column.title
            row[key] = column.labels[int(value)] if column.labels and value is not None else _shortest(value)
        return row


def _name(notation: Notation, row: Row) -> str:
    """A generation's members share one number of evaluations, which so names none of them."""
    return notation.trial(row["run"], row["trial"]) if notation.pair["by_trial"] else ""


def _digits(values: Floats) -> int:
    known = values[np.isfinite(values)]
    return digits_for_range(float(known.min()), float(known.max())) if len(known) else 1


def _shortest(value: float | None) -> float | None:
    return int(value) if value is not None and value.is_integer() and abs(value) < 2**53 else value
