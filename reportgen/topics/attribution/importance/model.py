"""A model of the trials, with only the variables whose effect they support."""

from collections.abc import Sequence

import numpy as np

from reportgen.core.arrays import Floats
from reportgen.numerics.additive import Additive
from reportgen.numerics.anova_process import Process, Space
from reportgen.numerics.encoding import Encoding
from reportgen.numerics.magnitude import deviation, rescaled
from reportgen.numerics.ruling_out import LeftOut
from reportgen.numerics.sampling import first_of_each, spread_over
from reportgen.numerics.selection import OFFSETS, SUPPORT, Warp, select
from reportgen.topics.attribution.importance.conditions import Conditions
from reportgen.topics.attribution.importance.context_tests import has_small_contexts, overlooked, unsupported
from reportgen.topics.attribution.importance.shares import DRAWS
from reportgen.topics.convergence.trials.sample import Sample

MODEL_ROWS = 200
MOST_COLUMNS = 16
SWAPS = 24
WILD = 30  # times the ordinary range of costs
FEW_WILD = 2
MOST_SUMMED = 400  # variables


class SumModel:
    """A sum of every variable's effect, on the scale that `offset` gives. Only `pair` may interact."""

    def __init__(
        self, sample: Sample, encoding: Encoding, varying: list[int], offset: float, pair: Sequence[int] = ()
    ) -> None:
        rows = first_of_each(np.column_stack([sample.x, sample.cost]))
        uncapped = rows[sample.tamed(sample.cost[rows]) == sample.cost[rows]]  # a capped sum is no sum
        self.rows = uncapped if np.ptp(sample.cost[uncapped]) else rows
        scaled, cost = encoding.scaled(sample.x)[:, varying], sample.tamed(sample.cost[self.rows])
        low, width = np.fmin.reduce(scaled), np.fmax.reduce(scaled) - np.fmin.reduce(scaled)
        self._encoding, self._columns, self._low, self._width = (
            encoding,
            varying,
            low,
            np.where(width, width, 1),
        )
        self._warp, x = Warp.of(cost, offset), self._features(sample.x[self.rows])
        self._sum = Additive(x, self._warp(cost), encoding.is_choice[varying], list(map(varying.index, pair)))
        self.errors = np.abs(cost - self._warp.undone(self._warp(cost) - self._sum.errors))  # held out
        self.fit = float(1 - np.mean(self._sum.errors**2))

    def _features(self, x: Floats) -> Floats:
        return np.asarray((self._encoding.scaled(x)[:, self._columns] - self._low) / self._width)

    def draw(self, x: Floats) -> Floats:
        return self._warp.undone(self._sum.draw(self._features(x), DRAWS, np.random.default_rng(0)))


def interacts(pair: Sequence[int], sample: Sample, encoding: Encoding, named: list[int]) -> bool:
    """Whether their product improves on a plain sum. Along one path, a logarithm of a sum also fits well."""
    apart, joint = (SumModel(sample, encoding, named, np.inf, own).errors / sample.gain for own in ((), pair))
    return bool(np.mean(apart - joint) > max(1e-3, np.std(apart - joint) / len(apart) ** 0.5))


class TrialModel:
    def __init__(
        self,
        sample: Sample,
        encoding: Encoding,
        varying: Sequence[int],
        conditions: Conditions,
        contexts: Sequence[int] = (),
    ) -> None:
        """`contexts` are among the `varying`. Each one's level has been taken out of the costs."""
        levels = len(np.unique(sample.run)) if contexts else 1
        self._encoding = encoding
        rows = np.union1d(spread_over(len(sample.x), MODEL_ROWS), sample.good[: MODEL_ROWS // 20])
        rows = rows[first_of_each(np.column_stack([sample.x[rows], sample.cost[rows]]))]
        # One or two wild costs can fall on any variable's extreme by luck, and are no evidence of its effect.
        is_wild = sample.cost[rows] > sample.cap + WILD * (sample.cap - sample.tamed(sample.cost).min())
        if is_wild.sum() <= FEW_WILD and np.ptp(sample.tamed(sample.cost[rows[~is_wild]])):
            rows = rows[~is_wild]
        self._levels = [np.unique(column[~np.isnan(column)]) for column in encoding.scaled(sample.x[rows]).T]
        cost, self._columns = sample.tamed(sample.cost[rows]), list(varying)
        if len(varying) > MOST_COLUMNS:
            likeliest = [varying[j] for j in _screened(self._features(sample.x), sample.tamed(sample.cost))]
            self._columns = [j for j in likeliest if j not in conditions or conditions[j].parent in likeliest]
        self.tested = tuple(self._columns)
        place = self._columns.index
        parents = {place(j): place(c.parent) for j, c in conditions.items() if j in self._columns}
        space = Space(encoding.is_choice[self._columns], np.isin(self._columns, list(conditions)))
        # Trials that share a level repeat each other's evidence, so more is asked, as with more variables.
        repeated = (levels - 1) / max(len(sample.x) - levels, levels)
        candidates = round(max(len(varying), 5 * (levels > 1)) * np.exp(SUPPORT * repeated))
        self._selection = select(space, self._features(sample.x[rows]), cost, parents, candidates)
        if contexts:
            self._check_within(contexts, sample, conditions)
        self.players = tuple(self._columns[j] for j in self._selection.process.columns)
        self.doubtful = tuple(self._columns[j] for j in self._selection.doubtful)
        self.fit = self._selection.held_out_fit
        self.dense: SumModel | None = None
        if MOST_COLUMNS < len(varying) <= MOST_SUMMED:
            # Where many variables moved together, the few that were kept would take the credit of the rest.
            sums = (SumModel(sample, encoding, list(varying), offset) for offset in OFFSETS)
            dense = min(sums, key=lambda model: model.errors.mean())
            if (
                dense.errors[np.isin(dense.rows, rows)].mean()
                < np.abs(self._selection.held_out_errors).mean()
            ):
                self.dense, self.players, self.fit = dense, tuple(varying), dense.fit

    def _check_within(self, contexts: Sequence[int], sample: Sample, conditions: Conditions) -> None:
        chosen, is_choice = (
            [self._columns[j] for j in self._selection.process.columns],
            self._encoding.is_choice,
        )
        players, settings = ([j for j in own if j not in contexts] for own in (chosen, self._columns))
        if has_small_contexts(sample):
            # A conditional variable and its parent hold each other's evidence.
            parents = {c.parent for j, c in conditions.items() if j in players}
            doubted = unsupported(sample, is_choice, [j for j in players if j not in parents], len(settings))
            if doubted:
                self._selection = self._selection.without([self._columns.index(j) for j in doubted])
        elif len(players) < len(chosen):
            for j in overlooked(sample, is_choice, settings, players):
                if j not in conditions:
                    self._selection = self._selection.admitting(self._columns.index(j))

    def _features(self, x: Floats) -> Floats:
        """Halfway between a number's place in its range and its rank, for detail where the trials crowd."""
        features = self._encoding.scaled(x)[:, self._columns]
        for column, j in zip(features.T, self._columns, strict=True):
            levels = self._levels[j]
            if not self._encoding.is_choice[j] and len(levels) > 1:
                places = (levels - levels[0]) / np.ptp(levels) + np.linspace(0, 1, len(levels))
                column[:] = np.interp(column, levels, places / 2)
        return features

    def draw(self, x: Floats) -> Floats:
        """(DRAWS, rows) costs that the trials leave possible."""
        return self.dense.draw(x) if self.dense else self._drawn(self._selection.process, x)

    def _drawn(self, process: Process, x: Floats) -> Floats:
        return self._selection.warp.undone(process.draw(self._features(x), DRAWS, np.random.default_rng(0)))

    def possible_change(self, j: int, sample: Sample) -> float:
        """The largest gain that the trials leave possible for a variable that is not in the model."""
        generator = np.random.default_rng(0)
        early, good = (sample.x[generator.choice(rows, SWAPS)] for rows in (sample.early, sample.good))
        points = np.array([early, early, good, good])
        points[1, :, j], points[2, :, j] = good[:, j], early[:, j]
        process = self._selection.process.allowing(self._columns.index(j))
        costs = self._drawn(process, points.reshape(4 * SWAPS, -1)).reshape(DRAWS, 4, SWAPS).mean(axis=2)
        return float(np.quantile(np.abs(costs @ [0.5, -0.5, 0.5, -0.5]), 0.95))

    def possible_shares(self, sample: Sample) -> dict[int, float]:
        """For each variable that was left out, the largest share of the variance that it may cause."""
        if not (left_out := [j for j in self.tested if j not in self.players]):
            return {}
        generator, everywhere = np.random.default_rng(0), np.arange(len(sample.x))
        places = (sample.early, sample.early, everywhere, sample.good)
        bases = sample.x[np.concatenate([generator.choice(rows, SWAPS // 2) for rows in places])]
        bounds = LeftOut(self._selection, self._features(bases), float(deviation(sample.tamed(sample.cost))))
        return {j: bounds.possible_share(self._columns.index(j)) for j in left_out}


def _screened(features: Floats, cost: Floats) -> list[int]:
    """The columns whose parabolas explain most, chosen one after another."""
    centred, cost = np.nan_to_num(features - np.nanmean(features, axis=0)), rescaled(cost)
    terms = np.stack([centred.T, centred.T**2 - (centred**2).mean(axis=0)[:, None]], axis=2)
    inverses, residual, chosen = np.linalg.pinv(terms, rcond=1e-8), cost - cost.mean(), list[int]()
    for _ in range(MOST_COLUMNS):
        fitted = np.einsum("crt,ct->cr", terms, inverses @ residual)
        explained = (fitted**2).sum(axis=1)
        explained[chosen] = -1
        chosen.append(int(explained.argmax()))
        residual = residual - fitted[chosen[-1]]
    return sorted(chosen)
