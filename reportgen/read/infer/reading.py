"""The record of which column of a table is what."""

from dataclasses import dataclass, field

from reportgen.read.phrases import quoted, shortlist
from reportgen.read.tools.base import Failures


@dataclass
class Roles:
    fitness: str
    run: str | None = None
    generation: str | None = None
    evaluations: str | None = None
    trial: str | None = None  # gives the order of rows, but is not a count of evaluations
    time: str | None = None  # gives the order where nothing else does
    algorithm: str | None = None
    problem: str | None = None
    instances: list[str] = field(default_factory=list)
    constraints: list[str] = field(default_factory=list)
    violation: str | None = None
    feasible: str | None = None
    failures: Failures | None = None
    named: list[str] = field(default_factory=list)  # variables that the user named
    rest: list[str] = field(default_factory=list)  # columns that may be variables
    results: list[str] = field(default_factory=list)  # that the user or the tool named
    contexts: list[str] = field(default_factory=list)  # that the user named
    ordered: list[str] = field(default_factory=list)  # the columns that --permutation names
    naming: list[str] = field(default_factory=list)  # columns that may name the trials, the likeliest first
    empty: list[str] = field(default_factory=list)
    objectives: list[str] = field(default_factory=list)  # a column for each of several, or one of lists

    def sentence(self, has_several: bool) -> str:
        roles = {
            "the fitness": None if has_several else self.fitness,
            "the run": self.run,
            "the generation": self.generation,
            "the count of evaluations": self.evaluations,
            "the order of the trials": self.trial,
            "the algorithm": self.algorithm,
            "the problem": self.problem,
            "whether a solution is feasible": self.feasible,
            "whether it finished": self.failures.column if self.failures else None,
        }
        parts = [f"{quoted([name])} gives {role}" for role, name in roles.items() if name]
        is_plural = has_several and len(self.objectives) > 1
        if has_several:
            parts.insert(0, f"{quoted(self.objectives)} {'give' if is_plural else 'gives'} the objectives")
        return f"{'Columns' if is_plural else 'Column'} {shortlist(parts)}."
