"""Studies of an external program, with real processes: how often it is called, and killing it halfway."""

import json
import runpy
import shutil
import signal
import subprocess
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace

import numpy as np
import psutil
import pytest
from kills import is_alive
from reportgen.flows.evaluators import isolated
from reportgen.flows.pool import Pool
from support import REPORTGEN, ROOT, query, run_here

from reportgen.pipeline.rebuild import rebuild
from reportgen.pipeline.update import update_study
from reportgen.store.folder import Folder
from reportgen.study.load import load_study

pytestmark = pytest.mark.slow
EXAMPLE = ROOT / "examples" / "external_solver"
# While `hang` exists, calls after the tenth start a child, an orphan and one in another session, and wait.
SOLVER = """#!/bin/sh
here=$(dirname "$0")
if [ -e "$here/hang" ] && [ "$(wc -l < "$here/calls")" -ge 10 ]; then
    sleep 300 & child=$!
    orphan=$(sleep 300 > /dev/null & echo $!)
    setsid sleep 300 &
    echo $$ $child $orphan $! >> "$here/pids"
    wait
fi
cat "$1" >> "$here/calls"
sed 's/"a"/"mass"/' "$1" > "$2"
"""
STUDY = """
runs = 1
generations = 8
population = 8
extra_evaluations = 0
[[algorithms]]
kind = "ga"
[[problems]]
command = ["./solver", "{input}", "{output}"]
fitness = "mass"
variables = { a = [0, 1], b = [0, 1] }
"""


def lines(path):
    return path.read_text().splitlines()


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_the_example_calls_its_program_once_for_each_evaluation(tmp_path):
    folder, out = shutil.copytree(EXAMPLE, tmp_path / "study"), tmp_path / "out"
    with (folder / "solver.py").open("a", encoding="utf-8") as file:
        file.write(
            f"    print(json.dumps([*design.values()]), file=open({str(tmp_path / 'calls')!r}, 'a'))\n"
        )
    text = (folder / "study.toml").read_text().replace("runs = 3", "runs = 1")
    (folder / "study.toml").write_text(text.replace("generations = 45", "generations = 8"))
    run_here(folder / "study.toml", out)

    calls = [json.loads(line) for line in lines(tmp_path / "calls")]
    (pair,) = query(out, "SELECT extra_evaluations FROM pairs")
    assert len(calls) == 8 * 12 + pair["extra_evaluations"] and 0 < pair["extra_evaluations"] <= 8 * 12 / 4
    solve = runpy.run_path(str(EXAMPLE / "solver.py"))["solve"]
    for row in query(out, "SELECT x, fitness FROM solutions"):
        assert row["x"] in calls and row["fitness"] == solve(*row["x"])["mass"]

    (folder / "solver.py").unlink()
    assert rebuild(Folder(out), lambda _: None) == (1, [])
    assert len(lines(tmp_path / "calls")) == len(calls)


def finish(study, out):
    """On real workers, but without Prefect."""

    def execute(jobs):
        with closing(Pool(1, 2)) as pool:
            for job in jobs:
                pool.do_step(job, None)
        return []

    update_study(load_study(str(study)), Folder(out), execute, lambda _: None)


def hanging_study(folder):
    for name, text in {"solver": SOLVER, "study.toml": STUDY, "hang": "", "calls": "", "pids": ""}.items():
        (folder / name).write_text(text)
    (folder / "solver").chmod(0o755)
    return folder / "study.toml", folder / "out"


def solvers_of(folder):
    return [psutil.Process(int(pid)) for pid in (folder / "pids").read_text().split()]


def test_a_killed_evaluator_takes_its_program_with_it(tmp_path):
    study, out = hanging_study(tmp_path)
    (tmp_path / "calls").write_text("\n" * 10)
    problem = load_study(str(study)).pairs[0].problem
    problem, outcomes = replace(problem, command=replace(problem.command, out=str(out))), []
    with ThreadPoolExecutor() as threads, isolated() as helpers:
        call = threads.submit(helpers.spread, problem, [np.ones((1, 2))], lambda _, got: outcomes.append(got))
        wait_until(lambda: lines(tmp_path / "pids"))
        solvers = solvers_of(tmp_path)
        (tmp_path / "hang").unlink()
        solvers[0].parent().kill()
        call.result(60)
        wait_until(lambda: not any(map(is_alive, solvers)))
    assert outcomes[0].result.tolist() == [[1]]


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGINT])
def test_killed_halfway_it_leaves_no_process_and_resumes(tmp_path, number):
    study, out = hanging_study(tmp_path)
    with psutil.Popen(
        [*REPORTGEN, "run", study, "--out", out, "--workers", "2"], stderr=subprocess.PIPE
    ) as main:
        try:
            wait_until(lambda: len(lines(tmp_path / "pids")) == 2 or main.poll() is not None)
            assert main.poll() is None  # and one run has two calls under way
            finished = lines(tmp_path / "calls")
            (journal,) = out.glob(".reportgen/journals/*/*")
            wait_until(lambda: len(lines(journal)) == 1 + len(finished))
            family = [*main.children(recursive=True), *solvers_of(tmp_path)]
        finally:
            main.send_signal(number)
        assert b"Traceback" not in main.communicate(timeout=120)[1]
    wait_until(lambda: not any(map(is_alive, family)))

    (tmp_path / "hang").unlink()
    finish(study, out)
    calls = Counter(lines(tmp_path / "calls"))
    checks = len(finished)  # that the program still gives the stored values
    assert calls.total() == 8 * 8 + checks and all(calls[line] == 2 for line in finished)
    assert all(row["fitness"] == row["x"][0] for row in query(out, "SELECT x, fitness FROM solutions"))
    assert not list(out.rglob("call-*")) and not (out / "failed-calls").exists()
