"""scikit-learn's default support vector regression, whose import takes longer than a small log's analysis.

Fan, Chen and Lin (2005), Working set selection using second order information for training SVM.
"""

import numpy as np

from reportgen.core.arrays import Floats

TUBE = 0.1  # errors within this cost nothing
TOLERANCE = 1e-3
MOST_STEPS = 100  # for each row


def svr_predictions(x: Floats, y: Floats, at: Floats) -> Floats:
    """For the rows of `at`, without the intercept. The kernel is Gaussian, with the variance of `x`."""
    gamma = 1 / (x.shape[1] * x.var()) if x.var() else 1.0

    def kernel(rows: Floats) -> Floats:
        squared = (rows**2).sum(axis=1)[:, None] + (x**2).sum(axis=1) - 2 * rows @ x.T
        return np.asarray(np.exp(-gamma * squared))

    # scikit-learn trains on a kernel in single precision. With the same one, the steps are the same.
    return kernel(at) @ _weights(kernel(x).astype(np.float32).astype(np.float64), y)


def _weights(kernel: Floats, y: Floats) -> Floats:
    """A row's weight has a part in [-1, 0] and one in [0, 1]. Each step moves weight between two parts."""
    kernel, y = kernel[::-1, ::-1], y[::-1]  # among equals, scikit-learn takes the last
    count, pulls = len(y), np.tile(kernel, 2)
    curvatures = np.where(pulls < 1, 2 - 2 * pulls, 1e-12)
    parts, errors = np.zeros(2 * count), np.concatenate([y + TUBE, y - TUBE])
    floors = np.repeat([-1.0, 0.0], count)
    # Added to the errors, these rule out the parts that can rise, or fall, no further.
    full, empty = np.where(floors < 0, -np.inf, 0), np.where(floors < 0, 0, np.inf)
    for _ in range(MOST_STEPS * count):
        rising = (errors + full).argmax()
        gaps = np.maximum(errors[rising] - (errors + empty), 0)
        if gaps.max() < TOLERANCE:
            break
        curvature = curvatures[rising % count]
        falling = (gaps * gaps / curvature).argmax()
        room = min(floors[rising] + 1 - parts[rising], parts[falling] - floors[falling])
        step, change = min(gaps[falling] / curvature[falling], room), 0.0
        for part, move in ((rising, step), (falling, -step)):
            old, floor = parts[part], floors[part]
            parts[part] = new = min(max(old + move, floor), floor + 1)
            full[part], empty[part] = -np.inf if new >= floor + 1 else 0, np.inf if new <= floor else 0
            change += pulls[part % count] * (new - old)
        errors -= change
    return (parts[:count] + parts[count:])[::-1]
