"""Ray Tune's experiment folder, which has a folder for each trial."""

import csv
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
from reportgen.read.phrases import natural, were
from reportgen.read.tools.base import Stated
from reportgen.read.tools.registry import stated_about

_TOOL = "Ray Tune"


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


def _last_result(trial: Path, options: ReadOptions) -> dict[str, Any]:
    if (path := _results(trial)) is None:
        return {}
    if path.suffix == ".json":
        return flattened(read_documents(path, options).values[-1], path.name)
    with open_text(path, encoding_of(path, options.encoding)) as file:
        try:
            # A line without its end is still being written.
            rows = list(csv.DictReader((line for line in file if line.endswith("\n")), restkey="config/"))
        except csv.Error as error:
            raise ValueError(error) from None
    return rows[-1] if rows else {}


def _read(folder: Path, options: ReadOptions) -> Table:
    table = Table(folder.resolve().name, unit="trial")
    trials = _trials(folder)
    found: list[tuple[float, dict[str, Any]]] = []
    for trial in trials:
        with laid_out_by(_TOOL, trial.name):
            last = _last_result(trial, options)
            if not last:
                continue
            settings = flattened(read_documents(trial / "params.json", options).values[0], trial.name)
            record = {
                f"config/{name}": "None" if value is None else value for name, value in settings.items()
            }
            # The table's own recogniser knows which of Ray's columns are metrics.
            results = [name for name in last if not name.startswith(("config/", "config."))]
            metrics = stated_about([*results, "config/any", "training_iteration"]).fitness
            record["trial_id"] = last.get("trial_id")
            if not (trial / "error.txt").exists():
                record |= {name: last[name] for name in metrics}
            found.append((float(last.get("timestamp") or 0), record))
    if not found:
        raise NotALogError(
            f"{table.source} has no Ray Tune trial with a result. Give the experiment's folder, which holds "
            "a folder for each trial, once some have reported."
        )
    if silent := len(trials) - len(found):
        table.notes.append(f"{count(silent, 'trial')} without a result {were(silent)} left out.")
    table.notes.append("Each trial's last result was read.")
    found.sort(key=lambda pair: pair[0])
    fill_from_records(table, [{**row, "trial": number} for number, (_, row) in enumerate(found)], options)
    marked = tuple(name for name in table.columns if name.startswith("config/"))
    others = tuple(name for name in table.columns if name not in (*marked, "trial", "trial_id"))
    table.stated = Stated(tool=_TOOL, fitness=others, settings=marked, results=(*others, "trial_id"))
    return table


FORMAT = Format(recognises=lambda path, options: False, read=_read, claims=_is_experiment)
