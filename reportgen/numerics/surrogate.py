"""A stand-in for an objective that cannot be called, and the test of whether to trust it."""

import functools
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from reportgen.core.arrays import Bools, Floats, Ints
from reportgen.core.objective import Cost
from reportgen.core.runs import Run
from reportgen.numerics.dependence import dependent_variables
from reportgen.numerics.encoding import Encoding
from reportgen.numerics.magnitude import unit_of, units_of
from reportgen.numerics.models import Data, Model, boosted_trees, gaussian_process, quadratics
from reportgen.numerics.sampling import batches, first_of_each, spread_over

TRAINING_ROWS = 5000
TRAINING_RUNS = 60
MIN_ROWS = 20
FOLDS = 4
MAX_ERROR = 0.25  # of the span's typical gain
GOOD_ENOUGH = 0.05  # below this, no slower model is tried
MIN_JUDGES = 8
FARTHEST = 1e40  # times an early cost, or the best; the square of a diverged trial's would overflow


@dataclass(frozen=True)
class StandIn:
    name: str
    error: float  # held out, as a share of the typical gain
    cost: Cost | None  # None unless it is trusted


class Surrogate:
    def __init__(
        self, runs: Iterable[Run], count: int, encoding: Encoding, maximise: bool, ignored: Sequence[int] = ()
    ) -> None:
        self._encoding, self._is_used = encoding, ~np.isin(encoding.owner, ignored)
        x, fitness, self._fold = _training_rows(runs, min(count, TRAINING_RUNS))
        cost = -fitness if maximise else fitness
        early = np.sort(cost[:MIN_ROWS])[: MIN_ROWS // 2]
        self._unit = unit_of(np.append(early, np.sort(cost)[:1]))
        self._cost = np.clip(cost, None, FARTHEST * self._unit) / self._unit
        columns = encoding.columns(x).T
        self._column_units = units_of(columns)
        columns /= self._column_units
        known = ~np.isnan(columns)
        self._can_be_blank = _tells_more(
            ~known, np.nan_to_num(columns[:, encoding.is_discrete[encoding.owner] & known.all(axis=0)])
        )
        self._filler = np.where(known, columns, 0).sum(axis=0) / np.maximum(known.sum(axis=0), 1)
        self._training = self._features(x)
        self.has_enough = len(x) >= max(MIN_ROWS, 3 * x.shape[1]) and len(np.unique(self._fold)) > 1
        # A model can share their effect among them in any way, and predict the log equally well.
        self.dependent = dependent_variables(runs, count, encoding, ignored) if self.has_enough else ()

    def for_span(self, recorded: Floats) -> StandIn:
        """The best model for moves between these (runs, 2) costs, judged on solutions of that quality."""
        recorded = recorded / self._unit
        start, end = np.median(recorded, axis=0)
        gain = float(np.median(recorded[:, 0] - recorded[:, 1]))
        judges = [self._near(level, gain / 2) for level in (start, end)]

        def error(model: Model) -> float:
            # Both ends count: a converged run is mostly solutions near its end, which are easy to predict.
            return (
                max(float(np.sqrt(np.mean((model.held_out - self._cost)[rows] ** 2))) for rows in judges)
                / gain
            )

        best = min(quadratics(self._data(start, gain)), key=error)
        # The slower models are fitted to all qualities at once, and cannot resolve a sliver of the range.
        if error(best) > GOOD_ENOUGH and gain > 0.02 * (np.quantile(self._cost, 0.95) - self._cost.min()):
            best = min([best, *self._flexible], key=error)
        return StandIn(best.name, error(best), self._as_cost(best) if error(best) < MAX_ERROR else None)

    @functools.cached_property
    def _flexible(self) -> list[Model]:
        level = float(np.quantile(self._cost, 0.95))
        data = self._data(level, level - float(self._cost.min()) or 1.0)
        return [model for model in (boosted_trees(data), gaussian_process(data)) if model]

    def _data(self, level: float, scale: float) -> Data:
        """Solutions much worse than `level` count for less, so that their errors do not set the fit."""
        weight = 1 / (1 + np.minimum(np.maximum(self._cost - level, 0) / scale, 1e20) ** 2) ** 1.5
        return Data(self._training, self._cost, weight, self._fold)

    def _near(self, level: float, reach: float) -> Ints:
        distance = np.abs(self._cost - level)
        return np.argsort(distance, kind="stable")[: max(MIN_JUDGES, int((distance <= reach).sum()))]

    def _features(self, x: Floats) -> Floats:
        columns = self._encoding.columns(x).T / self._column_units
        blank = np.isnan(columns)
        filled = np.where(blank, self._filler, columns)
        return np.hstack([filled[:, self._is_used], blank[:, self._can_be_blank & self._is_used]])

    def _as_cost(self, model: Model) -> Cost:
        predict = model.fit()
        return lambda x: (
            self._unit * np.concatenate([predict(self._features(x[rows])) for rows in batches(*x.shape)])
        )


def _tells_more(blank: Bools, indicators: Floats) -> Bools:
    """Which columns' blanks do not follow from the choices.

    A conditional variable is blank under certain choices. As a feature, that would steal their credit.
    """
    design = np.column_stack([np.ones(len(blank)), indicators])
    residuals = blank - design @ np.linalg.lstsq(design, blank.astype(np.float64))[0]
    return np.asarray(np.abs(residuals).max(axis=0) > 1e-6)


def _training_rows(runs: Iterable[Run], count: int) -> tuple[Floats, Floats, Ints]:
    """Distinct solutions, and folds of whole runs or, with few runs, of stretches of time."""
    xs, fitnesses, folds = [], [], []
    for index, run in zip(range(count), runs, strict=False):
        rows = np.flatnonzero(np.isfinite(run.fitness))
        rows = rows[spread_over(len(rows), 40 * TRAINING_ROWS)]
        rows = rows[first_of_each(run.x[rows])]
        places = spread_over(len(rows), TRAINING_ROWS // count)
        xs.append(run.x[rows[places]].astype(np.float64))
        fitnesses.append(run.fitness[rows[places]])
        stretch = np.log1p(places / 5) // np.log(1.3)
        folds.append((np.full(len(places), index) if count >= 3 else stretch.astype(np.intp)) % FOLDS)
    x = np.concatenate(xs)
    distinct = first_of_each(x)
    return x[distinct], np.concatenate(fitnesses)[distinct], np.concatenate(folds)[distinct]
