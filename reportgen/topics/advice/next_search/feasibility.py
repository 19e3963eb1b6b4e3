"""The chance that an untried setting meets every constraint, by a model of each."""

import numpy as np
import scipy

from reportgen.core.arrays import Bools, Floats
from reportgen.numerics.rank_model import RankModel
from reportgen.numerics.sampling import by_merit, first_of_each
from reportgen.topics.subject import Subject

LIKELY = 0.8  # the least chance of a trial that is proposed
MOST_MODELS = 4  # the constraints that are broken least often share the last


def likely_feasible(subject: Subject, points: Floats) -> Bools:
    chance = np.ones(len(points))
    x, excesses = _recorded(subject)
    for excess in excesses.T:
        rows = np.flatnonzero(~np.isnan(excess))
        rows = rows[by_merit(x[rows], np.abs(excess[rows]))]  # the model attends to those near the limit
        rows = rows[first_of_each(x[rows])]
        if (holds := excess[rows] <= 0).all():
            continue
        if not holds.any():
            return np.zeros(len(points), bool)
        model = RankModel(subject.encoding, x[rows], excess[rows])
        limit = (model.scores[holds].max() + model.scores[~holds].min()) / 2
        mean, deviation = model.predict(points)
        chance *= scipy.special.ndtr((limit - mean) / np.hypot(deviation, model.nugget))
    return chance >= LIKELY


def _recorded(subject: Subject) -> tuple[Floats, Floats]:
    """The trials, and their values of the constraints that some trial broke."""
    runs = [run for run in subject.runs if run.violation is not None]
    if not runs:
        return np.empty((0, 0)), np.empty((0, 0))
    x = np.vstack([run.x for run in runs], dtype=np.float64)
    singles = [run.constraints for run in runs if run.constraints is not None]
    if len(singles) < len(runs) or len({each.shape[1] for each in singles}) > 1:
        singles = [run.violation[:, None] for run in runs if run.violation is not None]
    values = np.vstack(singles)
    broken = (values > 0).sum(axis=0)
    values = values[:, np.argsort(-broken, kind="stable")[: np.count_nonzero(broken)]]
    if values.shape[1] > MOST_MODELS:
        values = np.column_stack([values[:, : MOST_MODELS - 1], values[:, MOST_MODELS - 1 :].max(axis=1)])
    return x, values
