"""The sample report's own problems."""

import zlib
from collections import Counter

import numpy as np

_CALLS = Counter()


def bowl(x):
    return x**2 @ [1, 3, 0]


def corner(x):
    """Few random solutions are feasible, mostly for the first of these."""
    return np.column_stack([1.7 - x[:, 0], x[:, 1] - 1.5])


def valley(x):
    """a and b make up for each other."""
    return (x[:, 0] + 2 * x[:, 1] - 1) ** 2 + 0.5 * (x[:, 2] - 1) ** 2 + 1


def two_pairs(x):
    return 30 * (x[:, 0] - x[:, 1]) ** 2 + (x[:, 0] - 1) ** 2 + 30 * (x[:, 2] + x[:, 3]) ** 2 + x[:, 3] ** 2


def ridge(x):
    return (x @ [1, -0.8, 0.6, 0.9, -0.7] - 1) ** 2 + 0.001 * (x**2).sum(axis=1)


def cost_and_wear(x):
    """The front lies on bounds: inside them, where its polishing stops depends on the processor."""
    excess = 0.5 * x[:, 1] + x[:, 2]
    return np.column_stack([x[:, 0] + excess, (1 - x[:, 0]) ** 4 + excess])


def three_aims(x):
    return np.column_stack([x[:, 0], x[:, 1], 2 - x[:, 0] ** 2 - x[:, 1] + x[:, 2]])


def jittery(x):
    """Its noise follows from the solution and how often that was tried."""
    noise = []
    for row in x.round(6):
        _CALLS[key := row.tobytes()] += 1
        noise.append(np.random.default_rng([zlib.crc32(key), _CALLS[key]]).normal())
    return x**2 @ [1, 3] + 0.2 * np.array(noise)


def peak(x):
    a, b, metal = x
    return (0.8 if metal == "tin" else 1) / (1 + a * a) / (1 + b * b)
