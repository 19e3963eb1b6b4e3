"""How the pages refer to one pair's variables and values."""

import itertools
import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from reportgen.core.outputs import OutputLimit, with_unit
from reportgen.core.variables import read_label
from reportgen.core.words import LISTED, listing
from reportgen.numerics.resampling import MIN_RUNS
from reportgen.present import text
from reportgen.warehouse.connection import Row

MIN_RANGE = 3


@dataclass(frozen=True)
class Notation:
    pair: Row
    variables: list[Row]
    digits: tuple[int, ...]  # significant ones for each objective, the same on all the problem's pages
    optimum: float | None = None  # of a BBOB function, whose results are given as gaps to it
    least_gap: float = 0.0  # that its arithmetic can tell from none
    trial_names: Mapping[tuple[int, int], str] = field(default_factory=dict)  # by run and number

    @property
    def unit(self) -> str:
        return "trial" if self.pair["by_trial"] else "solution"

    @property
    def best_word(self) -> str:
        return "highest" if self.pair["maximise"] else "lowest"

    @property
    def shows_gap(self) -> bool:
        return self.optimum is not None

    @property
    def result_name(self) -> str:
        return "gap to the optimum" if self.shows_gap else str(self.pair["fitness_name"])

    def unit_of(self, output: str) -> str:
        """Of the fitness, an objective or a result; empty if none was given."""
        return str((self.pair.get("units") or {}).get(output, ""))

    def measured(self, output: str, printed: str) -> str:
        """A printed amount of that output, with its unit."""
        return printed if printed == "–" else with_unit(printed, self.unit_of(output))

    def gain(self, value: float, digits: int = 2) -> str:
        """A difference in fitness."""
        return self.measured(self.pair["fitness_name"], text.number(value, None, digits))

    def output_limit(self, constraint: str) -> OutputLimit | None:
        """What a constraint stands for, if it is a limit on an output."""
        stated = self.pair.get("limits") or ()
        return next((OutputLimit(**limit) for limit in stated if limit["name"] == constraint), None)

    def limited(self, constraint: str, printed: str) -> str:
        """A printed amount of a constraint, with its unit if it is a limit on an output."""
        return with_unit(printed, limit.unit if (limit := self.output_limit(constraint)) else None)

    def stated(self, value: float) -> str:
        """A number that the user gave."""
        return text.exact(value)

    def objective(self, index: int, value: float | None) -> str:
        """The one way in which pages print an objective's value, with its unit."""
        name = (self.pair.get("objectives") or [self.pair.get("fitness_name")])[index]
        return self.measured(name, self.bare(index, value))

    def bare(self, index: int, value: float | None) -> str:
        """Without the unit, for a column whose title has it. It never reads as better than it is."""
        maximise = (self.pair["maximised"] or [self.pair["maximise"]])[index]
        return "–" if value is None else text.no_better(value, maximise, None, self.digits[index])

    def fitness(self, value: float | None) -> str:
        return self.objective(0, value)

    def either_way(self, value: float) -> str:
        """A fitness of which it is not known whether higher or lower is better."""
        return self.gain(value, self.digits[0])

    def result(self, value: float | None) -> str:
        """A fitness as algorithms are compared by it, under the name `result_name`."""
        if self.optimum is None or value is None:
            return self.fitness(value)
        gap = value - self.optimum
        return "0" if gap <= self.least_gap else text.no_better(gap, False)

    def trial(self, run: int, number: int) -> str:
        """A generation's members share one number of evaluations, which so names none of them."""
        name = (
            f"trial {self.trial_names.get((run, number), number)}" if self.pair["by_trial"] else "a solution"
        )
        return name + (f" of run {run}" if self.pair["runs"] > 1 else "")

    def runs(self, count: int, starts: bool = False) -> str:
        """As in "7 of 10 runs"."""
        total = self.pair["runs"]
        every = {1: "the run", 2: "both runs"}.get(total, f"all {total:,} runs")
        said = every if count == total else f"{count:,} of {total:,} runs"
        return text.upper_first(said) if starts else said

    @property
    def is_bits(self) -> bool:
        return {variable["kind"] for variable in self.variables} == {"binary"}

    @property
    def is_numbered(self) -> bool:
        return all(variable["variable"] == f"x{variable['position']}" for variable in self.variables)

    @property
    def has_intervals(self) -> bool:
        return bool(self.pair["runs"] >= MIN_RUNS)

    @property
    def noun(self) -> str:
        return "bit" if self.is_bits and self.is_numbered else "variable"

    def labels(self, names: Sequence[str], in_ranges: bool = False) -> list[str]:
        """x1, x2, ... go by their numbers."""
        positions = {variable["variable"]: variable["position"] for variable in self.variables}
        if not self.is_numbered or not positions.keys() >= set(names):
            return list(names)
        numbers = [positions[name] for name in names]
        if not in_ranges and len(numbers) <= LISTED // 2:
            return [str(number) for number in numbers]
        labels = []
        for _, group in itertools.groupby(enumerate(sorted(numbers)), key=lambda entry: entry[1] - entry[0]):
            run = [str(number) for _, number in group]
            labels += [f"{run[0]}–{run[-1]}"] if len(run) >= MIN_RANGE else run
        return labels

    def names(self, names: Sequence[str], in_ranges: bool = False) -> str:
        """As in "variables 1, 2 and 6"."""
        return f"{self.nouns(len(names))} {listing(self.labels(names, in_ranges))}"

    def nouns(self, count: int) -> str:
        """What comes before a list of names. Without "the", a name would read as part of the phrase."""
        return f"{'' if self.is_numbered else 'the '}{self.noun}{'s' * (count != 1)}"

    def groups(self, groups: Sequence[Sequence[str]]) -> str:
        """As in "1–5 and 6–10", with brackets where a group is no plain range."""
        parts = [self.labels(group, in_ranges=True) for group in groups]
        if len(parts) == 1:
            return listing(parts[0])
        return listing((part[0] if len(part) == 1 else f"({', '.join(part)})" for part in parts), most=20)

    def variable(self, name: str) -> Row:
        return next(variable for variable in self.variables if variable["variable"] == name)

    def titled(self, name: str) -> str:
        unit = self.variable(name)["unit"]
        return f"{name} ({unit})" if unit else name

    def value(self, name: str, value: float | None, spread: float | None = None) -> str:
        variable = self.variable(name)
        if value is None:
            return "blank"
        if variable["choices"]:
            return str(variable["choices"][int(value)])
        return text.number(value, spread) if variable["kind"] == "real" else text.fixed(value, 0)

    def quantity(self, name: str, printed: str) -> str:
        return f"{printed} {self.variable(name)['unit'] or ''}".strip()

    def exact(self, name: str, value: float) -> str:
        """With every digit, for a value that was checked as it stands."""
        return text.exact(value) if self.variable(name)["kind"] == "real" else self.value(name, value)

    @property
    def varying(self) -> list[Row]:
        return [variable for variable in self.variables if not variable["constant"]]

    def plain(self, name: str, value: float | None) -> Any:
        """As a program would hold it."""
        variable = self.variable(name)
        if value is None or variable["kind"] == "real":
            return value
        if not variable["choices"]:
            return round(value)
        label = variable["choices"][int(value)]
        read = read_label(label)
        for stated in map(json.loads, variable["literals"] or ()):
            if stated in (label, read):
                return stated
        # As a number, the release 1.10 would be 1.1.
        is_release = any(re.fullmatch(r"\d+\.\d+0", choice) for choice in variable["choices"])
        return label if is_release and type(read) in (int, float) else read

    def solution(self, x: Sequence[float | None]) -> dict[str, Any]:
        """By name, without the variables that do not apply."""
        values = zip((variable["variable"] for variable in self.variables), x, strict=True)
        return {name: self.plain(name, value) for name, value in values if value is not None}
