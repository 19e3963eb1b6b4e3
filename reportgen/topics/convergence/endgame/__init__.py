"""After the last window, through how many powers of ten did the gap still fall?"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from reportgen.core.study import BBOB_PRECISION
from reportgen.topics.finding import Finding
from reportgen.topics.topic import Inputs, PairTopic, Rows, Tables, has_solution
from reportgen.topics.trajectory import path

LEAST_POWERS = 3
ROUNDING = 1e-12  # of the fitness
SINGLE_ROUNDING = 2e-7


@dataclass(frozen=True)
class Decade:
    power: int
    generation: int


@dataclass(frozen=True, kw_only=True)
class Decades(Finding):
    topic = "decades"

    start: int  # the last window's end
    decades: tuple[Decade, ...]  # where the median gap first came within each


def compute(inputs: Inputs) -> Decades | None:
    subject, runs, shapes = inputs.subject, inputs.summaries.feasible, inputs.result(path.TOPIC).shapes
    if not shapes or subject.by_trial or not subject.has_time:
        return None
    curve, start = np.median([run.best_cost for run in runs], axis=0), shapes[-1].window.last
    if subject.optimum is None:
        best = min(run.best_cost[-1] for run in runs)
        # The best that was found has a gap of its own, so the last of the fall towards it is no evidence.
        floor = max(ROUNDING * abs(best), curve[int(0.9 * (len(curve) - 1))] - best)
    else:
        best = subject.sign * subject.optimum
        floor = max(BBOB_PRECISION, SINGLE_ROUNDING * abs(best))
    gaps = curve - best
    if not np.isfinite(gaps[start]) or gaps[start] <= floor:
        return None
    lowest = max(floor, gaps[gaps > 0].min()) if gaps[-1] <= 0 else max(floor, gaps[-1])
    powers = range(int(np.ceil(np.log10(gaps[start]))) - 1, int(np.ceil(np.log10(lowest))) - 1, -1)
    decades = tuple(Decade(power, int((gaps <= 10.0**power).argmax())) for power in powers)
    kind = "best" if subject.optimum is None else "optimum"
    return Decades(kind=kind, start=start, decades=decades) if len(decades) > LEAST_POWERS else None


def tables(found: Decades | None, inputs: Inputs) -> Tables:
    yield Rows("decades", map(vars, found.decades if found else ()))


def findings(found: Decades | None, inputs: Inputs) -> Iterator[Finding]:
    yield from filter(None, [found])


TOPIC = PairTopic(
    package=__name__,
    version=2,
    needs=(path.TOPIC,),
    applies=has_solution,
    compute=compute,
    tables=tables,
    findings=findings,
    finding_types=(Decades,),
)
