"""When runs first reach targets (Hansen et al., 2021, "COCO: performance assessment")."""

import numpy as np

from reportgen.core.arrays import Floats, Ints

TARGETS = 51
COCO_GAPS = np.array([10 ** (fifths / 5) for fifths in range(10, 10 - TARGETS, -1)])  # from 100 to 1e-8


def first_hits(best_cost: Floats, targets: Floats) -> Ints:
    """(targets,) the first index at which a cost that never rises is at most each; its length if never."""
    return np.searchsorted(-best_cost, -targets)


def runtimes(best_cost: Floats, evaluations: Floats, targets: Floats) -> Floats:
    """(targets,) the evaluations until each was reached; infinite if it was not."""
    return np.append(evaluations, np.inf)[first_hits(best_cost, targets)]
