"""Ray Tune's experiment folder, which has a folder for each trial."""

import csv
import re
from dataclasses import dataclass
from math import inf, nan
from pathlib import Path
from typing import Any

from reportgen.core.read_options import ReadOptions
from reportgen.core.words import count
from reportgen.read.formats.base import Format
from reportgen.read.logs import NotALogError
from reportgen.read.parsing.documents import laid_out_by, read_documents
from reportgen.read.parsing.records import fill_from_records, flattened
from reportgen.read.parsing.table import Table
from reportgen.read.parsing.text import HEAD_BYTES, encoding_of, open_bytes, open_text
from reportgen.read.phrases import natural, quoted, were
from reportgen.read.tools.base import Stated
from reportgen.read.tools.budgets import at_full_budget, scheduler_maximises
from reportgen.read.tools.registry import stated_about

_TOOL = "Ray Tune"
_SECONDS = "time_total_s"
_NUMBERED = re.compile(r"_(?:[0-9a-f]{5}_\d{5}|[0-9a-f]{8})_(\d+)_")  # the trial's id, and then its number
_FAILURE = re.compile(rb"(?m)^Failure # \d+ \(occurred at ([\d_-]+)\)")


def _results(trial: Path) -> Path | None:
    files = (trial / "result.json", trial / "progress.csv")
    return next((file for file in files if file.is_file() and file.stat().st_size), None)


def _trials(folder: Path) -> list[Path]:
    return sorted((file.parent for file in folder.glob("*/params.json")), key=lambda path: natural(path.name))


def _is_experiment(folder: Path) -> bool:
    for results in filter(None, map(_results, _trials(folder))):
        with open_bytes(results) as file:
            if b"training_iteration" in file.read(HEAD_BYTES):
                return True
    return False


@dataclass
class _Trial:
    settings: dict[str, Any]
    reports: dict[float, dict[str, Any]]  # by iteration
    number: int | None  # Ray's own, which counts the trials as they are made
    failed: bool

    @property
    def length(self) -> float:
        return max(self.reports, default=0)

    @property
    def last(self) -> dict[str, Any]:
        return self.reports.get(self.length, {})

    @property
    def start(self) -> float:
        if not self.reports:
            return inf
        first = self.reports[min(self.reports)]
        return float(first.get("timestamp") or 0) - float(first.get("time_total_s") or 0)


def _reports(folder: Path, options: ReadOptions) -> list[dict[str, Any]]:
    if (path := _results(folder)) is None:
        return []
    if path.suffix == ".json":
        return read_documents(path, options).values
    with open_text(path, encoding_of(path, options.encoding)) as file:
        try:
            # A line without its end is still being written.
            return list(csv.DictReader((line for line in file if line.endswith("\n")), restkey="config/"))
        except csv.Error as error:
            raise ValueError(error) from None


def _trial(folder: Path, options: ReadOptions) -> _Trial | None:
    """None if it has neither reported nor failed."""
    with laid_out_by(_TOOL, folder.name):
        reports = _reports(folder, options)
        failed = _has_failed(folder, reports[-1] if reports else {})
        if not reports and not failed:
            return None
        steps = [float(report.get("training_iteration") or 0) for report in reports]
        # A retry may start again from the first iteration.
        kept = {step: report for step, report in zip(steps, reports, strict=True) if step <= steps[-1]}
        settings = flattened(read_documents(folder / "params.json", options).values[0], folder.name)
        tag = _NUMBERED.search(folder.name)
        return _Trial(settings, kept, int(tag[1]) if tag else None, failed)


def _has_failed(folder: Path, last: dict[str, Any]) -> bool:
    """error.txt stays when a retry succeeds."""
    if not (folder / "error.txt").is_file() or str(last.get("done")) == "True":
        return False
    failures = _FAILURE.findall((folder / "error.txt").read_bytes())
    return not failures or str(last.get("date") or "") <= failures[-1].decode()


def _number(value: Any) -> float:
    try:
        return float(value)
    except (TypeError, ValueError):
        return nan


def _curves(trials: list[_Trial], metrics: list[str]) -> dict[str, list[dict[float, float]]]:
    """A failed trial has an empty one."""
    reports = [{} if t.failed else {at: flattened(r, _TOOL) for at, r in t.reports.items()} for t in trials]
    return {
        metric: [
            {
                at: _number(report.get(metric))
                for at, report in own.items()
                if metric in report or at == max(own)
            }
            for own in reports
        ]
        for metric in metrics
    }


def _read(folder: Path, options: ReadOptions) -> Table:
    table = Table(folder.resolve().name, unit="trial")
    folders = _trials(folder)
    trials = [trial for each in folders if (trial := _trial(each, options))]
    if not any(trial.reports for trial in trials):
        raise NotALogError(
            f"{table.source} has no Ray Tune trial with a result. Give the experiment's folder, which holds "
            "a folder for each trial, once some have reported."
        )
    if silent := len(folders) - len(trials):
        table.notes.append(f"{count(silent, 'trial')} without a result {were(silent)} left out.")
    is_numbered = len({trial.number for trial in trials} - {None}) == len(trials)
    records, finished = [], []
    with laid_out_by(_TOOL, table.source):
        trials.sort(key=lambda trial: (trial.number or 0) if is_numbered else trial.start)
        for place, trial in enumerate(trials):
            record = {f"config/{name}": "None" if v is None else v for name, v in trial.settings.items()}
            record |= {
                "trial_id": trial.last.get("trial_id"),
                "trial": trial.number if is_numbered else place,
            }
            records.append(record)
            if not trial.failed:
                last = flattened(trial.last, table.source)
                # The table's own recogniser knows which of Ray's columns are metrics.
                results = [name for name in last if not name.startswith(("config/", "config."))]
                metrics = stated_about([*results, "config/any", "training_iteration"]).fitness
                record |= {name: last[name] for name in metrics if name != "trial"}
                finished.append((trial, record))
    table.notes.append("Each trial's last result was read.")
    estimated = []
    reported = dict.fromkeys(name for _, record in finished for name in record)
    own = [name for name in reported if not name.startswith("config/") and name not in ("trial", "trial_id")]
    curves, pruned = _curves(trials, own), frozenset[int]()
    for metric in own:
        whole = list(filter(None, curves[metric]))
        if (maximise := scheduler_maximises(whole, [trial.settings for trial, _ in finished])) is not None:
            scores = at_full_budget(whole, maximise)
            estimated.append(metric)
            for (_, record), score in zip(finished, scores, strict=True):
                record[metric] = score
    if estimated:
        top = max(trial.length for trial, _ in finished)
        pruned = frozenset(row for row, t in enumerate(trials) if not t.failed and t.length < top)
        stopped = count(len(pruned), "trial")
        table.notes.append(
            f"For the {stopped} stopped before iteration {top:.0f}, the value of {quoted(estimated)} is an "
            "estimate: the best last result, worsened by the gap to the leader at the same iteration."
        )
    for trial, record in finished:
        # The time of a trial that was stopped early is not that of its estimated result.
        if _SECONDS in trial.last and (not estimated or trial.length == top):
            record[_SECONDS] = trial.last[_SECONDS]
    fill_from_records(table, records, options)
    marked = tuple(name for name in table.columns if name.startswith("config/"))
    others = tuple(name for name in table.columns if name not in (*marked, "trial", "trial_id", _SECONDS))
    table.stated = Stated(
        tool=_TOOL,
        fitness=others,
        settings=marked,
        results=(*others, "trial_id", _SECONDS),
        curves=curves,
        pruned=pruned,
        has_estimates=True,
    )
    return table


FORMAT = Format(recognises=lambda path, options: False, read=_read, claims=_is_experiment)
