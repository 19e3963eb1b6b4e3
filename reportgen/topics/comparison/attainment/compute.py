"""Hypervolumes on one reference point, attainment surfaces, and the leader in each direction."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import moocore
import numpy as np

from reportgen.core.arrays import Floats
from reportgen.numerics.fronts import REFERENCE, evenly, hypervolume
from reportgen.numerics.rank_tests import mann_whitney
from reportgen.topics.comparison.ranking.volumes import Arena
from reportgen.topics.finding import Finding
from reportgen.topics.topic import ProblemInputs, Rows, Tables
from reportgen.warehouse.connection import Row

SURFACES = {"best": 0, "median": 50, "worst": 100}
SURFACE_POINTS = 120
PLACES = 21
SURE = 0.01  # at each place, against every rival
LEAST_LEAD = 1e-3  # of the front's extent


@dataclass(frozen=True, kw_only=True)
class Lead(Finding):
    topic = "lead"
    order = 12

    kind: Literal["everywhere", "stretch", "end", "middle"]
    algorithm: str
    objective: str | None = None  # at whose end
    low: float | None = None  # of the first objective
    high: float | None = None


def compute(inputs: ProblemInputs) -> Arena | None:
    return Arena.of(inputs)


def tables(arena: Arena | None, inputs: ProblemInputs) -> Tables:
    if arena is None:
        return
    volumes = arena.volumes()
    whole = max(hypervolume(arena.joint), *(each.max() for each in volumes.values()))
    yield Rows(
        "hypervolumes",
        (
            {
                "algorithm": name,
                "run": run,
                "hypervolume": volume * arena.scale.prod(),
                "share": volume / whole,
            }
            | {"reference": arena.reference.tolist()}
            for name, runs in arena.fronts.items()
            for run, volume in zip(runs, volumes[name].tolist(), strict=True)
        ),
    )
    yield Rows("attainment", _surfaces(arena) if len(arena.signs) == 2 else ())


def _surfaces(arena: Arena) -> Iterator[Row]:
    for name, runs in arena.fronts.items():
        if fronts := [front for front in runs.values() if len(front)]:
            sets = np.repeat(np.arange(len(fronts)), [len(front) for front in fronts])
            for surface, percentile in SURFACES.items():
                level = max(percentile, 100 / len(fronts))
                points = moocore.eaf(np.concatenate(fronts), sets, percentiles=[level])[:, :2]
                for point in arena.plain(points[evenly(points, SURFACE_POINTS)]).tolist():
                    yield {"algorithm": name, "surface": surface, "objectives": point}


def _leader(arena: Arena, target: Floats, among: list[int]) -> str | None:
    """Whose runs come surely nearest to a point, as the worst shortfall in these objectives."""
    shortfalls = {
        name: np.array(
            [(front - target)[:, among].max(axis=1).min(initial=1e6 * REFERENCE) for front in runs.values()]
        )
        for name, runs in arena.fronts.items()
    }
    best, *others = sorted(shortfalls, key=lambda name: float(np.median(shortfalls[name])))
    for other in others:
        a12, p = mann_whitney(shortfalls[best], shortfalls[other])
        if p >= SURE or a12 < 0.5 or np.median(shortfalls[other]) - np.median(shortfalls[best]) < LEAST_LEAD:
            return None
    return best


def findings(arena: Arena | None, inputs: ProblemInputs) -> Iterator[Finding]:
    if arena is None or len(arena.fronts) < 2 or len(arena.joint) < 2:
        return
    names = inputs.rivals[0]["objectives"]
    every = list(range(len(names)))
    if len(names) > 2:
        middle = arena.joint[arena.joint.max(axis=1).argmin()]
        if leader := _leader(arena, middle, every):
            yield Lead(kind="middle", algorithm=leader)
        for j, name in enumerate(names):
            if leader := _leader(arena, np.zeros(len(names)), [j]):
                yield Lead(kind="end", algorithm=leader, objective=name)
        return
    targets = arena.joint[evenly(arena.joint, PLACES)]
    leaders = zip(
        (_leader(arena, target, every) for target in targets),
        arena.plain(targets)[:, 0].tolist(),
        strict=True,
    )
    for leader, group in itertools.groupby(leaders, key=lambda entry: entry[0]):
        if leader and len(places := [place for _, place in group]) > 1:  # one place may stand out by chance
            kind: Literal["everywhere", "stretch"] = (
                "everywhere" if len(places) == len(targets) else "stretch"
            )
            yield Lead(kind=kind, algorithm=leader, low=min(places), high=max(places))
