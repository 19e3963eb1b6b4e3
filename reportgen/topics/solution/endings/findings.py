"""In how many places the runs ended, and what sets these apart."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np
import scipy

from reportgen.core.arrays import Floats
from reportgen.topics.finding import Finding
from reportgen.topics.solution import settling
from reportgen.topics.solution.endings.compute import Endings
from reportgen.topics.solution.endings.members import members
from reportgen.topics.solution.settling.compute import NoLeeway
from reportgen.topics.summary import SETTLED
from reportgen.topics.topic import Inputs

SHOWN_ENDINGS = 4
NEARLY_ALL = 0.8

Kind = Literal["single", "one_place", "scattered", "optima", "places"]


@dataclass(frozen=True)
class Place:
    runs: int
    median: float


@dataclass(frozen=True, kw_only=True)
class EndingFinding(Finding):
    topic = "ending"
    order = 100

    kind: Kind
    runs: int
    count: int
    groups: tuple[Place, ...]
    on_bounds: tuple[str, ...]
    differing: tuple[str, ...]
    drifting: tuple[str, ...]
    no_leeway: NoLeeway | None
    strung: int = 0  # the runs in one unbroken region, where nearly all are and the places only cut it up
    agreed: int = 0  # on a discrete problem, the variables in which all runs ended alike
    ends: tuple[float, ...] = ()  # the best run's fitness, and the worst's

    @property
    def pattern(self) -> str:
        return "one_region" if self.strung else self.kind


def findings(endings: Endings, inputs: Inputs) -> Iterator[Finding]:
    subject, summaries, settled = inputs.subject, inputs.summaries, inputs.result(settling.TOPIC)
    groups, ends = endings.groups, np.array([run.best_x for run in summaries.feasible])
    furthest = subject.encoding.distance(ends, settled.best_x, summaries.width).max(axis=0)
    uneven = np.flatnonzero(furthest > SETTLED).tolist()
    shown = [g for g in sorted(groups, key=lambda g: -len(g.runs))[:SHOWN_ENDINGS] if len(g.runs) > 1]
    kind: Kind
    if len(ends) == 1:
        kind = "single"
    elif len(groups) == 1:
        kind = "one_place"
    elif sum(len(group.runs) for group in shown) < len(ends) / 2:
        kind = "scattered"
    else:
        points = [group for group in groups if group.is_tight and group.behind_barrier is not False]
        kind = "optima" if len(points) > 1 else "places"
    region = _largest_region(ends, endings, inputs) if kind in ("places", "scattered") else 0
    is_cut_up = region >= NEARLY_ALL * len(ends) and region > max(len(group.runs) for group in groups)
    is_discrete = all(variable.kind != "real" for variable in subject.variables)
    costs = [float(run.best_cost[-1]) for run in summaries.feasible]
    yield EndingFinding(
        strung=region if is_cut_up else 0,
        kind=kind,
        runs=len(ends),
        count=len(groups),
        groups=tuple(Place(len(g.runs), subject.sign * g.median_cost) for g in groups if g in shown),
        on_bounds=subject.names(j for j, s in enumerate(settled.variables) if s.bound and s.agreement >= 0.5),
        differing=subject.names(j for j in uneven if endings.matters[j]),
        drifting=subject.names(j for j in uneven if not endings.matters[j]),
        no_leeway=settled.no_leeway,
        agreed=int((furthest == 0).sum()) if is_discrete else 0,
        ends=(subject.sign * min(costs), subject.sign * max(costs)),
    )
    if subject.data == "final_set":
        yield members(subject)


def _largest_region(ends: Floats, endings: Endings, inputs: Inputs) -> int:
    """The most runs that are joined by a chain of near neighbours."""
    distance, width = inputs.subject.encoding.distance, inputs.summaries.width
    near = [(distance(ends, end, width)[:, endings.matters] <= SETTLED).all(axis=1) for end in ends]
    _, labels = scipy.sparse.csgraph.connected_components(np.array(near), directed=False)
    return int(np.bincount(labels).max())
