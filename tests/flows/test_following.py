"""Following a log, one look at a time. tests/site/test_renewal.py runs the whole command."""

import functools
import io
import sqlite3
from contextlib import closing

import numpy as np
import optuna
import pytest
from hypothesis import given
from hypothesis import strategies as st
from reportgen.flows import following
from reportgen.flows.asking import LogReader, options_in
from reportgen.flows.cli import build_parser
from support import query

from reportgen.core.study import AnalysisSettings
from reportgen.pipeline import importing, update
from reportgen.read.parsing.growing import whole_lines_only
from reportgen.read.parsing.text import open_text
from reportgen.store.folder import Folder


@pytest.fixture
def follower(tmp_path, monkeypatch):
    """Without sites, which other tests cover. It lists the rows of each analysis."""
    analyses = []

    def counted(old, runs, objective):
        analyses.append(sum(len(run.x) for run in runs))
        return renew(old, runs, objective)

    renew = importing.renew_imported
    monkeypatch.setattr(importing, "renew_imported", counted)
    monkeypatch.setattr(update, "build_site", lambda *_, **__: None)

    def make(path, *flags):
        typed = ["explain", str(path), "--follow", *flags]
        args = build_parser().parse_args(typed)
        args.typed = typed
        how = importing.Import(AnalysisSettings(), "")
        made = following.Follower(LogReader(args, options_in(args)), Folder(tmp_path / "out"), how)
        made.analyses = analyses
        return made

    return make


def table(rows, fitness="loss", seed=0):
    x = np.random.default_rng(seed).random((rows, 2))
    return f"trial,a,b,{fitness}\n" + "".join(
        f"{trial},{a:.4f},{b:.4f},{a * a + b:.4f}\n" for trial, (a, b) in enumerate(x)
    )


def stored(tmp_path):
    return [row["fitness"] for row in query(tmp_path / "out", "FROM solutions ORDER BY evaluations")]


def run_files(tmp_path):
    return list((tmp_path / "out").rglob("run-*.parquet"))


def test_only_new_whole_rows_cost_an_analysis_and_replaced_files_go(tmp_path, follower, capsys):
    log, text = tmp_path / "log.csv", table(12)
    followed = follower(log, "--minimise")
    followed.look()
    assert "log.csv to appear" in capsys.readouterr().err
    log.write_text(table(0))
    followed.look()
    assert "Waiting" in capsys.readouterr().err and not (tmp_path / "out").exists()

    log.write_text(table(11))
    for _ in range(3):
        followed.look()
    log.write_text(table(11))
    followed.look()
    log.write_text(text[:-3])  # the last number has lost two digits, and is still a number
    followed.look()
    assert followed.analyses == [11] and len(stored(tmp_path)) == 11
    said = capsys.readouterr()
    assert said.out.count("Result") == 1 and "last line of log.csv is left out" in said.err

    log.write_text(text)
    followed.look()
    assert stored(tmp_path) == [float(line.split(",")[-1]) for line in text.splitlines()[1:]]
    assert followed.analyses == [11, 12] and len(run_files(tmp_path)) == 1

    again = follower(log, "--minimise")
    again.look()
    assert followed.analyses == [11, 12]

    (longest,) = run_files(tmp_path)
    for rows in (8, 9):
        log.write_text(table(rows))
        followed.look()
    assert len(stored(tmp_path)) == 9 and longest.exists() and len(run_files(tmp_path)) == 2


def test_another_experiment_in_the_same_file_replaces_nothing(tmp_path, follower, capsys):
    (log := tmp_path / "log.csv").write_text(table(8))
    followed = follower(log, "--minimise")
    followed.look()
    log.write_text(table(10, seed=1))
    followed.look()
    followed.look()
    assert len(stored(tmp_path)) == 8 and "--on-clash" in capsys.readouterr().err and followed.is_behind()


def test_a_folder_that_gains_a_file_holds_one_pair(tmp_path, follower):
    (logs := tmp_path / "logs").mkdir()
    followed = follower(logs, "--minimise")
    followed.look()
    for seed in range(2):
        (logs / f"seed{seed}.csv").write_text(table(8, seed=seed))
        followed.look()
    assert [pair["runs"] for pair in query(tmp_path / "out", "FROM pairs")] == [2]
    assert len(run_files(tmp_path)) == 2


def test_a_direction_that_turns_is_announced(tmp_path, follower, capsys):
    generator = np.random.default_rng(0)
    lines = [f"{t},{generator.random():.4f},{t + 5 * generator.random():.4f}\n" for t in range(40)]
    followed = follower(log := tmp_path / "log.csv", "--fitness", "y")
    ways = []
    for rows in (4, 40):
        log.write_text("trial,a,y\n" + "".join(lines[:rows]))
        followed.look()
        ways += query(tmp_path / "out", "SELECT maximise FROM pairs")
    assert ways == [{"maximise": False}, {"maximise": True}]
    assert 'a higher "y" is now taken as better' in capsys.readouterr().err


def test_a_question_is_asked_once(tmp_path, follower, capsys, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO("Higher\n"))
    monkeypatch.setattr("sys.stdin.isatty", lambda: True)
    monkeypatch.setattr("sys.stderr.isatty", lambda: True)
    followed = follower(log := tmp_path / "log.csv", "--fitness", "y")
    for rows in (6, 7):
        log.write_text(table(rows, "y"))
        followed.look()
    assert capsys.readouterr().err.count("Is a higher or a lower") == 1 and followed.analyses == [6, 7]
    assert query(tmp_path / "out", "SELECT maximise FROM pairs") == [{"maximise": True}]


def test_a_locked_database_is_waited_out(tmp_path, follower, capsys, monkeypatch):
    study = optuna.create_study(storage=f"sqlite:///{tmp_path / 'study.db'}")
    followed = follower(tmp_path / "study.db")
    followed.look()
    assert "no finished Optuna trials" in capsys.readouterr().err
    study.optimize(lambda trial: trial.suggest_float("a", 0, 1), 4)
    monkeypatch.setattr(sqlite3, "connect", functools.partial(sqlite3.connect, timeout=0))
    with closing(sqlite3.connect(tmp_path / "study.db")) as writer:
        writer.execute("BEGIN EXCLUSIVE")
        followed.look()
    assert "study.db is locked" in capsys.readouterr().err
    followed.look()
    assert stored(tmp_path) == [trial.value for trial in study.trials]


def test_it_rests_three_times_as_long_as_it_worked(tmp_path, follower, monkeypatch):
    monkeypatch.setattr(following, "_cpu_seconds", iter([5, 15]).__next__)
    assert follower(tmp_path / "log.csv").look() == 30


@given(st.integers(2, 60), st.sampled_from(["utf-8", "utf-16"]), st.sampled_from(["\n", "\r\n"]))
def test_a_file_cut_anywhere_gives_whole_lines_however_it_grows(tmp_path_factory, length, encoding, end):
    lines, path = ["größe,y", "1,0.125", "2,0.25", "3,10.5"], tmp_path_factory.getbasetemp() / "cut.csv"
    whole = "".join(line + end for line in lines).encode(encoding)
    length -= length % 2 * (encoding == "utf-16")
    expected = whole[:length].decode(encoding, "ignore").replace("\r\n", "\n").replace("\r", "\n").count("\n")
    path.write_bytes(whole[:length])
    with whole_lines_only():
        for _ in range(2):
            with open_text(path, encoding) as file:
                assert file.read().splitlines() == lines[:expected]
            path.write_bytes(whole)


def test_a_journal_is_read_up_to_its_half_written_entry(tmp_path, follower):
    path = tmp_path / "journal.log"
    storage = optuna.storages.JournalStorage(optuna.storages.journal.JournalFileBackend(str(path)))
    study = optuna.create_study(storage=storage)
    study.optimize(lambda trial: trial.suggest_float("a", 0, 1), 4)
    values, whole, followed = [trial.value for trial in study.trials], path.read_bytes(), follower(path)
    for content, finished in ((whole[:-20], 3), (whole, 4)):
        path.write_bytes(content)
        followed.look()
        assert stored(tmp_path) == values[:finished]
