"""Optuna's SQLite storage."""

import json
import math
import sqlite3
from contextlib import closing
from pathlib import Path

from reportgen.core.errors import InputError
from reportgen.core.read_options import ReadOptions
from reportgen.read.formats.base import Format, starts_with
from reportgen.read.logs import Log, NotALogError
from reportgen.read.parsing.documents import laid_out_by
from reportgen.read.parsing.optuna_studies import (
    ENQUEUED,
    METRIC_NAMES,
    TOOL,
    StoredStudy,
    StoredTrial,
    study_logs,
)

_TABLES = frozenset({
    "studies", "study_directions", "study_system_attributes", "trials", "trial_params", "trial_values",
    "trial_system_attributes", "trial_intermediate_values",
})  # fmt: skip


def _read(path: Path, options: ReadOptions) -> list[Log]:
    with laid_out_by(TOOL, path.name):
        try:
            # as_uri escapes the ? and # that a name may hold.
            with closing(sqlite3.connect(path.resolve().as_uri() + "?mode=ro", uri=True)) as database:
                database.execute("BEGIN")  # one snapshot, in case the study is still running
                _check_tables(database, path.name)
                studies = _studies(database)
        except sqlite3.Error as error:
            if "is locked" in str(error):
                raise InputError(
                    f"{path.name} is locked by a program that is writing to it. Try again."
                ) from None
            raise InputError(
                f"{path.name} cannot be read as an Optuna database: {str(error)[:120]}. Copy it again while "
                "no study is writing to it."
            ) from None
        return study_logs(studies, path.name, path, options)


def _check_tables(database: sqlite3.Connection, source: str) -> None:
    tables = {name for (name,) in database.execute("SELECT name FROM sqlite_master WHERE type = 'table'")}
    if not {"studies", "trials", "trial_params"} <= tables:
        raise NotALogError(f"{source} is an SQLite database, but not Optuna's. Save its trials as CSV.")
    if not tables >= _TABLES:
        raise InputError(
            f"{source} comes from an early Optuna. Run `optuna storage upgrade --storage sqlite:///FILE` "
            "on a copy, and give that."
        )


def _studies(database: sqlite3.Connection) -> list[StoredStudy]:
    rows = database.execute
    studies = {key: StoredStudy(name) for key, name in rows("SELECT study_id, study_name FROM studies")}
    for key, direction in rows("SELECT study_id, direction FROM study_directions ORDER BY objective"):
        studies[key].maximise.append(direction == "MAXIMIZE")
    named = "SELECT study_id, value_json FROM study_system_attributes WHERE key = ?"
    for key, text in rows(named, (METRIC_NAMES,)):
        studies[key].metrics = json.loads(text)
    trials = {}
    listed = "SELECT trial_id, study_id, number, state, datetime_start, datetime_complete FROM trials"
    for key, study, number, state, start, end in rows(listed):
        trials[key] = StoredTrial(number, state, start=start, end=end)
        studies[study].trials.append(trials[key])
    for key, value in rows("SELECT trial_id, value FROM trial_values ORDER BY objective"):
        trials[key].values.append(math.nan if value is None else value)  # an infinity is stored as NULL
    for key, step, value in rows("SELECT trial_id, step, intermediate_value FROM trial_intermediate_values"):
        trials[key].curve[step] = math.nan if value is None else value
    params = "SELECT trial_id, param_name, param_value, distribution_json FROM trial_params ORDER BY param_id"
    for key, name, value, distribution in rows(params):
        trials[key].params[name] = (value, distribution)
    limits = "SELECT trial_id, key, value_json FROM trial_system_attributes WHERE key LIKE 'constraints%'"
    for key, name, text in rows(limits + " OR key = ? ORDER BY rowid", (ENQUEUED,)):
        trials[key].attributes[name] = json.loads(text)
    return list(studies.values())


FORMAT = Format(
    recognises=lambda path, options: starts_with(path, b"SQLite format 3\0"),
    read=_read,
    endings=(".db", ".sqlite", ".sqlite3"),
)
