"""Why did each beaten algorithm lose, as far as the evidence goes?"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Literal

from reportgen.topics.convergence.diagnosis.compute import State
from reportgen.topics.convergence.diagnosis.findings import DiagnosisFinding, Group
from reportgen.topics.convergence.diagnosis.structure import is_separable
from reportgen.topics.finding import Finding
from reportgen.topics.topic import ProblemInputs, ProblemTopic

APART = 0.25  # between two shares of the variables that are changed at once
FEW_AT_ONCE = 0.6


@dataclass(frozen=True, kw_only=True)
class Loss(Finding):
    topic = "loss"
    order = 15

    kind: State | Literal["infeasible"]
    algorithm: str
    winner: str
    runs: int
    group: Group | None = None  # of most of its runs
    by_trial: bool = False
    # Where its way of moving does not suit the problem, and the winner's does.
    mismatch: Literal["separable", "joint"] | None = None
    changed_at_once: float | None = None
    winners_at_once: float | None = None


def compute(inputs: ProblemInputs) -> list[Loss]:
    duels = inputs.rows(
        f"""SELECT algorithm AS winner, other FROM comparisons JOIN rankings USING (algorithm, problem)
        JOIN (SELECT algorithm AS other, problem, position AS place FROM rankings) USING (other, problem)
        WHERE {inputs.where} AND position = 1 AND effect != 'not significant' AND a12 > 0.5 ORDER BY place"""
    )
    counts = {pair["algorithm"]: pair["runs"] for pair in inputs.rivals}
    return [loss for duel in duels for loss in _loss(duel["other"], duel["winner"], counts, inputs)]


def _diagnosis(findings: Mapping[int, Finding]) -> DiagnosisFinding | None:
    return next((finding for finding in findings.values() if isinstance(finding, DiagnosisFinding)), None)


def _loss(name: str, winner: str, counts: Mapping[str, int], inputs: ProblemInputs) -> Iterator[Loss]:
    own, theirs = _diagnosis(inputs.findings[name]), _diagnosis(inputs.findings[winner])
    (never,) = inputs.by_algorithm(
        f"SELECT algorithm, count(*) - count(best_fitness) AS runs FROM runs WHERE {inputs.where} GROUP BY 1"
    )[name]
    if 2 * never["runs"] >= counts[name]:
        if theirs:
            yield Loss(kind="infeasible", algorithm=name, winner=winner, runs=never["runs"])
        return
    if not own or own.groups[0].trend == "too_short":
        return
    at_once, winners = own.changed_at_once, theirs.changed_at_once if theirs else None
    structures = {is_separable(inputs.findings[each].values()) for each in (name, winner)} - {None}
    mismatch: Literal["separable", "joint"] | None = None
    if at_once is not None and winners is not None:
        if structures == {True} and at_once >= winners + APART:
            mismatch = "separable"
        elif structures == {False} and at_once <= min(FEW_AT_ONCE, winners - APART):
            mismatch = "joint"
    yield Loss(
        kind=own.kind,
        algorithm=name,
        winner=winner,
        runs=own.runs,
        group=own.groups[0],
        by_trial=own.by_trial,
        mismatch=mismatch,
        changed_at_once=at_once,
        winners_at_once=winners,
    )


TOPIC = ProblemTopic(
    package=__name__,
    shapes=("plain", "order"),
    version=1,
    compute=compute,
    findings=lambda losses, inputs: losses,
    finding_types=(Loss,),
)
