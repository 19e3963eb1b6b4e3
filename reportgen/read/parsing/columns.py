"""Columns of a table, built batch by batch so that the text of a large file is never held whole."""

import re
import sys
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reportgen.core.arrays import Bools, Floats, Ints
from reportgen.read import names
from reportgen.read.limits import MAX_CHOICES
from reportgen.read.parsing.numerals import numbers_among, quick_numbers
from reportgen.read.parsing.orders import SAMPLE, separator_of
from reportgen.read.parsing.spellings import usual_spellings
from reportgen.read.phrases import number_label

Rows = slice | Ints
# What the user or the tool says of a column. A group is a run, an algorithm or a problem.
Use = Literal["choice", "group", "setting", "amount"] | None

MAX_WORDS = 100_001  # a column of time stamps or ids would otherwise fill the memory
_BLANK_WORDS = frozenset(
    {"na", "n/a", "#n/a", "<na>", "none", "null", "nil", "-", "–", "—", "--", "?", "\\n"}
)
_FEW_AMOUNTS = 12
_MOST_SPELLINGS = 1000
_RELEASE = re.compile(r".*(version|release|revision|firmware).*|ver|rev|build")
_LONG_WHOLE = re.compile(r"\d{16,}")  # more digits than a float holds
_UNSEEN = r"\x1b\[[0-9;]*m|\x00"  # a terminal's colours, and the padding of fixed-width exports
_NUMBER = r"[-+]?(\d+(\.\d*)?|\.\d+)([eE][-+]?\d+)?"
_COORDINATES = re.compile(rf"{_NUMBER}(([,;] *| +){_NUMBER})+")
_ONE_NUMBER = re.compile(r"[-+]?([1-9]\d{0,2}([, ]\d{3})+(\.\d*)?|\d+,\d+([eE][-+]?\d+)?)")
_TRUTH = {"false": 0.0, "true": 1.0, "falsch": 0.0, "wahr": 1.0, "faux": 0.0, "vrai": 1.0}


class CellError(Exception):
    """A cell that does not fit its column. The table adds the place."""

    def __init__(self, row: int, cause: str) -> None:
        super().__init__(cause)
        self.row = row


@dataclass(frozen=True)
class Column:
    """Cells that each hold a number, a word or nothing."""

    numbers: Floats  # NaN for a word or a blank
    codes: Ints  # an index into `words`, or -1
    words: tuple[str, ...] = ()
    is_boolean: bool = False  # its numbers were written as true and false

    def filled(self, rows: Rows = slice(None)) -> Bools:
        return ~np.isnan(self.numbers[rows]) | (self.codes[rows] >= 0)

    def text(self, row: int) -> str:
        return self.words[self.codes[row]] if self.codes[row] >= 0 else number_label(self.numbers[row])

    def only(self, kept: Bools) -> "Column":
        return replace(self, numbers=self.numbers[kept], codes=self.codes[kept])

    def with_words_read(self, number_in: Callable[[str], float]) -> "Column":
        """A word stays one where `number_in` gives NaN."""
        numbers = np.array([*map(number_in, self.words), np.nan])
        stays = np.isnan(numbers[:-1])
        if stays.all():
            return self
        return replace(
            self,
            numbers=np.where(self.codes >= 0, numbers[self.codes], self.numbers),
            codes=np.r_[np.where(stays, np.cumsum(stays) - 1, -1), -1][self.codes],
            words=tuple(word for word, is_word in zip(self.words, stays, strict=True) if is_word),
        )

    def with_one_spelling(self) -> tuple["Column", list[tuple[str, str]]]:
        """Merges rare slips of typing into the usual label; also returns what became what."""
        if not 1 < len(self.words) <= MAX_CHOICES:
            return self, []
        counts = np.bincount(self.codes + 1, minlength=len(self.words) + 1)[1:]
        targets = usual_spellings(self.words, counts.tolist())
        merged = [
            (self.words[code], self.words[target]) for code, target in enumerate(targets) if code != target
        ]
        if not merged:
            return self, []
        return Column(self.numbers, np.array([*targets, -1])[self.codes], self.words), merged

    def has_few_amounts(self) -> bool:
        """Beside a few other values None is a choice; among many amounts it stands for a missing one."""
        return all(
            len(np.unique(numbers[~np.isnan(numbers)])) <= _FEW_AMOUNTS
            for numbers in (self.numbers[:1000], self.numbers)
        )

    def with_word(self, word: str, rows: Bools) -> "Column":
        """With a word in these blank rows."""
        numbers, codes, words = self.numbers, self.codes, self.words
        if self.is_boolean and not words:
            codes = np.nan_to_num(numbers, nan=-1).astype(np.int32)
            numbers, words = np.full(len(codes), np.nan), ("False", "True")
        words = tuple(dict.fromkeys((*words, word)))
        return Column(numbers, np.where(rows, words.index(word), codes), words)

    def labelled(self, rows: Rows = slice(None)) -> tuple[Ints, list[str]]:
        """Each cell as an index into a list of labels, numbers included; -1 for a blank."""
        numbers, codes = self.numbers[rows], self.codes[rows]
        numeric = ~np.isnan(numbers)
        if not numeric.any():
            return codes, list(self.words)
        encoded = pa.array(numbers + 0.0, mask=~numeric).dictionary_encode()
        indices = encoded.indices.fill_null(0).to_numpy() + len(self.words)
        labels = [number_label(value) for value in encoded.dictionary.to_pylist()]
        return np.where(numeric, indices, codes), [*self.words, *labels]


@dataclass(frozen=True)
class ListColumn:
    """Cells that each hold a list of numbers. A blank is an empty list."""

    values: Floats
    offsets: Ints  # (rows + 1,)
    words: tuple[str, ...] = ()  # if the lists are of names, the values are indices into these

    def lengths(self, rows: Rows = slice(None)) -> Ints:
        return self.offsets[1:][rows] - self.offsets[:-1][rows]

    def filled(self, rows: Rows = slice(None)) -> Bools:
        return self.lengths(rows) > 0

    def only(self, kept: Bools) -> "ListColumn":
        lengths = self.lengths()
        values, offsets = self.values[np.repeat(kept, lengths)], np.r_[0, np.cumsum(lengths[kept])]
        return replace(self, values=values, offsets=offsets)

    def matrix(self, rows: Rows, width: int) -> Floats:
        """Rows whose lists all have this width or are blank."""
        starts, filled = self.offsets[:-1][rows], self.filled(rows)
        if isinstance(rows, slice) and filled.all():
            return self.values[starts[0] : starts[0] + len(starts) * width].reshape(-1, width)
        matrix = np.full((len(starts), width), np.nan)
        for index in range(width):
            matrix[filled, index] = self.values[starts[filled] + index]
        return matrix


class _Growing:
    """An array that grows in place, and takes no memory while it holds only its blank value."""

    def __init__(self, blank: np.generic) -> None:
        self.blank, self.buffer = blank, bytearray()

    def put(self, start: int, values: Floats | Ints) -> None:
        self.buffer += self.blank.tobytes() * (start - len(self.buffer) // self.blank.itemsize)
        self.buffer += np.ascontiguousarray(values, self.blank.dtype).data

    def finish(self, size: int) -> np.ndarray:
        if not self.buffer:
            return np.broadcast_to(self.blank, (size,))
        self.put(size, np.empty(0))
        return np.frombuffer(self.buffer, self.blank.dtype)


class ColumnBuilder:
    """Turns batches of Arrow cells of any type into a Column or a ListColumn."""

    def __init__(self, name: str, decimal: str, labels_only: bool, use: Use = None) -> None:
        self.name, self.decimal, self.use = name, decimal, use
        self.shape = "scalar" if labels_only else None  # the first filled cell decides
        self.rows = self.listed = 0
        self.numbers = _Growing(np.float64("nan"))
        self.codes = _Growing(np.int32(-1))
        self.lengths = _Growing(np.int32(0))
        self.words: dict[str, int] = {}
        self.most_words, self.is_boolean = MAX_WORDS, False
        self.may_be_labels = use in ("choice", "group") or bool(_RELEASE.fullmatch(names.key(name)))
        self.spellings: dict[str, int] | None = None if use == "amount" else {}  # of cells that may be labels
        self.spelled = _Growing(np.int32(-1))

    def add(self, cells: pa.Array) -> None:
        if pa.types.is_dictionary(cells.type):
            cells = cells.dictionary_decode()
        self._keep_spellings(cells)
        if cells.null_count == len(cells):
            pass
        elif _is_number(cells.type):
            self.numbers.put(self.rows, _floats(cells))
            self.is_boolean = pa.types.is_boolean(cells.type)
        elif (
            self.shape != "scalar" and hasattr(cells.type, "value_type") and _is_number(cells.type.value_type)
        ):
            self.shape = "list"
            self._add_lists(cells, _floats(cells.flatten()))
        else:
            self._add_text(_as_text(cells))
        self.rows += len(cells)

    def finish(self) -> Column | ListColumn:
        if self.shape in ("list", "bits"):
            offsets = np.zeros(self.rows + 1, np.int64)
            np.cumsum(self.lengths.finish(self.rows), out=offsets[1:])
            lists = ListColumn(self.numbers.finish(self.listed), offsets)
            if lists.lengths().max() > 1 or names.key(self.name) in names.POSITION:
                return lists
            # DEAP and pymoo write a single objective as a list of one.
            return Column(lists.matrix(slice(None), 1)[:, 0], self.codes.finish(self.rows))
        numbers, codes = self.numbers.finish(self.rows), self.codes.finish(self.rows)
        column = Column(numbers, codes, tuple(self.words), self.is_boolean)
        folded = [word.casefold() for word in self.words]
        if not folded or not all(word in _BLANK_WORDS or word in _TRUTH for word in folded):
            return self._as_typed(column)
        meanings = np.array([_TRUTH.get(word, np.nan) for word in folded])
        numbers = np.where(codes >= 0, meanings[codes], numbers)
        is_boolean = not _TRUTH.keys().isdisjoint(folded)
        column = self._as_typed(Column(numbers, np.broadcast_to(np.int32(-1), (self.rows,)), (), is_boolean))
        nones = [code for code, word in enumerate(folded) if word == "none"]
        if nones and self._chooses_none(column):
            return column.with_word(list(self.words)[nones[0]], np.isin(codes, nones))
        return column

    def _chooses_none(self, column: Column) -> bool:
        if self.use in ("amount", "group") or not column.filled().any():
            return False
        if self.use:
            return self.use == "choice" or column.has_few_amounts()
        # A setting's values recur. A result of None is one that was never measured.
        amounts = column.numbers[~np.isnan(column.numbers)]
        recur = column.has_few_amounts() and 2 * len(np.unique(amounts)) <= len(amounts)
        return recur and not _names_an_amount(self.name)

    def _keep_spellings(self, cells: pa.Array) -> None:
        """As numbers, the releases 1.1 and 1.10 are one, and so are long part numbers."""
        if self.spellings is None or cells.null_count == len(cells):
            return
        is_text = pa.types.is_string(cells.type) or pa.types.is_large_string(cells.type)
        if not (is_text or pa.types.is_integer(cells.type)) or not (
            self.may_be_labels
            or self.spellings
            or any(_LONG_WHOLE.fullmatch(str(cell)) for cell in cells[:20].to_pylist())
        ):
            self.spellings = None
            return
        encoded = trimmed(_as_text(cells)).dictionary_encode()
        if max(len(encoded.dictionary), len(self.spellings)) > _MOST_SPELLINGS:
            self.spellings = None
            return
        typed = (cell.replace(self.decimal, ".") for cell in encoded.dictionary.to_pylist())
        codes = [self.spellings.setdefault(cell, len(self.spellings)) for cell in typed]
        self.spelled.put(self.rows, np.array([*codes, -1])[encoded.indices.fill_null(len(codes)).to_numpy()])

    def _as_typed(self, column: Column) -> Column:
        """Numbers become words where they are labels that a number would merge or misspell."""
        if not self.spellings or column.is_boolean:
            return column
        numeric = ~np.isnan(column.numbers)
        spelled, spellings = self.spelled.finish(self.rows)[numeric], list(self.spellings)
        used, first, places = np.unique(spelled, return_index=True, return_inverse=True)
        typed, values = [spellings[code] for code in used], column.numbers[numeric][first].tolist()
        bare = [re.sub(r"(?<=\d)\.0$", "", label) for label in typed]  # 12.0 is how pandas writes 12
        if self.use == "choice":
            plain = [number_label(value) for value in values]
            if plain == typed or (plain == bare and all(value.is_integer() for value in values)):
                return column
        elif len(set(bare)) == len(set(values)):
            return column
        commonest = {bare[index]: typed[index] for index in np.argsort(np.bincount(places), kind="stable")}
        words = list(dict.fromkeys((*column.words, *commonest.values())))
        codes = np.array(column.codes)
        codes[numeric] = np.array([words.index(commonest[label]) for label in bare])[places]
        return Column(np.full(self.rows, np.nan), codes, tuple(words))

    def _add_text(self, text: pa.Array) -> None:
        self.shape = self.shape or self._shape_of(trimmed(text).drop_null())
        if self.shape == "list":
            self._add_written_lists(trimmed(text))
        elif self.shape == "bits":
            self._add_bits(trimmed(text))
        elif (numbers := quick_numbers(text, self.decimal)) is not None:
            self.numbers.put(self.rows, _floats(numbers))
        else:
            self._add_mixed(text.dictionary_encode())

    def _shape_of(self, filled: pa.Array) -> str | None:
        if not len(filled):
            return None
        sample: list[str] = filled[:200].to_pylist()
        position = names.key(self.name) in names.POSITION
        if separator_of(list(dict.fromkeys(filled[:SAMPLE].to_pylist()))):
            self.most_words = sys.maxsize  # every order counts
            if re.search(r"[^\W\d]", re.sub(r"np\.\w+|array", "", sample[0])):
                return "scalar"  # of names, which are split once the columns have their roles
        if position and re.fullmatch(r"(array\()?[\[(].*[\])]", sample[0], re.DOTALL):
            return "list"
        if re.fullmatch(r"\[[-+\d\s.,eE]+\]|\([-+\d\s.eE]+,[-+\d\s.,eE]*\)", sample[0]):
            return "list"
        if (
            position
            and self.decimal == "."
            and _COORDINATES.fullmatch(sample[0])
            and not all(_ONE_NUMBER.fullmatch(cell) or not _COORDINATES.fullmatch(cell) for cell in sample)
        ):
            return "list"
        powers_of_ten = len(set(map(len, sample))) > 1 and all(re.fullmatch("10*", cell) for cell in sample)
        if not powers_of_ten and all(re.fullmatch("[01]{2,}", cell) for cell in sample):
            varied = len(set(sample)) > 2 and max(map(len, sample)) > 4
            if position or varied:
                return "bits"
        return "scalar"

    def _add_mixed(self, encoded: pa.DictionaryArray) -> None:
        distinct = trimmed(pc.replace_substring_regex(encoded.dictionary, _UNSEEN, ""))
        numbers = numbers_among(distinct, self.decimal)
        if names.key(self.name) in names.TRIAL_NAME and 2 * numbers.null_count > len(numbers) + 2:
            numbers = pa.nulls(len(numbers), pa.float64())  # among hexadecimal ids, 0012e345 is no number
        wordy = np.flatnonzero(np.asarray(pc.and_(numbers.is_null(), distinct.is_valid())))
        indices = encoded.indices.fill_null(len(distinct)).to_numpy()
        if numbers.null_count < len(numbers):
            self.numbers.put(self.rows, np.append(_floats(numbers), np.nan)[indices])
        if len(wordy):
            codes = np.full(len(distinct) + 1, -1)
            codes[wordy] = MAX_WORDS - 1
            if len(self.words) < self.most_words:
                codes[wordy] = [self._code(word) for word in distinct.take(wordy).to_pylist()]
            self.codes.put(self.rows, codes[indices])

    def _code(self, word: str) -> int:
        if len(self.words) >= self.most_words:
            return MAX_WORDS - 1
        return self.words.setdefault(unicodedata.normalize("NFC", word), len(self.words))

    def _add_lists(self, lists: pa.Array, values: Floats) -> None:
        self.lengths.put(self.rows, pc.list_value_length(lists).fill_null(0).to_numpy())
        self.numbers.put(self.listed, values)
        self.listed += len(values)

    def _add_bits(self, text: pa.Array) -> None:
        wrong = pc.index(pc.match_substring_regex(text, "^[01]+$"), False).as_py()
        if wrong >= 0:
            raise CellError(
                self.rows + wrong, f"{text[wrong].as_py()!r} is not a string of bits like the rest"
            )
        digits = np.frombuffer("".join(text.drop_null().to_pylist()).encode(), np.uint8)
        self.lengths.put(self.rows, pc.utf8_length(text).fill_null(0).to_numpy())
        self.numbers.put(self.listed, digits - ord("0"))
        self.listed += len(digits)

    def _add_written_lists(self, text: pa.Array) -> None:
        """Lists as JSON, Python, NumPy and DuckDB print them."""
        inner = pc.utf8_trim(text, "[](), \n")
        lists = pc.split_pattern(inner, ", ")
        values = quick_numbers(lists.flatten(), ".")
        if values is None:
            inner = pc.replace_substring_regex(text, r"np\.\w+\(|array\(|[\[\](),;]", " ")
            lists = pc.utf8_split_whitespace(trimmed(inner))
            items = pc.utf8_lower(lists.flatten())
            for pattern, number in (("^(null|none)$", "nan"), ("^true$", "1"), ("^false$", "0")):
                items = pc.replace_substring_regex(items, pattern, number)
            values = numbers_among(items, ".")
            if (wrong := pc.index(values.is_null(), True).as_py()) >= 0:
                row = pc.list_parent_indices(lists)[wrong].as_py()
                raise CellError(self.rows + row, f"the list holds {items[wrong].as_py()!r}, not a number")
        self._add_lists(lists, _floats(values))


def _names_an_amount(name: str) -> bool:
    key = names.key(name)
    kinds = (names.TIME, names.STATISTIC, names.IDENTIFIER)
    is_limit = key in names.VIOLATION | names.FEASIBLE or bool(names.CONSTRAINT.fullmatch(key))
    return names.is_known(name) or is_limit or any(kind.fullmatch(key) for kind in kinds)


def trimmed(text: pa.Array) -> pa.Array:
    """Without stray spaces and quotes, and null where nothing is left."""
    text = pc.utf8_trim(text, ' \t\r\n"\u00a0\u200b\ufeff')
    return pc.if_else(pc.equal(text, ""), None, text)


def _is_number(kind: pa.DataType) -> bool:
    tests = (pa.types.is_floating, pa.types.is_integer, pa.types.is_boolean, pa.types.is_decimal)
    return any(test(kind) for test in tests)


def _floats(cells: pa.Array) -> Floats:
    return np.asarray(pc.cast(cells, pa.float64(), safe=False).to_numpy(zero_copy_only=False))


def _as_text(cells: pa.Array) -> pa.Array:
    if pa.types.is_duration(cells.type):
        lengths = pc.cast(cells, pa.duration("us"), safe=False).to_pylist()
        return pa.array([None if length is None else str(length) for length in lengths], pa.string())
    try:
        return pc.cast(cells, pa.string())
    except pa.ArrowException:
        return pa.array([None if cell is None else str(cell) for cell in cells.to_pylist()], pa.string())
