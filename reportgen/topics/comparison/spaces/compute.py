"""Each study of a problem against the one with the widest space."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from reportgen.core.arrays import Floats
from reportgen.topics.comparison.spaces.changes import Change, Dimension, changes, is_one_objective
from reportgen.topics.comparison.spaces.duel import duel, explores, first
from reportgen.topics.convergence.trials.findings import Sampling
from reportgen.topics.finding import Finding
from reportgen.topics.topic import ProblemInputs
from reportgen.warehouse.connection import Row


@dataclass(frozen=True, kw_only=True)
class SpaceChange(Finding):
    topic = "space_change"
    order = 15

    kind: Literal["better", "worse", "unclear", "untested"]  # the study, against the base
    study: str
    base: str
    changes: tuple[Change, ...]
    trials: int = 0  # of each, at which they are compared
    best: float | None = None  # by then
    base_best: float | None = None
    is_ordered: bool = True
    among: int = 0
    ahead: int = 0  # of that many of the leader's trials, those that beat all the other's
    p: float | None = None

    @property
    def winner(self) -> str | None:
        return {"better": self.study, "worse": self.base}.get(self.kind)

    @property
    def loser(self) -> str | None:
        return {"better": self.base, "worse": self.study}.get(self.kind)


@dataclass(frozen=True)
class _Study:
    name: str
    space: dict[str, Dimension]
    costs: Floats | None  # of each trial of its only run; infinite for one without a feasible result
    is_ordered: bool


def compute(inputs: ProblemInputs) -> list[SpaceChange]:
    logs = [p for p in inputs.rivals if p["engine"] == "recorded" and p["by_trial"] and p["direction_known"]]
    if len(logs) < 2:
        return []
    studies = _studies(inputs, logs)
    base = max(studies, key=lambda study: _breadth(study, studies))
    differing = [
        (study, found)
        for study in studies
        if is_one_objective(base.space, study.space) and (found := tuple(changes(base.space, study.space)))
    ]
    sign = -1 if logs[0]["maximise"] else 1
    return [_compared(study, base, found, sign, len(differing)) for study, found in differing]


def _studies(inputs: ProblemInputs, logs: list[Row]) -> list[_Study]:
    variables, trials, pruned = (
        inputs.by_algorithm(f"FROM {table} WHERE {inputs.where} ORDER BY {order}")
        for table, order in (("variables", "position"), ("trials", "run, trial"), ("pruned_trials", "trial"))
    )
    studies = []
    for pair in logs:
        name = pair["algorithm"]
        space = {row["variable"]: Dimension.of(row, trials[name]) for row in variables[name]}
        kinds = {f.kind for f in inputs.findings[name].values() if isinstance(f, Sampling)}
        costs = _costs(pair, trials[name], pruned[name])
        studies.append(_Study(name, space, costs, kinds <= {"search", "random"}))
    return studies


def _costs(pair: Row, trials: list[Row], pruned: list[Row]) -> Floats | None:
    """None where the table holds only some of the trials, or they were made in several contexts."""
    costs = {
        row["trial"]: np.inf
        if row["fitness"] is None or not row["feasible"]
        else row["fitness"] * (-1 if pair["maximise"] else 1)
        for row in trials
    }
    if pair["runs"] > 1 or pair["contexts"] or len(costs) < (pair["evaluations"] or np.inf):
        return None
    costs |= {row["trial"]: np.inf for row in pruned}
    return np.array([costs[trial] for trial in sorted(costs)])


def _breadth(study: _Study, studies: list[_Study]) -> tuple[int, int]:
    """Logs seldom tell which came first, and most changes narrow a space."""
    weights = {"dropped": 1, "fixed": 1, "narrowed": 1, "added": -1, "freed": -1, "widened": -1}
    found = (change for other in studies for change in changes(study.space, other.space))
    return sum(weights.get(change.kind, 0) for change in found), 0 if study.costs is None else len(
        study.costs
    )


def _compared(study: _Study, base: _Study, found: tuple[Change, ...], sign: int, tests: int) -> SpaceChange:
    named = SpaceChange(kind="untested", study=study.name, base=base.name, changes=found)
    if study.costs is None or base.costs is None:
        return named
    trials = min(len(study.costs), len(base.costs))
    own, other = first(study.costs, trials, study.is_ordered), first(base.costs, trials, base.is_ordered)
    if not np.isfinite([own.min(), other.min()]).all():
        return named
    is_ahead = own.min() < other.min()
    leader, costs, rest = (study, own, other) if is_ahead else (base, other, own)
    compared = replace(
        named,
        kind="unclear",
        trials=trials,
        best=sign * own.min(),
        base_best=sign * other.min(),
        is_ordered=study.is_ordered and base.is_ordered,
    )
    both_explore = all(explores(each.scaled[:trials] for each in s.space.values()) for s in (study, base))
    lead = duel(costs, rest, both_explore, leader.is_ordered, tests)
    return replace(compared, kind="better" if is_ahead else "worse", **vars(lead)) if lead else compared
