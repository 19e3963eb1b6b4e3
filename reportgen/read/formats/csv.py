"""CSV and its kin: finds the delimiter, the header and the decimal mark, and reads in batches."""

import csv
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path

import pyarrow as pa
import pyarrow.csv

from reportgen.core.errors import InputError
from reportgen.core.read_options import ReadOptions
from reportgen.core.words import count
from reportgen.read import names
from reportgen.read.formats.base import Format
from reportgen.read.limits import check_size
from reportgen.read.logs import NotALogError
from reportgen.read.objectives import named_columns
from reportgen.read.parsing.columns import Column
from reportgen.read.parsing.header import bare_numbers, beyond_the_table, find_header, span, stacked_header
from reportgen.read.parsing.numerals import decimal_mark, looks_numeric
from reportgen.read.parsing.table import Batch, Table, batches_of
from reportgen.read.parsing.text import count_lines, encoding_of, head_lines, open_bytes, open_text
from reportgen.read.phrases import shortlist, were

_DELIMITERS = ("\t", ";", ",", "|", " ")
_SPELLED = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}
_SAMPLE_ROWS = 300
_SPILLING = names.POSITION | names.words("tour route cycle permutation")
_JSON = re.compile(r"""\s*(\[\n|\[?\{\s*(["']).*?\2\s*:)""")


def read_table(path: Path, options: ReadOptions, renamed: Mapping[str, str] | None = None) -> Table:
    encoding = encoding_of(path, options.encoding)
    lines = head_lines(path, encoding)
    if not any(line.strip() for line in lines):
        raise NotALogError(f"{path.name} is empty. Give a log with a row per solution.")
    if _JSON.match("".join(lines[:5])):
        raise NotALogError(f"{path.name} looks like JSON. Save the log as CSV, with a row per solution.")
    length = count_lines(path)
    delimiter = _delimiter(lines, options)
    rows, ends = _split(lines, delimiter)
    stacked = stacked_header(rows) if options.header is None else None
    spilling = _spilling_header(rows) if delimiter != " " else None
    if spilling is not None and options.header in (None, ends[spilling]):
        index = spilling
    elif stacked:
        index = stacked[0]
        rows[index - 1 : index + 1] = [[], stacked[1]]
    elif options.header is None and (bare := _headless(rows)):
        index = bare[0] + 1
        rows, ends = [[], *rows], [0, *ends]
        rows[index] = bare[1]
    elif options.header is None:
        index = find_header(rows, path.name)
    elif options.header in ends and span(rows[ends.index(options.header)]):
        index = ends.index(options.header)
    else:
        raise beyond_the_table(path.name, options.header)
    header = _fitted(rows[index], rows[index + 1 :])
    header = [renamed.get(title.strip(), title) for title in header] if renamed else header
    check_size(path.name, length - ends[index], len(header))
    cells = (cell for row in rows[index + 1 :] for cell in row)
    decimal = options.decimal or decimal_mark(cells, path.name, delimiter)

    table = Table(path.name, "line", first=ends[index] + 1)
    if encoding == "cp1252" and not options.encoding:
        table.notes.append("The text is not UTF-8, so it was read as Windows-1252.")
    if decimal == ",":
        table.notes.append("Commas in numbers were read as decimal marks.")
    if above := sum(span(row) > 0 for row in rows[:index]):
        table.notes.append(f"{count(above, 'line')} above the column names {were(above)} skipped.")
    misfits = _Misfits(table, delimiter, len(header))
    if index == spilling:
        table.notes.append(
            f'The cells from "{header[-1].strip()}" to the end of each line were read as one list.'
        )
        batches = batches_of(_spilled_rows(path, encoding, misfits, decimal), len(header))
    elif delimiter == " ":
        batches = batches_of(_spaced_rows(path, encoding, misfits), len(header))
    else:
        batches = _arrow_batches(path, encoding, misfits)
    try:
        table.fill(header, batches, decimal, options)
    except InputError as error:
        # No row fits, and no name is a log's: this is some other file, which should not stop a folder.
        fits = any(len(row) == len(header) for row in rows[index + 1 :])
        if fits or any(map(names.is_known, header)) or named_columns(options, header):
            raise
        raise NotALogError(str(error)) from None
    _check_quotes(table, delimiter)
    misfits.settle(cut_short=not _ends_with_newline(path, encoding) if misfits.pending else False)
    return table


def _headless(rows: Sequence[Sequence[str]]) -> tuple[int, list[str]] | None:
    """Unless a remark above the numbers names the columns, as NumPy's savetxt writes them."""
    try:
        find_header(rows, "")
    except NotALogError:
        return bare_numbers(rows)
    return None


def _check_quotes(table: Table, delimiter: str) -> None:
    """A quote that is never closed makes one cell of all the rows after it."""
    for name, column in table.columns.items():
        if isinstance(column, Column):
            for code, word in enumerate(column.words):
                if word.partition("\n")[2].count(delimiter) >= len(table.columns) - 1 > 0:
                    raise _open_quote(table.place(int((column.codes == code).argmax()), name))


def _open_quote(place: str) -> InputError:
    return InputError(f"{place} opens a quote that swallows the rows after it. Close or remove the quote.")


def _delimiter(lines: Sequence[str], options: ReadOptions) -> str:
    if options.delimiter:
        given = _SPELLED.get(options.delimiter, options.delimiter)
        if len(given) != 1 or not given.isascii() or given in '"\r\n\0':
            raise InputError(f"--delimiter must be one character, tab or space, not {options.delimiter!r}.")
        return given

    def merit(delimiter: str) -> tuple[bool, float]:
        """Whether it gives a header as wide as the rows, then how much of the rows it turns into numbers."""
        rows = [row for row in _split(lines[:80], delimiter)[0] if span(row)]
        widths = Counter(len(row) for row in rows if any(map(looks_numeric, row)))
        width = widths.most_common(1)[0][0] if widths else 0
        if width < 2:
            return False, 0.0
        try:
            headed = abs(len(header := rows[find_header(rows, "")]) - width) <= 1 and len(header) > 1
        except NotALogError:
            headed = False
        cells = [cell for row in rows for cell in row if cell.strip()]
        # Spaces also split titles, dates and ", ", so they are the last resort.
        return headed, 0.001 if delimiter == " " else sum(map(looks_numeric, cells)) / len(cells)

    return max(_DELIMITERS, key=merit)


def _split(lines: Sequence[str], delimiter: str) -> tuple[list[list[str]], list[int]]:
    """The first rows, and the line on which each ends."""
    if delimiter == " ":
        spaced = [_words(line) for line in lines[:_SAMPLE_ROWS]]
        return spaced, list(range(1, len(spaced) + 1))
    reader = csv.reader(lines, delimiter=delimiter)
    rows, ends = [], []
    try:
        for row in islice(reader, _SAMPLE_ROWS):
            rows.append(row)
            ends.append(reader.line_num)
    except csv.Error:
        pass  # a cell longer than any log's: the wrong delimiter, or an open quote that the full read reports
    return rows, ends


def _words(line: str) -> list[str]:
    # NumPy's savetxt puts a comment sign before the column names.
    return re.findall(r'"[^"]*"|\[[^\]]*\](?!\S)|\S+', re.sub(r"^\s*[#%]\s", "", line))


def _fitted(header: list[str], rows: Sequence[Sequence[str]]) -> list[str]:
    """The header, with or without a trailing delimiter as the rows are."""
    header = [re.sub(r"^#\s+(?=\S)", "", header[0]), *header[1:]]
    filled = [row for row in rows if span(row)]
    if not filled:
        return header
    width = Counter(map(len, filled)).most_common(1)[0][0]
    if span(header) <= width and all(span(row) <= len(header) for row in filled):
        return (header + [""] * width)[:width]
    return header


def _spilling_header(rows: Sequence[Sequence[str]]) -> int | None:
    """The row of names, if its last is that of a solution which every row spreads over several cells."""
    filled = [index for index, row in enumerate(rows) if span(row)]
    for place, index in enumerate(filled[:20]):
        row, below = rows[index], filled[place + 1 :]
        if len(row) > 1 and names.key(row[-1]) in _SPILLING and not any(map(looks_numeric, row)):
            widths = {span(rows[other]) for other in below[:-1] or below}  # the last may be cut short
            if len(widths) == 1 and widths.pop() > len(row) + 1:
                return index
    return None


class _Misfits:
    """Judges lines with the wrong number of cells: remarks are skipped, and damaged rows are refused."""

    def __init__(self, table: Table, delimiter: str, width: int) -> None:
        self.table, self.delimiter, self.width = table, delimiter, width
        self.open_quote: int | None = None
        self.remarks: list[int] = []
        self.pending: list[tuple[int, int]] = []

    def skip(self, line: int, text: str, cells: int) -> bool:
        self.table.unparsed.append(line)
        if not text.strip(self.delimiter + " \t\r\n\x1a"):
            return True
        if "\n" in text.strip() and text.count('"') % 2:
            self.open_quote = line
            return False
        if text.lstrip().startswith(("#", "%")) or (cells == 1 and re.match(r"\W*[^\W\d]{2}", text)):
            self.remarks.append(line)
        else:
            self.pending.append((line, cells))
        return len(self.pending) < 2

    def refusal(self) -> InputError:
        if self.open_quote and not self.pending:
            return _open_quote(f"{self.table.source}, line {self.open_quote}")
        line, cells = self.pending[0]
        return InputError(
            f"{self.table.source}, line {line} has {count(cells, 'cell')}, but the header has {self.width}. "
            f"Correct it, quote any cell that holds {self.delimiter!r}, or give --delimiter or --header."
        )

    def settle(self, cut_short: bool) -> None:
        if self.pending:
            line, cells = self.pending[0]
            table = self.table
            last = table.first - 1 + table.rows + len(table.dropped) + len(table.unparsed)
            if not (cut_short and line == last and cells < self.width):
                raise self.refusal()
            table.notes.append(f"The last line of {table.source} is cut short and was left out.")
        if self.remarks:
            lines = "Line" if len(self.remarks) == 1 else "Lines"
            self.table.notes.append(
                f"{lines} {shortlist(map(str, self.remarks), 5)} of {self.table.source} held only a remark "
                f"and {were(len(self.remarks))} skipped."
            )


def _arrow_batches(path: Path, encoding: str, misfits: _Misfits) -> Iterator[Batch]:
    def judge(row: pyarrow.csv.InvalidRow) -> str:
        return "skip" if misfits.skip(row.number, row.text, row.actual_columns) else "error"

    columns = [str(index) for index in range(misfits.width)]
    reading = pyarrow.csv.ReadOptions(
        column_names=columns,
        skip_rows=misfits.table.first - 1,
        encoding=encoding,
        block_size=1 << 21,
        use_threads=False,  # threads lose the line numbers
    )
    parsing = pyarrow.csv.ParseOptions(
        delimiter=misfits.delimiter,
        newlines_in_values=True,
        ignore_empty_lines=False,
        invalid_row_handler=judge,
    )
    converting = pyarrow.csv.ConvertOptions(
        column_types=dict.fromkeys(columns, pa.string()), null_values=[""], strings_can_be_null=True
    )
    try:
        with open_bytes(path) as file, pyarrow.csv.open_csv(file, reading, parsing, converting) as reader:
            for batch in reader:
                yield batch.columns
    except pa.ArrowInvalid:
        if misfits.pending or misfits.open_quote:
            raise misfits.refusal() from None
        raise


def _spaced_rows(path: Path, encoding: str, misfits: _Misfits) -> Iterator[list[str]]:
    with open_text(path, encoding) as file:
        for line, text in islice(enumerate(file, 1), misfits.table.first - 1, None):
            cells = _words(text)
            if len(cells) == misfits.width and not text.lstrip().startswith(("#", "%")):
                yield cells
            elif not misfits.skip(line, text, len(cells)):
                raise misfits.refusal()


def _spilled_rows(path: Path, encoding: str, misfits: _Misfits, decimal: str) -> Iterator[list[str]]:
    last, width = misfits.width - 1, 0
    with open_text(path, encoding) as file:
        for line, text in islice(enumerate(file, 1), misfits.table.first - 1, None):
            cells = next(iter(_split([text], misfits.delimiter)[0]), [])
            width = width or span(cells)
            if span(cells) == width > 0:
                items = (cell.strip().replace(decimal, ".") for cell in cells[last:width])
                yield [*cells[:last], f"[{', '.join(items)}]"]
            elif not misfits.skip(line, text, len(cells)):
                raise misfits.refusal()


def _ends_with_newline(path: Path, encoding: str) -> bool:
    last = ""
    with open_text(path, encoding) as file:
        while block := file.read(1 << 20):
            last = block
    return last.endswith("\n")


FORMAT = Format(
    recognises=lambda path, options: True,  # whatever no other format claims
    read=read_table,
    endings=(".csv", ".tsv", ".tab", ".txt", ".dat", ".log", ".out", ".gz"),
)
