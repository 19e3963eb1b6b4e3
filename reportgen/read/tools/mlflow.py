"""MLflow's `search_runs()`, and the CSV that its web page offers. A row is a trial, newest first."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from reportgen.core.read_options import ReadOptions
from reportgen.core.words import count
from reportgen.read import names
from reportgen.read.durations import DURATION, seconds_between
from reportgen.read.phrases import were
from reportgen.read.tools.base import Amendable, Failures, Stated, Tool

_MARKER = re.compile(r"(?i)^(params|metrics)\.(?=.)")
_ESCAPED = re.compile(r"'[-+](\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")
_PART = re.compile(r"(?i)\.(cv_)?(fold|split|seed)(_?(id|idx|index))?$")
_OWN = {
    "runid",
    "experimentid",
    "artifacturi",
    "endtime",
    "duration",
    "name",
    "sourcetype",
    "sourcename",
    "user",
}


def _states(titles: Sequence[str]) -> Stated | None:
    by_key = {names.key(title): title for title in titles}
    settings, metrics, tags = (
        tuple(title for title in titles if title.casefold().startswith(f"{kind}."))
        for kind in ("params", "metrics", "tags")
    )
    if not (settings and metrics) and not by_key.keys() >= {"runid", "starttime", "sourcetype"}:
        return None
    status = by_key.get("status")
    return Stated(
        tool="MLflow",
        fitness=metrics,
        settings=settings,
        results=(*tags, *(title for key, title in by_key.items() if key in _OWN)),
        order=by_key.get("starttime"),
        failures=Failures(status, frozenset({"failed", "killed"}), frozenset({"running", "scheduled"}))
        if status
        else None,
        amend=_amend,
    )


def _amend(table: Amendable, options: ReadOptions) -> None:
    table.read_words(_unescaped)
    by_key = {names.key(title).removeprefix("tags"): title for title in table.titles}
    if by_key.keys() >= {"starttime", "endtime"} and DURATION not in by_key:
        _add_durations(table, by_key["starttime"], by_key["endtime"])
    if by_key.keys() >= {"runid", "mlflowparentrunid"}:
        _keep_trials(table, table.texts_in(by_key["runid"]), table.texts_in(by_key["mlflowparentrunid"]))


def _add_durations(table: Amendable, start: str, end: str) -> None:
    seconds = np.array(list(map(seconds_between, table.texts_in(start), table.texts_in(end))))
    if np.isfinite(seconds).any():
        table.set_numbers(DURATION, seconds)
        table.stated = replace(table.stated, results=(*table.stated.results, DURATION))


def _unescaped(word: str) -> float:
    """The web page puts an apostrophe before a sign, so that a spreadsheet sees no formula."""
    return float(word[1:]) if _ESCAPED.fullmatch(word) else np.nan


def _keep_trials(table: Amendable, runs: Sequence[str | None], parents: Sequence[str | None]) -> None:
    """A run whose children differ in their settings is a search. Other children are a trial's folds."""
    cells = [table.texts_in(title) for title in table.stated.settings if not _PART.search(title)]
    tried: dict[str | None, set[tuple[str | None, ...]]] = {}
    for row, parent in enumerate(parents):
        if parent:
            tried.setdefault(parent, set()).add(tuple(column[row] for column in cells))
    searches = {run for run, settings in tried.items() if len(settings) > 1 or not cells}
    metrics = [table.filled(title) for title in table.stated.fitness]
    scored = np.any(metrics, axis=0) if metrics else np.zeros(table.rows, bool)
    trials = {runs[row] for row in np.flatnonzero(scored).tolist()} - searches - {None}
    is_parent = np.array([run in tried and run not in trials for run in runs])
    is_part = np.array([parent in trials for parent in parents])
    if (is_parent | is_part).all():
        return
    for rows, kind in ((is_parent, "parent run"), (is_part, "nested run")):
        if number := int(rows.sum()):
            table.notes.append(f"{count(number, kind)} {were(number)} left out, as no trial of the search.")
    table.keep_rows(~(is_parent | is_part))


TOOL = Tool(_states, marker=_MARKER)
