"""Drawing a study from a table, and explaining it."""

import hashlib
import os
import tempfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from zlib import crc32

import numpy as np
import optuna
import pandas as pd
from optuna.distributions import CategoricalDistribution, FloatDistribution, IntDistribution

from replay.tables import Space, Table
from reportgen.core.read_options import ReadOptions
from reportgen.read.sources import read_frame
from reportgen.topics.analysis import TopicResult, analyse
from reportgen.topics.subject import Subject
from reportgen.topics.topic import PairTopic

SAMPLERS = ("random", "tpe", "population")
SIZES = (30, 60, 120)
POPULATION = 10
IDLE_CHOICES = ("a", "b", "c")
CACHE = Path(tempfile.gettempdir()) / "reportgen-replay"


@dataclass(frozen=True, eq=False)
class Study:
    table: Table
    sampler: str
    seed: int
    rows: np.ndarray  # of the table, in the order of time
    fitness: np.ndarray  # one of each row's measurements
    idle: pd.DataFrame  # settings that the sampler chose, and that do nothing

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def best(self) -> float:
        """The lowest true cost of its designs."""
        return float(self.table.cost[self.rows].min())

    @property
    def settings(self) -> pd.DataFrame:
        return self.table.designs.iloc[self.rows].reset_index(drop=True).join(self.idle)

    def first(self, trials: int) -> "Study":
        return replace(self, rows=self.rows[:trials], fitness=self.fitness[:trials], idle=self.idle[:trials])

    def frame(self) -> pd.DataFrame:
        """The log that a user would have."""
        frame = self.settings.assign(**{self.table.fitness: self.fitness})
        frame.insert(0, "trial", np.arange(1, len(self) + 1))
        return frame


class _Search:
    """A study as it grows. A point holds the index of a choice or level, and otherwise the value itself."""

    def __init__(self, table: Table, space: Space | None, idle: int, generator: np.random.Generator) -> None:
        self.table, self.generator = table, generator
        outside = table.outside(space)
        self.allowed = outside == outside.min()
        self.untried = self.allowed.copy()
        self.rows, self.fitness, self.idle = [], [], []
        self.idle_names = [f"idle_{number + 1}" for number in range(idle)]
        kept = {name: np.unique(table.designs[name].to_numpy()[self.allowed]) for name in table.kinds}
        self.listed = {name: list(kept[name]) for name in kept if table.kinds[name] in ("choice", "levels")}
        self.listed |= {name: list(IDLE_CHOICES) for name in self.idle_names[1::2]}
        self.ranges = {}
        for name in (*table.kinds, *self.idle_names):
            kind = table.kinds.get(name, "choice" if name in self.listed else "idle")
            if kind == "choice":
                self.ranges[name] = CategoricalDistribution(range(len(self.listed[name])))
            elif kind == "levels":
                self.ranges[name] = IntDistribution(0, len(kept[name]) - 1)
            elif kind == "integer":
                self.ranges[name] = IntDistribution(int(kept[name][0]), int(kept[name][-1]))
            else:
                ends = (0, 1) if kind == "idle" else kept[name][[0, -1]]
                self.ranges[name] = FloatDistribution(*ends, log=kind == "log")

    def add(self, row: int, idle: dict, fitness: float | None = None) -> None:
        self.rows.append(row)
        self.idle.append(idle)
        self.fitness.append(self.generator.choice(self.table.repeats[row]) if fitness is None else fitness)
        self.untried[row] = False

    def open_rows(self) -> np.ndarray:
        return self.untried if self.untried.any() else self.allowed

    def add_at_random(self) -> None:
        idle = {
            name: str(self.generator.choice(IDLE_CHOICES)) if name in self.listed else self.generator.random()
            for name in self.idle_names
        }
        self.add(int(self.generator.choice(np.flatnonzero(self.open_rows()))), idle)

    def add_nearest(self, point: dict) -> None:
        """On a grid an optimiser may repeat itself. Among scattered rows it would find a new point."""
        values = {name: self.listed[name][at] if name in self.listed else at for name, at in point.items()}
        row = self.table.nearest(values, self.allowed if self.table.is_grid else self.open_rows())
        self.add(row, {name: values[name] for name in self.idle_names})

    def point(self, trial: int) -> dict:
        values = {name: self.table.designs[name].iat[self.rows[trial]] for name in self.table.kinds}
        values |= self.idle[trial]
        return {n: self.listed[n].index(v) if n in self.listed else float(v) for n, v in values.items()}

    def in_space(self) -> list[int]:
        return [trial for trial, row in enumerate(self.rows) if self.allowed[row]]


def _optuna(search: _Search, trials: int) -> None:
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    sampler = optuna.samplers.TPESampler(seed=int(search.generator.integers(2**31)))
    study = optuna.create_study(sampler=sampler)
    for trial in search.in_space():
        cost = search.table.sign * search.fitness[trial]
        point = search.point(trial)
        point |= {n: int(point[n]) for n, of in search.ranges.items() if isinstance(of, IntDistribution)}
        study.add_trial(optuna.trial.create_trial(params=point, distributions=search.ranges, value=cost))
    for _ in range(trials):
        asked = study.ask(search.ranges)
        search.add_nearest(asked.params)
        study.tell(asked, search.table.sign * search.fitness[-1])


def _mutated(value: float, among, generator: np.random.Generator) -> float:
    if isinstance(among, CategoricalDistribution):
        return int(generator.integers(len(among.choices)))
    if among.log:
        moved = value * (among.high / among.low) ** generator.normal(0, 0.25)
    else:
        moved = value + (among.high - among.low) * generator.normal(0, 0.25)
    if isinstance(among, IntDistribution):
        step = round(moved - value) or generator.choice([-1, 1])
        return int(np.clip(value + step, among.low, among.high))
    return float(np.clip(moved, among.low, among.high))


def _genetic(search: _Search, trials: int) -> None:
    """An elitist genetic algorithm: binary tournaments, uniform crossover, and about one mutation a child."""
    generator = search.generator
    for made in range(trials):
        if made % POPULATION == 0:
            ranked = sorted(search.in_space(), key=lambda trial: search.table.sign * search.fitness[trial])
            parents = [search.point(trial) for trial in ranked[:POPULATION]]
        if len(parents) < POPULATION:
            search.add_at_random()
            continue
        pair = generator.integers(POPULATION, size=(2, 2)).min(axis=1)
        child = {name: parents[generator.choice(pair)][name] for name in search.ranges}
        for name, among in search.ranges.items():
            if generator.random() < 1.5 / len(child):
                child[name] = _mutated(child[name], among, generator)
        search.add_nearest(child)


def _random(search: _Search, trials: int) -> None:
    for _ in range(trials):
        search.add_at_random()


@cache
def _digest(table: Table) -> bytes:
    code = b"".join((Path(__file__).parent / name).read_bytes() for name in ("studies.py", "tables.py"))
    data = table.designs.to_csv().encode() + np.concatenate(table.repeats).tobytes()
    return hashlib.sha256(code + data + optuna.__version__.encode()).digest()


def draw(
    table: Table,
    sampler: str,
    trials: int,
    seed: int,
    space: Space | None = None,
    after: Study | None = None,
    idle: int = 0,
) -> Study:
    """A study of `trials` trials, or the study `after` with that many more.

    New trials lie in `space`, or on the rows nearest to it if it holds none, and the sampler learns from the
    earlier trials that lie there. Random search repeats no row until it has tried them all. Idle settings
    are numbers and choices by turns.
    """
    done = len(after) if after else 0
    generator = np.random.default_rng([seed, done, crc32(f"{table.name} {sampler}".encode())])
    search = _Search(table, space, after.idle.shape[1] if after else idle, generator)
    for trial in range(done):
        search.add(int(after.rows[trial]), after.idle.iloc[trial].to_dict(), float(after.fitness[trial]))
    asked = (sampler, trials, seed, search.idle_names, search.rows, search.fitness, search.idle)
    key = hashlib.sha256(_digest(table) + search.allowed.tobytes() + repr(asked).encode())
    path = CACHE / f"{key.hexdigest()[:32]}.parquet"
    if path.exists():
        made = pd.read_parquet(path)
    else:
        {"random": _random, "tpe": _optuna, "population": _genetic}[sampler](search, trials)
        made = pd.DataFrame(search.idle, columns=search.idle_names)
        made = made.assign(row=search.rows, fitness=search.fitness)
        if sampler == "tpe":  # the others are as quick to draw again
            CACHE.mkdir(exist_ok=True)
            made.to_parquet(partial := path.with_suffix(f".{os.getpid()}"))
            partial.replace(path)
    return Study(
        table, sampler, seed, made["row"].to_numpy(), made["fitness"].to_numpy(), made[search.idle_names]
    )


def studies(
    tables: Iterable[Table],
    seeds: Iterable[int],
    samplers: Iterable[str] = SAMPLERS,
    sizes: Iterable[int] = SIZES,
    idle: int = 0,
) -> Iterator[Study]:
    """A study of each size that leaves a quarter of its table untried. Smaller ones start the largest."""
    for table in tables:
        fitting = [size for size in sizes if size <= 0.75 * len(table.designs)]
        for sampler in samplers:
            for seed in seeds if fitting else ():
                whole = draw(table, sampler, max(fitting), seed, idle=idle)
                yield from map(whole.first, fitting)


def subject(study: Study) -> Subject:
    """The study's log as reportgen reads it, told only the fitness, its direction and the settings."""
    table = study.table
    options = ReadOptions(table.maximise, fitness=table.fitness, variables=(*table.kinds, *study.idle))
    (read,) = read_frame(study.frame(), options)
    shared = {
        field: getattr(read, field) for field in vars(read).keys() & Subject.__dataclass_fields__.keys()
    }
    return Subject(
        count=1, length=read.runs[0].generations, has_populations=read.coverage == "full", **shared
    )


def explained(study: Study, *topics: PairTopic) -> dict[str, TopicResult]:
    """These topics and those that they need, by name. Each has `result`, `findings()` and `tables()`."""
    answers = {answer.topic.name: answer for answer in analyse(subject(study), topics)}
    if failed := [name for name, answer in answers.items() if answer.failed]:
        raise RuntimeError(f"{failed} failed on {study.table.name}, {study.sampler}, seed {study.seed}.")
    return answers
