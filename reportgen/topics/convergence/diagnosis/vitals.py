"""Each population's spread and typical cost, and how much of a solution the algorithm changes at once."""

from dataclasses import dataclass

import numpy as np

from reportgen.core.arrays import Floats, Ints
from reportgen.numerics.magnitude import units_of
from reportgen.numerics.sampling import spread_over
from reportgen.numerics.timeline import Timeline
from reportgen.topics.ordering import SPREAD_GENERATIONS
from reportgen.topics.subject import Subject
from reportgen.topics.summary import Gatherer, RunView

LEAST_POPULATION = 3
SHORT_RUN = 20  # generations
NOVELTY_RUNS, NOVELTY_ROWS = 5, 2_000


@dataclass(frozen=True)
class Signs:
    spread: Floats  # at `Vitals.generations`, as a share of the first population's
    typical: Floats  # (generations,) the median cost; of a long run, only the last half


def _rows(timeline: Timeline, populations: Ints) -> tuple[Ints, Ints]:
    """The rows of these populations, one after another, and how many each has."""
    sizes = timeline.sizes[populations]
    shifts = timeline.starts[populations] - (np.cumsum(sizes) - sizes)
    return np.arange(sizes.sum()) + np.repeat(shifts, sizes), sizes


def _finite_medians(timeline: Timeline, populations: Ints) -> Floats:
    """The lower median of each one's finite costs; infinity if it has none."""
    rows, sizes = _rows(timeline, populations)
    table = np.full((len(sizes), sizes.max()), np.inf)
    table[np.arange(sizes.max()) < sizes[:, None]] = timeline.feasible_cost[rows]
    table.sort()
    return np.asarray(table[np.arange(len(table)), (np.isfinite(table).sum(axis=1) - 1) // 2])


class Vitals(Gatherer):
    def __init__(self, subject: Subject) -> None:
        super().__init__(subject)
        self.generations = spread_over(subject.length, SPREAD_GENERATIONS)
        self.signs: dict[int, Signs] = {}
        self.novelty: list[float] = []

    def add(self, run: RunView) -> None:
        timeline = run.timeline
        whole = np.flatnonzero(timeline.sizes >= max(LEAST_POPULATION, np.median(timeline.sizes) / 2))
        if not self.subject.has_populations or not self.subject.has_time or len(whole) < 2:
            return

        # A log may end in part of a population, for which the last whole one stands.
        at = whole[np.maximum(0, np.searchsorted(whole, timeline.population_at, side="right") - 1)]
        if self.subject.ordering:
            spread = self.subject.ordering.spreads.get(run.number)
        else:
            # A run that stopped early has its last population many times.
            distinct, each = np.unique(at[self.generations], return_inverse=True)
            spreads = self._spreads(timeline, distinct)[each]
            varies = spreads[0] > 0
            spread = np.median(spreads[:, varies] / spreads[0, varies], axis=1) if varies.any() else None
        if spread is None:
            return
        last = int(timeline.generation[-1])
        typical = np.full(last + 1, np.nan)
        late = np.unique(np.linspace(last // 2 if last > SHORT_RUN else 0, last, 41).round().astype(int))
        typical[late] = _finite_medians(timeline, at[late])
        self.signs[run.number] = Signs(spread, typical)
        if len(self.novelty) < NOVELTY_RUNS:
            self._add_novelty(timeline.x[:NOVELTY_ROWS], int(timeline.sizes[0]))

    def _spreads(self, timeline: Timeline, populations: Ints) -> Floats:
        """(populations, variables): the deviation, in any unit; for bits and choices, the variance."""
        encoding, (rows, sizes) = self.subject.encoding, _rows(timeline, populations)
        columns, starts = encoding.columns(timeline.x.take(rows, axis=0)), np.cumsum(sizes) - sizes
        blank, counts = np.isnan(columns), sizes
        if blank.any():
            counts = np.maximum(1, np.add.reduceat(~blank, starts, axis=1, dtype=np.int32))
        columns[blank] = 0
        columns /= units_of(columns, axis=1)
        columns -= np.repeat(np.add.reduceat(columns, starts, axis=1) / counts, sizes, axis=1)
        columns[blank] = 0
        columns *= columns
        variances = encoding.total((np.add.reduceat(columns, starts, axis=1) / counts).T)
        return np.where(encoding.is_discrete, variances, np.sqrt(variances))

    def _add_novelty(self, x: Floats, first_size: int) -> None:
        """Among the early solutions that hold any value never seen before, the share of such values."""
        real = [j for j, v in enumerate(self.subject.variables) if v.kind == "real" and np.ptp(x[:, j]) > 0]
        is_new = np.zeros((len(x), len(real)), bool)
        for column, j in enumerate(real):
            is_new[np.unique(x[:, j], return_index=True)[1], column] = True
        later = is_new[first_size:]
        if len(real) > 1 and later.any():
            self.novelty.append(float(later[later.any(axis=1)].mean()))
