"""Real Prefect, real Dask and real signals, all on loopback."""

import functools
import os
import re
import signal
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import httpx
import numpy as np
import psutil
import pytest
from kills import contents, is_alive, kill_and_wait, workers_of
from support import REPORTGEN, cli, page_text, query, run_here, until, write_study

pytestmark = pytest.mark.slow
# While a file named "hold" exists, the objective stalls in the pair's second piece, which gives a fixed
# point to kill at.
SOURCE = """
import itertools, os, pathlib, time
CALLS = itertools.count()
GATE = pathlib.Path(os.environ.get("TEST_GATE", "/nowhere"))
def cost(x):
    is_search = next(CALLS) > 64  # the check at stored solutions takes fewer
    while is_search and (GATE / "hold").exists() and any(GATE.glob("out/trajectories/*/*/*.parquet")):
        (GATE / f"held-{os.getpid()}").touch()
        time.sleep(0.05)
    return float(x ** 2 @ [9, 1, 1])
def faulty(x):
    with open(GATE / "attempts", "a") as file:
        file.write("x")
    raise KeyError("no such material")
"""
PROBLEM = '[[problems]]\nobjective = "own.py:{}"\nvariables = {{ a = [-1, 2], b = [-1, 2], c = [-1, 2] }}\n'
STUDY = (
    'runs = 25\ngenerations = 10\npopulation = 10\n[[algorithms]]\nkind = "de"\n[[algorithms]]\n'
    'kind = "cma-es"\n'
) + PROBLEM.format("cost")
# Prefect would try for seven seconds to send each event.
LOSING = """
from reportgen.flows import cli, server

def command(_):
    with server.starting_early() as ours, server.prefect_server(started=ours):
        from prefect import flow, get_run_logger
        from prefect.events import emit_event
        from prefect.settings import PREFECT_LOGGING_TO_API_ENABLED, temporary_settings

        with temporary_settings({PREFECT_LOGGING_TO_API_ENABLED: True}):
            flow(lambda: get_run_logger().info("unsent"), name="logging")()
        ours.close()
        for _ in range(100):
            emit_event("unsent", {"prefect.resource.id": "test"})
    return 3

cli.run_command = command
cli.main()
"""


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@pytest.fixture
def start(tmp_path, monkeypatch):
    """Starts processes, and kills whatever is left of them at the end."""
    monkeypatch.setenv("TEST_GATE", str(tmp_path))
    with ExitStack() as stack:

        def popen(*arguments):
            log = stack.enter_context((tmp_path / "log").open("a"))
            # A shell's background jobs ignore Ctrl-C, and their children would inherit that.
            hear_ctrl_c = functools.partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
            process = psutil.Popen(list(map(str, arguments)), stdout=log, stderr=log, preexec_fn=hear_ctrl_c)
            stack.callback(lambda: process.poll() is None and kill_and_wait(process, process))
            return process

        yield popen


@pytest.fixture(scope="module")
def undisturbed(tmp_path_factory):
    """The study's tables when nothing goes wrong."""
    folder = tmp_path_factory.mktemp("alone")
    run_here(write_study(folder, STUDY, own=SOURCE), folder / "out")
    return contents(folder / "out")


@pytest.fixture
def study(tmp_path):
    return write_study(tmp_path, STUDY, own=SOURCE)


def held(tmp_path):
    return next((psutil.Process(int(path.name[5:])) for path in tmp_path.glob("held-*")), None)


@pytest.mark.xdist_group("shared prefect")
def test_a_study_under_way_says_how_long_is_left(tmp_path, study, start, prefect, monkeypatch):
    for name, value in prefect.settings.items():
        monkeypatch.setenv(name, value)
    (tmp_path / "hold").touch()
    process = start(*REPORTGEN, "run", study, "--out", tmp_path / "out", "--workers", "1")
    until(
        lambda: re.search(
            r"0 of 2 pairs.*, about .* left; best so far of DE on cost: fitness \d",
            (tmp_path / "log").read_text(),
        )
    )
    assert kill_and_wait(process, process) == []


@pytest.mark.xdist_group("shared prefect")
def test_one_worker_and_two_give_the_same_tables(tmp_path, prefect):
    text = 'title = "Same"\nruns = 12\ngenerations = 12\n'
    text += '[[problems]]\nsuite = "bbobtorch"\nfunctions = [12]\n'
    text += '[[algorithms]]\nkind = "ga"\n[[algorithms]]\nkind = "cma-es"\noptions = { CMA_active = false }'
    path, env = write_study(tmp_path, text), prefect.environment
    for workers in (1, 2):
        result = cli("run", path, "--workers", workers, "--out", tmp_path / str(workers), env=env)
        assert result.returncode == 0 and "CMA-ES runs on pymoo" in result.stderr, result.stderr
    assert contents(tmp_path / "1") == contents(tmp_path / "2")
    until(lambda: prefect.states("Same")[1].get("build the site") == "Completed")
    flow_state, tasks = prefect.states("Same")
    assert {flow_state, *tasks.values()} == {"Completed"}


def test_a_study_killed_at_several_points_carries_on_to_the_same_tables(tmp_path, study, undisturbed, start):
    out, command = tmp_path / "out", [*REPORTGEN, "run", study, "--out", tmp_path / "out", "--workers", "2"]

    (tmp_path / "hold").touch()
    process = start(*command)
    until(lambda: len(process.children()) >= 3)  # two workers, and Prefect's server
    assert kill_and_wait(process, process) == []

    for path in tmp_path.glob("held-*"):
        path.unlink()
    process = start(*command)
    until(lambda: held(tmp_path))
    family = process.children(recursive=True)
    process.send_signal(signal.SIGINT)
    assert process.wait(180) == 1 and not any(map(is_alive, family))
    assert re.search(r"on cost was interrupted after \d+ of 25 runs", page_text(out / "site" / "index.html"))
    assert (
        "Traceback" not in (tmp_path / "log").read_text() and "interrupted" in (tmp_path / "log").read_text()
    )
    finished = {path: path.stat().st_mtime_ns for path in out.rglob("*.parquet")}

    for path in tmp_path.glob("held-*"):
        path.unlink()
    process = start(*command)
    victim = until(lambda: held(tmp_path))
    assert victim in workers_of(process)
    victim.kill()
    (tmp_path / "hold").unlink()
    until(lambda: any((out / ".reportgen" / "scratch").glob("*.duckdb")))
    assert kill_and_wait(process, process) == []

    process = start(*command)
    until(lambda: any((out / ".reportgen" / "scratch").glob("*/docs")))
    assert kill_and_wait(process, process) == []

    assert start(*command).wait() == 0
    assert contents(out) == undisturbed and (out / "site" / "pairs" / "cost" / "de.html").exists()
    assert finished and all(path.stat().st_mtime_ns == stamp for path, stamp in finished.items())


@pytest.mark.xdist_group("shared prefect")
def test_a_failing_pair_is_retried_and_reported_while_the_others_finish(tmp_path, start, prefect):
    text = (
        'title = "Faulty"\nruns = 3\ngenerations = 5\n[[algorithms]]\nkind = "de"\n'
        + PROBLEM.format("faulty")
        + PROBLEM.format("cost")
    )
    path = write_study(tmp_path, text, own=SOURCE)
    result = cli("run", path, "--out", tmp_path / "out", env=prefect.environment)
    assert result.returncode == 2 and "own.py, line 14" in result.stderr and "Traceback" not in result.stderr
    assert (tmp_path / "attempts").read_text() == "xxx"
    assert query(tmp_path / "out", "SELECT problem FROM pairs") == [{"problem": "cost"}]
    home = page_text(tmp_path / "out" / "site" / "index.html")
    assert "DE on faulty failed" in home and str(tmp_path) not in home
    tasks = dict.fromkeys(["DE on cost", "write the warehouse", "build the site"], "Completed")
    until(lambda: prefect.states("Faulty") == ("Failed", tasks | {"DE on faulty": "Failed"}))
    assert {task["name"]: task["run_count"] for task in prefect.tasks("Faulty")}["DE on faulty"] == 3


def test_a_dask_cluster_gives_the_same_tables_though_a_worker_dies(tmp_path, study, undisturbed, start):
    address, dask = f"tcp://127.0.0.1:{free_port()}", [sys.executable, "-m", "dask"]
    start(*dask, "scheduler", "--host", address, "--no-dashboard", "--dashboard-address", "127.0.0.1:0")
    for _ in range(2):
        start(
            *dask,
            "worker",
            address,
            "--host",
            "127.0.0.1",
            "--nthreads",
            "1",
            "--no-nanny",
            "--no-dashboard",
            "--dashboard-address",
            "127.0.0.1:0",
        )
    until(lambda: (tmp_path / "log").read_text().count("Registered to") == 2)
    (tmp_path / "hold").touch()
    process = start(*REPORTGEN, "run", study, "--out", tmp_path / "out", "--dask", address)
    until(lambda: process.poll() is not None or held(tmp_path))
    assert process.poll() is None, (tmp_path / "log").read_text()
    held(tmp_path).kill()
    (tmp_path / "own.py").unlink()  # the workers must do with the source that was sent to them
    (tmp_path / "hold").unlink()
    assert process.wait(200) == 0, (tmp_path / "log").read_text()
    assert contents(tmp_path / "out") == undisturbed


def test_a_server_that_has_gone_neither_holds_up_the_exit_nor_is_complained_of(tmp_path):
    env = os.environ | {"TMPDIR": str(tmp_path), "PREFECT_CLIENT_MAX_RETRIES": "0"}
    result = subprocess.run(
        [sys.executable, "-c", LOSING], env=env, capture_output=True, text=True, timeout=200
    )
    assert (result.returncode, result.stderr) == (3, "") and not list(tmp_path.glob("reportgen-*"))


def test_a_port_that_is_in_use_is_named(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
        result = cli("schedule", "bits", "--cron", "0 6 * * *", "--port", port, cwd=tmp_path)
    assert result.returncode == 1 and f"Port {port} is in use." in result.stderr


def test_servers_that_do_not_answer_are_reported(tmp_path):
    path, port = write_study(tmp_path, STUDY, own=SOURCE), free_port()
    env = os.environ | {"PREFECT_API_URL": f"http://127.0.0.1:{port}/api"}
    with ThreadPoolExecutor() as pool:  # Dask's client idles for ten seconds before it gives up
        waiting = pool.submit(cli, "run", path, "--out", tmp_path / "a", "--dask", f"tcp://127.0.0.1:{port}")
        prefect = cli("run", path, "--out", tmp_path / "b", env=env)
    dask = waiting.result()
    assert dask.returncode == 2 and "No Dask scheduler answers" in dask.stderr
    assert prefect.returncode == 2 and "does not answer" in prefect.stderr


def test_a_schedule_fires_twice_and_says_what_changed(tmp_path, start):
    def write_log(name, seed):
        x = np.random.default_rng(seed).normal(size=(60, 2)) * np.linspace(3, 0.1, 60)[:, None]
        rows = np.c_[np.arange(60) // 6, x, x**2 @ [9, 1]]
        np.savetxt(tmp_path / "logs" / name, rows, delimiter=",", header="generation,a,b,cost", comments="")

    def home():
        path = out / "site" / "index.html"
        return page_text(path) if path.exists() else ""

    def recorded_runs():
        path = out / "site" / "pairs" / "logs" / "optimiser.html"
        return page_text(path) if path.exists() else ""

    out = tmp_path / "out"
    (tmp_path / "logs").mkdir()
    write_log("run1.csv", 1)
    text = 'runs = 8\ngenerations = 20\npopulation = 10\nextra_evaluations = 0\n[[recorded]]\npath = "logs"\n'
    text += PROBLEM.format("cost") + '[[algorithms]]\nkind = "de"\nname = "DE"\n'
    process = start(
        *REPORTGEN,
        "schedule",
        write_study(tmp_path, text, own=SOURCE),
        "--cron",
        "* * * * * */20",
        "--out",
        out,
    )
    until(lambda: process.poll() is not None or "1 run ·" in recorded_runs())
    assert process.poll() is None, (tmp_path / "log").read_text()
    assert "What changed" not in home()
    write_log("run2.csv", 2)
    (tmp_path / "edited").write_text(text + "options = { F = 0.01, CR = 0.0, prob_mut = 0.0 }\n")
    (tmp_path / "edited").replace(tmp_path / "study.toml")
    until(lambda: "got worse" in home())
    assert "2 runs ·" in recorded_runs()
    changed = home().partition("What changed")[2].partition("Where things stand")[0]
    assert "DE on cost got worse" in changed and "F went from 0.5 to 0.01" in changed

    login = out / ".reportgen" / "prefect-login"
    settings = dict(line.split("=", 1) for line in login.read_text().split())
    url, credentials = (
        f"{settings['PREFECT_API_URL']}/artifacts/filter",
        tuple(settings["PREFECT_API_AUTH_STRING"].split(":")),
    )
    assert url.startswith("http://127.0.0.1:") and login.stat().st_mode & 0o077 == 0
    assert httpx.post(url, json={}, trust_env=False).status_code == 401

    def artifacts():
        return [each["data"] for each in httpx.post(url, json={}, auth=credentials, trust_env=False).json()]

    told = until(lambda: [each for each in artifacts() if "got worse" in each])[0]
    assert told.startswith("What changed: **DE on cost got worse**") and "F went from 0.5 to 0.01" in told
    assert any("optimiser on logs: 2 runs in place of 1" in each for each in artifacts())

    family = process.children(recursive=True)
    process.terminate()
    assert process.wait(60) == 0, (tmp_path / "log").read_text()
    until(lambda: not any(map(is_alive, family)), 10)
