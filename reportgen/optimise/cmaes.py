"""Active CMA-ES with the behaviour of pycma as pymoo runs it.

Hansen (2016), The CMA evolution strategy: a tutorial.
"""

import math
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from reportgen.core.arrays import Floats
from reportgen.optimise import cmaes_two_point as two_point
from reportgen.optimise.algorithm import Algorithm, Setup, Stops, Trouble
from reportgen.optimise.cmaes_stopping import StoppingRules
from reportgen.optimise.options import count, flag, number
from reportgen.optimise.population import Population, for_each_member, pick
from reportgen.optimise.streams import Streams

MARGIN = 0.05  # the width of the quadratic zone at each bound
MAX_DEVIATION = 1 / 3


def path_rate(n: int, mueff: float, old: bool) -> float:
    """`old` is pycma 3.2.2, which has no cap."""
    rate = (mueff + 2) / (n + mueff + 3)
    return rate if old else min(0.5, rate)


def damping(n: int, mueff: float, old: bool) -> float:
    """`old` is pycma 3.2.2, which damps a large population's step size less."""
    inner = 1 if old else max(1, 3 * (1 - 0.5 ** (n / 9)))
    return 1 + 2 * max(0, inner * math.sqrt((mueff - 1) / (n + 1)) - 1) + path_rate(n, mueff, old)


@dataclass(frozen=True)
class Rates:
    """The strategy's constants, under the tutorial's names."""

    weights: Floats
    mu: int
    mueff: float
    cc: float
    c1: float
    cmu: float
    cs: float
    damps: float
    chi: float

    @classmethod
    def for_shape(cls, size: int, n: int, old_damping: bool = False) -> "Rates":
        raw = math.log((size + 1) / 2) - np.log(np.arange(1, size + 1))
        mu = size // 2
        good, bad = raw[:mu] / raw[:mu].sum(), raw[mu:] / -raw[mu:].sum()
        mueff = 1 / float(good @ good)
        c1 = 2 / ((n + 1.3) ** 2 + mueff)
        cmu = min(1 - c1, 2 * (0.25 + mueff + 1 / mueff - 2) / ((n + 2) ** 2 + mueff))
        bad_total = min(1 + c1 / cmu, (1 - c1 - cmu) / cmu / n, 1 + 2 / float(bad @ bad) / (mueff + 2))
        cs, damps = path_rate(n, mueff, old_damping), damping(n, mueff, old_damping)
        chi = math.sqrt(2) * math.exp(math.lgamma((n + 1) / 2) - math.lgamma(n / 2))
        cc = (4 + mueff / n) / (n + 4 + 2 * mueff / n)
        return cls(np.concatenate([good, bad * bad_total]), mu, mueff, cc, c1, cmu, cs, damps, chi)


def into_cube(genotype: Floats) -> Floats:
    """pycma's boundary transformation: mirrored far outside, quadratic near a bound, else unchanged."""
    x = genotype.copy()
    near = np.flatnonzero((x < MARGIN) | (x > 1 - MARGIN))
    width = 1 + 2 * MARGIN
    shifted = x.take(near) + MARGIN
    far = np.flatnonzero((shifted < 0) | (shifted >= 2 * width))  # a remainder is slow
    shifted[far] %= 2 * width
    folded = width - np.abs(shifted - width)
    depth = np.minimum(folded, width - folded)
    inside = np.where(depth < 2 * MARGIN, depth**2 / (4 * MARGIN), depth - MARGIN)
    x.put(near, np.where(folded < width / 2, inside, 1 - inside))
    return x


def _out_of_cube(x: Floats) -> Floats:
    depth = np.minimum(x, 1 - x)
    stretched = np.where(depth < MARGIN, 2 * np.sqrt(MARGIN * depth) - MARGIN, depth)
    return np.where(x < 0.5, stretched, 1 - stretched)


@dataclass(frozen=True)
class Options:
    sigma: float = number(0.1, 1e-9, MAX_DEVIATION)
    restarts: int = count(0, 0, batched=False)
    bipop: bool = flag(False, batched=False)
    CMA_active: bool = flag(True, batched=False)
    CMA_elitist: bool = flag(False, quiet=True)
    old_damping: bool = flag(False, quiet=True)


def _old_step_size_rule() -> type[Any]:
    """A class and not two numbers, since a restart changes the population's size."""
    from cma.sigma_adaptation import CMAAdaptSigmaCSA  # type: ignore[import-untyped]

    class OldDamping(CMAAdaptSigmaCSA):  # type: ignore[misc]
        def compute_cs(self, n: int, mueff: float) -> float:
            return path_rate(n, mueff, old=True)

        def compute_damps(self, n: int, mueff: float, *others: Any, **named: Any) -> float:
            return damping(n, mueff, old=True)

    return OldDamping


class CmaEs(Algorithm[Options]):
    name = "CMA-ES"
    description = (
        "The covariance matrix adaptation evolution strategy, "
        "which learns the shape of the distribution that it samples"
    )
    options_type = Options
    _STATE = (
        "mean",
        "sigma",
        "scaling",
        "covariance",
        "axes",
        "lengths",
        "pc",
        "ps",
        "z",
        "y",
        "elite",
        "elite_cost",
        "move",
        "trend",
    )

    @classmethod
    def remedies(cls, options: Options, trouble: Trouble) -> Iterator[dict[str, Any]]:
        if trouble.state != "improving":
            yield {"sigma": min(0.3, 3 * options.sigma)}
        yield {"CMA_elitist": not options.CMA_elitist}

    @classmethod
    def in_pymoo(cls, options: Options, size: int, start: Floats) -> Any:
        from pymoo.algorithms.soo.nonconvex.cmaes import CMAES

        keywords = asdict(options)
        if keywords.pop("old_damping"):
            keywords["AdaptSigma"] = _old_step_size_rule()
        return CMAES(x0=start, pop_size=size, **keywords)

    def __init__(self, setup: Setup[Options], streams: Streams) -> None:
        super().__init__(setup, streams)
        runs, n = len(streams), self.dimension
        low, high = setup.start_box
        self.is_two_point = two_point.applies(n, self.options.old_damping)
        # Under the two-point rule the path only guards the covariance, and its rate has no cap.
        self.rates = Rates.for_shape(self.size, n, self.options.old_damping or self.is_two_point)
        self.move: Floats = np.zeros((runs, n))  # the mean's last
        self.trend: Floats = np.zeros((runs, 1))
        self.mean = _out_of_cube(low + (high - low) * streams.uniform(n))
        self.sigma = np.full((runs, 1), float(self.options.sigma))
        self.scaling, self.lengths = np.ones((runs, n)), np.ones((runs, n))
        self.covariance, self.axes = np.tile(np.eye(n), (runs, 1, 1)), np.tile(np.eye(n), (runs, 1, 1))
        self.pc, self.ps = np.zeros((runs, n)), np.zeros((runs, n))
        self.elite, self.elite_cost = self.mean.copy(), np.full(runs, np.inf)  # the best genotype so far
        self.iteration = 0
        self.decompose_every = math.ceil(1 / (self.rates.c1 + self.rates.cmu) / n / 10)
        self.stopping = StoppingRules(runs, self.size, n, self.options.sigma)

    def start(self) -> Floats:
        self.z = self.streams.normal(self.size, self.dimension)
        if self.is_two_point and self.iteration:
            along = ((self.move / self.scaling)[:, None] @ self.axes)[:, 0] / self.lengths
            two_point.place_probes(self.z, along)
        self.y = self.z @ (self.axes * self.lengths[:, None]).transpose(0, 2, 1).copy()
        genotype = for_each_member(self.sigma * self.scaling, self.size)
        genotype *= self.y
        genotype += for_each_member(self.mean, self.size)
        return into_cube(genotype)

    def ask(self, population: Population) -> Floats:
        return self.start()

    def drop_finished(self, population: Population) -> Stops:
        """The stopping rules look at the updated distribution, so the update happens here."""
        order = population.cost.argsort(axis=1)
        z, y = pick(self.z, order), pick(self.y, order)
        if self.options.CMA_elitist:
            self._admit_elite(z, y, population.cost.min(axis=1))
        if self.is_two_point:
            self.trend = two_point.updated_trend(self.trend, population.cost)
        self._update(z, y)
        stops = self.stopping.met(pick(population.cost, order), self.mean, self._deviations(), self.lengths)
        if (stops != "").any():
            live = np.flatnonzero(stops == "")
            self.streams = self.streams.only(live)
            self.stopping.keep(live)
            for name in self._STATE:
                setattr(self, name, getattr(self, name)[live])
        return stops

    def _admit_elite(self, z: Floats, y: Floats, best_cost: Floats) -> None:
        """Where no sample matches the best so far, that becomes the first parent, and the last parent goes.

        As in pycma, its step is not shortened, and the samples with negative weights stay as they are.
        """
        step, mu = self.sigma * self.scaling, self.rates.mu
        improved, behind = best_cost < self.elite_cost, best_cost > self.elite_cost
        self.elite[improved] = (self.mean + step * y[:, 0])[improved]
        self.elite_cost[improved] = best_cost[improved]
        elite_y = (self.elite - self.mean) / step
        elite_z = (elite_y[:, None] @ self.axes)[:, 0] / self.lengths
        for samples, elite in ((z, elite_z), (y, elite_y)):
            samples[behind, 1:mu] = samples[behind, : mu - 1]
            samples[behind, 0] = elite[behind]

    def _deviations(self) -> Floats:
        return np.asarray(self.sigma * self.scaling * np.sqrt(np.einsum("rii->ri", self.covariance)))

    def _update(self, z: Floats, y: Floats) -> None:
        """One step from the samples, best first: `z` is standard normal, and `y` its image under C."""
        r, n = self.rates, self.dimension
        self.iteration += 1
        shift, whitened = r.weights[: r.mu] @ y[:, : r.mu], r.weights[: r.mu] @ z[:, : r.mu]
        self.move = self.sigma * self.scaling * shift
        self.mean = self.mean + self.move
        isotropic = (self.axes @ whitened[..., None])[..., 0]
        self.ps = (1 - r.cs) * self.ps + math.sqrt(r.cs * (2 - r.cs) * r.mueff) * isotropic
        ps_squared = (self.ps**2).sum(axis=1, keepdims=True)
        steady = ps_squared / (1 - (1 - r.cs) ** (2 * self.iteration)) / n < 2 + 4 / (n + 1)
        self.pc = (1 - r.cc) * self.pc + steady * math.sqrt(r.cc * (2 - r.cc) * r.mueff) * shift

        weights = np.tile(r.cmu * r.weights, (len(z), 1))
        weights[:, r.mu :] *= n / (np.einsum("rsd,rsd->rs", z[:, r.mu :], z[:, r.mu :]) + 1e-18)
        decay = 1 - r.c1 * (1 - ~steady * r.cc * (2 - r.cc)) - r.cmu * r.weights.sum()
        self.covariance = (
            decay[..., None] * self.covariance
            + r.c1 * self.pc[:, :, None] * self.pc[:, None]
            + (y * weights[..., None]).transpose(0, 2, 1) @ y
        )
        if self.iteration % self.decompose_every == 0:
            variances, self.axes = np.linalg.eigh(self.covariance)
            self.lengths = np.sqrt(np.maximum(variances, 1e-300))
        if self.is_two_point:
            change = self.trend / two_point.damping(n, self.size)
        else:
            change = np.clip((np.sqrt(ps_squared) / r.chi - 1) * r.cs / r.damps, -1, 1)
        self.sigma = self.sigma * np.exp(change)
        self.scaling = self.scaling * np.minimum(1, MAX_DEVIATION / self._deviations())
