"""SMAC's runhistory.json, with the configspace.json and scenario.json beside it. It always minimises."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

from reportgen.core.grids import stated_step
from reportgen.core.read_options import ReadOptions
from reportgen.core.variables import Kind, Variable
from reportgen.core.words import count
from reportgen.read.formats.base import Format
from reportgen.read.logs import Log
from reportgen.read.objectives import state_objectives
from reportgen.read.parsing.documents import laid_out_by, read_documents
from reportgen.read.parsing.trials import Trial, label, trial_log
from reportgen.read.tools.budgets import on_all_instances

_TOOL = "SMAC"
_BESIDE = ("configspace.json", "scenario.json", "intensifier.json", "optimization.json", "stats.json")
_RUNNING, _SUCCESS = (0, "StatusType.RUNNING"), (1, "StatusType.SUCCESS")


class _Call(NamedTuple):
    config: int
    budget: float
    costs: list[float]
    status: int | str
    instance: str | None
    seed: int | None
    seconds: float


def _call(entry: Any) -> _Call:
    if isinstance(entry, dict):
        config, budget, cost, status = (entry[key] for key in ("config_id", "budget", "cost", "status"))
        instance, seed, seconds = entry.get("instance"), entry.get("seed"), entry.get("time")
    elif len(entry) == 2:  # before SMAC 2
        config, budget, cost, status = entry[0][0], entry[0][3], entry[1][0], entry[1][2]["__enum__"]
        instance, seed, seconds = entry[0][1], entry[0][2], entry[1][1]
    else:
        config, budget, cost, status = entry[0], entry[3], entry[4], entry[-4]
        instance, seed, seconds = entry[1], entry[2], entry[5]
    costs = cost if isinstance(cost, list) else [cost]
    return _Call(int(config), float(budget or 0), costs, status, instance, seed, float(seconds or 0))


def _read(path: Path, options: ReadOptions) -> list[Log]:
    with laid_out_by(_TOOL, path.name):
        history = read_documents(path, options).values[0]
        calls = [_call(entry) for entry in history["data"]]
        width = max((len(call.costs) for call in calls), default=1)
        named = _beside(path, "scenario.json", options).get("objectives")
        names = [f"cost_{index}" for index in range(width)] if width > 1 else ["cost"]
        names = named if isinstance(named, list) and len(named) == width else names
        by_config: dict[int, list[_Call]] = defaultdict(list)
        for call in calls:
            by_config[call.config].append(call)
        top = max((call.budget for call in calls if call.status in _SUCCESS), default=0)
        trials, scored = [], []
        for config, own in by_config.items():
            trial = Trial(config, history["configs"][str(config)])
            trial.is_baseline = "Default" in (history.get("config_origins", {}).get(str(config)) or "")
            ended = [call for call in own if call.status not in _RUNNING]
            # Costs at different budgets cannot be compared.
            full = [call for call in ended if call.budget >= top]
            if not full:
                trial.left_out = "lower-budget" if ended else "running"
            elif all(call.status in _SUCCESS for call in full):
                scored.append((trial, full))
            trials.append(trial)
        notes = _score(scored, width) if scored else []
        notes += _other_incumbent(_beside(path, "intensifier.json", options), trials) if width == 1 else []
        log = trial_log(path.name, _TOOL, trials, options, _space(path, options), width)
    log.path = path.parent
    state_objectives(log, list(map(str, names)), [False] * width)
    log.notes += notes
    return [log]


def _score(scored: list[tuple[Trial, list[_Call]]], width: int) -> list[str]:
    """Gives each configuration its cost, and returns the notes on how."""
    columns = [
        on_all_instances(
            [{(call.instance, call.seed): call.costs[place] for call in own} for _, own in scored]
        )
        for place in range(width)
    ]
    has_instances = len({call.instance for _, own in scored for call in own}) > 1
    most, estimated = max(len(own) for _, own in scored), 0
    for (trial, own), costs in zip(scored, zip(*columns, strict=True), strict=True):
        if len(own) == most or not has_instances:  # some instances take longer than others
            trial.seconds = fmean(call.seconds for call in own)
        if None not in costs:
            trial.fitness = costs
            estimated += len(own) < most
        elif has_instances:
            trial.left_out = "incomparable"
        else:
            trial.fitness = [fmean(call.costs[place] for call in own) for place in range(width)]
    notes = ["A configuration's cost is its mean over seeds and instances."] if most > 1 else []
    if estimated:
        notes.append(
            f"For the {count(estimated, 'configuration')} tried on fewer of them than the best, the cost is "
            "an estimate, from a comparison with the best on those that they share."
        )
    return notes


def _other_incumbent(intensifier: Any, trials: list[Trial]) -> list[str]:
    costs = {trial.number: trial.fitness[0] for trial in trials if isinstance(trial.fitness, Sequence)}
    known = {number: cost for number, cost in costs.items() if cost is not None}
    return [
        f"SMAC's own incumbent is configuration {number}, which does not have the lowest mean cost at the "
        "top budget."
        for number in intensifier.get("incumbent_ids", ())
        if known and known.get(number) != min(known.values())
    ]


def _beside(path: Path, name: str, options: ReadOptions) -> Any:
    return read_documents(path.with_name(name), options).values[0] if path.with_name(name).is_file() else {}


def _space(path: Path, options: ReadOptions) -> dict[str, Variable]:
    space = {}
    with laid_out_by(_TOOL, "configspace.json"):
        for about in _beside(path, "configspace.json", options).get("hyperparameters", ()):
            name = about["name"]
            if about.get("lower") is not None:
                low, high = float(about["lower"]), float(about["upper"])
                kind: Kind = "integer" if about["type"].endswith("int") else "real"
                is_log, step = bool(about.get("log")) and low > 0, stated_step(kind, about.get("q"))
                space[name] = Variable(name, kind, low, high, log=is_log, step=step)
            elif listed := about.get("choices") or about.get("sequence"):
                space[name] = Variable(name, "choice", choices=tuple(map(label, listed)))
            else:
                space[name] = Variable(name)
    return space


def _is_history(path: Path) -> bool:
    return path.name == "runhistory.json"


FORMAT = Format(
    recognises=lambda path, options: _is_history(path),
    read=_read,
    leads=_is_history,
    parts=lambda path: [path.with_name(name) for name in _BESIDE],
)
