"""What trials reported as they ran, and which of them were stopped early."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from reportgen.core.arrays import Floats, Ints

Curve = Mapping[float, float]  # a trial's result at each step that it reached
Settings = Mapping[str, float | str]  # by name, so that they outlast any change to the variables


@dataclass(frozen=True)
class LearningCurves:
    """Of one run. A pruned trial is no row of the run, unless its reader estimated a final result."""

    trial: Ints  # (points,) never falling
    step: Floats  # (points,) rising within a trial
    value: Floats  # (points,) NaN where it was not finite
    pruned: Mapping[int, Settings]  # by the trial's number


def learning_curves(curves: Mapping[int, Curve], pruned: Mapping[int, Settings]) -> LearningCurves | None:
    """None unless a trial was pruned, or reported more than once."""
    if not pruned and all(len(curve) < 2 for curve in curves.values()):
        return None
    points = [(trial, *point) for trial in sorted(curves) for point in sorted(curves[trial].items())]
    table = np.array(points, np.float64).reshape(-1, 3)
    trial, step, value = table[np.isfinite(table[:, 1])].T
    value = np.where(np.isfinite(value), value, np.nan)
    return LearningCurves(trial.astype(np.int64), step.copy(), value, dict(sorted(pruned.items())))
