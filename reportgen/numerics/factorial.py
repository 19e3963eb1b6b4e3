"""The analysis of variance of a full grid whose cells were all run on the same seeds."""

import itertools
from dataclasses import dataclass

import numpy as np
import scipy

from reportgen.core.arrays import Floats, Ints
from reportgen.numerics.resampling import MIN_RUNS, Estimate

RESAMPLES = 300


@dataclass(frozen=True)
class Effect:
    axes: tuple[int, ...]  # one setting or two; all of them for what remains; none for the noise
    share: Estimate  # of the variance between runs
    p: float | None


def effects(values: Floats) -> list[Effect]:
    """From (seeds, levels, levels, ...). Each effect is tested against its own variation over the seeds."""
    seeds = len(values)
    parts, freedoms = _parts(values)
    draws = np.random.default_rng(seeds).integers(seeds, size=(RESAMPLES if seeds >= MIN_RUNS else 0, seeds))
    point = _shares(parts, values, np.arange(seeds), 1)
    # A resample holds the sample's noise, and adds its own.
    resampled = np.array([_shares(parts, values, draw, 2) for draw in draws]).reshape(len(draws), len(point))
    found = []
    for n, axes in enumerate([*parts, ()]):
        ends = np.quantile(resampled[:, n], [0.025, 0.975]).tolist() if len(draws) else None
        share = (
            Estimate(point[n], min(ends[0], point[n]), max(ends[1], point[n])) if ends else Estimate(point[n])
        )
        found.append(Effect(axes, share, _p_value(parts[axes], freedoms[axes]) if axes else None))
    return found


def _parts(values: Floats) -> tuple[dict[tuple[int, ...], Floats], dict[tuple[int, ...], int]]:
    """Each effect in each seed, and its degrees of freedom."""
    shape = values.shape[1:]
    every = tuple(range(len(shape)))
    left = values - values.mean(axis=tuple(1 + axis for axis in every), keepdims=True)
    parts, freedoms = {}, {}
    for axes in itertools.chain(*(itertools.combinations(every, size) for size in (1, 2))):
        parts[axes] = left.mean(axis=tuple(1 + axis for axis in every if axis not in axes), keepdims=True)
        freedoms[axes] = int(np.prod([shape[axis] - 1 for axis in axes]))
        left = left - parts[axes]
    if len(shape) > 2:
        parts[every], freedoms[every] = left, int(np.prod(shape)) - 1 - sum(freedoms.values())
    return parts, freedoms


def _shares(parts: dict[tuple[int, ...], Floats], values: Floats, seeds: Ints, noises: int) -> list[float]:
    sizes = [
        max(
            0.0,
            float(
                (part[seeds].mean(axis=0) ** 2).mean()
                - noises * part[seeds].var(axis=0, ddof=1).mean() / len(seeds)
            ),
        )
        for part in parts.values()
    ]
    noise = float(values[seeds].var(axis=0, ddof=1).mean())
    total = sum(sizes) + noise
    return [size / total for size in (*sizes, noise)] if total > 1e-20 else [0.0] * (len(sizes) + 1)


def _p_value(part: Floats, freedom: int) -> float:
    signal, error = len(part) * float((part.mean(axis=0) ** 2).mean()), float(part.var(axis=0, ddof=1).mean())
    if signal < 1e-20:
        return 1.0
    return float(scipy.special.fdtrc(freedom, freedom * (len(part) - 1), signal / error)) if error else 0.0
