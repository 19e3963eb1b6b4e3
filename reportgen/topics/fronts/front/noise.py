"""How noisy the objectives are, and whether that could change which designs lie on the front."""

from dataclasses import dataclass

import numpy as np

from reportgen.core.arrays import Bools, Floats
from reportgen.numerics.design_means import DesignMeans
from reportgen.numerics.fronts import evenly, nondominated
from reportgen.numerics.sampling import batches
from reportgen.topics.objective_space import ObjectiveSpace
from reportgen.topics.repeated_designs import Pool
from reportgen.topics.topic import Inputs

NOTABLE = 2e-3  # of the front's extent; less may be only the rounding of a log
PROBED, CALLS = 6, 4
ERRORS = 1.5  # standard errors either way, for each of two designs
MOST_COMPARED = 500


@dataclass(frozen=True)
class Noise:
    sd: Floats  # (objectives,) of one test; 0 where it is negligible
    is_close: bool  # some designs are too close to say which of them lie on the front

    def share_of(self, space: ObjectiveSpace) -> float:
        return float((self.sd / space.scale).max())


def by_calls(space: ObjectiveSpace, inputs: Inputs) -> Floats:
    """A deterministic objective that gives what was recorded is called once."""
    meter, joint, count = inputs.meter, space.joint, len(space.signs)
    assert joint
    probed = joint.only(evenly(joint.values, PROBED))
    if not meter or meter.left < 1 + 2 * len(probed):
        return np.zeros(count)
    if np.abs(space.unit(meter.values(probed.x[:1])[:, :count]) - space.unit(probed.values[:1])).max() < 1e-5:
        return np.zeros(count)
    x = np.tile(probed.x, (int(min(CALLS, meter.left / len(probed))), 1))
    values = meter.values(x)[:, :count]
    known = np.isfinite(values).all(axis=1)
    return DesignMeans(x[known], values[known]).noise() if known.any() else np.zeros(count)


def find_noise(space: ObjectiveSpace, inputs: Inputs) -> Noise | None:
    sd = space.pool.tests.noise() if space.pool else by_calls(space, inputs)
    sd = np.where(sd > NOTABLE * space.scale, sd, 0)
    if not sd.any():
        return None
    pool = space.pool or Pool.of(inputs.subject.runs)
    assert pool.run.violation is not None
    tests = pool.tests
    feasible = tests.mostly(~(pool.run.violation > 0))
    errors = ERRORS * sd / space.scale / np.sqrt(tests.counts[feasible, None])
    return Noise(sd, is_close(space.unit(tests.means[feasible]), errors))


def _beaten(costs: Floats, rivals: Floats) -> Bools:
    """(costs, rivals)"""
    return np.asarray((rivals <= costs[:, None]).all(axis=2) & (rivals < costs[:, None]).any(axis=2))


def is_close(costs: Floats, errors: Floats) -> bool:
    """Whether some design is on the front at its best, and off it at its worst."""
    best, worst = costs - errors, costs + errors
    surely = worst[nondominated(worst)]
    surely = surely[evenly(surely, MOST_COMPARED)]
    is_off = np.concatenate(
        [_beaten(best[some], surely).any(axis=1) for some in batches(len(best), surely.size)]
    )
    possible = np.flatnonzero(~is_off)[: 2 * MOST_COMPARED]
    return bool((_beaten(worst[possible], best[possible]) & ~np.eye(len(possible), dtype=bool)).any())
