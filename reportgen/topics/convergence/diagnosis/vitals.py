"""Each population's spread and typical cost, and how much of a solution the algorithm changes at once."""

from dataclasses import dataclass

import numpy as np

from reportgen.core.arrays import Floats
from reportgen.numerics.magnitude import units_of
from reportgen.numerics.sampling import spread_over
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


def _finite_medians(populations: list[Floats]) -> Floats:
    """The lower median of each one's finite costs; infinity if it has none."""
    sizes = np.array([len(costs) for costs in populations])
    table = np.full((len(sizes), sizes.max()), np.inf)
    table[np.arange(sizes.max()) < sizes[:, None]] = np.concatenate(populations)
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
        starts, ends = timeline.starts[at].tolist(), (timeline.starts[at] + timeline.sizes[at]).tolist()

        def rows(generation: int) -> slice:
            return slice(starts[generation], ends[generation])

        if self.subject.ordering:
            spread = self.subject.ordering.spreads.get(run.number)
        else:
            spreads = self._spreads([timeline.x[rows(generation)] for generation in self.generations])
            varies = spreads[0] > 0
            spread = np.median(spreads[:, varies] / spreads[0, varies], axis=1) if varies.any() else None
        if spread is None:
            return
        last = int(timeline.generation[-1])
        typical = np.full(last + 1, np.nan)
        late = np.unique(np.linspace(last // 2 if last > SHORT_RUN else 0, last, 41).round().astype(int))
        typical[late] = _finite_medians([timeline.feasible_cost[rows(generation)] for generation in late])
        self.signs[run.number] = Signs(spread, typical)
        if len(self.novelty) < NOVELTY_RUNS:
            self._add_novelty(timeline.x[:NOVELTY_ROWS], int(timeline.sizes[0]))

    def _spreads(self, populations: list[Floats]) -> Floats:
        """(populations, variables): the deviation, in any unit; for bits and choices, the variance."""
        encoding, sizes = self.subject.encoding, np.array([len(x) for x in populations])
        columns, starts = encoding.columns(np.concatenate(populations)), np.cumsum(sizes) - sizes
        known = ~np.isnan(columns)
        columns[~known] = 0
        columns /= units_of(columns, axis=1)
        counts = (
            sizes if known.all() else np.maximum(1, np.add.reduceat(known, starts, axis=1, dtype=np.int32))
        )
        columns -= np.repeat(np.add.reduceat(columns, starts, axis=1) / counts, sizes, axis=1)
        columns *= columns * known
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
