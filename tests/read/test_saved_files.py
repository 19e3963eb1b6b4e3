"""Files as people save them give the clean file's result, or a message that names the cause."""

import gzip
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from reportgen.core.errors import InputError


def csv(frame, **how):
    return frame.to_csv(index=False, **how)


SAVED = {
    "plain": csv,
    "index": lambda frame: frame.to_csv(),
    "tabs": lambda frame: csv(frame, sep="\t"),
    "spaces": lambda frame: "# " + csv(frame, sep=" ").replace(" ", "   "),
    "semicolons and commas": lambda frame: csv(frame, sep=";", decimal=","),
    "quoted commas": lambda frame: csv(frame, decimal=","),
    "excel hint": lambda frame: "sep=;\r\n" + csv(frame, sep=";", lineterminator="\r\n"),
    "byte-order mark": lambda frame: csv(frame).encode("utf-8-sig"),
    "utf-16": lambda frame: csv(frame, sep="\t").encode("utf-16"),
    "utf-16 unmarked": lambda frame: csv(frame).encode("utf-16-le"),
    "windows-1252": lambda frame: csv(frame).encode("cp1252"),
    "gzip": lambda frame: gzip.compress(csv(frame).encode()),
    "title case": lambda frame: csv(frame.rename(columns=str.title)),
    "stray spaces": lambda frame: csv(frame).replace(",", " , "),
    "blank rows": lambda frame: csv(frame).replace("\n7,0", "\n\n,,,,\n  \n7,0"),
    "title": lambda frame: "Bracket study, March 2025\nRun by,Ana,,,\n\n" + csv(frame),
    "footer": lambda frame: csv(frame) + "End of log\n",
    "trailing delimiter": lambda frame: csv(frame, lineterminator=",\n").replace("größe,", "größe"),
    "repeated header": lambda frame: csv(frame[:30]) + "\ufeff" + csv(frame[30:]),
    "cut last line": lambda frame: csv(frame) + "7,6,0.1",
    "runs interleaved": lambda frame: csv(frame.sort_values("generation", kind="stable")),
    "generations from 1": lambda frame: csv(frame.assign(generation=frame.generation + 1)),
    "units": lambda frame: csv(frame.rename(columns={"fitness": "Fitness (kg)"})),
}


@pytest.mark.parametrize("form", SAVED)
def test_a_resaved_file_reads_the_same(form, frame, read, assert_holds):
    assert_holds(read(SAVED[form](frame)), frame)


def test_parquet(frame, read, assert_holds, tmp_path):
    frame.to_parquet(tmp_path / "log.parquet")
    assert_holds(read(tmp_path / "log.parquet"), frame)


def test_a_workbook_with_a_title_and_two_tables(frame, read, assert_holds, tmp_path):
    frame = frame.round(6)  # a workbook keeps 15 digits
    path = tmp_path / "log.xlsx"
    with pd.ExcelWriter(path) as book:
        frame[:10].to_excel(book, sheet_name="Draft", index=False)
        frame.to_excel(book, sheet_name="Final", index=False, startrow=2, startcol=1)
        book.sheets["Final"]["A1"] = "Bracket study"
    with pytest.raises(InputError, match=r'"Draft" and "Final".*--sheet'):
        read(path)
    assert_holds(read(path, sheet="final"), frame)


def test_windows_1252_beyond_the_sample(read):
    rows = "".join(f"{row},{-row % 7},{row % 11}.5,{'ab'[row % 2]}\n" for row in range(30_000))
    recording = read(f"evals,f,x,wood\n{rows}30000,0,1.5,chêne\n".encode("cp1252"), maximise=False)
    assert recording.variables[1].choices == ("a", "b", "chêne")


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16", "utf-16-be"])
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_characters_across_the_ends_of_blocks(encoding, pack, read, monkeypatch):
    rows = "".join(f"{-row},{'éà€'[row % 3] * 9}\n" for row in range(60))
    for size in range(100, 140, 4):
        monkeypatch.setattr("reportgen.read.parsing.text.HEAD_BYTES", size)
        recording = read(pack(f"f,wood\n{rows}".encode(encoding)))
        assert set(recording.variables[0].choices) == {letter * 9 for letter in "éà€"}


@pytest.mark.parametrize("name", ["×", "“a”", "½", "ÄÖÜ", "µm–°C"])
@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16-le", "utf-16-be", "utf-32"])
def test_symbols_in_a_short_file_are_not_garbled(name, encoding, read):
    assert read(f"f,{name}\n2,1\n1,3\n".encode(encoding)).variables[0].name == name


@pytest.mark.parametrize("name", ["BMI", "MZ", "ID3"])
def test_a_first_name_like_a_binary_signature(name, read):
    assert read(f"{name},f\n1,2\n3,1\n").variables[0].name == name


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16-le"])
def test_one_late_accent_at_any_place_in_a_block(encoding, read, monkeypatch):
    content = ("f,wood\n" + "2,oak\n1,ash\n" * 20 + "0,chêne\n").encode(encoding)
    for size in range(120, 130):
        monkeypatch.setattr("reportgen.read.parsing.text.HEAD_BYTES", size)
        assert "chêne" in read(content).variables[0].choices


def test_another_encoding_is_asked_for(read):
    content = "f,šťastný\n2,1\n1,3\n".encode("cp1250")
    with pytest.raises(InputError, match="--encoding"):
        read(content)
    assert read(content, encoding="cp1250").variables[0].name == "šťastný"


@pytest.mark.parametrize("headings", [(1, 2), ("1.0", "2.0"), ("1E+00", "2.0E+00")])
def test_the_papers_layout(headings, frame, read):
    recording = read(frame.set_axis(["Run", "Gen", "F", *headings], axis=1).astype(float))
    assert [variable.name for variable in recording.variables] == ["x1", "x2"]
    assert [run.number for run in recording.runs] == [3, 7]


def test_the_papers_own_rows(read):
    path = Path(__file__).parents[3] / "shared/published/bbob_f3_sample_rows.csv"
    if not path.exists():
        pytest.skip("the authors' rows are not here")
    (run,) = read(path).runs
    assert run.number == 91
    np.testing.assert_array_equal(run.x, np.loadtxt(path, delimiter=",", skiprows=1)[:, 3:])


def test_thousands_are_read_where_the_decimal_mark_is_plain(read):
    (run,) = read("f;a\n1.234,5;1.000\n2,25;−3\n").runs
    assert run.fitness.tolist() == [1234.5, 2.25]
    assert run.x[:, 0].tolist() == [1000, -3]


def test_labels_typed_in_two_ways_are_one(frame, read):
    recording = read(frame.assign(metal=["steel", "tin"] * 29 + ["STEEL", "tin."]))
    assert recording.variables[2].choices == ("steel", "tin")
    assert 'In column "metal", "STEEL" was read as "steel".' in recording.notes


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("1,2.5,3\n4,5.5,6\n", "no row of column names"),
        ("f;a\n1,234;2\n1,100;3\n", "1,234 could be.*--decimal"),
        ("f;a\n1,5;2.5\n", "mixes decimal points"),
        ("f,a\n3,1\n\n2,1,5\n1,2\n", "line 4 has 3 cells"),
        ("f,a,b\n3,1,1\n2,1\n1,2,1\n", "line 3 has 2 cells"),
        ("Title\nf,a\n3,1\n\n# remark\n2,oops\n1,2\n", "line 6, column \"a\" holds 'oops'"),
        ("f,a\n3,1\n2 kg,1\n", "line 3, column \"f\" holds '2 kg'"),
        ("f,a,b\n3,1.5 mm,1\n2,2.5 mm,2\n", "line 2, column \"a\" holds '1.5 mm'"),
        ("run,f,a\n1,3,1\n,2,2\n", 'line 3, column "run" is blank'),
        ("run,f,a\n1,3,1\n1,2,2\nTotal,5,3\n", "line 4.*'Total'"),
        ('f,a,note\n3,1,ok\n2,2,"odd\n1,3,ok\n', "line 3.*opens a quote"),
        ('f,a,b\n3,1,1\n"2,2,1\n1,3,1\n', "line 3 opens a quote"),
        ("f,a,a\n3,1,2\n", '2 columns named "a"'),
        ("gen,best,mean\n0,3,4\n1,2,3\n", "no positions.*Recorder"),
        ("f1,f2,a\n1,2,3\n", "several objectives.*--fitness"),
        ("x,y,z\n1,2,3\n", "plainly the fitness"),
        ("f,a\nred,1\nblue,2\n", "no solution has both"),
        ('f,x\n2,"[1, 2]"\n1,"[1, 2, 3]"\n', "line 2.*length 2"),
        ('f,x\n2,"[1 2 3]"\n1,"[1 ... 3]"\n', r"line 3.*'\.\.\.'"),
        ("f,bits\n2,10110\n1,110\n", "leading zeros"),
        (gzip.compress(b"f,a\n" + b"1,2\n" * 999, mtime=0)[:-12], "cannot be read"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "is not text, Parquet"),
        (b"PK\x03\x04 not a workbook", "not a whole xlsx"),
        ("f," + ",".join(f"x{n}" for n in range(1001)) + "\n" + "1," * 1001 + "1\n", "limit is 1,000"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_bad_input_names_the_file_and_the_cause(content, message, read):
    with pytest.raises(InputError, match=message) as caught:
        read(content)
    assert "log.csv" in str(caught.value)
