"""Ctrl-C at the moments where Python or a library would lose it, or turn it into something else."""

import signal
import subprocess
import sys
import time

import psutil
import pytest
from kills import contents, is_alive
from support import page_text, query, run_here, until, write_study

from reportgen.narrate.pages import summary_of
from reportgen.pipeline.reading import open_report
from reportgen.store.folder import Folder

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="sends POSIX signals")
COMMAND = """
import gc, os, pathlib, signal, sys, threading, time
from reportgen.core.errors import InputError
from reportgen.flows import cli

ENDLESS = "SELECT sum(hash(range)) FROM range(1000000000000)"

def press():
    signal.raise_signal({number})

def in_a_string():  # as when a library that is being imported makes a dataclass
    exec("press()")

def in_a_finaliser():
    type("Finalised", (), dict(__del__=lambda self: press()))()

def in_the_collector():
    gc.callbacks.append(lambda *_: (gc.callbacks.pop(), press()))
    gc.collect()

def in_a_query():
    from reportgen.warehouse.connection import connect
    connection = connect(threads=1)
    threading.Timer(0.2, os.kill, (os.getpid(), {number})).start()
    connection.execute(ENDLESS).fetchall()

def in_a_users_query():
    from reportgen.warehouse import query
    check = query.check_reading
    timer = threading.Timer(0.2, os.kill, (os.getpid(), {number}))
    query.check_reading = lambda *arguments: (check(*arguments), timer.start())
    with query.duckdb.connect("warehouse.duckdb") as connection:
        connection.execute("CREATE TABLE meta AS SELECT 1 AS format_version")
    query.print_query(pathlib.Path("warehouse.duckdb"), ENDLESS, "table", sys.stdout)

def in_a_reader():
    try:
        press()
    except KeyboardInterrupt:
        raise InputError("log.csv cannot be read.") from None

def in_a_bare_except():
    try:
        press()
    except:
        pass

def before_a_long_clean_up():
    try:
        press()
    finally:
        time.sleep(3 * cli.interrupts.REPEAT_SECONDS)
        print("cleaned up", file=sys.stderr)

def in_the_background():
    press()
    sys.exit(0)

class Imports:
    def find_spec(self, name, *_):
        if name == "duckdb":
            press()

def summary(args):
    {moment}()
    for _ in range(3000):
        time.sleep(0.01)
    return 0

signal.signal(signal.SIGINT, signal.{inherited})
if "{moment}" == "in_the_first_imports":
    sys.meta_path.insert(0, Imports())
else:
    from reportgen.flows import commands
    commands.summary = summary
cli.main()
"""
MESSAGE = "reportgen: interrupted. Finished work is kept; run the same command to carry on.\n"


def interrupted(folder, moment, number, inherited="default_int_handler"):
    (folder / "command.py").write_text(COMMAND.format(moment=moment, number=int(number), inherited=inherited))
    command = [sys.executable, "-m", "command", "summary"]
    result = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=120)
    return result.returncode, result.stderr


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM], ids=["ctrl-c", "sigterm"])
@pytest.mark.parametrize(
    "moment",
    [
        "in_the_first_imports",
        "in_a_string",
        "in_a_finaliser",
        "in_the_collector",
        "in_a_query",
        "in_a_users_query",
        "in_a_reader",
        "in_a_bare_except",
    ],
)
def test_an_interrupt_gets_one_message_and_status_1_wherever_it_lands(tmp_path, moment, number):
    assert interrupted(tmp_path, moment, number) == (1, MESSAGE)


def test_cleaning_up_is_not_interrupted_again(tmp_path):
    assert interrupted(tmp_path, "before_a_long_clean_up", signal.SIGINT) == (1, "cleaned up\n" + MESSAGE)


def test_a_background_job_stays_deaf_to_ctrl_c(tmp_path):
    assert interrupted(tmp_path, "in_the_background", signal.SIGINT, "SIG_IGN") == (0, "")


RUN = """
import signal, time
from reportgen.flows import cli
from reportgen.pipeline import update

def wait(*_, **__):
    print("waiting", flush=True)
    while True:
        time.sleep(0.01)

if {stalls}:
    update.publish = wait
signal.signal(signal.SIGINT, signal.default_int_handler)
cli.main()
"""
OBJECTIVE = """
import pathlib, time
HERE = pathlib.Path(__file__).parent
def cost(x):
    calls = HERE / "calls"
    while (HERE / "hold").exists() and calls.exists() and len(calls.read_text().split()) >= 44:
        (HERE / "held").touch()
        time.sleep(0.05)
    time.sleep(0.002)
    with calls.open("a") as file:
        print(float(x @ x), file=file)
    return float(x @ x)
"""
STUDY = """
runs = 1
generations = 9
population = 8
extra_evaluations = 0
algorithms = [{ kind = "de" }, { kind = "pso" }]
problems = [{ objective = "own.py:cost", variables = { a = [-1, 2], b = [-1, 2] } }]
"""


def run_until_held(folder, prefect, presses, number=signal.SIGINT):
    """Ctrl-C comes in the first pair's sixth generation."""
    study = write_study(
        folder, f"title = '{folder.name}'{STUDY}", own=OBJECTIVE, command=RUN.format(stalls=presses > 1)
    )
    (folder / "hold").touch()
    command = [sys.executable, "-m", "command", "run", study, "--workers", "1"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    process = psutil.Popen(command, cwd=folder, env=prefect.environment, text=True, **pipes)
    try:
        deadline = time.monotonic() + 300
        while not (folder / "held").exists():
            assert process.poll() is None and time.monotonic() < deadline
            time.sleep(0.05)
        family = process.children(recursive=True)
        until(lambda: prefect.states(folder.name) == ("Running", {"DE on cost": "Running"}))
        process.send_signal(number)
        for _ in range(presses - 1):
            assert process.stdout.readline() == "waiting\n"
            process.send_signal(signal.SIGINT)
        printed, said = process.communicate(timeout=300)
    finally:
        if process.poll() is None:
            process.kill()
    assert process.returncode == 1 and family and not any(map(is_alive, family)) and "Traceback" not in said
    until(lambda: prefect.states(folder.name) == ("Crashed", {"DE on cost": "Cancelled"}))
    (folder / "hold").unlink()
    return printed, said


@pytest.mark.slow
@pytest.mark.xdist_group("shared prefect")
def test_ctrl_c_leaves_a_report_of_the_finished_generations_and_the_next_run_carries_on(tmp_path, prefect):
    printed, said = run_until_held(tmp_path, prefect, 1)
    out, values = tmp_path / "report", list(map(float, (tmp_path / "calls").read_text().split()))
    assert len(values) == 44 and "Result" in printed
    assert query(out, "SELECT algorithm, best_fitness FROM runs") == [
        {"algorithm": "DE", "best_fitness": min(values[:40])}
    ]
    assert "Next: Finish the study with the same command" in printed and "Stop" not in printed
    with open_report(Folder(out)) as report:
        summary = summary_of(report)
    for text in (said, summary.replace("**", ""), page_text(out / "site" / "index.html")):
        assert "DE on cost was interrupted after 5 of 9 generations." in text
        assert "interrupted, so PSO on cost is left out" in text

    _, notices, _ = run_here(tmp_path / "study.toml", out)
    assert not any("changed" in notice for notice in notices)
    text = (tmp_path / "study.toml").read_text()
    run_here(write_study(tmp_path / "alone", text, own=OBJECTIVE), tmp_path / "alone" / "out")
    assert contents(out) == contents(tmp_path / "alone" / "out")


IN_A_LIBRARY = """
import signal
from reportgen.flows import cli, server

server.quieten_prefect()
from reportgen.flows import study

def best_stored(*arguments):  # the real one has Arrow import pandas
    study.best_stored = real
    signal.raise_signal({number})
    print("carried on")
    return real(*arguments)

real, study.best_stored = study.best_stored, best_stored
signal.signal(signal.SIGINT, signal.default_int_handler)
cli.main()
"""


@pytest.mark.slow
@pytest.mark.xdist_group("shared prefect")
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM], ids=["ctrl-c", "sigterm"])
def test_a_study_is_never_stopped_in_the_middle_of_a_library(tmp_path, prefect, number):
    study = write_study(tmp_path, STUDY, own=OBJECTIVE, command=IN_A_LIBRARY.format(number=int(number)))
    (tmp_path / "hold").touch()
    command = [sys.executable, "-m", "command", "run", study, "--workers", "1"]
    ended = subprocess.run(
        command, cwd=tmp_path, env=prefect.environment, capture_output=True, text=True, timeout=120
    )
    assert ended.returncode == 1 and "carried on" in ended.stdout
    assert "Writing a report of what was finished" in ended.stderr and "Traceback" not in ended.stderr


@pytest.mark.slow
@pytest.mark.xdist_group("shared prefect")
def test_ctrl_c_after_sigterm_ends_at_once(tmp_path, prefect):
    _, said = run_until_held(tmp_path, prefect, 2, signal.SIGTERM)
    assert said.endswith(MESSAGE) and not (tmp_path / "report" / "site").exists()
