"""The problems of the bit-string paper, and the count of ones as a control. All are maximised."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from reportgen.core.arrays import Floats, Ints
from reportgen.core.objective import Evaluation, Objective

BLOCK_FUNCTIONS = ("royal-road", "trap5")
BIT_FUNCTIONS = ("checkerboard", *BLOCK_FUNCTIONS, "onemax")


def shuffled_positions(length: int) -> Ints:
    """Where the function's first, second, ... bit lies in a shuffled string."""
    return np.random.default_rng(length).permutation(length)


class BitProblem(Objective):
    precision = np.uint8

    def __init__(self, function: str, length: int, block: int, shuffle: bool) -> None:
        self._function = function
        self._block = block
        self._positions = shuffled_positions(length) if shuffle else None
        # In a ring of odd length two neighbours must be equal.
        self.optimum = float(length - length % 2 if function == "checkerboard" else length)

    def _evaluate(self, x: Floats, slots: Ints | None) -> Evaluation:
        bits = np.asarray(x, np.uint8)
        if self._positions is not None:
            bits = bits[:, self._positions]
        scores: NDArray[Any]
        if self._function == "checkerboard":
            scores = bits ^ np.roll(bits, 1, axis=1)
        elif self._function == "onemax":
            scores = bits
        else:
            size = self._block
            ones = np.zeros((len(bits), bits.shape[1] // size), np.int16)
            for offset in range(size):
                ones += bits[:, offset::size]
            score_by_ones = (
                np.zeros(size + 1) if self._function == "royal-road" else size - 1.0 - np.arange(size + 1)
            )
            score_by_ones[size] = size
            scores = score_by_ones.take(ones)
        return Evaluation(scores @ np.ones(scores.shape[1]))
