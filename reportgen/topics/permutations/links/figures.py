"""The links' shares as a matrix, their costs, and a tour on its map."""

import json
from functools import partial
from typing import Any

from reportgen.present.chart_context import Drawing, PairContext
from reportgen.present.style import ACCENT, DATA, NEUTRAL, slot, template
from reportgen.topics.permutations.links.findings import BestOrder
from reportgen.warehouse.connection import Row

MOST_ROWS = 25
_SHARE = "Share of the runs"
as_json = partial(json.dumps, ensure_ascii=False)
_LABEL = "first || ' ' || replace(replace(kind, 'at', 'at place'), '_', ' ') || ' ' || second"


def _tips(item: str, other: str, relation: str) -> list[Any]:
    import altair as alt

    share = alt.Tooltip("share:Q", title=_SHARE, format=".0%")
    return [alt.Tooltip(item, title="Item"), alt.Tooltip(other, title=relation), share]


def link_shares(context: PairContext, best: BestOrder) -> Drawing:
    mirrored = "UNION ALL SELECT second, first, share FROM own" if best.kind == "next_to" else ""
    sql = f"""WITH own AS (SELECT first, second, round(share, 3) AS share FROM links WHERE {context.where})
        FROM (FROM own {mirrored}) ORDER BY ALL"""
    places = [str(place) for place in range(1, len(best.items) + 1)]
    slots = {"rows": best.items, "columns": places if best.kind == "at" else best.items}
    title = {"next_to": "Next to", "before": "Comes before", "at": "Place"}[best.kind]
    return Drawing(_matrix_chart(), sql, slots | {"title": title, "height": min(520, 60 + 20 * len(places))})


@template
def _matrix_chart() -> Any:
    import altair as alt

    axis = {"labelOverlap": True, "ticks": False}
    shades = {"domain": [0, 1], "range": [0.1, 1]}  # fainter on a light page and on a dark one
    return (
        alt.Chart(DATA, height=slot("height"))
        .mark_rect(color="#3d7fd0")
        .encode(
            x=alt.X("second:N", title=slot("title"), scale={"domain": slot("columns")}, axis=axis),
            y=alt.Y("first:N", title=None, scale={"domain": slot("rows")}, axis=axis),
            opacity=alt.Opacity("share:Q", title=_SHARE, scale=shades, legend={"format": "%"}),
            tooltip=_tips("first:N", "second:N", slot("title")),
        )
    )


def tour_map(context: PairContext, best: BestOrder) -> Drawing | None:
    if best.kind != "next_to" or "coordinates" not in context.pair["settings"].get("problem", {}):
        return None
    sql = f"""WITH items AS (
          SELECT unnest(choices) AS item, unnest((settings -> '$.problem.coordinates')::DOUBLE[][]) AS point
          FROM pairs JOIN variables USING (algorithm, problem) WHERE {context.where} AND position = 1)
        SELECT a.item, a.point[1] AS x, a.point[2] AS y, b.item AS other, b.point[1] AS x2, b.point[2] AS y2,
          round(share, 3) AS share, in_best
        FROM items AS a LEFT JOIN (FROM links WHERE {context.where} AND kind = 'next_to') ON first = a.item
          LEFT JOIN items AS b ON second = b.item
        ORDER BY in_best, a.item, other"""
    return Drawing(_map_chart(), sql)


@template
def _map_chart() -> Any:
    import altair as alt

    place: dict[str, Any] = {"axis": None, "scale": {"zero": False, "nice": False, "padding": 30}}
    base = alt.Chart().encode(x=alt.X("x:Q", **place), y=alt.Y("y:Q", **place))
    widths = {"domain": [0, 1], "range": [0.2, 5]}
    lines = (
        base.transform_filter("isValid(datum.other)")
        .mark_rule(opacity=0.8)
        .encode(
            x2="x2:Q",
            y2="y2:Q",
            strokeWidth=alt.StrokeWidth("share:Q", legend=None, scale=widths),
            color=alt.condition("datum.in_best", alt.value(ACCENT), alt.value(NEUTRAL)),
            tooltip=_tips("item:N", "other:N", "Next to"),
        )
    )
    items = base.transform_aggregate(x="min(x)", y="min(y)", groupby=["item"])
    labels = items.mark_text(dy=-11, fontSize=11).encode(text="item:N")
    return alt.layer(
        lines, items.mark_circle(size=50, opacity=1, color=NEUTRAL), labels, data=DATA, height=440
    )


def best_links(context: PairContext) -> list[Row]:
    return context.rows(
        f"""SELECT {_LABEL} AS link, share, cost, backbone FROM links
        WHERE {context.where} AND in_best
        ORDER BY cost DESC, share DESC, generation, link LIMIT {MOST_ROWS}"""
    )
