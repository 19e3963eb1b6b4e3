"""A tool's setting that holds a list."""

import json

from support import ROOT

import reportgen
from reportgen.read.parsing.vectors import spread_lists

CASE = ROOT / "tests/fixtures/cases/list_parameters.json"


def test_each_item_is_a_variable(read):
    recording = read(CASE)
    assert [(variable.name, variable.kind) for variable in recording.variables] == [
        (f"{name}[{index}]", "real") for name in ("outer", "inner") for index in range(3)
    ]
    logged = [json.loads(line)["params"] for line in CASE.read_text().splitlines()]
    assert recording.runs[0].x.tolist() == [row["outer"] + row["inner"] for row in logged]
    assert reportgen.explain(CASE).sentences()[1].startswith("Why: outer[0] mattered")


def test_a_few_lists_or_ragged_or_declared_ones_stay_a_choice():
    rows = [{"layers": [64, 8 * (n % 3)], "cuts": [0.5] * n, "pair": [n / 7, 1]} for n in range(20)]
    assert spread_lists(rows, ["pair"], "log") == rows
