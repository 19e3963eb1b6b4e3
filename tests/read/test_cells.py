"""Cells mean what was typed in them."""

import numpy as np
import pandas as pd
import pytest
from support import ROOT

import reportgen
from reportgen.core.read_options import ReadOptions
from reportgen.read.formats.csv import read_table
from reportgen.read.parsing.frames import frame_table

CASES = ROOT / "tests/fixtures/cases"


def cells(table, name):
    column = table.columns[name]
    return [column.text(row) if filled else "" for row, filled in enumerate(column.filled())]


def labels(recording, name):
    index = [variable.name for variable in recording.variables].index(name)
    return [recording.variables[index].choices[int(code)] for code in recording.runs[0].x[:, index]]


@pytest.fixture
def filled(tmp_path):
    """The cells that a column of these values is read as."""

    def fill(values, name="knob", **options):
        pd.DataFrame({name: values, "loss": np.arange(len(values)) / 7}).to_csv(path := tmp_path / "log.csv")
        return cells(read_table(path, ReadOptions(**options)), name)

    return fill


@pytest.mark.parametrize(
    ("case", "name", "options"),
    [
        ("labels_differ_in_case.csv", "unit", {}),
        ("release_numbers.csv", "solver_release", {"choices": ("solver_release",)}),
        ("long_part_numbers.csv", "part", {"choices": ("part",)}),
    ],
)
def test_labels_stay_as_typed(case, name, options, read):
    typed = pd.read_csv(CASES / case, dtype=str)[name].tolist()
    assert labels(read(CASES / case, maximise=False, **options), name) == typed
    assert cells(read_table(CASES / case, ReadOptions()), name) == typed


def test_only_a_rare_slip_is_merged(filled):
    assert set(filled(["adam"] * 20 + ["Adam", "sgd"])) == {"adam", "sgd"}
    assert set(filled(["café", "cafe\u0301"] * 9)) == {"café"}
    for values in (["adam", "Adam"] * 9, ["mW"] * 20 + ["MW"], ["MPa"] * 20 + ["mPa"], ["Co"] * 20 + ["CO"]):
        assert filled(values) == values


def test_numbers_are_labels_only_on_evidence(filled):
    for values in (["007", "7", "12"], ["1.0", "1.10", "2.0"], ["1.10", "1.1", "beta"], ["1.10", "None", ""]):
        assert filled(values, choices=("knob",)) == values
    assert filled(["12", "12.0", "3.0"], choices=("knob",)) == ["12", "12", "3"]
    assert filled(["0.5", "0.50", "1"]) == ["0.5", "0.5", "1"]
    assert filled(["3.1", "3.10"], algorithm_column="knob") == ["3.1", "3.10"]


def test_long_whole_numbers_in_a_frame():
    parts = [2**53, 2**53 + 1, 2**53 + 3]
    table = frame_table(pd.DataFrame({"part": parts, "loss": [3, 1, 2]}), ReadOptions())
    assert cells(table, "part") == list(map(str, parts))


def test_scikit_learns_none_is_a_value(read):
    frame = pd.read_csv(CASES / "grid_with_none.csv")
    recording = read(CASES / "grid_with_none.csv")
    for name in ("max_depth", "max_features"):
        assert labels(recording, name) == frame.params.str.extract(rf"'{name}': '?([\w.]+)")[0].tolist()
        assert "None" in labels(recording, name)


def test_none_differs_from_a_setting_that_did_not_apply(tmp_path):
    params = [{"depth": None, "warm": True}, {"depth": 3, "warm": None}, {"warm": False}]
    frame = pd.DataFrame(params).add_prefix("param_").assign(params=params, mean_test_score=[0.1, 0.2, 0.3])
    frame.to_csv(path := tmp_path / "cv.csv")
    for table in (read_table(path, ReadOptions()), frame_table(frame, ReadOptions())):
        assert cells(table, "param_depth") == ["None", "3", ""]
        assert cells(table, "param_warm") == ["True", "None", "False"]


def test_none_in_a_table_written_by_hand(filled):
    for values in (["3", "None", "8"] * 4, ["l2", "None"] * 4, ["True", "False", "None"] * 4):
        assert filled(values, "max_depth") == values
    assert filled(["3", "None", "n/a"] * 4)[:3] == ["3", "None", ""]
    # A result that is None was never measured.
    assert filled(["None", *map(str, range(30))])[0] == filled(["None", "0.31", "0.52"])[0] == ""
    assert filled(["None", "0", "1"] * 4, "violation")[0] == ""
    assert filled(["None", "0", "1"] * 4, fitness="knob")[0] == ""


def test_a_list_beside_its_copies_counts_once(read):
    def variables(content, **options):
        return [variable.name for variable in read(content, fitness="best_score", **options).variables]

    case = CASES / "list_and_its_copies.csv"
    assert variables(case) == ["gain", "damping"]
    assert variables(case, ignore=("gain", "damping")) == ["x1", "x2"]
    frame = pd.read_csv(case)
    frame.loc[3, "gain"] += 1
    assert "best_params" in frame_table(frame, ReadOptions()).columns


def test_day_first_dates_give_the_order(read):
    oldest_first = pd.read_csv(CASES / "day_first_dates.csv").mean_absolute_error[::-1]
    assert read(CASES / "day_first_dates.csv").runs[0].fitness.tolist() == oldest_first.tolist()


@pytest.mark.parametrize(
    "form",
    [
        *("%d-%m-%Y %H:%M", "%m-%d-%Y %H:%M", "%d/%m/%Y", "%m/%d/%y %I:%M %p", "%d.%m.%y", "%d %b %Y"),
        *("%B %d, %Y", "%d-%b-%y %H:%M:%S", "%a %b %d %H:%M:%S %Y", "%Y-%m-%d_%H-%M-%S", "serial"),
    ],
)
def test_dates_newest_first_in_any_spelling(form, read):
    # No day is past the 12th, so day and month could be either way round.
    days = pd.to_datetime([f"2025-{month:02}-{day:02} 09:30" for month in (3, 4) for day in (2, 7, 11)])
    started = (days - pd.Timestamp("1899-12-30")).days if form == "serial" else days.strftime(form)
    frame = pd.DataFrame({"started": started, "rate": [3, 1, 4, 1, 5, 9], "loss": [2.5, 7, 1, 8, 3, 6]})
    assert read(frame[::-1]).runs[0].fitness.tolist() == frame.loss.tolist()


def test_an_untried_row_is_not_the_header():
    table = read_table(CASES / "pending_scope_small.csv", ReadOptions())
    assert list(table.columns) == ["catalyst", "medium", "dose", "priority", "yield", "purity"]
    assert table.rows == 144


def test_the_best_release_is_given_as_typed():
    result = reportgen.explain(CASES / "release_numbers.csv", choices=["solver_release"], maximise=False)
    assert result.best()["solver_release"] == "1.10"
