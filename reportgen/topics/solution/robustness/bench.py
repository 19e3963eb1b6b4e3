"""The objective as a test bench: it gives local models, and tries real draws of a design."""

from dataclasses import replace

import numpy as np

from reportgen.core.arrays import Bools, Floats
from reportgen.core.objective import OutOfBudget
from reportgen.numerics.local import Values
from reportgen.numerics.pass_rates import counted, pass_rate
from reportgen.numerics.quadratic import interpolated, stencil_size
from reportgen.numerics.reliability import Reliability
from reportgen.numerics.resampling import Estimate
from reportgen.topics.solution.robustness.findings import Built, Source
from reportgen.topics.solution.robustness.space import DesignSpace

MANY_DRAWS = 1000  # from here on, the draws speak for themselves
MOST_AXES, MOST_CROSSED = 40, 16
MOST_REPEATS = 16
LEAST_FAILURES = 5
EXPLAINED = 0.8  # of the failures, by a plane


def summary(
    x: Floats, drawn: Floats, outputs: Floats, rate: Estimate, sign: float, source: Source, real: Floats
) -> Built:
    """`drawn` holds the design's own values, `outputs` those of many builds, and `real` those evaluated."""
    fitness = sign * outputs[np.isfinite(outputs[:, 0]), 0]
    low, high = np.quantile(fitness, [0.025, 0.975]).tolist() if len(fitness) else (None, None)
    assert rate.low is not None and rate.high is not None
    return Built(
        x=tuple(None if np.isnan(value) else value for value in x.tolist()),
        fitness=sign * drawn[0],
        pass_rate=rate.value,
        low=rate.low,
        high=rate.high,
        source=source,
        draws=len(real),
        passed=int(passes(real).sum()),
        failed=int(np.isnan(real).any(axis=1).sum()),
        fitness_low=low,
        fitness_high=high,
        values=tuple(np.nan_to_num(drawn[1:])),
        fail_rates=tuple((outputs[:, 1 : len(drawn)] > 0).mean(axis=0)),
    )


def passes(values: Floats) -> Bools:
    return np.asarray(np.isfinite(values[:, 0]) & (values[:, 1:] <= 0).all(axis=1))


class Bench:
    def __init__(self, values: Values, space: DesignSpace, budget: int, noise: Floats, sign: float) -> None:
        self._values, self.space, self.left, self.noise, self._sign = values, space, budget, noise, sign
        self.reserved = 0  # for draws, so that models may not spend it
        count = len(space.axes)
        self._with_crosses = count <= MOST_CROSSED and 6 * stencil_size(count, True) <= budget
        size = stencil_size(count, self._with_crosses)
        self.repeats = int(np.clip(budget // (40 * size), 1, MOST_REPEATS)) if noise.any() else 1
        self.model_size = size * self.repeats
        self._random = np.random.default_rng(0)
        self._edge: tuple[float, Floats] | None = None

    def _call(self, x: Floats) -> Floats:
        if len(x) > self.left - self.reserved:
            raise OutOfBudget
        self.left -= len(x)
        values = self._values(x)
        # One NaN may stand for all the constraints.
        return values if values.shape[1] == len(self.noise) else np.full((len(x), len(self.noise)), np.nan)

    def means(self, x: Floats) -> Floats:
        calls = self._call(np.tile(x, (self.repeats, 1))).reshape(self.repeats, len(x), -1)
        return np.asarray(calls.mean(axis=0))

    def model(self, x: Floats) -> Reliability | None:
        space = self.space
        if self.model_size > self.left - self.reserved:
            raise OutOfBudget
        if len(space.axes) > MOST_AXES or np.isnan(x[space.axes]).any():
            return None
        steps = space.steps(x, bool(self.noise.any()))
        model = interpolated(self.means, x, space.axes, steps, space.callable_range(x), self._with_crosses)
        return self.with_edge(space.reliability(model, self.noise)) if model else None

    def with_edge(self, local: Reliability) -> Reliability:
        """With a further limit where evaluations begin to fail, if that is known."""
        if not self._edge or len(local.noise) > len(self.noise):
            return local
        (offset, slopes), model = self._edge, local.model
        model = model.with_output(float(offset + np.nan_to_num(model.centre) @ slopes), slopes)
        return self.space.reliability(model, self.noise)

    def tried(self, x: Floats, drawn: Floats, local: Reliability | None, draws: int) -> Built:
        """On draws that nothing was fitted to."""
        variation = self.space.variation
        rows = variation.built(x, self._random.standard_normal((draws, len(variation.varied))))
        inside = rows.clip(*self.space.callable_range(x))
        real = self._call(inside)
        if not local:
            rate = Estimate(*counted(int(passes(real).sum()), draws))
            return summary(x, drawn, real, rate, self._sign, "draws", real)
        predicted, outputs = local.model(rows), local.outputs(x)
        # Nothing is run beyond a bound: the model carries the value there from the nearest point within.
        real = real + (predicted - local.model(inside))[:, : real.shape[1]]
        # The model's verdicts know no noise, and so neither may the rate that they correct.
        quiet = replace(local, noise=0 * local.noise).outputs(x) if local.noise.any() else outputs
        rate = pass_rate(passes(real), passes(predicted), float(passes(quiet).mean()), len(quiet))
        self._learn_edge(x, rows, np.isnan(real.sum(axis=1)))
        is_counted = draws >= MANY_DRAWS or (rate.value == passes(real).mean() and 0 < rate.value < 1)
        source: Source = "draws" if is_counted else "model"
        return summary(x, drawn, real if is_counted else outputs, rate, self._sign, source, real)

    @property
    def knows_edge(self) -> bool:
        return self._edge is not None

    def _learn_edge(self, x: Floats, rows: Floats, failed: Bools) -> None:
        """Where a plane parts the failed evaluations from the others, later models hold it as a limit."""
        if self._edge or min(failed.sum(), (~failed).sum()) < LEAST_FAILURES:
            return
        from sklearn.linear_model import LogisticRegression

        sd = self.space.variation.sd(x)
        varied = np.flatnonzero(sd)
        errors = (rows - x)[:, varied] / sd[varied]
        plane = LogisticRegression(C=100, max_iter=200).fit(errors, failed)
        if (plane.predict(errors) != failed).sum() <= (1 - EXPLAINED) * failed.sum():
            slopes = np.zeros(len(x))
            slopes[varied] = plane.coef_[0] / sd[varied]
            self._edge = float(plane.intercept_[0] - np.nan_to_num(x) @ slopes), slopes
