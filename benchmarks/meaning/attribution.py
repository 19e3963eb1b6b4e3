"""Does what is said to have mattered change only when it should?

Each case plants effects in some of a few settings, and gives a random design, a search's log or a study of
six runs. The table is then changed in ways whose consequences are known.
"""

import argparse
from collections import Counter, defaultdict
from dataclasses import dataclass, replace

import numpy as np

from reportgen.core.runs import Run
from reportgen.core.variables import Variable
from reportgen.topics.analysis import analyse
from reportgen.topics.attribution import credit, importance
from reportgen.topics.subject import Subject

KINDS = ("design", "log", "study")
POPULATION = 10
COMPUTED = (lambda f: 3 * np.sqrt(f - f.min()) + 1, lambda f: 100 - f, lambda f: np.log1p(f - f.min()))
TARGETS = {
    "shuffled fitness: nothing is named": 0.95,
    "negated and maximised: the same findings": 1,
    "other units: the same findings": 1,
    "settings reordered and renamed: the same findings": 1,
    "an idle setting is not named": 1,
    "a computed column is not named": 1,
    "beside it, no setting is taken for a result": 1,
    "rows or runs repeated: no more confidence": 1,
    "a design's rows shuffled: the same shares": 1,
}


@dataclass(frozen=True)
class Table:
    x: np.ndarray  # (runs, rows, settings)
    fitness: np.ndarray
    names: tuple[str, ...]
    maximise: bool = False

    def with_column(self, name, values):
        return replace(self, x=np.dstack([self.x, values]), names=(*self.names, name))

    def of_rows(self, rows):
        return replace(self, x=self.x[:, rows], fitness=self.fitness[:, rows])


def planted(kind, generator) -> Table:
    size = int(generator.integers(3, 7))
    weights = np.where(np.arange(size) < generator.integers(2, 4), generator.uniform(1, 4, size), 0)
    centre, noise = generator.uniform(0.1, 0.9, size), generator.choice([0, 0.01])

    def run():
        x, fitness = np.empty((0, size)), np.empty(0)
        for generation in range(8):
            new = generator.random((POPULATION, size))
            if generation and kind != "design":
                parents = x[generator.choice(np.argsort(fitness)[:5], POPULATION)]
                new = parents + generator.normal(0, 0.2 * 0.8**generation, new.shape)
            costs = (new - centre) ** 2 @ weights + noise * generator.normal(size=POPULATION)
            x, fitness = np.vstack([x, new]), np.append(fitness, costs)
        return x, fitness

    x, fitness = map(np.array, zip(*(run() for _ in range(6 if kind == "study" else 1)), strict=True))
    return Table(x, fitness, tuple("abcdef"[:size]))


@dataclass(frozen=True)
class Said:
    shares: dict  # of the settings that importance names
    earners: frozenset  # by credit, where the page rests on it
    results: frozenset
    verdicts: tuple
    width: float  # of all their intervals

    @property
    def named(self):
        return self.earners | set(self.shares)

    def agrees(self, other):
        words = [(set(s.shares), s.earners, s.results, s.verdicts) for s in (self, other)]
        return words[0] == words[1] and all(abs(self.shares[n] - other.shares[n]) < 0.01 for n in self.shares)


def said(table: Table) -> Said:
    count, rows, _ = table.x.shape
    generation = np.arange(rows) * 8 // rows
    runs = [Run(n, generation, table.x[n], table.fitness[n]) for n in range(count)]
    variables = tuple(map(Variable, table.names))
    subject = Subject(runs, count, 8, variables, table.maximise, by_trial=count == 1)
    topics = [importance.TOPIC, *[credit.TOPIC] * (count > 1)]
    found = {
        f.topic: f
        for answer in analyse(subject, topics)
        for f in answer.findings()
        if (f.from_threshold, f.threshold) == (0, 1)
    }
    mattered, earned = found["importance"], found.get("credit")
    intervals = [*mattered.shares, *([earned.recovered] if earned and earned.recovered else [])]
    return Said(
        {name: share.value for name, share in zip(mattered.variables, mattered.shares, strict=True)},
        frozenset((*earned.variables, *earned.contributors) if earned else ()),
        frozenset(found["likely_results"].variables if "likely_results" in found else ()),
        (mattered.kind, earned and earned.kind, "together" in found),
        sum(share.high - share.low for share in intervals if share.low is not None),
    )


def checks(kind: str, seed: int) -> dict[str, bool]:
    generator = np.random.default_rng([seed, KINDS.index(kind)])
    table = planted(kind, generator)
    plain, (runs, rows, size) = said(table), table.x.shape
    shuffled = generator.permutation(table.fitness.ravel()).reshape(runs, rows)
    scales, order = 10.0 ** generator.integers(-3, 4, size), generator.permutation(size)
    renamed = said(replace(table, x=table.x[..., order], names=tuple(table.names[j].upper() for j in order)))
    renamed = replace(
        renamed,
        shares={name.lower(): share for name, share in renamed.shares.items()},
        earners=frozenset(map(str.lower, renamed.earners)),
        results=frozenset(map(str.lower, renamed.results)),
    )
    computed = said(table.with_column("computed", COMPUTED[seed % 3](table.fitness)))
    twice = table.of_rows(np.repeat(np.arange(rows), 2))
    if kind == "study":
        twice = replace(twice, x=np.vstack([twice.x] * 2), fitness=np.vstack([twice.fitness] * 2))
    repeated = said(twice)
    outcomes = [
        not said(replace(table, fitness=shuffled)).named,
        plain.agrees(said(replace(table, fitness=-table.fitness, maximise=True))),
        plain.agrees(said(replace(table, x=(table.x + 3) * scales, fitness=1.8e3 * table.fitness + 32))),
        plain.agrees(renamed),
        "idle" not in said(table.with_column("idle", generator.random((runs, rows)))).named,
        "computed" not in computed.named,
        computed.results <= {"computed"},
        repeated.named <= plain.named and repeated.width >= 0.95 * plain.width,
        *([plain.agrees(said(table.of_rows(generator.permutation(rows))))] if kind == "design" else []),
    ]
    return dict(zip(TARGETS, outcomes, strict=False))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=30, help="cases of each kind")
    parser.add_argument("--seed", type=int, default=1000, help="the first; those below 1000 were tuned on")
    arguments = parser.parse_args()
    held = defaultdict(Counter)
    for kind in KINDS:
        for seed in range(arguments.seed, arguments.seed + arguments.count):
            for name, holds in checks(kind, seed).items():
                held[name][kind] += holds
    print(f"{f'Of {arguments.count} cases':52}", *(f"{word:>7}" for word in (*KINDS, "target")))
    for name, target in TARGETS.items():
        rates = (f"{held[name][k] / arguments.count:7.0%}" if k in held[name] else " " * 7 for k in KINDS)
        print(f"{name:52}", *rates, f"{target:7.0%}")


if __name__ == "__main__":
    main()
