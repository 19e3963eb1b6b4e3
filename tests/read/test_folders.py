"""Which files make a pair, and what it is called."""

import subprocess
import sys

import pytest

from reportgen.core.errors import InputError


@pytest.fixture
def folder(tmp_path, frame):
    """Writes a different single run to each name, in a folder called bracket."""

    def write(*names):
        for index, name in enumerate(names):
            path = tmp_path / "bracket" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            frame[:30].drop(columns="run").assign(width=frame.width + index).to_csv(path, index=False)
        return tmp_path / "bracket"

    return write


@pytest.mark.parametrize(
    ("names", "options", "expected"),
    [
        (["run_1.csv", "run_2.csv"], {}, {("optimiser", "bracket", 2)}),
        (["seed1/log.csv", "seed2/log.csv"], {}, {("optimiser", "log", 2)}),
        (["f1.csv", "f2.csv"], {}, {("optimiser", "f1", 1), ("optimiser", "f2", 1)}),
        (["ga_1.csv", "ga_2.csv", "de.csv"], {}, {("optimiser", "ga", 2), ("optimiser", "de", 1)}),
        (["ga.csv", "de.csv"], {"problem": "p"}, {("ga", "p", 1), ("de", "p", 1)}),
        (["ga.csv", "de.csv"], {"files": "runs"}, {("optimiser", "bracket", 2)}),
        (
            ["GA/1.csv", "GA/2.csv", "DE/1.csv", "DE/2.csv"],
            {"files": "algorithms"},
            {("GA", "bracket", 2), ("DE", "bracket", 2)},
        ),
        (["cr1.csv", "cr9.csv"], {"files": "algorithms"}, {("cr1", "bracket", 1), ("cr9", "bracket", 1)}),
    ],
)
def test_files_are_grouped_by_name(names, options, expected, folder, read_all):
    found = read_all(folder(*names), **options)
    assert {(each.algorithm, each.problem, len(each.runs)) for each in found} == expected


def test_runs_keep_the_numbers_of_their_files(folder, read, frame):
    runs = read(folder("run10.csv", "run2.csv")).runs
    assert [(run.number, run.x[0, 0]) for run in runs] == [(2, frame.width[0] + 1), (10, frame.width[0])]


def test_a_file_a_generation_is_not_taken_for_runs(folder, read):
    with pytest.raises(InputError, match="one file a generation"):
        read(folder("gen_0.csv", "gen_1.csv"))


def test_unrelated_files_and_reports_are_skipped(folder, read):
    path = folder("run1.csv", "report/trajectories/run2.csv")
    (path / "report/.reportgen").mkdir()
    (path / "README.md").write_text("Runs of 3 March")
    (path / "notes.txt").write_text("Tried 3 seeds, then 5.\n")
    recording = read(path)
    assert len(recording.runs) == 1
    assert recording.notes[-1] == "README.md, report and notes.txt held no log and were skipped."
    assert recording.sources == (str(path),)


def test_a_damaged_log_in_a_folder_is_not_skipped(folder, read):
    path = folder("run1.csv", "run2.csv")
    with (path / "run2.csv").open("a") as file:
        file.write("5,1,oops,2\n")
    with pytest.raises(InputError, match=r"run2\.csv, line 32"):
        read(path)


def test_the_same_run_counts_once(folder, read_all):
    path = folder("run1.csv")
    (path / "run2.csv").write_bytes((path / "run1.csv").read_bytes())
    (recording,) = read_all(path, path / "run1.csv", path)
    assert len(recording.runs) == 1


def test_columns_are_matched_by_name_across_files(tmp_path, frame, read, assert_holds):
    frame[:30].to_csv(tmp_path / "run3.csv", index=False)
    frame[30:].iloc[:, ::-1].rename(columns=str.title).to_csv(tmp_path / "run7.csv", index=False)
    assert_holds(read(tmp_path), frame)
    frame[30:].drop(columns="width").to_csv(tmp_path / "run7.csv", index=False)
    with pytest.raises(InputError, match="not runs of one problem"):
        read(tmp_path)


def test_missing_paths_and_empty_folders(tmp_path, read):
    with pytest.raises(InputError, match="does not exist"):
        read(tmp_path / "gone.csv")
    with pytest.raises(InputError, match="holds no log"):
        read(tmp_path)


def test_importing_is_light():
    script = (
        "import sys, reportgen.core.read_options; assert 'numpy' not in sys.modules;"
        "import reportgen.read.sources, reportgen.record.recorder;"
        "print({'pandas', 'torch', 'prefect', 'sklearn', 'pymoo', 'scipy'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"
