"""Figures and tables: each is a query on the warehouse, and a way to show its result."""

import re
import textwrap
from dataclasses import dataclass, field
from typing import Any

from reportgen.present.style import FOR_A_COLUMN, Spec
from reportgen.warehouse.connection import Row

EXPORT_WIDTH = 520
COLUMN_WIDTH = 340  # with its labels, which stay legible in a column of 8.5 cm
AXIS_WIDTH = 60
TITLE_WIDTH = 80  # characters
_GAP_HEADINGS = {"fitness": "gap"} | {
    name: f"{name}_gap" for name in ("median", "lower_quartile", "upper_quartile")
}
# Vega looks text up in plain JavaScript objects, which all inherit these names. report.js has the same rule.
_INHERITED = re.compile(
    r"(constructor|hasOwnProperty|isPrototypeOf|propertyIsEnumerable|to(Locale)?String|valueOf"
    r"|__proto__|__(define|lookup)[GS]etter__) *"
)


def _as_text(node: Any) -> Any:
    """With a space, which Vega does not draw, after each name that it would mistake."""
    if isinstance(node, dict):
        return {key: _as_text(value) for key, value in node.items()}
    if isinstance(node, list | tuple):
        return [_as_text(item) for item in node]
    return f"{node} " if isinstance(node, str) and _INHERITED.fullmatch(node) else node


def tidy_sql(query: str) -> str:
    first, _, rest = query.strip().partition("\n")
    return re.sub(r"\n\s*\n", "\n", f"{first}\n{textwrap.dedent(rest)}".strip())


@dataclass(frozen=True)
class Figure:
    title: str
    description: str
    sql: str
    rows: list[Row]
    spec: Spec
    subject: str  # the page's title, for a chart that is taken away from it
    shows_gap: bool
    cards: list[int | None] | None = None  # for each row, if they are solutions

    def for_page(self) -> dict[str, Any]:
        """The rows without their keys, which would treble the page's size."""
        rows = self.rows
        if self.cards:
            pairs = zip(rows, self.cards, strict=True)
            rows = [{key: row[key] for key in row if key != "x"} | {"card": card} for row, card in pairs]
        return {
            "spec": self.spec,
            "subject": self.subject,
            "columns": list(rows[0]),
            "headings": [_GAP_HEADINGS.get(name, name) if self.shows_gap else name for name in rows[0]],
            "rows": [list(row.values()) for row in rows],
        }

    def standalone(self) -> Spec:
        """A whole Vega-Lite specification, with its title and its data."""
        spec: Spec = self.spec | {
            "title": {"text": textwrap.wrap(self.title, TITLE_WIDTH), "subtitle": self.subject},
            "description": self.description,
            "datasets": {"rows": self.rows},
        }
        spec = dict(_as_text(spec))
        if spec.get("usermeta") == FOR_A_COLUMN:  # the paper's caption takes the title's place
            del spec["title"]
            if "facet" in spec:  # which Vega-Lite cannot fit to a width
                return spec | {"spec": spec["spec"] | {"width": COLUMN_WIDTH - AXIS_WIDTH}}
            return spec | {"width": COLUMN_WIDTH, "autosize": {"type": "fit-x", "contains": "padding"}}
        if "facet" in spec:
            return spec | {"spec": spec["spec"] | {"width": EXPORT_WIDTH}}
        return spec | {"width": EXPORT_WIDTH}


@dataclass(frozen=True)
class Table:
    rows: list[Row]  # as the warehouse gave them
    header: list[str]
    cells: list[list[str]]  # as the page shows them
    for_paper: bool = False  # in LaTeX it keeps its bold figures, and shrinks to fit the column
    bold: dict[tuple[int, int], str] = field(default_factory=dict)  # by row and column, the cell's bold part
