"""The problem of the tool examples: of eight variables, only `speed` and `depth` matter much."""

import numpy as np

NAMES = ["angle", "speed", "gap", "load", "pitch", "depth", "bias", "trim"]
LOW, HIGH = -5.0, 5.0
WEIGHTS = np.array([0.002, 3.0, 0.002, 0.002, 0.002, 2.0, 0.002, 0.002])
TARGET = np.array([1.0, 4.0, -2.0, 0.5, 3.0, -4.0, -1.0, 2.0])


def cost(x):
    return float(WEIGHTS @ (np.asarray(x, float) - TARGET) ** 2)
