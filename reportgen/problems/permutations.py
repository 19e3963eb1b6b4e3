"""Small seeded problems over permutations. All are minimised."""

import numpy as np

from reportgen.core.arrays import Floats, Ints
from reportgen.core.objective import Evaluation, Objective

# What the permutation, an item and the fitness are called.
ORDER_FUNCTIONS = {
    "tour": ("stop", "city", "length"),
    "circle": ("stop", "city", "length"),
    "flow-shop": ("turn", "job", "flow time"),
    "assignment": ("task", "worker", "cost"),
}
MACHINES = 5


def coordinates(function: str, size: int, instance: int) -> Floats | None:
    generator = np.random.default_rng([size, instance])
    if function == "circle":
        angles = 2 * np.pi * generator.permutation(size) / size
        points: Floats = 50 + 50 * np.column_stack([np.cos(angles), np.sin(angles)])
        return points.round(6)
    return np.round(generator.uniform(0, 100, (size, 2)), 1) if function == "tour" else None


class OrderProblem(Objective):
    def __init__(self, function: str, size: int, instance: int) -> None:
        self._function = function
        if (points := coordinates(function, size, instance)) is not None:
            self._table = np.linalg.norm(points[:, None] - points, axis=2)
        else:  # by item: its time on each machine, or its cost at each place
            columns = MACHINES if function == "flow-shop" else size
            self._table = (
                np.random.default_rng([size, instance]).integers(1, 100, (size, columns)).astype(float)
            )

    def _evaluate(self, x: Floats, slots: Ints | None) -> Evaluation:
        order = x.astype(np.intp)
        if self._function == "assignment":
            return Evaluation(self._table[order, np.arange(order.shape[1])].sum(axis=1))
        if self._function != "flow-shop":
            # Sorted, so that a tour and its rotations are equally long to the last digit.
            return Evaluation(np.sort(self._table[order, np.roll(order, 1, axis=1)], axis=1).sum(axis=1))
        done = np.zeros(order.shape)  # when each job leaves the machine
        for times in self._table.T:
            busy = np.cumsum(times[order], axis=1)
            done = busy + np.maximum.accumulate(done - busy + times[order], axis=1)
        return Evaluation(done.sum(axis=1))
