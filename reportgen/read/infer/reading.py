"""The columns that give a table its structure, before the rest are sorted into settings and results."""

from collections.abc import Sequence
from dataclasses import dataclass

from reportgen.read.phrases import quoted, shortlist
from reportgen.read.tools.base import Failures


@dataclass(frozen=True)
class Roles:
    fitness: str
    run: str | None = None
    generation: str | None = None
    evaluations: str | None = None
    trial: str | None = None  # gives the order of rows, but is not a count of evaluations
    time: str | None = None  # gives the order where nothing else does
    algorithm: str | None = None
    problem: str | None = None
    instances: Sequence[str] = ()
    constraints: Sequence[str] = ()
    violation: str | None = None
    feasible: str | None = None
    failures: Failures | None = None
    named: Sequence[str] = ()  # variables that the user named
    rest: Sequence[str] = ()  # columns that may be variables
    results: Sequence[str] = ()  # that the user or the tool named
    contexts: Sequence[str] = ()  # that the user named
    ordered: Sequence[str] = ()  # the columns that --permutation names
    naming: Sequence[str] = ()  # columns that may name the trials, the likeliest first
    empty: Sequence[str] = ()
    objectives: Sequence[str] = ()  # a column for each of several, or one of lists
    told: Sequence[str] = ()  # all that the user gave a role
    ignored: Sequence[str] = ()
    repeats: Sequence[str] = ()  # columns that tell repeats apart
    folds: Sequence[str] = ()  # results whose mean is the fitness
    cost: str | None = None  # that the user named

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
        if self.repeats:
            parts.append(
                f"{quoted(self.repeats)} {'tell' if len(self.repeats) > 1 else 'tells'} repeats apart"
            )
        is_plural = has_several and len(self.objectives) > 1
        if has_several:
            parts.insert(0, f"{quoted(self.objectives)} {'give' if is_plural else 'gives'} the objectives")
        return f"{'Columns' if is_plural else 'Column'} {shortlist(parts)}."
