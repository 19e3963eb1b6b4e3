"""Permutations as their links: two items side by side, one before another, or an item at a place.

A link (first, second) is the number first * size + second. Permutations are (rows, size) items.
"""

import functools
import itertools
import math
from dataclasses import dataclass
from typing import Literal

import numpy as np
import scipy

from reportgen.core.arrays import Bools, Floats, Ints
from reportgen.numerics.sampling import ranks

Kind = Literal["next_to", "before", "at"]
RIDGES = (1e-3, 0.1, 1.0)


@dataclass(frozen=True)
class Reading:
    """One way to describe permutations."""

    kind: Kind
    size: int
    is_closed: bool = False  # a tour, which equals its rotations and its reverse

    def links(self, orders: Ints) -> Ints:
        """(rows, links) those that each has."""
        if self.kind == "at":
            return np.asarray(orders * self.size + np.arange(self.size))
        if self.kind == "before":
            first, second = np.triu_indices(self.size, 1)
            return np.asarray(orders[:, first] * self.size + orders[:, second])
        ends = np.array([orders, np.roll(orders, -1, axis=1)])[..., : self.size - 1 + self.is_closed]
        return np.asarray(ends.min(axis=0) * self.size + ends.max(axis=0))

    def holds(self, orders: Ints, links: Ints) -> Bools:
        """(rows, links)."""
        (first, second), places = np.divmod(links, self.size), orders.argsort(axis=1).astype(np.int16)
        if self.kind == "at":
            return np.asarray(places[:, first] == second)
        apart = places[:, second] - places[:, first]
        if self.kind == "before":
            return np.asarray(apart > 0)
        return np.asarray((np.abs(apart) == 1) | (self.is_closed & (np.abs(apart) == self.size - 1)))

    @property
    def chance(self) -> float:
        """That a random permutation has a given link."""
        return {"at": 1 / self.size, "before": 0.5, "next_to": 2 / (self.size - self.is_closed)}[self.kind]

    @property
    def distinct(self) -> int:
        return math.factorial(self.size - 1) // 2 if self.is_closed else math.factorial(self.size)

    def canonical(self, orders: Ints) -> Ints:
        """A tour starts at item 0, and goes on to the lower of its neighbours."""
        if not self.is_closed:
            return orders
        turned = np.take_along_axis(
            orders, (orders.argmin(axis=1)[:, None] + np.arange(self.size)) % self.size, 1
        )
        return np.where(turned[:, 1:2] < turned[:, -1:], turned, np.roll(turned[:, ::-1], 1, axis=1))

    def everything(self) -> Ints:
        rest = np.array(list(itertools.permutations(range(self.is_closed, self.size))))
        if not self.is_closed:
            return rest
        rest = rest[rest[:, 0] < rest[:, -1]]
        return np.column_stack([np.zeros(len(rest), np.intp), rest])

    def predicts(self, orders: Ints, costs: Floats) -> float:
        """The share of the costs' variance that a sum over links predicts, each left out in turn."""
        links, number = np.unique(self.links(orders), return_inverse=True)
        features = np.zeros((len(orders), len(links)), np.float32)
        np.put_along_axis(features, number.reshape(len(orders), -1), 1, axis=1)
        shared = (features @ features.T).astype(np.float64)
        # A few wild costs would decide alone.
        target = np.clip(costs, *np.quantile(costs, [0.01, 0.97])) if np.ptp(ranks(costs)) else costs
        if not np.ptp(target):
            return 0.0
        target = (target - target.mean()) / np.ptp(target)
        values, vectors = np.linalg.eigh(shared)
        errors = []
        for ridge in RIDGES:
            inverse = (vectors / (values + ridge * shared[0, 0])) @ vectors.T
            errors.append(float(np.mean((inverse @ target / np.diag(inverse)) ** 2)))
        return 1 - min(errors) / float(target.var())

    def parts(self, a: Ints, b: Ints) -> list[Ints]:
        """The sets of items that can be taken from b independently: cycles, or for neighbours, the
        components of partition crossover (Whitley, Hains and Howe, 2009)."""
        if self.kind != "next_to":
            first, second = a[a != b], b[a != b]
        else:
            first, second = np.divmod(np.setxor1d(*self.links(np.array([a, b]))), self.size)
        graph = scipy.sparse.coo_array((np.ones(len(first)), (first, second)), shape=(self.size, self.size))
        labels = scipy.sparse.csgraph.connected_components(graph, directed=False)[1]
        return [np.flatnonzero(labels == label) for label in np.unique(labels[first])]

    def mixture(self, a: Ints, b: Ints, items: Ints) -> Ints | None:
        """a, with these parts' items arranged as in b; None if that is no permutation of this kind."""
        if self.kind != "next_to":
            return np.where(np.isin(a, items), b, a)
        old, new = self.links(np.array([a, b]))
        links = np.union1d(
            old[~np.isin(old // self.size, items) | np.isin(old, new)], new[np.isin(new // self.size, items)]
        )
        neighbours: dict[int, list[int]] = {item: [] for item in range(self.size)}
        for first, second in zip(*(part.tolist() for part in np.divmod(links, self.size)), strict=True):
            neighbours[first].append(second)
            neighbours[second].append(first)
        path = [min(a.tolist(), key=lambda item: len(neighbours[item]))]
        while onward := [item for item in neighbours[path[-1]] if item not in path]:
            path.append(onward[0])
        return np.array(path) if len(path) == self.size and len(links) == len(old) else None


def readings(size: int) -> list[Reading]:
    return [
        Reading("next_to", size, True),
        Reading("next_to", size),
        Reading("before", size),
        Reading("at", size),
    ]


@functools.lru_cache(maxsize=2)
def moves(size: int) -> Ints:
    """(moves, size) places to take items from: a stretch reversed, two swapped, or up to three moved."""
    found = set()
    places = list(range(size))
    for first, last in itertools.combinations(places, 2):
        head, body, tail = places[:first], places[first : last + 1], places[last + 1 :]
        bodies = [body[::-1], [body[-1], *body[1:-1], body[0]]]
        for length in range(1, min(len(body), 4 if size <= 30 else 2)):
            bodies += [body[length:] + body[:length], body[-length:] + body[:-length]]
        found |= {(*head, *each, *tail) for each in bodies}
    return np.array(sorted(found), np.int16)
