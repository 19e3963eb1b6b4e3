"""Slow and flaky objectives, on real worker processes but without Prefect."""

import re
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import numpy as np
import psutil
import pytest
from kills import is_alive
from reportgen.flows.pool import Pool
from support import query, run_here, write_study

import reportgen
from reportgen.core.errors import ObjectiveError
from reportgen.pipeline.jobs import Job, do_step
from reportgen.pipeline.status import read_status
from reportgen.store.folder import Folder
from reportgen.store.results import read_pending
from reportgen.store.trajectories import StoredRuns
from reportgen.study.load import load_study

pytestmark = pytest.mark.slow
SOURCE = """
import ctypes, os, pathlib, subprocess, sys, time
HERE = pathlib.Path(__file__).parent
def calls():
    return len((HERE / "calls").read_text().splitlines())
def note(x):
    with open(HERE / "calls", "a") as file:
        file.write(f"{os.getpid()} {time.time()} {x.tolist()}\\n")
def slow(x):
    if (HERE / "stop").exists() and (HERE / "calls").exists() and calls() == int((HERE / "stop").read_text()):
        raise KeyboardInterrupt
    note(x)
    time.sleep(0.02)
    return float(x @ x)
def slow_rows(x):
    return [slow(row) for row in x]
def quick(x):
    note(x)
    return float(x @ x)
def raises(x):
    return 1 / 0 if x[0] > 1.5 else float(x @ x)
def raises_rows(x):
    return [raises(row) for row in x]
def crashes(x):
    return ctypes.string_at(0) if x[0] > 1.5 else float(x @ x)
def hangs(x):
    if x[0] > 1.5:
        child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(100)"])
        (HERE / "child").write_text(str(child.pid))
        child.wait()
    return float(x @ x)
def nan(x):
    return float("nan") if x[0] > 1.5 else float(x @ x)
seen = {}
def late(x):
    return 1 / 0 if seen.setdefault(x.tobytes(), len(seen)) < 8 else float(x @ x)
def never(x):
    raise OSError("no licence")
def limits(x):
    return {"left": -1 - x[0], "top": x[1] - 3, "low": -5.0}
"""
PYMOO = """
from pymoo.core.problem import ElementwiseProblem
from own import slow
class Slow(ElementwiseProblem):
    def __init__(self):
        super().__init__(n_var=2, n_ieq_constr=1, xl=-1, xu=2)
    def _evaluate(self, x, out):
        out["F"], out["G"] = slow(x), -x[0]
"""
SKIP, ONE_RUN = 'on_error = "skip"\n', range(1)


def job(folder, function, extra="", generations=4, top=""):
    problem = f'objective = "own.py:{function}"\nvariables = {{ a = [-1, 2], b = [-1, 2] }}'
    problem = 'pymoo = "model.py:Slow"' if function == "Slow" else problem
    text = f'{top}\nruns = 1\ngenerations = {generations}\npopulation = 8\n[[algorithms]]\nkind = "de"\n'
    path = write_study(folder, f"{text}[[problems]]\n{problem}\n{extra}", own=SOURCE, model=PYMOO)
    study, out = load_study(str(path)), Folder(folder / "out")
    out.scratch.mkdir(parents=True, exist_ok=True)
    return Job(study.pairs[0], study.analysis, out, "", "")


def run_of(job):
    (run,) = StoredRuns(list(job.files()))
    return run


def assert_same(one, other):
    for name in ("x", "fitness", "constraints", "failed"):
        np.testing.assert_array_equal(getattr(run_of(one), name), getattr(run_of(other), name))


def calls(folder):
    return [line.split(" ", 2) for line in (folder / "calls").read_text().splitlines()]


@pytest.fixture(scope="module")
def pool():
    with closing(Pool(2, 2)) as pool:
        yield pool


@pytest.mark.parametrize(
    ("function", "extra"),
    [("slow", 'constraints = "own.py:limits"'), ("slow_rows", "vectorised = true"), ("Slow", "")],
)
def test_one_run_is_spread_over_the_workers_with_the_same_result(tmp_path, pool, function, extra):
    spread, alone = (job(tmp_path / name, function, extra, 6) for name in ("spread", "alone"))
    pool.do_step(spread, ONE_RUN)
    do_step(alone, ONE_RUN)
    assert_same(spread, alone)
    assert len({pid for pid, _, _ in calls(tmp_path / "spread")[-24:]}) == 2
    assert read_status(spread.status(ONE_RUN)).evaluations == 48


def test_two_pairs_share_the_same_two_evaluators(tmp_path, pool):
    jobs = [job(tmp_path / name, "slow", f'name = "{name}"') for name in "pq"]
    with ThreadPoolExecutor() as threads:
        list(threads.map(lambda each: pool.do_step(each, ONE_RUN), jobs))
    assert len({pid for name in "pq" for pid, _, _ in calls(tmp_path / name)[8:]}) == 2


def test_a_quick_objective_stays_in_its_worker_and_is_not_slow(tmp_path, pool):
    quick = job(tmp_path, "quick", top="extra_evaluations = 50")
    pool.do_step(quick, None)
    assert len({pid for pid, _, _ in calls(tmp_path)}) == 1
    assert not read_pending(quick.result).manifest.is_slow and not read_status(quick.status(None)).notices


def test_an_interrupted_search_and_analysis_repeat_no_evaluation(tmp_path):
    broken, alone = (job(tmp_path / name, "slow", generations=8) for name in ("broken", "alone"))
    do_step(alone, None)
    for stop in (13, 64 + 5):
        (tmp_path / "broken" / "stop").write_text(str(stop))
        with pytest.raises(KeyboardInterrupt):
            do_step(broken, None)
        (journal,) = broken.journals.iterdir()
        journal.write_bytes(journal.read_bytes() + b'\n["cut sho')
    (tmp_path / "broken" / "stop").unlink()
    do_step(broken, None)
    assert [x for *_, x in calls(tmp_path / "broken")] == [x for *_, x in calls(tmp_path / "alone")]
    assert_same(broken, alone)
    assert read_pending(broken.result).manifest.is_slow and not broken.journals.exists()
    assert 64 < len(calls(tmp_path / "alone")) <= 64 + 16
    assert "at most 16 extra evaluations" in read_status(alone.status(None)).notices[0]


FAILURES = [
    ("raises", "", "the objective failed: ZeroDivisionError"),
    ("raises_rows", "vectorised = true", "the objective failed: ZeroDivisionError"),
    ("crashes", "", "crashed with SIGSEGV"),
    ("hangs", "time_limit = 1", "still running at its time_limit of 1 s"),
]


@pytest.mark.parametrize(("function", "extra", "words"), FAILURES)
def test_a_failure_is_told_truthfully_with_its_input_or_skipped(tmp_path, pool, function, extra, words):
    with pytest.raises(ObjectiveError, match=words) as error:
        pool.do_step(job(tmp_path, function, extra, 2), ONE_RUN)
    assert float(re.search(r"The input was a = (\S+), b = ", str(error.value))[1]) > 1.5
    assert "memory" not in str(error.value)
    if function == "hangs":
        pid = int((tmp_path / "child").read_text())
        assert not psutil.pid_exists(pid) or not is_alive(psutil.Process(pid))

    skipping, returning_nan = job(tmp_path, function, SKIP + extra, 2), job(tmp_path / "nan", "nan", "", 2)
    pool.do_step(skipping, ONE_RUN)
    do_step(returning_nan, ONE_RUN)
    assert_same(skipping, returning_nan)
    (notice,) = read_status(skipping.status(ONE_RUN)).notices
    assert f"skipped {run_of(skipping).failed} evaluation" in notice and words in notice


def test_constraints_keep_their_width_though_the_whole_first_batch_fails(tmp_path):
    late = job(tmp_path, "late", SKIP + 'constraints = "own.py:limits"', top="extra_evaluations = 0")
    do_step(late, None)
    run = run_of(late)
    assert run.failed == 8 and run.constraints.shape == (32, 3)
    assert np.isnan(run.constraints[:8]).all() and (run.constraints[8:, 2] == -5).all()
    assert read_pending(late.result).manifest.constraint_names == ("left", "top", "low")


def test_skipping_everything_is_a_failure_that_is_not_remembered(tmp_path):
    never = job(tmp_path, "never", SKIP)
    with pytest.raises(ObjectiveError, match=r"all 32 evaluations failed.*no licence"):
        do_step(never, None)
    assert not any(never.journals.iterdir())


@pytest.mark.parametrize("seconds", [0, 0.02])
def test_explain_announces_and_caps_only_a_slow_objective(capsys, seconds):
    x = np.random.default_rng(0).normal(size=(10, 12, 2)) * np.linspace(3, 0.1, 10)[:, None, None]
    made = []

    def cost(row):
        made.append(row)
        if seconds:
            time.sleep(seconds)
        return float(row @ row)

    reportgen.explain(x, (x**2).sum(axis=2), objective=cost)
    assert ("at most 30 extra evaluations" in capsys.readouterr().err) == bool(seconds)
    assert (len(made) <= 3 + 30) == bool(seconds)


@pytest.mark.parametrize("scale", ["1e-300", "1e300"])
def test_fitness_of_any_size_is_explained(tmp_path, scale):
    text = 'runs = 5\ngenerations = 20\npopulation = 10\n[[algorithms]]\nkind = "de"\n[[algorithms]]\n'
    text += 'kind = "ga"\n[[problems]]\nobjective = "own.py:cost"\nvariables = { a = [-1, 2], b = [-1, 2] }'
    source = f"def cost(x): return {scale} * float(x ** 2 @ [9, 1])"
    run_here(write_study(tmp_path, text, own=source), tmp_path / "out")
    (row,) = query(tmp_path / "out", "SELECT min(fitness) AS best FROM solutions")
    assert 0 < row["best"] < 0.01 * float(scale) and (tmp_path / "out" / "site" / "index.html").exists()
