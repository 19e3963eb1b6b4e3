"""The search for a robust design: from model to model, and over whole values and rival basins."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from reportgen.core.arrays import Floats
from reportgen.core.objective import OutOfBudget
from reportgen.numerics.reliability import CLOSE, Reliability, score
from reportgen.topics.solution.robustness.bench import Bench
from reportgen.topics.solution.robustness.space import SAFETY, DesignSpace
from reportgen.topics.topic import Inputs

MOST_MOVES = 10
SETTLED = 0.75  # steps of the model
MOST_RIVALS, MOST_NEIGHBOURS = 5, 30
APART = 0.25  # of the range, for another basin
SAME = 0.03
ALIKE = 0.01  # of the cost of one step, which is about as exact as the search is


@dataclass(frozen=True)
class Candidate:
    x: Floats
    local: Reliability
    shortfall: float  # of its score, in tenths, so that cost decides between like ones
    cost: float

    def beats(self, other: "Candidate") -> bool:
        """A rival may differ only in a variable that does nothing, which is then best left as it was."""
        margin = ALIKE * float(np.abs(other.local.model.linear[:, 0]).max(initial=0))
        return (self.shortfall, self.cost + margin) < (other.shortfall, other.cost)


def judged(x: Floats, local: Reliability, aim: float) -> Candidate:
    smoothed = local.smoothed(x)
    # Smoothing blurs a narrow window, so a design that seems to fall short is counted.
    reached = smoothed.score(x)
    reached = score(local.rate(x)) if aim - 1 < reached < aim - SAFETY else reached
    shortfall = np.ceil(10 * max(0, aim - SAFETY - reached)) if smoothed.holds(x) else np.inf
    return Candidate(x, local, float(shortfall), local.cost(x))


def descended(
    bench: Bench, local: Reliability, aim: float, leader: Candidate | None = None
) -> Candidate | None:
    """From the model's centre. None if it runs into the leader, or into the end of the budget behind one."""
    space, radius, before = bench.space, 1.0, None
    for _ in range(MOST_MOVES):
        centre = local.model.centre
        x = local.smoothed(centre).cheapest(aim, space.around(centre, radius))
        move = local.model.coordinates(x)
        if leader and space.distance(x, leader.x) < SAME:
            return None
        if np.abs(move).max() < SETTLED:
            return judged(x, local, aim)
        try:
            following = bench.model(x)
        except OutOfBudget:
            return None if leader else judged(x, local, aim)
        if not following or (before is not None and move @ before < 0):
            radius /= 3
        local, before = following or local, move
    centre = local.model.centre
    return judged(local.smoothed(centre).cheapest(aim, space.around(centre, min(radius, 0.1))), local, aim)


def rivals(inputs: Inputs, space: DesignSpace, best: Floats) -> list[Floats]:
    """The best recorded solutions that lie far from the best one, and from each other."""
    designs = inputs.shared.designs
    x, found = designs.x[designs.is_feasible], [best]
    while len(found) <= MOST_RIVALS and len(x := x[space.distance(x, found[-1]) > APART]):
        found.append(x[0])
    return found[1:]


def _neighbours(x: Floats, space: DesignSpace) -> Iterator[Floats]:
    """One whole step, or one other choice, away."""
    for j in np.flatnonzero(space.is_chosen & ~space.is_free):
        variable, step = space.variables[j], space.variation.grid[j]
        near = [value for value in (x[j] + step, x[j] - step) if space.low[j] <= value <= space.high[j]]
        for value in range(len(variable.choices)) if variable.choices else near:
            yield np.where(np.arange(len(x)) == j, float(f"{value:.12g}"), x)


def searched(bench: Bench, local: Reliability, starts: Sequence[Floats]) -> Candidate:
    space = bench.space
    first = descended(bench, local, space.aim)
    assert first
    leader = first

    def challenge(start: Floats) -> bool:
        nonlocal leader
        found = (own := bench.model(start)) and descended(bench, own, space.aim, leader)
        if found and found.beats(leader):
            leader = found
        return found is leader

    def whole(x: Floats) -> bytes:
        return bytes(x[~space.is_free].tobytes())

    def walk() -> None:
        while len(seen) <= MOST_NEIGHBOURS:
            start = next((x for x in _neighbours(leader.x, space) if whole(x) not in seen), None)
            if start is None:
                break
            seen.add(whole(start))
            challenge(start)

    seen = {whole(leader.x)}
    with suppress(OutOfBudget):
        walk()
        for start in starts:
            if challenge(start):
                seen = {whole(leader.x)}
                walk()
    return leader


def printing_loss(cost: float, best_cost: float) -> float:
    """What short digits may cost: 0.2% of the fitness, but only 0.1% to 2% of what robustness costs."""
    premium = abs(cost - best_cost)
    return float(np.clip(0.002 * abs(cost), 0.001 * premium, 0.02 * premium))


def finished(bench: Bench, found: Candidate, aim: float, best_cost: float) -> tuple[Candidate, Floats]:
    """In printed digits, with its real values, through which its model then passes."""
    x, local = found.x, found.local
    for _ in range(3):
        box = bench.space.around(x, 0.3)
        x = local.cheapest(x, aim, box)
        x = local.printable(x, box, printing_loss(local.cost(x), best_cost))
        drawn, model = bench.means(x[None])[0], local.model
        if not np.isfinite(drawn).all():
            x = model.centre
            drawn = model.value[: len(drawn)]
            break
        if local.noise.any():
            break
        before = local.smoothed(x).score(x)
        local = replace(local, model=model.through(x, np.r_[drawn, model(x[None])[0, len(drawn) :]]))
        if local.smoothed(x).holds(x) and abs(local.smoothed(x).score(x) - before) < 2 * CLOSE:
            break
    return judged(x, local, aim), drawn
