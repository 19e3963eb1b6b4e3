"""A Gaussian process on the normal scores of costs, for telling where the best may lie.

Ranks keep the detail among the leaders, and give a failed trial a place: the last.
"""

from dataclasses import replace

import numpy as np
import scipy

from reportgen.core.arrays import Floats
from reportgen.numerics.anova_process import Fitter
from reportgen.numerics.encoding import Encoding
from reportgen.numerics.posterior import Features
from reportgen.numerics.sampling import spread_over

FITTED_ROWS = 120  # choose the kernel
MOST_ROWS = 400  # are conditioned on


class RankModel:
    def __init__(self, encoding: Encoding, x: Floats, cost: Floats) -> None:
        """The rows are best first. A failure's cost is infinite."""
        scores = scipy.special.ndtri((scipy.stats.rankdata(cost) - 0.5) / len(cost))
        self.scores = scores = (scores - scores.mean()) / scores.std()
        self._features = Features(encoding, x, scores)
        self.columns = self._features.columns  # those that it knows of
        features, fitted = self._features(x), spread_over(len(x), FITTED_ROWS)
        fitter = Fitter(self._features.space, features[fitted])
        process = fitter.fit(scores[fitted], range(len(self.columns)), steps=25)
        rows = np.union1d(np.arange(min(len(x), MOST_ROWS // 2)), spread_over(len(x), MOST_ROWS // 2))
        self._process = replace(process, x=features[rows], y=scores[rows])
        self.nugget = float(np.exp(process.parameters[0, 0] / 2))  # a trial's own standard deviation

    def predict(self, x: Floats) -> tuple[Floats, Floats]:
        """(rows,) the mean score, and its standard deviation."""
        process, features = self._process, self._features(x)
        cross = process.kernel(features, process.x)
        prior = process.kernel(features[:1], features[:1])[0, 0]
        variance = prior - ((cross @ process.inverse) * cross).sum(axis=1)
        return cross @ (process.inverse @ process.y), np.sqrt(np.maximum(variance, 0))

    def draw(self, x: Floats, count: int, generator: np.random.Generator) -> Floats:
        """(count, rows) joint draws of the scores, without the nugget."""
        return self._process.draw(self._features(x), count, generator)
