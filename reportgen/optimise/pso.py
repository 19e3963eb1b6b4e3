"""Adaptive particle swarm with the behaviour of pymoo's PSO. The population is the personal bests.

Zhan, Zhang, Li and Chung (2009), Adaptive particle swarm optimization.
"""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from reportgen.core.arrays import Bools, Floats
from reportgen.optimise import compiled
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
from reportgen.optimise.streams import Generators, Streams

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
    if compiled.is_on():
        _roots_kernel(squared.reshape(-1))
    else:
        np.sqrt(np.abs(squared, out=squared), out=squared)
    return np.asarray(squared)


@compiled.kernel
def _roots_kernel(values: Floats) -> None:
    for place in range(len(values)):
        values[place] = np.sqrt(abs(values[place]))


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
        self.speed_limit = float(self.options.max_velocity_rate)
        self.position = self._latin_hypercube()
        self.velocity = self.streams.uniform(self.size, self.dimension) * self.speed_limit
        if self.options.initial_velocity == "zero":
            self.velocity[:] = 0

    def start(self) -> Floats:
        return self.position

    def ask(self, population: Population) -> Floats:
        x, leader = self.position, best_of(population)
        swarm = x, self.velocity, population.x, leader, self.w, self.c1, self.c2, self.speed_limit
        if compiled.is_on():
            moved, velocity = _flight_kernel(self.streams.generators, *swarm)
        else:
            moved, velocity = _flight(self.streams, *swarm)
        if self.options.pertube_best:
            mutate_polynomially(leader[:, None], self.streams, 0.9, 5 + 25 * self.streams.uniform(1)[:, 0])
            moved[np.arange(len(x)), population.cost.argmin(axis=1)] = leader
        self.position, self.velocity = moved, velocity
        return moved

    def tell(self, population: Population, offspring: Population) -> Population:
        survivors = replace_if_better(population, offspring)
        if self.options.adaptive:
            leader = for_each_member(best_of(population), self.size)
            self._adapt(np.subtract(survivors.x, leader, out=leader))
        return survivors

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


def _flight(
    streams: Streams,
    x: Floats,
    last_velocity: Floats,
    own_best: Floats,
    leader: Floats,
    w: Floats,
    c1: Floats,
    c2: Floats,
    speed_limit: float,
) -> tuple[Floats, Floats]:
    """The next positions and velocities. A particle that leaves the cube tries again, or is put back."""
    _, size, dimension = x.shape

    def velocity_of(draws: Floats, inertia: Floats, own_pull: Floats, social_pull: Floats) -> Floats:
        velocity = draws[:, 0] * own_pull
        velocity += inertia
        velocity += draws[:, 1] * social_pull
        return np.asarray(np.clip(velocity, -speed_limit, speed_limit, out=velocity))

    own_pull, social_pull = own_best - x, for_each_member(leader, size)
    own_pull *= c1[:, None, None]
    social_pull -= x
    social_pull *= c2[:, None, None]
    forces = last_velocity * w[:, None, None], own_pull, social_pull
    velocity = velocity_of(streams.uniform(2, size, dimension), *forces)
    moved = x + velocity
    escaped = np.flatnonzero(np.bincount(np.flatnonzero(_is_outside(moved)) // dimension))
    for tries in REDRAWS:
        if not len(escaped):
            break
        rows = np.repeat(escaped, tries).reshape(-1, tries)
        start, *own = (each.reshape(-1, dimension).take(rows, axis=0) for each in (x, *forces))
        options = velocity_of(streams.uniform_for(escaped // size, 2, tries, dimension), *own)
        landing = start + options
        inside = np.ones(rows.size, bool)
        inside[np.flatnonzero(_is_outside(landing)) // dimension] = False
        chosen = np.arange(0, rows.size, tries) + inside.reshape(rows.shape).argmax(axis=1)
        for target, values in ((velocity, options), (moved, landing)):
            target.reshape(-1, dimension)[escaped] = values.reshape(-1, dimension).take(chosen, axis=0)
        escaped = escaped[~inside[chosen]]
    if len(escaped):
        repair_towards(moved, x, streams)
    return moved, velocity


@compiled.kernel
def _flight_kernel(
    generators: Generators,
    x: Floats,
    last_velocity: Floats,
    own_best: Floats,
    leader: Floats,
    w: Floats,
    c1: Floats,
    c2: Floats,
    speed_limit: float,
) -> tuple[Floats, Floats]:
    _, size, dimension = x.shape
    moved, velocity = np.empty_like(x), np.empty_like(x)
    draws, inside = np.empty((2, max(size, max(REDRAWS)), dimension)), np.empty(size, np.bool_)

    def draw(generator: np.random.Generator, rows: int) -> None:
        for pull in range(2):
            for row in range(rows):
                for column in range(dimension):
                    draws[pull, row, column] = generator.random()

    def lands_inside(run: int, member: int, row: int) -> bool:
        is_inside = True
        for column in range(dimension):
            start = x[run, member, column]
            speed = draws[0, row, column] * ((own_best[run, member, column] - start) * c1[run])
            speed += last_velocity[run, member, column] * w[run]
            speed += draws[1, row, column] * ((leader[run, column] - start) * c2[run])
            speed = min(max(speed, -speed_limit), speed_limit)
            velocity[run, member, column], moved[run, member, column] = speed, start + speed
            is_inside &= (start + speed >= 0) & (start + speed <= 1)
        return is_inside

    for run, generator in enumerate(generators):
        draw(generator, size)
        for member in range(size):
            inside[member] = lands_inside(run, member, member)
        for tries in REDRAWS:
            for member in range(size):
                if inside[member]:
                    continue
                draw(generator, tries)
                for attempt in range(tries + 1):  # if all fail, the first stands
                    if lands_inside(run, member, attempt if attempt < tries else 0):
                        inside[member] = True
                        break
        for member in range(size):
            for column in range(0 if inside[member] else dimension):
                if not 0 <= moved[run, member, column] <= 1:
                    bound = 1.0 if moved[run, member, column] > 1 else 0.0
                    moved[run, member, column] = bound + generator.random() * (x[run, member, column] - bound)
    return moved, velocity
