"""The runs that tested each change, and the lines that make it."""

import json
import re
from typing import Any

from reportgen.present.axes import FitnessAxis
from reportgen.present.chart_context import Drawing, PairContext
from reportgen.present.charts import series_colour
from reportgen.present.style import ACCENT, DATA, NEUTRAL, fitness_scale, template, tips
from reportgen.topics.advice.changes.findings import Change


def lines_to_paste(change: Change, algorithm: str) -> str:
    name = change.change.removeprefix("switching to ") if change.move == "algorithm" else algorithm
    entry = {"name": f"{name} (advised)", **change.settings}
    return "\n".join(["[[algorithms]]", *(f"{key} = {_toml(value)}" for key, value in entry.items())])


def _toml(value: Any) -> str:
    if isinstance(value, dict):
        keys = (key if re.fullmatch(r"[A-Za-z0-9_-]+", key) else _toml(key) for key in value)
        return "{ " + ", ".join(f"{k} = {_toml(v)}" for k, v in zip(keys, value.values(), strict=True)) + " }"
    if isinstance(value, list):
        return f"[{', '.join(map(_toml, value))}]"
    return json.dumps(value, ensure_ascii=False)


def advice_runs(context: PairContext) -> Drawing:
    source = f"""(SELECT change, stage, run, best_fitness FROM advice_runs WHERE {context.where}
          QUALIFY (stage = 'fresh') = bool_or(stage = 'fresh') OVER (PARTITION BY change)
          UNION ALL SELECT 'the study''s runs', 'study', run, best_fitness FROM runs
          WHERE {context.where} AND run < 100 AND EXISTS (FROM advice_runs WHERE {context.where}))"""
    (extent,) = context.rows(f"SELECT min(best_fitness) AS low, max(best_fitness) AS high FROM {source}")
    axis = FitnessAxis.choose(context.pair, extent["low"], extent["high"])
    sql = f"""SELECT change, if(stage = 'fresh', 'fresh runs', 'others') AS runs, run,
          {axis.of("best_fitness")} AS fitness
        FROM {source} WHERE best_fitness IS NOT NULL
        ORDER BY median(best_fitness) OVER (PARTITION BY change) {"ASC" if axis.falls else "DESC"},
          change, stage, run"""
    return Drawing(_chart(), sql, axis.slots | {"series": ["fresh runs", "others"]})


@template
def _chart() -> Any:
    import altair as alt

    base = alt.Chart().encode(y=alt.Y("change:N", title=None, sort=None, axis={"labelLimit": 210}))
    dots = base.mark_circle(size=30, opacity=0.5).encode(
        x=alt.X("fitness:Q", **fitness_scale()),
        color=series_colour("runs", [ACCENT, NEUTRAL]),
        tooltip=tips("change:N", "fitness:Q"),
    )
    medians = base.mark_tick(thickness=2, size=18).encode(x=alt.X("median(fitness):Q", **fitness_scale()))
    return alt.layer(dots, medians, data=DATA, height=alt.Step(24))
