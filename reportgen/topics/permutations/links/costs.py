"""What forbidding a link costs: the best solution without it, by enumeration or by local search."""

from dataclasses import dataclass

import numpy as np

from reportgen.core.arrays import Floats, Ints
from reportgen.numerics.orders import Reading, moves
from reportgen.numerics.sampling import first_of_each
from reportgen.topics.meter import Meter
from reportgen.topics.topic import Inputs

MOST_ENUMERATED = 200_000
MOST_EVALUATIONS = 100_000
PATIENCE = 8  # rounds in which no link's cost falls


def reproduces(inputs: Inputs) -> bool:
    """Whether the objective gives the best run's first and last values again, and sees its constraints."""
    meter, ordering = inputs.meter, inputs.subject.ordering
    if not meter or not ordering or meter.left < 2:
        return False
    course = next(iter(ordering.courses.values()))
    costs, recorded = meter.feasible_cost(course.orders[[0, -1]].astype(np.float64)), course.costs[[0, -1]]
    is_same = np.allclose(costs, recorded, rtol=1e-3, atol=0.01 * (recorded[0] - recorded[1]))
    return bool(is_same and (meter.sees_constraints or not inputs.summaries.is_constrained))


@dataclass(frozen=True)
class Prices:
    without: Floats  # (links,) the least cost that was found without each; infinite if there was none
    least: float  # of all
    order: Ints  # that has it
    is_exact: bool


class _Pool:
    """Every solution that has been evaluated, and for each link the best without it."""

    def __init__(self, reading: Reading, links: Ints, meter: Meter) -> None:
        self._reading, self._links, self._meter, self._seen = reading, links, meter, set[bytes]()
        self.orders, self.costs = np.empty((0, reading.size), np.int16), np.empty(0)
        self.lacks = np.empty((0, len(links) + 1), bool)  # the last column stands for no link at all
        self.is_open = np.empty(0, bool)  # its neighbours have yet to be tried

    def add(self, orders: Ints, ceiling: float) -> bool:
        """False once the evaluations have run out."""
        orders = self._reading.canonical(orders).astype(np.int16)
        new = [row for row in first_of_each(orders).tolist() if orders[row].tobytes() not in self._seen]
        if len(new) > min(self._meter.left, ceiling - self._meter.spent):
            return False
        orders = orders[new]
        self._seen.update(order.tobytes() for order in orders)
        lacks = np.column_stack([~self._reading.holds(orders, self._links), np.ones(len(new), bool)])
        self.orders, self.lacks = np.vstack([self.orders, orders]), np.vstack([self.lacks, lacks])
        self.costs = np.append(self.costs, self._meter.feasible_cost(orders.astype(np.float64)))
        self.is_open = np.append(self.is_open, np.ones(len(new), bool))
        return True

    def least(self) -> Floats:
        return np.array([self.costs[lacks].min(initial=np.inf) for lacks in self.lacks.T])


def price_links(reading: Reading, links: Ints, starts: Ints, meter: Meter) -> Prices | None:
    """`starts` are good solutions, the best first. None if even its neighbours cost too many evaluations."""
    pool, ceiling = _Pool(reading, links, meter), meter.spent + MOST_EVALUATIONS
    is_exact = reading.distinct <= min(meter.left, MOST_ENUMERATED)
    if is_exact:
        pool.add(reading.everything(), np.inf)
    elif not pool.add(np.vstack([starts, starts[0][moves(reading.size)]]), ceiling):
        return None
    else:
        _search(pool, moves(reading.size), ceiling)
    least = pool.least()
    return Prices(least[:-1], float(least[-1]), pool.orders[pool.costs.argmin()].astype(np.intp), is_exact)


def _search(pool: _Pool, near: Ints, ceiling: float) -> None:
    """Each link in turn tries the neighbours of its best solution that has not had its turn."""
    idle, least = 0, pool.least()
    while idle < PATIENCE:
        for column in range(-1, pool.lacks.shape[1] - 1):
            if len(rows := np.flatnonzero(pool.is_open & pool.lacks[:, column])):
                row = rows[pool.costs[rows].argmin()]
                pool.is_open[row] = False
                if not pool.add(pool.orders[row][near], ceiling):
                    return
        now = pool.least()
        idle, least = 0 if (now < least).any() else idle + 1, now
