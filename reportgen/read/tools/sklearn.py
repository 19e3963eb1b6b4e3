"""scikit-learn's `cv_results_`. Its scorers are all maximised, which is why it negates errors."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from reportgen.core.read_options import ReadOptions
from reportgen.core.words import count
from reportgen.read.tools.base import Amendable, Stated, Tool
from reportgen.read.tools.budgets import at_full_budget

_SETTING = re.compile(r"(?i)^param_(?=.)")


def _states(titles: Sequence[str]) -> Stated | None:
    settings = tuple(filter(_SETTING.match, titles))
    scores = tuple(title for title in titles if title.casefold().startswith("mean_test_"))
    if not settings or not scores:
        return None
    # An unnamed index gives the order of a table that was sorted by rank.
    others = tuple(t for t in titles if t not in (*settings, *scores) and not t.startswith("Unnamed"))
    return Stated(
        tool="scikit-learn",
        fitness=scores,
        settings=settings,
        results=others,
        maximise=True,
        amend=_join_rounds if {"iter", "n_resources"} <= set(titles) else None,
    )


def _join_rounds(table: Amendable, options: ReadOptions) -> None:
    """A halving search has a row for each candidate in each round, and only its last round decides."""
    rounds, resources = table.numbers_in("iter"), table.numbers_in("n_resources")
    if np.isnan(rounds).any() or not np.ptp(rounds):
        return
    # The resource may be a parameter, such as n_estimators, which the search then sets by the round.
    spent = [title for title in table.stated.settings if (table.numbers_in(title) == resources).all()]
    cells = [table.texts_in(title) for title in table.stated.settings if title not in spent]
    candidates: dict[tuple[str | None, ...], dict[float, int]] = {}
    for row, at in enumerate(rounds.tolist()):
        candidates.setdefault(tuple(column[row] for column in cells), {}).setdefault(at, row)
    last = [rows[max(rows)] for rows in candidates.values()]
    for title in table.stated.fitness:
        scores = table.numbers_in(title).copy()
        curves = [{at: scores[row] for at, row in rows.items()} for rows in candidates.values()]
        scores[last] = at_full_budget(curves, maximise=True)
        table.set_numbers(title, scores)
    if "mean_fit_time" in table.titles:  # an earlier round's is not that of the estimated score
        table.set_numbers(
            "mean_fit_time", np.where(rounds < rounds.max(), np.nan, table.numbers_in("mean_fit_time"))
        )
    dropped = int((rounds[last] < rounds.max()).sum())
    table.keep_rows(np.isin(np.arange(table.rows), last))
    for title in (*spent, "iter"):
        table.drop(title)
    # Candidates are listed by when they were dropped, which would pass for progress.
    first = np.array([min(rows.values()) for rows in candidates.values()], np.float64)
    table.set_numbers("candidate", first[np.argsort(last)].argsort().argsort() + 1.0)
    table.stated = replace(table.stated, order="candidate")
    table.notes.append(
        f"This is a halving search, so its last round decides. For the {count(dropped, 'candidate')} dropped "
        "earlier, the score is an estimate: the best score, less the gap to the leader of the same round. "
        "With more resources they might have done better."
    )


TOOL = Tool(_states, marker=_SETTING)
