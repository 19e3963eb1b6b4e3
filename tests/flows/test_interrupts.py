"""Ctrl-C at the moments where Python or a library would lose it, or turn it into something else."""

import signal
import subprocess
import sys

import pytest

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
