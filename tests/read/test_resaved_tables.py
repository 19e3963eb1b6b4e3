"""A table with several results, saved again in several ways at once, fills the same cells."""

import csv
import io
import random
import unicodedata

import pytest
from support import ROOT

from reportgen.core.errors import InputError
from reportgen.core.read_options import ReadOptions
from reportgen.read.formats.csv import read_table

HEADER, *ROWS = csv.reader((ROOT / "tests/fixtures/cases/simulator_outputs.csv").read_text().split())
HEADER = ["alloy", *HEADER]
ROWS = [[("steel", "tin", "moiré")[index % 3], *row] for index, row in enumerate(ROWS)]
UNITS = ["", "V", "mm", "m", "-", "°", "N", "W", "[-]"]
WIDE = {ord(digit): ord(digit) + 0xFEE0 for digit in "0123456789"}
NUMBERS = (
    lambda cell: cell,
    lambda cell: f"{float(cell):.8E}",
    lambda cell: f"{float(cell):,.8f}",
    lambda cell: f" {float(cell)} ",
)
LABELS = (
    lambda cell: cell,
    lambda cell: f"\x1b[32m{cell}\x1b[0m",
    lambda cell: cell + "\0",
    lambda cell: unicodedata.normalize("NFD", cell),
    lambda cell: f" {cell}\u00a0",
)


@pytest.fixture
def fill(tmp_path):
    def filled(rows, encoding="utf-8", **dialect):
        csv.writer(text := io.StringIO(), **dialect).writerows(rows)
        (path := tmp_path / "log.csv").write_bytes(text.getvalue().encode(encoding))
        return read_table(path, ReadOptions())

    return filled


@pytest.mark.parametrize("seed", range(16))
def test_the_cells_are_the_same(seed, fill):
    rng = random.Random(seed)
    marks = rng.choice([{}, str.maketrans(".,", ",."), str.maketrans(".,", ",\u00a0")])
    spell = [rng.choice(NUMBERS) for _ in HEADER[1:]]
    rows = [
        [
            rng.choice(LABELS)(label),
            *(how(cell).translate(marks) for how, cell in zip(spell, row, strict=True)),
        ]
        for label, *row in ROWS
    ]
    rows[9][1] = rows[9][1].translate(WIDE)
    rows[20][0] = rows[20][0].upper() if rows[20][0].isalpha() else rows[20][0]
    rows.insert(rng.randrange(len(rows)), rng.choice([[], [""] * len(HEADER)]))
    above = rng.choice([[], [["Wing study"], []], [["Exported", "2025-03-01"], ["Rows", "70"]]])
    table = fill(
        [*above, HEADER, *rng.choice([[], [UNITS]]), *rows],
        rng.choice(["utf-8", "utf-8-sig", "utf-16"]),
        delimiter=rng.choice(",;\t"),
        quoting=rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
        lineterminator=rng.choice(["\n", "\r\n"]),
    )
    assert list(table.columns) == HEADER
    labels, *amounts = table.columns.values()
    read = [[labels.text(row), *(column.numbers[row] for column in amounts)] for row in range(table.rows)]
    assert read == [[label, *map(float, row)] for label, *row in ROWS]


@pytest.mark.parametrize(("label", "divisor"), [("Total", 1), ("", 1), ("Average:", len(ROWS))])
def test_a_row_of_totals_is_refused(label, divisor, fill):
    totals = [sum(map(float, cells)) / divisor for cells in list(zip(*ROWS, strict=True))[1:]]
    with pytest.raises(InputError, match="line 73 sums up the rows above"):
        fill([HEADER, UNITS, *ROWS, [label, *(f"{total:.5f}" for total in totals)]])


def test_trials_that_look_like_margins_are_kept(fill):
    assert fill([HEADER, ["tin", *["PENDING"] * 8], *ROWS, ["mean", *ROWS[5][1:5], 9, 9, 9, 9]]).rows == 72
    assert fill([HEADER, ["lead", *[""] * 7, "error"], *ROWS]).rows == 71
