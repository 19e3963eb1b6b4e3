"""How often a front is given a jump or a driver that it lacks, and how often one that it has is told."""

import argparse
import dataclasses
from collections.abc import Callable
from functools import partial

import numpy as np
from common import own_runs

from reportgen.core.goals import Goal
from reportgen.core.runs import Run
from reportgen.core.variables import Variable, numbered
from reportgen.topics.analysis import analyse
from reportgen.topics.finding import Finding
from reportgen.topics.fronts import front, rules
from reportgen.topics.subject import Subject

METAL = Variable("metal", "choice", choices=("aluminium", "copper"))
PAINT = Variable("paint", "choice", choices=("red", "green", "blue"))
ZDT3_GAPS = ((0.0830, 0.1822), (0.2578, 0.4093), (0.4539, 0.6184), (0.6525, 0.8233))


def table(x, values, variables, data="final_set", maximise=False) -> Subject:
    goals = tuple(Goal(f"f{n + 1}", maximise) for n in range(values.shape[1]))
    run = Run(0, np.arange(len(x)) // 10, x, values[:, 0], objectives=values)
    return Subject([run], 1, run.generations, variables, objectives=goals, data=data, by_trial=True)


def told(subject: Subject, topic, *names: str) -> list[Finding]:
    *_, answer = analyse(subject, [topic])
    return [finding for finding in answer.findings() if finding.topic in names]


def jumps(subject: Subject) -> list[Finding]:
    return told(subject, front.TOPIC, "jump")


def zdt(x, kind=1):
    first, g = x[:, 0], 1 + 9 * x[:, 1:].mean(axis=1)
    wave = first / g * np.sin(10 * np.pi * first) * (kind == 3)
    return np.column_stack([first, g * (1 - np.sqrt(first / g) - wave)])


def dtlz2(x, count=2):
    angles, ones = x[:, : count - 1] * np.pi / 2, np.ones((len(x), 1))
    sphere = np.hstack([ones, np.cumprod(np.cos(angles), axis=1)]) * np.hstack([np.sin(angles), ones])
    return (1 + ((x[:, count - 1 :] - 0.5) ** 2).sum(axis=1, keepdims=True)) * sphere


def sampled(function, seed: int, free: int = 1, rest: float = 0, sizes=(10, 300)) -> Subject:
    """Random points of the true front, with an idle choice and an idle real variable."""
    generator = np.random.default_rng(seed)
    count = round(np.exp(generator.uniform(*np.log(sizes))))
    x = np.column_stack([generator.uniform(size=(count, free)), np.full(count, rest)])
    idle = np.column_stack([generator.uniform(size=count), generator.integers(3, size=count)])
    variables = (*numbered(free + 1, "real", 0, 1), Variable("idle", "real", 0, 1), PAINT)
    return table(np.hstack([x, idle]), function(x), variables)


def scattered(function, seed: int) -> Subject:
    x = np.random.default_rng(seed).uniform(size=(100 + seed % 900, 3))
    return table(x, function(x), numbered(3, "real", 0, 1), "design")


def searched(function, seed: int, extra: tuple[Variable, ...] = ()) -> Subject:
    """One short run, as a log without its objective. The extra variables are idle."""
    variables = (*numbered(4, "real", 0, 1), *extra)
    subject = own_runs(
        lambda x: function(x[:, :4].astype(float)), variables, "nsga2", 1, 20 + seed % 40, 40, seed, 2
    )
    return dataclasses.replace(subject, objective=None)


def limited(limit: Callable[[np.ndarray], np.ndarray], seed: int) -> list[tuple[float, float]]:
    """Where a search of ZDT1 is said to meet or leave its limit: the first objective, and 1 or 0."""
    variables, generations = numbered(4, "real", 0, 1), 40 + 4 * (seed % 40)
    subject = own_runs(zdt, variables, "nsga2", 1, generations, 40, seed, 2, lambda x: limit(x)[:, None])
    found = jumps(dataclasses.replace(subject, objective=None))
    return [(f.after[0], c.after) for f in found for c in f.changes if c.kind == "limit"]


def meets_its_limit(seed: int) -> bool:
    """The limit binds from a first objective of 0.5 on."""
    found = limited(lambda x: x[:, 0] - 0.5 - 6 * x[:, 1], seed)
    return len(found) == 1 and 0.35 < found[0][0] < 0.65 and found[0][1] == 1


def two_metals(seed: int, gap: float) -> tuple[Subject, float]:
    """Copper takes over at a random place, and adds `gap` to the first objective."""
    generator = np.random.default_rng(seed)
    size, place = generator.uniform(size=generator.integers(30, 300)), generator.uniform(0.25, 0.75)
    is_copper = size > place
    x = np.column_stack([size, is_copper, generator.integers(3, size=len(size))])
    values = np.column_stack([size + gap * is_copper, (1 - size) ** 2])
    return table(x, values, (Variable("size", "real", 0, 1), METAL, PAINT)), place


def finds_copper(seed: int, gap: float) -> bool:
    subject, place = two_metals(seed, gap)
    return [(f.kind, f.variables, f.before[0] <= place <= f.after[0]) for f in jumps(subject)] == [
        ("gap" if gap else "switch", ("metal",), True)
    ]


def zdt3_gaps(subject: Subject) -> float:
    """The share of its four gaps that are told."""
    found = [f for f in jumps(subject) if f.kind == "gap"]
    return float(np.mean([any(f.before[0] < sum(gap) / 2 < f.after[0] for f in found) for gap in ZDT3_GAPS]))


def two_results(seed: int, is_shuffled: bool = False) -> Subject:
    """f1 rises with x1 and falls with x2, and f2 falls with x1 and is lowest in the middle of x3."""
    generator = np.random.default_rng(seed)
    count = int(generator.integers(40, 300))
    x = np.column_stack([generator.uniform(size=(count, 6)), generator.integers(3, size=count)])
    values = np.column_stack([x[:, 0] - 0.7 * x[:, 1], 3 * (x[:, 2] - 0.5) ** 2 - x[:, 0]])
    values += generator.normal(0, 0.05, values.shape)
    values = generator.permutation(values) if is_shuffled else values
    return table(x, values, (*numbered(6, "real", 0, 1), PAINT), "design")


def shuffled_surface(seed: int) -> Subject:
    """A small front of three or four objectives, whose variables are unrelated to it. Two have ties."""
    generator = np.random.default_rng(seed)
    values = generator.uniform(size=(generator.integers(15, 41), 3 + seed % 2))
    x = generator.uniform(size=(len(values), 5))
    x[:, :2] = x[:, :2].round()
    return table(x, values / np.linalg.norm(values, axis=1, keepdims=True), numbered(5, "real", 0, 1))


def tendencies(subject: Subject) -> dict[str, dict[str, str]]:
    found = told(subject, rules.TOPIC, "drivers")
    return {f.objective: dict(zip(f.variables, f.tendencies, strict=True)) for f in found}


PLANTED = {"f1": {"x1": "rises", "x2": "falls"}, "f2": {"x1": "falls", "x3": "varies"}}


def names_idle(subject: Subject, idle: set[str]) -> bool:
    answers = (
        answer for answer in analyse(subject, [rules.TOPIC]) if answer.topic in (front.TOPIC, rules.TOPIC)
    )
    found = (f for answer in answers for f in answer.findings() if f.topic in ("jump", "trend", "drivers"))
    return any(idle & set(f.variables) for f in found)


IDLE = (Variable("idle", "real", 0, 1), PAINT)
# Each gives, for a seed, how far the thing happened. The slow ones get a quarter of the seeds.
FALSE: dict[str, Callable[[int], float]] = {
    "a jump in 10 to 300 random points of ZDT1's front": lambda s: bool(jumps(sampled(zdt, s))),
    "likewise of DTLZ2's": lambda s: bool(jumps(sampled(dtlz2, s, 1, 0.5))),
    "likewise with three objectives": lambda s: bool(jumps(sampled(partial(dtlz2, count=3), s, 2, 0.5))),
    "a jump in a random design on ZDT1 or DTLZ2": lambda s: bool(jumps(scattered((zdt, dtlz2)[s % 2], s))),
    "a jump in a short search of them (slow)": lambda s: bool(jumps(searched((zdt, dtlz2)[s % 2], s))),
    "a change in a limit that never binds (slow)": lambda s: bool(
        limited(lambda x: x[:, 0] + x[:, 1] - 1.3, s)
    ),
    "in one that binds all along (slow)": lambda s: bool(limited(lambda x: 0.3 - x[:, 1], s)),
    "in one that only ends the front (slow)": lambda s: bool(limited(lambda x: x[:, 0] - 0.7, s)),
    "a driver of shuffled results": lambda s: bool(tendencies(two_results(s, True))),
    "likewise on a small front": lambda s: bool(tendencies(shuffled_surface(s))),
    "an idle variable in a design": lambda s: names_idle(two_results(s), {"x4", "x5", "x6", "paint"}),
    "an idle variable in a short search (slow)": lambda s: names_idle(
        searched((zdt, dtlz2, partial(zdt, kind=3))[s % 3], s, IDLE), {"idle", "paint"}
    ),
}
TRUE: dict[str, Callable[[int], float]] = {
    "ZDT3's gaps, in the front of 200 to 1,000 random points": lambda s: zdt3_gaps(
        sampled(partial(zdt, kind=3), s, sizes=(200, 1000))
    ),
    "ZDT3's gaps, in a short search (slow)": lambda s: zdt3_gaps(searched(partial(zdt, kind=3), s)),
    "a gap where a choice changes": lambda s: finds_copper(s, 1),
    "a change of choice without a gap": lambda s: finds_copper(s, 0),
    "where a limit starts to bind (slow)": meets_its_limit,
    "the planted drivers, and their directions": lambda s: tendencies(two_results(s)) == PLANTED,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", type=int, default=400)
    parser.add_argument(
        "--seed", type=int, default=10_000, help="the thresholds were set on those below 1,000"
    )
    arguments = parser.parse_args()
    for title, cases in (("Falsely told", FALSE), ("Rightly told", TRUE)):
        print(title)
        for name, case in cases.items():
            count = arguments.cases // (4 if "slow" in name else 1)
            share = np.mean([case(arguments.seed + n) for n in range(count)])
            print(f"  {share:6.1%} of {count}: {name}", flush=True)


if __name__ == "__main__":
    main()
