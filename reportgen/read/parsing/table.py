"""A table of typed columns that remembers where each row came from."""

import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reportgen.core.arrays import Bools, Floats
from reportgen.core.errors import InputError
from reportgen.core.read_options import ReadOptions
from reportgen.read import names
from reportgen.read.limits import check_size
from reportgen.read.logs import NotALogError
from reportgen.read.parsing.columns import CellError, Column, ColumnBuilder, ListColumn, Use, trimmed
from reportgen.read.parsing.dictionaries import DictionaryBuilder, holds_dictionaries, holds_settings
from reportgen.read.parsing.header import heading_number
from reportgen.read.parsing.margins import starts_with_units, summary_row
from reportgen.read.parsing.repeats import copies_of, with_none
from reportgen.read.phrases import quoted
from reportgen.read.tools import lookup
from reportgen.read.tools.base import Stated
from reportgen.read.tools.registry import stated_about

Batch = Sequence[pa.Array]
BATCH_ROWS = 1 << 16  # for sources that already have types
_TOP_ROWS = 30


@dataclass
class Table:
    source: str
    unit: str = "row"
    first: int = 1  # the line or row on which the data start
    rows: int = 0
    columns: dict[str, Column | ListColumn] = field(default_factory=dict)
    unparsed: list[int] = field(default_factory=list)  # lines that never reached a batch
    dropped: list[int] = field(
        default_factory=list
    )  # blank rows and headers, counted among the batches' rows
    headers: list[int] = field(default_factory=list)  # rows that follow a repeated header
    notes: list[str] = field(default_factory=list)
    stated: Stated = field(default_factory=Stated)  # a format that knows more may replace it after `fill`

    def place(self, row: int, column: str | None = None) -> str:
        for gap in self.dropped:
            row += gap <= row
        line = row + self.first
        for gap in self.unparsed:
            line += gap <= line
        return f"{self.source}, {self.unit} {line}" + (f', column "{column}"' if column else "")

    def scalar(self, name: str) -> Column:
        column = self.columns[name]
        if isinstance(column, ListColumn):
            raise InputError(
                f"{self.place(int(column.filled().argmax()), name)} holds several values where one is "
                "needed. Give each its own column, and name the one to use."
            )
        return column

    @property
    def titles(self) -> list[str]:
        return list(self.columns)

    def filled(self, title: str) -> Bools:
        return self.columns[title].filled()

    def numbers_in(self, title: str) -> Floats:
        """NaN where a cell holds anything else, or there is no such column."""
        column = self.columns.get(title)
        return column.numbers if isinstance(column, Column) else np.full(self.rows, np.nan)

    def texts_in(self, title: str) -> list[str | None]:
        codes, labels = self.scalar(title).labelled()
        return [labels[code] if code >= 0 else None for code in codes.tolist()]

    def set_numbers(self, title: str, numbers: Floats) -> None:
        self.columns[title] = Column(numbers, np.full(self.rows, -1))

    def read_words(self, number_in: Callable[[str], float]) -> None:
        for title, column in self.columns.items():
            if isinstance(column, Column):
                self.columns[title] = column.with_words_read(number_in)

    def drop(self, title: str) -> None:
        del self.columns[title]

    def keep_rows(self, kept: Bools) -> None:
        """Columns that only the other rows filled go too. Messages still name the file's own lines."""
        self.columns = {
            title: column.only(kept)
            for title, column in self.columns.items()
            if column.filled()[kept].any() or not column.filled().any()
        }
        places = np.delete(np.arange(self.rows + len(self.dropped)), self.dropped)
        self.dropped = sorted([*self.dropped, *places[~kept].tolist()])
        self.rows = int(kept.sum())
        self.headers = sorted({int(kept[:row].sum()) for row in self.headers} - {0, self.rows})

    def fill(
        self, header: Sequence[str], batches: Iterable[Batch], decimal: str, options: ReadOptions
    ) -> None:
        check_size(self.source, 0, len(header))
        titles = self._titles(header)
        self.stated = stated_about(titles)
        as_labels = {lookup.matching(name, titles) for name in (*options.choices, *options.ignore)}
        as_labels.update(self.stated.settings)
        uses = self._uses(titles, options)
        builders: list[ColumnBuilder | DictionaryBuilder] = [
            ColumnBuilder(title, decimal, title in as_labels, uses.get(title)) for title in titles
        ]
        # Beside settings that a tool has stated, a dictionary only repeats them.
        undecided = set() if self.stated.settings else {i for i, t in enumerate(titles) if t not in as_labels}
        for batch in batches:
            batch = self._without_filler(batch, header)
            for index in [index for index in undecided if batch[index].null_count < len(batch[index])]:
                undecided.remove(index)
                if holds_dictionaries(batch[index]):
                    builders[index] = DictionaryBuilder(
                        titles[index], self.rows, lambda key: self._uses([key], options).get(key)
                    )
            for builder, cells in zip(builders, batch, strict=True):
                try:
                    builder.add(cells)
                except CellError as error:
                    raise InputError(
                        f"{self.place(error.row, builder.name)}: {error}. Correct the cell, or leave the "
                        "column out with --ignore."
                    ) from None
            self.rows += len(batch[0])
            check_size(self.source, self.rows, len(header))
        if not self.rows:
            raise NotALogError(
                f"{self.source} has column names but no rows. Give a log with a row per solution."
            )
        self._finish(builders)
        self._refuse_totals()
        self._restore_nones()
        self._drop_repeated_lists(options)
        as_labels.update(self.stated.settings)
        for title, column in self.columns.items():
            if isinstance(column, Column) and title not in as_labels:
                self.columns[title], merged = column.with_one_spelling()
                self.notes += [
                    f'In column "{title}", "{rare}" was read as "{usual}".' for rare, usual in merged[:5]
                ]
        self.headers = sorted({row for row in self.headers if 0 < row < self.rows})
        pa.default_memory_pool().release_unused()

    def _uses(self, titles: Sequence[str], options: ReadOptions) -> dict[str | None, Use]:
        stated = self.stated
        amounts = (options.fitness, options.violation, options.generation, options.evaluations)
        objectives = (name for given in options.objectives for name in (given, given.rpartition(":")[0]))
        said: dict[Use, Iterable[str | None]] = {
            "setting": options.variables,
            "group": (options.run, options.algorithm_column, options.problem_column),
            "choice": options.choices,
            "amount": (*amounts, *objectives, *options.constraints),
        }
        uses: dict[str | None, Use] = {}
        for title in (*stated.fitness, *stated.objectives, *stated.constraints):
            uses[title] = "amount"
        for title in stated.settings:
            uses[title] = "setting"
        return uses | {lookup.matching(n, titles): use for use, given in said.items() for n in given if n}

    def _refuse_totals(self) -> None:
        singles = [column for column in self.columns.values() if isinstance(column, Column)]
        if (row := summary_row(singles, self.rows)) is not None:
            raise InputError(
                f"{self.place(row)} sums up the rows above it, and is no solution. Remove it, and any other "
                "row of totals or averages."
            )

    def _restore_nones(self) -> None:
        for title, repeat in list(self.columns.items()):
            if isinstance(repeat, Column) and repeat.words and holds_settings(title):
                for name in self.stated.settings:
                    if isinstance(column := self.columns.get(name), Column):
                        self.columns[name] = with_none(column, lookup.variable_name(name), repeat)

    def _drop_repeated_lists(self, options: ReadOptions) -> None:
        """Each setting would count twice, and the columns have the better names."""
        if self.stated.settings or options.variables or options.permutation:
            return
        titles = list(self.columns)
        taken = {*self._uses(titles, options), *(lookup.matching(name, titles) for name in options.ignore)}
        free = {title: column for title, column in self.columns.items() if title not in taken}
        singles = {t: c for t, c in free.items() if isinstance(c, Column) and not names.is_known(t)}
        for title, column in free.items():
            is_scores = names.is_known(title) or names.key(title) in ("objectives", "values", "constraints")
            if isinstance(column, ListColumn) and not is_scores and (copies := copies_of(column, singles)):
                del self.columns[title]
                self.notes.append(f'Column "{title}" was left out, since it only repeats {quoted(copies)}.')

    def _finish(self, builders: Sequence[ColumnBuilder | DictionaryBuilder]) -> None:
        taken = {builder.name for builder in builders if isinstance(builder, ColumnBuilder)}
        settings: list[list[str]] = []
        results = list(self.stated.results)
        for builder in builders:
            if isinstance(builder, ColumnBuilder):
                self.columns[builder.name] = builder.finish()
                continue
            spread = {
                f"{builder.name}.{key}" if key in taken or not key else key: column
                for key, column in builder.finish().items()
            }
            taken.update(spread)
            self.columns.update(spread)
            self.notes.append(f'The dictionaries in "{builder.name}" were read as a column for each key.')
            if holds_settings(builder.name):
                settings.append(list(spread))
            else:
                results += spread
        check_size(self.source, self.rows, len(self.columns))
        self.stated = replace(self.stated, results=tuple(results))
        if len(settings) == 1:
            self.stated = replace(self.stated, settings=tuple(settings[0]))

    def _titles(self, header: Sequence[str]) -> list[str]:
        titles = []
        for index, name in enumerate(header):
            title = unicodedata.normalize("NFC", " ".join(_unquoted(name).split()))
            number = heading_number(title)
            titles.append((title or f"Unnamed: {index}") if number is None else str(number))
        title, times = Counter(titles).most_common(1)[0]
        if times > 1:
            raise InputError(f'{self.source} has {times} columns named "{title}". Give each its own name.')
        return titles

    def _without_filler(self, batch: Batch, header: Sequence[str]) -> Batch:
        blank = _rows_equal(batch, [""] * len(header))
        repeated = _rows_equal(batch, header) & ~blank
        filler = blank | repeated
        if not self.rows and not filler.all() and all(pa.types.is_string(cells.type) for cells in batch):
            top = np.flatnonzero(~filler)[:_TOP_ROWS]
            if starts_with_units([trimmed(cells.take(top)).fill_null("").to_pylist() for cells in batch]):
                filler[top[0]] = True
                self.notes.append("The row beneath the column names was taken for units, and skipped.")
        if not filler.any():
            return batch
        self.headers += (self.rows + np.cumsum(~filler)[repeated]).tolist()
        self.dropped += (self.rows + len(self.dropped) + np.flatnonzero(filler)).tolist()
        return [cells.filter(pa.array(~filler)) for cells in batch]


def _unquoted(name: str) -> str:
    """Without the quotes that a space or a byte-order mark hid from the parser. A name's own stay."""
    name = name.strip(" \ufeff\u200b")
    bare = name.strip(' "\ufeff\u200b')
    return name if '"' in bare else bare


def _rows_equal(batch: Batch, wanted: Sequence[str]) -> Bools:
    equal = np.ones(len(batch[0]), bool)
    for cells, text in zip(batch, wanted, strict=True):
        if pa.types.is_string(cells.type):
            folded = pc.utf8_lower(trimmed(cells)).fill_null("")
            equal &= np.asarray(pc.equal(folded, pc.utf8_lower(text.strip(' "'))))
        else:
            equal &= np.asarray(cells.is_null())
        if not equal.any():
            break
    return equal


def batches_of(rows: Iterable[Sequence[str]], width: int) -> Iterator[Batch]:
    """Batches from rows of text that all have this width."""
    remaining = iter(rows)
    while block := list(islice(remaining, 1 + 200_000 // width)):
        yield [pa.array([cell or None for cell in cells], pa.string()) for cells in zip(*block, strict=True)]
