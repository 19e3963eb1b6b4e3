"""What a table of designs leaves possible: a mixture of Gaussian processes, one for each size of its nugget.

A design's mean cost is a smooth function, plus a nugget of its own, plus an error. Where repeats have
measured the error, the nugget is real roughness. Otherwise it is noise and roughness, in unknown shares.
"""

import functools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import scipy

from reportgen.core.arrays import Floats, Ints
from reportgen.numerics.anova_process import Errors, Fitter, Process, Space
from reportgen.numerics.encoding import Encoding
from reportgen.numerics.nugget import Roughness, roughness, split
from reportgen.numerics.scatter import trend

FITTED_ROWS = 150  # choose the kernel
MOST_ROWS = 600  # are conditioned on
LEADERS = 60
MOST_COLUMNS = 16
NO_NUGGET = -11.0  # the logarithm of a variance, of the standardised cost
LOWEST_RUNG, RUNG = -6.0, 1.0
SOME_SUPPORT = 1.5  # nats
IMPLAUSIBLE = 3.0  # nats below the best


@dataclass(frozen=True)
class Scale:
    """Standardised costs. Far worse ones are compressed, so that a diverged trial does not pass for noise."""

    knee: float
    width: float
    mean: float = 0.0
    deviation: float = 1.0

    @classmethod
    def of(cls, cost: Floats) -> "Scale":
        best, median, poor = np.quantile(cost, [0, 0.5, 0.9], method="lower")
        width = float(max(median - best, (poor - best) / 4) or np.ptp(cost) or 1)
        plain = cls(float(median) + width, width)
        return cls(plain.knee, width, float(plain(cost).mean()), float(plain(cost).std()) or 1.0)

    def __call__(self, cost: Floats) -> Floats:
        beyond = (cost - self.knee) / self.width
        bent = np.minimum(beyond, 0) + np.log1p(np.log1p(np.maximum(beyond, 0)))
        return np.asarray((bent - self.mean) / self.deviation)

    def undone(self, y: Floats) -> Floats:
        bent = y * self.deviation + self.mean
        beyond = np.minimum(bent, 0) + np.expm1(np.expm1(np.clip(bent, 0, 3)))
        return np.asarray(self.knee + self.width * beyond)

    def slope(self, cost: Floats) -> Floats:
        beyond = np.maximum((cost - self.knee) / self.width, 0)
        return np.asarray(1 / ((1 + beyond) * (1 + np.log1p(beyond)) * self.width * self.deviation))


class Features:
    """Each number halfway between its place in the range and its quantile, for detail where designs crowd."""

    def __init__(self, encoding: Encoding, x: Floats, y: Floats) -> None:
        self._encoding, self._curves = encoding, {}
        scaled = encoding.scaled(x)
        self.columns = [j for j, c in enumerate(np.nan_to_num(scaled, nan=np.inf).T) if (c != c[0]).any()]
        if len(self.columns) > MOST_COLUMNS:
            self.columns = sorted(
                sorted(self.columns, key=lambda j: -_explained(scaled[:, j], y))[:MOST_COLUMNS]
            )
        for j in self.columns:
            levels = np.unique(scaled[~np.isnan(scaled[:, j]), j])
            if len(levels) > 1 and not encoding.is_choice[j]:
                knots = np.unique(np.quantile(levels, np.linspace(0, 1, 5)))
                # Beside one diverged value, the other knots fall together.
                unit = np.unique(((knots - knots[0]) / np.ptp(knots)).round(9))
                curve = scipy.interpolate.PchipInterpolator(unit, (unit + np.linspace(0, 1, len(unit))) / 2)
                self._curves[j] = knots[0], np.ptp(knots), curve
        self.space = Space(encoding.is_choice[self.columns], np.zeros(len(self.columns), bool))

    def __call__(self, x: Floats) -> Floats:
        scaled = self._encoding.scaled(x)
        for j, (low, width, curve) in self._curves.items():
            unit = (scaled[:, j] - low) / width
            inside = np.clip(unit, 0, 1)
            scaled[:, j] = curve(inside) + unit - inside
        return scaled[:, self.columns]


def _explained(column: Floats, y: Floats) -> float:
    """The variance between the means of a column's quarters."""
    column = np.nan_to_num(column, nan=np.inf)
    groups = np.searchsorted(np.quantile(column, [0.25, 0.5, 0.75], method="lower"), column)
    return float((np.bincount(groups, y) ** 2 / np.maximum(np.bincount(groups), 1)).sum())


def _spread(count: int, most: int) -> Ints:
    return np.linspace(0, count - 1, min(count, most)).round().astype(np.intp)


def _support(process: Process) -> float:
    return process.evidence - process.improbability


def _without_nugget(fitter: Fitter, near: Process) -> Process:
    """From two starts, since the scatter may also be ripples along each variable."""
    exact = fitter.fit(near.y, near.columns, near, 15, NO_NUGGET)
    if _support(near) - _support(exact) < SOME_SUPPORT:
        return exact
    rippled = replace(near, parameters=np.array([(NO_NUGGET, -5.0), *[(-1.5, -2.3)] * len(near.columns)]))
    rippled = fitter.fit(near.y, near.columns, rippled, 8, NO_NUGGET)
    return rippled if _support(rippled) > _support(near) else exact


def _multiples(process: Process, features: Floats, fitted: Ints) -> Floats:
    """(designs,) of the mean nugget, from how the held-out errors go with the variables and with the cost."""
    misses, freedom = np.zeros((2, len(features)))
    predicted = process.kernel(features, process.x) @ (process.inverse @ process.y)
    misses[fitted], freedom[fitted] = process.held_out()[0], 1
    predicted[fitted] = process.y - misses[fitted]
    found = trend(
        np.column_stack([features, predicted]), np.r_[process.space.is_choice, False], misses**2, freedom
    )
    return np.asarray(found / found.mean())


class Posterior:
    """Of the mean cost, anywhere in the space."""

    def __init__(
        self,
        encoding: Encoding,
        x: Floats,
        cost: Floats,
        variance: Floats | None = None,
        wanted: Sequence[int] = (),
    ) -> None:
        """The designs are distinct, and best first. `variance` is that of each cost, where it was measured.

        Of more than `MOST_ROWS` designs it takes the leaders, the `wanted`, and a sample.
        """
        self.scale, self.is_measured = Scale.of(cost), variance is not None
        y = self.scale(cost)
        self._features = Features(encoding, x, y)
        features, space = self._features(x), self._features.space
        known = np.zeros(len(x)) if variance is None else variance * self.scale.slope(cost) ** 2
        fitted, columns = _spread(len(x), FITTED_ROWS), range(features.shape[1])
        fitter = Fitter(space, features[fitted], Errors(known[fitted]))
        best = fitter.fit(y[fitted], columns, steps=25)
        self.rows = self._chosen_rows(best, features, wanted)  # the designs that it is conditioned on

        def on_all(process: Process, multiple: Floats) -> Process:
            errors = Errors(known[self.rows], multiple[self.rows])
            return replace(process, x=features[self.rows], y=y[self.rows], errors=errors)

        multiple: Floats = np.ones(len(x))
        self.nugget_support = 0.0  # in nats, for a nugget against none
        if variance is None:
            exact = _without_nugget(fitter, best)
            self.nugget_support = _support(best) - _support(exact)
            best = max(best, exact, key=_support)
            # Without a nugget, what looks like uneven noise is a surface that bends more in some places.
            for _ in range(2 * (self.nugget_support > SOME_SUPPORT)):
                multiples = _multiples(best, features, fitted)
                other = Fitter(space, best.x, Errors(0.0, multiples[fitted]))
                uneven = other.fit(best.y, columns, steps=20) if np.ptp(multiples) else best
                if _support(uneven) < _support(best) + IMPLAUSIBLE:
                    break
                fitter, best, multiple = other, uneven, multiples
        members = [best, *self._ladder(fitter, best)]
        # The prior is even in the nugget's standard deviation.
        logs = np.array([_support(m) + max(m.parameters[0, 0], LOWEST_RUNG - RUNG) / 2 for m in members])
        weights = np.exp(logs - logs.max())
        kept = np.flatnonzero(weights > 0.04 * weights.sum())
        self._members = [on_all(members[m], multiple) for m in kept]
        self._weights = weights[kept] / weights[kept].sum()
        # A kernel that was chosen to fit these rows is too sure of them.
        self.freedom = max(3.0, (len(fitted) - len(columns)) / 4)
        self._widening = np.sqrt(1 + 2 * (len(columns) + 1) / len(fitted))
        flat = 1 + known[fitted] if variance is None else np.maximum(1 - known.mean(), 0) + known[fitted]
        # In nats, for any effect of the variables against none.
        self.effect_support = _support(best) + float((y[fitted] ** 2 / flat + np.log(flat)).sum()) / 2

    @staticmethod
    def _chosen_rows(process: Process, features: Floats, wanted: Sequence[int]) -> Ints:
        """Of too many, mostly those that the fit favours: a choice by result would take the lucky."""
        if len(features) <= MOST_ROWS:
            return np.arange(len(features))
        predicted = process.kernel(features, process.x) @ (process.inverse @ process.y)
        rows = np.union1d([*range(LEADERS), *wanted], _spread(len(features), FITTED_ROWS))
        favoured = np.argsort(predicted, kind="stable")
        return np.union1d(rows, favoured[~np.isin(favoured, rows)][: MOST_ROWS - len(rows)])

    @staticmethod
    def _ladder(fitter: Fitter, best: Process) -> Iterator[Process]:
        """Refits with larger and smaller nuggets, until the data rule them out."""
        for step in (RUNG, -RUNG):
            last, level = best, max(best.parameters[0, 0] + step, LOWEST_RUNG if step > 0 else -np.inf)
            while LOWEST_RUNG <= level < RUNG / 2 and _support(last) > _support(best) - IMPLAUSIBLE:
                last, level = fitter.fit(best.y, best.columns, last, 6, level), level + step
                yield last

    def mean(self, x: Floats) -> Floats:
        """(rows,) the smooth part of the cost."""
        features = self._features(x)
        means = [m.kernel(features, m.x) @ (m.inverse @ m.y) for m in self._members]
        return self.scale.undone(self._weights @ means)

    def draw(self, x: Floats, count: int, generator: np.random.Generator) -> Floats:
        """(count, rows) joint draws of the smooth part of the cost. An untried design adds its `nugget`."""
        features, parts = self._features(x), []
        for member, share in self._shared_out(count):
            draws = member.draw(features, share + share % 2, generator)
            mean = draws.mean(axis=0)  # exact, since they come in mirrored pairs
            parts.append(mean + (draws[:share] - mean) * self._stretches(share, generator))
        return self.scale.undone(generator.permutation(np.vstack(parts)))

    def draw_tried(self, count: int, generator: np.random.Generator) -> tuple[Floats, Floats]:
        """(count, rows) joint draws of the true costs of the designs `rows`, and of the nugget's noise."""
        costs, noises = [], []
        for member, share in self._shared_out(count):
            total = member.errors.variance(member.parameters[0, 0])
            error = member.errors.known if self.is_measured else total
            root = np.sqrt(error)
            remaining = np.eye(len(total)) * (1 + 1e-6) - root[:, None] * member.inverse * root
            deviations = generator.normal(size=(share, len(total))) @ np.linalg.cholesky(remaining).T * root
            misses = error * (member.inverse @ member.y) + deviations * self._stretches(share, generator)
            noise = np.zeros((share, 1))
            if not self.is_measured:
                real, multiples = split(member, self.roughness, share, generator)
                total = total * multiples
                unsure = np.sqrt(real * (1 - real) * total) * generator.normal(size=misses.shape)
                misses, noise = (1 - real) * misses + unsure, np.sqrt((1 - real) * total)
            costs.append(self.scale.undone(member.y - misses))
            noises.append(self._widening * noise / self.scale.slope(costs[-1]))
        return np.vstack(costs), np.vstack(noises)

    @functools.cached_property
    def roughness(self) -> Roughness:
        """How much of an unmeasured nugget is real."""
        return roughness(self._members[int(self._weights.argmax())])

    @functools.cached_property
    def nugget(self) -> Floats:
        """(rows,) its standard deviation at the designs `rows`, as a cost."""
        variances = [m.errors.multiple * np.exp(m.parameters[0, 0]) for m in self._members]
        return np.asarray(np.sqrt(self._weights @ variances) / self.scale.slope(self.smooth))

    @functools.cached_property
    def smooth(self) -> Floats:
        """(rows,) the `mean` at the designs `rows`."""
        means = [m.y - m.errors.variance(m.parameters[0, 0]) * (m.inverse @ m.y) for m in self._members]
        return self.scale.undone(self._weights @ means)

    def neighbours(self, count: int) -> Ints:
        """(rows, count) for each of the designs `rows`, the places among them of the nearest, itself too."""
        space, x = self._features.space, self._members[0].x
        gaps = np.zeros((len(x), len(x)))
        for j, column in enumerate(x.T):
            gaps += space.apart(j, column, column) ** 2
        return np.argsort(gaps, axis=1, kind="stable")[:, :count]

    def _shared_out(self, count: int) -> Iterator[tuple[Process, int]]:
        shares = np.diff(np.round(np.cumsum(self._weights) * count).astype(int), prepend=0).tolist()
        return ((member, share) for member, share in zip(self._members, shares, strict=True) if share)

    def _stretches(self, count: int, generator: np.random.Generator) -> Floats:
        """(count, 1) factors that make normal deviations Student's."""
        return np.asarray(
            self._widening / np.sqrt(generator.chisquare(self.freedom, (count, 1)) / self.freedom)
        )
