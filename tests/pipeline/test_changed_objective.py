"""An objective whose source stays the same while its values change."""

from dataclasses import replace

import pytest
from reportgen.flows import evaluators
from support import query, run_here, write_study

from reportgen.core.errors import ObjectiveError
from reportgen.pipeline import identity, update
from reportgen.pipeline.experiments.advising import Wish
from reportgen.pipeline.jobs import do_step
from reportgen.pipeline.plan import make_plan
from reportgen.pipeline.samples import Holdings, sample_of
from reportgen.pipeline.stored import Stored
from reportgen.store.folder import Folder
from reportgen.study.load import load_study

SOURCE = """
import ctypes, pathlib, time
import numpy as np
DATA, calls, noise = pathlib.Path(__file__).with_name("data"), [], np.random.default_rng(0)
def w():
    text = DATA.read_text()
    if text == "hang": time.sleep(100)
    if text == "crash": ctypes.string_at(0)
    return float(text)
def cost(x): return w() * x[0] ** 2 + x[1] ** 2
def plain(x): return x[0] ** 2 + x[1] ** 2
def noisy(x): return cost(x) + noise.normal()
def limits(x): return {"near": x[0] - 9 * w(), "far": 0.5 - x[1]}
def front(x): return x[0] ** 2, w() * (x[0] - 1) ** 2 + x[1] ** 2
def tour(order): return w() * abs(np.diff(order)).sum()
def mixed(x): return w() * x[0] + x[1] + len(x[2])
def interrupted(x):
    calls.append(x)
    if len(calls) == 40: raise KeyboardInterrupt
    time.sleep(0.002)
    return cost(x)
"""
BOX, DE = "variables = { a = [-1, 2], b = [-1, 2] }", 'kind = "de"'
LIMITS = f'constraints = "own.py:limits"\n{BOX}'
MIXED = 'variables = { a = {bounds = [1, 9], log = true}, b = "binary", c = ["x", "yy"] }'


def study(folder, data, function="cost", problem=BOX, algorithm=DE, runs=2):
    text = f"runs = {runs}\ngenerations = 6\npopulation = 8\nextra_evaluations = 0\n[[algorithms]]\n"
    text += f'{algorithm}\n[[problems]]\nname = "p"\nobjective = "own.py:{function}"\n{problem}'
    (folder / "data").write_text(str(data))
    return write_study(folder, text, own=SOURCE)


def plan(path, execute=None):
    folder = Folder(path.parent / "out")
    return make_plan(load_study(str(path)), folder, Stored.of(folder), Wish(), execute=execute)


def optimised(path):
    (job,) = plan(path).jobs
    do_step(job, job.missing()[0])
    return job


@pytest.fixture(autouse=True)
def no_site(monkeypatch):
    monkeypatch.setattr(update, "refresh_site", lambda folder, say: False)


@pytest.mark.slow
def test_changed_data_runs_again_is_never_pooled_and_can_be_undone(tmp_path):
    out, first = tmp_path / "out", study(tmp_path, 1)
    run_here(first, out)
    (released,) = load_study(str(first)).pairs
    assert query(out, "SELECT trajectory_key AS k FROM pairs") == [{"k": identity.trajectory_key(released)}]
    done, said, _ = run_here(study(tmp_path, 50, runs=3), out)
    assert done == {("DE", "p"): 3} and "The objective of p has changed" in said[0]
    worst = "SELECT max(abs(fitness - {} * x[1] ** 2 - x[2] ** 2)) AS off FROM solutions"
    assert query(out, worst.format(50))[0]["off"] < 1e-9
    assert not plan(study(tmp_path, 50, runs=3)).jobs
    assert run_here(study(tmp_path, 1), out)[0] == {("DE", "p"): 0}
    assert query(out, worst.format(1))[0]["off"] < 1e-9

    run_here(study(tmp_path, 7, algorithm='kind = "ga"'), out)  # DE stays on the page, unlisted
    assert len(query(out, "SELECT DISTINCT problem_key FROM pairs")) == 2
    assert not query(out, "FROM comparisons") and not query(out, "FROM rankings WHERE algorithm = 'DE'")


@pytest.mark.parametrize(
    ("function", "problem", "algorithm", "engine"),
    [
        ("noisy", BOX, DE, ""),
        ("plain", LIMITS, DE, ""),
        ("plain", LIMITS, 'kind = "ga"', "pymoo"),
        ("cost", f"maximise = true\n{BOX}", 'kind = "cma-es"\nstarts = 2\nfixed = { b = 1 }', ""),
        ("front", f'objectives = ["f", "g"]\nmaximise = [false, true]\n{LIMITS}', 'kind = "nsga2"', ""),
        ("tour", "variables = { route = { permutation = 6 } }", 'kind = "permutation-ga"', ""),
        ("mixed", MIXED, DE, ""),
    ],
)
def test_every_kind_of_problem_is_checked(tmp_path, function, problem, algorithm, engine):
    (job,) = plan(study(tmp_path, 1, function, problem, algorithm, 4)).jobs
    pair = replace(job.pair, engine=engine or job.pair.engine)
    job = replace(job, pair=pair)
    do_step(job, range(4))
    sample = sample_of(Holdings(set(job.stored())), len(pair.problem.objectives) or 1)
    assert not sample.is_outdated(pair.problem, None)
    (tmp_path / "data").write_text("5")
    assert sample.is_outdated(pair.problem, None)


def test_a_module_found_through_sys_path_counts(tmp_path):
    (library := tmp_path / "library").mkdir()
    (library / "far_weights.py").write_text("W = 1")
    path = study(tmp_path, 1)
    source = f"import sys\nsys.path.append({str(library)!r})\nfrom far_weights import W\n"
    (tmp_path / "own.py").write_text(source + "def cost(x): return W * x[0]")
    optimised(path)
    (library / "far_weights.py").write_text("W = 1.001")
    assert plan(path, evaluators).jobs[0].missing() == [range(2)]


def test_a_partly_finished_pair_leaves_its_results_and_advice_behind(tmp_path):
    old = optimised(study(tmp_path, 1, runs=12))
    assert plan(study(tmp_path, 1, runs=12)).jobs[0].missing() == [range(10, 12)]
    (new,) = plan(study(tmp_path, 2, runs=12)).jobs
    assert not new.stored() and old.stored() and new.result != old.result and new.shelf != old.shelf


def test_a_journal_is_replayed_only_for_its_own_objective(tmp_path):
    with pytest.raises(KeyboardInterrupt):
        optimised(study(tmp_path, 1, "interrupted"))
    label = "runs-00000-00001"
    assert not plan(study(tmp_path, 2, "interrupted")).jobs[0].journal(label)
    assert plan(study(tmp_path, 1, "interrupted")).jobs[0].journal(label)


@pytest.mark.parametrize(
    ("data", "extra"), [("hang", "time_limit = 0.3"), ("crash", ""), ("no number", 'on_error = "skip"')]
)
def test_an_objective_that_fails_its_check_is_neither_trusted_nor_replaced(tmp_path, data, extra):
    old = optimised(study(tmp_path, 1, problem=f"{extra}\n{BOX}"))
    (job,) = plan(study(tmp_path, data, problem=f"{extra}\n{BOX}"), evaluators).jobs
    assert job.unchecked and job.directory == old.directory
    for data, words in (("no number", "ValueError"), ("2", "no longer returns")):
        (tmp_path / "data").write_text(data)
        with pytest.raises(ObjectiveError, match=words):
            do_step(job, None)
    assert not job.result.exists()
