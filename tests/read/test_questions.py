"""A doubt is a question at a terminal, and a command to paste elsewhere."""

import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from reportgen.flows.cli import run_command
from support import query

import reportgen

CASES = Path(__file__).parents[1] / "fixtures" / "cases"
PROMPT = b"press Enter for 1: "


@pytest.fixture
def case(tmp_path):
    return lambda name: shutil.copy(CASES / name, tmp_path)


def at_a_terminal(arguments, *replies):
    """The exit status, and all that the terminal showed."""
    pty = pytest.importorskip("pty")
    ours, theirs = pty.openpty()
    # Opened by the leader of a new session, it is the controlling terminal, so Ctrl-C reaches the command.
    start = (
        "import os, signal; signal.signal(signal.SIGINT, signal.default_int_handler); "
        "os.close(os.open(os.ttyname(0), os.O_RDWR)); from reportgen.flows.cli import main; main()"
    )
    command = [sys.executable, "-c", start, *map(str, arguments)]
    shown, waiting = b"", list(replies)
    with subprocess.Popen(
        command, stdin=theirs, stdout=theirs, stderr=theirs, start_new_session=True
    ) as child:
        os.close(theirs)
        while True:
            try:
                chunk = os.read(ours, 4096)
            except OSError:  # how Linux says that the other end has closed
                chunk = b""
            if not chunk:
                break
            shown += chunk
            if shown.count(PROMPT) > len(replies) - len(waiting):
                os.write(ours, waiting.pop(0) if waiting else b"\x04")
        os.close(ours)
    assert not waiting, shown
    return child.returncode, shown.decode()


def test_questions_are_answered_at_a_terminal(case, tmp_path):
    command = ["explain", case("rig_replicates.csv"), "--out", tmp_path / "out"]
    status, shown = at_a_terminal(command, b"what?\n", b"wobbleScore\n", b"Higher\n")
    assert status == 0 and "Which result counts?" in shown and "gain, speed and brake" in shown
    (pair,) = query(tmp_path / "out", "FROM pairs")
    assert (pair["fitness_name"], pair["maximise"], pair["direction_known"]) == ("wobbleScore", True, True)
    assert pair["command"].endswith("--fitness wobbleScore --maximise")


@pytest.mark.parametrize("key", [b"\x03", b"\x04"], ids=["Ctrl-C", "end of input"])
def test_an_unanswered_question_stores_nothing(case, tmp_path, key):
    log = case("direction_unknowable.csv")
    status, shown = at_a_terminal(["explain", log, "--out", tmp_path / "out", "--save"], key)
    assert status in (1, 2) and "Traceback" not in shown
    assert list(tmp_path.iterdir()) == [Path(log)]


def test_each_objective_is_asked_about_and_the_replies_are_saved(case):
    log = case("explorer_two_outputs.csv")
    assert at_a_terminal(["inspect", log, "--save"], b"3\n", b"higher\n", b"lower\n")[0] == 0
    (pair,) = reportgen.explain(log).table("pairs").to_pylist()
    assert pair["direction_known"] and pair["maximise"] and len(pair["objectives"]) == 2


def test_without_a_terminal_the_command_to_paste_works(case, capsys):
    assert run_command(["inspect", case("rig_replicates.csv")]) == 2
    command = shlex.split(capsys.readouterr().err.splitlines()[-1])
    assert command[0] == "reportgen" and run_command(command[1:]) == 0
    rows = [line.split() for line in capsys.readouterr().out.splitlines()]
    assert ["fitness", "stated", "runtime_ms"] in rows and [
        "direction",
        "evident",
        "lower",
        "is",
        "better",
    ] in rows


def test_the_command_to_paste_is_complete_and_its_guesses_are_marked(case, capsys):
    assert run_command(["inspect", case("final_front_unordered.csv")]) == 2
    rows = [line.split() for line in capsys.readouterr().err.splitlines()]
    assert ["fitness", "guessed", "sag"] in rows and ["direction", "guessed", "lower", "is", "better"] in rows
    assert rows[-1][-5:] == ["--fitness", "sag", "--minimise", "--variables", "span,ribs"]


def test_a_saved_reading_holds_until_a_flag_overrules_it(case, tmp_path):
    log = case("direction_unknowable.csv")
    assert run_command(["inspect", log, "--maximise", "--save"]) == 0
    highest, lowest = (reportgen.explain(log, **flag).best().fitness for flag in ({}, {"maximise": False}))
    assert highest > lowest
    Path(f"{log}.reading.toml").write_text("maximize = true")
    with pytest.raises(reportgen.InputError, match=r"reading\.toml.*Did you mean 'maximise'"):
        reportgen.explain(log)


def test_a_study_uses_the_saved_reading(case, tmp_path):
    assert run_command(["inspect", case("direction_unknowable.csv"), "--maximise", "--save"]) == 0
    (tmp_path / "study.toml").write_text('[[recorded]]\npath = "direction_unknowable.csv"\n')
    assert run_command(["run", str(tmp_path / "study.toml"), "--out", str(tmp_path / "out")]) == 0
    assert query(tmp_path / "out", "SELECT maximise, direction_known FROM pairs") == [
        {"maximise": True, "direction_known": True}
    ]
