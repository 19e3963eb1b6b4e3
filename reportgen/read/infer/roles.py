"""Decides which column is what, from the options, then what the tool states, then the columns' names."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from reportgen.core.errors import InputError
from reportgen.core.outputs import from_texts
from reportgen.core.read_options import ReadOptions
from reportgen.numerics.sampling import is_grid
from reportgen.read import names
from reportgen.read.infer import costs, feasibility, folds, moments
from reportgen.read.infer.fitness import choose_fitness, unnamed_fitness
from reportgen.read.infer.objective_columns import objective_columns
from reportgen.read.infer.reading import Roles
from reportgen.read.infer.shapes import MOST_ROWS, Shape, shapes_of
from reportgen.read.logs import NotALogError
from reportgen.read.orders import named_columns
from reportgen.read.parsing.columns import ListColumn
from reportgen.read.parsing.table import Table
from reportgen.read.phrases import quoted
from reportgen.read.tools import lookup
from reportgen.read.tools.base import Failures

_MOST_SWEPT = 6
_NAMED = ("fitness", "run", "generation", "evaluations", "violation", "algorithm_column", "problem_column")


def assign_roles(table: Table, options: ReadOptions, found_repeats: Sequence[str] = ()) -> Roles:
    titles = list(table.columns)

    def named(option: str, wanted: Iterable[str]) -> list[str]:
        return [lookup.find(name, titles, table.source, "--" + option.replace("_", "-")) for name in wanted]

    if (
        options.fitness
        and not any(map(names.is_known, titles))
        and not lookup.matching(options.fitness, titles)
    ):
        raise NotALogError(f"{table.source} has no column {options.fitness!r}. It has {quoted(titles)}.")
    given = {role: named(role, [name])[0] for role in _NAMED if (name := getattr(options, role))}
    variables = named("variables", [_heading(name, titles) for name in options.variables])
    constraints = named("constraints", options.constraints)
    objectives = objective_columns(table, options)
    # Beside a list of them all, our own exports repeat the first objective as the fitness.
    first = ["fitness"] if objectives == ["objectives"] and "fitness" in titles else objectives[:1]
    used = [*given.values(), *dict.fromkeys([*first, *objectives]), *dict.fromkeys(variables), *constraints]
    results, contexts = named("results", options.results), named("context", options.context)
    limited = (lookup.matching(limit.output, titles) for limit in from_texts(options.limits, ())[0])
    results = list(dict.fromkeys([*results, *(name for name in limited if name and name not in used)]))
    used += [*results, *(name for name in contexts if name not in variables)]
    beside = folds.side_by_side(table, options)
    repeats = [] if beside else list(dict.fromkeys(named("repeats", options.repeats)))
    used += [*repeats, *(name for name in beside if name not in results)]
    cost = named("cost", [options.cost])[0] if options.cost else None
    if cost and cost not in used and costs.is_measured(table, cost):
        results, used = [*results, cost], [*used, cost]
    ordered = named_columns(titles, table.source, options)
    used += [name for name in ordered if name not in variables]
    if twice := [name for name in used if used.count(name) > 1]:
        raise InputError(f'{table.source}: column "{twice[0]}" is given two roles. Give it one.')
    ignored = named("ignore", [_heading(name, titles) for name in options.ignore])
    free = _Free(table, [name for name in titles if name not in used and name not in ignored])
    repeats += free.take_all(found_repeats)
    averaged = folds.averaged_groups(table, [*free.names, *results])
    # A fold's score is no setting, and no rival to the mean.
    parts = free.take_stated({name for group in averaged.values() for name in group})
    fitness = first[0] if first else given.get("fitness") or _fitness(free)
    roles = Roles(
        fitness,
        objectives=objectives,
        ordered=ordered,
        naming=[name for key in names.TRIAL_NAME for name in free.names if names.key(name) == key],
        results=[*results, *parts, *free.take_stated(table.stated.results)],
        contexts=contexts,
        named=[name for name in dict.fromkeys(variables) if name not in ignored],
        constraints=constraints,
        told=used,
        ignored=ignored,
        repeats=repeats,
        folds=() if objectives else beside or averaged.get(fitness, ()),
        cost=cost,
    )
    roles = _with_limits(_with_pairs(_with_clocks(roles, free, given, options), free, given), free, given)
    optional = table.stated.optional
    return replace(
        roles,
        failures=_failures(free),
        time=roles.time or moments.time_column(table, free.names),
        rest=free.names,
        empty=[n for n in free.empty if n not in (*free.names, *optional) and not n.startswith("Unnamed")],
    )


def _with_clocks(roles: Roles, free: "_Free", given: Mapping[str, str], options: ReadOptions) -> Roles:
    """The columns that tell runs apart, and give the order within one."""
    table, stated, time = free.table, free.table.stated, None
    order = free.take_stated([stated.order] if stated.order else [])
    if order and (moments.time_column(table, order) or table.scalar(order[0]).words):
        time = order.pop()
    run = given.get("run") or free.take(names.RUN[0], flag="--run")
    if "run" not in given and run and _on_every_row(table, run):
        # An identifier of each row is no run, though it may count them.
        order, run = order or [run] * (not table.scalar(run).words), None
    generation = given.get("generation") or _generation(free, options)
    evaluations = given.get("evaluations") or free.take(names.EVALUATIONS, flag="--evaluations")
    trial = order[0] if order else free.take(names.TRIAL, flag="--evaluations", counting=True)
    if options.population and not trial and not generation and not evaluations:
        steps = [name for name in free.names if names.key(name) in names.STEP and name not in stated.settings]
        counting = (name for name in steps if _is_count(table, name) and _on_every_row(table, name))
        trial = next(iter(free.take_all(counting)), None)
    if not run and not order and trial and generation and _repeats(table, trial):
        run, trial = trial, None  # many people call a run a trial
    run = run or free.take(*names.RUN[1:], flag="--run", grouping=True)
    return replace(roles, run=run, generation=generation, evaluations=evaluations, trial=trial, time=time)


def _generation(free: "_Free", options: ReadOptions) -> str | None:
    table, tool = free.table, free.table.stated.tool
    if (named := free.take(names.GENERATION, flag="--generation", timing=True)) or options.population:
        return named
    if step := free.take(names.STEP, flag="--generation", counting=True, timing=True):
        # In a tool's table it may be the epochs for which a trial was trained.
        return step if not tool or _on_every_row(table, step) else None
    if tool or names.NUMBERED.fullmatch(next(iter(table.columns))):
        return None
    counting = (name for name in free.names[:2] if _counts_blocks(table, name, free.names))
    return next(iter(free.take_all(counting)), None)


def _with_pairs(roles: Roles, free: "_Free", given: Mapping[str, str]) -> Roles:
    """The columns that name the algorithm and the problem."""
    table, is_timed = free.table, roles.generation or roles.evaluations or roles.run

    def naming(role: str, sure: frozenset[str], likely: frozenset[str]) -> str | None:
        flag = f"--{role}-column"
        column = given.get(f"{role}_column") or free.take(sure, flag=flag)
        is_called = any(names.key(name) in likely for name in free.names)
        if not column and is_called and (is_timed or not _is_crossed(table, free.names)):
            return free.take(likely, flag=flag, grouping=True)
        return column

    algorithm, problem = naming("algorithm", *names.ALGORITHM), naming("problem", *names.PROBLEM)
    instances = free.take_all(
        name
        for name in free.names
        if names.key(name) in names.INSTANCE and name not in table.stated.settings and _in_blocks(table, name)
    )
    return replace(roles, algorithm=algorithm, problem=problem, instances=instances)


def _with_limits(roles: Roles, free: "_Free", given: Mapping[str, str]) -> Roles:
    if roles.constraints:
        return replace(roles, violation=given.get("violation"))
    if violation := given.get("violation") or free.take(names.VIOLATION, flag="--violation"):
        parts = free.take_all(feasibility.parts_of(free.table, violation, free.names))
        return replace(roles, violation=violation, constraints=parts)
    if constraints := free.take_stated(free.table.stated.constraints):
        return replace(roles, constraints=constraints)
    return replace(roles, feasible=free.take(names.FEASIBLE, flag="--violation"))


def _heading(name: str, titles: list[str]) -> str:
    """The page calls the column headed 3 x3, so the user may too."""
    return name[1:] if name not in titles and re.fullmatch(r"x\d+", name) and name[1:] in titles else name


class _Free:
    """The columns that have no role yet."""

    def __init__(self, table: Table, titles: list[str]) -> None:
        self.table = table
        self.names = [name for name in titles if table.columns[name].filled().any()]
        self.empty = [name for name in titles if name not in self.names]
        self.names += [name for name in self.empty if name in table.stated.settings]

    def take(
        self,
        *groups: frozenset[str],
        flag: str,
        counting: bool = False,
        grouping: bool = False,
        timing: bool = False,
    ) -> str | None:
        for group in groups:
            found = [name for name in self.names if names.key(name) in group]
            found = [name for name in found if name not in self.table.stated.settings]
            found = [name for name in found if not counting or _is_count(self.table, name)]
            found = [name for name in found if not grouping or _in_blocks(self.table, name)]
            found = [name for name in found if not timing or not _is_swept(self.table, name)]
            if len(found) > 1:
                raise InputError(
                    f"{self.table.source}: {quoted(found)} could each play the same part. Choose with {flag}."
                )
            if found:
                return self.take_all(found)[0]
        return None

    def take_stated(self, titles: Collection[str]) -> list[str]:
        """Those of a tool's columns that are filled, and that the user has not put to another use."""
        return self.take_all(name for name in self.names if name in titles)

    def take_all(self, titles: Iterable[str]) -> list[str]:
        taken = list(titles)
        self.names = [name for name in self.names if name not in taken]
        return taken


def _fitness(free: _Free) -> str:
    if found := choose_fitness(free.table, free.names):
        return free.take_all([found])[0]
    if blank := [
        name
        for name in free.empty
        if name in free.table.stated.fitness or any(names.key(name) in group for group in names.FITNESS)
    ]:
        if any(names.key(name) in names.STATE for name in free.names):
            free.empty.remove(blank[0])
            return blank[0]  # that column may say that every trial failed
        raise InputError(
            f'{free.table.source}: column "{blank[0]}" is empty. Give a log with finished evaluations.'
        )
    raise unnamed_fitness(free.table, free.names)


def _is_swept(table: Table, name: str) -> bool:
    """Tells a setting called "generations" or "epoch", such as 50, 100 or 200, from a count of them."""
    column = table.columns[name]
    if isinstance(column, ListColumn) or not (shape := Shape.of(column)).is_chosen or shape.is_text:
        return False
    others = shapes_of(table, table.columns.keys() - {name}).values()
    return len(shape.levels) <= _MOST_SWEPT and shape.levels[0] > 1 and any(o.is_chosen for o in others)


def _counts_blocks(table: Table, name: str, others: Sequence[str]) -> bool:
    """Whatever it is called, a count in equal blocks is the generation, unless it is a grid's outer loop."""
    column = table.columns[name]
    if isinstance(column, ListColumn) or column.numbers[0] not in (0, 1) or name in table.stated.settings:
        return False
    size = int((column.numbers[:MOST_ROWS] == column.numbers[0]).sum())
    if size < 4 or table.rows < 8 * size:
        return False
    step = column.numbers[size] - column.numbers[0]
    is_count = step >= 1 and np.array_equal(
        column.numbers, column.numbers[0] + step * (np.arange(table.rows) // size)
    )
    shapes = shapes_of(table, others).values()
    return bool(is_count) and sum(len(shape.levels) > 2 * size for shape in shapes) > 1


def _is_crossed(table: Table, titles: Sequence[str]) -> bool:
    """A method that was tried with each level of the other settings is a setting too."""
    planned = [shape.values for shape in shapes_of(table, titles).values() if shape.is_chosen]
    return len(planned) > 1 and is_grid(np.column_stack(planned))


def _on_every_row(table: Table, name: str) -> bool:
    column = table.columns[name]
    if isinstance(column, ListColumn) or table.rows < 3:
        return False
    start = slice(0, 1000)  # enough to clear nearly every real column of runs quickly
    return all(
        len(np.unique(codes := column.labelled(rows)[0])) == len(codes) for rows in (start, slice(None))
    )


def _is_count(table: Table, name: str) -> bool:
    """Tells a step that counts from a step that is a variable: a count is whole, and orderly or unique."""
    column = table.columns[name]
    if isinstance(column, ListColumn):
        return False
    numbers = column.numbers[np.isfinite(column.numbers)]
    if not len(numbers) or numbers.min() < 0 or (numbers != np.floor(numbers)).any():
        return False
    if names.key(name) not in names.MAYBE_VARIABLES or (np.diff(numbers) < 0).sum() <= len(numbers) / 5:
        return True
    return bool(len(np.unique(numbers)) == len(numbers) and np.ptp(numbers) < 2 * len(numbers))


def _failures(free: _Free) -> Failures | None:
    stated = free.table.stated.failures
    if stated and free.take_stated([stated.column]):
        return stated
    states = free.take_all(name for name in free.names if _is_state(free.table, name))
    return Failures(states[0], names.FAILED, names.UNFINISHED) if states else None


def _is_state(table: Table, name: str) -> bool:
    column = table.columns[name]
    if names.key(name) not in names.STATE or isinstance(column, ListColumn):
        return False
    known = names.FAILED | names.UNFINISHED | names.FINISHED
    return names.key(name) != "state" or any(names.state(word) in known for word in column.words)


def _repeats(table: Table, name: str) -> bool:
    numbers = table.scalar(name).numbers
    return bool((numbers[1:] == numbers[:-1]).sum() > len(numbers) / 2)


def _in_blocks(table: Table, name: str) -> bool:
    """Tells a method or a seed that labels runs from one that the optimiser varies from row to row."""
    column = table.columns[name]
    if isinstance(column, ListColumn):
        return False
    codes, labels = column.labelled()
    lengths = np.diff(np.flatnonzero(np.r_[True, codes[1:] != codes[:-1], True]))
    even = len(labels) * 5 <= table.rows and len(set(np.bincount(codes + 1)[1:].tolist())) == 1
    return bool(lengths.min() >= min(5, table.rows) or even)
