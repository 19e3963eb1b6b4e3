"""Optuna's journal: a line of JSON for each change, replayed by the rules of its JournalStorage."""

from pathlib import Path
from typing import Any

from reportgen.core.read_options import ReadOptions
from reportgen.read.formats.base import Format
from reportgen.read.logs import Log
from reportgen.read.parsing.documents import laid_out_by, opening, read_documents
from reportgen.read.parsing.optuna_studies import (
    METRIC_NAMES,
    STATES,
    TOOL,
    StoredStudy,
    StoredTrial,
    study_logs,
)

_NEW_STUDY, _DELETE_STUDY, _STUDY_ATTRIBUTE, _NEW_TRIAL, _PARAM, _STATE, _ATTRIBUTE = 0, 1, 3, 4, 5, 6, 9
_REPORT = 7
_MAXIMISE = 2


class _Replay:
    """Ids count what was created. Changes that Optuna rejected are in the file too, and have no effect."""

    def __init__(self) -> None:
        self.studies: dict[int, StoredStudy] = {}
        self.trials: list[StoredTrial] = []
        self.created = 0

    def apply(self, entry: dict[str, Any]) -> None:
        code = entry["op_code"]
        if code == _NEW_STUDY:
            if all(study.name != entry["study_name"] for study in self.studies.values()):
                maximise = [direction == _MAXIMISE for direction in entry["directions"]]
                self.studies[self.created] = StoredStudy(entry["study_name"], maximise)
                self.created += 1
        elif code == _DELETE_STUDY:
            self.studies.pop(entry["study_id"], None)
        elif code == _STUDY_ATTRIBUTE and (study := self.studies.get(entry["study_id"])):
            study.metrics = entry["system_attr"].get(METRIC_NAMES, study.metrics)
        elif code == _NEW_TRIAL and (study := self.studies.get(entry["study_id"])):
            trial = StoredTrial(len(study.trials), STATES[entry.get("state", 0)])
            trial.values = entry.get("values") or [entry.get("value")]
            trial.attributes = entry.get("system_attrs", {})
            trial.start, trial.end = entry.get("datetime_start"), entry.get("datetime_complete")
            for name, value in entry.get("params", {}).items():
                trial.params[name] = (value, entry["distributions"][name])
            trial.curve = {float(at): float(v) for at, v in entry.get("intermediate_values", {}).items()}
            study.trials.append(trial)
            self.trials.append(trial)
        elif code in (_PARAM, _STATE, _REPORT, _ATTRIBUTE):
            self._change(self.trials[entry["trial_id"]], code, entry)

    def _change(self, trial: StoredTrial, code: int, entry: dict[str, Any]) -> None:
        if trial.state not in ("RUNNING", "WAITING"):
            return
        if code == _PARAM:
            trial.params[entry["param_name"]] = (entry["param_value_internal"], entry["distribution"])
        elif code == _REPORT:
            trial.curve[float(entry["step"])] = float(entry["intermediate_value"])
        elif code == _STATE:
            trial.state, trial.values = STATES[entry["state"]], entry["values"] or trial.values
            trial.start, trial.end = entry.get("datetime_start", trial.start), entry.get("datetime_complete")
        else:
            trial.attributes |= entry["system_attr"]


def _read(path: Path, options: ReadOptions) -> list[Log]:
    found, replay = read_documents(path, options), _Replay()
    for line, entry in zip(found.lines, found.values, strict=True):
        with laid_out_by(TOOL, f"{path.name}, line {line}"):
            replay.apply(entry)
    with laid_out_by(TOOL, path.name):
        logs = study_logs(list(replay.studies.values()), path.name, path, options)
    logs[0].notes += found.notes
    return logs


FORMAT = Format(
    recognises=lambda path, options: '"op_code"' in opening(path, options)[:200],
    read=_read,
    endings=(".journal",),
)
