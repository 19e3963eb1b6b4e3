"""Whether one sample lies below another over many problems at once."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from reportgen.core.arrays import Floats

SHUFFLES, BATCH = 10_000, 500


def joint_p(strata: Sequence[tuple[Floats, Floats]]) -> float:
    """The two-sided permutation p-value of the mean A12. A stratum holds its two samples' pooled ranks.

    Runs of one number share their seed on every problem, so they change sides together. Shuffling each
    problem by itself would count one lucky seed many times.
    """
    scores: dict[tuple[int, int], Floats] = defaultdict(lambda: np.zeros(1))
    for first, second in strata:
        m, n = len(first), len(second)
        scores[m, n] = scores[m, n] + (np.concatenate([first, second]) - (m + n + 1) / 2) / (m * n)
    observed = abs(sum(float(score[:m].sum()) for (m, _), score in scores.items()))
    most_first, most_second = (max(sizes) for sizes in zip(*scores, strict=True))
    rng, as_large = np.random.default_rng(0), 0
    for _ in range(SHUFFLES // BATCH):
        keys, totals = rng.random((BATCH, most_first + most_second)), np.zeros(BATCH)
        for (m, n), score in scores.items():
            own = np.hstack([keys[:, :m], keys[:, most_first : most_first + n]])
            totals += score[np.argpartition(own, m - 1, axis=1)[:, :m]].sum(axis=1)
        as_large += int((np.abs(totals) >= observed - 1e-9).sum())
    return (as_large + 1) / (SHUFFLES + 1)
