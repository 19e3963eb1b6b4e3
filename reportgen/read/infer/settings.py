"""Sorts the columns that have no other role into settings, contexts and results, and leaves out the rest."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from reportgen.core.errors import InputError
from reportgen.core.questions import Part, Question, Reply
from reportgen.core.read_options import ReadOptions
from reportgen.numerics.sampling import is_constant
from reportgen.read import names
from reportgen.read.infer import meanings
from reportgen.read.infer.fitness import which_counts
from reportgen.read.infer.measured import Split, Weighing
from reportgen.read.infer.moments import EARLIEST_STAMP
from reportgen.read.infer.objective_columns import leading_values
from reportgen.read.infer.order_columns import side_by_side
from reportgen.read.infer.positions import is_dressed, stray_lists
from reportgen.read.infer.reading import Roles
from reportgen.read.infer.replicates import varying_between_repeats
from reportgen.read.infer.shapes import MOST_ROWS, Shape, agreement, shapes_of
from reportgen.read.infer.timeline import RunRows
from reportgen.read.limits import MAX_CHOICES
from reportgen.read.parsing.columns import Column, ListColumn
from reportgen.read.parsing.table import Table
from reportgen.read.phrases import quoted, were
from reportgen.read.tools import lookup

_DATE_OR_TIME = re.compile(r"\d{1,4}[-/.]\d{1,2}[-/.]\d{2,4}(?![\d,.])|\d:\d\d")
_CONSTRAINT = "as a constraint of unknown sign; --constraints uses those that are met at or below 0"
_AS_A_DATE, _AS_FREE_TEXT = "as a date", "as free text"
_AS_A_RESULT = "as a result or a remark rather than a variable"
_AS_FIXED = "as a setting that never changes within a run"
_MEASURED = (
    "as a time",
    _AS_A_RESULT,
    "as a statistic of a population",
    "as another objective",
    _CONSTRAINT,
)
_BOOKKEEPING = re.compile(r"(?i)(^|[\W_])(id|pid|timestamp|step|seed)$|^(rank_|split\d+_|std_.*_time)")
_MACHINE = re.compile(
    r"worker.*|pid|host.*|(gpu|job|node|thread)id|rank|parents?\d*|notes?|comments?|remarks?"
)
_FEW, _ALIKE, MAX_RESULTS = 12, 0.8, 40
_ENOUGH_ROWS = 20  # fewer can rise or stand still by chance


@dataclass(frozen=True)
class Columns:
    variables: list[str]
    results: list[str]
    contexts: Sequence[str]  # among the variables
    guessed: Sequence[str] = ()  # may be a setting or a result, but cannot change the answer


def sort_columns(
    table: Table, roles: Roles, runs: Sequence[RunRows], options: ReadOptions, notes: list[str]
) -> Columns:
    present = [name for name in roles.rest if any(table.columns[name].filled(run.rows).any() for run in runs)]
    guessed: Sequence[str] = ()
    if roles.named:
        chosen = list(roles.named)
        results = [name for name in present if _may_be_result(table, roles, runs, name)]
    elif table.stated.settings:
        chosen = [name for name in present if name in table.stated.settings and not _counts_rows(table, name)]
        results = [name for name in present if name in table.stated.fitness]
    else:
        chosen, results, guessed = _inferred(table, roles, runs, present, notes, bool(options.results))
    if options.data == "curve":
        chosen, results = [], [*chosen, *results]
    if all(name.isdecimal() for name in chosen) and not roles.named:
        chosen = sorted(chosen, key=int)
    contexts = roles.contexts or [
        name for name in chosen if not roles.named and _is_context(table, name, chosen)
    ]
    results = [
        name
        for name, column in table.columns.items()
        if (name in results or name in roles.results)
        and _is_measurement(column)
        and (options.results or (options.limits and name in roles.results) or not _BOOKKEEPING.search(name))
    ][:MAX_RESULTS]
    if roles.cost and roles.cost not in (*chosen, roles.fitness, *roles.objectives):
        if not _is_measurement(table.columns[roles.cost]):
            raise InputError(f'{table.source}: "{roles.cost}" holds no numbers. Give --cost an amount.')
        results = list(dict.fromkeys([*results, roles.cost]))
    results = [name for name in results if name not in roles.folds]
    if not (options.fitness or roles.objectives or table.stated.fitness):
        _check_own_merit(table, roles, results, present)
    if roles.named and (left := [name for name in present if name not in (*results, *roles.folds)]):
        notes.append(f"{quoted(left)} {were(len(left))} not among --variables, and left out.")
    if results:
        notes.append(f"{quoted(results)} {were(len(results))} kept as what else was measured.")
    if roles.folds:
        notes.append(f'The noise in "{roles.fitness}" is judged from {quoted(roles.folds)}.')
        results += roles.folds
    if contexts:
        notes.append(f"Nobody chooses {quoted(contexts)}, so settings are compared within each value.")
    return Columns(list(dict.fromkeys([*roles.ordered, *chosen, *contexts])), results, contexts, guessed)


def _inferred(
    table: Table, roles: Roles, runs: Sequence[RunRows], present: list[str], notes: list[str], is_told: bool
) -> tuple[list[str], list[str], Sequence[str]]:
    places = side_by_side(table, present)
    reasons = {name: None if name in places else _why_not(table, roles, runs, name) for name in present}
    _doubt_lettered(reasons)
    reasons.update(dict.fromkeys(places))
    free = [name for name in present if not reasons[name] and name not in places]
    if free and all(_stands_still(table.columns[name], runs) for name in free):
        # Each run then tries one design, and leaving out some of its settings would pool different ones.
        reasons |= {name: None for name in present if reasons[name] == _AS_FIXED}
    reasons |= dict.fromkeys(varying_between_repeats(table, roles, runs, free), _AS_A_RESULT)
    results = [name for name in present if reasons[name] in _MEASURED]
    chosen = [name for name in present if not reasons[name]]
    labels = [name for name in present if reasons[name] == _AS_FREE_TEXT and not roles.generation]
    is_labelled, labels = bool(labels), labels[:1] if table.rows <= MAX_CHOICES else []
    weighed = [] if is_told else [name for name in chosen if name not in places]
    lists = [column for name in chosen if isinstance(column := table.columns[name], ListColumn)]
    # A shorter list may only repeat the other columns.
    is_beside_others = is_labelled or any(own.lengths(runs[0].rows).max() > len(weighed) for own in lists)
    split = _weighed(table, roles, weighed, chosen, is_beside_others)
    reasons |= dict.fromkeys(split.results, _AS_A_RESULT)
    reasons |= stray_lists(table, [name for name in chosen if not reasons[name]], roles.fitness, runs)
    chosen, results = [name for name in chosen if not reasons[name]], [*results, *split.results]
    if not any(_varies(table.columns[name]) for name in chosen):
        chosen = [*labels, *chosen]  # each row is a variant with a name
    for reason in dict.fromkeys(filter(None, reasons.values())):
        left = [name for name in present if reasons[name] == reason and name not in chosen]
        if left := [n for n in left if n not in results or not _is_measurement(table.columns[n])]:
            subject, each = ("Column", "") if len(left) == 1 else ("Columns", ", each")
            notes.append(f"{subject} {quoted(left)} {were(len(left))} left out{each} {reason}.")
    return chosen, results, split.guessed


def _may_be_result(table: Table, roles: Roles, runs: Sequence[RunRows], name: str) -> bool:
    """Beside the settings that the user named, any amount that varies, so that it can be limited."""
    column, reason = table.columns[name], _why_not_by_name(table, roles, runs, name)
    if reason or not isinstance(column, Column) or name in table.stated.settings:
        return reason in _MEASURED
    return _varies(column) and names.key(name) not in names.REPEAT


def _check_own_merit(table: Table, roles: Roles, results: Sequence[str], present: Sequence[str]) -> None:
    """A fitness that was picked for a measure's name may have lost to the author's own figure of merit."""
    fitness = table.columns[roles.fitness]
    is_plain = names.is_known(roles.fitness) or meanings.sums_up(roles.fitness) or bool(roles.generation)
    is_plain |= meanings.is_held_out(roles.fitness)
    if is_plain or isinstance(fitness, ListColumn) or (own := Shape.of(fitness)).order:
        return
    shapes = shapes_of(table, (name for name in results if not meanings.is_familiar(name)))
    if rivals := [n for n, s in shapes.items() if s.is_varied and abs(agreement(s, own)) < _ALIKE]:
        raise which_counts(table, [roles.fitness, *rivals], present)


def _stands_still(column: Column | ListColumn, runs: Sequence[RunRows]) -> bool:
    """A list that never changes within a run."""
    return isinstance(column, ListColumn) and all(
        not np.ptp(lengths := column.lengths(run.rows)) and is_constant(column.matrix(run.rows, lengths[0]))
        for run in runs
        if column.filled(run.rows).any()
    )


def _varies(column: Column | ListColumn) -> bool:
    return isinstance(column, ListColumn) or len(Shape.of(column).levels) > 1


def _weighed(table: Table, roles: Roles, titles: list[str], chosen: list[str], is_labelled: bool) -> Split:
    shapes = shapes_of(table, titles)
    if not shapes:
        return Split([])
    fitness = leading_values(table, roles.fitness)[:MOST_ROWS]
    clock = table.scalar(roles.generation).numbers[:MOST_ROWS] if roles.generation else np.zeros(2)
    is_thin = bool((np.diff(clock) != 0).all()) and names.key(roles.fitness).startswith(
        ("best", "min", "max")
    )
    weighing = Weighing(
        shapes,
        Shape(np.where(np.isfinite(fitness), fitness, np.nan), False),
        roles.fitness,
        are_tied=bool(roles.objectives or roles.generation) and not any(s.is_chosen for s in shapes.values()),
        is_thin=is_thin,
        is_labelled=is_labelled,
        known=[name for name in roles.rest if name not in chosen and meanings.is_measure(name)],
    )
    split = weighing.split(list(table.columns))
    if doubted := split.doubted:
        results = tuple(name for name in split.results if name != doubted)
        settings = tuple(name for name in chosen if name not in (*results, doubted))
        replies = [
            Reply("It was measured", {"results": (*results, doubted)}),
            Reply("It was chosen", {"variables": tuple(name for name in chosen if name not in results)}),
        ]
        raise Question(
            f'{table.source}: "{doubted}" goes with "{roles.fitness}", and may be a setting or another '
            "result. Name the other results with --results, or all the settings with --variables.",
            f'Was "{doubted}" chosen before each trial, or measured in it?',
            replies if doubted in split.results else replies[::-1],
            [
                Part("fitness", (roles.fitness,), "evident"),
                Part("settings", settings, "evident"),
                Part("results", results, "evident"),
                Part("setting or result", (doubted,), "guessed"),
            ],
        )
    return split


def _is_measurement(column: Column | ListColumn) -> bool:
    return isinstance(column, Column) and bool(np.isfinite(column.numbers).any())


def _is_context(table: Table, name: str, chosen: Sequence[str]) -> bool:
    column = table.columns[name]
    is_named = names.key(name) in names.CONTEXT and name not in table.stated.settings
    return is_named and len(chosen) > 1 and isinstance(column, Column) and Shape.of(column).has_few_levels


def _counts_rows(table: Table, name: str) -> bool:
    column, key = table.columns[name], names.key(lookup.variable_name(name))
    is_named = key in names.RUN[0] | names.TRIAL | names.STEP or names.ROW_INDEX.fullmatch(key)
    return bool(is_named) and isinstance(column, Column) and bool((np.diff(column.numbers) == 1).all())


def _recurs(column: Column) -> bool:
    """A few round values in no order, which no identifier or clock has."""
    shape = Shape.of(column)
    steps = np.diff(shape.known)
    is_cyclic = not shape.is_text and (steps == 1).sum() + (shape.known[1:] == shape.levels[:1]).sum() >= len(
        steps
    )
    return shape.is_chosen and len(shape.levels) <= _FEW and shape.is_even and not is_cyclic


def _is_in_stretches(column: Column | ListColumn) -> bool:
    if isinstance(column, ListColumn) or not column.words:
        return False
    return 10 * int(np.count_nonzero(np.diff(column.codes))) < len(column.codes)


def _why_not(table: Table, roles: Roles, runs: Sequence[RunRows], name: str) -> str | None:
    column, key = table.columns[name], names.key(name)
    if key in names.REPEAT:
        return "as telling repeats apart"
    if key in names.PHASE and (roles.generation or roles.trial) and _is_in_stretches(column):
        return "as a phase of the search"
    reason = _why_not_by_name(table, roles, runs, name)
    if isinstance(column, ListColumn) or names.NUMBERED.fullmatch(key):
        return reason
    # Names are the weakest sign. In a population, though, the members' numbers and parents recur as well.
    is_weak = not roles.generation and reason != _AS_A_DATE and not _MACHINE.fullmatch(key)
    is_short = (
        table.rows < _ENOUGH_ROWS and reason == "as an identifier" and not names.IDENTIFIER.fullmatch(key)
    )
    is_setting = _recurs(column) or (is_short and len(Shape.of(column).levels) < table.rows)
    if reason and not (is_weak and is_setting and not meanings.is_outcome(name)):
        return reason
    if column.words:
        return _why_not_words(table, column, runs, name)
    return _why_not_numbers(table, roles, column, runs)


def _why_not_by_name(table: Table, roles: Roles, runs: Sequence[RunRows], name: str) -> str | None:
    column, key = table.columns[name], names.key(name)
    if names.CONSTRAINT.fullmatch(key):
        return "as a constraint" if roles.constraints or roles.violation or roles.feasible else _CONSTRAINT
    if isinstance(column, ListColumn):
        others = any(
            names.key(other) in names.POSITION and isinstance(table.columns[other], ListColumn)
            for other in roles.rest
        )
        return "as a list other than the solution" if others and key not in names.POSITION else None
    if names.NUMBERED.fullmatch(key):
        return None
    if column.words and _DATE_OR_TIME.search(column.words[0]):
        return _AS_A_DATE
    if names.TIME.fullmatch(key):
        return _AS_A_DATE if column.numbers[0] >= EARLIEST_STAMP else "as a time"
    if key.startswith("unnamed") and column.words and name == next(iter(table.columns)):
        return None  # an index of labels
    if key.startswith("unnamed") and key not in ("unnamed0", "unnamedindex"):
        return "as having no name"
    counters = (names.MEMBER, names.EVALUATIONS, names.GENERATION, *names.RUN)
    whole = bool(column.words) or bool(
        (np.nan_to_num(column.numbers[runs[0].rows], posinf=0, neginf=0) % 1 == 0).all()
    )
    if whole and (
        names.IDENTIFIER.fullmatch(key)
        or name == "#"
        or (key not in names.MAYBE_VARIABLES and any(key in group for group in counters))
        or re.search(r"(?i:[\W_](id|idx|index|uuid))$|[a-z]I[dD]$", name)
    ):
        return "as an identifier"
    outcome = any(key in group for group in names.FITNESS) and key != "f"
    outcome &= not (table.stated.fitness and key in names.ALSO_SETTINGS)
    sibling = names.OBJECTIVE.fullmatch(key) and names.OBJECTIVE.fullmatch(names.key(roles.fitness))
    if outcome or sibling or names.STATISTIC.fullmatch(key):
        return _AS_A_RESULT
    return None if whole else meanings.why_a_result(name, table.columns)


def _why_not_words(table: Table, column: Column, runs: Sequence[RunRows], name: str) -> str | None:
    if not np.isnan(column.numbers).all() or is_dressed(column):
        return None  # refused later, with the place
    if 2 < table.rows == len(column.words):
        return _AS_FREE_TEXT
    if MAX_CHOICES < len(column.words) <= table.rows / 2:
        raise InputError(
            f'{table.source}: column "{name}" has {len(column.words):,} labels, and a choice may have at '
            f"most {MAX_CHOICES} values. Group them, or leave the column out with --ignore."
        )
    if len(column.words) > MAX_CHOICES:
        return f"as free text, since a choice may have at most {MAX_CHOICES} values"
    if table.rows >= _ENOUGH_ROWS and all(np.ptp(column.codes[run.rows]) == 0 for run in runs):
        if len({column.codes[run.rows][0] for run in runs}) == 1:
            return "as a label that never changes"
        raise InputError(
            f'{table.source}: column "{name}" changes between runs but never within one, so the runs may not '
            "be comparable. Name it with --algorithm-column or --problem-column, or pool them with --ignore."
        )
    return None


def _why_not_numbers(table: Table, roles: Roles, column: Column, runs: Sequence[RunRows]) -> str | None:
    fitness = leading_values(table, roles.fitness)
    series = [(column.numbers[run.rows], fitness[run.rows]) for run in runs[:20]]
    if sum(len(values) for values, _ in series) < _ENOUGH_ROWS:
        return None
    if all((values == values[0]).all() for values, _ in series):
        differs = len({values[0] for values, _ in series}) > 1
        return _AS_FIXED if differs else None
    for echo in (np.positive, np.negative, np.fmin.accumulate, np.fmax.accumulate):
        if all(np.array_equal(values, echo(scores), equal_nan=True) for values, scores in series):
            return "as a copy of the fitness or of its best so far"
    with np.errstate(invalid="ignore"):
        steps = np.concatenate([np.diff(values) for values, _ in series])
        changes = np.concatenate([np.diff(scores) for _, scores in series])
    # In a log of improvements a true variable may well rise all the way.
    wandering = (changes > 0).any() and (changes < 0).any()
    if (steps == 1).all() or (wandering and (steps > 0).all()):
        return "as a counter or a clock, since it only rises"
    if roles.generation:
        generation = table.scalar(roles.generation).numbers
        within = np.concatenate([np.diff(generation[run.rows]) == 0 for run in runs[:20]])
        if within.sum() >= _ENOUGH_ROWS and (steps[within] == 1).all():
            return "as an identifier"
        if within.sum() >= _ENOUGH_ROWS and (steps[within] == 0).all():
            return "as a figure of the whole generation"
    return None


def _doubt_lettered(reasons: dict[str, str | None]) -> None:
    """Beside other variables g1 is a constraint and f1 an objective; alone they are genes and factors."""
    kept = {name: names.key(name) for name, reason in reasons.items() if not reason}
    letters = "gfch" if any(names.NUMBERED.fullmatch(key) for key in kept.values()) else "g"
    doubted = [name for name, key in kept.items() if re.fullmatch(rf"[{letters}]\d+", key)]
    if len(doubted) < len(kept):
        for name in doubted:
            reasons[name] = "as another objective" if kept[name].startswith("f") else _CONSTRAINT
