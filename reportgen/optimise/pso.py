"""Adaptive particle swarm with the behaviour of pymoo's PSO. The population is the personal bests.

Zhan, Zhang, Li and Chung (2009), Adaptive particle swarm optimization.
"""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from reportgen.core.arrays import Bools, Floats
from reportgen.optimise.algorithm import Algorithm, Setup, Trouble
from reportgen.optimise.operators import (
    best_of,
    mutate_polynomially,
    repair_towards,
    replace_if_better,
    shuffles,
)
from reportgen.optimise.options import flag, number, rate, word
from reportgen.optimise.population import Population, for_each_member
from reportgen.optimise.streams import Streams

HYPERCUBE_TRIES = 20
REDRAWS = (2, 18)  # twenty for a particle that leaves the cube, in two lots since most need few
# The swarm's state is the fuzzy class with the highest membership. These are the crossing points, and
# the steps of (c1, c2) when converging, exploiting, exploring and jumping out.
STATE_EDGES = np.array([7 / 30, 0.5, 23 / 30])
STATE_STEPS = np.array([[0.5, 0.5], [0.5, -0.5], [1.0, -1.0], [-1.0, 1.0]])


def _is_outside(x: Floats) -> Bools:
    return (x < 0) | (x > 1)


def _distances(x: Floats) -> Floats:
    """(runs, size, size) Euclidean distances; `x` should be centred, for single precision to do."""
    runs, size, dimension = x.shape
    single = x.astype(np.float32)
    squares = np.einsum("rsd,rsd->rs", single, single)
    left, right = np.empty((2, runs, dimension + 2, size), np.float32)
    right[:, :-2], right[:, -2], right[:, -1] = single.transpose(0, 2, 1), 1, squares
    np.multiply(right, -2, out=left)
    left[:, -2], left[:, -1] = squares, 1
    squared = left.transpose(0, 2, 1) @ right
    return np.asarray(np.sqrt(np.abs(squared, out=squared), out=squared))


@dataclass(frozen=True)
class Options:
    w: float = number(0.9, 0, 2)
    c1: float = number(2, 0, 10)
    c2: float = number(2, 0, 10)
    adaptive: bool = flag(True)
    initial_velocity: str = word("random", ["random", "zero"])
    max_velocity_rate: float = rate(0.2)
    pertube_best: bool = flag(True)


class ParticleSwarm(Algorithm[Options]):
    name = "PSO"
    description = "Particle swarm optimisation; its recorded population is the particles' personal bests"
    options_type = Options
    draws_ahead = True

    @classmethod
    def remedies(cls, options: Options, trouble: Trouble) -> Iterator[dict[str, Any]]:
        if options.adaptive:
            yield {"adaptive": False, "w": 0.73, "c1": 1.5, "c2": 1.5}  # Clerc and Kennedy's constriction
        speed = options.max_velocity_rate
        yield {"max_velocity_rate": min(1.0, 2.5 * speed) if trouble.state == "collapsed" else speed / 4}

    @classmethod
    def in_pymoo(cls, options: Options, size: int, start: Floats) -> Any:
        from pymoo.algorithms.soo.nonconvex.pso import PSO

        return PSO(pop_size=size, **asdict(options))

    def __init__(self, setup: Setup[Options], streams: Streams) -> None:
        super().__init__(setup, streams)
        weights = self.options.w, self.options.c1, self.options.c2
        self.w, self.c1, self.c2 = (np.full(len(streams), float(weight)) for weight in weights)
        self.speed_limit = self.options.max_velocity_rate
        self.position = self._latin_hypercube()
        self.velocity = self.streams.uniform(self.size, self.dimension) * self.speed_limit
        if self.options.initial_velocity == "zero":
            self.velocity[:] = 0

    def start(self) -> Floats:
        return self.position

    def ask(self, population: Population) -> Floats:
        x, leader = self.position, best_of(population)
        forces = np.empty((4, *x.shape))  # inertia, the two pulls, and the position that they act on
        inertia, own_pull, social_pull, position = forces
        position[:] = x
        np.multiply(self.velocity, self.w[:, None, None], out=inertia)
        np.subtract(population.x, x, out=own_pull)
        own_pull *= self.c1[:, None, None]
        np.subtract(for_each_member(leader, self.size), x, out=social_pull)
        social_pull *= self.c2[:, None, None]
        velocity = self._velocity(forces, self.streams.uniform(2, self.size, self.dimension))
        moved = x + velocity
        escaped = np.flatnonzero(np.bincount(np.flatnonzero(_is_outside(moved)) // self.dimension))
        for tries in REDRAWS:
            if not len(escaped):
                break
            own = forces.reshape(4, -1, self.dimension).take(np.repeat(escaped, tries), axis=1)
            own = own.reshape(4, -1, tries, self.dimension)
            options = self._velocity(own, self.streams.uniform_for(escaped // self.size, 2, *own.shape[2:]))
            landing = (own[3] + options).reshape(-1, self.dimension)
            inside = np.ones(len(landing), bool)
            inside[np.flatnonzero(_is_outside(landing)) // self.dimension] = False
            chosen = np.arange(0, len(inside), tries) + inside.reshape(-1, tries).argmax(axis=1)
            for target, values in ((velocity, options), (moved, landing)):
                target.reshape(-1, self.dimension)[escaped] = values.reshape(landing.shape).take(
                    chosen, axis=0
                )
            escaped = escaped[~inside[chosen]]
        if len(escaped):
            repair_towards(moved, x, self.streams)
        if self.options.pertube_best:
            mutate_polynomially(leader[:, None], self.streams, 0.9, 5 + 25 * self.streams.uniform(1)[:, 0])
            moved[np.arange(len(x)), population.cost.argmin(axis=1)] = leader
        self.position, self.velocity = moved, velocity
        return moved

    def tell(self, population: Population, offspring: Population) -> Population:
        survivors = replace_if_better(population, offspring)
        if self.options.adaptive:
            self._adapt(survivors.x - for_each_member(best_of(population), self.size))
        return survivors

    def _velocity(self, forces: Floats, draws: Floats) -> Floats:
        velocity = draws[:, 0] * forces[1]
        velocity += forces[0]
        velocity += draws[:, 1] * forces[2]
        np.clip(velocity, -self.speed_limit, self.speed_limit, out=velocity)
        return np.asarray(velocity)

    def _adapt(self, from_leader: Floats) -> None:
        remoteness = (_distances(from_leader) @ np.ones(self.size, np.float32)).astype(np.float64) / (
            self.size - 1
        )
        leader = np.sqrt(np.einsum("rsd,rsd->rs", from_leader, from_leader)).mean(axis=1)
        factor = (leader - remoteness.min(axis=1)) / (np.ptp(remoteness, axis=1) + 1e-32)
        steps = STATE_STEPS[np.searchsorted(STATE_EDGES, factor)] * (0.05 + 0.05 * self.streams.uniform(1))
        c1, c2 = np.clip(self.c1 + steps[:, 0], 1.5, 2.5), np.clip(self.c2 + steps[:, 1], 1.5, 2.5)
        excess = c1 + c2 > 4
        self.c1 = np.where(excess, 4 * c1 / (c1 + c2), c1)
        # As in pymoo, c2 is scaled against the c1 that has already been scaled.
        self.c2 = np.where(excess, 4 * c2 / (self.c1 + c2), c2)
        self.w = 1 / (1 + 1.5 * np.exp(-2.6 * np.maximum(factor, -200)))

    def _latin_hypercube(self) -> Floats:
        """Of several Latin hypercubes, the one whose closest two points are furthest apart."""
        best = np.empty((len(self.streams), self.size, self.dimension))
        widest = np.full(len(self.streams), -1.0)
        for _ in range(HYPERCUBE_TRIES):
            draws = self.streams.uniform(2, self.size, self.dimension)
            sample = (
                shuffles(draws[:, 0].transpose(0, 2, 1).copy()).transpose(0, 2, 1) + draws[:, 1]
            ) / self.size
            distances = _distances(sample - 0.5)
            distances[:, np.arange(self.size), np.arange(self.size)] = np.inf
            closest = distances.min(axis=(1, 2))
            wider = closest > widest
            best[wider], widest[wider] = sample[wider], closest[wider]
        return best
