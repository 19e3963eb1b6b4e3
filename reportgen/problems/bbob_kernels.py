"""bbobtorch's functions in NumPy, on its own instances and with its departures from the official suite.

Hansen, Finck, Ros and Auger (2009), Real-parameter black-box optimization benchmarking: noiseless functions.
Solutions are columns in single precision, so that each operation runs along memory with vector instructions.
Each function returns the gap to the optimum.
"""

import functools
import math
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Gap = Callable[[Array], Array]

TURN = 2 * 3.15159265  # bbobtorch's value, which is not 2 pi
TINY = 1e-30
KATSUURA_TERMS = 26  # the other six lie below single precision


def _oscillated(z: Array) -> Array:
    log, sign = np.log(np.abs(z) + TINY), np.sign(z)
    wave = np.sin((7.75 + 2.25 * sign) * log + np.sin((5.5 + 2.4 * sign) * log))
    return np.asarray(z * np.exp(0.049 * wave))


@functools.cache
def _ramp(beta: float, size: int) -> Array:
    return np.linspace(0, beta, size, dtype=np.float32)[:, None]


def _skewed(z: Array, beta: float) -> Array:
    positive = np.maximum(z, TINY)
    return np.asarray(z * np.exp(_ramp(beta, len(z)) * np.sqrt(positive) * np.log(positive)))


def _squares(z: Array) -> Array:
    return np.asarray(np.einsum("dn,dn->n", z, z))


def _penalty(x: Array) -> Array | float:
    return _squares(np.maximum(np.abs(x) - 5, 0)) if x.min() < -5 or x.max() > 5 else 0.0


def _ripples(z: Array) -> Array:
    return np.asarray(10 * (len(z) - np.cos(TURN * z).sum(axis=0)))


def _rastrigin(z: Array) -> Array:
    return np.asarray(_ripples(z) + _squares(z))


def _valleys(z: Array) -> Array:
    return np.asarray(100 * (z[:-1] ** 2 - z[1:]) ** 2 + (z[:-1] - 1) ** 2)


def _sector(z: Array, optimum: Array) -> Array:
    return np.asarray(
        _oscillated(_squares(z + 99 * np.maximum(z * np.sign(optimum), 0) * np.sign(optimum))) ** 0.9
    )


def _steps(z: Array, rotation: Array, weights: Array) -> Array:
    rounded = np.where(np.abs(z) > 0.5, np.floor(0.5 + z), np.floor(0.5 + 10 * z) / 10)
    return np.asarray(0.1 * np.maximum(np.abs(z[0]) / 1e4, weights @ (rotation @ rounded) ** 2))


def _weierstrass(z: Array, offset: float) -> Array:
    turns, total = (z + 0.5) * (TURN / math.tau), np.zeros_like(z)
    for term in range(12):
        turns -= np.rint(turns)  # the cosine of a large angle is slow
        total += 0.5**term * np.cos(math.tau * turns)
        turns *= 3
    mean = total.mean(axis=0) - offset
    return np.asarray(10 * mean * mean * mean)


def _schaffer(z: Array) -> Array:
    squared = z * z
    log = np.log(squared[:-1] + squared[1:] + TINY**1.2)
    return np.asarray((np.exp(log / 4) * (1 + np.sin(50 * np.exp(log / 10)) ** 2)).mean(axis=0) ** 2)


def _schwefel(x: Array, centre: Array, scales: Array) -> Array:
    shifted = x - centre
    shifted[1:] += shifted[:-1] / 4
    z = 100 * (scales * shifted + centre)
    waves = (z * np.sin(np.sqrt(np.abs(z)))).mean(axis=0)
    return np.asarray(4.189828872724339 - waves / 100 + 100 * _penalty(z / 100))


def _peaks(given: Mapping[str, Array]) -> Gap:
    """Each peak's exponent, multiplied out, so that one product of matrices gives them all."""
    rotation = given["R"].astype(np.float64)
    places, widths = given["y"] @ rotation, given["C"].sum(axis=1).T / np.float64(2 * len(rotation))
    heights = (np.log(given["w"].astype(np.float64)) - (widths * places**2).sum(axis=1))[:, None]
    terms = np.hstack([-widths, 2 * widths * places, heights])

    def gap(x: Array) -> Array:
        z = rotation.T @ x
        powers = np.vstack([z * z, z, np.ones(z.shape[1])])
        highest = [(terms @ powers[:, i : i + 500]).max(axis=0) for i in range(0, z.shape[1], 500)]
        below = (10 - np.exp(np.concatenate(highest))).astype(np.float32)
        return np.asarray(_oscillated(below) ** 2 + _penalty(x))

    return gap


def _katsuura(z: Array) -> Array:
    size, distance = len(z), np.abs(z - np.rint(2 * z) / 2)  # to the nearest half, quarter, ...
    total, other = distance.copy(), np.empty_like(z)
    for term in range(2, KATSUURA_TERMS + 1):
        total += np.minimum(distance, np.subtract(0.5**term, distance, out=other), out=distance)
    product = (1 + np.arange(1, size + 1, dtype=np.float32)[:, None] * total).prod(axis=0)
    return np.asarray((product ** (10 / size**1.2) - 1) * (10 / size**2))


def _funnels(x: Array, rotation: Array) -> Array:
    size = len(x)
    slope = 1 - 1 / (2 * math.sqrt(size + 20) - 8.2)
    other = size + slope * _squares(x + math.sqrt(5.25 / slope))
    return np.asarray(np.minimum(_squares(x - 2.5), other) + _ripples(rotation @ (x - 2.5)))


def gap_function(number: int, given: Mapping[str, Array]) -> Gap:
    """`given` holds an instance's parameters, under bbobtorch's names."""

    def column(name: str) -> Array:
        values = given.get(name, np.zeros(1, np.float32))
        return (np.diag(values) if values.ndim == 2 else values)[:, None]

    def product(*names: str) -> Array:
        """From function 10 on, bbobtorch multiplies rows from the right."""
        whole = np.linalg.multi_dot([np.eye(len(given["R"])), *(given[name] for name in names)])
        return np.ascontiguousarray(whole.T if number >= 10 else whole, np.float32)

    if number in (21, 22):
        return _peaks(given)
    best, scales, slopes, powers, signs = map(column, ("x_opt", "lamb", "s", "pow", "ones"))
    weights, stretch = column("mult")[:, 0], float(given.get("zmax", 1))
    turned = product("R") if "R" in given else best
    chains = {6: "Q lamb R", 7: "lamb R", 15: "Q lamb R", 16: "Q lamb R", 17: "Q lamb", 18: "Q lamb"}
    mixed = product(*chains.get(number, "R lamb Q").split()) if "Q" in given else best
    even = 9 * (np.arange(len(best), dtype=np.float32)[:, None] % 2 == 0).astype(np.float32)

    def bueche(z: Array) -> Array:
        return _rastrigin(z + even * np.maximum(z, 0))

    def steep_first(z: Array, first: float, others: float) -> Array:
        return np.asarray(first * z[0] ** 2 + others * _squares(z[1:]))

    def ridge(z: Array) -> Array:
        return np.asarray(z[0] ** 2 + 100 * np.sqrt(_squares(z[1:])))

    def griewank(valleys: Array) -> Array:
        return np.asarray(10 * (valleys / 4000 - np.cos(valleys)).mean(axis=0) + 10)

    def schaffer(x: Array) -> Array:
        return np.asarray(_schaffer(mixed @ _skewed(turned @ (x - best), 0.5)) + 10 * _penalty(x))

    functions: dict[int, Gap] = {
        1: lambda x: _squares(x - best),
        2: lambda x: weights @ _oscillated(x - best) ** 2,
        3: lambda x: _rastrigin(scales * _skewed(_oscillated(x - best), 0.2)),
        4: lambda x: bueche(slopes * _oscillated(x - best)) + 100 * _penalty(x),
        5: lambda x: np.abs(slopes[:, 0]) @ np.maximum(5 - np.sign(best) * x, 0),
        6: lambda x: _sector(mixed @ (x - best), best),
        7: lambda x: _steps(mixed @ (x - best), given["Q"], weights) + _penalty(x),
        8: lambda x: _valleys(stretch * (x - best) + 1).sum(axis=0),
        9: lambda x: _valleys(stretch * (turned @ x) + 0.5).sum(axis=0),
        10: lambda x: weights @ _oscillated(turned @ (x - best)) ** 2,
        11: lambda x: steep_first(_oscillated(turned @ (x - best)), 1e6, 1),
        12: lambda x: steep_first(turned @ _skewed(turned @ (x - best), 0.5), 1, 1e6),
        13: lambda x: ridge(mixed @ (x - best)),
        14: lambda x: np.sqrt(np.exp(powers * np.log(np.abs(turned @ (x - best)))).sum(axis=0)),
        15: lambda x: _rastrigin(mixed @ _skewed(_oscillated(turned @ (x - best)), 0.2)),
        16: lambda x: (
            _weierstrass(mixed @ _oscillated(turned @ (x - best)), float(given["f_0"]))
            + 10 / len(x) * _penalty(x)
        ),
        17: schaffer,
        18: schaffer,
        19: lambda x: griewank(_valleys(stretch * (turned @ x) + 0.5)),
        20: lambda x: _schwefel(2 * signs * x, 2 * np.abs(best), scales),
        23: lambda x: _katsuura(mixed @ (x - best)) + _penalty(x),
        24: lambda x: _funnels(2 * np.sign(best) * x, mixed) + 1e4 * _penalty(x),
    }
    return functions[number]
