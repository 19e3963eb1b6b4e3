"""The shape of a pair's search path: contributions by window, and which component describes it when."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from reportgen.core.arrays import Floats
from reportgen.numerics.encoding import Encoding
from reportgen.numerics.projection import contributions
from reportgen.numerics.resampling import Estimate, Leaders, estimates, leaders
from reportgen.numerics.sampling import mean_of_known
from reportgen.numerics.windows import Window, pair_windows
from reportgen.topics.topic import Inputs
from reportgen.topics.trajectory.path.gather import Projections, RunPath

MIN_LEAD = 0.01  # of aligned proportion
MIN_STRETCH = 3


@dataclass(frozen=True)
class WindowShape:
    window: Window
    contributions: list[list[Estimate]]  # by component, then variable
    leaders: list[Leaders]  # by component
    best_component: int | None  # from 1; None where the best two are too close to call


@dataclass(frozen=True)
class Overtaking:
    """Generations in which another component is better aligned with the population than the first."""

    component: int
    first: int
    last: int
    leaders: Leaders


@dataclass(frozen=True)
class SearchPath:
    shapes: tuple[WindowShape, ...]
    overtakings: tuple[Overtaking, ...]


def compute(inputs: Inputs) -> SearchPath:
    subject, runs = inputs.subject, inputs.gathered(Projections).runs
    crossings = [run.crossings for run in inputs.summaries.runs if run.crossings is not None]
    windows = pair_windows(crossings, subject.settings.thresholds)
    return SearchPath(
        tuple(window_shape(runs, window, subject.encoding) for window in windows),
        tuple(overtakings(runs, subject.encoding)) if subject.has_populations else (),
    )


def component_count(runs: Sequence[RunPath]) -> int:
    return max((int(run.components.any(axis=1).sum()) for run in runs), default=0)


def _by_run(runs: Sequence[RunPath], generations: slice, encoding: Encoding) -> Floats:
    return np.array([contributions(run.components, run.centroids[generations], encoding) for run in runs])


def window_shape(runs: Sequence[RunPath], window: Window, encoding: Encoding) -> WindowShape:
    by_run = _by_run(runs, window.generations, encoding)
    components = range(component_count(runs))
    aligned = np.array([run.aligned[window.generations, : len(components)].mean(axis=0) for run in runs])
    best = int(_clearly_best(aligned[:, None])[0]) if components else 0
    return WindowShape(
        window,
        [estimates(by_run[:, i]) for i in components],
        [leaders(by_run[:, i]) for i in components],
        best or None,
    )


def _clearly_best(aligned: Floats, rival: int | None = None) -> Floats:
    """For (runs, times, components), the best component from 1, or 0 unless it clearly beats its rival."""
    if aligned.shape[2] == 1:
        return np.ones(aligned.shape[1])
    order = np.argsort(-mean_of_known(aligned), axis=1, kind="stable")
    times = np.arange(aligned.shape[1])
    lead = aligned[:, times, order[:, 0]] - aligned[:, times, order[:, 1] if rival is None else rival]
    mean = mean_of_known(lead)
    error = np.sqrt(mean_of_known((lead - mean) ** 2) / max(1, len(lead) - 1))
    return np.where(mean > np.maximum(MIN_LEAD, 2 * error), order[:, 0] + 1, 0)


def overtakings(runs: Sequence[RunPath], encoding: Encoding) -> list[Overtaking]:
    count = component_count(runs)
    if count < 2:
        return []
    best = _clearly_best(np.array([run.aligned[:, :count] for run in runs]), rival=0)
    edges = np.flatnonzero(np.diff(best, prepend=-1, append=-1))
    stretches = []
    for first, end in zip(edges[:-1].tolist(), edges[1:].tolist(), strict=True):
        component = int(best[first])
        if component > 1 and end - first >= max(MIN_STRETCH, len(best) // 100):
            by_run = _by_run(runs, slice(first, end), encoding)[:, component - 1]
            stretches.append(Overtaking(component, first, end - 1, leaders(by_run)))
    return stretches
