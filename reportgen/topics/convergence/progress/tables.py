"""Each run's result, and the best fitness over time."""

import numpy as np

from reportgen.core.arrays import Floats
from reportgen.numerics.sampling import spread_over
from reportgen.topics.subject import Subject
from reportgen.topics.summary import Summaries
from reportgen.topics.topic import Grid, Inputs, Rows, Tables

CHART_GENERATIONS = 120
PROGRESS_GENERATIONS = 60


def tables(summaries: Summaries, inputs: Inputs) -> Tables:
    totals = {
        "evaluations": sum(run.evaluations for run in summaries.facts),
        "failed_evaluations": sum(run.failed for run in summaries.facts),
        "extra_budget": inputs.shared.budget,
        "data": inputs.subject.data,
    }
    yield Rows("pairs", [totals])
    bests = {
        run.facts.number: {
            "best_fitness": inputs.subject.sign * run.best_cost[-1],
            "best_x": run.best_x.tolist(),
            "first_feasible": int(np.isfinite(run.best_cost).argmax()),
        }
        for run in summaries.runs
        if run.best_x is not None
    }
    if space := inputs.subject.space:
        for number, front in space.fronts.items():
            best = int((space.signs[0] * front.values[:, 0]).argmin())
            bests[number] |= {"best_fitness": front.values[best, 0], "best_x": front.x[best].tolist()}
    if ordering := inputs.subject.ordering:
        for number, course in ordering.courses.items():
            bests[number]["best_x"] = course.found.tolist()
    least = _least_violations(summaries, inputs.subject)
    yield Rows(
        "runs",
        (
            {"run": f.number, "generations": f.generations, "evaluations": f.evaluations}
            | {"failed_evaluations": f.failed, **bests.get(f.number, {})}
            | {"least_violation": least.get(f.number)}
            for f in summaries.facts
        ),
    )
    if summaries.runs and not inputs.subject.space:
        yield from _curves(summaries, inputs.subject)


def _least_violations(summaries: Summaries, subject: Subject) -> dict[int, float]:
    least = {run.facts.number: 0.0 for run in summaries.feasible if run.facts.constrained}
    if all(run.number in least for run in summaries.facts if run.constrained):
        return least
    for run in subject.runs:
        if run.violation is not None and run.number not in least:
            missed = run.violation[np.isfinite(run.fitness) & (run.violation > 0)]
            if len(missed):
                least[run.number] = float(missed.min())
    return least


def _curves(summaries: Summaries, subject: Subject) -> Tables:
    sign, generations = subject.sign, np.arange(subject.length)
    costs = np.array([run.best_cost for run in summaries.runs])
    spent = np.array([run.evaluations for run in summaries.runs])
    lower, median, upper = (sign * _quantile(costs, 0.5 + sign * side) for side in (-0.25, 0, 0.25))
    yield Grid(
        "convergence",
        {
            "generation": generations,
            "evaluations": spent.max(axis=0),
            "median": median,
            "lower_quartile": lower,
            "upper_quartile": upper,
            "sampled": np.isin(generations, spread_over(subject.length, CHART_GENERATIONS)),
        },
    )
    at = spread_over(subject.length, PROGRESS_GENERATIONS)
    yield Grid(
        "progress",
        {
            "run": np.array([[run.facts.number] for run in summaries.runs], np.int64),
            "generation": at,
            "evaluations": spent[:, at].astype(np.int64),
            "best_fitness": sign * costs[:, at],
        },
    )


def _quantile(costs: Floats, share: float) -> Floats:
    """Over the runs; not finite while an infeasible run takes part in it."""
    ordered, place = np.sort(costs, axis=0), share * (len(costs) - 1)
    below, above = ordered[int(np.floor(place))], ordered[int(np.ceil(place))]
    with np.errstate(invalid="ignore"):
        return np.asarray(below + (place % 1) * (above - below))
