"""Picks a table's variables from the columns that have no other role, and reads their values."""

import re
from collections.abc import Sequence

import numpy as np

from reportgen.core.arrays import Floats
from reportgen.core.errors import InputError
from reportgen.core.read_options import ReadOptions
from reportgen.read import names
from reportgen.read.infer import meanings
from reportgen.read.infer.objective_columns import leading_values
from reportgen.read.infer.order_columns import check_lengths, side_by_side
from reportgen.read.infer.roles import Roles
from reportgen.read.infer.timeline import RunRows, row_at
from reportgen.read.limits import MAX_CHOICES, check_variables
from reportgen.read.logs import NotALogError
from reportgen.read.parsing.columns import Column, ListColumn, Rows
from reportgen.read.parsing.table import Table
from reportgen.read.phrases import HOW_TO_RECORD, quoted, shortlist, were
from reportgen.read.tools import lookup

_DATE_OR_TIME = re.compile(r"\d{1,4}[-/.]\d{1,2}[-/.]\d{2,4}(?![\d,.])|\d:\d\d")
_DRESSED_NUMBER = re.compile(r"[^\w\s]{0,2}\s?[-+]?[\d.,' ]*\d([eE][-+]?\d+)?\s?[^\d]{0,6}")
_CONSTRAINT = "as a constraint of unknown sign; --constraints uses those that are met at or below 0"
_ENOUGH_ROWS = 20  # fewer can rise or stand still by chance


def choose_variables(table: Table, roles: Roles, runs: Sequence[RunRows], notes: list[str]) -> list[str]:
    if roles.named:
        return list(dict.fromkeys([*roles.ordered, *roles.named]))
    present = [name for name in roles.rest if any(table.columns[name].filled(run.rows).any() for run in runs)]
    if table.stated.settings:
        chosen = [name for name in present if name in table.stated.settings]
    else:
        places = side_by_side(table, present)
        reasons = {name: None if name in places else _why_not(table, roles, runs, name) for name in present}
        _doubt_lettered(reasons)
        reasons.update(dict.fromkeys(places))
        chosen = [name for name in present if not reasons[name]]
        for reason in dict.fromkeys(filter(None, reasons.values())):
            left = [name for name in present if reasons[name] == reason]
            subject = "Column" if len(left) == 1 else "Columns"
            each = "" if len(left) == 1 else ", each"
            notes.append(f"{subject} {quoted(left)} {were(len(left))} left out{each} {reason}.")
    if roles.ordered:
        return [*roles.ordered, *chosen]
    if not chosen:
        raise NotALogError(
            f"{table.source} holds fitness but no positions, so there are no variables to explain. "
            f"{HOW_TO_RECORD} If it does hold them, name their columns with --variables."
        )
    return sorted(chosen, key=int) if all(name.isdecimal() for name in chosen) else chosen


def _why_not(table: Table, roles: Roles, runs: Sequence[RunRows], name: str) -> str | None:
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
    if names.TIME.fullmatch(key) or (column.words and _DATE_OR_TIME.search(column.words[0])):
        return "as a time"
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
        return "as a result or a remark rather than a variable"
    if column.words:
        return _why_not_words(table, column, runs, name)
    by_name = None if whole else meanings.why_a_result(name, table.columns)
    return by_name or _why_not_numbers(table, roles, column, runs)


def _why_not_words(table: Table, column: Column, runs: Sequence[RunRows], name: str) -> str | None:
    if not np.isnan(column.numbers).all() or _dressed(column):
        return None  # refused later, with the place
    if 2 < table.rows == len(column.words):
        return "as free text"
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
        return "as a setting that never changes within a run" if differs else None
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


def _dressed(column: Column) -> bool:
    """Numbers with a unit, a currency or the wrong decimal mark, which must not pass for labels."""
    words = column.words[:200]
    dressed = sum(bool(_DRESSED_NUMBER.fullmatch(word)) for word in words) > len(words) / 2
    return dressed and (len(words) > 8 or any(re.search(r"\d[.,]\d", word) for word in words))


class Positions:
    """Reads the chosen columns of one pair into matrices."""

    def __init__(
        self, table: Table, chosen: Sequence[str], rows: Rows, options: ReadOptions, ordered: Sequence[str]
    ) -> None:
        self.table, self.chosen, self.ordered = table, chosen, ordered
        self.lists: dict[str, list[str]] = {}
        self.columns: dict[str, str] = {}
        self.widths: dict[str, int] = {}
        self.choices: dict[str, tuple[str, ...]] = {}
        self.codes: dict[str, Floats] = {}
        titles: list[str] = []
        kept = table.stated.kept_marker
        shift = 1 if "0" in chosen and all(name.isdecimal() for name in chosen) else 0
        as_labels = {lookup.matching(name, chosen) for name in options.choices} | set(ordered)
        for name in chosen:
            column = table.columns[name]
            title = (
                f"x{int(name) + shift}"
                if name.isdecimal() and f"x{name}" not in chosen
                else name
                if kept and kept.match(name)
                else lookup.variable_name(name)
            )
            if isinstance(column, ListColumn):
                self.widths[name] = width = self._width(name, column, rows)
                check_variables(table.source, width)
                stem = "x" if len(chosen) == 1 else title
                self.lists[name] = [f"{stem}{number}" for number in range(1, width + 1)]
                titles += self.lists[name]
                self.choices |= dict.fromkeys(self.lists[name] if column.words else (), column.words)
                continue
            self.columns[title] = name
            titles.append(title)
            if (column.codes[rows] >= 0).any():
                self._label(name, title, column, rows, name in as_labels)
        check_variables(table.source, len(titles))
        if twice := sorted({title for title in titles if titles.count(title) > 1}):
            raise InputError(f"{table.source} has two variables named {quoted(twice)}. Rename one of them.")
        self.names = tuple(titles)
        self.notes = [f"The {'variable is' if len(titles) == 1 else 'variables are'} {shortlist(titles)}."]
        if shift:
            self.notes.append("The columns are numbered from 0, so x1 is column 0.")

    def titles_of(self, columns: Sequence[str]) -> tuple[str, ...]:
        single = {name: [title] for title, name in self.columns.items()}
        return tuple(title for name in columns for title in (single | self.lists)[name])

    def matrix(self, rows: Rows) -> Floats:
        blocks = []
        for name in self.chosen:
            column = self.table.columns[name]
            if isinstance(column, ListColumn):
                blocks.append(column.matrix(rows, self.widths[name]))
            else:
                blocks.append(self.codes.get(name, column.numbers)[rows][:, None])
        # A lone block may be a view of a list column, which saves a copy of the largest array.
        return np.require(blocks[0], requirements=["C", "W"]) if len(blocks) == 1 else np.hstack(blocks)

    def _width(self, name: str, column: ListColumn, rows: Rows) -> int:
        lengths = column.lengths(rows)
        width = int(lengths.max())
        if (wrong := (lengths != width) & (lengths > 0)).any():
            check_lengths(self.table, name, column, rows, name in self.ordered)
            raise InputError(
                f"{self.table.place(row_at(rows, wrong.argmax()), name)} has length {lengths[wrong][0]}, but "
                f"others have {width}. Every solution needs the same variables; save bit strings as text, so "
                "that they keep their leading zeros."
            )
        return width

    def _label(self, name: str, title: str, column: Column, rows: Rows, asked: bool) -> None:
        codes, labels = column.labelled()
        used = np.unique(codes[rows])
        amounts = int((used >= len(column.words)).sum())
        # A tool's setting may well choose among both words and numbers.
        mixed = name in self.table.stated.settings and amounts <= 12
        if not asked and ((amounts and not mixed) or _dressed(column)):
            row = row_at(rows, (column.codes[rows] >= 0).argmax())
            raise InputError(
                f"{self.table.place(row, name)} holds {column.text(row)!r}, which is not a plain number. "
                "Correct it, or give --decimal; if the values are labels, name the column with --choices."
            )
        self.choices[title] = tuple(labels)
        self.codes[name] = np.where(codes >= 0, codes, np.nan)
