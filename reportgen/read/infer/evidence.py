"""Writes down what each column was read as, and who or what said so."""

from collections.abc import Iterable

from reportgen.core.reading import Evidence, LogColumn, Role
from reportgen.read import names
from reportgen.read.infer.reading import Roles
from reportgen.read.infer.settings import Columns
from reportgen.read.logs import Log
from reportgen.read.parsing.table import Table


def table_columns(table: Table, roles: Roles, columns: Columns) -> list[LogColumn]:
    stated = table.stated
    told = {
        *roles.told, *stated.fitness, *stated.objectives, *stated.settings, *stated.results,
        *stated.constraints, stated.order,
    }  # fmt: skip
    repeats = [name for name in roles.rest if names.key(name) in names.REPEAT]
    holders: dict[Role, Iterable[str | None]] = {  # a later role overrules an earlier one
        "repeat": [roles.run, *repeats, *roles.repeats],
        "order": [roles.generation, roles.evaluations, roles.trial, roles.time],
        "constraint": [*roles.constraints, roles.violation, roles.feasible],
        "result": columns.results,
        "setting": columns.variables,
        "context": [*columns.contexts, roles.algorithm, roles.problem, *roles.instances],
        "fitness": roles.objectives or [roles.fitness],
    }
    role_of = {name: role for role, held in holders.items() for name in held}

    def evidence(name: str) -> Evidence:
        return "stated" if name in told else "guessed" if name in columns.guessed else "evident"

    kept = (name for name in table.columns if name not in roles.ignored)
    return [LogColumn(name, role_of.get(name, "note"), evidence(name)) for name in kept]


def stated_columns(log: Log) -> list[LogColumn]:
    """Of a source whose layout is fixed."""
    holders: dict[Role, Iterable[str]] = {
        "fitness": log.objectives or [log.fitness_name],
        "setting": log.names,
        "result": [name for name in log.result_names if name not in log.names],
        "repeat": log.repeats,
        "constraint": dict.fromkeys(name for trace in log.traces for name in trace.constraints),
    }
    return [LogColumn(name, role, "stated") for role, held in holders.items() for name in held]
