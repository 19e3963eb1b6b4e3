"""Each place on the front is a view with one objective, whose gain is shared out as usual."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from reportgen.core.arrays import Floats, Ints
from reportgen.core.objective import Evaluation, Objective
from reportgen.numerics.fronts import tchebycheff
from reportgen.numerics.resampling import Estimate
from reportgen.numerics.surrogate import Surrogate
from reportgen.topics.attribution.credit.spans import Broken, Span, SpanCredit, credit_for
from reportgen.topics.attribution.credit.verdict import Kind, Reason
from reportgen.topics.finding import Finding
from reportgen.topics.meter import Meter
from reportgen.topics.objective_space import ObjectiveSpace, Scalarised, feasible_rows
from reportgen.topics.subject import Subject
from reportgen.topics.summary import Gatherer, RunView
from reportgen.topics.topic import Inputs, Rows, Tables, interval

MOST_RUNS = 40
MOST_MODELLED = 4  # views: each takes a surrogate of its own


def views(subject: Subject) -> dict[str | None, Floats]:
    """The weights for the middle, under None, and for each objective's end."""
    space = subject.space
    assert space
    alone = zip(subject.objectives, np.eye(len(space.signs)), space.is_constant, strict=True)
    ends: dict[str | None, Floats] = {
        goal.name: weights for goal, weights, is_constant in alone if not (is_constant or space.is_point)
    }
    return {None: space.middle, **ends}


class Moves(Gatherer):
    """In each view, a run's best solution in its first feasible generation, and its best of all."""

    def __init__(self, subject: Subject) -> None:
        super().__init__(subject)
        self.moves: dict[str | None, list[tuple[Floats, Floats]]] = {view: [] for view in views(subject)}

    def add(self, view: RunView) -> None:
        run, space, rows = view.run, self.subject.space, feasible_rows(view.run)
        assert space and run.objectives is not None
        if not len(rows):
            return
        unit, early = (
            space.unit(run.objectives[rows]),
            (run.generation[rows] == run.generation[rows[0]]).sum(),
        )
        for name, weights in views(self.subject).items():
            if len(self.moves[name]) < MOST_RUNS:
                cost = tchebycheff(unit, weights)
                ends = [int(cost[:early].argmin()), int(cost.argmin())]
                if ends[0] != ends[1]:
                    self.moves[name].append((run.x[rows[ends]].astype(np.float64), cost[ends]))


class _View(Objective):
    def __init__(self, meter: Meter, space: ObjectiveSpace, weights: Floats) -> None:
        self._meter, self._space, self._weights = meter, space, weights

    def _evaluate(self, x: Floats, slots: Ints | None) -> Evaluation:
        found = self._meter.evaluate(x)
        return found._replace(fitness=tchebycheff(self._space.unit(found.fitness), self._weights))


def compute(inputs: Inputs) -> dict[str | None, SpanCredit]:
    subject, space, found = inputs.subject, inputs.subject.space, {}
    assert space
    if subject.is_unordered:
        return {}
    wanted, modelled = views(subject), 0
    for done, (name, weights) in enumerate(wanted.items()):
        moves = inputs.gathered(Moves).moves[name]
        span = Span(0.0, 1.0, np.array([x for x, _ in moves]), np.array([cost for _, cost in moves]))
        share = inputs.meter.left / (len(wanted) - done) if inputs.meter else 0
        meter = Meter(_View(inputs.meter, space, weights), False, share) if inputs.meter else None
        if meter or modelled < MOST_MODELLED:
            runs = Scalarised(subject.runs, space, weights)
            found[name] = credit_for(
                span,
                (),
                meter,
                0.95 * share,
                partial(Surrogate, runs, subject.count, subject.encoding, False),
            )
            modelled += found[name].method == "surrogate"
    return found


def tables(found: dict[str | None, SpanCredit], inputs: Inputs) -> Tables:
    yield Rows(
        "front_credit",
        (
            {"objective": name, "verdict": span.verdict.kind, "variable": inputs.subject.labels[j]}
            | interval("share", share)
            for name, span in found.items()
            for j, share in enumerate(span.verdict.shares)
        ),
    )


@dataclass(frozen=True, kw_only=True)
class ViewCredit(Finding):
    topic = "front_credit"

    kind: Kind
    objective: str | None  # at whose end; None for the middle
    reason: Reason | None
    runs: int
    recovered: Estimate | None
    tested: int
    contributors: tuple[str, ...]
    broken: Broken | None
    infeasible: int
    evaluations: int
    unseen_constraints: bool
    by_model: bool
    is_point: bool  # the front is


def findings(found: dict[str | None, SpanCredit], inputs: Inputs) -> Iterator[Finding]:
    names, meter = inputs.subject.names, inputs.meter
    for objective, span in found.items():
        is_seen = span.method == "objective" and meter is not None and meter.sees_constraints
        yield ViewCredit(
            kind=span.verdict.kind,
            variables=names(span.verdict.drivers),
            objective=objective,
            reason=span.verdict.reason,
            runs=span.verdict.runs,
            recovered=span.verdict.recovered,
            tested=span.verdict.tested,
            contributors=names(span.verdict.contributors),
            broken=span.broken,
            infeasible=span.infeasible,
            evaluations=span.evaluations,
            unseen_constraints=inputs.summaries.is_constrained and not is_seen,
            is_point=bool(inputs.subject.space and inputs.subject.space.is_point),
            by_model=span.method == "surrogate",
        )
