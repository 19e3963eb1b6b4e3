"""Does following the next space, or running the next trials, beat carrying on?

The expectations are exact: the further trials are drawn without replacement from the table's untried rows.
"""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from scipy.special import gammaln

from replay.studies import Study, explained, studies
from replay.tables import Table
from reportgen.topics.advice import next_search


def expected_gain(study: Study, costs: np.ndarray, trials: int) -> float:
    """Of the best of that many among `costs`, over the study's best. Any further trials are wasted."""
    gains, size = np.maximum(study.best - np.sort(costs), 0), len(costs)
    if size <= trials:
        return float(gains.max(initial=0))
    worse = size - 1 - np.arange(size - trials + 1)
    ways = gammaln(worse + 1) - gammaln(worse - trials + 2)
    chances = trials * np.exp(ways - gammaln(size + 1) + gammaln(size - trials + 1))
    return float(chances @ gains[: len(chances)])


def score(study: Study) -> dict:
    """Without advice, the user carries on."""
    table, more = study.table, len(study) // 2
    answer = explained(study, next_search.TOPIC)["next_search"]
    rows = {found.table: list(found.rows) for found in answer.tables()}
    space = {
        row["variable"]: (row["low"], row["high"]) if "low" in row else row["choices"]
        for row in rows.get("next_space", ())
    }
    for name in (name for name in space if table.kinds[name] == "choice"):
        # The page names the choices to drop, so one that the log never shows stays.
        space[name] = [*space[name], *set(table.values[name]) - set(study.settings[name])]
    with np.errstate(divide="ignore"):  # a range may start at 0 where the table's scale is logarithmic
        untried, inside = ~np.isin(np.arange(len(table.cost)), study.rows), table.within(space)
    gap = study.best - table.cost.min() if untried.sum() > more else 0
    gap = gap or np.nan
    followed, carried = (expected_gain(study, table.cost[own], more) for own in (untried & inside, untried))
    found = {
        "table": table.name,
        "sampler": study.sampler,
        "advised": bool(space),
        "keeps": bool(inside[table.cost == table.cost.min()].any()),
        "beats": np.nan if np.isnan(gap) else float(followed > carried * (1 + 1e-9)),
        "closes": followed / gap,
        "carrying on closes": carried / gap,
    }
    left, picked = untried.copy(), []
    for row in rows.get("next_trials", ()):
        if row["reason"] == "improvement":  # what lies past an edge is not in the table
            variables = zip(answer.inputs.subject.variables, row["x"], strict=True)
            picked.append(
                table.nearest({v.name: v.choices[int(x)] if v.choices else x for v, x in variables}, left)
            )
            left[picked[-1]] = False
    if picked:
        found["trials close"] = expected_gain(study, table.cost[picked], len(picked)) / gap
        found["random ones"] = expected_gain(study, table.cost[untried], len(picked)) / gap
    return found


def judge(tables: Iterable[Table], seeds: Iterable[int]) -> None:
    scores = pd.DataFrame(map(score, studies(tables, seeds)))
    advised = scores[scores.advised]
    groups = {"all studies": scores, "with advice": advised}
    for column in ("sampler", "table"):
        groups |= {f"  {name}": own for name, own in advised.groupby(column)}
    means = {
        name: {"studies": len(own), "with a gap": own.beats.count()} | dict(100 * own.mean(numeric_only=True))
        for name, own in groups.items()
    }
    print(pd.DataFrame(means).T.drop(columns="advised").round().to_string(float_format="{:.0f}".format))
    print("In percent. There is no gap where the best was found, or carrying on would try every row.")
