"""The noise, the recommended design, and its rivals."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from reportgen.topics.finding import Finding
from reportgen.topics.solution.candidates.baseline import Baseline as Baseline
from reportgen.topics.solution.candidates.baseline import against_baseline
from reportgen.topics.solution.candidates.compute import Candidates
from reportgen.topics.solution.candidates.estimates import Source
from reportgen.topics.solution.candidates.tables import fresh, typical_sd
from reportgen.topics.solution.candidates.ties import (
    Cheapest,
    Trait,
    Trial,
    cheapest,
    identical,
    named,
    negligible_lead,
    to_repeat,
    traits,
)
from reportgen.topics.topic import Inputs

UNEVEN = 3  # times, between the quietest tenth of the designs and the noisiest
MANY_DUPLICATES = 0.1


@dataclass(frozen=True, kw_only=True)
class Noise(Finding):
    topic = "noise"

    kind: Source
    sd: float
    quiet: float  # in the quietest tenth of the designs
    loud: float
    repeated: int  # the designs that have repeats
    folds: int
    seeds: int = 0  # on which the designs are compared in pairs

    @property
    def is_uneven(self) -> bool:
        return self.kind != "calls" and self.loud >= UNEVEN * self.quiet


@dataclass(frozen=True)
class BestSeen(Trial):
    fitness: float
    repeats: int  # of its design
    mean: float


@dataclass(frozen=True, kw_only=True)
class Recommended(Finding):
    """Only where the data show noise."""

    topic = "recommended"

    # By its repeats; the best trial; or a steadier one, since the best lies where results scatter.
    # Or by a race, whose fresh calls are then its repeats.
    kind: Literal["design", "trial", "steadier", "raced"]
    x: tuple[float | None, ...]
    run: int
    trial: int
    repeats: int
    observed: float
    spread: float | None
    expected: float
    low: float
    high: float
    designs: int  # that were compared
    source: Source
    is_best_mean: bool = True
    fluke: BestSeen | None = None  # the best single result, if it is not to be believed

    @property
    def replaces_best(self) -> bool:
        return self.kind != "trial"


@dataclass(frozen=True, kw_only=True)
class Ties(Finding):
    topic = "ties"

    kind: Literal["exact", "noise"]
    others: int
    among: int  # the feasible designs
    is_partial: bool  # not every design was weighed, so there may be more
    traits: tuple[Trait, ...]
    cheapest: Cheapest | None
    repeat: tuple[Trial, ...]  # to settle it
    times: int
    identical: int = 0  # of the others, those with the same score on every fold or seed
    lead: float | None = None  # the most by which a tie may be better, if too little to repeat for

    @property
    def is_all(self) -> bool:
        return self.others + 1 == self.among > 2 and not self.is_partial


@dataclass(frozen=True, kw_only=True)
class Duplicates(Finding):
    topic = "duplicates"

    kind: Literal["exact", "copies"]  # they show that the objective is deterministic; or they tell nothing
    count: int  # the trials that repeat an earlier one, with the same result
    among: int

    @property
    def are_many(self) -> bool:
        return self.count >= MANY_DUPLICATES * self.among


def findings(found: Candidates, inputs: Inputs) -> Iterator[Finding]:
    subject, designs, noisy = inputs.subject, found.designs, found.noisy
    if noisy and noisy.source:
        quiet, loud = np.quantile(noisy.sd, [0.1, 0.9])
        yield Noise(
            kind=noisy.source,
            sd=typical_sd(found),
            quiet=quiet,
            loud=loud,
            repeated=(designs.count > 1).sum(),
            folds=len(subject.folds),
            seeds=designs.by_seed.cost.shape[1] if designs.by_seed else 0,
        )
        best = _recommended(found, noisy.source, subject.sign)
        if race := found.race:
            yield race
            best = replace(best, kind="raced", repeats=race.calls, observed=race.mean, spread=race.sd)
        yield best
    if noisy or (len(found.tied) > 1 and subject.by_trial):
        repeat, times = to_repeat(found)
        shared = traits(found, subject)
        yield Ties(
            kind="noise" if noisy else "exact",
            variables=tuple(trait.variable for trait in shared),
            others=len(found.tied) - 1,
            among=designs.is_feasible.sum(),
            is_partial=not designs.is_whole or bool(noisy and len(noisy.designs) < len(designs.cost)),
            traits=shared,
            cheapest=cheapest(found, subject),
            repeat=repeat,
            times=times,
            identical=identical(found) if noisy else 0,
            lead=negligible_lead(found),
        )
    if baseline := against_baseline(found, subject.sign):
        yield baseline
    if (
        subject.by_trial
        and designs.is_whole
        and designs.repeated
        and len(designs.tests.cost) == len(designs.cost)
    ):
        among = sum(facts.evaluations for facts in inputs.summaries.facts)
        yield Duplicates(kind="exact" if designs.is_exact else "copies", count=designs.repeated, among=among)


def _recommended(found: Candidates, source: Source, sign: float) -> Recommended:
    designs, design = found.designs, found.recommended
    run, trial = named(found, design)
    return Recommended(
        kind="steadier" if found.reason == "steadier" else "design" if source == "repeats" else "trial",
        x=tuple(None if np.isnan(value) else value for value in designs.x[design].tolist()),
        run=run,
        trial=trial,
        repeats=designs.count[design],
        observed=sign * designs.cost[design],
        spread=designs.spread[design] if designs.count[design] > 1 else None,
        designs=len(designs.cost),
        source=source,
        is_best_mean=bool(designs.cost[design] <= designs.cost[designs.is_feasible].min()),
        fluke=_fluke(found, sign),
        **fresh(found, design, sign),
    )


def _fluke(found: Candidates, sign: float) -> BestSeen | None:
    """The best single result, if another design is recommended, or a fresh run would rarely match it."""
    designs, noisy, tests = found.designs, found.noisy, found.designs.tests
    assert noisy
    row = int(np.where(tests.is_feasible, tests.cost, np.inf).argmin())
    design = int(designs.design_of[row])
    is_own = (tests.cost[designs.design_of == found.recommended] == tests.cost[row]).any()
    if is_own and (designs.count[design] > 1 or tests.cost[row] >= noisy.low[noisy.place(found.recommended)]):
        return None
    return BestSeen(
        int(tests.run[row]),
        int(tests.trial[row]),
        sign * tests.cost[row],
        designs.count[design],
        sign * designs.cost[design],
    )
