"""Each place on the front is a view with one objective, whose gain is shared out as usual."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from reportgen.core.arrays import Floats, Ints
from reportgen.core.objective import Evaluation, Objective
from reportgen.numerics.fronts import tchebycheff
from reportgen.numerics.surrogate import Surrogate
from reportgen.topics.attribution.credit.findings import Attribution
from reportgen.topics.attribution.credit.spans import Span, SpanCredit, credit_for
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
        unit = space.unit(run.objectives[rows])
        early = (run.generation[rows] == run.generation[rows[0]]).sum()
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
        span = Span.of(0.0, 1.0, inputs.gathered(Moves).moves[name])
        share = inputs.meter.left / (len(wanted) - done) if inputs.meter else 0
        meter = Meter(_View(inputs.meter, space, weights), False, share) if inputs.meter else None
        if meter or modelled < MOST_MODELLED:
            runs = Scalarised(subject.runs, space, weights)
            surrogate = partial(Surrogate, runs, subject.count, subject.encoding, False)
            found[name] = credit_for(span, (), meter, 0.95 * share, surrogate)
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
class ViewCredit(Attribution):
    topic = "front_credit"

    objective: str | None  # at whose end; None for the middle
    is_point: bool  # the front is


def findings(found: dict[str | None, SpanCredit], inputs: Inputs) -> Iterator[Finding]:
    meter = inputs.meter
    for objective, span in found.items():
        is_seen = span.method == "objective" and meter is not None and meter.sees_constraints
        yield ViewCredit(
            **Attribution.facts(span, inputs.subject),
            objective=objective,
            unseen_constraints=inputs.summaries.is_constrained and not is_seen,
            is_point=bool(inputs.subject.space and inputs.subject.space.is_point),
        )
