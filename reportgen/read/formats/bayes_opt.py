"""bayes_opt's JSONLogger, its list `res`, and the file from `save_state`. It always maximises."""

import re
from pathlib import Path
from typing import Any

from reportgen.core.errors import InputError
from reportgen.core.read_options import ReadOptions
from reportgen.read.formats.base import Format
from reportgen.read.logs import Log
from reportgen.read.parsing.documents import laid_out_by, opening, read_documents
from reportgen.read.parsing.trials import Trial, trial_log
from reportgen.read.phrases import shortlist
from reportgen.read.tools.base import Bounds

_TOOL = "bayes_opt"
_STATE = re.compile(r'\s*\{\s*"pbounds"\s*:')
_RECORD = re.compile(
    r'[\s\[]*\{\s*"target"\s*:[^,"]+,(\s*"constraint"\s*:[^"]+)?\s*"params"\s*:\s*\{[^{}]*\}\s*'
    r'(\}|,\s*"(datetime|allowed|constraint)")'
)


def _recognises(path: Path, options: ReadOptions) -> bool:
    start = opening(path, options)
    return bool(_STATE.match(start) or _RECORD.match(start))


def _read(path: Path, options: ReadOptions) -> list[Log]:
    found = read_documents(path, options)
    first = found.values[0]
    with laid_out_by(_TOOL, path.name):
        bounds = {}
        if isinstance(first, dict) and "pbounds" in first:
            records = _saved(first, path.name)
            bounds = {name: (float(ends[0]), float(ends[1])) for name, ends in first["pbounds"].items()}
        else:
            records = first if isinstance(first, list) else found.values
        trials = [
            Trial(
                number, row["params"], row["target"], float(not row["allowed"]) if "allowed" in row else None
            )
            for number, row in enumerate(records, 1)  # as its own table counts
        ]
        log = trial_log(path.name, _TOOL, trials, options)
        if wider := _outgrown(bounds, trials):
            bounds |= wider
            log.notes.append(
                f"Some trials lie outside the saved bounds of {shortlist(wider)}, as they do once bounds "
                "have shrunk, so these were widened to hold every trial."
            )
    log.path, log.maximise, log.fitness_name, log.bounds = path, True, "target", bounds
    log.notes += found.notes
    return [log]


def _outgrown(bounds: Bounds, trials: list[Trial]) -> dict[str, tuple[float, float]]:
    """A bounds transformer, or `set_bounds`, leaves only the last bounds in the state."""
    reached = {name: [*ends, *(trial.settings[name] for trial in trials)] for name, ends in bounds.items()}
    return {name: ends for name, seen in reached.items() if (ends := (min(seen), max(seen))) != bounds[name]}


def _saved(state: dict[str, Any], source: str) -> list[dict[str, Any]]:
    keys = state["keys"]
    if state.get("constraint_values") or any(len(row) != len(keys) for row in state["params"]):
        raise InputError(
            f"{source}: bayes_opt's saved state omits the limits of constraints and the names of choices. "
            'Save pandas.DataFrame(optimizer.res).to_json("log.json", orient="records") instead.'
        )
    return [
        {"params": dict(zip(keys, row, strict=True)), "target": target}
        for row, target in zip(state["params"], state["target"], strict=True)
    ]


FORMAT = Format(_recognises, _read)
