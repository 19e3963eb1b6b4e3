"""The critical-difference diagram, and the mean ranks by budget."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from reportgen.narrate.leagues import League
from reportgen.narrate.pooled import PooledPage
from reportgen.present.chart_context import Drawing, algorithm_slots
from reportgen.present.charts import dashes
from reportgen.present.style import (
    ACCENT,
    DATA,
    FOR_A_COLUMN,
    NEUTRAL,
    algorithm_colour,
    slot,
    template,
    tips,
)
from reportgen.warehouse.schema import literal

MOST_ALGORITHMS = 40
BAR_STEP, NAME_STEP, RULER = 8, 18, -34  # pixels below the axis


def _values(rows: Iterable[tuple[str | float, ...]], columns: str) -> str:
    def cell(value: str | float) -> str:
        return literal(value) if isinstance(value, str) else f"{round(value, 4)}::DOUBLE"

    lines = ",\n".join(f"({', '.join(map(cell, row))})" for row in rows)
    return f"FROM (VALUES {lines}) AS drawn({columns})"


def _parts(league: League) -> Iterator[tuple[str, str, float, float, int]]:
    """The better half is named on the left and the rest on the right, so that no lines cross."""
    ranks, cliques, last = league.mean_ranks, league.cliques, len(league.algorithms)
    if (difference := league.critical_difference) <= last - 1:
        yield "ruler", f"CD = {difference:.2f}", 1, 1 + difference, RULER
    for place, clique in enumerate(cliques, 1):
        yield "bar", ", ".join(clique), ranks[clique[0]], ranks[clique[-1]], BAR_STEP * place
    for place, (name, rank) in enumerate(ranks.items(), 1):
        side, end, line = ("left", 1, place) if 2 * place <= last + 1 else ("right", last, last + 1 - place)
        yield side, name, rank, end, BAR_STEP * len(cliques) + NAME_STEP * line


def critical_difference(page: PooledPage, league: League) -> Drawing | None:
    if (last := len(league.algorithms)) > MOST_ALGORITHMS:
        return None
    parts = list(_parts(league))
    height = max(part[-1] for part in parts) + BAR_STEP
    slots = {"ranks": [1, last], "ticks": list(range(1, last + 1)), "height": height}
    return Drawing(_diagram(), _values(parts, "part, name, mean_rank, line_end, depth"), slots)


@template
def _diagram() -> Any:
    import altair as alt

    axis = {"orient": "top", "grid": False, "values": slot("ticks"), "format": "d", "title": None}
    scale = {"domain": slot("ranks"), "nice": False, "zero": False}
    rank, end = (alt.X(f"{field}:Q", scale=scale, axis=axis) for field in ("mean_rank", "line_end"))

    def part(*names: str) -> Any:
        chosen = alt.Chart().transform_filter(alt.FieldOneOfPredicate(field="part", oneOf=list(names)))
        return chosen.encode(y=alt.Y("depth:Q", scale=None))

    lines = part("left", "right").encode(x=rank, tooltip=tips("name:N", "mean_rank:Q"))
    layers = [
        lines.mark_rule(color=NEUTRAL).encode(y2=alt.value(0)),
        lines.mark_rule(color=NEUTRAL).encode(x2="line_end:Q"),
        part("bar").mark_rule(color=ACCENT, strokeWidth=4, strokeCap="round").encode(x=rank, x2="line_end:Q"),
        part("ruler").mark_rule(color=NEUTRAL, strokeWidth=2).encode(x=rank, x2="line_end:Q"),
        part("ruler").mark_text(align="left", dy=-9, color=NEUTRAL).encode(x=rank, text="name:N"),
    ]
    for side, align, dx in (("left", "right", -5), ("right", "left", 5)):
        label = "truncate(datum.name, 24, 'center') + ' (' + format(datum.mean_rank, '.2f') + ')'"
        names = part(side).transform_calculate(label=label)
        layers.append(names.mark_text(align=align, dx=dx, fontSize=12).encode(x=end, text="label:N"))
    return alt.layer(*layers, data=DATA, height=slot("height"), usermeta=FOR_A_COLUMN)


def ranks_by_budget(page: PooledPage, stages: Mapping[int, League]) -> Drawing:
    names = next(iter(stages.values())).algorithms
    rows = ((a, percent, stage.mean_ranks[a]) for a in names for percent, stage in stages.items())
    slots = algorithm_slots(page.report, names) | {"ranks": [1, len(names)]}
    return Drawing(_budget_chart(), _values(rows, "algorithm, percent, mean_rank"), slots)


@template
def _budget_chart() -> Any:
    import altair as alt

    scale = {"domain": slot("ranks"), "reverse": True, "nice": False}
    lines = alt.Chart(DATA, height=200, usermeta=FOR_A_COLUMN).mark_line(point=True)
    return lines.encode(
        x=alt.X("percent:Q", title="Share of the budget (%)"),
        y=alt.Y("mean_rank:Q", title="Mean rank (1 is best)", scale=scale),
        color=algorithm_colour(),
        strokeDash=dashes(),
        tooltip=tips("algorithm:N", "percent:Q", "mean_rank:Q"),
    )
